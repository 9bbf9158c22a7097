//! The host's side of instrumented code, for one thread's share of a launch.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::{Mutex, PoisonError};

use clc_ir::{AddressSpace, Module, ParameterKind, Position, Type};
use rustc_hash::FxHashSet;

use super::{Fault, FaultTarget, Host, Problem};
use crate::base::{Launch, is_real_address};
use crate::lower::check::{Limit, NULL, Object, Objects, limits_table, unpack_access, unpack_position};

/// After this many faults, loops that wait for some value in memory are ended.
const PATIENCE: u32 = 1 << 16;
/// A stray pointer this near to an argument's memory is taken to have been meant for it.
const NEAR: u64 = 1 << 24;

/// A place in the source, and the packed access there unless it is a barrier.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct FaultSite {
    pub position: u64,
    pub what: Option<u64>,
}

/// What running a kernel's instrumented code takes.
pub(super) struct Checks {
    pub objects: Objects,
    /// The sites whose faults the host has been given, over all launches.
    pub reported: Mutex<FxHashSet<FaultSite>>,
}

pub(super) struct Watch<'a> {
    checks: &'a Checks,
    module: &'a Module,
    pub(super) launch: &'a Launch<'a>,
    host: &'a dyn Host,
    limits: Vec<u64>,
    /// Generated code has its address.
    gives_up: Rc<Cell<u32>>,
    faults: Cell<u32>,
    seen: RefCell<FxHashSet<FaultSite>>,
}

impl<'a> Watch<'a> {
    pub fn new(
        checks: &'a Checks,
        module: &'a Module,
        launch: &'a Launch<'a>,
        host: &'a dyn Host,
        local_arguments: *const u8,
        private_bytes: usize,
    ) -> Self {
        let (gives_up, faults, seen): (Rc<Cell<u32>>, _, _) = Default::default();
        let limits = limits_table(&module.kernels[0], launch, local_arguments as u64, private_bytes, &gives_up);
        Self { checks, module, launch, host, limits, gives_up, faults, seen }
    }

    /// The table that `Query::Limit` reads.
    pub fn limits(&self) -> *const u64 {
        self.limits.as_ptr()
    }

    pub(super) fn file(&self, position: Position) -> &'a str {
        self.module.files.get(usize::from(position.file)).map_or("", String::as_str)
    }

    /// Fails the launch, and describes the fault if it is the first at its site.
    pub(super) fn report(&self, site: FaultSite, item: [u64; 3], problem: impl FnOnce() -> Problem<'a>) {
        // What goes wrong once loops have been cut short is not the program's doing.
        if self.gives_up.get() != 0 || !self.seen.borrow_mut().insert(site) {
            return;
        }
        let mut is_first = false;
        self.host.uninterrupted(&mut || {
            is_first = self.checks.reported.lock().unwrap_or_else(PoisonError::into_inner).insert(site)
        });
        let position = unpack_position(site.position);
        let (kernel, dimensions) = (&self.module.kernels[0].name, self.launch.range.dimensions);
        let fault = is_first.then(|| Fault {
            problem: problem(),
            kernel,
            file: self.file(position),
            position,
            item,
            dimensions,
        });
        self.host.fault(fault.as_ref());
    }

    /// Takes the operands of `HostCall::Fault`.
    pub fn access(&self, cells: &[u64]) -> i32 {
        let &[position, what, object, place, x, y, z] = cells else { return -1 };
        self.report(FaultSite { position, what: Some(what) }, [x, y, z], || self.describe(what, object, place));
        self.faults.set(self.faults.get().saturating_add(1));
        self.gives_up.set((self.faults.get() > PATIENCE).into());
        0
    }

    /// `place` is an offset, or an address if the object is not known.
    fn describe(&self, what: u64, object: u64, place: u64) -> Problem<'a> {
        let (kind, mut space, bytes) = unpack_access(what);
        let (target, offset) = match self.checks.objects.all[object as usize] {
            Object::Argument { index, .. } => {
                if let ParameterKind::Aggregate { .. } = self.module.kernels[0].parameters[index].kind {
                    space = AddressSpace::Private;
                }
                (self.argument(index), place)
            }
            Object::Variable { ref name, bytes, declared_in } => {
                space = declared_in;
                (FaultTarget::Variable { name: name.as_deref(), bytes: bytes.into() }, place)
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

    fn argument(&self, index: usize) -> FaultTarget<'a> {
        let (name, bytes) = (&self.module.kernels[0].parameters[index].name, self.limit(Limit::Readable(index)));
        FaultTarget::Argument { index, name, bytes, is_read_only: self.launch.extents[index].read_only }
    }

    fn nearest_argument(&self, space: AddressSpace, address: u64) -> Option<usize> {
        let distance = |&index: &usize| {
            let start = self.limit(Limit::Start(index));
            address.abs_diff(address.clamp(start, start + self.limit(Limit::Readable(index))))
        };
        self.checks.objects.arguments_in(space).filter(|index| distance(index) < NEAR).min_by_key(distance)
    }
}
