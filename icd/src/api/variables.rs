//! `cl_intel_global_variable_access`.

use ferrocl_runtime::work::{NoWork, RegionLayout};

use super::command::{READ_VARIABLE, WRITE_VARIABLE};
use super::prelude::*;
use super::transfer;

pub(crate) fn copy<const IS_READ: bool>(
    queue: Id<Queue>,
    program: Id<Program>,
    name: Text,
    blocking: bool,
    bytes: usize,
    offset: usize,
    host: Address,
    waits: List<Id<Event>>,
    event: Out<Handle>,
) -> Result {
    let (command, program) = (Command::new(queue, waits, event)?, program.get()?);
    command.check_context(&program.context, "the program")?;
    let name = name.text().ok_or_else(|| error!(CL_INVALID_VALUE, "the variable's name is null"))?;
    let variable = (program.variable(&command.queue.device, &name))
        .map_err(|_| error!(CL_INVALID_PROGRAM_EXECUTABLE, "the program is not built for the queue's device"))?
        .ok_or_else(|| error!(CL_INVALID_ARG_VALUE, "no module of the program has a variable `{name}`"))?;
    let (kind, is_allowed) =
        if IS_READ { (READ_VARIABLE, variable.access.may_read) } else { (WRITE_VARIABLE, variable.access.may_write) };
    require!(is_allowed, CL_INVALID_OPERATION, "the module does not allow this access to `{name}`");
    let size = variable.bytes;
    if bytes == 0 && offset <= size && !host.is_null() {
        return command.enqueue(kind, blocking, NoWork::default());
    }
    // SAFETY: the application gave it for this command.
    let host = unsafe { transfer::on_host(host, RegionLayout::at(0), [bytes, 1, 1]) }?;
    let outside = || error!(CL_INVALID_VALUE, "{bytes} bytes at {offset} pass the end of a variable of {size}");
    command.enqueue(kind, blocking, variable.transfer(offset, host, IS_READ).ok_or_else(outside)?)
}
