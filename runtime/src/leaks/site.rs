//! The places in the application that call the driver. Each is looked up in the debug information only to be shown.

use std::backtrace::Backtrace;
use std::ops::Index;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;
use system::Frame;
use system::fork_gate;

const CALLERS_SHOWN: usize = 3;

pub(super) type SiteId = u32;

/// What tells call sites apart.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Stack {
    addresses: Vec<usize>,
    /// In Python, every line has the same addresses.
    script: Vec<Frame>,
}

impl Stack {
    pub(super) fn here(depth: usize) -> Self {
        let addresses = {
            let _no_fork = fork_gate::hold_in_turn();
            system::return_addresses(depth)
        };
        let most = depth.min(1 + CALLERS_SHOWN);
        Self { script: super::python::python_frames(&addresses, |frame| !is_wrapper(frame), most), addresses }
    }
}

pub(super) struct Site {
    script: Vec<Frame>,
    backtrace: Backtrace,
    place: OnceLock<CallChain>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct CallChain {
    /// The innermost frame that is no binding's or standard library's.
    pub(super) line: Frame,
    pub(super) callers: Vec<Frame>,
}

impl Site {
    pub(super) fn here(stack: &Stack) -> Self {
        let _no_fork = fork_gate::hold_in_turn();
        Self { script: stack.script.clone(), backtrace: Backtrace::force_capture(), place: OnceLock::new() }
    }

    /// Slow the first time.
    pub(super) fn place(&self) -> &CallChain {
        let _no_fork = self.place.get().is_none().then(fork_gate::hold_in_turn);
        self.place.get_or_init(|| {
            let mut frames = system::application_frames(&self.backtrace);
            if let Some(main) = frames.iter().position(|frame| frame.function.as_deref() == Some("main")) {
                frames.truncate(main + 1);
            }
            if !frames.iter().all(is_wrapper) {
                frames.retain(|frame| !is_wrapper(frame));
            }
            if !self.script.is_empty() {
                // An extension module's own lines stay, where it has any.
                frames.truncate(frames.iter().take_while(|frame| frame.source.is_some()).count().min(1));
                frames.extend_from_slice(&self.script);
            }
            let mut frames = frames.into_iter();
            CallChain { line: frames.next().unwrap_or_default(), callers: frames.take(CALLERS_SHOWN).collect() }
        })
    }
}

fn is_wrapper(frame: &Frame) -> bool {
    const FILES: [&str; 8] = [
        "/CL/",
        "/usr/include/",
        "/include/c++/",
        "/include/sycl/",
        "/rustc/",
        "/.cargo/registry/",
        "-packages/pyopencl/",
        "pyopencl invoker for",
    ];
    const NAMESPACES: [&str; 4] = ["cl::", "std::", "boost::compute::", "sycl::"];
    /// The SYCL runtime.
    const LIBRARIES: [&str; 3] = ["/libsycl.", "/libur_adapter_", "/libur_loader."];
    let has = |path: &str, parts: &[&str]| {
        let path = path.replace('\\', "/");
        parts.iter().any(|part| path.contains(part))
    };
    match (&frame.source, &frame.function) {
        (Some((file, _)), _) => has(file, &FILES),
        _ if frame.binary.as_ref().is_some_and(|(file, _)| has(file, &LIBRARIES)) => true,
        (None, Some(function)) => NAMESPACES.iter().any(|namespace| function.starts_with(namespace)),
        (None, None) => false,
    }
}

#[derive(Default)]
pub(super) struct Sites {
    sites: Vec<Arc<Site>>,
    by_stack: FxHashMap<Stack, SiteId>,
}

impl Sites {
    pub(super) fn len(&self) -> usize {
        self.sites.len()
    }

    pub(super) fn find(&self, stack: &Stack) -> Option<SiteId> {
        self.by_stack.get(stack).copied()
    }

    pub(super) fn add(&mut self, stack: Stack, site: Arc<Site>) -> SiteId {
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
