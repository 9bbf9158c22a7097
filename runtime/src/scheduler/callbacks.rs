//! Event callbacks. They run one at a time on a thread of their own, with no lock held, so they never nest.

use std::sync::{Arc, Condvar, PoisonError};
use std::thread::JoinHandle;
use std::time::Duration;

use super::{Helper, NoThread, lock, unlock};
use crate::settings::thread_count;
use crate::{Event, Status, sync};

const STACK_BYTES: usize = 8 << 20;
/// With this many callbacks due, a thread that adds another pauses. It cannot wait, as they may need its locks.
const CROWD: usize = 4096;
const PAUSE: Duration = Duration::from_micros(100);

pub(super) static DUE: Condvar = Condvar::new();

pub(crate) struct Callback {
    pub(crate) event: Arc<Event>,
    pub(crate) status: Status,
    pub(crate) function: Box<dyn FnOnce(Status) + Send>,
}

#[derive(Default)]
pub(super) struct CallbackThread {
    thread: Option<JoinHandle<()>>,
    is_asleep: bool,
}

impl CallbackThread {
    fn start(&mut self) -> Result<(), NoThread> {
        if self.thread.is_none() {
            let processors = system::Affinity::for_threads(thread_count());
            self.thread =
                Some(system::spawn_thread("ferrocl-events", STACK_BYTES, processors, serve).map_err(|_| NoThread)?);
        }
        Ok(())
    }

    /// Sees that the thread exists, and says whether it has to be woken.
    pub(super) fn rouse(&mut self) -> bool {
        self.start().is_ok() && std::mem::take(&mut self.is_asleep)
    }

    pub(super) fn is_busy(&self) -> bool {
        self.thread.is_some() && !self.is_asleep
    }

    /// Unless the thread is busy, tells it to end and returns it to be joined. It starts again when needed.
    pub(super) fn stop(&mut self) -> Option<JoinHandle<()>> {
        DUE.notify_all();
        self.thread.take_if(|_| std::mem::take(&mut self.is_asleep))
    }
}

pub(crate) fn add_callback(callback: Callback) -> Result<(), NoThread> {
    let mut state = lock();
    state.callback_thread.start()?;
    let graph = &mut state.graph;
    let pending = callback.event.signal().filter(|signal| signal.status() > callback.status);
    match pending.and_then(|signal| graph.nodes.get_mut(signal.key)) {
        Some(node) => node.callbacks.push(callback),
        None => graph.due_callbacks.push_back(callback),
    }
    let is_crowded = graph.due_callbacks.len() > CROWD;
    unlock(state, Helper::Likely);
    if is_crowded && !sync::in_callback() {
        std::thread::sleep(PAUSE);
    }
    Ok(())
}

fn serve() {
    let me = std::thread::current().id();
    let mut state = lock();
    while state.callback_thread.thread.as_ref().is_some_and(|thread| thread.thread().id() == me) {
        let next = state.graph.due_callbacks.pop_front();
        state.callback_thread.is_asleep = next.is_none();
        state = match next {
            Some(Callback { event, status, function }) => {
                drop(state);
                let reached = Some(event.status()).filter(|actual| actual.is_failure()).unwrap_or(status);
                sync::as_callback(|| function(reached));
                drop(event);
                lock()
            }
            None => DUE.wait(state).unwrap_or_else(PoisonError::into_inner),
        };
    }
}
