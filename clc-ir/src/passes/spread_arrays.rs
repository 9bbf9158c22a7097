//! Turns an access to a small array, at an index that differs between work-items, into selects over its elements.
//! Those cost less than a gather or a scatter, and may let the array be promoted.

use super::scalarise::choose;
use crate::analysis::Varying;
use crate::{Access, BinaryOp, Block, Builder, Comparison, Flags, Function, Module, Op, Scalar, Type, Value};

const MAX_ELEMENTS: i64 = 16;

/// How many elements all the accesses of one function may spread over.
const BUDGET: i64 = 2048;

/// An access to `base + offset + index * stride`, which is inside the array for the indices in `first..=last`.
struct Indexed {
    base: Value,
    offset: i64,
    index: Value,
    stride: i64,
    first: i64,
    last: i64,
    ty: Type,
    access: Access,
}

impl Indexed {
    fn of(function: &Function, module: Option<&Module>, value: Value) -> Option<Self> {
        let inst = &function[value];
        let (Op::Load(access) | Op::Store(access)) = inst.op else { return None };
        let ty = inst.args.get(1).map_or(inst.ty, |&stored| function.ty(stored));
        let (sum, offset) = function.split_offset(inst.args[0]);
        let (Op::PtrAdd, &[base, scaled]) = (function[sum].op, &function[sum].args[..]) else { return None };
        let bytes = match function[base].op {
            Op::SlotAddress(slot) => function.slots[slot].bytes,
            Op::GlobalAddress(id) if function.ty(base).points_to_read_only() => module?.globals[id].bytes,
            _ => return None,
        };
        let by_constant = |op| function.as_binary(scaled, op).and_then(|(a, b)| Some((a, function.as_constant(b)?)));
        let shifted = || by_constant(BinaryOp::Shl).map(|(index, count)| (index, 1 << (count % 64)));
        let (index, stride) = by_constant(BinaryOp::Mul).or_else(shifted).unwrap_or((scaled, 1));
        let (stride, offset) = (i64::from(u16::try_from(stride).ok()?), i64::from(i32::try_from(offset).ok()?));
        let first = -offset.checked_div_euclid(stride)?;
        let last = (i64::from(bytes) - i64::from(ty.bytes()) - offset).div_euclid(stride);
        let suits = (0..MAX_ELEMENTS).contains(&(last - first)) && !inst.flags.contains(Flags::VOLATILE);
        (suits && !ty.scalar.is_ptr()).then_some(Self { base, offset, index, stride, first, last, ty, access })
    }

    fn spread(&self, builder: &mut Builder, value: Value) {
        let stored = builder.function[value].args.get(1).copied();
        let index = builder.resize(self.index, Scalar::I32, true);
        let mut elements = Vec::new();
        for number in self.first..=self.last {
            let address = builder.ptr_offset(self.base, self.offset + number * self.stride);
            let align = self.access.at_offset(self.stride as u32).align;
            let element = builder.load(self.ty, address, align);
            elements.push(element);
            if let Some(stored) = stored {
                let is_meant = builder.compare_constant(Comparison::Eq, index, number as u64);
                let new = builder.select(is_meant, stored, element);
                builder.store(address, new, align);
            }
        }
        if stored.is_none() {
            let index = builder.binary_constant(BinaryOp::Sub, index, self.first as u64);
            let (chosen, always) = (choose(builder, &elements, index), builder.constant(Type::BOOL, 1));
            (builder.function[value].op, builder.function[value].args) =
                (Op::Select, [always, chosen, chosen][..].into());
            builder.function[builder.block].insts.push(value);
        }
    }
}

/// Says whether it changed any access.
pub(super) fn spread_arrays(
    function: &mut Function,
    module: Option<&Module>,
    order: &[Block],
    varying: &Varying,
) -> bool {
    let mut budget = BUDGET;
    for &block in order {
        let find = |function: &Function, value| {
            Indexed::of(function, module, value).filter(|found| varying.contains(found.index))
        };
        if !function[block].insts.iter().any(|&value| find(function, value).is_some()) {
            continue;
        }
        let mut builder = Builder::new(function, block);
        for value in std::mem::take(&mut builder.function[block].insts) {
            match find(builder.function, value).filter(|_| budget > 0) {
                Some(indexed) => {
                    budget -= indexed.last - indexed.first + 1;
                    builder.position = builder.function[value].position;
                    indexed.spread(&mut builder, value);
                }
                None => builder.function[block].insts.push(value),
            }
        }
    }
    budget < BUDGET
}
