//! Integers and pointers that move by the same amount in every trip.
//!
//! Sums and products are exact, as they wrap alike. An extension from 32 bits is not: it is noted, so that the loop's
//! entry can test that its operand does not wrap.

use clc_ir::{BinaryOp, CastOp, Function, Op, Scalar, Type, UnaryOp, Value};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::body::Body;
use super::variables::Variable;

const MAX_TERMS: usize = 8;
const MAX_DEPTH: u32 = 32;
/// With no stride or offset beyond this, the tests at a loop's entry cannot overflow.
pub(super) const MAX_DISTANCE: u64 = 1 << 20;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Term {
    /// One that the loop does not change, or a counter as it is in the first trip.
    Value(Value),
    /// The result of an extension in the first trip, by its number.
    Extended(usize),
    /// The same for a value whose low bits are cleared.
    Rounded(usize),
}

/// The sum of the terms times their factors, `constant`, and `stride` for each trip, cut to the bits of its type.
#[derive(Clone, Default, PartialEq, Eq)]
pub(crate) struct Linear {
    pub terms: SmallVec<[(Term, i64); 4]>,
    pub constant: i64,
    pub stride: i64,
}

impl Linear {
    fn of_term(term: Term) -> Self {
        Self { terms: smallvec![(term, 1)], ..Self::default() }
    }

    /// `self + other * factor`.
    fn plus(mut self, other: &Self, factor: i64) -> Self {
        for &(term, own) in &other.terms {
            let more = own.wrapping_mul(factor);
            match self.terms.binary_search_by_key(&term, |&(term, _)| term) {
                Ok(at) => self.terms[at].1 = self.terms[at].1.wrapping_add(more),
                Err(at) => self.terms.insert(at, (term, more)),
            }
        }
        self.constant = self.constant.wrapping_add(other.constant.wrapping_mul(factor));
        self.stride = self.stride.wrapping_add(other.stride.wrapping_mul(factor));
        self
    }

    fn cut(mut self, scalar: Scalar) -> Self {
        let numbers = self.terms.iter_mut().map(|(_, factor)| factor).chain([&mut self.constant, &mut self.stride]);
        numbers.for_each(|number| *number = scalar.sign_extend(*number as u64));
        self.terms.retain(|(_, factor)| *factor != 0);
        self
    }

    /// How far `other` lies past it, if that is near and the same in every trip.
    pub fn distance_to(&self, other: &Self) -> Option<i64> {
        let distance = other.constant.wrapping_sub(self.constant);
        (self.terms == other.terms && self.stride == other.stride && distance.unsigned_abs() <= MAX_DISTANCE)
            .then_some(distance)
    }
}

/// Extensions of `operand` plus any constant from `least` to `most`, none of which may wrap.
pub(crate) struct Extension {
    pub operand: Linear,
    pub is_signed: bool,
    pub least: i64,
    pub most: i64,
}

pub(super) struct Forms<'a> {
    function: &'a Function,
    body: &'a Body,
    known: FxHashMap<Value, Option<Linear>>,
    /// Each after those that its operand holds.
    pub extensions: Vec<Extension>,
    /// Each operand, which holds only values, with its mask.
    pub roundings: Vec<(Linear, i64)>,
}

impl<'a> Forms<'a> {
    pub fn new(function: &'a Function, body: &'a Body, variables: &[Variable]) -> Self {
        let form = |(&param, variable): (&Value, &Variable)| match *variable {
            Variable::Counter { step } => (param, Some(Linear { stride: step, ..Linear::of_term(Term::Value(param)) })),
            Variable::Reduction(_) | Variable::Serial => (param, None),
        };
        let known = function[body.header()].params.iter().zip(variables).map(form).collect();
        Self { function, body, known, extensions: Vec::new(), roundings: Vec::new() }
    }

    pub fn of(&mut self, value: Value) -> Option<Linear> {
        self.within(value, MAX_DEPTH).filter(|form| form.stride.unsigned_abs() <= MAX_DISTANCE)
    }

    fn within(&mut self, value: Value, depth: u32) -> Option<Linear> {
        if let Some(known) = self.known.get(&value) {
            return known.clone();
        }
        let opened = depth.checked_sub(1).and_then(|depth| self.open(value, depth));
        let form = (opened.map(|form| form.cut(self.function.ty(value).scalar)))
            .filter(|form| form.terms.len() <= MAX_TERMS)
            .or_else(|| (!self.body.moves(value)).then(|| Linear::of_term(Term::Value(value))));
        self.known.insert(value, form.clone());
        form
    }

    fn open(&mut self, value: Value, depth: u32) -> Option<Linear> {
        let function = self.function;
        let inst = &function[value];
        if let Some(constant) = function.as_signed_constant(value) {
            return Some(Linear { constant, ..Linear::default() });
        }
        let by = inst.args.get(1).and_then(|&arg| function.as_signed_constant(arg));
        let is_number = |ty: Type| !ty.is_vector() && (ty.scalar.is_int() || ty.scalar.is_ptr());
        // What the loop does not change is opened only to find its constant.
        if !self.body.moves(value) && by.is_none() || !inst.args.iter().all(|&arg| is_number(function.ty(arg))) {
            return None;
        }
        let mut arg = |index: usize| self.within(inst.args[index], depth);
        let zero = Linear::default();
        Some(match inst.op {
            Op::PtrAdd | Op::Binary(BinaryOp::Add) => arg(0)?.plus(&arg(1)?, 1),
            Op::Binary(BinaryOp::Sub) => arg(0)?.plus(&arg(1)?, -1),
            Op::Binary(BinaryOp::Mul) => zero.plus(&arg(0)?, by?),
            Op::Binary(BinaryOp::Shl) => zero.plus(&arg(0)?, 1 << (by? as u32 % inst.ty.scalar.bits())),
            Op::Binary(BinaryOp::And) if inst.ty == Type::I64 => {
                let operand = arg(0)?;
                self.round(operand, by?)?
            }
            Op::Unary(UnaryOp::Neg) => zero.plus(&arg(0)?, -1),
            Op::Unary(UnaryOp::Not) => Linear { constant: -1, ..zero }.plus(&arg(0)?, -1),
            Op::Cast(CastOp::Truncate | CastOp::Bitcast) if is_number(inst.ty) => arg(0)?,
            Op::Cast(op @ (CastOp::SignExtend | CastOp::ZeroExtend)) if function.ty(inst.args[0]) == Type::I32 => {
                let operand = arg(0)?;
                self.extend(operand, op == CastOp::SignExtend)?
            }
            Op::Element { shift } => {
                let (anchor, index) = (arg(0)?, arg(1)?);
                anchor.plus(&self.extend(index, true)?, 1 << shift)
            }
            _ => return None,
        })
    }

    /// The difference of two pointers has its low bits cleared, and they are the same in every trip.
    fn round(&mut self, operand: Linear, mask: i64) -> Option<Linear> {
        let is_plain = operand.terms.iter().all(|(term, _)| matches!(term, Term::Value(_)));
        let stride = operand.stride;
        (is_plain && (mask.wrapping_neg() as u64).is_power_of_two() && stride & mask == stride).then(|| {
            self.roundings.push((operand, mask));
            Linear { stride, ..Linear::of_term(Term::Rounded(self.roundings.len() - 1)) }
        })
    }

    /// Operands that lie a constant apart share an extension, so that their results are known to lie as far apart.
    fn extend(&mut self, operand: Linear, is_signed: bool) -> Option<Linear> {
        let stride = Some(operand.stride).filter(|stride| stride.unsigned_abs() <= MAX_DISTANCE)?;
        let mut alike = self.extensions.iter().enumerate().filter(|(_, known)| known.is_signed == is_signed);
        let found = alike.find_map(|(index, known)| Some((index, known.operand.distance_to(&operand)?)));
        let (index, constant) = found.unwrap_or_else(|| {
            self.extensions.push(Extension { operand, is_signed, least: 0, most: 0 });
            (self.extensions.len() - 1, 0)
        });
        let extension = &mut self.extensions[index];
        (extension.least, extension.most) = (extension.least.min(constant), extension.most.max(constant));
        Some(Linear { constant, stride, ..Linear::of_term(Term::Extended(index)) })
    }

    /// For guesses: `high - low` in the first trip, if that is a constant while nothing wraps.
    pub fn first_gap(&mut self, low: &Linear, high: &Linear) -> Option<i64> {
        let mut gap = high.clone().plus(low, -1).cut(Scalar::I64);
        for index in (0..self.extensions.len()).rev() {
            gap = substitute(gap, Term::Extended(index), &self.extensions[index].operand);
        }
        let (function, body) = (self.function, self.body);
        for (&param, &start) in function[body.header()].params.iter().zip(body.starts(function)) {
            if gap.terms.iter().any(|&(term, _)| term == Term::Value(param)) {
                gap = substitute(gap, Term::Value(param), &self.of(start)?);
            }
        }
        gap.terms.is_empty().then_some(gap.constant)
    }
}

fn substitute(form: Linear, term: Term, by: &Linear) -> Linear {
    let factor = form.terms.iter().find(|&&(own, _)| own == term).map_or(0, |&(_, factor)| factor);
    form.plus(&Linear::of_term(term), factor.wrapping_neg()).plus(by, factor).cut(Scalar::I64)
}
