//! Integer arithmetic in 16-bit lanes, which takes half the instructions.
//!
//! It starts from loads of `I8` and `I16` lanes, and follows their users for as long as the low 16 bits of a result come
//! from those of its operands, or the ranges show that there are no more. Such a value gets this form beside its usual
//! one. The usual one is made by extending it once enough work has been saved, and whichever nothing uses is dropped.

use clc_ir::BinaryOp::*;
use clc_ir::{BinaryOp, CastOp, Comparison, Flags, HalfOp, Op, Scalar, Type, UnaryOp, Value};

use super::range::Range;
use super::splitter::{Halves, Held, Splitter, Upper, is_narrow, reads_as_signed};
use super::writer::Pieces;

/// The instructions that extending a piece takes.
const EXTENSION_COST: u8 = 3;

impl Splitter<'_> {
    /// The type of a piece of halves, if a value fills some and the emitter works on them.
    pub fn halves_piece(&self, ty: Type) -> Option<Type> {
        let piece = Type::I32.with_lanes((self.out.target.register_bits / 32) as u16);
        let suits = ty.lanes.is_multiple_of(2 * piece.lanes)
            && (ty.scalar == Scalar::Bool || (ty.scalar.is_int() && ty.scalar.bits() <= 32));
        (suits && self.out.has(Op::Halves(HalfOp::ShuffleBytes), piece)).then_some(piece)
    }

    /// Makes a value in halves if it can. Gives its usual form if that is best made from them.
    pub fn split_in_halves(&mut self, value: Value) -> Option<Held> {
        let ty = self.source.ty(value);
        let halves = self.halves_piece(ty).and_then(|piece| self.make_halves(value, piece))?;
        self.halves.insert(value, halves.clone());
        let signed = halves.range.sign_in_half().or(is_narrow(ty.scalar).then_some(false));
        let signed = signed.filter(|_| halves.saving > EXTENSION_COST)?;
        let mut pieces = Pieces::new();
        for (piece, high) in halves.pieces.iter().flat_map(|&piece| [(piece, false), (piece, true)]) {
            pieces.push(self.out.pure(Op::Halves(HalfOp::Extend { signed, high }), &[piece], self.out.ty(piece)));
        }
        if let Some(base) = halves.base {
            let base = self.numbers(base);
            pieces = self.pairwise(Add, &base, &pieces);
        }
        let upper = [false, true].into_iter().find(|&signed| halves.range.fits(ty.scalar, signed));
        Some(self.hold_numbers(pieces, ty.scalar, upper.map_or(Upper::Any, Upper::extended)))
    }

    /// Where only the total of a sum's lanes matters, neighbouring terms or products are added in pairs.
    pub fn add_in_pairs(&mut self, value: Value) -> Option<Held> {
        let source = self.source;
        let is_step = |value: Value| source[value].flags.contains(Flags::TOTALLED);
        let (a, b) =
            source.as_binary(value, Add).filter(|_| is_step(value) && source.ty(value).scalar == Scalar::I32)?;
        let is_total = |&(total, _): &(Value, Value)| is_step(total) || source[total].op == Op::Param;
        let (total, term) = [(a, b), (b, a)].into_iter().find(is_total)?;
        let mut factor = |value: Value| self.low_halves(value).filter(|halves| halves.range.fits(Scalar::I16, true));
        let factors = source.as_binary(term, Mul).and_then(|(a, b)| Some((factor(a)?.pieces, factor(b)?.pieces)));
        let (left, right) = match factors {
            Some(factors) => factors,
            None => {
                let terms = factor(term)?.pieces;
                let ones = Pieces::from_elem(self.out.constant(self.out.ty(terms[0]), bits_twice(1)), terms.len());
                (terms, ones)
            }
        };
        let mut sums = self.numbers(total);
        for ((sum, a), b) in sums.iter_mut().zip(left).zip(right) {
            let pairs = self.out.pure(Op::Halves(HalfOp::DotPairs), &[a, b], self.out.ty(a));
            *sum = self.out.binary(Add, *sum, pairs);
        }
        Some(sums.into())
    }

    fn make_halves(&mut self, value: Value, piece: Type) -> Option<Halves> {
        let inst = &self.source[value];
        match (inst.op, &inst.args[..]) {
            (Op::Load(_), &[pointer]) if is_narrow(inst.ty.scalar) && !inst.has_effect() => {
                Some(self.load_halves(value, pointer, piece))
            }
            (Op::Build | Op::Shuffle(_), _) if is_narrow(inst.ty.scalar) => self.rearrange_halves(value, piece),
            (_, args) if !args.iter().any(|arg| self.halves.contains_key(arg)) => None,
            (Op::Cast(CastOp::Truncate), &[a]) => self.low_halves(a),
            (Op::Cast(op @ (CastOp::ZeroExtend | CastOp::SignExtend)), &[a]) => {
                self.exact_halves(a, op == CastOp::SignExtend)
            }
            (Op::Unary(UnaryOp::Not), &[a]) => {
                let a = self.low_halves(a)?;
                Some(self.halves_with(Xor, &a, -1))
            }
            (Op::Unary(UnaryOp::Abs), &[a]) => {
                let a = self.exact_halves(a, true).filter(|a| a.range.fits(Scalar::I16, true))?;
                let negated = self.halves_with(Mul, &a, -1);
                Some(Halves { range: Range(0, a.range.1.max(-a.range.0)), ..self.on_halves(SMax, &a, &negated) })
            }
            (Op::Binary(Add), &[a, b]) if inst.ty.scalar == Scalar::I32 => self.add_halves(a, b),
            (Op::Binary(op), &[a, b]) => self.binary_halves(op, a, b),
            (Op::Compare(comparison), &[a, b]) => self.compare_halves(comparison, a, b),
            (Op::Select, &[mask, a, b]) if self.source.ty(mask).is_vector() => {
                let (mask, a, b) = (self.low_halves(mask)?, self.low_halves(a)?, self.low_halves(b)?);
                let inverse = self.halves_with(Xor, &mask, -1);
                let (kept, other) = (self.on_halves(And, &mask, &a), self.on_halves(And, &inverse, &b));
                // A blend of whole lanes is one instruction, so this saves none.
                let saving = mask.saving.saturating_add(a.saving).saturating_add(b.saving);
                Some(Halves { range: a.range.union(b.range), saving, ..self.on_halves(Or, &kept, &other) })
            }
            _ => None,
        }
    }

    fn load_halves(&mut self, value: Value, pointer: Value, piece: Type) -> Halves {
        let (ty, address) = (self.source.ty(value), self.scalar(pointer));
        let (signed, bytes) = (self.layout(value, Flags::NONE).signed, ty.scalar.bytes() * 2 * u32::from(piece.lanes));
        let load = |offset: u32| {
            let address = self.out.offset(address, offset.into());
            let part = if bytes == 8 { Type::F64 } else { Type::I32.with_lanes(bytes as u16 / 4) };
            let mut loaded = self.out.load(part, part.scalar, false, address, Flags::NONE);
            if bytes == 8 {
                let both = self.out.splat(loaded, 2);
                loaded = self.out.bitcast(both, Scalar::I32);
            }
            let spread = Op::Halves(HalfOp::ExtendBytes { signed });
            if bytes == piece.bytes() { loaded } else { self.out.pure(spread, &[loaded], piece) }
        };
        let pieces = (0..ty.bytes()).step_by(bytes as usize).map(load).collect();
        Halves { pieces, range: Range::of(ty.scalar, signed), saving: 1, base: None }
    }

    /// Halves that have at least a value's low bits. Constants and splats get theirs when they are asked for.
    pub fn low_halves(&mut self, value: Value) -> Option<Halves> {
        let inst = &self.source[value];
        let piece = self.halves_piece(inst.ty)?;
        let (word, range) = match (inst.op, &inst.args[..]) {
            (Op::Const(bits), _) => {
                let number = inst.ty.scalar.sign_extend(bits);
                (self.out.constant(Type::I32, bits_twice(number)), Range(number, number))
            }
            (Op::Splat, &[lane]) if inst.ty.scalar != Scalar::Bool => {
                let range = match (self.source[lane].op, &self.source[lane].args[..]) {
                    (Op::Cast(op @ (CastOp::ZeroExtend | CastOp::SignExtend)), &[from])
                        if !is_narrow(inst.ty.scalar) =>
                    {
                        Range::of(self.source.ty(from).scalar, op == CastOp::SignExtend)
                    }
                    _ => Range::of(inst.ty.scalar, false),
                };
                let mut low = self.extended(lane, Upper::Zeros)[0];
                if !range.fits(Scalar::I16, false) {
                    low = self.out.binary_constant(And, low, 0xffff);
                }
                (self.out.binary_constant(Mul, low, bits_twice(1)), range)
            }
            _ => return self.halves.get(&value).filter(|halves| halves.base.is_none()).cloned(),
        };
        let pieces = Pieces::from_elem(self.out.splat(word, piece.lanes), (inst.ty.lanes / piece.lanes / 2).into());
        Some(Halves { pieces, range, saving: 0, base: None })
    }

    /// Halves that have the whole number which a value means.
    pub fn exact_halves(&mut self, value: Value, signed: bool) -> Option<Halves> {
        let (scalar, halves) = (self.source.ty(value).scalar, self.low_halves(value)?);
        if halves.range.fits(scalar, signed) {
            return halves.range.sign_in_half().map(|_| halves);
        }
        let extended = match (16u32.checked_sub(scalar.bits())?, signed) {
            (0, _) => halves,
            (_, false) => self.halves_with(And, &halves, scalar.all_ones() as i64),
            (spare, true) => {
                let raised = self.halves_with(Shl, &halves, spare.into());
                self.halves_with(AShr, &raised, spare.into())
            }
        };
        Some(Halves { range: Range::of(scalar, signed), ..extended })
    }

    /// A long sum goes on in halves from a `base` of whole lanes, and takes a new one when they could overflow.
    fn add_halves(&mut self, a: Value, b: Value) -> Option<Halves> {
        let is_exact = |halves: &Halves| halves.range.sign_in_half().is_some();
        let mut started = None;
        for (total, term) in [(a, b), (b, a)] {
            let Some(term) = self.low_halves(term).filter(is_exact) else { continue };
            let so_far = self.halves.get(&total).cloned().or_else(|| self.low_halves(total));
            if let Some(so_far) = so_far.filter(|so_far| so_far.range.after(Add, term.range).sign_in_half().is_some()) {
                return Some(Halves { base: so_far.base, ..self.on_halves(Add, &so_far, &term) });
            }
            started = Some(Halves { base: Some(total), ..term });
        }
        started.or_else(|| self.binary_halves(Add, a, b))
    }

    fn binary_halves(&mut self, op: BinaryOp, a: Value, b: Value) -> Option<Halves> {
        let signed = reads_as_signed(Op::Binary(op));
        let count = self.source.as_constant(b).map(|count| count % u64::from(self.source.ty(a).scalar.bits()));
        let count = count.filter(|&count| count < 16).map(|count| count as i64);
        match op {
            Add | Sub | Mul | And | Or | Xor => {
                let (a, b) = (self.low_halves(a)?, self.low_halves(b)?);
                Some(self.on_halves(op, &a, &b))
            }
            Shl => self.low_halves(a).zip(count).map(|(a, count)| self.halves_with(Shl, &a, count)),
            LShr | AShr => {
                let (a, count) = self.exact_halves(a, signed).zip(count)?;
                Some(self.halves_with(if a.range.0 < 0 { AShr } else { LShr }, &a, count))
            }
            SMin | SMax | UMin | UMax => {
                let (a, b) = (self.exact_halves(a, signed)?, self.exact_halves(b, signed)?);
                let [least, greatest] =
                    if a.range.union(b.range).sign_in_half()? { [SMin, SMax] } else { [UMin, UMax] };
                Some(self.on_halves(if matches!(op, SMin | UMin) { least } else { greatest }, &a, &b))
            }
            _ => None,
        }
    }

    fn compare_halves(&mut self, comparison: Comparison, a: Value, b: Value) -> Option<Halves> {
        use Comparison::*;
        let is_equality = matches!(comparison, Eq | Ne);
        let signed = reads_as_signed(Op::Compare(comparison)) || (is_equality && !is_narrow(self.source.ty(a).scalar));
        let mut operands = [self.exact_halves(a, signed)?, self.exact_halves(b, signed)?];
        if !operands[0].range.union(operands[1].range).sign_in_half()? && !is_equality {
            // The unsigned order is the signed one of numbers whose top bit is flipped.
            operands = operands.map(|operand| self.halves_with(Xor, &operand, 0x8000));
        }
        if matches!(comparison, SLe | ULe) {
            operands.reverse();
        }
        let op = Op::Halves(if is_equality { HalfOp::Equal } else { HalfOp::Less });
        let mask = self.combine_halves(&operands[0], &operands[1], Range(-1, 0), op);
        Some(if matches!(comparison, Ne | SLe | ULe) { self.halves_with(Xor, &mask, -1) } else { mask })
    }

    fn halves_with(&mut self, op: BinaryOp, a: &Halves, number: i64) -> Halves {
        let bits = if matches!(op, Shl | LShr | AShr) { number as u64 } else { bits_twice(number) };
        let pieces = Pieces::from_elem(self.out.constant(self.out.ty(a.pieces[0]), bits), a.pieces.len());
        self.on_halves(op, a, &Halves { pieces, range: Range(number, number), saving: 0, base: None })
    }

    fn on_halves(&mut self, op: BinaryOp, a: &Halves, b: &Halves) -> Halves {
        let legal = if matches!(op, And | Or | Xor) { Op::Binary(op) } else { Op::Halves(HalfOp::Binary(op)) };
        self.combine_halves(a, b, a.range.after(op, b.range), legal)
    }

    fn combine_halves(&mut self, a: &Halves, b: &Halves, range: Range, op: Op) -> Halves {
        let piece = |(&a, &b): (&Value, &Value)| match op {
            Op::Binary(op) => self.out.binary(op, a, b),
            _ => self.out.pure(op, &[a, b], self.out.ty(a)),
        };
        let pieces = a.pieces.iter().zip(&b.pieces).map(piece).collect();
        Halves { pieces, range, saving: a.saving.saturating_add(b.saving).saturating_add(1), base: None }
    }
}

/// A word with a number's low bits in each half.
fn bits_twice(number: i64) -> u64 {
    (number as u64 & 0xffff) * 0x1_0001
}
