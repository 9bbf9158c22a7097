//! Calls of the program's functions, of their overloads, and of the built-in library.

use clc_ir::AddressSpace;
use smallvec::SmallVec;

use super::conversions::{Fit, Purpose};
use super::{Checker, predefined_type};
use crate::interner::Symbol;
use crate::library::{self, Caller, Instance, Mismatch, Pointer, Ty};
use crate::source::Loc;
use crate::tree::{ExprId, ExprKind, FunctionId, Qualified, Qualifiers, Type};

type Args = SmallVec<[ExprId; 8]>;

/// How many of a function's overloads an error lists.
const MOST_CANDIDATES: usize = 6;

fn space_asked_by(name: &str) -> Option<AddressSpace> {
    let name = name.strip_prefix("to_")?;
    [AddressSpace::Global, AddressSpace::Local, AddressSpace::Private]
        .into_iter()
        .find(|&space| library::space_name(space) == name)
}

impl Checker<'_> {
    pub fn call(&mut self, callee: ExprId, args: &[ExprId]) -> ExprId {
        let loc = self.loc(callee);
        let args: Args = args.iter().map(|&arg| self.rvalue(arg)).collect();
        let ExprKind::Callee(name) = self.tree.exprs[callee].kind else {
            return self.fail_on(loc, "called object type {} is not a function", self.ty(callee));
        };
        if args.iter().any(|&arg| self.ty(arg) == Type::Error) {
            return self.poison(loc);
        }
        match self.functions.get(&name).map(|declared| declared.as_slice()) {
            Some(&[only]) if self.tree.signature(only).is_variadic => self.printf(&args, loc),
            Some(&[only]) if !self.tree.functions[only].is_overloadable => self.call_function(only, &args, loc),
            Some(_) => self.call_overloaded(name, &args, loc),
            None => self.call_undeclared(name, &args, loc),
        }
    }

    /// Whether a call has as many arguments as it should. If not, says so.
    pub(super) fn check_count(&mut self, expected: usize, args: &[ExprId], loc: Loc) -> bool {
        if args.len() != expected {
            let amount = if args.len() < expected { "few" } else { "many" };
            self.error(
                loc,
                format!("too {amount} arguments to function call, expected {expected}, have {}", args.len()),
            );
        }
        args.len() == expected
    }

    fn call_function(&mut self, id: FunctionId, args: &[ExprId], loc: Loc) -> ExprId {
        let result = self.tree.signature(id).result;
        if !self.check_count(self.tree.signature(id).params.len(), args, loc) {
            let function = &self.tree.functions[id];
            self.note(function.loc, format!("'{}' declared here", self.text(function.name)));
            return self.poison(loc);
        }
        if result != Type::VOID && !self.tree.types.is_complete(result) {
            return self.fail_on(loc, "calling a function with incomplete return type {}", result);
        }
        let convert = |index: usize| self.coerce(args[index], self.tree.signature(id).params[index], Purpose::Pass);
        let args: Args = (0..args.len()).map(convert).collect();
        let list = self.tree.add_list(&args);
        if let Some(caller) = self.function {
            self.tree.functions[caller].calls.push((id, loc));
        }
        self.value(ExprKind::Call(id, list), result, loc)
    }

    /// Calls the overload that suits every argument at least as well as any other does.
    fn call_overloaded(&mut self, name: Symbol, args: &[ExprId], loc: Loc) -> ExprId {
        let fits = |id: FunctionId| {
            let params = &self.tree.signature(id).params;
            let fits: SmallVec<[Fit; 8]> = args.iter().zip(params).map(|(&arg, &param)| self.fit(arg, param)).collect();
            (params.len() == args.len() && fits.iter().all(|&fit| fit <= Fit::OtherPointer)).then_some((id, fits))
        };
        let declared = self.functions[&name].clone();
        let viable: Vec<_> = declared.iter().copied().filter_map(fits).collect();
        let beats = |a: &[Fit], b: &[Fit]| a != b && a.iter().zip(b).all(|(a, b)| a <= b);
        let best = viable.iter().find(|(id, own)| viable.iter().all(|(other, fits)| other == id || beats(own, fits)));
        let builtin = self.resolve(self.text(name), args, self.caller).ok();
        let builtin_fits: Option<SmallVec<[Fit; 8]>> = builtin.as_ref().map(|instance| {
            let params: SmallVec<[Type; 4]> = instance.params.iter().map(|&param| self.library_type(param)).collect();
            args.iter().zip(params).map(|(&arg, param)| self.fit(arg, param)).collect()
        });
        match (best, builtin.zip(builtin_fits)) {
            (Some((_, own)), Some((instance, fits))) if beats(&fits, own) => self.call_builtin(instance, args, loc),
            (Some(&(id, _)), _) => self.call_function(id, args, loc),
            (None, Some((instance, _))) => self.call_builtin(instance, args, loc),
            (None, None) => {
                self.no_match(self.text(name).to_owned().as_str(), !viable.is_empty(), args, loc);
                for &id in declared.iter().take(MOST_CANDIDATES) {
                    self.note(self.tree.functions[id].loc, "candidate function");
                }
                self.poison(loc)
            }
        }
    }

    fn no_match(&mut self, name: &str, is_ambiguous: bool, args: &[ExprId], loc: Loc) {
        let types = args.iter().map(|&arg| self.describe(self.ty(arg))).collect::<Vec<_>>().join(", ");
        let message = match is_ambiguous {
            true => format!("call to '{name}' with arguments ({types}) is ambiguous"),
            false => format!("no matching function for call to '{name}' with arguments ({types})"),
        };
        self.error(loc, message);
    }

    fn call_undeclared(&mut self, symbol: Symbol, args: &[ExprId], loc: Loc) -> ExprId {
        let name = self.text(symbol);
        if name == "printf" {
            return self.printf(args, loc);
        }
        if let Some(ty) = self.reinterpreted_as(name) {
            return if self.check_count(1, args, loc) { self.reinterpret(args[0], ty, loc) } else { self.poison(loc) };
        }
        if let Some(space) = space_asked_by(name).filter(|_| self.is_modern()) {
            return if self.check_count(1, args, loc) {
                self.pointer_into(args[0], space, loc)
            } else {
                self.poison(loc)
            };
        }
        if name == "get_fence" && self.is_modern() && self.check_count(1, args, loc) {
            let [local, global] = [1, 2].map(|flag| self.constant(flag, Type::UINT, loc));
            let is_local = self.pointer_into(args[0], AddressSpace::Local, loc);
            return self.conditional(is_local, local, global, loc);
        }
        let name = self.text(symbol);
        if let Some(extension) = name.strip_prefix("__builtin_").filter(|_| !library::is_builtin(name, self.caller)) {
            let extension = extension.to_owned();
            return self.call_extension(&extension, args, loc).unwrap_or_else(|| self.undeclared(symbol, loc));
        }
        match self.resolve(name, args, self.caller) {
            Ok(instance) => self.call_builtin(instance, args, loc),
            Err(_) if !library::is_builtin(name, self.caller) => self.undeclared(symbol, loc),
            Err(mismatch) => {
                let name = name.to_owned();
                self.no_builtin(&name, mismatch, args, loc)
            }
        }
    }

    fn reinterpreted_as(&self, name: &str) -> Option<Type> {
        let (ty, since) = predefined_type(name.strip_prefix("as_")?)?;
        (ty.has_numbers() && since <= self.language()).then_some(ty)
    }

    /// `to_global` and its kin.
    fn pointer_into(&mut self, pointer: ExprId, space: AddressSpace, loc: Loc) -> ExprId {
        let Some(target) = self.tree.types.pointee(self.ty(pointer)) else {
            return self.fail_on(loc, "passing {} where a generic pointer is required", self.ty(pointer));
        };
        let [generic, named] =
            [AddressSpace::Generic, space].map(|space| self.tree.types.pointer_to(target.in_space(space)));
        let pointer = self.coerce(pointer, generic, Purpose::Pass);
        self.value(ExprKind::ToSpace(pointer), named, loc)
    }

    /// Calls a function of the library, hidden or not, on behalf of a `__builtin_` function.
    pub(super) fn call_library(&mut self, name: &str, args: &[ExprId], loc: Loc) -> ExprId {
        if args.iter().any(|&arg| self.ty(arg) == Type::Error) {
            return self.poison(loc);
        }
        match self.resolve(name, args, if name.starts_with("__") { Caller::LIBRARY } else { self.caller }) {
            Ok(instance) => self.call_builtin(instance, args, loc),
            Err(mismatch) => self.no_builtin(name, mismatch, args, loc),
        }
    }

    fn no_builtin(&mut self, name: &str, mismatch: Mismatch, args: &[ExprId], loc: Loc) -> ExprId {
        self.no_match(name, mismatch == Mismatch::Ambiguous, args, loc);
        for declaration in library::declarations(name, self.caller).into_iter().take(MOST_CANDIDATES) {
            self.note(Loc::NONE, format!("candidate: {declaration}"));
        }
        self.poison(loc)
    }

    fn resolve(&self, name: &str, args: &[ExprId], caller: Caller) -> Result<Instance, Mismatch> {
        let types: SmallVec<[Ty; 8]> = args.iter().map(|&arg| self.tree.types.for_library(self.ty(arg))).collect();
        library::resolve(name, &types, caller)
    }

    fn library_type(&mut self, ty: Ty) -> Type {
        let basic = Type::Basic(ty.element, ty.lanes);
        let Some(Pointer { space, is_const, is_volatile }) = ty.pointer else { return basic };
        let qualifiers = Qualifiers { is_const, is_volatile, space: Some(space), ..Qualifiers::default() };
        self.tree.types.pointer_to(Qualified { ty: basic, qualifiers })
    }

    fn call_builtin(&mut self, instance: Instance, args: &[ExprId], loc: Loc) -> ExprId {
        let convert = |(&arg, &param)| {
            let param = self.library_type(param);
            // One that may be read and written serves for either.
            if param.is_image() { arg } else { self.coerce(arg, param, Purpose::Pass) }
        };
        let args: Args = args.iter().zip(&instance.params).map(convert).collect();
        let (list, result) = (self.tree.add_list(&args), self.library_type(instance.result));
        let id = self.tree.builtins.push(instance);
        self.value(ExprKind::Builtin(id, list), result, loc)
    }

    pub(super) fn printf(&mut self, args: &[ExprId], loc: Loc) -> ExprId {
        let Some((&format, values)) = args.split_first() else {
            return self.fail(loc, "too few arguments to function call, expected at least 1, have 0");
        };
        let text = self.tree.types.pointer_to(Qualified::from(Type::CHAR).in_space(AddressSpace::Constant));
        let mut converted = vec![self.coerce(format, text, Purpose::Pass)];
        converted.extend(values.iter().map(|&value| match self.ty(value) {
            Type::FLOAT | Type::HALF => self.convert(value, Type::DOUBLE),
            Type::Basic(library::Element::Half, lanes) => {
                self.convert(value, Type::Basic(library::Element::Float, lanes))
            }
            ty if ty.has_numbers() || ty.is_pointer() => self.promote(value),
            ty => self.fail_on(self.loc(value), "cannot pass a value of type {} to printf", ty),
        }));
        let list = self.tree.add_list(&converted);
        self.value(ExprKind::Printf(list), Type::INT, loc)
    }
}
