//! Calls of the program's functions and of built-ins.

use clc_ir::{CastOp, FuncId, Op, Value};
use smallvec::SmallVec;

use super::function::{Call, Lowering};
use crate::library::{Body, Instance};
use crate::source::Loc;
use crate::tree::{ExprId, ExprList, FunctionId};

impl Lowering<'_, '_> {
    /// The values of arguments, in which an aggregate is the address of a new copy.
    pub fn values(&mut self, list: ExprList) -> SmallVec<[Value; 16]> {
        self.tree.list(list).iter().map(|&item| self.argument(item)).collect()
    }

    fn argument(&mut self, id: ExprId) -> Value {
        if !self.tree.ty(id).is_aggregate() {
            return self.value(id);
        }
        let copy = self.temporary(self.tree.ty(id));
        self.initialize(copy, id);
        copy.address
    }

    fn emit_call(&mut self, callee: FuncId, args: &[Value], loc: Loc) -> Value {
        self.calls.push((self.builder.block, Call { callee, loc }));
        self.builder.push(Op::Call(callee), args, self.linker.module.functions[callee].result)
    }

    pub fn call(&mut self, function: FunctionId, args: ExprList, result_address: Option<Value>, loc: Loc) -> Value {
        if let Some(instance) = self.linker.redeclared_builtin(self.tree, function) {
            return self.builtin(&instance, args, loc);
        }
        let mut args = self.values(args);
        args.insert_from_slice(0, result_address.as_slice());
        let callee = self.linker.callee(self.source, function, loc);
        self.locate(loc);
        // A unit of another version may give its pointers another space.
        for (index, arg) in args.iter_mut().enumerate() {
            let target = &self.linker.module.functions[callee];
            if let Some(ty) = target.params().get(index).map(|&param| target.ty(param)).filter(|ty| ty.scalar.is_ptr())
            {
                *arg = self.builder.cast(CastOp::Bitcast, *arg, ty);
            }
        }
        let (result, declared) = (self.emit_call(callee, &args, loc), self.tree.signature(function).result);
        match self.tree.types.pointee(declared) {
            Some(_) => self.builder.cast(CastOp::Bitcast, result, self.tree.types.ir(declared)),
            None => result,
        }
    }

    pub fn builtin(&mut self, instance: &Instance, args: ExprList, loc: Loc) -> Value {
        let args = self.values(args);
        self.locate(loc);
        match &instance.body {
            Body::Direct(direct) => direct.lower(&mut self.builder, &args).unwrap_or_else(|| self.nothing()),
            Body::Text(text) => text.shortcut(&mut self.builder, &args).unwrap_or_else(|| {
                let callee = self.linker.builtin(text, instance);
                self.emit_call(callee, &args, loc)
            }),
        }
    }
}
