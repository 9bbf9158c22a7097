//! Command queues, markers and barriers.

use ferrocl_runtime::work::NoWork;
use ferrocl_runtime::{Ordering, QueueMode};

use super::event;
use super::prelude::*;

pub(super) const PROPERTIES: cl_bitfield = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;

fn mode_of(properties: cl_command_queue_properties) -> Result<QueueMode> {
    require!(properties & !PROPERTIES == 0, CL_INVALID_VALUE, "{properties:#x} has bits that are no queue properties");
    let out_of_order = properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE != 0;
    Ok(QueueMode { out_of_order, profiling: properties & CL_QUEUE_PROFILING_ENABLE != 0 })
}

fn properties_of(mode: QueueMode) -> cl_command_queue_properties {
    let order = if mode.out_of_order { CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE } else { 0 };
    order | if mode.profiling { CL_QUEUE_PROFILING_ENABLE } else { 0 }
}

pub(crate) fn create(
    context: Id<Context>,
    device: Id<Device>,
    properties: cl_command_queue_properties,
) -> Result<Handle> {
    make(context, device, properties, Box::default())
}

fn make(
    context: Id<Context>,
    device: Id<Device>,
    properties: cl_command_queue_properties,
    list: Box<[u64]>,
) -> Result<Handle> {
    let (context, device) = (context.get()?, device.get()?);
    require!(context.has_device(&device), CL_INVALID_DEVICE, "the device is not one of the context's");
    Ok(publish(Queue::new(context, device, mode_of(properties)?, list)))
}

pub(crate) fn create_with_properties(
    context: Id<Context>,
    device: Id<Device>,
    list: Properties<cl_queue_properties>,
) -> Result<Handle> {
    let mut properties = None;
    for (name, value) in list.iter() {
        let is_new = name == cl_queue_properties::from(CL_QUEUE_PROPERTIES) && properties.replace(value).is_none();
        require!(is_new, CL_INVALID_VALUE, "the queue property {name:#x} is unknown or given twice");
        require!(value & CL_QUEUE_ON_DEVICE == 0, CL_INVALID_QUEUE_PROPERTIES, "there are no queues on the device");
    }
    make(context, device, properties.unwrap_or(0), list.copy())
}

pub(crate) fn get_info(id: Id<Queue>, name: cl_command_queue_info, query: Query) -> Result {
    let queue = id.get()?;
    match name {
        CL_QUEUE_CONTEXT => query.value(queue.context.handle()),
        CL_QUEUE_DEVICE => query.value(queue.device.handle()),
        CL_QUEUE_REFERENCE_COUNT => query.value::<cl_uint>(id.references()?),
        CL_QUEUE_PROPERTIES => query.value::<cl_bitfield>(properties_of(queue.mode())),
        _ if !settings().is_later() => query.unknown(name),
        CL_QUEUE_PROPERTIES_ARRAY => query.list(queue.properties.iter().copied()),
        CL_QUEUE_DEVICE_DEFAULT => query.value(Handle::default()),
        CL_QUEUE_SIZE => Err(error!(CL_INVALID_COMMAND_QUEUE, "only a queue on the device has a size")),
        _ => query.unknown(name),
    }
}

pub(crate) fn set_property(
    queue: Id<Queue>,
    properties: cl_command_queue_properties,
    enable: bool,
    old_properties: Out<cl_command_queue_properties>,
) -> Result {
    let queue = queue.get()?;
    mode_of(properties)?;
    let old = properties_of(queue.mode());
    queue.set_mode(mode_of(if enable { old | properties } else { old & !properties })?);
    old_properties.write(old);
    Ok(())
}

pub(crate) fn flush(queue: Id<Queue>) -> Result {
    queue.get().map(|queue| queue.flush())
}

pub(crate) fn finish(queue: Id<Queue>) -> Result {
    Ok(queue.get()?.finish()?)
}

pub(crate) fn marker_with_wait_list(queue: Id<Queue>, waits: List<Id<Event>>, event: Out<Handle>) -> Result {
    let mut command = Command::new(queue, waits, event)?;
    command.ordering = Ordering::Marker;
    command.enqueue(CL_COMMAND_MARKER, false, NoWork::default())
}

pub(crate) fn barrier_with_wait_list(queue: Id<Queue>, waits: List<Id<Event>>, event: Out<Handle>) -> Result {
    let mut command = Command::new(queue, waits, event)?;
    command.ordering = Ordering::Barrier;
    command.enqueue(CL_COMMAND_BARRIER, false, NoWork::default())
}

pub(crate) fn marker(queue: Id<Queue>, event: Out<Handle>) -> Result {
    queue.get()?;
    require!(!event.is_null(), CL_INVALID_VALUE, "a marker needs an event");
    marker_with_wait_list(queue, List::NONE, event)
}

pub(crate) fn barrier(queue: Id<Queue>) -> Result {
    barrier_with_wait_list(queue, List::NONE, Out::NULL)
}

pub(crate) fn wait_for_events(queue: Id<Queue>, events: List<Id<Event>>) -> Result {
    queue.get()?;
    event::list(events)?;
    barrier_with_wait_list(queue, events, Out::NULL)
}
