//! Checks the analyses against their definitions, and what `canonicalise_loops` promises.

use super::generate::{Random, program};
use crate::analysis::uses::{homes, operands};
use crate::analysis::{Flow, PostDominators};
use crate::passes::make_reducible;
use crate::{Block, Builder, EntityRef, Function, Terminator, Type};

pub fn assert_canonical(function: &Function) {
    let Flow { cfg, dominators, loops } = Flow::new(function);
    assert!(dominators.is_reducible(&cfg), "{function}");
    assert!(
        cfg.order().iter().filter(|&&block| matches!(function[block].terminator, Terminator::Return(_))).count() <= 1
    );
    for id in loops.iter() {
        let latch = loops.latch(id, &cfg).unwrap();
        assert!(loops.preheader(id, function, &cfg).is_some(), "{function}");
        assert!(matches!(function[latch].terminator, Terminator::Jump(_)) && loops.loop_of(latch) == Some(id));
        for (from, index) in loops.exits(id, function) {
            assert_eq!(cfg.predecessors(function[from].terminator.edges()[index].block), [from], "{function}");
        }
    }
    let homes = homes(function, cfg.order());
    for &block in cfg.order() {
        assert!(!matches!(&function[block].terminator, Terminator::Branch(_, [a, b]) if a.block == b.block));
        for id in operands(function, block).filter_map(|value| loops.loop_of(homes[value.index()]?)) {
            assert!(loops.contains(id, block), "{block} uses a value of {id}:\n{function}");
        }
    }
}

/// The blocks that `start` reaches without passing `avoided`.
fn reached(function: &Function, start: Block, avoided: Option<Block>) -> Vec<Block> {
    let (mut found, mut pending) = (Vec::new(), vec![start]);
    while let Some(block) = pending.pop() {
        if Some(block) != avoided && !found.contains(&block) {
            found.push(block);
            pending.extend(function[block].terminator.successors());
        }
    }
    found
}

/// Blocks that branch anywhere, and can all reach the last.
fn web(seed: u64) -> Function {
    let mut random = Random(seed);
    let mut function = Function::new("web", &[Type::BOOL], Type::VOID);
    let (condition, mut last) = (function.params()[0], function.entry);
    let blocks: Vec<Block> = (0..3 + seed % 14).map(|_| function.add_block()).collect();
    for &next in &blocks {
        let other = blocks[random.below(blocks.len() as u64) as usize];
        let [first, second] = if random.below(2) == 0 { [next, other] } else { [other, next] };
        Builder::new(&mut function, last).branch(condition, first, second);
        last = next;
    }
    function[last].terminator = Terminator::Return(None);
    function
}

#[test]
fn any_web_becomes_reducible_and_keeps_its_dominators() {
    for mut function in (0..1000).map(web) {
        let before = Flow::new(&function);
        make_reducible(&mut function);
        let after = Flow::new(&function);
        assert!(after.dominators.is_reducible(&after.cfg), "{function}");
        for &block in before.cfg.order() {
            assert!(after.dominators.dominates(before.dominators.idom(block).unwrap_or(block), block), "{function}");
        }
    }
}

#[test]
fn analyses_match_their_definitions() {
    for function in (0..40).map(|seed| program(&mut Random(seed)).1).chain((0..300).map(web)) {
        let Flow { cfg, dominators, loops } = Flow::new(&function);
        let post_dominators = PostDominators::new(&function, &cfg);
        for &a in cfg.order() {
            let without_a = reached(&function, function.entry, Some(a));
            let latches: Vec<Block> =
                cfg.predecessors(a).iter().copied().filter(|from| !without_a.contains(from)).collect();
            assert_eq!(loops.headed_by(a).is_some(), !latches.is_empty());
            for &b in cfg.order() {
                assert_eq!(dominators.dominates(a, b), !without_a.contains(&b));
                let mut above = std::iter::successors(Some(a), |&block| dominators.idom(block));
                assert_eq!(Some(dominators.common(a, b)), above.find(|&block| dominators.dominates(block, b)));
                let onward = reached(&function, b, Some(a));
                let escapes = onward.iter().any(|&block| function[block].terminator.edges().is_empty());
                assert_eq!(
                    std::iter::successors(Some(b), |&block| post_dominators.ipdom(block)).any(|block| block == a),
                    !escapes
                );
                if let Some(id) = loops.headed_by(a) {
                    assert_eq!(loops.contains(id, b), a == b || latches.iter().any(|latch| onward.contains(latch)));
                }
            }
        }
    }
}
