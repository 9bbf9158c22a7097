//! The built-ins that library files declare without a body. Each is a few instructions, made at its call.

mod convert;
mod float;
mod integer;
mod memory;
mod relational;
mod sub_group;
mod values;
mod work_item;

use clc_ir::{Args, Builder, Value};

use super::catalogue::Overload;
use super::ty::Element;
pub(super) use convert::Conversion;
pub(super) use float::small_power;

/// A built-in that is a few instructions at its call.
#[derive(Clone, Debug)]
pub struct Direct(Kind);

#[derive(Clone, Copy, Debug)]
enum Kind {
    Declared(Overload),
    Conversion(Conversion, Element),
    Polynomial,
}

impl Direct {
    pub(super) const POLYNOMIAL: Self = Self(Kind::Polynomial);

    pub(super) fn declared(overload: Overload) -> Self {
        Self(Kind::Declared(overload))
    }

    pub(super) fn conversion(conversion: Conversion, from: Element) -> Self {
        Self(Kind::Conversion(conversion, from))
    }

    /// Appends to the builder's block, and makes no other. Gives the result unless that is `void`.
    pub fn lower(&self, builder: &mut Builder<'_>, args: &[Value]) -> Option<Value> {
        match self.0 {
            Kind::Declared(overload) => {
                let value = lower_declared(builder, overload, args);
                (overload.result().element != Element::Void).then_some(value)
            }
            Kind::Conversion(conversion, from) => Some(conversion.lower(builder, from, args[0])),
            Kind::Polynomial => Some(float::polynomial(builder, args[0], &args[1..])),
        }
    }
}

fn lower_declared(b: &mut Builder<'_>, overload: Overload, args: &[Value]) -> Value {
    let name = overload.declaration().name;
    if let Some(value) = work_item::lower(b, name, args)
        .or_else(|| sub_group::lower(b, overload, args))
        .or_else(|| memory::lower(b, overload, args))
    {
        return value;
    }
    // Forms such as `min(float4, float)` apply a scalar to every lane.
    let lanes = u16::from(overload.lanes);
    let args: Args = args.iter().map(|&arg| if b.ty(arg).is_vector() { arg } else { b.splat(arg, lanes) }).collect();
    let arithmetic = if overload.element.is_float() {
        float::lower(b, name, &args)
    } else {
        integer::lower(b, name, overload.element.is_signed(), &args)
    };
    arithmetic.or_else(|| relational::lower(b, name, &args)).expect("every declaration without a body has a lowering")
}
