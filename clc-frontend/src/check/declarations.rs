//! Declarations of variables and typedefs, and the rules of address spaces that govern them.

use clc_ir::AddressSpace;

use super::{Checker, Declarator, Init, Meaning, Specifiers, Storage};
use crate::interner::Symbol;
use crate::source::Loc;
use crate::tree::{
    Category, Expr, ExprId, ExprKind, Initializer, Part, Qualified, Stmt, Type, Variable, VariableId, evaluate,
};

impl Checker<'_> {
    pub fn declare_typedef(&mut self, name: Symbol, declarator: &Declarator) {
        let Declarator { mut ty, loc, ref attributes, .. } = *declarator;
        if let Some(align) = attributes.align {
            ty = ty.aligned(align);
        }
        if let Type::Record(id) = ty.ty {
            self.tree.types.records[id].name.get_or_insert_with(|| self.session.interner.text(name).to_owned());
        }
        let is_address_sized = self.is_address_sized(declarator.spelling);
        self.bind(name, Meaning::Typedef { ty, is_address_sized }, loc);
    }

    pub(super) fn add_variable(&mut self, name: Option<Symbol>, ty: Qualified, loc: Loc) -> VariableId {
        self.tree.variables.push(Variable {
            name,
            ty: ty.in_space(ty.space()),
            loc,
            initializer: Initializer::None,
            is_external: false,
            value: None,
            other_uses: 0,
            in_switch: self.jumps.in_switch(),
        })
    }

    /// Why a variable cannot have this type here, if it cannot.
    fn misplaced(&self, ty: Qualified, storage: Storage) -> Option<&'static str> {
        let innermost = self.tree.types.innermost(ty.ty);
        let in_kernel = self.function.is_some_and(|function| self.tree.functions[function].is_kernel);
        Some(match ty.space() {
            _ if self.is_stored_half(innermost) => "declaring variable of type {} is not allowed",
            _ if innermost.is_image() => "type {} can only be used as a function parameter in OpenCL",
            AddressSpace::Generic => "a variable cannot be declared in the generic address space",
            AddressSpace::Private if self.function.is_some() && storage == Storage::None => return None,
            _ if innermost == Type::EVENT => "the {} type can only be used for private variables",
            AddressSpace::Constant if self.function.is_none() || storage != Storage::None => return None,
            AddressSpace::Global if self.is_modern() && (self.function.is_none() || storage != Storage::None) => {
                return None;
            }
            _ if self.is_modern() && (self.function.is_none() || storage != Storage::None) => {
                "a variable that outlives a call must reside in global or constant address space"
            }
            _ if self.function.is_none() => "program scope variable must reside in constant address space",
            _ if storage == Storage::Extern => "extern variable must reside in constant address space",
            _ if storage == Storage::Static => "variables in function scope cannot be declared static",
            AddressSpace::Global => "function scope variable cannot be declared in global address space",
            AddressSpace::Local if !in_kernel && !self.tree.is_library => {
                "non-kernel function variable cannot be declared in local address space"
            }
            AddressSpace::Local if innermost == Type::SAMPLER => "a sampler cannot be declared in local address space",
            AddressSpace::Private | AddressSpace::Constant | AddressSpace::Local => return None,
        })
    }

    pub fn declare_variable(&mut self, name: Symbol, specifiers: &Specifiers, declarator: &Declarator) -> VariableId {
        let Declarator { mut ty, loc, .. } = *declarator;
        let is_global = self.function.is_none() || specifiers.storage == Storage::Extern;
        let outlives_call = is_global || specifiers.storage == Storage::Static;
        if ty.ty == Type::SAMPLER && ty.qualifiers.is_const && outlives_call && ty.qualifiers.space.is_none() {
            ty = ty.in_space(AddressSpace::Constant);
        }
        if outlives_call && self.is_modern() {
            ty.qualifiers.space.get_or_insert(AddressSpace::Global);
        }
        if let Some(message) = self.misplaced(ty, specifiers.storage) {
            ty = self.bad_type(loc, message, ty.ty);
        } else if !outlives_call {
            self.restrict_scope(ty, loc);
        }
        if specifiers.is_kernel || specifiers.is_inline {
            self.error(loc, "'kernel' and 'inline' can only appear on functions");
        }
        if let Some(align) = declarator.attributes.align {
            ty = ty.aligned(align.max(self.tree.types.align(ty)));
        }
        let variable = match self.globals.get(&name) {
            Some(&previous) if is_global => self.redeclare_variable(previous, name, ty, loc),
            _ => {
                let variable = self.add_variable(Some(name), ty, loc);
                if is_global {
                    self.tree.variables[variable].is_external = specifiers.storage != Storage::Static;
                    self.globals.insert(name, variable);
                }
                variable
            }
        };
        self.bind(name, Meaning::Variable(variable), loc);
        variable
    }

    fn redeclare_variable(&mut self, previous: VariableId, name: Symbol, ty: Qualified, loc: Loc) -> VariableId {
        let old = self.tree.variables[previous].ty.ty;
        if !self.tree.types.compatible(old, ty.ty) {
            self.error(loc, format!("redeclaration of '{}' with a different type", self.text(name)));
            self.note(self.tree.variables[previous].loc, "previous declaration is here");
        } else if !self.tree.types.is_complete(old) {
            self.tree.variables[previous].ty.ty = ty.ty;
        }
        previous
    }

    /// Ends a variable's declaration, and gives the statement that initialises it if it needs one.
    pub fn define_variable(&mut self, id: VariableId, storage: Storage, init: Option<Init>, loc: Loc) -> Option<Stmt> {
        let ty = self.tree.variables[id].ty;
        let is_array = matches!(ty.ty, Type::Array(_));
        if ty.ty == Type::Error || (init.is_none() && storage == Storage::Extern) {
            return None;
        }
        if !(self.tree.types.is_complete(ty.ty) || (is_array && init.is_some())) {
            self.tree.variables[id].ty = self.bad_type(loc, "variable has incomplete type {}", ty.ty);
            return None;
        }
        let is_defined = !matches!(self.tree.variables[id].initializer, Initializer::None | Initializer::Zeros);
        match (init, ty.space()) {
            (None, AddressSpace::Constant) if !is_defined => {
                self.error(loc, "variable in constant address space must be initialized");
            }
            (None, AddressSpace::Global) if !is_defined => self.tree.variables[id].initializer = Initializer::Zeros,
            (None, _) => {}
            (Some(_), AddressSpace::Local) => self.error(loc, "'__local' variable cannot have an initializer"),
            (Some(_), _) if is_defined => {
                self.redefinition(self.tree.variables[id].name?, loc, self.tree.variables[id].loc);
            }
            (
                Some(init),
                space @ (AddressSpace::Private | AddressSpace::Constant | AddressSpace::Global | AddressSpace::Generic),
            ) => {
                self.initialize(id, init, loc);
                if space.is_private() {
                    return Some(Stmt::Declare(id));
                }
            }
        }
        (self.function.is_some() && self.tree.options.is_debugged()).then_some(Stmt::Declare(id))
    }

    fn initialize(&mut self, id: VariableId, init: Init, loc: Loc) {
        let (ty, parts) = self.flatten(self.tree.variables[id].ty, init, loc);
        let value = match parts[..] {
            [Part::Value { value, .. }] if !ty.ty.is_aggregate() => self.tree.constant(value),
            _ => None,
        };
        let initializer = match ty.space() {
            AddressSpace::Constant | AddressSpace::Global => {
                Initializer::Data(Box::new(self.constant_data(ty.ty, &parts, loc)))
            }
            AddressSpace::Private | AddressSpace::Generic | AddressSpace::Local => Initializer::Parts(parts),
        };
        let variable = &mut self.tree.variables[id];
        variable.value = value.filter(|_| ty.is_read_only() && !ty.qualifiers.is_volatile);
        (variable.ty, variable.initializer, variable.loc) = (ty, initializer, loc);
    }

    fn constant_data(&mut self, ty: Type, parts: &[Part], loc: Loc) -> crate::tree::Data {
        if !self.spend_on_initializer(self.tree.types.bytes(ty).into(), loc) {
            return Default::default();
        }
        evaluate::data(&self.tree, parts).unwrap_or_else(|part| {
            self.fail_on(self.loc(part), "initializer element is not a compile-time constant", self.ty(part));
            Default::default()
        })
    }

    pub fn compound_literal(&mut self, mut ty: Qualified, init: Init, loc: Loc) -> ExprId {
        if ty.ty.is_vector() {
            return self.single_value(ty.ty, init);
        }
        if self.function.is_none() && ty.qualifiers.space.is_none() {
            ty = ty.in_space(if self.is_modern() { AddressSpace::Global } else { AddressSpace::Constant });
        }
        let is_lasting = ty.space().is_read_only()
            || (self.function.is_none() && self.is_modern() && ty.space() == AddressSpace::Global);
        let is_sized = self.tree.types.is_complete(ty.ty) || matches!(ty.ty, Type::Array(_));
        if ty.ty == Type::Error || !is_sized || (ty.space().is_shared() && !is_lasting) {
            return self.fail_on(loc, "a compound literal of type {} cannot be made here", ty.ty);
        }
        let variable = self.add_variable(None, ty, loc);
        self.initialize(variable, init, loc);
        if is_lasting {
            return self.variable(variable, loc);
        }
        let ty = self.tree.variables[variable].ty;
        self.tree.exprs.push(Expr { kind: ExprKind::Literal(variable), ty, category: Category::Place, loc })
    }

    /// A nameless variable that holds `value`, and the statement that sets it.
    pub(super) fn temporary(&mut self, value: ExprId) -> (VariableId, Stmt) {
        let variable = self.add_variable(None, self.ty(value).into(), self.loc(value));
        self.tree.variables[variable].initializer = Initializer::Parts(vec![Part::Value { offset: 0, value }]);
        (variable, Stmt::Declare(variable))
    }
}
