//! The built-in functions of OpenCL C, apart from `printf`, `as_type`, `vec_step` and the checker's `__builtin_*`.
//!
//! The files in `cl/` declare them generically, and `catalogue` is their index. `overload` picks the instance that a
//! call means. That is either a few instructions (`direct`) or OpenCL C for the caller to compile (`text`).

mod caller;
mod catalogue;
mod direct;
mod overload;
#[cfg(test)]
mod tests;
mod text;
mod ty;

use smallvec::{SmallVec, smallvec};

use crate::extensions::Language;
pub use caller::Caller;
use catalogue::{Family, Overload};
pub use direct::Direct;
pub use overload::Mismatch;
pub use text::Text;
pub use ty::{Element, Pointer, Ty, space_name};

/// One overload, with every type settled. The caller converts each argument to its parameter's type.
#[derive(Clone, Debug)]
pub struct Instance {
    pub params: SmallVec<[Ty; 4]>,
    pub result: Ty,
    pub body: Body,
}

#[derive(Clone, Debug)]
pub enum Body {
    Direct(Direct),
    Text(Text),
}

impl From<Overload> for Instance {
    fn from(overload: Overload) -> Self {
        let body = if overload.declaration().has_body() {
            Body::Text(Text::new(overload))
        } else {
            Body::Direct(Direct::declared(overload))
        };
        Self { params: overload.params().collect(), result: overload.result(), body }
    }
}

const POLYNOMIAL: &str = "__polynomial";

fn is_visible(name: &str, caller: Caller) -> bool {
    caller.is_library || !name.starts_with("__") || name.starts_with("__builtin_") || name.starts_with("__sync_")
}

pub fn is_builtin(name: &str, caller: Caller) -> bool {
    is_visible(name, caller)
        && (name == POLYNOMIAL
            || Family::named(name).is_some_and(|family| family.since() <= caller.language)
            || conversion(name, caller).is_some())
}

fn conversion(name: &str, caller: Caller) -> Option<direct::Conversion> {
    direct::Conversion::named(name)
        .filter(|found| found.to.element != Element::Half || caller.language > Language::Original)
}

/// Chooses the overload that a call means. Arrays among the arguments have decayed to pointers.
pub fn resolve(name: &str, args: &[Ty], caller: Caller) -> Result<Instance, Mismatch> {
    if !is_visible(name, caller) {
        return Err(Mismatch::NoOverload);
    }
    if let (POLYNOMIAL, &[x, _, ..]) = (name, args) {
        return Ok(Instance {
            params: args.iter().map(|_| x).collect(),
            result: x,
            body: Body::Direct(Direct::POLYNOMIAL),
        });
    }
    if let Some(conversion) = conversion(name, caller) {
        let from = conversion.operand(args).ok_or(Mismatch::NoOverload)?;
        let body = Body::Direct(Direct::conversion(conversion, from.element));
        return Ok(Instance { params: smallvec![from], result: conversion.to, body });
    }
    let family = Family::named(name).ok_or(Mismatch::NoOverload)?;
    let chosen = overload::choose(&family, args, caller)?;
    let relaxed = if caller.is_relaxed { Family::named(&format!("__relaxed_{name}")) } else { None };
    let relaxed = relaxed.and_then(|family| family.overloads().find(|other| other.params().eq(chosen.params())));
    Ok(relaxed.unwrap_or(chosen).into())
}

/// The declarations of a built-in, for a note under an error.
pub fn declarations(name: &str, caller: Caller) -> Vec<String> {
    Family::named(name).map(|family| family.describe(name, caller.language)).unwrap_or_default()
}
