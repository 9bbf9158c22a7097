//! The state of widening one function.

use clc_ir::{Builder, CastOp, Function, Inst, Op, Query, SecondaryMap, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::instances::Callees;
use crate::analysis::{AccessPlan, Analysed, Program, Shape};
use crate::base::{Frame, Lanes, ScratchLayout};

/// The value of each row's first lane, or one value that serves every row.
pub(crate) type Rows = SmallVec<[Value; 4]>;

/// The active lanes, of which there is at least one wherever memory is touched. `None` means all.
pub(crate) type Mask = Option<Value>;

/// A value for all lanes, in the form that its shape calls for.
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
    pub program: &'a Program,
    pub scratch: &'a mut ScratchLayout,
    pub(super) callees: Callees,
}

impl<'a> Unit<'a> {
    pub fn new(program: &'a Program, scratch: &'a mut ScratchLayout) -> Self {
        Self { program, scratch, callees: Callees::default() }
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
    pub carried: &'a FxHashMap<u32, Value>,
}

pub(super) struct Widener<'w, 'f, 'p> {
    pub out: &'w mut Builder<'f>,
    pub unit: &'w mut Unit<'p>,
    pub site: &'w Site<'w>,
    pub source: &'w Function,
    pub analysed: &'w Analysed<'w>,
    pub accesses: &'w AccessPlan,
    pub values: SecondaryMap<Value, Wide>,
    /// Of the block being widened.
    pub mask: Mask,
    /// Those of the site, or one of its rows while a load that they have in common is made.
    pub lanes: Lanes,
    /// Meanwhile, the mask of all the rows.
    pub mask_of_rows: Mask,
}

/// Appends the widened function at the builder's block, and leaves the builder where it has returned. Gives the result,
/// if there is one, in every lane.
pub(crate) fn widen(out: &mut Builder, unit: &mut Unit, analysed: &Analysed, site: &Site) -> Option<Value> {
    with_widener(out, unit, analysed, site, |widener| widener.blocks())
}

/// The same, but gives the vectors of some parameters of the block that returns.
pub(crate) fn widen_for(
    out: &mut Builder,
    unit: &mut Unit,
    analysed: &Analysed,
    site: &Site,
    wanted: &[Value],
) -> Vec<Value> {
    with_widener(out, unit, analysed, site, |widener| {
        widener.blocks();
        wanted.iter().map(|&value| widener.vector(value)).collect()
    })
}

/// Parameters past the site's get the real addresses of the scratch memory and of the private memory.
fn with_widener<R>(
    out: &mut Builder,
    unit: &mut Unit,
    analysed: &Analysed,
    site: &Site,
    run: impl FnOnce(&mut Widener) -> R,
) -> R {
    let (source, accesses) = (analysed.function, &AccessPlan::of(analysed));
    let values = SecondaryMap::with_capacity(source.values.len());
    let mut widener = Widener {
        out,
        unit,
        site,
        source,
        analysed,
        accesses,
        values,
        mask: site.mask,
        lanes: site.lanes,
        mask_of_rows: None,
    };
    for (&param, wide) in source.params().iter().zip(site.params) {
        widener.values[param] = wide.clone();
    }
    for (&param, address) in
        source.params().iter().skip(site.params.len()).zip([site.frame.scratch, site.private_memory])
    {
        widener.values[param] = Wide::uniform(widener.out.cast(CastOp::Bitcast, address, source.ty(param)));
    }
    run(&mut widener)
}

impl Widener<'_, '_, '_> {
    pub fn shape(&self, value: Value) -> Shape {
        self.analysed.shapes.get(value)
    }

    pub fn width(&self) -> u16 {
        self.lanes.count()
    }

    /// With one lane, the source may have vectors of its own.
    pub fn wide_type(&self, ty: Type) -> Type {
        ty.with_lanes(ty.lanes * self.width())
    }

    pub fn instruction(&mut self, value: Value) {
        let inst: &Inst = &self.source[value];
        self.out.position = inst.position;
        let wide = match inst.op {
            Op::Query(Query::PrivateMemory) => self.private_starts(),
            Op::Query(query @ (Query::SubGroupId | Query::SubGroupLocalId)) => self.sub_group_id(query),
            Op::Query(query) => self.query(query),
            Op::SubGroup(op) => self.sub_group(value, op),
            Op::Load(_) | Op::Store(_) => return self.access(value),
            Op::Atomic(op) => self.atomic(value, op),
            Op::Call(callee) => self.call(value, callee),
            Op::HostCall(id) => self.host_call(inst, id),
            Op::LoadCarried(index) => self.load_carried(value, index),
            Op::StoreCarried(index) => return self.store_carried(inst.args[0], index),
            Op::AnyLane if self.width() > 1 => {
                let lanes = self.vector(inst.args[0]);
                Wide::uniform(self.any(lanes))
            }
            op @ Op::Fence(_) => Wide::uniform(self.out.push(op, &[], Type::VOID)),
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
