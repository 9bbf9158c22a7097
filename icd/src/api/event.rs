//! Events.

use ferrocl_runtime::Status;

use super::command::Events;
use super::prelude::*;
use crate::abi::EventCallback;

pub(crate) fn create_user_event(context: Id<Context>) -> Result<Handle> {
    Ok(publish(Event::user(context.get()?)))
}

pub(crate) fn set_user_event_status(event: Id<Event>, status: cl_int) -> Result {
    let event = event.get()?;
    require!(event.command().is_none(), CL_INVALID_EVENT, "the event is a command's, not a user event");
    require!(Status(status).is_final(), CL_INVALID_VALUE, "the status {status} is neither CL_COMPLETE nor negative");
    require!(event.set(Status(status)), CL_INVALID_OPERATION, "the user event has been set before");
    Ok(())
}

/// The events of a list that must have some, all of one context.
pub(super) fn list(ids: List<Id<Event>>) -> Result<Events> {
    require!(ids.has_entries(), CL_INVALID_VALUE, "the list of events is null or has a length of 0");
    let mut events = Events::new();
    for id in ids.iter() {
        let event = id.get()?;
        let same_context = events.first().is_none_or(|first| Arc::ptr_eq(first.context(), event.context()));
        require!(same_context, CL_INVALID_CONTEXT, "the events belong to different contexts");
        events.push(event);
    }
    Ok(events)
}

pub(crate) fn wait(ids: List<Id<Event>>) -> Result {
    let wait_for_all = || {
        let events = list(ids)?;
        let worst = events.iter().map(|event| event.wait()).min().unwrap_or(Status::COMPLETE);
        // Every queue is asked, since this call reports the losses of them all.
        let nothing_lost = events.iter().map(|event| event.check_nothing_lost()).fold(Ok(()), std::result::Result::and);
        require!(
            !worst.is_failure(),
            CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
            "an event has the status {}",
            worst.0
        );
        Ok(nothing_lost?)
    };
    wait_for_all().map_err(|error| error.about(ids.get(0).map(|id| id.0).unwrap_or_default()))
}

pub(crate) fn set_callback(id: Id<Event>, status: cl_int, callback: Option<EventCallback>, data: Address) -> Result {
    let event = id.get()?;
    let callback = callback.ok_or_else(|| error!(CL_INVALID_VALUE, "the callback is null"))?;
    require!(
        matches!(status, CL_SUBMITTED | CL_RUNNING | CL_COMPLETE),
        CL_INVALID_VALUE,
        "no callback can wait for the status {status}"
    );
    Ok(event.on_status(Status(status), move |reached| callback.call(id.0, reached.0, data))?)
}

pub(crate) fn get_info(id: Id<Event>, name: cl_event_info, query: Query) -> Result {
    let event = id.get()?;
    let (queue, command_type) = event.command().map(|(queue, command_type)| (queue.handle(), command_type)).unzip();
    match name {
        CL_EVENT_COMMAND_QUEUE => query.value(queue.unwrap_or_default()),
        CL_EVENT_CONTEXT => query.value(event.context().handle()),
        CL_EVENT_COMMAND_TYPE => query.value::<cl_uint>(command_type.unwrap_or(CL_COMMAND_USER)),
        CL_EVENT_COMMAND_EXECUTION_STATUS => query.value::<cl_int>(event.poll().0),
        CL_EVENT_REFERENCE_COUNT => query.value::<cl_uint>(id.references()?),
        _ => query.unknown(name),
    }
}

pub(crate) fn get_profiling_info(event: Id<Event>, name: cl_profiling_info, query: Query) -> Result {
    let [queued, submitted, started, ended] = event.get()?.times().ok_or_else(|| {
        error!(
            CL_PROFILING_INFO_NOT_AVAILABLE,
            "only a complete command of a queue with CL_QUEUE_PROFILING_ENABLE has times"
        )
    })?;
    match name {
        CL_PROFILING_COMMAND_QUEUED => query.value::<cl_ulong>(queued),
        CL_PROFILING_COMMAND_SUBMIT => query.value::<cl_ulong>(submitted),
        CL_PROFILING_COMMAND_START => query.value::<cl_ulong>(started),
        CL_PROFILING_COMMAND_COMPLETE if settings().is_later() => query.value::<cl_ulong>(ended),
        CL_PROFILING_COMMAND_END => query.value::<cl_ulong>(ended),
        _ => query.unknown(name),
    }
}
