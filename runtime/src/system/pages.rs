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

    /// Uses huge pages as far as whole ones fit, so it takes no more memory than `new` once it is all touched.
    pub(crate) fn huge(bytes: usize) -> Option<Self> {
        if bytes < HUGE_PAGE {
            return Self::new(bytes);
        }
        let mut pages = Self::new(bytes.checked_add(HUGE_PAGE)?)?;
        pages.skipped = pages.address().wrapping_neg() % HUGE_PAGE;
        // Small pages serve too, where the system has no huge ones.
        let _ = pages.mapping.advise_range(Advice::HugePage, pages.skipped, bytes - bytes % HUGE_PAGE);
        Some(pages)
    }

    pub(crate) fn address(&self) -> usize {
        self.mapping.as_mut_ptr().expose_provenance() + self.skipped
    }

    pub(crate) fn bytes(&self) -> usize {
        self.mapping.len() - self.skipped
    }
}
