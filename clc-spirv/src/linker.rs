//! What translation needs from outside the unit: the built-in library, and the numbers of things in the program.

use clc_ir::{
    AccessQualifier, AddressSpace, Builder, FileId, FuncId, GlobalId, HostCallId, ImageKind, Module, Type, Value,
};

use crate::error::Result;
use crate::instruction::Id;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Element {
    Integer { bits: u32, is_signed: bool },
    Float { bits: u32 },
    Event,
    Sampler,
    Image(ImageKind, AccessQualifier),
}

/// A value for a built-in function, with its type in OpenCL C.
#[derive(Clone, Copy, Debug)]
pub struct Argument {
    pub value: Value,
    /// Of a pointer's target, if it is one.
    pub element: Element,
    pub lanes: u16,
    pub space: Option<AddressSpace>,
}

pub trait Linker {
    fn module(&self) -> &Module;

    /// A function of the unit, or what it imports. `None` if no unit defines that.
    fn function(&mut self, id: Id) -> Result<Option<FuncId>>;

    /// The same for a variable.
    fn variable(&mut self, id: Id) -> Result<Option<GlobalId>>;

    /// Appends a call of a function of OpenCL C to the builder's block. `None` if no overload takes just these types.
    fn built_in(&mut self, out: &mut Builder<'_>, name: &str, args: &[Argument]) -> Option<Value>;

    fn printf(&mut self, arguments: Vec<Type>) -> HostCallId;

    fn file(&mut self, name: &str) -> FileId;
}
