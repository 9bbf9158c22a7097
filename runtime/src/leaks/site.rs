//! The places in the application that call the driver. Each is looked up in the debug information only to be shown.

use std::backtrace::Backtrace;
use std::ops::Index;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use crate::system::{self, Frame};

const CALLERS_SHOWN: usize = 3;

pub(super) type SiteId = u32;

pub(super) struct Site {
    backtrace: Backtrace,
    place: OnceLock<Place>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place {
    /// The innermost frame that is no binding's or standard library's.
    pub(super) line: Frame,
    pub(super) callers: Vec<Frame>,
}

impl Site {
    pub(super) fn here() -> Self {
        Self { backtrace: Backtrace::force_capture(), place: OnceLock::new() }
    }

    /// Slow the first time.
    pub(super) fn place(&self) -> &Place {
        self.place.get_or_init(|| {
            let mut frames = system::application_frames(&self.backtrace);
            if let Some(main) = frames.iter().position(|frame| frame.function.as_deref() == Some("main")) {
                frames.truncate(main + 1);
            }
            if !frames.iter().all(is_wrapper) {
                frames.retain(|frame| !is_wrapper(frame));
            }
            let mut frames = frames.into_iter();
            Place { line: frames.next().unwrap_or_default(), callers: frames.take(CALLERS_SHOWN).collect() }
        })
    }
}

fn is_wrapper(frame: &Frame) -> bool {
    const FOLDERS: [&str; 4] = ["/CL/", "/usr/include/", "/rustc/", "/.cargo/registry/"];
    const NAMESPACES: [&str; 3] = ["cl::", "std::", "boost::compute::"];
    match (&frame.source, &frame.function) {
        (Some((file, _)), _) => FOLDERS.iter().any(|folder| file.contains(folder)),
        (None, Some(function)) => NAMESPACES.iter().any(|namespace| function.starts_with(namespace)),
        (None, None) => false,
    }
}

#[derive(Default)]
pub(super) struct Sites {
    sites: Vec<Arc<Site>>,
    by_stack: FxHashMap<Vec<usize>, SiteId>,
}

impl Sites {
    pub(super) fn len(&self) -> usize {
        self.sites.len()
    }

    pub(super) fn find(&self, stack: &[usize]) -> Option<SiteId> {
        self.by_stack.get(stack).copied()
    }

    pub(super) fn add(&mut self, stack: Vec<usize>, site: Arc<Site>) -> SiteId {
        *self.by_stack.entry(stack).or_insert_with(|| {
            self.sites.push(site);
            self.sites.len() as SiteId - 1
        })
    }
}

impl Index<SiteId> for Sites {
    type Output = Arc<Site>;

    fn index(&self, id: SiteId) -> &Arc<Site> {
        &self.sites[id as usize]
    }
}
