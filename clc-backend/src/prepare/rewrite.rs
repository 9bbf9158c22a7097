//! Walking and rewriting a function's instructions.

use clc_ir::{Builder, EntitySet, FuncId, Function, Op, SecondaryMap, Value};

/// The instructions of the reachable blocks, each after those whose results it uses.
pub(crate) fn instructions(function: &Function) -> impl Iterator<Item = Value> + '_ {
    function.reverse_postorder().into_iter().flat_map(|block| function[block].insts.iter().copied())
}

/// Offers each instruction to `replace`, with a builder that stands just before it. An instruction for which it gives a
/// value is dropped, and that value used instead. `constants` are replaced wherever they are used.
pub(crate) fn rewrite(
    function: &mut Function,
    constants: &[(Value, Value)],
    mut replace: impl FnMut(&mut Builder, Value) -> Option<Value>,
) {
    let mut replaced: SecondaryMap<Value, Option<Value>> = SecondaryMap::new();
    for &(old, new) in constants {
        replaced[old] = Some(new);
    }
    for block in function.reverse_postorder() {
        for value in std::mem::take(&mut function[block].insts) {
            function[value].args.iter_mut().for_each(|arg| *arg = replaced[*arg].unwrap_or(*arg));
            let position = function[value].position;
            match replace(&mut Builder { function, block, position }, value) {
                Some(new) => replaced[value] = Some(new),
                None => function[block].insts.push(value),
            }
        }
        function[block].terminator.map_operands(|value| replaced[value].unwrap_or(value));
    }
}

/// The functions that `root` reaches, each before those that call it.
pub(crate) fn callees_first<'a>(root: &'a Function, lookup: impl Fn(FuncId) -> &'a Function) -> Vec<FuncId> {
    let called = |function: &'a Function| {
        instructions(function)
            .filter_map(|value| if let Op::Call(callee) = function[value].op { Some((callee, false)) } else { None })
    };
    let (mut order, mut seen) = (Vec::new(), EntitySet::new());
    let mut stack: Vec<(FuncId, bool)> = called(root).collect();
    while let Some((callee, is_finished)) = stack.pop() {
        if is_finished {
            order.push(callee);
        } else if seen.insert(callee) {
            stack.push((callee, true));
            stack.extend(called(lookup(callee)));
        }
    }
    order
}
