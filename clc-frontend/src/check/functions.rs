//! Declarations and definitions of functions, and what a kernel's parameters may be.

use clc_ir::Inline;

use super::{Checker, Declarator, Meaning, Specifiers, Spelling, Storage};
use crate::interner::Symbol;
use crate::library::Element;
use crate::source::Loc;
use crate::tree::{Body, Function, FunctionId, SignatureId, Stmt, Type, VariableId};

/// Each declaration and each call looks at every overload of its name.
const MAX_OVERLOADS: usize = 1024;

impl Checker<'_> {
    fn same_params(&self, a: SignatureId, b: SignatureId) -> bool {
        let types = &self.tree.types;
        let (a, b) = (&types.signatures[a].params, &types.signatures[b].params);
        a.len() == b.len() && a.iter().zip(b).all(|(&a, &b)| types.compatible(a, b))
    }

    /// The earlier declaration of the same function, if there is one that agrees.
    fn earlier(&mut self, name: Symbol, signature: SignatureId, declarator: &Declarator) -> Option<FunctionId> {
        let is_same = |&id: &FunctionId| self.same_params(self.tree.functions[id].signature, signature);
        let known = self.functions.get(&name)?;
        let same = known.iter().copied().find(is_same);
        let plain = known.iter().copied().find(|&id| !self.tree.functions[id].is_overloadable);
        let other = same.or(plain.filter(|_| !declarator.attributes.is_overloadable))?;
        let result = self.tree.types.signatures[signature].result;
        if same.is_some() && self.tree.types.compatible(self.tree.signature(other).result, result) {
            return same;
        }
        self.error(declarator.loc, format!("conflicting types for '{}'", self.text(name)));
        self.note(self.tree.functions[other].loc, "previous declaration is here");
        self.functions.remove(&name);
        None
    }

    pub fn declare_function(
        &mut self,
        name: Symbol,
        signature: SignatureId,
        specifiers: &Specifiers,
        declarator: &Declarator,
    ) -> FunctionId {
        let Declarator { loc, ref attributes, .. } = *declarator;
        let id = self.earlier(name, signature, declarator).unwrap_or_else(|| {
            let id = self.tree.functions.push(Function {
                name,
                link_name: name,
                loc,
                signature,
                is_kernel: false,
                is_static: false,
                is_inline: false,
                is_overloadable: attributes.is_overloadable,
                inline: if self.tree.is_library { Inline::Always } else { Inline::Auto },
                required_group_size: None,
                required_sub_group_size: None,
                attributes: Vec::new(),
                calls: Vec::new(),
                body: None,
            });
            let overloads = self.functions.entry(name).or_default();
            if overloads.len() < MAX_OVERLOADS {
                overloads.push(id);
            } else {
                self.error(loc, format!("'{}' exceeds the limit of {MAX_OVERLOADS} overloads", self.text(name)));
            }
            id
        });
        let function = &mut self.tree.functions[id];
        function.is_kernel |= specifiers.is_kernel;
        function.is_static |= specifiers.storage == Storage::Static;
        function.is_inline |= specifiers.is_inline;
        function.link_name = attributes.link_name.unwrap_or(function.link_name);
        function.required_group_size = attributes.required_group_size.or(function.required_group_size);
        function.required_sub_group_size = attributes.required_sub_group_size.or(function.required_sub_group_size);
        if attributes.inline != Inline::Auto {
            function.inline = attributes.inline;
        }
        for attribute in &attributes.of_kernel {
            if !function.attributes.contains(attribute) {
                function.attributes.push(attribute.clone());
            }
        }
        if let (false, Some(attribute)) = (function.is_kernel, attributes.of_kernel.first()) {
            self.error(loc, format!("attribute '{attribute}' can only be applied to an OpenCL kernel function"));
        }
        if self.text(name) == "main" {
            self.breach(loc, "OpenCL does not allow a function to be called 'main'");
        }
        if specifiers.is_kernel {
            self.check_kernel(id, declarator);
        }
        if self.tree.types.signatures[signature].is_variadic && self.text(name) != "printf" {
            self.error(loc, "invalid prototype, variadic arguments are not allowed in OpenCL");
        }
        self.bind(name, Meaning::Function, loc);
        id
    }

    fn check_kernel(&mut self, id: FunctionId, declarator: &Declarator) {
        if !matches!(self.tree.signature(id).result, Type::VOID | Type::Error) {
            self.error(declarator.loc, "kernel must have void return type");
        }
        if self.tree.functions[id].is_static {
            self.error(declarator.loc, "kernel functions cannot be declared static");
        }
        for param in &declarator.params {
            let ty = param.ty.ty;
            let varies_in_size = matches!(param.spelling, Some(Spelling::Typedef(name))
                if matches!(self.text(name), "size_t" | "ptrdiff_t" | "intptr_t" | "uintptr_t"));
            match self.tree.types.pointee(ty) {
                Some(target) if target.space().reaches_slots() => {
                    let spaces = "'__global', '__constant' or '__local'";
                    self.error(
                        param.loc,
                        format!("pointer arguments to kernel functions must reside in {spaces} memory"),
                    );
                }
                Some(target) if target.ty.is_pointer() && !self.is_modern() => {
                    self.error(param.loc, "kernel parameter cannot be declared as a pointer to a pointer");
                }
                None if varies_in_size || matches!(ty, Type::BOOL | Type::EVENT) => {
                    let name = self.argument_type_name(param);
                    self.error(param.loc, format!("'{name}' cannot be used as the type of a kernel parameter"));
                }
                _ => self.restrict_kernel_argument(param),
            }
        }
    }

    /// The type without its qualifiers, under the name that the declaration used.
    fn argument_type_name(&self, param: &Declarator) -> String {
        let target = self.tree.types.pointee(param.ty.ty);
        let base = target.map_or(param.ty.ty, |target| target.ty);
        let mut name = match (param.spelling, base) {
            (_, Type::Basic(element @ Element::Image(..), _)) => element.name().to_owned(),
            (Some(Spelling::Typedef(name)), _) => self.text(name).to_owned(),
            (Some(Spelling::Tag(kind, name)), _) => format!("{} {}", kind.keyword(), self.text(name)),
            (None, _) => self.describe(base),
        };
        let names_the_pointer = matches!(param.spelling, Some(Spelling::Typedef(name))
            if self.type_named(name, None).is_some_and(|named| named.ty == param.ty.ty));
        if target.is_some() && !names_the_pointer {
            name.push('*');
        }
        name
    }

    /// Opens the scope of a function's body, with its parameters in it.
    pub fn begin_body(&mut self, id: FunctionId, declarator: &Declarator) -> Body {
        let function = &self.tree.functions[id];
        let (name, is_kernel, result) = (function.name, function.is_kernel, self.tree.signature(id).result);
        if function.body.is_some() {
            self.redefinition(name, declarator.loc, function.loc);
        }
        if result != Type::VOID && !self.tree.types.is_complete(result) {
            self.fail_on(declarator.loc, "incomplete result type {} in function definition", result);
        }
        if declarator.params.len() != self.tree.signature(id).params.len() {
            self.error(declarator.loc, "a function definition must list its parameters");
        }
        let named = declarator.params.iter().filter(|_| is_kernel);
        let type_names = named.map(|param| self.argument_type_name(param)).collect();
        self.tree.functions[id].loc = declarator.loc;
        self.function = Some(id);
        self.jumps = Default::default();
        self.enter_scope();
        let params = declarator.params.iter().map(|param| self.declare_parameter(param)).collect();
        Body { params, type_names, statements: Vec::new(), has_goto: false, end: Loc::NONE }
    }

    fn declare_parameter(&mut self, param: &Declarator) -> VariableId {
        let ty = match self.tree.types.is_complete(param.ty.ty) {
            true => param.ty,
            false => self.bad_type(param.loc, "variable has incomplete type {}", param.ty.ty),
        };
        let variable = self.add_variable(param.name, ty, param.loc);
        if let Some(name) = param.name {
            self.bind(name, Meaning::Variable(variable), param.loc);
        }
        variable
    }

    pub fn end_body(&mut self, id: FunctionId, body: Body, statements: Vec<Stmt>, end: Loc) {
        self.leave_scope();
        let has_goto = self.finish_jumps(self.tree.signature(id).result, end);
        self.function = None;
        self.tree.functions[id].body = Some(Body { statements, has_goto, end, ..body });
    }
}
