//! Puts a loop that makes several trips at a time before a counted loop, which is left with the last few.

use rustc_hash::FxHashMap;

use crate::analysis::{Counter, Flow};
use crate::{Args, BinaryOp, Block, Builder, Edge, Function, Inst, Terminator, Unroll, Value};

/// Takes canonical loops. Of each that is counted and has just one block after its header, `trips` is given that
/// block. Says whether it changed any.
pub fn unroll_partly(function: &mut Function, trips: &dyn Fn(Block) -> Option<u32>) -> bool {
    let Flow { cfg, loops, .. } = Flow::new(function);
    let mut changed = false;
    for id in loops.iter() {
        if let &[header, body] = loops.blocks(id)
            && function[header].unroll != Unroll::Never
            && function[body].params.is_empty()
            && let Some(counter) = Counter::find(function, &cfg, &loops, id)
            && let Some(preheader) = loops.preheader(id, function, &cfg)
            && let Some(trips) = trips(body)
            && let Some(reach) = reach(function, &counter, trips)
        {
            unroll(function, [preheader, header, body], &counter, trips, reach);
            changed = true;
        }
    }
    changed
}

/// How far past the counter its value in the last of the trips is, if that is far within its type.
fn reach(function: &Function, counter: &Counter, trips: u32) -> Option<u64> {
    let reach = counter.step.unsigned_abs().checked_mul(u64::from(trips) - 1)?;
    (reach < function.ty(counter.param).scalar.all_ones() / 2).then_some(reach)
}

fn unroll(function: &mut Function, [preheader, header, body]: [Block; 3], counter: &Counter, trips: u32, reach: u64) {
    let [top, copies, done] = [(); 3].map(|()| function.add_block());
    let params = function[header].params.clone();
    let firsts: Args = params.iter().map(|&param| function.add_param(top, function.ty(param))).collect();
    function[preheader].terminator.edges_mut()[0].block = top;
    function[header].unroll = Unroll::Leftover;
    let mut values: FxHashMap<Value, Value> = params.iter().copied().zip(firsts.iter().copied()).collect();

    // The bound, brought nearer by the reach without wrapping.
    let mut out = Builder::new(function, preheader);
    let (is_signed, rises) = (counter.is_signed(), counter.step > 0);
    let least: u64 = if is_signed { 1 << (out.ty(counter.param).scalar.bits() - 1) } else { 0 };
    let bound = if rises {
        let greater = if is_signed { BinaryOp::SMax } else { BinaryOp::UMax };
        let bound = out.binary_constant(greater, counter.bound, least + reach);
        out.binary_constant(BinaryOp::Sub, bound, reach)
    } else {
        let lesser = if is_signed { BinaryOp::SMin } else { BinaryOp::UMin };
        let bound = out.binary_constant(lesser, counter.bound, !(least + reach));
        out.binary_constant(BinaryOp::Add, bound, reach)
    };
    out.block = top;
    let (low, high) = if rises { (values[&counter.param], bound) } else { (bound, values[&counter.param]) };
    let has_room = out.compare(counter.comparison.strict(), low, high);
    out.branch(has_room, copies, done);
    out.block = done;
    out.jump(header, &firsts);

    let mut nexts = firsts;
    for _ in 0..trips {
        values.extend(params.iter().copied().zip(nexts));
        for block in [header, body] {
            for value in function[block].insts.clone() {
                let copy = Inst { args: mapped(&function[value].args, &values), ..function[value].clone() };
                values.insert(value, function.append(copies, copy));
            }
        }
        nexts = mapped(&function[body].terminator.edges()[0].args, &values);
    }
    function[copies].terminator = Terminator::Jump(Edge { block: top, args: nexts });
}

fn mapped(args: &[Value], values: &FxHashMap<Value, Value>) -> Args {
    args.iter().map(|arg| *values.get(arg).unwrap_or(arg)).collect()
}
