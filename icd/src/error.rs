//! An error code with its reason in words.

use std::fmt;

use ferrocl_runtime::handles::{self, Handle, Invalid, Kind};
use ferrocl_runtime::{NoThread, OutOfMemory, QueueError, settings, warn};
use opencl_sys::*;

pub(crate) type Result<T = ()> = std::result::Result<T, Error>;

pub(crate) struct Error(Box<Details>);

struct Details {
    code: cl_int,
    name: &'static str,
    reason: String,
    subject: Option<Handle>,
    created: Option<Handle>,
}

/// `error!(CL_INVALID_VALUE, "format", ...)`.
macro_rules! error {
    ($code:ident, $($reason:tt)+) => {
        $crate::error::Error::new(opencl_sys::$code, stringify!($code), format_args!($($reason)+))
    };
}

/// `require!(condition, CL_INVALID_VALUE, "format", ...)` returns the error unless the condition holds.
macro_rules! require {
    ($condition:expr, $($error:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::error::error!($($error)+));
        }
    };
}

pub(crate) use {error, require};

impl Error {
    #[cold]
    pub(crate) fn new(code: cl_int, name: &'static str, reason: fmt::Arguments) -> Self {
        Self(Box::new(Details { code, name, reason: reason.to_string(), subject: None, created: None }))
    }

    #[cold]
    pub(crate) fn of_handle(handle: Handle, kind: Kind, invalid: Invalid) -> Self {
        let (name, address) = (kind.name(), handle.0);
        let reason = match invalid {
            Invalid::Unknown if address == 0 => format!("the {name} is null"),
            Invalid::Unknown => format!("{address:#x} is no {name} of this platform"),
            Invalid::Deleted => format!("the {name} {address:#x} has been released and deleted{}", history(handle)),
            Invalid::OverReleased => {
                format!("the {name} {address:#x} has been released more often than retained{}", history(handle))
            }
            Invalid::OtherKind(other) => format!("{address:#x} is no {name}: its type is {}", other.name()),
            Invalid::TooManyReferences => return error!(CL_OUT_OF_RESOURCES, "the {name} has too many references"),
        };
        match kind {
            Kind::Device => error!(CL_INVALID_DEVICE, "{reason}"),
            Kind::Context => error!(CL_INVALID_CONTEXT, "{reason}"),
            Kind::Queue => error!(CL_INVALID_COMMAND_QUEUE, "{reason}"),
            Kind::Memory => error!(CL_INVALID_MEM_OBJECT, "{reason}"),
            Kind::Sampler => error!(CL_INVALID_SAMPLER, "{reason}"),
            Kind::Program => error!(CL_INVALID_PROGRAM, "{reason}"),
            Kind::Kernel => error!(CL_INVALID_KERNEL, "{reason}"),
            Kind::Event => error!(CL_INVALID_EVENT, "{reason}"),
        }
    }

    pub(crate) fn code(&self) -> cl_int {
        self.0.code
    }

    pub(crate) fn reason(&self) -> &str {
        &self.0.reason
    }

    /// Names the object whose context is told, where that is not the call's first argument.
    pub(crate) fn about(mut self, subject: Handle) -> Self {
        self.0.subject = Some(subject);
        self
    }

    /// The call returns this object in spite of the error.
    pub(crate) fn with_created(mut self, created: Handle) -> Self {
        self.0.created = Some(created);
        self
    }

    pub(crate) fn created(&self) -> Handle {
        self.0.created.unwrap_or_default()
    }

    pub(crate) fn message(&self, call: &str) -> String {
        format!("{call}: {}: {}", self.0.name, self.0.reason)
    }

    /// Gives the reason to the log and to the context's callback, and returns the code.
    #[cold]
    pub(crate) fn report(&self, call: &str, first_argument: Handle) -> cl_int {
        let message = self.message(call);
        if settings().log {
            warn(&message);
        }
        if let Some(context) = handles::context_of(self.0.subject.unwrap_or(first_argument)) {
            context.report(&message);
        }
        self.0.code
    }
}

/// Where a released object was created and released, as an addition to a reason. Empty unless leaks are tracked.
pub(crate) fn history(handle: Handle) -> String {
    ferrocl_runtime::history_of_released(handle).map(|history| format!(" ({history})")).unwrap_or_default()
}

impl From<NoThread> for Error {
    fn from(_: NoThread) -> Self {
        error!(CL_OUT_OF_RESOURCES, "the system refused to start a thread")
    }
}

impl From<OutOfMemory> for Error {
    fn from(_: OutOfMemory) -> Self {
        let in_use = ferrocl_runtime::allocated_bytes();
        error!(CL_MEM_OBJECT_ALLOCATION_FAILURE, "there is not enough memory; live memory objects have {in_use} bytes")
    }
}

impl From<QueueError> for Error {
    fn from(error: QueueError) -> Self {
        match error {
            QueueError::NoThread => NoThread.into(),
            QueueError::DependencyFailed => {
                error!(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "an event in the wait list has failed")
            }
            QueueError::CommandLost => error!(CL_OUT_OF_RESOURCES, "a command of this queue could not be run"),
        }
    }
}
