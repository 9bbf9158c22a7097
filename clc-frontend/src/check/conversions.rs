//! Conversions: those that assignment makes, casts, and the common type of two operands.

use clc_ir::AddressSpace;

use super::{Checker, Designator, Init};
use crate::interner::Symbol;
use crate::source::Loc;
use crate::tree::{ExprId, ExprKind, Qualified, Type, element_bytes, fold};

/// Why a value is converted, for messages.
#[derive(Clone, Copy)]
pub enum Purpose {
    Assign,
    Initialize,
    Pass,
    Return,
}

/// How well a value suits a type, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    Exact,
    AddsQualifiers,
    Promotion,
    Conversion,
    Splat,
    DropsQualifiers,
    OtherPointer,
    IntegerAndPointer,
    OtherSpace,
    None,
}

/// Whether a pointer to the inner space becomes one to the outer without a cast.
pub fn encloses(outer: AddressSpace, inner: AddressSpace) -> bool {
    outer == inner || (outer == AddressSpace::Generic && inner != AddressSpace::Constant)
}

pub fn promoted(ty: Type) -> Type {
    if ty.is_integer() && element_bytes(ty.element()) < 4 { Type::INT } else { ty }
}

impl Checker<'_> {
    /// Converts a value with no questions asked.
    pub(super) fn convert(&mut self, mut value: ExprId, to: Type) -> ExprId {
        let (from, loc) = (self.ty(value), self.loc(value));
        if from == to || from == Type::Error {
            return value;
        }
        if to.is_vector() && !from.is_vector() {
            value = self.convert(value, Type::scalar(to.element()));
        }
        match self.tree.constant(value) {
            _ if to == Type::Error => self.poison(loc),
            Some(bits) if to != Type::VOID => {
                self.constant(fold::convert(self.ty(value).element(), to.element(), bits), to, loc)
            }
            _ => self.value(ExprKind::Convert(value), to, loc),
        }
    }

    pub(super) fn promote(&mut self, value: ExprId) -> ExprId {
        self.convert(value, promoted(self.ty(value)))
    }

    pub(super) fn is_null(&self, value: ExprId) -> bool {
        let ty = self.ty(value);
        let is_plain_void = |target: Qualified| target.ty == Type::VOID && target.space().reaches_slots();
        self.tree.constant(value) == Some(0)
            && (ty.is_integer() || self.tree.types.pointee(ty).is_some_and(is_plain_void))
    }

    pub(super) fn fit(&self, value: ExprId, to: Type) -> Fit {
        let from = self.ty(value);
        match (self.tree.types.pointee(from), self.tree.types.pointee(to)) {
            _ if from == to && to != Type::VOID => Fit::Exact,
            _ if from == Type::Error || to == Type::Error => Fit::Exact,
            _ if self.is_stored_half(to) && self.tree.constant(value) != Some(0) => Fit::None,
            (_, Some(_)) if self.is_null(value) => Fit::Conversion,
            (Some(from), Some(to)) => self.pointer_fit(from, to),
            (Some(_), None) if to == Type::BOOL => Fit::Conversion,
            (Some(_), None) if to.is_integer() => Fit::IntegerAndPointer,
            (None, Some(_)) if from.is_integer() => Fit::IntegerAndPointer,
            _ if promoted(from) == to && to == Type::INT => Fit::Promotion,
            _ if matches!((from, to), (Type::FLOAT, Type::DOUBLE) | (Type::HALF, Type::FLOAT)) => Fit::Promotion,
            _ if from.is_number() && to.is_number() => Fit::Conversion,
            _ if from.is_number() && to.is_vector() => Fit::Splat,
            _ if from.is_integer() && to == Type::SAMPLER => Fit::Conversion,
            _ if to == Type::EVENT && self.is_null(value) => Fit::Conversion,
            _ => Fit::None,
        }
    }

    fn pointer_fit(&self, from: Qualified, to: Qualified) -> Fit {
        let qualifiers = |of: Qualified| [of.is_read_only(), of.qualifiers.is_volatile];
        let is_same = self.tree.types.compatible(from.ty, to.ty);
        if from.space() != to.space() {
            if !encloses(to.space(), from.space()) {
                return Fit::OtherSpace;
            }
            self.pointer_fit(from.in_space(to.space()), to).max(Fit::Promotion)
        } else if !is_same && from.ty != Type::VOID && to.ty != Type::VOID {
            Fit::OtherPointer
        } else if qualifiers(from).into_iter().zip(qualifiers(to)).any(|(had, has)| had && !has) {
            Fit::DropsQualifiers
        } else if !is_same {
            Fit::Conversion
        } else if qualifiers(from) != qualifiers(to) {
            Fit::AddsQualifiers
        } else {
            Fit::Exact
        }
    }

    /// Converts as assignment does.
    pub(super) fn coerce(&mut self, value: ExprId, to: Type, purpose: Purpose) -> ExprId {
        let value = self.rvalue(value);
        let (fit, loc) = (self.fit(value, to), self.loc(value));
        if fit >= Fit::DropsQualifiers {
            let (from_name, to_name) = (self.describe(self.ty(value)), self.describe(to));
            let kind = if fit == Fit::None { "incompatible type" } else { "type" };
            let action = match purpose {
                Purpose::Assign => format!("assigning to '{to_name}' from {kind} '{from_name}'"),
                Purpose::Initialize => format!("initializing '{to_name}' with an expression of {kind} '{from_name}'"),
                Purpose::Pass => format!("passing '{from_name}' to parameter of {kind} '{to_name}'"),
                Purpose::Return => format!("returning '{from_name}' from a function with result of {kind} '{to_name}'"),
            };
            match fit {
                Fit::DropsQualifiers => self.warning(loc, format!("{action} discards qualifiers")),
                Fit::OtherPointer => self.warning(loc, format!("incompatible pointer types {action}")),
                Fit::IntegerAndPointer => {
                    let way = if to.is_pointer() { "integer to pointer" } else { "pointer to integer" };
                    self.warning(loc, format!("incompatible {way} conversion {action}"));
                }
                Fit::OtherSpace => return self.fail(loc, format!("{action} changes address space of pointer")),
                _ => return self.fail(loc, action),
            }
        }
        self.convert_or_spread(value, to)
    }

    /// As `convert`, but `true` sets every bit of a vector's lanes.
    fn convert_or_spread(&mut self, mut value: ExprId, to: Type) -> ExprId {
        if self.ty(value) == Type::BOOL && to.is_vector() {
            value = self.negate(value, self.loc(value));
        }
        self.convert(value, to)
    }

    pub fn cast(&mut self, to: Qualified, operand: ExprId, loc: Loc) -> ExprId {
        let to = to.ty;
        let operand = if to == Type::VOID { self.discard(operand) } else { self.rvalue(operand) };
        let from = self.ty(operand);
        if let Some(member) = self.union_member(to, from) {
            let init = Init::List(vec![(vec![Designator::Field(member, loc)], Init::Value(operand))], loc);
            let literal = self.compound_literal(to.into(), init, loc);
            return self.rvalue(literal);
        }
        let is_allowed = match self.fit(operand, to) {
            _ if self.is_stored_half(to) => false,
            Fit::OtherSpace if self.tree.is_library || self.points_within(to, from) => true,
            Fit::OtherSpace => {
                let (from, to) = (self.describe(from), self.describe(to));
                return self.fail(loc, format!("casting '{from}' to type '{to}' changes address space of pointer"));
            }
            Fit::None => to == Type::VOID || (from == Type::SAMPLER && to.is_integer() && self.tree.is_library),
            _ => true,
        };
        if is_allowed {
            return self.convert_or_spread(operand, to);
        }
        let hint = if from.is_vector() && to.is_vector() { "; use convert_ or as_ for vectors" } else { "" };
        self.fail(loc, format!("invalid cast from '{}' to '{}'{hint}", self.describe(from), self.describe(to)))
    }

    /// Whether the second pointer's space encloses the first's.
    pub(super) fn points_within(&self, inner: Type, outer: Type) -> bool {
        let targets = self.tree.types.pointee(inner).zip(self.tree.types.pointee(outer));
        targets.is_some_and(|(inner, outer)| encloses(outer.space(), inner.space()))
    }

    /// The member that GNU's cast to a union sets: the first that has the operand's type.
    fn union_member(&self, union: Type, operand: Type) -> Option<Symbol> {
        let Type::Record(id) = union else { return None };
        let types = &self.tree.types;
        let record = Some(&types.records[id]).filter(|record| record.is_union && union != operand)?;
        record.fields.iter().find(|field| types.compatible(field.ty.ty, operand))?.name
    }

    /// The type in which two numbers or vectors meet. If there is none, says why.
    pub(super) fn common_type(&mut self, left: ExprId, right: ExprId, loc: Loc) -> Option<Type> {
        let (a, b) = (self.ty(left), self.ty(right));
        let message = match (a.is_vector(), b.is_vector()) {
            (false, false) => return Some(std::cmp::max_by_key(promoted(a), promoted(b), |ty| ty.element().rank())),
            (true, true) if a == b => return Some(a),
            (true, true) => "implicit conversions between vector types are not permitted",
            (true, false) if self.can_spread(right, a) => return Some(a),
            (false, true) if self.can_spread(left, b) => return Some(b),
            _ => "scalar operand type has greater rank than the type of the vector element",
        };
        self.error(loc, format!("{message} ('{}' and '{}')", self.describe(a), self.describe(b)));
        None
    }

    /// Whether a scalar may stand for a vector. A constant of greater rank may too, where its meaning is plain.
    fn can_spread(&self, scalar: ExprId, vector: Type) -> bool {
        let (from, to) = (self.ty(scalar).element(), vector.element());
        let keeps_meaning = |bits| match from.is_float() {
            true => to.is_float(),
            false => fold::fits(to, fold::to_integer(from, bits)),
        };
        from.rank() <= to.rank() || self.tree.constant(scalar).is_some_and(keeps_meaning)
    }
}
