//! A linked program: functions, variables and kernels.

use std::sync::Arc;

use cranelift_entity::{PrimaryMap, SecondaryMap};

use crate::debug::{DebugInfo, Note};
use crate::{AddressSpace, FuncId, Function, GlobalId, HostCallId, Kernel, Type};

/// Eight bytes of a variable that hold the address of `target` plus `addend`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Relocation {
    pub offset: u32,
    pub target: GlobalId,
    pub addend: i64,
}

/// How the application may reach a variable.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HostAccess {
    /// It comes before any variable's exported name.
    pub own_name: Option<Arc<str>>,
    pub exported_name: Option<Arc<str>>,
    pub may_read: bool,
    pub may_write: bool,
}

/// A `constant` variable or string, a `global` variable, of which each built program has its own, or a `local` variable, of
/// which each work-group has.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Global {
    pub name: String,
    pub space: AddressSpace,
    /// The source has it as a private array, which is never written.
    pub declared_private: bool,
    pub host_access: Option<HostAccess>,
    /// It is the library's, and counts towards no limit.
    pub is_built_in: bool,
    pub bytes: u32,
    pub align: u32,
    /// The first bytes that it starts with; the rest are zero.
    pub contents: Vec<u8>,
    /// In rising order of their offsets.
    pub relocations: Vec<Relocation>,
}

/// What an `Op::HostCall` asks of the runtime.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum HostCall {
    /// The operands are the format's address, then values of these types.
    Printf { arguments: Vec<Type> },
    /// Checked code has something to tell. The back end takes this call, and tells the runtime what it means.
    Fault,
    /// For a debugger. The back end takes it out.
    Note(Note),
}

/// No function calls itself, directly or through others.
#[derive(Clone, Debug, Default)]
pub struct Module {
    pub functions: PrimaryMap<FuncId, Function>,
    pub globals: PrimaryMap<GlobalId, Global>,
    pub host_calls: PrimaryMap<HostCallId, HostCall>,
    pub kernels: Vec<Kernel>,
    pub files: Vec<String>,
    /// Whether a function is the library's, and not the program's own.
    pub is_built_in: SecondaryMap<FuncId, bool>,
    /// If some unit was built for a debugger.
    pub debug: Option<Arc<DebugInfo>>,
}
