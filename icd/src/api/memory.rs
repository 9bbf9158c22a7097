//! What buffers and images have in common.

use ferrocl_runtime::ImageKind;
use ferrocl_runtime::work::NoWork;

use super::prelude::*;
use crate::abi::ObjectCallback;

pub(super) fn object_type(image: Option<ImageKind>) -> cl_mem_object_type {
    match image {
        None => CL_MEM_OBJECT_BUFFER,
        Some(ImageKind::Image1d) => CL_MEM_OBJECT_IMAGE1D,
        Some(ImageKind::Image1dBuffer) => CL_MEM_OBJECT_IMAGE1D_BUFFER,
        Some(ImageKind::Image1dArray) => CL_MEM_OBJECT_IMAGE1D_ARRAY,
        Some(ImageKind::Image2d | ImageKind::Image2dDepth) => CL_MEM_OBJECT_IMAGE2D,
        Some(ImageKind::Image2dArray | ImageKind::Image2dArrayDepth) => CL_MEM_OBJECT_IMAGE2D_ARRAY,
        Some(ImageKind::Image3d) => CL_MEM_OBJECT_IMAGE3D,
    }
}

pub(crate) fn get_pipe_info(_: Id<Memory>, _: cl_pipe_info, _: Query) -> Result {
    Err(error!(CL_INVALID_MEM_OBJECT, "this device has no pipes"))
}

pub(crate) fn get_info(id: Id<Memory>, name: cl_mem_info, query: Query) -> Result {
    let memory = id.get()?;
    let uses_host_memory = memory.flags.bits & CL_MEM_USE_HOST_PTR != 0;
    match name {
        CL_MEM_TYPE => query.value::<cl_uint>(object_type(memory.image.as_ref().map(|image| image.kind))),
        CL_MEM_FLAGS => query.value::<cl_bitfield>(memory.flags.bits),
        CL_MEM_SIZE => query.value::<usize>(memory.bytes()),
        CL_MEM_HOST_PTR => query.value::<usize>(if uses_host_memory { memory.address() } else { 0 }),
        CL_MEM_MAP_COUNT => query.value(cl_uint::try_from(memory.open_mappings()).unwrap_or(cl_uint::MAX)),
        CL_MEM_REFERENCE_COUNT => query.value::<cl_uint>(id.references()?),
        CL_MEM_CONTEXT => query.value(memory.context.handle()),
        CL_MEM_ASSOCIATED_MEMOBJECT => query.value(memory.parent().map(|parent| parent.handle()).unwrap_or_default()),
        CL_MEM_OFFSET => query.value::<usize>(memory.parent().map_or(0, |parent| memory.address() - parent.address())),
        _ if !settings().is_later() => query.unknown(name),
        CL_MEM_USES_SVM_POINTER => {
            query.value(uses_host_memory && ferrocl_runtime::shared::find(memory.address()).is_some())
        }
        CL_MEM_PROPERTIES => query.list::<cl_mem_properties>(memory.flags.has_properties.then_some(0)),
        _ => query.unknown(name),
    }
}

pub(crate) fn set_destructor_callback(id: Id<Memory>, callback: Option<ObjectCallback>, data: Address) -> Result {
    let memory = id.get()?;
    let callback = callback.ok_or_else(|| error!(CL_INVALID_VALUE, "the callback is null"))?;
    memory.add_destructor(Box::new(move || callback.call(id.0, data)));
    Ok(())
}

pub(crate) fn migrate(
    queue: Id<Queue>,
    objects: List<Id<Memory>>,
    flags: cl_mem_migration_flags,
    waits: List<Id<Event>>,
    event: Out<Handle>,
) -> Result {
    let command = Command::new(queue, waits, event)?;
    require!(objects.has_entries(), CL_INVALID_VALUE, "the list of memory objects is null or has a length of 0");
    check_migration(flags)?;
    let operands = objects.iter().map(|id| command.memory(id)).collect::<Result<_>>()?;
    command.enqueue(CL_COMMAND_MIGRATE_MEM_OBJECTS, false, NoWork(operands))
}

pub(super) fn check_migration(flags: cl_mem_migration_flags) -> Result {
    let known = CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;
    require!(flags & !known == 0, CL_INVALID_VALUE, "{flags:#x} has bits that are no migration flags");
    Ok(())
}
