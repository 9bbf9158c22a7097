//! Each thread's memory for a kernel's local and large private data.

use std::cell::Cell;

use system::Pages;

const SMALLEST: usize = 64 << 10;
/// A thread gives back anything larger after each launch.
const LARGEST_KEPT: usize = 16 << 20;

thread_local! {
    static KEPT: Cell<Option<Pages>> = const { Cell::new(None) };
}

/// Calls `user` with page-aligned memory of at least that size. `None` if the system has none.
pub(super) fn with_scratch(bytes: usize, user: impl FnOnce(*mut u8)) -> Option<()> {
    // A thread's own variables are gone by the time that it runs the application's exit handlers.
    let kept = KEPT.try_with(Cell::take).ok().flatten().filter(|pages| pages.bytes() >= bytes);
    let pages = kept.or_else(|| Pages::new(bytes.max(SMALLEST)))?;
    user(std::ptr::with_exposed_provenance_mut(pages.address()));
    if pages.bytes() <= LARGEST_KEPT {
        let _ = KEPT.try_with(|kept| kept.set(Some(pages)));
    }
    Some(())
}
