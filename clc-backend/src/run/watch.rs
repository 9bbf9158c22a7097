//! The host's side of instrumented code, for one thread's share of a launch.

use std::cell::{Cell, RefCell};
use std::collections::hash_map::Entry;
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};

use clc_ir::{AddressSpace, Module, ParameterKind, Position, Type};
use rustc_hash::FxHashMap;

use super::fault::rank;
use super::planes::LaunchPlanes;
use super::trail::Trail;
use super::{Fault, FaultTarget, Host, Problem, Standing};
use crate::base::{CheckKind, Extent, Launch, is_real_address};
use crate::lower::check::{
    Instrumented, Limit, MarkLayout, NULL, Object, Topic, limits_table, unpack_access, unpack_position,
};
use crate::lower::{KernelSource, ProgramVariables};

/// After this many faults, loops that wait for some value in memory are ended.
const PATIENCE: u32 = 1 << 16;
/// A stray pointer this near to an argument's memory is taken to have been meant for it.
pub(super) const NEAR: u64 = 1 << 24;

/// What is reported once: a topic at a packed position, with whatever else tells two mistakes apart.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct FaultSite {
    pub topic: Topic,
    pub position: u64,
    pub detail: u64,
}

/// What running a kernel's instrumented code takes.
pub(super) struct Checks {
    pub code: Instrumented,
    /// Whether each site has had its report, in any launch.
    pub reported: Mutex<FxHashMap<FaultSite, Arc<AtomicBool>>>,
}

pub(super) struct Watch<'a> {
    pub(super) checks: &'a Checks,
    module: &'a Module,
    variables: Option<&'a ProgramVariables>,
    pub(super) launch: &'a Launch<'a>,
    pub(super) host: &'a dyn Host,
    limits: Vec<u64>,
    /// Generated code has its address.
    gives_up: Rc<Cell<u32>>,
    faults: Cell<u32>,
    /// The rank of the first work-item that has had a fault at each site.
    seen: RefCell<FxHashMap<FaultSite, [u64; 3]>>,
    pub(super) marks: MarkLayout,
    pub(super) trail: &'a Trail,
}

impl<'a> Watch<'a> {
    /// `None` if the launch cannot be followed, which has then been reported.
    pub fn new(
        checks: &'a Checks,
        source: &'a KernelSource,
        launch: &'a Launch<'a>,
        host: &'a dyn Host,
        trail: &'a Trail,
        local_arguments: *const u8,
        private_bytes: usize,
    ) -> Option<Self> {
        let (gives_up, faults, seen): (Rc<Cell<u32>>, _, _) = Default::default();
        let (module, variables, code) = (&*source.module, source.homes.program.as_deref(), &checks.code);
        let (kernel, marks) = (&module.kernels[0], MarkLayout::new(launch, code.has_groups, code.sites.len()));
        let limits = limits_table(kernel, launch, local_arguments as u64, private_bytes, &gives_up);
        let mut this = Self { checks, module, variables, launch, host, limits, gives_up, faults, seen, marks, trail };
        if code.kinds.follow_accesses() {
            let Some(planes) = trail.planes.take().or_else(|| LaunchPlanes::new(code, kernel, launch, host)) else {
                this.report(FaultSite { topic: Topic::Bounds, position: 0, detail: 0 }, [0; 3], || Problem::NoMemory);
                return None;
            };
            this.limits[Limit::Planes.index()] = planes.table.as_ptr().expose_provenance() as u64;
            this.limits[Limit::StageShift.index()] = marks.stage_shift;
            this.limits[Limit::EpochShift.index()] = marks.epoch_shift;
            this.limits[Limit::GroupShift.index()] = marks.group_shift;
            trail.planes.replace(Some(planes));
            trail.locks.borrow_mut().has_barriers = code.has_groups;
        }
        Some(this)
    }

    /// Whether groups must run one at a time, each after a call of `begin_group`.
    pub fn parts_groups(&self) -> bool {
        self.checks.code.kinds.follow_accesses() && self.checks.code.has_groups
    }

    pub fn begin_group(&self) {
        self.trail.planes.borrow_mut().iter_mut().for_each(LaunchPlanes::begin_group);
    }

    /// The table that `Query::Limit` reads.
    pub fn limits(&self) -> *const u64 {
        self.limits.as_ptr()
    }

    pub(super) fn file(&self, position: Position) -> &'a str {
        self.module.files.get(usize::from(position.file)).map_or("", String::as_str)
    }

    /// Describes a problem, unless an earlier work-item has had one there. A bad access or barrier always fails the launch.
    pub(super) fn report(&self, site: FaultSite, item: [u64; 3], problem: impl FnOnce() -> Problem<'a>) {
        self.report_at(site, unpack_position(site.position), item, problem);
    }

    pub(super) fn report_at(
        &self,
        site: FaultSite,
        position: Position,
        item: [u64; 3],
        problem: impl FnOnce() -> Problem<'a>,
    ) {
        // What goes wrong once loops have been cut short is not the program's doing.
        if self.gives_up.get() != 0 {
            return;
        }
        match self.seen.borrow_mut().entry(site) {
            Entry::Occupied(first) if *first.get() <= rank(item) => return,
            entry => _ = entry.insert_entry(rank(item)),
        }
        if matches!(site.topic, Topic::Bounds | Topic::Barrier) {
            self.host.fail();
        }
        let mut is_reported = None;
        self.host.uninterrupted(&mut || {
            let mut sites = self.checks.reported.lock().unwrap_or_else(PoisonError::into_inner);
            is_reported = Some(sites.entry(site).or_default().clone());
        });
        if let Some(is_reported) = is_reported.filter(|is_reported| !is_reported.load(Relaxed)) {
            let (kernel, dimensions) = (&self.module.kernels[0].name, self.launch.range.dimensions);
            let (problem, file) = (problem(), self.file(position));
            self.host.found(&Fault { problem, kernel, file, position, item, dimensions, is_reported });
        }
    }

    /// Takes the operands of `HostCall::Fault`.
    pub fn hear(&self, cells: &[u64]) -> i32 {
        let Some(([topic, cells @ ..], &item)) = cells.split_last_chunk() else { return -1 };
        match (Topic::numbered(*topic), cells) {
            (Topic::Bounds, &[position, what, object, place]) => {
                let standing = self.standing(what, object, place);
                if standing == Standing::Usable {
                    return self.stretch_of(what, object, place).unwrap_or(NULL) as i32;
                }
                let site = FaultSite { topic: Topic::Bounds, position, detail: what };
                self.report(site, item, || self.describe(what, object, place, standing));
                self.faults.set(self.faults.get().saturating_add(1));
                self.gives_up.set((self.faults.get() > PATIENCE).into());
            }
            (Topic::Alignment, &[a, b, c, d]) => self.misaligned([a, b, c, d], item),
            (Topic::Image, &[a, b, c, d]) => self.outside_image([a, b, c, d], item),
            (Topic::Unset, &[a, b, c]) => self.unset([a, b, c], item),
            (Topic::Race, &[a, b, c]) => self.race([a, b, c], item),
            (Topic::Atomic, &[a, b, c, d]) => return self.atomic([a, b, c, d]).into(),
            _ => return -1,
        }
        0
    }

    /// An argument or a variable, and the address space that the source has it in.
    pub(super) fn object(&self, number: u64) -> (AddressSpace, FaultTarget<'a>) {
        match self.checks.code.objects.all[number as usize] {
            Object::Argument { index, space } => {
                let is_value = matches!(self.module.kernels[0].parameters[index].kind, ParameterKind::Aggregate { .. });
                (if is_value { AddressSpace::Private } else { space }, self.argument(index))
            }
            Object::Variable { ref name, bytes, declared_in } => {
                (declared_in, FaultTarget::Variable { name: name.as_deref(), bytes: bytes.into() })
            }
            Object::Special | Object::Unset { .. } => (AddressSpace::Private, FaultTarget::Unknown),
        }
    }

    /// Of an access that lies in no argument or variable of the kernel's.
    fn standing(&self, what: u64, object: u64, place: u64) -> Standing {
        let (_, space, bytes) = unpack_access(what);
        match self.checks.code.objects.all[object as usize] {
            _ if !matches!(space, AddressSpace::Global | AddressSpace::Constant) => Standing::Unknown,
            Object::Argument { index, .. } => match self.launch.extents[index] {
                extent if extent.is_unbounded() => self.host.standing_of(extent.start.wrapping_add(place), bytes, true),
                extent if (place as i64) < 0 && place.wrapping_neg() <= extent.before => Standing::Usable,
                _ => Standing::Unknown,
            },
            Object::Special if object == NULL => Standing::Unknown,
            Object::Special if self.variables.is_some_and(|variables| variables.contains(place)) => Standing::Usable,
            Object::Special => {
                // A variable may have kept the address of another launch's argument.
                let may_be_anywhere = self.variables.is_some() || self.launch.extents.iter().any(Extent::is_unbounded);
                self.host.standing_of(place, bytes, may_be_anywhere)
            }
            Object::Variable { .. } | Object::Unset { .. } => Standing::Unknown,
        }
    }

    fn stretch_of(&self, what: u64, object: u64, place: u64) -> Option<u64> {
        let (code, (_, space, bytes)) = (&self.checks.code, unpack_access(what));
        let address = match code.objects.all[object as usize] {
            _ if !code.kinds.has(CheckKind::Races) => return None,
            Object::Argument { index, .. } => self.launch.extents[index].start.wrapping_add(place),
            _ => place,
        };
        self.trail.planes.borrow_mut().as_mut()?.stretch_of(address, bytes, code.granules.bytes(space))
    }

    /// `place` is an offset, or an address if the object is not known.
    fn describe(&self, what: u64, object: u64, place: u64, standing: Standing) -> Problem<'a> {
        let (kind, mut space, bytes) = unpack_access(what);
        let (target, offset) = match self.checks.code.objects.all[object as usize] {
            _ if let Standing::Freed { offset, history } = standing => (FaultTarget::Freed { history }, offset),
            Object::Argument { .. } | Object::Variable { .. } | Object::Unset { .. } => {
                let target;
                (space, target) = self.object(object);
                (target, place)
            }
            Object::Special if object == NULL || (is_real_address(Type::ptr(space)) && place < NEAR) => {
                (FaultTarget::Null, place)
            }
            Object::Special => match self.nearest_argument(space, place) {
                Some(index) => (self.argument(index), place.wrapping_sub(self.limit(Limit::Start(index)))),
                None => (FaultTarget::Unknown, place),
            },
        };
        Problem::Access { kind, space, bytes, offset: offset as i64, target }
    }

    fn limit(&self, limit: Limit) -> u64 {
        self.limits[limit.index()]
    }

    pub(super) fn argument(&self, index: usize) -> FaultTarget<'a> {
        let (name, bytes) = (&self.module.kernels[0].parameters[index].name, self.limit(Limit::Readable(index)));
        FaultTarget::Argument { index, name, bytes, is_read_only: self.launch.extents[index].read_only }
    }

    fn nearest_argument(&self, space: AddressSpace, address: u64) -> Option<usize> {
        let distance = |&index: &usize| {
            let start = self.limit(Limit::Start(index));
            address.abs_diff(address.clamp(start, start + self.limit(Limit::Readable(index))))
        };
        self.checks.code.objects.arguments_in(space).filter(|index| distance(index) < NEAR).min_by_key(distance)
    }
}
