//! Runs a group whose work-items may not all reach the same barrier.
//!
//! The specification forbids that, but kernels that return early and then wait are common, and work on GPUs. Each item
//! remembers the barrier that it waits at, and the items at the earliest such barrier go on.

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
}

impl Progress {
    /// All regions have the same lanes.
    pub fn new(out: &mut Builder, unit: &mut Unit, plan: &WalkPlan, lanes: Lanes, is_checked: bool) -> Self {
        let offset = unit.scratch.reserve(4 * plan.max_items(), 64);
        let waiting = CarriedSlot { ty: Type::I32, shape: Shape::VARYING, storage: Storage::Items, offset };
        let ty = Type::I32.with_lanes(lanes.count());
        let mut slot = || out.function.add_slot(ty.bytes(), 4, None);
        Self { waiting, earliest: slot(), latest: is_checked.then(slot), ty }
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
            (before, Some(out.compare(Comparison::Eq, before, this)))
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
        let earliest = out.binary(BinaryOp::UMin, earliest, after);
        out.store(self.earliest, earliest, 4);
        if let Some(slot) = self.latest {
            let before = out.load(self.ty, slot, 4);
            let latest = out.binary(BinaryOp::UMax, before, after);
            let latest = in_row.map_or(latest, |in_row| out.select(in_row, latest, before));
            out.store(slot, latest, 4);
        }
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
        reduce(out, BinaryOp::UMin, earliest)
    }
}
