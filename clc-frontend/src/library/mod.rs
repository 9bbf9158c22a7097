//! The built-in functions of OpenCL C, apart from `printf`, `as_type`, `vec_step` and `__builtin_*`.

mod ty;

use clc_ir::{Builder, Value};
use smallvec::SmallVec;

pub use ty::{Element, Pointer, Ty};

/// The code in which a call stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Caller {
    User,
    /// A user's code under `-cl-fast-relaxed-math` or `-cl-unsafe-math-optimizations`.
    RelaxedUser,
    /// Text that `Text::source` gave. It also sees the names that start with two underscores.
    Library,
}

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

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Mismatch {
    NoOverload,
    Ambiguous,
}

/// A built-in that is a few instructions at its call.
#[derive(Clone, Debug)]
pub struct Direct(());

impl Direct {
    /// Appends to the builder's block, and makes no other. Gives the result unless that is `void`.
    pub fn lower(&self, _builder: &mut Builder<'_>, args: &[Value]) -> Option<Value> {
        args.first().copied()
    }
}

/// A built-in written in OpenCL C. Equal values are the same function, to be compiled once for a program.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Text(String);

impl Text {
    /// One function definition, not yet preprocessed, whose name is unique to this instance.
    pub fn source(&self) -> String {
        self.0.clone()
    }
}

pub fn is_builtin(_name: &str, _caller: Caller) -> bool {
    false
}

/// Chooses the overload that a call means. Arrays among the arguments have decayed to pointers.
pub fn resolve(_name: &str, _args: &[Ty], _caller: Caller) -> Result<Instance, Mismatch> {
    Err(Mismatch::NoOverload)
}

/// The declarations of a built-in, for a note under an error.
pub fn declarations(_name: &str) -> Vec<String> {
    Vec::new()
}
