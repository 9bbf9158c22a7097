//! Numbers the objects that a pointer may be derived from, and searches them for a pointer whose object is not known.

use std::sync::Arc;

use clc_ir::{
    AddressSpace, BinaryOp, Builder, CastOp, Comparison, EntityRef, Function, GlobalId, Module, Op, ParameterKind,
    Query, Type, Value,
};

use super::limits::Limit;
use crate::base::{FIRST_PRIVATE_OFFSET, is_real_address};

pub(super) const UNKNOWN: u64 = 0;
pub(crate) const NULL: u64 = 1;
/// Where the library's own pointers point. It has no limits.
pub(super) const TRUSTED: u64 = 2;
/// Memory that no argument covers is followed in aligned stretches of this size. The host numbers them, after the objects.
pub(crate) const STRETCH_BYTES: u64 = 4 << 20;

pub(crate) enum Object {
    Special,
    Argument {
        index: usize,
        space: AddressSpace,
    },
    Variable {
        name: Option<Arc<str>>,
        bytes: u32,
        declared_in: AddressSpace,
    },
    /// What a private variable holds before it is set.
    Unset {
        name: Arc<str>,
        bytes: u32,
    },
}

/// Where an access lies: two `I64` values.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub object: Value,
    pub offset: Value,
}

const OFFSET_BITS: u64 = 44;

impl Place {
    pub fn packed(self, out: &mut Builder) -> Value {
        let object = out.binary_constant(BinaryOp::Shl, self.object, OFFSET_BITS);
        out.binary(BinaryOp::Or, object, self.offset)
    }

    pub fn unpacked(out: &mut Builder, packed: Value) -> Self {
        let object = out.binary_constant(BinaryOp::LShr, packed, OFFSET_BITS);
        Self { object, offset: out.binary_constant(BinaryOp::And, packed, (1 << OFFSET_BITS) - 1) }
    }
}

/// Gives the object and the offset.
pub(crate) fn unpack_place(packed: u64) -> (u64, u64) {
    (packed >> OFFSET_BITS, packed & ((1 << OFFSET_BITS) - 1))
}

pub(crate) struct Objects {
    pub all: Vec<Object>,
    first_argument: usize,
    first_global: usize,
    /// Those that the kernel can reach, with their address spaces.
    used_globals: Vec<(GlobalId, AddressSpace)>,
}

/// Whether `bytes` at `offset` lie within the first `limit` bytes.
pub(super) fn fits(out: &mut Builder, offset: Value, bytes: Value, limit: Value) -> Value {
    let spare = out.binary_constant(BinaryOp::Sub, bytes, 1);
    let limit = out.binary(BinaryOp::UMax, limit, spare);
    let room = out.binary(BinaryOp::Sub, limit, spare);
    out.compare(Comparison::ULt, offset, room)
}

impl Objects {
    /// The module has one kernel, and nothing that this does not reach.
    /// The variables from `first_unset` on stand for unset ones.
    pub(super) fn new(module: &Module, first_unset: GlobalId) -> Self {
        let kernel = &module.kernels[0];
        let mut all: Vec<Object> = (UNKNOWN..=TRUSTED).map(|_| Object::Special).collect();
        let first_argument = all.len();
        all.extend(kernel.parameters.iter().enumerate().map(|(index, parameter)| match parameter.kind {
            ParameterKind::Pointer(space) => Object::Argument { index, space },
            ParameterKind::Aggregate { .. } => Object::Argument { index, space: AddressSpace::Constant },
            _ => Object::Special,
        }));
        let first_global = all.len();
        all.extend(module.globals.iter().map(|(id, global)| {
            let (name, bytes) = (global.name.as_str().into(), global.bytes);
            let declared_in = if global.declared_private { AddressSpace::Private } else { global.space };
            if id < first_unset {
                Object::Variable { name: Some(name), bytes, declared_in }
            } else {
                Object::Unset { name, bytes }
            }
        }));
        let used_globals =
            module.globals.iter().take(first_unset.index()).map(|(id, global)| (id, global.space)).collect();
        Self { all, first_argument, first_global, used_globals }
    }

    pub fn argument(&self, index: usize) -> u64 {
        (self.first_argument + index) as u64
    }

    pub fn global(&self, id: GlobalId) -> u64 {
        (self.first_global + id.index()) as u64
    }

    /// Gives the number of the function's first slot.
    pub fn add_slots(&mut self, function: &Function) -> u64 {
        let first = self.all.len() as u64;
        self.all.extend(function.slots.values().map(|slot| Object::Variable {
            name: slot.name.clone(),
            bytes: slot.bytes,
            declared_in: AddressSpace::Private,
        }));
        first
    }

    /// The size of a variable.
    pub fn bytes(&self, object: u64) -> u64 {
        if let Object::Variable { bytes, .. } | Object::Unset { bytes, .. } = self.all[object as usize] {
            bytes.into()
        } else {
            0
        }
    }

    /// The indices of the arguments that point into an address space.
    pub fn arguments_in(&self, wanted: AddressSpace) -> impl Iterator<Item = usize> + '_ {
        self.all[..self.first_global].iter().filter_map(move |object| match *object {
            Object::Argument { index, space } if space == wanted => Some(index),
            _ => None,
        })
    }

    /// Gives the packed place of `bytes` at an address, or 0 if no object has them all.
    pub(super) fn search(
        &self,
        out: &mut Builder,
        [address, bytes]: [Value; 2],
        space: AddressSpace,
        writes: bool,
    ) -> Value {
        let nowhere = out.constant(Type::I64, 0);
        self.ranges(out, space, writes).into_iter().rev().fold(nowhere, |found, (object, start, limit)| {
            let place =
                Place { object: out.constant(Type::I64, object), offset: out.binary(BinaryOp::Sub, address, start) };
            let (is_inside, packed) = (fits(out, place.offset, bytes, limit), place.packed(out));
            out.select(is_inside, packed, found)
        })
    }

    /// The number, the start and the size of each object in an address space. Private memory counts as one.
    fn ranges(&self, out: &mut Builder, space: AddressSpace, writes: bool) -> Vec<(u64, Value, Value)> {
        if !is_real_address(Type::ptr(space)) {
            let (start, end) = (out.constant(Type::I64, FIRST_PRIVATE_OFFSET), Limit::PrivateEnd.read(out));
            let end = out.binary(BinaryOp::UMax, end, start);
            let base = out.push(Op::Query(Query::PrivateMemory), &[], Type::I64);
            return vec![(TRUSTED, out.binary(BinaryOp::Add, base, start), out.binary(BinaryOp::Sub, end, start))];
        }
        let limit = if writes { Limit::Writable } else { Limit::Readable };
        let mut ranges = Vec::new();
        for &(id, _) in self.used_globals.iter().filter(|&&(_, own)| own == space) {
            let (object, pointer) = (self.global(id), out.function.intern(Op::GlobalAddress(id), Type::ptr(space)));
            ranges.push((
                object,
                out.cast(CastOp::Bitcast, pointer, Type::I64),
                out.constant(Type::I64, self.bytes(object)),
            ));
        }
        let argument = |index| (self.argument(index), Limit::Start(index).read(out), limit(index).read(out));
        ranges.extend(self.arguments_in(space).map(argument));
        ranges
    }
}
