//! The table of a launch's limits, which instrumented code reads with `Query::Limit`.

use std::cell::Cell;

use clc_ir::{AddressSpace, Builder, Kernel, Op, ParameterKind, Query, Type, Value};

use crate::base::{ArgumentLayout, Launch};

#[derive(Clone, Copy)]
pub(crate) enum Limit {
    /// The address of a word that becomes 1 when loops should end.
    GiveUp,
    /// The end of a work-item's private memory, in which a pointer is an offset.
    PrivateEnd,
    /// The address of each object's `Planes`.
    Planes,
    /// Those of the launch's `MarkLayout`.
    EpochShift,
    GroupShift,
    StageShift,
    /// Of the parameter with this index.
    Start(usize),
    Readable(usize),
    Writable(usize),
}

impl Limit {
    pub fn index(self) -> usize {
        match self {
            Self::GiveUp => 0,
            Self::PrivateEnd => 1,
            Self::Planes => 2,
            Self::EpochShift => 3,
            Self::GroupShift => 4,
            Self::StageShift => 5,
            Self::Start(parameter) => 6 + 3 * parameter,
            Self::Readable(parameter) => 7 + 3 * parameter,
            Self::Writable(parameter) => 8 + 3 * parameter,
        }
    }

    pub fn read(self, out: &mut Builder) -> Value {
        out.push(Op::Query(Query::Limit(self.index() as u32)), &[], Type::I64)
    }
}

/// `local_arguments` is the address from which the offsets of `local` arguments count. The entries for planes and marks
/// are left at 0.
pub(crate) fn limits_table(
    kernel: &Kernel,
    launch: &Launch,
    local_arguments: u64,
    private_bytes: usize,
    gives_up: &Cell<u32>,
) -> Vec<u64> {
    let mut table = vec![gives_up.as_ptr().expose_provenance() as u64, private_bytes as u64, 0, 0, 0, 0];
    let offsets = ArgumentLayout::of(kernel).offsets;
    for ((parameter, extent), offset) in kernel.parameters.iter().zip(launch.extents).zip(offsets) {
        table.extend(match parameter.kind {
            ParameterKind::Pointer(AddressSpace::Local) => [local_arguments + extent.start, extent.bytes, extent.bytes],
            ParameterKind::Pointer(
                AddressSpace::Global | AddressSpace::Constant | AddressSpace::Private | AddressSpace::Generic,
            ) => [extent.start, extent.bytes, if extent.read_only { 0 } else { extent.bytes }],
            ParameterKind::Aggregate { bytes, .. } => [launch.arguments[offset..].as_ptr() as u64, bytes.into(), 0],
            _ => [0; 3],
        });
    }
    table
}
