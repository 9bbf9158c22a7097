//! The restrictions of OpenCL C whose breach still has a plain meaning here, and so earns only a warning.
//!
//! Where other compilers refuse the source, `-Werror` does too. Where they accept it, or docs/language.md promises that
//! it builds, the warning stays one.

use clc_ir::{AddressSpace, SecondaryMap};

use super::{Checker, Declarator, Meaning, Member, Spelling};
use crate::diagnostics::Diagnostics;
use crate::source::Loc;
use crate::tree::{FunctionId, Qualified, Tree, Type};

impl Checker<'_> {
    pub(super) fn breach(&mut self, loc: Loc, message: impl Into<String>) {
        if !self.tree.is_library {
            self.warning(loc, message);
        }
    }

    pub(super) fn tolerated_breach(&mut self, loc: Loc, message: &str) {
        if !self.tree.is_library {
            self.session.diagnostics.notice(loc, message);
        }
    }

    /// Whether a base type is `size_t` or one of its kin, through any typedefs.
    pub(super) fn is_address_sized(&self, spelling: Option<Spelling>) -> bool {
        let Some(Spelling::Typedef(name)) = spelling else { return false };
        match self.names.get(name) {
            Some(meaning) => matches!(meaning, Meaning::Typedef { is_address_sized: true, .. }),
            None => matches!(self.text(name), "size_t" | "ptrdiff_t" | "intptr_t" | "uintptr_t"),
        }
    }

    /// The field, this one or one inside it, whose size or meaning the host cannot know.
    pub(super) fn field_unknown_to_host(&self, member: &Member) -> Option<Loc> {
        match self.tree.types.innermost(member.ty.ty) {
            Type::Record(id) => self.tree.types.records[id].unknown_to_host,
            Type::BOOL => Some(member.loc),
            Type::HALF if !self.has_half() => Some(member.loc),
            Type::Pointer(_) if !self.is_modern() => Some(member.loc),
            _ => self.is_address_sized(member.spelling).then_some(member.loc),
        }
    }

    pub(super) fn restrict_kernel_argument(&mut self, param: &Declarator) {
        if let Type::Record(id) = param.ty.ty
            && let Some(field) = self.tree.types.records[id].unknown_to_host
        {
            let kinds = "a pointer, 'bool', 'half', 'size_t', 'ptrdiff_t', 'intptr_t' or 'uintptr_t'";
            self.breach(param.loc, format!("OpenCL does not allow a kernel parameter to hold {kinds}"));
            self.note(field, "the field is declared here");
        } else if param.ty.ty.is_integer() && self.is_address_sized(param.spelling) {
            self.breach(param.loc, "OpenCL does not allow a kernel parameter whose size is that of an address");
        }
    }

    /// A variable that a function declares, and that is neither `static` nor `extern`.
    pub(super) fn restrict_scope(&mut self, ty: Qualified, loc: Loc) {
        let in_kernel = self.function.is_some_and(|function| self.tree.functions[function].is_kernel);
        match ty.space() {
            _ if in_kernel && self.names.depth() == 1 => {}
            AddressSpace::Local => {
                self.breach(loc, "OpenCL allows a '__local' variable only in the outermost scope of a kernel")
            }
            AddressSpace::Constant => self.tolerated_breach(
                loc,
                "OpenCL allows a '__constant' variable only at program scope or in the outermost scope of a kernel",
            ),
            AddressSpace::Private | AddressSpace::Global | AddressSpace::Generic => {}
        }
    }

    pub(super) fn restrict_image(&mut self, ty: Qualified, loc: Loc) {
        if !ty.space().is_private() {
            self.breach(loc, "OpenCL does not allow an address space on an image");
        } else if ty.qualifiers.is_const || ty.qualifiers.is_volatile {
            self.tolerated_breach(loc, "OpenCL does not allow 'const' or 'volatile' on an image");
        }
    }
}

/// Warns of each call that closes a circle. In code that a kernel reaches, linking has already made that an error.
pub fn report_recursion(tree: &Tree, diagnostics: &mut Diagnostics) {
    #[derive(Clone, Copy, Default, PartialEq)]
    enum Visit {
        #[default]
        Due,
        Open,
        Done,
    }
    let mut visits = SecondaryMap::<FunctionId, Visit>::new();
    let mut path = Vec::new();
    for root in tree.functions.keys() {
        if visits[root] == Visit::Due {
            path.push((root, tree.functions[root].calls.iter()));
        }
        while let Some((caller, calls)) = path.last_mut() {
            visits[*caller] = Visit::Open;
            match calls.next().map(|&(callee, loc)| (visits[callee], callee, loc)) {
                Some((Visit::Due, callee, _)) => path.push((callee, tree.functions[callee].calls.iter())),
                Some((Visit::Open, _, loc)) => {
                    diagnostics.notice(loc, "OpenCL does not allow recursion, though no kernel reaches this call")
                }
                Some((Visit::Done, ..)) => {}
                None => {
                    visits[*caller] = Visit::Done;
                    path.pop();
                }
            }
        }
    }
}
