//! `FERROCL_LEAKS`: remembers which lines made, retained and released each object, and reports what is left at exit.
//!
//! The functions here are called whether or not tracking is on, with no lock held. When it is off they only test that.

mod findings;
mod json;
mod ledger;
mod python;
mod site;
mod text;

use std::any::Any;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard};

use crate::handles::{Handle, Kind, Object};
use crate::{Event, LeakReport, Memory, Program, reports, settings, sync, warn};
use findings::Findings;
use ledger::Description;
pub(crate) use ledger::Ledger;
use site::{Site, SiteId, Stack};

/// How much of a stack tells call sites apart: enough to get out of a C++ wrapper.
const DEPTH: usize = 16;
/// Past this many sites, as recursion can make, only the innermost frames do.
const MANY_SITES: usize = 1 << 14;
const SHALLOW_DEPTH: usize = 2;
const USER_EVENT: &str = "user event";

#[inline]
pub(crate) fn is_on() -> bool {
    !matches!(settings().leaks, LeakReport::Off)
}

pub(crate) fn ledger() -> MutexGuard<'static, Ledger> {
    static LEDGER: LazyLock<Mutex<Ledger>> = LazyLock::new(Mutex::default);
    sync::lock(&LEDGER)
}

/// Where the application made the current call. Stacks are read without the lock, as the unwinder has locks of its own.
#[cold]
fn here() -> SiteId {
    let depth = if ledger().sites.len() < MANY_SITES { DEPTH } else { SHALLOW_DEPTH };
    let stack = Stack::here(depth);
    let known = ledger().sites.find(&stack);
    known.unwrap_or_else(|| {
        let site = Arc::new(Site::here(&stack));
        ledger().sites.add(stack, site)
    })
}

/// What the report calls an object, and its size: a memory object's own bytes, or about what the driver spends on it.
fn describe(object: &dyn Object, kind: Kind) -> (&'static str, u64) {
    let (any, overhead) = (object as &dyn Any, size_of_val(object));
    let (name, bytes) = if let Some(memory) = any.downcast_ref::<Memory>() {
        let name = match (&memory.image, memory.parent()) {
            (Some(_), _) => "image",
            (None, Some(_)) => "sub-buffer",
            (None, None) if memory.is_shared() => "shared allocation",
            (None, None) => "buffer",
        };
        (name, if memory.parent().is_some() { overhead } else { memory.bytes() })
    } else if let Some(program) = any.downcast_ref::<Program>() {
        let binary_bytes = program.build_for(0).binary.map_or(0, |binary| binary.binary().len());
        (kind.name(), overhead + program.origin_bytes() + binary_bytes)
    } else if any.downcast_ref::<Event>().is_some_and(|event| event.command().is_none()) {
        (USER_EVENT, overhead)
    } else {
        (if kind == Kind::Device { "sub-device" } else { kind.name() }, overhead)
    };
    (name, bytes as u64)
}

#[inline]
pub(crate) fn created(handle: Handle, kind: Kind) {
    if is_on() {
        record_creation(handle, kind);
    }
}

#[cold]
fn record_creation(handle: Handle, kind: Kind) {
    let Some(object) = crate::handles::any(handle) else { return };
    // The root device is the driver's own.
    let holds = object.holds();
    if kind != Kind::Device || !holds.is_empty() {
        let ((name, bytes), site) = (describe(&*object, kind), here());
        let growth = ledger().create(handle, Description { kind, name, bytes, holds }, site);
        reports::watch();
        growth.inspect(|growth| warn(text::growth(growth)));
    }
}

/// A program has a binary now, or another.
pub(crate) fn rebuilt(program: &Program) {
    if is_on() {
        let (_, bytes) = describe(program, Kind::Program);
        ledger().resize(program.handle(), bytes);
    }
}

#[inline]
pub(crate) fn retained(handle: Handle) {
    record_call(|ledger, site| ledger.retain(handle, site));
}

#[inline]
pub(crate) fn released(handle: Handle) {
    record_call(|ledger, site| ledger.release(handle, site));
}

#[inline]
pub(crate) fn mapped(memory: Handle, address: usize) {
    record_call(|ledger, site| ledger.map(memory, address, site));
}

#[inline]
pub(crate) fn unmapped(memory: Handle, address: usize) {
    record(|ledger| ledger.unmap(memory, address));
}

#[inline]
pub(crate) fn user_event_set(event: Handle) {
    record(|ledger| ledger.set_user_event(event));
}

#[inline]
pub(crate) fn deleted(handle: Handle) {
    record(|ledger| ledger.delete(handle));
}

#[inline]
fn record(change: impl FnOnce(&mut Ledger)) {
    if is_on() {
        change(&mut ledger());
    }
}

#[inline]
fn record_call(change: impl FnOnce(&mut Ledger, SiteId)) {
    if is_on() {
        let site = here();
        change(&mut ledger(), site);
    }
}

/// For a handle that the application uses though it has released it: where it was made and released, if that is known.
/// The first such use at each call site is also reported on stderr.
pub fn history_of_released(handle: Handle) -> Option<String> {
    let used = is_on().then(here)?;
    let misuse = ledger().misuse(handle, used)?;
    if misuse.is_first {
        warn(text::misuse(&misuse));
    }
    Some(text::history(&misuse))
}

/// For a process that has not reached its exit. `None` if it has nothing of its own to report on.
pub(crate) fn text_so_far() -> Option<String> {
    (is_on() && !ledger().is_unused_copy).then(|| text::report(&Findings::gather(), "not released"))
}

pub(crate) fn report() {
    if ledger().is_unused_copy {
        return;
    }
    let findings = Findings::gather();
    warn(text::report(&findings, "never released"));
    if let LeakReport::Json(pattern) = &settings().leaks {
        let path = system::with_process_id(pattern);
        if let Err(error) = std::fs::write(&path, json::report(&findings)) {
            warn(format_args!("cannot write the leak report to {path:?}: {error}"));
        }
    }
}

/// A place in the application that has called the driver, for other reports.
#[derive(Clone)]
pub(crate) struct CallSite(Arc<Site>);

impl CallSite {
    pub(crate) fn here() -> Self {
        let site = here();
        Self(ledger().sites[site].clone())
    }

    pub(crate) fn text(&self) -> String {
        text::frame(&self.0.place().line)
    }

    pub(crate) fn json(&self) -> serde_json::Value {
        json::frame(&self.0.place().line)
    }
}
