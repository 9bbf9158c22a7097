//! Makes a `Bool` of each integer parameter that only ever holds 0 or 1, so that a flag widens to a mask.

use crate::analysis::uses::edges_to;
use crate::analysis::{Cfg, Lists};
use crate::{Args, Block, Builder, CastOp, Comparison, EntityRef, Function, Inst, Op, Type, Value};

/// The values that are 0 or 1, given that the parameters and selects among them are.
fn find_flags(function: &Function, cfg: &Cfg) -> Vec<bool> {
    let is_candidate = |inst: &Inst| {
        let is_bit = match inst.op {
            Op::Cast(CastOp::ZeroExtend) => function.ty(inst.args[0]) == Type::BOOL,
            op => matches!(op, Op::Param | Op::Select | Op::Undef | Op::Const(0 | 1)),
        };
        is_bit && inst.ty.scalar.is_int() && !inst.ty.is_vector()
    };
    let mut is_flag: Vec<bool> = function.values.values().map(is_candidate).collect();
    function.params().iter().for_each(|param| is_flag[param.index()] = false);
    let mut flows: Vec<(u32, Value)> = Vec::new();
    for data in cfg.order().iter().map(|&block| &function[block]) {
        for &select in data.insts.iter().filter(|&&value| function[value].op == Op::Select) {
            flows.extend(function[select].args[1..].iter().map(|arm| (arm.as_u32(), select)));
        }
        for edge in data.terminator.edges() {
            flows.extend(edge.args.iter().map(|arg| arg.as_u32()).zip(function[edge.block].params.iter().copied()));
        }
    }
    flows.retain(|(_, to)| is_flag[to.index()]);
    let mut pending: Vec<Value> =
        flows.iter().filter(|(from, _)| !is_flag[*from as usize]).map(|flow| flow.1).collect();
    let flows = Lists::new(is_flag.len(), &flows);
    while let Some(value) = pending.pop() {
        if std::mem::take(&mut is_flag[value.index()]) {
            pending.extend_from_slice(flows.get(value.index()));
        }
    }
    is_flag
}

/// Makes the old parameter an extension of the new one, which the caller must put in the block.
fn narrow(function: &mut Function, cfg: &Cfg, block: Block, index: usize) {
    let param = function[block].params[index];
    let flag = function.values.push(Inst::new(Op::Param, &[], Type::BOOL));
    function[block].params[index] = flag;
    (function[param].op, function[param].args) = (Op::Cast(CastOp::ZeroExtend), Args::from_slice(&[flag]));

    for same in cfg.predecessors(block).chunk_by(|a, b| a == b) {
        let args: Args = edges_to(function, same[0], block).map(|edge| edge.args[index]).collect();
        let mut builder = Builder::new(function, same[0]);
        let tests: Args = args.into_iter().map(|arg| builder.compare_constant(Comparison::Ne, arg, 0)).collect();
        let edges = function[same[0]].terminator.edges_mut().iter_mut().filter(|edge| edge.block == block);
        edges.zip(tests).for_each(|(edge, test)| edge.args[index] = test);
    }
}

/// Says whether it changed any parameter. Folding then removes the conversions.
pub(super) fn narrow_flag_params(function: &mut Function, cfg: &Cfg) -> bool {
    let is_flag = find_flags(function, cfg);
    let mut changed = false;
    for &block in cfg.order() {
        let mut extensions = Vec::new();
        for index in 0..function[block].params.len() {
            let param = function[block].params[index];
            if is_flag[param.index()] {
                narrow(function, cfg, block, index);
                extensions.push(param);
            }
        }
        changed |= !extensions.is_empty();
        function[block].insts.splice(..0, extensions.into_iter().rev());
    }
    changed
}
