//! Waiting for whichever commands hold something.

use super::waiting::Waiter;
use super::{Helper, crowding, lock, unlock};
use crate::sync;

/// Waits until it is not held, or until the commands so far have ended. Those that are gated are left out, and a callback
/// does not wait, as either could need the caller to go on.
pub(crate) fn wait_while(is_held: impl Fn() -> bool) {
    if !is_held() || sync::in_callback() || system::threads_are_gone() {
        return;
    }
    let (mut state, mut waiter) = (lock(), Waiter::default());
    let commands = Vec::from_iter(state.graph.nodes.iter().filter(|(_, node)| !node.is_gated()).map(|(key, _)| key));
    for command in commands {
        while is_held() && state.graph.nodes.contains_key(command) {
            state = waiter.step(state, None, crowding::sleep);
        }
    }
    unlock(state, Helper::Likely);
}
