//! `memcpy`, `memmove`, `memset` and `memcmp`, whose pointers may be of any type and in any address space.

use crate::check::Checker;
use crate::check::conversions::Purpose;
use crate::source::Loc;
use crate::tree::{ExprId, ExprKind, Qualified, Stmt, Type};

impl Checker<'_> {
    /// The pointer, as an unaligned one to `target` in the same address space.
    fn retarget(&mut self, pointer: ExprId, target: Type) -> ExprId {
        let Some(old) = self.tree.types.pointee(self.ty(pointer)) else {
            return self.fail_on(self.loc(pointer), "passing {} where a pointer is required", self.ty(pointer));
        };
        let ty = self.tree.types.pointer_to(Qualified::from(target).in_space(old.space()).aligned(1));
        self.convert(pointer, ty)
    }

    /// Runs what `write` makes of the destination as a pointer to `unit`, and then gives the destination.
    fn write_through(
        &mut self,
        pointer: ExprId,
        unit: Type,
        write: impl FnOnce(&mut Self, ExprId) -> ExprId,
    ) -> ExprId {
        let loc = self.loc(pointer);
        if self.tree.types.pointee(self.ty(pointer)).is_some_and(Qualified::is_read_only) {
            return self.fail_on(loc, "cannot write through {}", self.ty(pointer));
        }
        let pointer = self.retarget(pointer, unit);
        let (variable, declaration) = self.temporary(pointer);
        let [target, start] = [(); 2].map(|()| {
            let place = self.variable(variable, loc);
            self.rvalue(place)
        });
        let (writing, result) = (write(self, target), self.retarget(start, Type::VOID));
        self.sequence(vec![declaration, Stmt::Expr(writing)], Some(result), loc)
    }

    /// A known size is one copy of an array, which the optimiser can see through.
    pub(super) fn copy_memory(&mut self, args: &[ExprId], loc: Loc) -> ExprId {
        let Some(bytes) = self.known_integer(args[2]) else { return self.move_memory(args, loc) };
        let array = self.sized_array_type(Type::UCHAR.into(), Some(bytes as u64), loc).ty;
        let source = self.retarget(args[1], array);
        self.write_through(args[0], array, |checker, target| {
            let (to, from) = (checker.deref(target, loc), checker.deref(source, loc));
            let contents = checker.value(ExprKind::Load(from), array, loc);
            checker.value(ExprKind::Assign(to, contents), array, loc)
        })
    }

    pub(super) fn move_memory(&mut self, args: &[ExprId], loc: Loc) -> ExprId {
        let space = |pointer| self.tree.types.pointee(self.ty(pointer)).map(Qualified::space);
        let is_generic = args[..2].iter().any(|&pointer| space(pointer) == Some(clc_ir::AddressSpace::Generic));
        let may_overlap =
            space(args[0]) == space(args[1]) || (is_generic && space(args[1]) != Some(clc_ir::AddressSpace::Constant));
        let name = if may_overlap { "__move_bytes" } else { "__copy_bytes" };
        let (source, count) = (self.retarget(args[1], Type::UCHAR), self.coerce(args[2], Type::ULONG, Purpose::Pass));
        self.write_through(args[0], Type::UCHAR, |checker, to| checker.call_library(name, &[to, source, count], loc))
    }

    pub(super) fn fill_memory(&mut self, args: &[ExprId], loc: Loc) -> ExprId {
        let [byte, count] =
            [(1, Type::UCHAR), (2, Type::ULONG)].map(|(at, ty)| self.coerce(args[at], ty, Purpose::Pass));
        self.write_through(args[0], Type::UCHAR, |checker, to| {
            checker.call_library("__fill_bytes", &[to, byte, count], loc)
        })
    }

    pub(super) fn compare_memory(&mut self, args: &[ExprId], loc: Loc) -> ExprId {
        let [a, b] = [args[0], args[1]].map(|pointer| self.retarget(pointer, Type::UCHAR));
        let count = self.coerce(args[2], Type::ULONG, Purpose::Pass);
        self.call_library("__compare_bytes", &[a, b, count], loc)
    }
}
