//! Zeroed memory straight from the system, which gets it back on drop.

use memmap2::{Advice, MmapOptions, MmapRaw};

const HUGE_PAGE: usize = 2 << 20;

pub(crate) struct Pages {
    mapping: MmapRaw,
    /// Where the usable part starts.
    skipped: usize,
}

impl Pages {
    pub(crate) fn new(bytes: usize) -> Option<Self> {
        Some(Self { mapping: MmapOptions::new().len(bytes).map_anon().ok()?.into(), skipped: 0 })
    }

    /// For memory that is likely to be touched all over, which a fault for each small page would make slow. It takes
    /// huge pages where they would be at least half used, and if there is no such place, all its small pages at once.
    pub(crate) fn for_bulk(bytes: usize) -> Option<Self> {
        let huge_bytes = bytes.checked_add(HUGE_PAGE / 2)? / HUGE_PAGE * HUGE_PAGE;
        if huge_bytes == 0 {
            return Some(Self {
                mapping: MmapOptions::new().len(bytes).populate().map_anon().ok()?.into(),
                skipped: 0,
            });
        }
        let mut pages = Self::new(bytes.max(huge_bytes).checked_add(HUGE_PAGE)?)?;
        pages.skipped = pages.address().wrapping_neg() % HUGE_PAGE;
        // Small pages serve too, where the system has no huge ones.
        let _ = pages.mapping.advise_range(Advice::HugePage, pages.skipped, huge_bytes);
        Some(pages)
    }

    pub(crate) fn address(&self) -> usize {
        self.mapping.as_mut_ptr().expose_provenance() + self.skipped
    }

    pub(crate) fn bytes(&self) -> usize {
        self.mapping.len() - self.skipped
    }
}
