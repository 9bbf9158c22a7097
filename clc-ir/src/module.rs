//! A linked program: functions, variables and kernels.

use cranelift_entity::{PrimaryMap, entity_impl};

use crate::{AddressSpace, Function, Kernel, Type};

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FuncId(u32);
entity_impl!(FuncId, "f");

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct GlobalId(u32);
entity_impl!(GlobalId, "g");

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct HostCallId(u32);
entity_impl!(HostCallId, "host");

/// An index into `Module::files`.
pub type FileId = u16;

/// A place in the user's source. Library code has none, and takes that of its call when it is inlined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Position {
    pub file: FileId,
    /// From 1; 0 means no position.
    pub line: u32,
    pub column: u16,
}

impl Position {
    pub const NONE: Self = Self { file: 0, line: 0, column: 0 };
}

/// Eight bytes of a variable that hold the address of `target` plus `addend`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Relocation {
    pub offset: u32,
    pub target: GlobalId,
    pub addend: i64,
}

/// A `constant` variable or string, or a `local` variable, of which each work-group has its own.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Global {
    pub name: String,
    pub space: AddressSpace,
    /// The source has it as a private array, which is never written.
    pub declared_private: bool,
    pub bytes: u32,
    pub align: u32,
    /// The first bytes of a constant; the rest are zero.
    pub contents: Vec<u8>,
    pub relocations: Vec<Relocation>,
}

/// What an `Op::HostCall` asks of the runtime.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum HostCall {
    /// The operands are the format's address, then values of these types.
    Printf { arguments: Vec<Type> },
    /// Checked code has refused an access. The back end takes this call, and tells the runtime what it means.
    Fault,
}

/// No function calls itself, directly or through others.
#[derive(Clone, Debug, Default)]
pub struct Module {
    pub functions: PrimaryMap<FuncId, Function>,
    pub globals: PrimaryMap<GlobalId, Global>,
    pub host_calls: PrimaryMap<HostCallId, HostCall>,
    pub kernels: Vec<Kernel>,
    pub files: Vec<String>,
}
