//! Constant expressions beyond those folded as they are checked: vectors, addresses, and reads of other constants.

use clc_ir::AddressSpace;
use smallvec::{SmallVec, smallvec};

use super::{
    Address, Arithmetic, Category, Data, ExprId, ExprKind, Initializer, Logic, Part, Tree, Type, element_bytes, fold,
};

/// An expression that nests deeper is not taken for a constant.
const DEEPEST: u32 = 4096;

type Numbers = SmallVec<[u64; 4]>;

enum Constant {
    Numbers(Numbers),
    Address(Address),
}

impl Constant {
    fn moved(self, bytes: i64) -> Self {
        match self {
            Self::Numbers(address) => Self::Numbers(smallvec![address[0].wrapping_add(bytes as u64)]),
            Self::Address(address) => Self::Address(Address { offset: address.offset.wrapping_add(bytes), ..address }),
        }
    }
}

/// The bits of a scalar constant.
pub fn scalar(tree: &Tree, expr: ExprId) -> Option<u64> {
    Evaluator { tree, depth: 0 }.numbers(expr).map(|lanes| lanes[0])
}

/// The bytes that an initialiser gives, or the first part of it that is not constant.
pub fn data(tree: &Tree, parts: &[Part]) -> Result<Data, ExprId> {
    let mut data = Data::default();
    Evaluator { tree, depth: 0 }.write_parts(&mut data, 0, parts)?;
    Ok(data)
}

fn encode(ty: Type, lanes: &[u64]) -> SmallVec<[u8; 32]> {
    let width = element_bytes(ty.element()) as usize;
    lanes.iter().flat_map(|lane| lane.to_le_bytes().into_iter().take(width)).collect()
}

/// Bytes that are missing count as zero.
fn decode(ty: Type, bytes: &[u8]) -> Numbers {
    let width = element_bytes(ty.element()) as usize;
    let lane = |index: usize| {
        let bytes = bytes.iter().skip(index * width).take(width);
        fold::wrap(ty.element(), bytes.rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte)))
    };
    (0..ty.lanes().into()).map(lane).collect()
}

impl Data {
    fn clear(&mut self, offset: u32, bytes: u32) {
        self.bytes.iter_mut().skip(offset as usize).take(bytes as usize).for_each(|byte| *byte = 0);
        while let Some((&at, _)) = self.addresses.range(offset..offset + bytes).next() {
            self.addresses.remove(&at);
        }
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) {
        let range = offset as usize..offset as usize + bytes.len();
        self.clear(offset, bytes.len() as u32);
        if self.bytes.len() < range.end {
            self.bytes.resize(range.end, 0);
        }
        self.bytes[range].copy_from_slice(bytes);
    }

    fn starting_at(&self, offset: u32) -> &[u8] {
        self.bytes.get(offset as usize..).unwrap_or_default()
    }
}

#[derive(Clone, Copy)]
struct Evaluator<'a> {
    tree: &'a Tree,
    depth: u32,
}

impl<'a> Evaluator<'a> {
    fn deeper(self) -> Option<Self> {
        (self.depth < DEEPEST).then_some(Self { depth: self.depth + 1, ..self })
    }

    fn write_parts(self, data: &mut Data, base: u32, parts: &[Part]) -> Result<(), ExprId> {
        for &part in parts {
            match part {
                Part::Zero { offset, bytes } => data.clear(base + offset, bytes),
                Part::Value { offset, value } => self.write(data, base + offset, value).ok_or(value)?,
            }
        }
        Ok(())
    }

    fn write(self, data: &mut Data, offset: u32, value: ExprId) -> Option<()> {
        let ty = self.tree.ty(value);
        if ty.is_aggregate() {
            return self.write_aggregate(data, offset, value);
        }
        match self.value(value)? {
            Constant::Numbers(lanes) => data.write(offset, &encode(ty, &lanes)),
            Constant::Address(address) => {
                data.write(offset, &[0; 8]);
                data.addresses.insert(offset, address);
            }
        }
        Some(())
    }

    fn write_aggregate(self, data: &mut Data, offset: u32, value: ExprId) -> Option<()> {
        let ExprKind::Load(place) = self.tree.exprs[value].kind else { return None };
        let bytes = self.tree.types.bytes(self.tree.ty(value));
        data.clear(offset, bytes);
        if let ExprKind::Literal(variable) = self.tree.exprs[place].kind
            && let Initializer::Parts(parts) = &self.tree.variables[variable].initializer
        {
            return self.deeper()?.write_parts(data, offset, parts).ok();
        }
        let (source, start) = self.contents(place)?;
        let known = source.starting_at(start);
        data.write(offset, &known[..known.len().min(bytes as usize)]);
        let addresses = source.addresses.range(start..start + bytes);
        data.addresses.extend(addresses.map(|(at, &address)| (at - start + offset, address)));
        Some(())
    }

    /// The constant that a place lies in, and where in it.
    fn contents(self, place: ExprId) -> Option<(&'a Data, u32)> {
        let Constant::Address(Address { variable, offset }) = self.address(place)? else { return None };
        let variable = &self.tree.variables[variable];
        let Initializer::Data(data) = &variable.initializer else { return None };
        let offset = u32::try_from(offset).ok()?;
        let end = offset.checked_add(self.tree.types.bytes(self.tree.ty(place)))?;
        (variable.ty.is_read_only() && end <= self.tree.types.bytes(variable.ty.ty)).then_some((data, offset))
    }

    fn address(self, place: ExprId) -> Option<Constant> {
        let inner = self.deeper()?;
        match self.tree.exprs[place].kind {
            ExprKind::Variable(variable)
                if matches!(
                    self.tree.variables[variable].ty.space(),
                    AddressSpace::Constant | AddressSpace::Global
                ) =>
            {
                Some(Constant::Address(Address { variable, offset: 0 }))
            }
            ExprKind::Deref(pointer) => inner.value(pointer),
            ExprKind::Member { base, offset } => Some(inner.address(base)?.moved(offset.into())),
            _ => None,
        }
    }

    fn load(self, place: ExprId) -> Option<Constant> {
        if let ExprKind::Swizzle { .. } = self.tree.exprs[place].kind {
            return self.value(place);
        }
        let (data, offset) = self.contents(place)?;
        let ty = self.tree.ty(place);
        match data.addresses.get(&offset) {
            Some(&address) => ty.is_pointer().then_some(Constant::Address(address)),
            None => Some(Constant::Numbers(decode(ty, data.starting_at(offset)))),
        }
    }

    fn numbers(self, expr: ExprId) -> Option<Numbers> {
        match self.value(expr)? {
            Constant::Numbers(lanes) => Some(lanes),
            Constant::Address(_) => None,
        }
    }

    fn holds(self, condition: ExprId) -> Option<bool> {
        Some(match self.value(condition)? {
            Constant::Numbers(lanes) => fold::is_true(self.tree.ty(condition).element(), lanes[0]),
            Constant::Address(_) => true,
        })
    }

    fn value(self, expr: ExprId) -> Option<Constant> {
        let (inner, ty) = (self.deeper()?, self.tree.ty(expr));
        match self.tree.exprs[expr].kind {
            _ if ty.is_aggregate() || ty == Type::VOID => None,
            ExprKind::Load(place) => inner.load(place),
            ExprKind::AddressOf(place) => inner.address(place),
            ExprKind::Convert(operand) if ty.is_pointer() && self.tree.ty(operand).is_pointer() => inner.value(operand),
            ExprKind::Offset { op, pointer, index } => {
                let size = i64::from(self.tree.types.bytes(self.tree.types.pointee(ty)?.ty));
                let step = if op == Arithmetic::Sub { -size } else { size };
                Some(inner.value(pointer)?.moved(step.wrapping_mul(inner.numbers(index)?[0] as i64)))
            }
            ExprKind::Conditional(condition, a, b) if !self.tree.ty(condition).is_vector() => {
                inner.value(if inner.holds(condition)? { a } else { b })
            }
            ExprKind::Comma(left, right) => inner.value(left).and_then(|_| inner.value(right)),
            ExprKind::Expect(operand, _) => inner.value(operand),
            _ => inner.compute(expr).map(Constant::Numbers),
        }
    }

    fn compute(self, expr: ExprId) -> Option<Numbers> {
        let ty = self.tree.ty(expr);
        let element = ty.element();
        let pairs = |a, b| Some(self.numbers(a)?.into_iter().zip(self.numbers(b)?));
        Some(match self.tree.exprs[expr].kind {
            ExprKind::Constant(bits) => smallvec![bits; ty.lanes().into()],
            ExprKind::Convert(operand) => {
                let (from, lanes) = (self.tree.ty(operand).element(), self.numbers(operand)?);
                lanes.iter().cycle().take(ty.lanes().into()).map(|&lane| fold::convert(from, element, lane)).collect()
            }
            ExprKind::Reinterpret(operand) => decode(ty, &encode(self.tree.ty(operand), &self.numbers(operand)?)),
            ExprKind::Unary(op, operand) => {
                self.numbers(operand)?.iter().map(|&lane| fold::unary(op, element, lane)).collect::<Option<_>>()?
            }
            ExprKind::Not(operand) => smallvec![(!self.holds(operand)?).into()],
            ExprKind::Binary { op, left, right, .. } => {
                pairs(left, right)?.map(|(a, b)| fold::binary(op, element, a, b)).collect::<Option<_>>()?
            }
            ExprKind::Compare(relation, left, right) => {
                let compared = self.tree.ty(left).element();
                pairs(left, right)?.map(|(a, b)| fold::truth(ty, fold::compare(relation, compared, a, b))).collect()
            }
            ExprKind::Logical(logic, left, right) => {
                let first = self.holds(left)?;
                smallvec![if first == (logic == Logic::Or) { first } else { self.holds(right)? }.into()]
            }
            ExprKind::Conditional(condition, a, b) => {
                let top = 8 * element_bytes(element) - 1;
                let choices = pairs(a, b)?.zip(self.numbers(condition)?);
                choices.map(|((a, b), mask)| if mask >> top & 1 == 1 { a } else { b }).collect()
            }
            ExprKind::Swizzle { vector, lanes } => {
                let is_value = self.tree.exprs[vector].category == Category::Value;
                let whole = if is_value { self.value(vector) } else { self.load(vector) };
                let Constant::Numbers(whole) = whole? else { return None };
                lanes.first(ty.lanes()).map(|lane| whole.get(usize::from(lane)).copied().unwrap_or(0)).collect()
            }
            ExprKind::Vector(parts) => {
                let parts = self.tree.list(parts).iter().map(|&part| self.numbers(part));
                parts.collect::<Option<Vec<_>>>()?.into_iter().flatten().collect()
            }
            _ => return None,
        })
    }
}
