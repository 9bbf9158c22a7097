//! What all `clEnqueue` calls share: the queue, the wait list and the event.

use ferrocl_runtime::work::Work;
use ferrocl_runtime::{Ordering, Submission};
use smallvec::SmallVec;

use super::prelude::*;

/// The types of command that the headers lack.
pub(super) const READ_VARIABLE: cl_command_type = 0x418e;
pub(super) const WRITE_VARIABLE: cl_command_type = 0x418f;

pub(super) type Events = SmallVec<[Arc<Event>; 2]>;

pub(super) struct Command {
    pub(super) queue: Arc<Queue>,
    waits: Events,
    event: Out<Handle>,
    pub(super) ordering: Ordering,
}

impl Command {
    #[inline]
    pub(super) fn new(queue: Id<Queue>, waits: List<Id<Event>>, event: Out<Handle>) -> Result<Self> {
        let mut command = Self { queue: queue.get()?, waits: Events::new(), event, ordering: Ordering::Free };
        if !waits.is_left_out() {
            command.add_waits(waits)?;
        }
        Ok(command)
    }

    fn add_waits(&mut self, waits: List<Id<Event>>) -> Result {
        require!(
            waits.has_entries(),
            CL_INVALID_EVENT_WAIT_LIST,
            "the wait list is null or has a length of 0, but not both"
        );
        for id in waits.iter() {
            let event = id.get().map_err(|error| error!(CL_INVALID_EVENT_WAIT_LIST, "{}", error.reason()))?;
            self.check_context(event.context(), "an event of the wait list")?;
            self.waits.push(event);
        }
        Ok(())
    }

    pub(super) fn check_context(&self, context: &Arc<Context>, what: &str) -> Result {
        require!(
            Arc::ptr_eq(context, &self.queue.context),
            CL_INVALID_CONTEXT,
            "{what} belongs to another context than the queue"
        );
        Ok(())
    }

    /// A buffer or an image of the queue's context.
    pub(super) fn memory(&self, id: Id<Memory>) -> Result<Arc<Memory>> {
        let memory = id.get()?;
        self.check_context(&memory.context, "the memory object")?;
        Ok(memory)
    }

    pub(super) fn buffer(&self, id: Id<Memory>) -> Result<Arc<Memory>> {
        let memory = self.memory(id)?;
        require!(memory.image.is_none(), CL_INVALID_MEM_OBJECT, "the memory object is an image, not a buffer");
        Ok(memory)
    }

    #[inline]
    pub(super) fn enqueue(&self, command_type: cl_command_type, blocking: bool, work: impl Work) -> Result {
        let wants_event = !self.event.is_null();
        let submission = Submission {
            command_type,
            command_name: name_of(command_type),
            waits: &self.waits,
            ordering: self.ordering,
            blocking,
            wants_event,
        };
        if let Some(event) = self.queue.enqueue(work, &submission)? {
            self.event.write(publish(event));
        }
        Ok(())
    }
}

/// For the profile. Each has a space, so that no kernel has the same name.
#[inline]
fn name_of(command_type: cl_command_type) -> &'static str {
    match command_type {
        CL_COMMAND_READ_BUFFER => "read buffer",
        CL_COMMAND_WRITE_BUFFER => "write buffer",
        CL_COMMAND_COPY_BUFFER => "copy buffer",
        CL_COMMAND_FILL_BUFFER => "fill buffer",
        CL_COMMAND_READ_BUFFER_RECT => "read buffer rect",
        CL_COMMAND_WRITE_BUFFER_RECT => "write buffer rect",
        CL_COMMAND_COPY_BUFFER_RECT => "copy buffer rect",
        CL_COMMAND_READ_IMAGE => "read image",
        CL_COMMAND_WRITE_IMAGE => "write image",
        CL_COMMAND_COPY_IMAGE => "copy image",
        CL_COMMAND_FILL_IMAGE => "fill image",
        CL_COMMAND_COPY_IMAGE_TO_BUFFER => "copy image to buffer",
        CL_COMMAND_COPY_BUFFER_TO_IMAGE => "copy buffer to image",
        CL_COMMAND_MAP_BUFFER => "map buffer",
        CL_COMMAND_MAP_IMAGE => "map image",
        CL_COMMAND_UNMAP_MEM_OBJECT => "unmap memory object",
        CL_COMMAND_MIGRATE_MEM_OBJECTS => "migrate memory objects",
        CL_COMMAND_SVM_MEMCPY | CL_COMMAND_MEMCPY_INTEL => "copy shared memory",
        CL_COMMAND_SVM_MEMFILL | CL_COMMAND_MEMFILL_INTEL => "fill shared memory",
        CL_COMMAND_SVM_MAP => "map shared memory",
        CL_COMMAND_SVM_UNMAP => "unmap shared memory",
        CL_COMMAND_SVM_FREE => "free shared memory",
        CL_COMMAND_SVM_MIGRATE_MEM | CL_COMMAND_MIGRATEMEM_INTEL | CL_COMMAND_MEMADVISE_INTEL => {
            "migrate shared memory"
        }
        READ_VARIABLE => "read variable",
        WRITE_VARIABLE => "write variable",
        CL_COMMAND_NATIVE_KERNEL => "native kernel",
        CL_COMMAND_MARKER | CL_COMMAND_BARRIER => "marker or barrier",
        _ => "kernel launch",
    }
}
