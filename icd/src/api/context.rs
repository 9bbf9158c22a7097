//! Contexts.

use ferrocl_runtime::Notify;

use super::prelude::*;
use super::{device, platform};
use crate::abi::ContextCallback;

pub(crate) fn create(
    properties: Properties<cl_context_properties>,
    devices: List<Id<Device>>,
    callback: Option<ContextCallback>,
    data: Address,
) -> Result<Handle> {
    create_for("clCreateContext", properties, device::list(devices), callback, data)
}

pub(crate) fn create_from_type(
    properties: Properties<cl_context_properties>,
    types: cl_device_type,
    callback: Option<ContextCallback>,
    data: Address,
) -> Result<Handle> {
    create_for(
        "clCreateContextFromType",
        properties,
        device::of_type(types).map(|device| Devices::from_iter([device.clone()])),
        callback,
        data,
    )
}

fn create_for(
    call: &str,
    properties: Properties<cl_context_properties>,
    devices: Result<Devices>,
    callback: Option<ContextCallback>,
    data: Address,
) -> Result<Handle> {
    require!(callback.is_some() || data.is_null(), CL_INVALID_VALUE, "there is user data but no callback");
    let notify = callback.map(|callback| Box::new(move |reason: &str| callback.call(reason, data)) as Notify);
    match check_properties(properties).and_then(|properties| Ok((properties, devices?))) {
        Ok((properties, devices)) => Ok(publish(Context::new(devices, properties, notify))),
        Err(error) => {
            notify.inspect(|notify| notify(&error.message(call)));
            Err(error)
        }
    }
}

/// Returns a copy of the list, with its final 0.
fn check_properties(properties: Properties<cl_context_properties>) -> Result<Vec<isize>> {
    let mut list = Vec::new();
    for (name, value) in properties.iter() {
        require!(
            !list.iter().step_by(2).any(|&seen| seen == name),
            CL_INVALID_PROPERTY,
            "the property {name:#x} is given twice"
        );
        match name {
            CL_CONTEXT_PLATFORM => {
                require!(
                    value as usize == platform::handle().0,
                    CL_INVALID_PLATFORM,
                    "{value:#x} is not this platform"
                );
            }
            CL_CONTEXT_INTEROP_USER_SYNC => {
                require!(
                    matches!(value, 0 | 1),
                    CL_INVALID_PROPERTY,
                    "CL_CONTEXT_INTEROP_USER_SYNC must be true or false"
                );
            }
            _ => return Err(error!(CL_INVALID_PROPERTY, "{name:#x} is no context property of this platform")),
        }
        list.extend([name, value]);
    }
    list.extend((!properties.is_null()).then_some(0));
    Ok(list)
}

pub(crate) fn get_info(id: Id<Context>, name: cl_context_info, query: Query) -> Result {
    let context = id.get()?;
    match name {
        CL_CONTEXT_REFERENCE_COUNT => query.value::<cl_uint>(id.references()?),
        CL_CONTEXT_NUM_DEVICES => query.value(context.devices().len() as cl_uint),
        CL_CONTEXT_DEVICES => query.list(context.devices().iter().map(|device| device.handle())),
        CL_CONTEXT_PROPERTIES => query.list(context.properties().iter().copied()),
        _ => query.unknown(name),
    }
}

pub(crate) fn set_destructor_callback(
    id: Id<Context>,
    callback: Option<crate::abi::ObjectCallback>,
    data: Address,
) -> Result {
    let context = id.get()?;
    let callback = callback.ok_or_else(|| error!(CL_INVALID_VALUE, "the callback is null"))?;
    context.add_destructor(Box::new(move || callback.call(id.0, data)));
    Ok(())
}
