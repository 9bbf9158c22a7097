//! Shared virtual memory. An allocation is a memory object that the application knows only by its addresses.
//!
//! The host and the device have one memory, so every kind of sharing is the same, and any other address is usable too.

mod freed;
mod users;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use clc_backend::Standing;
use system::fork_gate::{self, Lazy};

use self::freed::Freed;
pub(crate) use self::users::Epoch;
use self::users::Users;
use crate::handles::{self, Kind, Object};
use crate::leaks::CallSite;
use crate::memory::Storage;
use crate::{
    ALIGNMENT, Backing, Context, Device, Memory, MemoryFlags, OutOfMemory, mistakes, scheduler, settings, sync,
};

/// While accesses are checked, so many bytes after an allocation are nobody's.
const GUARD_BYTES: usize = 128;

/// What the application has said of an allocation, for the queries.
#[derive(Clone, Default)]
pub struct Purpose {
    pub kind: u32,
    pub device: Option<Arc<Device>>,
}

#[derive(Clone)]
pub struct Allocation {
    pub memory: Arc<Memory>,
    pub purpose: Purpose,
    storage: Arc<Storage>,
    /// While there are checks.
    site: Option<CallSite>,
}

#[derive(Default)]
struct State {
    live: BTreeMap<usize, Allocation>,
    freed: Freed,
    users: Users,
}

/// Drop no memory object in `work`: that may call the application.
fn with_state<T>(work: impl FnOnce(&mut State) -> T) -> T {
    static STATE: Lazy<Mutex<State>> = Lazy::new(Mutex::default);
    let _no_fork = fork_gate::hold();
    work(&mut sync::lock(&STATE))
}

fn checked_site() -> Option<CallSite> {
    settings().code.checks.in_kernels().then(CallSite::here)
}

/// The bytes are zero. `align` is a power of two, or 0.
pub fn allocate(
    context: Arc<Context>,
    flags: MemoryFlags,
    bytes: usize,
    align: usize,
    purpose: Purpose,
) -> Result<usize, OutOfMemory> {
    let (site, align) = (checked_site(), align.max(ALIGNMENT));
    let spare = align - ALIGNMENT + if site.is_some() { GUARD_BYTES } else { 0 };
    let storage = Arc::new(Storage::new(bytes + spare, false)?);
    let address = storage.address.next_multiple_of(align);
    let memory = Memory::new(context, flags, Backing::shared(storage.clone(), address, bytes), None);
    handles::publish(memory.clone());
    with_state(|state| state.live.insert(address, Allocation { memory, purpose, storage, site }));
    Ok(address)
}

impl State {
    /// The last that starts at or before an address, and the address's offset from that.
    fn before(&self, address: usize) -> Option<(&Allocation, usize)> {
        self.live.range(..=address).next_back().map(|(start, allocation)| (allocation, address - start))
    }

    /// The same, if the address lies in it.
    fn around(&self, address: usize) -> Option<(&Allocation, usize)> {
        self.before(address).filter(|(found, offset)| *offset < found.memory.bytes())
    }
}

/// The allocation that an address lies in.
pub fn find(address: usize) -> Option<Allocation> {
    with_state(|state| state.around(address).map(|(found, _)| found.clone()))
}

/// False unless an allocation of the context starts there. Commands that may use it keep its bytes.
pub fn free(context: &Arc<Context>, address: usize) -> bool {
    let site = checked_site();
    let taken = with_state(|state| {
        state.live.get(&address).filter(|found| Arc::ptr_eq(&found.memory.context, context))?;
        let allocation = state.live.remove(&address)?;
        site.into_iter().for_each(|site| state.freed.add(&allocation, site));
        Some((state.users.outlast(&allocation.memory), allocation))
    });
    taken.is_some_and(|(_epoch, allocation)| handles::release(allocation.memory.handle(), Kind::Memory).is_ok())
}

/// As `free`, and waits for the commands that may use the allocation.
pub fn free_and_wait(context: &Arc<Context>, address: usize) -> bool {
    let Some(found) = find(address).map(|found| found.memory) else { return false };
    let (memory, handle) = (Arc::downgrade(&found), found.handle());
    drop(found);
    let is_freed = free(context, address);
    if is_freed {
        scheduler::wait_while(|| memory.strong_count() > 0);
        mistakes::learn_of_users(handle, "freeing shared memory");
    }
    is_freed
}

/// Nothing that is freed from now on is deleted while this lives.
pub(crate) fn enter() -> Arc<Epoch> {
    with_state(|state| state.users.enter()).0
}

/// Whether the checks know that an address has been freed. If so, they report its use by this call.
pub fn is_freed(address: usize, call: &str) -> bool {
    let found = settings().code.checks.in_kernels().then(|| with_state(|state| state.freed.find(address))).flatten();
    found.inspect(|found| found.report_use(call)).is_some()
}

/// An address's offset in its allocation, and where that was made.
pub(crate) fn origin_of(address: usize) -> Option<(u64, String)> {
    let (offset, site) = with_state(|state| {
        let (found, offset) = state.around(address)?;
        Some((offset, found.site.clone()?))
    })?;
    Some((offset as u64, format!("allocated in {}", site.text())))
}

pub(crate) fn standing_of(address: usize, bytes: usize, may_be_anywhere: bool) -> Standing {
    let near = |(found, offset): (&Allocation, usize)| {
        (offset < found.memory.bytes() + GUARD_BYTES).then(|| offset + bytes <= found.memory.bytes())
    };
    let is_mapped = |address: usize| {
        let mut byte = 0_u8;
        // SAFETY: the target is this one byte.
        unsafe { system::copy_if_mapped(address, (&raw mut byte).expose_provenance(), 1) }
    };
    match with_state(|state| (state.before(address).and_then(near), state.freed.find(address))) {
        (Some(true), _) => Standing::Usable,
        (_, Some(freed)) => Standing::Freed { offset: (address - freed.start) as u64, history: freed.history() },
        (None, _) if may_be_anywhere && is_mapped(address) && is_mapped(address + bytes - 1) => Standing::Usable,
        _ => Standing::Unknown,
    }
}
