//! A kernel can follow pointers to any allocation, so one that is freed outlasts the launches that were enqueued before.

use std::sync::{Arc, Mutex, OnceLock, Weak};

use crate::{Memory, sync};

/// Shared by the launches between two calls that free something.
#[derive(Default)]
pub(crate) struct Epoch {
    /// What was freed at its end.
    freed: Mutex<Vec<Arc<Memory>>>,
    next: OnceLock<Arc<Epoch>>,
}

/// A line of them is not dropped by recursion.
impl Drop for Epoch {
    fn drop(&mut self) {
        let mut next = self.next.take();
        while let Some(mut epoch) = next.and_then(Arc::into_inner) {
            next = epoch.next.take();
        }
    }
}

/// Each method also gives the epoch that it has looked at, to be dropped once no lock is held.
#[derive(Default)]
pub(super) struct Users(Weak<Epoch>);

impl Users {
    pub fn enter(&mut self) -> (Arc<Epoch>, Option<Arc<Epoch>>) {
        let last = self.0.upgrade();
        let open = last.clone().filter(|last| sync::lock(&last.freed).is_empty());
        let current = open.unwrap_or_else(|| {
            last.as_ref().map_or_else(Arc::default, |last| last.next.get_or_init(Arc::default).clone())
        });
        self.0 = Arc::downgrade(&current);
        (current, last)
    }

    pub fn outlast(&self, memory: &Arc<Memory>) -> Option<Arc<Epoch>> {
        self.0.upgrade().inspect(|epoch| sync::lock(&epoch.freed).push(memory.clone()))
    }
}
