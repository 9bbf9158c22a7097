//! What has been followed of a launch so far. The parts of a non-uniform launch share it.

use std::cell::RefCell;

use super::Host;
use super::locks::Locks;
use super::planes::LaunchPlanes;

#[derive(Default)]
pub(super) struct Trail {
    pub planes: RefCell<Option<LaunchPlanes>>,
    pub locks: RefCell<Locks>,
}

impl Trail {
    /// Gives `run` a new one, and then tells the host which bytes were used.
    #[inline]
    pub fn of(host: &dyn Host, run: impl FnOnce(&Self)) {
        let mut trail = Self::default();
        run(&trail);
        trail.planes.get_mut().iter_mut().for_each(|planes| planes.report_footprints(host));
    }
}
