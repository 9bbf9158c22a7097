//! A module whose declarations have been read.

use std::collections::BTreeMap;
use std::sync::Arc;

use clc_ir::{AddressSpace, Function, Global, HostAccess, Type};
use rustc_hash::FxHashMap;
use spirv::{LinkageType, Op};

use crate::decorations::{Decorations, Mark, check_align};
use crate::error::{Result, refuse, require};
use crate::il::Il;
use crate::instruction::{Id, Instruction};
use crate::names::demangled;
use crate::support::InstructionSet;
use crate::types::{Shape, Ty};

const MAX_PARAMETERS: usize = 1024;

/// What an id stands for outside functions.
#[derive(Debug)]
pub enum Definition {
    Type(Ty),
    /// With its type, and its bits once specialised.
    Scalar(Id, u64),
    /// Any other constant, by the place of its instruction.
    Constant(usize),
    Variable(Variable),
    Function(Signature),
    Text(String),
    /// A source file in debugging information, with its name.
    Source(Id),
    Set(InstructionSet),
}

#[derive(Clone, Copy, Debug)]
pub struct Variable {
    /// That of its address.
    pub ty: Id,
    pub initialiser: Option<Id>,
}

#[derive(Debug)]
pub struct Signature {
    pub result: Id,
    /// Each one's type and id.
    pub params: Vec<(Id, Id)>,
    /// The place of the first block.
    pub body: Option<usize>,
}

#[derive(Debug)]
pub struct Entry {
    pub name: String,
    pub function: Id,
}

/// Something that other units can use.
#[derive(Clone, Copy)]
pub struct Export {
    pub id: Id,
    pub is_function: bool,
    /// Other units may define the same.
    pub is_shared: bool,
}

#[derive(Debug)]
pub struct Unit {
    pub(crate) il: Arc<Il>,
    pub(crate) definitions: FxHashMap<Id, Definition>,
    pub(crate) decorations: FxHashMap<Id, Decorations>,
    /// The place of each `OpName`, or of the `OpEntryPoint` of a kernel that has none.
    pub(crate) names: FxHashMap<Id, usize>,
    pub(crate) entries: Vec<Entry>,
    /// The places of each entry point's execution modes.
    pub(crate) modes: FxHashMap<Id, Vec<usize>>,
    /// The strings in which `llvm-spirv` keeps the types of kernels' arguments, by their prefixes.
    pub(crate) argument_lists: FxHashMap<String, Id>,
    /// The size of each integer type of 9 to 64 whole bytes.
    pub(crate) wide_bytes: FxHashMap<Id, u16>,
    /// Those in `global` and `constant` memory.
    pub(crate) variables: Vec<Id>,
    /// What other units can use, by name.
    pub(crate) exports: BTreeMap<Arc<str>, Id>,
}

impl Unit {
    pub fn kernel_names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.entries.iter().map(|entry| entry.name.as_str())
    }

    pub fn kernel_function(&self, index: usize) -> Id {
        self.entries[index].function
    }

    /// The variables that it defines in `global` and `constant` memory.
    pub fn variables(&self) -> impl Iterator<Item = Id> {
        self.variables.iter().copied().filter(|&id| !self.is_imported(id))
    }

    pub fn has_global_variables(&self) -> bool {
        let space = |id| self.ty(self.variable(id)?.ty)?.pointer().map(|(space, _)| space);
        self.variables().any(|id| space(id) == Ok(AddressSpace::Global))
    }

    /// In bytes.
    pub fn size(&self) -> usize {
        self.il.size()
    }

    pub fn exported_names(&self) -> impl Iterator<Item = &str> {
        self.exports.keys().map(|name| &**name)
    }

    pub fn export(&self, name: &str) -> Option<Export> {
        let id = *self.exports.get(name)?;
        let is_shared = matches!(self.decorations(id).linkage, Some((_, LinkageType::LinkOnceODR)));
        Some(Export { id, is_function: self.signature(id).is_ok(), is_shared })
    }

    pub fn link_name(&self, id: Id) -> Option<&str> {
        self.decorations(id).linkage.as_ref().map(|(name, _)| &**name)
    }

    pub fn is_imported(&self, id: Id) -> bool {
        match self.definitions.get(&id) {
            Some(Definition::Function(signature)) => signature.body.is_none(),
            _ => matches!(self.decorations(id).linkage, Some((_, LinkageType::Import))),
        }
    }

    /// A function with the right signature and no body. As in OpenCL C, an aggregate is returned through a first parameter,
    /// and a launch passes one in `constant` memory.
    pub fn declare_function(&self, id: Id, is_launched: bool) -> Result<Function> {
        let signature = self.signature(id)?;
        require!(signature.params.len() <= MAX_PARAMETERS, "a function has more than {MAX_PARAMETERS} parameters");
        let result = self.ty(signature.result)?;
        let mut params = Vec::from_iter(result.is_aggregate().then_some(Type::ptr(AddressSpace::Private)));
        for &(ty, param) in &signature.params {
            let is_copied = is_launched && self.copied_type(ty, param)?.is_some();
            params.push(if is_copied { Type::ptr(AddressSpace::Constant) } else { self.ty(ty)?.holder()? });
        }
        require!(!params.contains(&Type::VOID), "a parameter is void");
        let result = if result.is_aggregate() { Type::VOID } else { result.holder()? };
        Ok(Function::new(self.shown_name(id), &params, result))
    }

    /// A variable with the right size and no contents.
    pub fn declare_variable(&self, id: Id) -> Result<Global> {
        let (space, ty) = self.ty(self.variable(id)?.ty)?.pointer()?;
        let (ty, decorations) = (self.ty(ty)?, self.decorations(id));
        Ok(Global {
            name: self.shown_name(id),
            space,
            declared_private: false,
            host_access: (space == AddressSpace::Global).then(|| HostAccess {
                own_name: decorations.host_name.clone(),
                exported_name: decorations.linkage.clone().map(|(name, _)| name),
                may_read: !decorations.has(Mark::HostNeverReads),
                may_write: !decorations.has(Mark::HostNeverWrites),
            }),
            is_built_in: false,
            bytes: ty.bytes.max(1),
            align: self.align_of(id, ty)?,
            contents: Vec::new(),
            relocations: Vec::new(),
        })
    }

    /// What a parameter brings, if that is passed as a copy in memory.
    pub(crate) fn copied_type(&self, ty: Id, param: Id) -> Result<Option<&Ty>> {
        let ty = self.ty(ty)?;
        match ty.shape {
            Shape::Pointer(AddressSpace::Private, target) if self.decorations(param).has(Mark::ByValue) => {
                self.ty(target).map(Some)
            }
            _ => Ok(Some(ty).filter(|ty| ty.is_aggregate())),
        }
    }

    /// Of a variable of that type.
    pub(crate) fn align_of(&self, id: Id, ty: &Ty) -> Result<u32> {
        let Decorations { align, align_constant, .. } = *self.decorations(id);
        let asked = align_constant.map_or(Ok(align.unwrap_or(1).into()), |constant| self.scalar(constant))?;
        Ok(check_align(asked.max(1))?.max(ty.align))
    }

    pub(crate) fn instruction(&self, at: usize) -> Instruction<'_> {
        self.il.instruction(at)
    }

    pub(crate) fn decorations(&self, id: Id) -> &Decorations {
        self.decorations.get(&id).unwrap_or(Decorations::NONE)
    }

    pub(crate) fn name(&self, id: Id) -> Option<String> {
        let naming = self.instruction(*self.names.get(&id)?);
        Some(naming.operands.after(if naming.is(Op::Name) { 1 } else { 2 }).string().ok()?.0)
    }

    /// For messages.
    pub(crate) fn shown_name(&self, id: Id) -> String {
        let name = self.name(id).or_else(|| self.link_name(id).map(str::to_owned));
        name.map_or_else(|| format!("%{id}"), |name| demangled(&name))
    }

    pub(crate) fn ty(&self, id: Id) -> Result<&Ty> {
        let Some(Definition::Type(ty)) = self.definitions.get(&id) else { refuse!("%{id} is not a type") };
        Ok(ty)
    }

    pub(crate) fn scalar(&self, id: Id) -> Result<u64> {
        let Some(&Definition::Scalar(_, bits)) = self.definitions.get(&id) else { refuse!("%{id} is not a constant") };
        Ok(bits)
    }

    pub(crate) fn text(&self, id: Id) -> Result<&str> {
        let Some(Definition::Text(text)) = self.definitions.get(&id) else { refuse!("%{id} is not a string") };
        Ok(text)
    }

    pub(crate) fn variable(&self, id: Id) -> Result<Variable> {
        let Some(&Definition::Variable(found)) = self.definitions.get(&id) else { refuse!("%{id} is not a variable") };
        Ok(found)
    }

    pub(crate) fn signature(&self, id: Id) -> Result<&Signature> {
        let Some(Definition::Function(found)) = self.definitions.get(&id) else { refuse!("%{id} is not a function") };
        Ok(found)
    }

    pub(crate) fn instruction_set(&self, id: Id) -> Result<InstructionSet> {
        let Some(&Definition::Set(set)) = self.definitions.get(&id) else { refuse!("%{id} is not an instruction set") };
        Ok(set)
    }
}
