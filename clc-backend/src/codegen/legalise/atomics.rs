//! Atomic operations, for processors that fault on one whose address is not aligned.

use std::sync::atomic::{AtomicU32, Ordering};

use clc_ir::{AtomicOp, Comparison, Edge, Flags, Op, Type, Value};

use super::writer::Writer;

/// The process that holds the lock of all such operations, or 0. So a `fork` that catches it held finds it free.
static HOLDER: AtomicU32 = AtomicU32::new(0);

extern "C" fn lock() -> u32 {
    let process = std::process::id();
    while HOLDER.swap(process, Ordering::Acquire) == process {
        std::thread::yield_now();
    }
    0
}

impl Writer<'_> {
    /// Tests the address, and has a plain load and store under a lock behind the test.
    pub fn atomic_at_any_address(&mut self, op: AtomicOp, args: &[Value], ty: Type) -> Value {
        let (aligned, locked, join) = (self.new_block(false), self.new_block(true), self.new_block(false));
        self.branch_on_alignment(args[0], ty.bytes(), aligned, locked);
        let old = self.effect(Op::Atomic(op), args, ty, Flags::NONE);
        self.jump(Edge::new(join, &[old]));

        self.block = locked;
        let [lock, holder] = [lock as *const (), HOLDER.as_ptr().cast()]
            .map(|address| self.constant(Type::I64, address.expose_provenance() as u64));
        self.effect(Op::CallIndirect, &[lock], Type::I32, Flags::NONE);
        let old = self.load(ty, ty.scalar, false, args[0], Flags::VOLATILE);
        let new = match op.arithmetic() {
            Some(op) => self.binary(op, old, args[1]),
            None if op == AtomicOp::Exchange => args[1],
            None => {
                let is_expected = self.compare(Comparison::Eq, old, args[1]);
                self.select(is_expected, args[2], old)
            }
        };
        self.store(ty.scalar, args[0], new, Flags::VOLATILE);
        let free = self.constant(Type::I32, 0);
        self.effect(Op::Atomic(AtomicOp::Exchange), &[holder, free], Type::I32, Flags::NONE);
        self.jump(Edge::new(join, &[old]));
        self.continue_chain(join);
        self.new_param(join, ty)
    }
}
