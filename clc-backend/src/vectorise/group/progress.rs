//! Runs a group whose work-items may not all reach the same barrier.
//!
//! The specification forbids that, but kernels that return early and then wait are common, and work on GPUs. Each item
//! remembers the barrier that it waits at, and the items at the earliest such barrier go on.
//!
//! A sub-group's pauses are barriers too, but each sub-group has its own earliest, and those that are wanted come round in turn.

use clc_ir::{BinaryOp, Builder, Comparison, Op, Type, Value};

use crate::analysis::{CarriedSlot, Shape, Storage};
use crate::base::{Context, FINISHED, Frame, Lanes};
use crate::vectorise::walk::WalkPlan;
use crate::vectorise::widen::{Mask, Unit, reduce};

pub(super) struct Progress {
    /// The barrier that each work-item waits at.
    waiting: CarriedSlot,
    /// A slot with the earliest of those so far, for each lane.
    earliest: Value,
    /// The same for the latest, when barriers are checked.
    latest: Option<Value>,
    ty: Type,
    /// How many barriers, from number 1 on, are pauses.
    pauses: u64,
}

impl Progress {
    /// All regions have the same lanes.
    pub fn new(
        out: &mut Builder,
        unit: &mut Unit,
        plan: &WalkPlan,
        lanes: Lanes,
        pauses: u32,
        is_checked: bool,
    ) -> Self {
        let offset = unit.scratch.reserve(4 * plan.max_items(), 64);
        let waiting = CarriedSlot { ty: Type::I32, shape: Shape::VARYING, storage: Storage::Items, offset };
        let ty = Type::I32.with_lanes(lanes.count());
        let mut slot = || out.function.add_slot(ty.bytes(), 4, None);
        Self { waiting, earliest: slot(), latest: is_checked.then(slot), ty, pauses: pauses.into() }
    }

    pub fn begin_region(&self, out: &mut Builder) {
        let none = out.constant(self.ty, FINISHED.into());
        out.store(self.earliest, none, 4);
        if let Some(latest) = self.latest {
            let first = out.constant(self.ty, 0);
            out.store(latest, first, 4);
        }
    }

    /// Runs a region for those of one vector's items that wait at `barrier`. `in_row` leaves out the lanes past a row's end.
    pub fn run_waiting(
        &self,
        out: &mut Builder,
        frame: Frame,
        item: Value,
        barrier: Value,
        in_row: Mask,
        run: impl FnOnce(&mut Builder, Mask) -> Option<Value>,
    ) {
        let address = self.waiting.address(out, frame, item);
        let (this, finished) = (out.splat(barrier, self.ty.lanes), out.constant(self.ty, FINISHED.into()));
        // Before the first region, the memory has what another group left.
        let (before, mask) = if out.function.as_constant(barrier) == Some(0) {
            (finished, in_row)
        } else {
            let (is_first, stored) = (out.compare_constant(Comparison::Eq, barrier, 0), out.load(self.ty, address, 4));
            let fresh = in_row.map_or(this, |in_row| out.select(in_row, this, finished));
            let before = out.select(is_first, fresh, stored);
            let mut mask = out.compare(Comparison::Eq, before, this);
            if self.pauses > 0 {
                let own_earliest = self.least(out, before);
                let is_due = out.compare(Comparison::Eq, own_earliest, this);
                mask = out.binary(BinaryOp::And, mask, is_due);
            }
            (before, Some(mask))
        };
        let [body, done] = [(); 2].map(|()| out.function.add_block());
        let after = out.function.add_param(done, self.ty);
        let any = match mask {
            Some(mask) if self.ty.is_vector() => out.push(Op::AnyLane, &[mask], Type::BOOL),
            Some(is_waiting) => is_waiting,
            None => out.constant(Type::BOOL, 1),
        };
        out.terminate(clc_ir::Terminator::Branch(
            any,
            [clc_ir::Edge::new(body, &[]), clc_ir::Edge::new(done, &[before])],
        ));

        out.block = body;
        let mask = mask.filter(|_| self.ty.is_vector());
        let next = run(out, mask).unwrap_or(finished);
        let next = mask.map_or(next, |mask| out.select(mask, next, before));
        out.store(address, next, 4);
        out.jump(done, &[next]);

        out.block = done;
        let earliest = out.load(self.ty, self.earliest, 4);
        let rank = if self.pauses > 0 { self.rank(out, after, this) } else { after };
        let earliest = out.binary(BinaryOp::UMin, earliest, rank);
        out.store(self.earliest, earliest, 4);
        if let Some(slot) = self.latest {
            let before = out.load(self.ty, slot, 4);
            let latest = out.binary(BinaryOp::UMax, before, after);
            let latest = in_row.map_or(latest, |in_row| out.select(in_row, latest, before));
            out.store(slot, latest, 4);
        }
    }

    fn least(&self, out: &mut Builder, barriers: Value) -> Value {
        let least = reduce(out, BinaryOp::UMin, barriers);
        out.splat(least, self.ty.lanes)
    }

    /// A sub-group's place in the queue: first the pauses after `current`, then the others, then the group's barriers.
    fn rank(&self, out: &mut Builder, barriers: Value, current: Value) -> Value {
        let own = self.least(out, barriers);
        let [next_round, last] = [1, 2].map(|rounds| out.binary_constant(BinaryOp::Add, own, rounds * self.pauses));
        // `FINISHED` would wrap.
        let last = out.binary(BinaryOp::UMax, last, own);
        let (is_pause, has_passed) =
            (out.compare_constant(Comparison::ULe, own, self.pauses), out.compare(Comparison::ULe, own, current));
        let pause = out.select(has_passed, next_round, own);
        out.select(is_pause, pause, last)
    }

    /// Calls the host if some work-item of the group does not wait at the barrier `next`.
    pub fn report_unless_all_wait(
        &self,
        out: &mut Builder,
        frame: Frame,
        next: Value,
        row_items: Value,
        [x, y, z]: [Value; 3],
    ) {
        let Some(slot) = self.latest else { return };
        let latest = out.load(self.ty, slot, 4);
        let latest = reduce(out, BinaryOp::UMax, latest);
        let (differs, [report, done]) =
            (out.compare(Comparison::Ne, latest, next), [(); 2].map(|()| out.function.add_block()));
        let is_pause = out.compare_constant(Comparison::ULe, next, self.pauses);
        let is_of_group = out.unary(clc_ir::UnaryOp::Not, is_pause);
        let differs = out.binary(BinaryOp::And, differs, is_of_group);
        out.branch(differs, report, done);

        out.block = report;
        out.function[report].cold = true;
        let waiting = frame.scratch_at(out, self.waiting.offset);
        frame.call(out, std::mem::offset_of!(Context, report_divergence), &[waiting, row_items, x, y, z]);
        out.jump(done, &[]);
        out.block = done;
    }

    pub fn next_barrier(&self, out: &mut Builder) -> Value {
        let earliest = out.load(self.ty, self.earliest, 4);
        let rank = reduce(out, BinaryOp::UMin, earliest);
        if self.pauses == 0 {
            return rank;
        }
        let steps = [(self.pauses, 0), (2 * self.pauses, self.pauses), (u64::from(FINISHED) - 1, 2 * self.pauses)];
        steps.into_iter().rfold(rank, |later, (end, added)| {
            let (is_within, number) =
                (out.compare_constant(Comparison::ULe, rank, end), out.binary_constant(BinaryOp::Sub, rank, added));
            out.select(is_within, number, later)
        })
    }
}
