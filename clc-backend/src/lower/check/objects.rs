//! Numbers the objects that a pointer may be derived from, and searches them for a pointer whose object is not known.

use std::sync::Arc;

use clc_ir::{
    AddressSpace, BinaryOp, Builder, CastOp, Comparison, EntityRef, FuncId, Function, GlobalId, Module, Op,
    ParameterKind, Terminator, Type, Value,
};

use super::limits::Limit;
use crate::base::{FIRST_PRIVATE_OFFSET, is_real_address};

pub(super) const UNKNOWN: u64 = 0;
pub(crate) const NULL: u64 = 1;
/// Where the library's own pointers point. It has no limits.
pub(super) const TRUSTED: u64 = 2;

pub(crate) enum Object {
    Special,
    Argument { index: usize, space: AddressSpace },
    Variable { name: Option<Arc<str>>, bytes: u32, declared_in: AddressSpace },
}

pub(crate) struct Objects {
    pub all: Vec<Object>,
    first_argument: usize,
    first_global: usize,
    /// Those that the kernel can reach, with their address spaces.
    used_globals: Vec<(GlobalId, AddressSpace)>,
    /// The address space of each search function and whether it is for writes. They are numbered from `first_search`.
    searches: Vec<(AddressSpace, bool)>,
    first_search: FuncId,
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
    pub(super) fn new(module: &Module) -> Self {
        let (kernel, first_search) = (&module.kernels[0], module.functions.next_key());
        let mut all: Vec<Object> = (UNKNOWN..=TRUSTED).map(|_| Object::Special).collect();
        let first_argument = all.len();
        all.extend(kernel.parameters.iter().enumerate().map(|(index, parameter)| match parameter.kind {
            ParameterKind::Pointer(space) => Object::Argument { index, space },
            ParameterKind::Aggregate { .. } => Object::Argument { index, space: AddressSpace::Constant },
            _ => Object::Special,
        }));
        let first_global = all.len();
        all.extend(module.globals.values().map(|global| Object::Variable {
            name: Some(global.name.as_str().into()),
            bytes: global.bytes,
            declared_in: if global.declared_private { AddressSpace::Private } else { global.space },
        }));
        let used_globals = module.globals.iter().map(|(id, global)| (id, global.space)).collect();
        Self { all, first_argument, first_global, used_globals, searches: Vec::new(), first_search }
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
        if let Object::Variable { bytes, .. } = self.all[object as usize] { bytes.into() } else { 0 }
    }

    /// The indices of the arguments that point into an address space.
    pub fn arguments_in(&self, wanted: AddressSpace) -> impl Iterator<Item = usize> + '_ {
        self.all[..self.first_global].iter().filter_map(move |object| match *object {
            Object::Argument { index, space } if space == wanted => Some(index),
            _ => None,
        })
    }

    /// A function of an address and a size, which tells whether an object has those bytes.
    pub fn search(&mut self, space: AddressSpace, writes: bool) -> FuncId {
        let known = self.searches.iter().position(|&search| search == (space, writes));
        let number = known.unwrap_or_else(|| {
            self.searches.push((space, writes));
            self.searches.len() - 1
        });
        FuncId::new(self.first_search.index() + number)
    }

    /// The functions that `search` has promised, in order.
    pub fn search_functions(&self) -> impl Iterator<Item = Function> + '_ {
        self.searches.iter().map(|&(space, writes)| {
            let mut function = Function::new("is_in_any_object", &[Type::I64; 2], Type::BOOL);
            let (entry, [address, bytes]) = (function.entry, [0, 1].map(|index| function.params()[index]));
            let out = &mut Builder::new(&mut function, entry);
            let mut found = out.constant(Type::BOOL, 0);
            for (start, limit) in self.ranges(out, space, writes) {
                let offset = out.binary(BinaryOp::Sub, address, start);
                let is_inside = fits(out, offset, bytes, limit);
                found = out.binary(BinaryOp::Or, found, is_inside);
            }
            out.terminate(Terminator::Return(Some(found)));
            function
        })
    }

    /// The start and the size of each object in an address space. Private memory counts as one.
    fn ranges(&self, out: &mut Builder, space: AddressSpace, writes: bool) -> Vec<(Value, Value)> {
        if !is_real_address(Type::ptr(space)) {
            let (start, end) = (out.constant(Type::I64, FIRST_PRIVATE_OFFSET), Limit::PrivateEnd.read(out));
            let end = out.binary(BinaryOp::UMax, end, start);
            return vec![(start, out.binary(BinaryOp::Sub, end, start))];
        }
        let limit = if writes { Limit::Writable } else { Limit::Readable };
        let argument = |index| (Limit::Start(index).read(out), limit(index).read(out));
        let mut ranges: Vec<_> = self.arguments_in(space).map(argument).collect();
        for &(id, _) in self.used_globals.iter().filter(|&&(_, own)| own == space) {
            let pointer = out.function.intern(Op::GlobalAddress(id), Type::ptr(space));
            ranges.push((
                out.cast(CastOp::Bitcast, pointer, Type::I64),
                out.constant(Type::I64, self.bytes(self.global(id))),
            ));
        }
        ranges
    }
}
