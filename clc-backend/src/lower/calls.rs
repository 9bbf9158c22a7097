//! What widening needs of the calls that remain.

use clc_ir::{AddressSpace, Args, Builder, Function, Op, Terminator, Type, Value, passes};

use crate::base::{Code, instructions, rewrite};

/// Passes a short vector as its lanes, and returns one through private memory. It must come before loops are made canonical, which
/// would give blocks vectors as parameters.
pub(crate) fn flatten_vectors(code: &mut Code) {
    for (_, callee) in &mut code.callees {
        flatten_definition(callee);
    }
    for function in code.functions_mut() {
        rewrite(function, &[], flatten_call);
        let is_wide = |value: Value| function.ty(value).is_vector() || matches!(function[value].op, Op::Extract(_));
        if instructions(function).any(is_wide) {
            passes::simplify(function);
        }
    }
}

fn flatten_definition(function: &mut Function) {
    let entry = function.entry;
    let body = std::mem::take(&mut function[entry].insts);
    let mut replaced = Vec::new();
    for param in std::mem::take(&mut function[entry].params) {
        let ty = function.ty(param);
        if ty.is_vector() {
            let lanes: Vec<Value> = (0..ty.lanes).map(|_| function.add_param(entry, ty.element())).collect();
            replaced.push((param, Builder::new(function, entry).build(&lanes)));
        } else {
            function[entry].params.push(param);
        }
    }
    function[entry].insts.extend(body);

    let result = function.result;
    if result.is_vector() {
        let target = function.add_param(entry, Type::ptr(AddressSpace::Private));
        function.result = Type::VOID;
        for block in function.reverse_postorder() {
            let Terminator::Return(Some(vector)) = function[block].terminator else { continue };
            let mut out = Builder::new(function, block);
            for lane in 0..result.lanes {
                let (address, value) = (lane_cell(&mut out, target, lane), out.extract(vector, lane));
                out.store(address, value, 8);
            }
            out.terminate(Terminator::Return(None));
        }
    }
    rewrite(function, &replaced, |_, _| None);
}

fn lane_cell(out: &mut Builder, cells: Value, lane: u16) -> Value {
    out.ptr_offset(cells, 8 * i64::from(lane))
}

fn flatten_call(out: &mut Builder, value: Value) -> Option<Value> {
    let inst = out.function[value].clone();
    if !matches!(inst.op, Op::Call(_) | Op::HostCall(_)) {
        return None;
    }
    let mut args = Args::new();
    for &arg in &inst.args {
        args.extend((0..out.ty(arg).lanes).map(|lane| out.extract(arg, lane)));
    }
    if !inst.ty.is_vector() {
        out.function[value].args = args;
        return None;
    }
    let cells = out.function.add_slot(8 * u32::from(inst.ty.lanes), 8, None);
    args.push(cells);
    out.push(inst.op, &args, Type::VOID);
    let lanes = (0..inst.ty.lanes).map(|lane| {
        let address = lane_cell(out, cells, lane);
        out.load(inst.ty.element(), address, 8)
    });
    let lanes: Vec<Value> = lanes.collect();
    Some(out.build(&lanes))
}
