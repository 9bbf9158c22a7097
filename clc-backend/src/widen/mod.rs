//! Widening: code for one work-item becomes code for a vector of them.
//!
//! A uniform value stays one scalar, and a strided value one scalar for each row of lanes. Everything else becomes a
//! vector. Masks and the parameters of blocks are kept in slots while code is made, and promoted afterwards.

mod access_groups;
mod address;
mod atomics;
mod calls;
mod carried;
mod control;
mod exchange;
mod interleaved;
mod memory;
mod per_lane;
mod prefetch;
mod private;
mod records;
mod row_walk;
mod table;
mod values;

use clc_ir::{BinaryOp, Builder, EntitySet, Function, Inst, Op, Query, SecondaryMap, Type, Value};
use smallvec::SmallVec;

pub(crate) use self::access_groups::{AccessGroups, Group, accessed_type, find_adjacent};
pub(crate) use self::calls::Callees;
pub(crate) use self::carried::{CarriedSlot, Storage};
pub(crate) use self::exchange::Exchange;
pub(crate) use self::per_lane::reduce;
pub(crate) use self::prefetch::Leap;
pub(crate) use self::records::{RECORD_BYTES, fields_per_record};
pub(crate) use self::row_walk::RowWalk;
pub(crate) use self::table::{MAX_TABLE_BYTES, Table};
pub(crate) use self::values::lane_numbers;
use crate::flow::{Order, Place};
use crate::frame::{Frame, ScratchLayout};
use crate::prepare::{Aliasing, Prepared};
use crate::shape::{Given, LikelyStrides, Shape, Shapes};

/// How the work-items of one vector lie in their group: `rows` whole rows, or a part of one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Lanes {
    pub columns: u16,
    pub rows: u16,
}

impl Lanes {
    pub const ONE: Self = Self { columns: 1, rows: 1 };

    pub fn count(self) -> u16 {
        self.columns * self.rows
    }
}

/// The value of each row's first lane, or one value that serves every row.
pub(crate) type Rows = SmallVec<[Value; 4]>;

/// The active lanes, of which there is at least one wherever memory is touched. `None` means all.
pub(crate) type Mask = Option<Value>;

/// A value for all lanes, in the forms that its shape calls for.
#[derive(Clone, Debug, Default)]
pub(crate) struct Wide {
    pub rows: Rows,
    pub vector: Option<Value>,
}

impl Wide {
    pub fn uniform(value: Value) -> Self {
        Self::from_rows(Rows::from_slice(&[value]))
    }

    pub fn from_rows(rows: Rows) -> Self {
        Self { rows, vector: None }
    }

    pub fn varying(vector: Value) -> Self {
        Self { rows: Rows::new(), vector: Some(vector) }
    }
}

/// The ids of each row's first lane.
#[derive(Clone, Default)]
pub(crate) struct Ids {
    pub global: [Rows; 3],
    pub local: [Rows; 3],
    pub group: [Rows; 3],
}

impl Ids {
    fn get(&self, query: Query) -> Option<&Rows> {
        match query {
            Query::GlobalId(dimension) => Some(&self.global[usize::from(dimension)]),
            Query::LocalId(dimension) => Some(&self.local[usize::from(dimension)]),
            Query::GroupId(dimension) => Some(&self.group[usize::from(dimension)]),
            _ => None,
        }
    }
}

/// What all the functions of one variant share while they are made.
pub(crate) struct Unit<'a> {
    pub program: &'a Prepared,
    pub scratch: ScratchLayout,
    pub callees: Callees,
    pub carried: Vec<CarriedSlot>,
}

impl Unit<'_> {
    fn shapes(&self, function: &Function, order: &Order, lanes: Lanes, params: &[Shape]) -> Shapes {
        let given = Given {
            one_lane: lanes.count() == 1,
            rows: lanes.rows > 1,
            small_memory: self.program.aliasing.small_memory,
            params,
            carried: &|index| self.carried[index as usize].shape,
            is_pure: &|callee| self.program.is_pure[callee],
        };
        Shapes::of(function, order, &given)
    }

    /// The shapes that a kernel's values have when one vector holds the whole group.
    pub fn shapes_across_group(&self, function: &Function, order: &Order) -> Shapes {
        self.shapes(function, order, Lanes { columns: 2, rows: 2 }, &[])
    }
}

/// Where one vector of work-items runs a function.
pub(crate) struct Site<'a> {
    pub frame: Frame,
    pub lanes: Lanes,
    pub mask: Mask,
    pub ids: Ids,
    /// These work-items' private memory.
    pub private_memory: Value,
    /// The number within its group of the first lane's work-item.
    pub item: Value,
    pub params: &'a [Wide],
    /// The carried values that are the same for the whole group, as they were when the region began.
    pub carried: &'a [Option<Value>],
}

/// A function with canonical loops, and what is known of it for one layout of lanes.
pub(crate) struct Analysed<'a> {
    pub function: &'a Function,
    pub order: &'a Order,
    pub shapes: Shapes,
    pub likely: LikelyStrides,
    pub groups: AccessGroups,
    /// The values that something uses.
    used: EntitySet<Value>,
    /// Where each value is defined. Constants count as the entry's.
    pub homes: SecondaryMap<Value, Place>,
}

impl<'a> Analysed<'a> {
    /// For a function that takes the kernel's parameters.
    pub fn of_region(unit: &Unit, function: &'a Function, order: &'a Order, lanes: Lanes) -> Self {
        Self::new(function, order, lanes, unit.shapes(function, order, lanes, &[]), &unit.program.aliasing)
    }

    fn new(function: &'a Function, order: &'a Order, lanes: Lanes, shapes: Shapes, aliasing: &Aliasing) -> Self {
        let likely = LikelyStrides::of(function, order, &shapes, aliasing.small_memory, lanes.columns);
        let groups = AccessGroups::of(function, order, &shapes, aliasing);
        let mut used = EntitySet::with_capacity(function.values.len());
        let mut homes = SecondaryMap::with_capacity(function.values.len());
        for (place, data) in order.blocks().map(|(place, block)| (place, &function[block])) {
            let operands = data.insts.iter().flat_map(|&value| function[value].args.iter().copied());
            used.extend(operands.chain(data.terminator.operands()));
            data.params.iter().chain(&data.insts).for_each(|&value| homes[value] = place);
        }
        Self { function, order, shapes, likely, groups, used, homes }
    }

    /// What each round adds to a parameter of a loop's header, if that is the same in every round.
    pub fn step_of(&self, counter: Value) -> Option<Value> {
        let span = self.order.loops[self.order.loop_headed_at(self.homes[counter])?];
        let (header, latch) = (self.order.block(span.header)?, self.order.block(span.end - 1)?);
        let number = self.function[header].params.iter().position(|&param| param == counter)?;
        let back = self.function[latch].terminator.edges().iter().find(|edge| edge.block == header)?;
        let next = &self.function[back.args[number]];
        let by = match (next.op, &next.args[..]) {
            (Op::Binary(BinaryOp::Add) | Op::PtrAdd, &[own, by] | &[by, own]) if own == counter => by,
            _ => return None,
        };
        (!span.contains(self.homes[by])).then_some(by)
    }
}

struct Widener<'w, 'f, 'p> {
    out: &'w mut Builder<'f>,
    unit: &'w mut Unit<'p>,
    site: &'w Site<'w>,
    source: &'w Function,
    analysed: &'w Analysed<'w>,
    values: SecondaryMap<Value, Wide>,
    /// Of the block being widened.
    mask: Mask,
}

/// Appends the widened function at the builder's block, and leaves the builder where it has returned. Gives the result,
/// if there is one, in every lane.
pub(crate) fn widen(out: &mut Builder, unit: &mut Unit, analysed: &Analysed, site: &Site) -> Option<Value> {
    let source = analysed.function;
    let values = SecondaryMap::with_capacity(source.values.len());
    let mut widener = Widener { out, unit, site, source, analysed, values, mask: site.mask };
    for (&param, wide) in source.params().iter().zip(site.params) {
        widener.values[param] = wide.clone();
    }
    widener.blocks()
}

impl Widener<'_, '_, '_> {
    fn shape(&self, value: Value) -> Shape {
        self.analysed.shapes.get(value)
    }

    fn width(&self) -> u16 {
        self.site.lanes.count()
    }

    /// With one lane, the source may have vectors of its own.
    fn wide_type(&self, ty: Type) -> Type {
        ty.with_lanes(ty.lanes * self.width())
    }

    fn instruction(&mut self, value: Value) {
        let inst: &Inst = &self.source[value];
        self.out.position = inst.position;
        let wide = match inst.op {
            Op::Query(query) => self.query(query),
            Op::Load(_) | Op::Store(_) => return self.access(value),
            Op::Atomic(op) => self.atomic(value, op),
            Op::Call(callee) => self.call(value, callee),
            Op::HostCall(id) => self.host_call(inst, id),
            Op::LoadCarried(index) => self.load_carried(value, index),
            Op::StoreCarried(index) => return self.store_carried(inst.args[0], index),
            Op::Fence => Wide::uniform(self.out.push(Op::Fence, &[], Type::VOID)),
            _ => self.compute(value),
        };
        self.values[value] = wide;
    }

    fn query(&mut self, query: Query) -> Wide {
        match self.site.frame.launch_query(self.out, query) {
            Some(answer) => Wide::uniform(answer),
            None => Wide::from_rows(self.site.ids.get(query).expect("specialising answers the other queries").clone()),
        }
    }
}
