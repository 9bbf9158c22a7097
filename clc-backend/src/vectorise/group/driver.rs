//! The loops over a launch's work-items, or over its groups or blocks and their regions.

use std::mem::offset_of;

use clc_ir::{
    AddressSpace, BinaryOp, Block, Builder, Comparison, Edge, Function, Op, ParameterKind, Query, Scalar, Terminator,
    Type, Value,
};
use rustc_hash::FxHashMap;

use super::loops::{Count, counted_loop};
use super::progress::Progress;
use crate::analysis::{Analysed, Order, Role, Storage};
use crate::base::{Context, FINISHED, Frame, Lanes, dispatch, instructions};
use crate::lower::{KernelSource, Regions};
use crate::vectorise::walk::{Walk, WalkPlan};
use crate::vectorise::widen::{Ids, Mask, Rows, Site, Unit, Wide, lane_numbers, widen};

pub(crate) struct Driver<'a, 'p> {
    pub unit: &'a mut Unit<'p>,
    pub source: &'a KernelSource,
    pub plan: &'a WalkPlan,
    pub regions: &'a Regions,
    /// For each region.
    pub lanes: &'a [Lanes],
}

/// What a region's vectors share.
struct Start {
    frame: Frame,
    params: Vec<Wide>,
    carried: FxHashMap<u32, Value>,
    private_memory: Value,
}

/// Work-items that meet at barriers.
#[derive(Clone, Copy)]
enum Team {
    /// With its id.
    Group([Value; 3]),
    /// With its first work-item, and where its rows end.
    Block([Value; 3], Value),
}

impl Driver<'_, '_> {
    pub fn build(mut self) -> Function {
        let types = [Frame::CONTEXT, Frame::SCRATCH, Type::I64, Type::I64, Type::I64, Type::I64];
        let mut function = Function::new(&*self.source.kernel().name, &types, Type::VOID);
        let (entry, params) = (function.entry, function.params().to_vec());
        let frame = Frame { context: params[0], scratch: params[1] };
        let out = &mut Builder::new(&mut function, entry);
        let row = Count::Between(params[2], params[3]);
        match self.plan.walk {
            Walk::Items => self.items(out, frame, [params[2], params[3]], [params[4], params[5]]),
            Walk::Blocks => self.team(out, frame, Team::Block([params[2], params[4], params[5]], params[3])),
            Walk::Groups => {
                counted_loop(out, row, 1, |out, x| self.team(out, frame, Team::Group([x, params[4], params[5]])))
            }
        }
        out.terminate(Terminator::Return(None));
        function
    }

    fn items(&mut self, out: &mut Builder, frame: Frame, [begin, end]: [Value; 2], [y, z]: [Value; 2]) {
        let (lanes, function) = (&self.lanes[0], &self.regions.regions[0].function);
        let order = Order::of(function);
        let analysed = &Analysed::new(self.unit.program, function, &order, *lanes, Role::Kernel);
        let has_tail = self.plan.has_tail(*lanes);
        let start = self.start(out, frame, analysed.function);
        let offsets = [0, 1, 2].map(|dimension| self.query(out, frame, Query::GlobalOffset(dimension)));
        counted_loop(out, Count::Between(begin, end), lanes.columns, |out, x| {
            let mut global = [(0, x), (1, y), (2, z)]
                .map(|(dimension, index)| one(out.binary(BinaryOp::Add, offsets[dimension], index)));
            global[1] =
                (0..lanes.rows).map(|row| out.binary_constant(BinaryOp::Add, global[1][0], row.into())).collect();
            let unused = one(out.function.undef(Type::I64));
            let ids = Ids { global, local: [(); 3].map(|()| unused.clone()), group: [(); 3].map(|()| unused.clone()) };
            let mask = if has_tail { tail_mask(out, *lanes, x, end) } else { None };
            let Start { frame, private_memory, ref params, ref carried } = start;
            widen(
                out,
                self.unit,
                analysed,
                &Site { frame, lanes: *lanes, mask, ids, private_memory, item: x, params, carried },
            );
        });
    }

    fn team(&mut self, out: &mut Builder, frame: Frame, team: Team) {
        let regions = &self.regions.regions;
        let starts: Vec<Block> = regions.iter().map(|_| out.function.add_block()).collect();
        let [finished, scheduler] = [(); 2].map(|()| out.function.add_block());
        let mut region_after = vec![0; self.regions.barriers.len()];
        for (index, region) in regions.iter().enumerate() {
            region.entries.iter().for_each(|&barrier| region_after[barrier as usize] = index);
        }
        // Goes on from barrier number `next`, which is one of `barriers`.
        let go_on = |out: &mut Builder, next: Value, barriers: &[u32]| {
            let edge = |barrier: u32| match region_after.get(barrier as usize) {
                Some(&index) if regions[index].entries.len() > 1 => Edge::new(starts[index], &[next]),
                Some(&index) => Edge::new(starts[index], &[]),
                None => Edge::new(finished, &[]),
            };
            dispatch(out, next, &barriers.iter().map(|&barrier| (barrier, edge(barrier))).collect::<Vec<_>>());
        };
        let is_checked = self.source.settings.checks.in_kernels();
        let progress = self
            .regions
            .may_diverge
            .then(|| Progress::new(out, self.unit, self.plan, self.lanes[0], self.regions.pauses, is_checked));
        let first = out.constant(Type::I32, 0);
        go_on(out, first, &[0]);
        for (index, region) in regions.iter().enumerate() {
            out.block = starts[index];
            let entry = match region.entries[..] {
                [only] => out.constant(Type::I32, only.into()),
                _ => out.function.add_param(starts[index], Type::I32),
            };
            let next = self.region(out, frame, team, index, entry, progress.as_ref());
            match progress {
                Some(_) => out.jump(scheduler, &[]),
                None => go_on(out, next, &region.successors),
            }
        }
        if let Some(progress) = &progress {
            out.block = scheduler;
            let next = progress.next_barrier(out);
            if is_checked && let Team::Group(group) = team {
                let columns = self.query(out, frame, Query::LocalSize(0));
                let row_items = self.plan.row_items(out, columns);
                progress.report_unless_all_wait(out, frame, next, row_items, group);
            }
            go_on(out, next, &(1..region_after.len() as u32).chain([FINISHED]).collect::<Vec<_>>());
        }
        out.block = finished;
    }

    /// Runs a region for the whole team from the barrier `entry`, and gives the number of the next.
    fn region(
        &mut self,
        out: &mut Builder,
        frame: Frame,
        team: Team,
        index: usize,
        entry: Value,
        progress: Option<&Progress>,
    ) -> Value {
        let (lanes, region) = (&self.lanes[index], &self.regions.regions[index]);
        let order = Order::of(&region.function);
        let analysed = &Analysed::new(self.unit.program, &region.function, &order, *lanes, Role::Kernel);
        let mut start = self.start(out, frame, &region.function);
        if region.entries.len() > 1 {
            start.params.push(Wide::uniform(entry));
        }
        let (sizes, origins) = self.extent(out, frame, team);
        let group = match team {
            Team::Group(group) => group,
            Team::Block(..) => [out.function.undef(Type::I64); 3],
        };
        let is_shared = progress.is_none() && self.is_shared(analysed.function);
        let counts = sizes.map(|size| if is_shared { Count::Known(1) } else { Count::of(out, size) });
        let has_tail = self.plan.has_tail(*lanes);
        let row_items = self.plan.row_items(out, sizes[0]);
        let next = out.function.add_slot(4, 4, None);
        if let Some(progress) = progress {
            progress.begin_region(out);
        }

        let mut vector = |out: &mut Builder, [x, y, z]: [Value; 3]| {
            let local = [
                one(x),
                (0..lanes.rows).map(|row| out.binary_constant(BinaryOp::Add, y, row.into())).collect(),
                one(z),
            ];
            let global = [0, 1, 2]
                .map(|axis| local[axis].iter().map(|&id| out.binary(BinaryOp::Add, origins[axis], id)).collect());
            let ids = Ids { global, local, group: group.map(one) };
            // A tile's items are numbered together.
            let in_rows = out.binary_constant(BinaryOp::Mul, x, lanes.rows.into());
            let item = [(sizes[1], y), (row_items, in_rows)].into_iter().fold(z, |outer, (size, inner)| {
                let before = out.binary(BinaryOp::Mul, outer, size);
                out.binary(BinaryOp::Add, before, inner)
            });
            let own_bytes = if self.regions.has_barriers() { self.unit.program.private_bytes } else { 0 };
            let own = out.binary_constant(BinaryOp::Mul, item, own_bytes as u64);
            let private_memory = out.ptr_add(start.private_memory, own);
            let in_row = if has_tail { tail_mask(out, *lanes, x, sizes[0]) } else { None };
            let mut run = |out: &mut Builder, mask: Mask| {
                let (params, carried) = (&start.params, &start.carried);
                widen(
                    out,
                    self.unit,
                    analysed,
                    &Site { frame, lanes: *lanes, mask, ids: ids.clone(), private_memory, item, params, carried },
                )
            };
            if let Some(progress) = progress {
                progress.run_waiting(out, frame, item, entry, in_row, run);
            } else if let Some(numbers) = run(out, in_row) {
                let number = out.extract(numbers, 0);
                out.store(next, number, 4);
            }
        };
        counted_loop(out, counts[2], 1, |out, z| {
            counted_loop(out, counts[1], lanes.rows, |out, y| {
                counted_loop(out, counts[0], lanes.columns, |out, x| vector(out, [x, y, z]))
            });
        });
        out.load(Type::I32, next, 4)
    }

    /// A team's size, and its first global id.
    fn extent(&self, out: &mut Builder, frame: Frame, team: Team) -> ([Value; 3], [Value; 3]) {
        let (sizes, before) = match team {
            Team::Group(group) => {
                let sizes = [0, 1, 2].map(|dimension| self.query(out, frame, Query::LocalSize(dimension)));
                (sizes, [0, 1, 2].map(|dimension| out.binary(BinaryOp::Mul, group[dimension], sizes[dimension])))
            }
            Team::Block(first, end) => {
                let all_rows = self.query(out, frame, Query::GlobalSize(1));
                let most_rows = frame.context_field(out, offset_of!(Context, block_rows), Type::I64);
                let [columns, rows] =
                    [(end, 0), (all_rows, 1)].map(|(end, axis)| out.binary(BinaryOp::Sub, end, first[axis]));
                ([columns, out.binary(BinaryOp::UMin, rows, most_rows), out.constant(Type::I64, 1)], first)
            }
        };
        let origins = [0, 1, 2].map(|dimension| {
            let offset = self.query(out, frame, Query::GlobalOffset(dimension));
            out.binary(BinaryOp::Add, before[usize::from(dimension)], offset)
        });
        (sizes, origins)
    }

    /// Whether a region only works out values that the whole group shares, so that one vector can do it for all.
    fn is_shared(&self, function: &Function) -> bool {
        instructions(function).all(|value| match function[value].op {
            Op::StoreCarried(index) => self.unit.program.carried[index as usize].storage == Storage::Shared,
            _ => !function[value].has_effect(),
        })
    }

    fn query(&self, out: &mut Builder, frame: Frame, query: Query) -> Value {
        match self.plan.known(query) {
            Some(answer) => out.constant(Type::I64, answer),
            None => frame.launch_query(out, query).expect("sizes and offsets are in the context"),
        }
    }

    /// Loads the arguments, and the shared values before any work-item stores their successors.
    fn start(&self, out: &mut Builder, frame: Frame, function: &Function) -> Start {
        let block = frame.context_field(out, offset_of!(Context, arguments), Frame::CONTEXT);
        let params = (self.source.kernel().parameters.iter().zip(&self.source.layout.offsets).zip(function.params()))
            .map(|((parameter, &offset), &param)| {
                let address = out.ptr_offset(block, offset as i64);
                Wide::uniform(match parameter.kind {
                    ParameterKind::Aggregate { .. } => address,
                    ParameterKind::Pointer(AddressSpace::Local) => {
                        let base = frame.context_field(out, offset_of!(Context, local_arguments), function.ty(param));
                        let offset = out.load(Type::I64, address, 8);
                        out.ptr_add(base, offset)
                    }
                    ParameterKind::Pointer(
                        AddressSpace::Global | AddressSpace::Constant | AddressSpace::Private | AddressSpace::Generic,
                    )
                    | ParameterKind::Value { .. }
                    | ParameterKind::Image(..)
                    | ParameterKind::Sampler => out.load(function.ty(param), address, 1),
                })
            })
            .collect();
        let mut carried = FxHashMap::default();
        for value in instructions(function) {
            if let Op::LoadCarried(index) = function[value].op
                && let slot = self.unit.program.carried[index as usize]
                && slot.storage == Storage::Shared
            {
                let address = frame.scratch_at(out, slot.offset);
                carried.insert(index, out.load(slot.ty, address, 1));
            }
        }
        let private_memory = frame.context_field(out, offset_of!(Context, private_memory), Frame::SCRATCH);
        Start { frame, params, carried, private_memory }
    }
}

fn one(value: Value) -> Rows {
    Rows::from_slice(&[value])
}

/// The lanes from `x` on that come before `end`.
fn tail_mask(out: &mut Builder, lanes: Lanes, x: Value, end: Value) -> Mask {
    let left = out.binary(BinaryOp::Sub, end, x);
    let left = out.binary_constant(BinaryOp::UMin, left, lanes.columns.into());
    let left = out.resize(left, Scalar::I32, false);
    let (columns, left) = (lane_numbers(out, Scalar::I32, lanes, 1), out.splat(left, lanes.count()));
    Some(out.compare(Comparison::SLt, columns, left))
}
