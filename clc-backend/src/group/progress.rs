//! Runs a group whose work-items may not all reach the same barrier.
//!
//! The specification forbids that, but kernels that return early and then wait are common, and work on GPUs. Each item
//! remembers the region that it waits for, and the earliest such region runs next, for the items that wait for it.

use clc_ir::{BinaryOp, Builder, Comparison, Op, Type, Value};

use crate::check::report_divergence;
use crate::frame::{Context, Frame};
use crate::plan::Plan;
use crate::regions::FINISHED;
use crate::shape::Shape;
use crate::widen::{CarriedSlot, Lanes, Mask, Storage, Unit, reduce};

pub(super) struct Progress {
    /// The region that each work-item waits for.
    waiting: CarriedSlot,
    /// A slot with the earliest of those so far, for each lane.
    earliest: Value,
    /// The same for the latest, when barriers are checked.
    latest: Option<Value>,
    ty: Type,
}

impl Progress {
    /// All regions have the same lanes.
    pub fn new(out: &mut Builder, unit: &mut Unit, plan: &Plan, lanes: Lanes, is_checked: bool) -> Self {
        let offset = unit.scratch.reserve(4 * plan.max_items(), 64);
        let waiting = CarriedSlot { ty: Type::I32, shape: Shape::Varying, storage: Storage::Items, offset };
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

    /// Runs `region` for those of one vector's items that wait for it. `in_row` leaves out the lanes past a row's end.
    pub fn run_waiting(
        &self,
        out: &mut Builder,
        frame: Frame,
        item: Value,
        region: u32,
        in_row: Mask,
        run: impl FnOnce(&mut Builder, Mask) -> Option<Value>,
    ) {
        let address = self.waiting.address(out, frame, item);
        let [this, finished] = [region, FINISHED].map(|number| out.constant(self.ty, number.into()));
        let (before, mask) = if region == 0 {
            (finished, in_row)
        } else {
            let before = out.load(self.ty, address, 4);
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

    /// Calls the host if some work-item of the group does not wait for the region `next`.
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
        let callee = out.constant(Type::I64, report_divergence as *const () as u64);
        let host = frame.context_field(out, std::mem::offset_of!(Context, host), Type::I64);
        let waiting = frame.scratch_at(out, self.waiting.offset);
        out.push(Op::CallIndirect, &[callee, host, waiting, row_items, x, y, z], Type::I32);
        out.jump(done, &[]);
        out.block = done;
    }

    pub fn next_region(&self, out: &mut Builder) -> Value {
        let earliest = out.load(self.ty, self.earliest, 4);
        reduce(out, BinaryOp::UMin, earliest)
    }
}
