//! A context: some devices, and where to report errors. It owns nothing that is made in it.

use std::sync::Arc;

use crate::handles::{Handle, Identity, Kind, Object};
use crate::object_lock::{INNER, ObjectLock};
use crate::{Device, Devices, profile, reports, sync};

/// Takes the reason for an error.
pub type Notify = Box<dyn Fn(&str) + Send + Sync>;

pub struct Context {
    identity: Identity,
    devices: Devices,
    properties: Vec<isize>,
    notify: Option<Notify>,
    destructors: ObjectLock<Vec<Box<dyn FnOnce() + Send>>>,
}

impl Context {
    /// `properties` are kept for the queries.
    pub fn new(devices: Devices, properties: Vec<isize>, notify: Option<Notify>) -> Arc<Self> {
        // Before the application can pin the thread that will launch.
        system::Affinity::at_first();
        profile::start();
        reports::watch();
        Arc::new(Self {
            identity: Identity::default(),
            devices,
            properties,
            notify,
            destructors: INNER.protect(Vec::new()),
        })
    }

    pub fn devices(&self) -> &Devices {
        &self.devices
    }

    pub fn has_device(&self, device: &Arc<Device>) -> bool {
        self.devices.index_of(device).is_some()
    }

    pub fn properties(&self) -> &[isize] {
        &self.properties
    }

    /// Destructors run newest first, on the thread that lets go of the context last.
    pub fn add_destructor(&self, destructor: Box<dyn FnOnce() + Send>) {
        self.destructors.lock().push(destructor);
    }

    /// Tells the application of an error. Call it with no lock held.
    pub fn report(&self, reason: &str) {
        thread_local! {
            static REPORTING: std::cell::Cell<bool> = const { std::cell::Cell::new(false) };
        }
        // An error in the callback's own calls would otherwise recurse without end.
        if let Some(notify) = &self.notify
            && !REPORTING.replace(true)
        {
            sync::as_callback(|| notify(reason));
            REPORTING.set(false);
        }
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        while let Some(destructor) = self.destructors.get_mut().pop() {
            sync::as_callback(destructor);
        }
    }
}

impl Object for Context {
    fn kind() -> Kind {
        Kind::Context
    }

    fn identity(&self) -> &Identity {
        &self.identity
    }

    fn owner(&self) -> Option<&Arc<Context>> {
        None
    }

    fn holds(&self) -> Vec<Handle> {
        self.devices.iter().map(|device| device.handle()).collect()
    }
}
