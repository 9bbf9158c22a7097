//! Runs front-end IR for one work-item, as the oracle for the passes.

use crate::fold::evaluate;
use crate::{CastOp, EntityRef, FuncId, Function, Inst, Module, Op, Scalar, Terminator, Type, Value};

/// The answer to every query.
pub const QUERY_ANSWER: u64 = 5;

type Lanes = Vec<u64>;

/// A pointer is an object's index, shifted, plus an offset.
pub struct Machine<'a> {
    pub module: &'a Module,
    /// Functions that stand in for the module's.
    pub callees: &'a [(FuncId, Function)],
    /// The module's globals come first.
    pub objects: Vec<Vec<u8>>,
}

pub fn address(object: usize) -> u64 {
    (object as u64 + 1) << 32
}

fn to_bytes(lanes: &[u64], scalar: Scalar) -> Vec<u8> {
    lanes.iter().flat_map(|lane| lane.to_le_bytes().into_iter().take(scalar.bytes() as usize)).collect()
}

fn from_bytes(bytes: &[u8], scalar: Scalar) -> Lanes {
    let lane = |bytes: &[u8]| bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
    bytes.chunks(scalar.bytes() as usize).map(lane).collect()
}

impl Machine<'_> {
    fn memory(&mut self, pointer: u64, bytes: u32) -> &mut [u8] {
        &mut self.objects[(pointer >> 32) as usize - 1][pointer as u32 as usize..][..bytes as usize]
    }

    /// Nothing where the result is the processor's to choose.
    fn execute(&mut self, function: &Function, inst: &Inst, args: &[Lanes]) -> Option<Lanes> {
        let from = inst.args.first().map_or(Type::VOID, |&arg| function.ty(arg));
        let lanes = 0..usize::from(inst.ty.lanes);
        let written = match inst.op {
            Op::Store(_) => to_bytes(&args[1], function.ty(inst.args[1]).scalar),
            Op::Copy { bytes, .. } => self.memory(args[1][0], bytes).to_vec(),
            Op::Zero { bytes, .. } => vec![0; bytes as usize],
            op => {
                return match op {
                    Op::Cast(CastOp::Bitcast) => Some(from_bytes(&to_bytes(&args[0], from.scalar), inst.ty.scalar)),
                    Op::PtrAdd => Some(vec![args[0][0].wrapping_add(args[1][0])]),
                    Op::Splat => Some(vec![args[0][0]; lanes.len()]),
                    Op::Build => Some(args.concat()),
                    Op::Extract(lane) => Some(vec![args[0][usize::from(lane)]]),
                    Op::Insert(lane) => {
                        Some(lanes.map(|at| if at == lane.into() { args[1][0] } else { args[0][at] }).collect())
                    }
                    Op::Shuffle(list) => {
                        Some(function.lanes(list).iter().map(|&pick| args.concat()[pick as usize]).collect())
                    }
                    Op::Permute => Some(args[1].iter().map(|&pick| args[0][pick as usize % args[0].len()]).collect()),
                    Op::Load(_) => Some(from_bytes(self.memory(args[0][0], inst.ty.bytes()), inst.ty.scalar)),
                    Op::Query(_) => Some(vec![QUERY_ANSWER]),
                    Op::Call(id) => {
                        let replacement = self.callees.iter().find(|callee| callee.0 == id);
                        self.call(replacement.map_or(&self.module.functions[id], |callee| &callee.1), args.to_vec())
                    }
                    _ => {
                        let operands = |at: usize| args.iter().map(|arg| arg[at % arg.len()]).collect::<Lanes>();
                        lanes.map(|at| evaluate(op, from.scalar, inst.ty.scalar, &operands(at), Some(true))).collect()
                    }
                };
            }
        };
        self.memory(args[0][0], written.len() as u32).copy_from_slice(&written);
        Some(Vec::new())
    }

    pub fn call(&mut self, function: &Function, mut args: Vec<Lanes>) -> Option<Lanes> {
        let first_slot = self.objects.len();
        self.objects.extend(function.slots.values().map(|slot| vec![0xa5; slot.bytes as usize]));
        let mut values = vec![Lanes::new(); function.values.len()];
        let read = |values: &[Lanes], value: Value| match function[value].op {
            Op::Const(bits) => vec![bits; function.ty(value).lanes.into()],
            Op::ConstLanes(list) => function.lanes(list).to_vec(),
            Op::Undef => vec![0x5a & function.ty(value).scalar.all_ones(); function.ty(value).lanes.into()],
            Op::SlotAddress(slot) => vec![address(first_slot + slot.index())],
            Op::GlobalAddress(global) => vec![address(global.index())],
            _ => values[value.index()].clone(),
        };
        let mut block = &function[function.entry];
        loop {
            block.params.iter().zip(args).for_each(|(param, arg)| values[param.index()] = arg);
            for &value in &block.insts {
                let args: Vec<Lanes> = function[value].args.iter().map(|&arg| read(&values, arg)).collect();
                values[value.index()] = self.execute(function, &function[value], &args)?;
            }
            let edge = match &block.terminator {
                Terminator::Jump(edge) => edge,
                Terminator::Branch(condition, edges) => &edges[usize::from(read(&values, *condition) == [0])],
                Terminator::Return(value) => return Some(value.map_or(Lanes::new(), |value| read(&values, value))),
                Terminator::Unreachable => panic!("reached the unreachable in\n{function}"),
            };
            args = edge.args.iter().map(|&arg| read(&values, arg)).collect();
            block = &function[edge.block];
        }
    }
}
