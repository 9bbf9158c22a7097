//! The application's memory, while a transfer that does not block owns it.
//!
//! Such a transfer works on a copy. The source of a write must still equal that when the application learns of the end. The
//! target of a read holds a poison pattern until then, and only then gets the result. The application may have freed the
//! memory too soon, so it is reached in a way that cannot fault.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use system::Pages;

use super::clock::{Clocks, Stamp};
use super::words::{Call, Kind, Mistake};
use crate::work::{Region, RegionLayout, Transfer};

/// As a float of any size it is a NaN, and as an address it is invalid.
const POISON: [u8; 2] = [0xf5, 0xff];
/// Past these, transfers use the application's memory unchecked.
const MOST_LOANS: usize = 1 << 10;
const MOST_BYTES: usize = 1 << 30;

/// The flags change only under the check's lock.
pub(super) struct Staging {
    copy: Pages,
    bytes: usize,
    host: Region,
    is_read: bool,
    has_run: AtomicBool,
    is_released: AtomicBool,
}

impl Staging {
    /// Each row of the application's memory, with the address of its copy.
    fn rows(&self) -> impl Iterator<Item = (Range<usize>, usize)> {
        self.host.rows().zip((self.copy.address()..).step_by(self.host.size[0]))
    }

    pub(super) fn has_run(&self) {
        self.has_run.store(true, Relaxed);
        self.deliver();
    }

    fn release(&self) {
        self.is_released.store(true, Relaxed);
        self.deliver();
    }

    fn deliver(&self) {
        if self.is_read && self.has_run.load(Relaxed) && self.is_released.load(Relaxed) {
            // SAFETY: the application gave these rows as the read's target.
            self.rows().for_each(|(row, copy)| _ = unsafe { system::copy_if_mapped(copy, row.start, row.len()) });
        }
    }

    /// The offset of the first byte that is not as it was left.
    fn first_change(&self) -> Option<usize> {
        let mut now = vec![0u8; self.host.size[0]];
        self.rows().find_map(|(row, copy)| {
            // SAFETY: the vector has a row's length.
            let is_mapped =
                unsafe { system::copy_if_mapped(row.start, now.as_mut_ptr().expose_provenance(), row.len()) };
            let before = |at: usize| match self.is_read {
                true => POISON[at % POISON.len()],
                // SAFETY: the copy has the row, and the write only reads it.
                false => unsafe { std::ptr::with_exposed_provenance::<u8>(copy + at).read() },
            };
            let at = (0..row.len()).find(|&at| !is_mapped || now[at] != before(at))?;
            Some(row.start + at - self.host.span().start)
        })
    }
}

struct Loan {
    staging: Arc<Staging>,
    call: Call,
    stamp: Arc<Stamp>,
}

impl Loan {
    /// `noticed` is the call in which it ends.
    fn end(self, noticed: Option<&Call>, mistakes: &mut Vec<Mistake>) {
        mistakes.extend(self.staging.first_change().map(|offset| Mistake {
            kind: Kind::HostMemoryChanged,
            calls: [(self.call.clone(), self.staging.is_read), (noticed.unwrap_or(&self.call).clone(), false)],
            offset,
        }));
        self.staging.release();
    }
}

#[derive(Default)]
pub(super) struct Lending {
    loans: Vec<Loan>,
    /// The application's memory that memory objects use.
    pub(super) shared: Vec<Range<usize>>,
    /// The targets of reads that write them directly, and are not known to have ended.
    being_filled: Vec<(Range<usize>, Arc<Stamp>)>,
}

impl Lending {
    pub(super) fn is_empty(&self) -> bool {
        self.loans.is_empty()
    }

    /// Has a transfer work on a copy, unless an earlier command is still to fill the same memory. `is_settled` knows of maps.
    pub(super) fn add(
        &mut self,
        transfer: &mut Transfer,
        call: &Call,
        stamp: &Arc<Stamp>,
        is_blocking: bool,
        is_settled: impl Fn(&Range<usize>) -> bool,
        mistakes: &mut Vec<Mistake>,
    ) -> Option<Arc<Staging>> {
        let is_read = transfer.to.owner().is_none();
        let side =
            Some(if is_read { &mut transfer.to } else { &mut transfer.from }).filter(|side| side.owner().is_none())?;
        let (host, span, bytes) = (side.clone(), side.span(), side.size.iter().product());
        let meets = |loan: &mut Loan| (is_read || loan.staging.is_read) && loan.staging.host.overlaps(&host);
        for loan in Vec::from_iter(self.loans.extract_if(.., meets)) {
            self.release(loan, call, mistakes);
        }
        let overlaps = |other: &Range<usize>| other.start < span.end && span.start < other.end;
        let is_own = !self.shared.iter().chain(self.being_filled.iter().map(|(bytes, _)| bytes)).any(overlaps)
            && is_settled(&span);
        let held: usize = self.loans.iter().map(|loan| loan.staging.bytes).sum();
        let has_room = self.loans.len() < MOST_LOANS && held + bytes <= MOST_BYTES;
        let Some(copy) = (!is_blocking && is_own && has_room).then(|| Pages::new(bytes)).flatten() else {
            if is_read {
                self.being_filled.retain(|(bytes, _)| *bytes != span);
                self.being_filled.push((span, stamp.clone()));
            }
            return None;
        };
        let [width, rows, _] = host.size;
        let dense = RegionLayout { offset: 0, row_pitch: width, slice_pitch: width * rows };
        // SAFETY: the pages have all the region's bytes, and the work that holds the transfer holds them too.
        *side = unsafe { Region::of_application(copy.address(), dense, host.size) }?;
        let (has_run, is_released) = Default::default();
        let staging = Arc::new(Staging { copy, bytes, host, is_read, has_run, is_released });
        let poison = Vec::from_iter(POISON.into_iter().cycle().take(if is_read { width } else { 0 }));
        for (row, copy) in staging.rows() {
            let (from, to) = if is_read { (poison.as_ptr().expose_provenance(), row.start) } else { (row.start, copy) };
            // SAFETY: the target is the read's own, or the copy.
            unsafe { system::copy_if_mapped(from, to, width) };
        }
        self.loans.push(Loan { staging: staging.clone(), call: call.clone(), stamp: stamp.clone() });
        Some(staging)
    }

    /// Ends a loan early, as a later command needs the memory. A read then fills it as soon as it runs.
    fn release(&mut self, loan: Loan, call: &Call, mistakes: &mut Vec<Mistake>) {
        self.being_filled.extend(loan.staging.is_read.then(|| (loan.staging.host.span(), loan.stamp.clone())));
        loan.end(Some(call), mistakes);
    }

    /// For a native kernel, which may use any memory.
    pub(super) fn release_all(&mut self) {
        for loan in std::mem::take(&mut self.loans) {
            let call = loan.call.clone();
            self.release(loan, &call, &mut Vec::new());
        }
    }

    pub(super) fn return_known(&mut self, clocks: &Clocks, noticed: Option<&Call>, mistakes: &mut Vec<Mistake>) {
        self.being_filled.retain(|(_, stamp)| !clocks.is_known(stamp));
        self.loans.extract_if(.., |loan| clocks.is_known(&loan.stamp)).for_each(|loan| loan.end(noticed, mistakes));
    }
}
