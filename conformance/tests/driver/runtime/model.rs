//! Random sequences of calls, invalid ones too, against a model of who holds whom.

use std::ffi::c_void;

use super::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Context,
    Queue,
    Memory,
    Sampler,
    Program,
    Kernel,
    Event,
}

const KINDS: [Kind; 7] =
    [Kind::Context, Kind::Queue, Kind::Memory, Kind::Sampler, Kind::Program, Kind::Kernel, Kind::Event];
const BUFFER_BYTES: usize = 256;

impl Kind {
    fn invalid(self) -> cl_int {
        match self {
            Self::Context => CL_INVALID_CONTEXT,
            Self::Queue => CL_INVALID_COMMAND_QUEUE,
            Self::Memory => CL_INVALID_MEM_OBJECT,
            Self::Sampler => CL_INVALID_SAMPLER,
            Self::Program => CL_INVALID_PROGRAM,
            Self::Kernel => CL_INVALID_KERNEL,
            Self::Event => CL_INVALID_EVENT,
        }
    }

    fn retain(self, handle: *mut c_void) -> cl_int {
        match self {
            Self::Context => cl!(clRetainContext(handle)),
            Self::Queue => cl!(clRetainCommandQueue(handle)),
            Self::Memory => cl!(clRetainMemObject(handle)),
            Self::Sampler => cl!(clRetainSampler(handle)),
            Self::Program => cl!(clRetainProgram(handle)),
            Self::Kernel => cl!(clRetainKernel(handle)),
            Self::Event => cl!(clRetainEvent(handle)),
        }
    }

    fn release(self, handle: *mut c_void) -> cl_int {
        match self {
            Self::Context => cl!(clReleaseContext(handle)),
            Self::Queue => cl!(clReleaseCommandQueue(handle)),
            Self::Memory => cl!(clReleaseMemObject(handle)),
            Self::Sampler => cl!(clReleaseSampler(handle)),
            Self::Program => cl!(clReleaseProgram(handle)),
            Self::Kernel => cl!(clReleaseKernel(handle)),
            Self::Event => cl!(clReleaseEvent(handle)),
        }
    }

    fn references(self, handle: *mut c_void) -> Status<u32> {
        match self {
            Self::Context => info!(u32, clGetContextInfo(handle, CL_CONTEXT_REFERENCE_COUNT)),
            Self::Queue => info!(u32, clGetCommandQueueInfo(handle, CL_QUEUE_REFERENCE_COUNT)),
            Self::Memory => info!(u32, clGetMemObjectInfo(handle, CL_MEM_REFERENCE_COUNT)),
            Self::Sampler => info!(u32, clGetSamplerInfo(handle, CL_SAMPLER_REFERENCE_COUNT)),
            Self::Program => info!(u32, clGetProgramInfo(handle, CL_PROGRAM_REFERENCE_COUNT)),
            Self::Kernel => info!(u32, clGetKernelInfo(handle, CL_KERNEL_REFERENCE_COUNT)),
            Self::Event => info!(u32, clGetEventInfo(handle, CL_EVENT_REFERENCE_COUNT)),
        }
    }
}

/// Objects are named by their place in `Model::objects`.
type Id = usize;

struct Object {
    kind: Kind,
    handle: *mut c_void,
    references: u32,
    parent: Option<Id>,
    is_alive: bool,
    /// An event's, once it is final.
    status: Option<cl_int>,
    /// A kernel's, which it does not hold.
    argument: Option<Id>,
}

/// An unfinished command.
struct Command {
    queue: Id,
    operands: Vec<Id>,
    awaited: Option<Id>,
    event: Option<Id>,
}

struct Model {
    random: Random,
    objects: Vec<Object>,
    commands: Vec<Command>,
}

impl Model {
    /// Mostly a live object of the kind, else any object that there ever was.
    fn pick(&mut self, kind: Kind) -> Id {
        let fitting: Vec<Id> = (0..self.objects.len()).filter(|&id| self.check(id, kind).is_ok()).collect();
        if fitting.is_empty() || self.random.one_in(8) {
            self.random.below(self.objects.len())
        } else {
            self.random.pick(&fitting)
        }
    }

    fn check(&self, id: Id, kind: Kind) -> Status<()> {
        if self.objects[id].is_alive && self.objects[id].kind == kind { Ok(()) } else { Err(kind.invalid()) }
    }

    fn context_of(&self, id: Id) -> Id {
        self.objects[id].parent.map_or(id, |parent| self.context_of(parent))
    }

    fn check_beside(&self, id: Id, kind: Kind, other: Id, error: cl_int) -> Status<()> {
        self.check(id, kind)?;
        if self.context_of(id) == self.context_of(other) { Ok(()) } else { Err(error) }
    }

    fn parent_kind(&self, id: Id) -> Option<Kind> {
        self.objects[id].parent.map(|parent| self.objects[parent].kind)
    }

    fn add(&mut self, kind: Kind, handle: *mut c_void, parent: Option<Id>) -> Id {
        self.objects.push(Object { kind, handle, references: 1, parent, is_alive: true, status: None, argument: None });
        self.objects.len() - 1
    }

    fn create_context(&mut self) {
        let context = create!(clCreateContext(null(), 1, &platform().device(), None, null_mut())).unwrap();
        self.add(Kind::Context, context, None);
    }

    fn create_child(&mut self) {
        let kind = self.random.pick(&KINDS[1..]);
        let parent_kind = match kind {
            Kind::Kernel => Kind::Program,
            Kind::Memory if self.random.one_in(2) => Kind::Memory,
            _ => Kind::Context,
        };
        let parent = self.pick(parent_kind);
        let from = self.objects[parent].handle;
        let region = cl_buffer_region { origin: 128, size: 128 };
        let made = match (kind, parent_kind) {
            (Kind::Queue, _) => create!(clCreateCommandQueue(from, platform().device(), 0)),
            (Kind::Memory, Kind::Memory) => {
                create!(clCreateSubBuffer(from, 0, CL_BUFFER_CREATE_TYPE_REGION, as_data(&region)))
            }
            (Kind::Memory, _) => create!(clCreateBuffer(from, 0, BUFFER_BYTES, null_mut())),
            (Kind::Sampler, _) => create!(clCreateSampler(from, CL_FALSE, CL_ADDRESS_NONE, CL_FILTER_NEAREST)),
            (Kind::Program, _) => unbuilt_program(from, "kernel void k(global int *out) { *out = 1; }")
                .inspect(|&program| ok!(clBuildProgram(program, 0, null(), null(), None, null_mut()))),
            (Kind::Kernel, _) => create!(clCreateKernel(from, c"k".as_ptr())),
            _ => create!(clCreateUserEvent(from)),
        };
        let is_nested = parent_kind == Kind::Memory && self.parent_kind(parent) == Some(Kind::Memory);
        let expected = if is_nested { Err(CL_INVALID_MEM_OBJECT) } else { self.check(parent, parent_kind) };
        assert_eq!(made.map(drop), expected, "creating a {kind:?}");
        if let Ok(handle) = made {
            self.add(kind, handle, Some(parent));
        }
    }

    fn retain(&mut self, id: Id, kind: Kind) {
        let expected = self.check(id, kind);
        assert_eq!(kind.retain(self.objects[id].handle), code_of(expected), "retaining a {kind:?}");
        self.objects[id].references += u32::from(expected.is_ok());
    }

    fn release(&mut self, id: Id, kind: Kind) {
        let expected = if self.objects[id].references == 0 { Err(kind.invalid()) } else { self.check(id, kind) };
        assert_eq!(kind.release(self.objects[id].handle), code_of(expected), "releasing a {kind:?}");
        self.objects[id].references -= u32::from(expected.is_ok());
        if self.objects[id].references == 0 && self.is_user_event(id) {
            self.objects[id].status.get_or_insert(CL_INVALID_EVENT);
        }
    }

    fn is_user_event(&self, id: Id) -> bool {
        self.objects[id].kind == Kind::Event && self.parent_kind(id) == Some(Kind::Context)
    }

    fn set_user_event(&mut self) {
        let (id, status) = (self.pick(Kind::Event), self.random.pick(&[CL_COMPLETE, CL_COMPLETE, -1234]));
        let expected = match self.check(id, Kind::Event) {
            Ok(()) if !self.is_user_event(id) => Err(CL_INVALID_EVENT),
            Ok(()) if self.objects[id].status.is_some() => Err(CL_INVALID_OPERATION),
            other => other,
        };
        assert_eq!(cl!(clSetUserEventStatus(self.objects[id].handle, status)), code_of(expected));
        if expected.is_ok() {
            self.objects[id].status = Some(status);
        }
    }

    fn set_argument(&mut self) {
        let (kernel, buffer) = (self.pick(Kind::Kernel), self.pick(Kind::Memory));
        let expected =
            self.check(kernel, Kind::Kernel).and(self.check_beside(buffer, Kind::Memory, kernel, CL_INVALID_CONTEXT));
        let value = as_data(&self.objects[buffer].handle);
        assert_eq!(cl!(clSetKernelArg(self.objects[kernel].handle, 0, size_of::<cl_mem>(), value)), code_of(expected));
        if expected.is_ok() {
            self.objects[kernel].argument = Some(buffer);
        }
    }

    /// A fill of a buffer, or a launch.
    fn enqueue(&mut self) {
        let kind = self.random.pick(&[Kind::Memory, Kind::Kernel]);
        let (queue, operand) = (self.pick(Kind::Queue), self.pick(kind));
        let awaited = self.random.one_in(2).then(|| self.pick(Kind::Event));
        let waits = Vec::from_iter(awaited.map(|id| self.objects[id].handle));
        let ((count, list), mut handle) = (list_of(&waits), null_mut());
        let wanted = if self.random.one_in(2) { &raw mut handle } else { null_mut() };
        let (on, with) = (self.objects[queue].handle, self.objects[operand].handle);
        let code = match kind {
            Kind::Memory => cl!(clEnqueueFillBuffer(on, with, as_data(&0_u8), 1, 0, 128, count, list, wanted)),
            _ => cl!(clEnqueueTask(on, with, count, list, wanted)),
        };
        let operands = self.operands(queue, awaited, operand, kind);
        assert_eq!(code, code_of(operands.clone().map(drop)), "enqueuing with a {kind:?}");
        if let Ok(operands) = operands {
            let event = (!wanted.is_null()).then(|| self.add(Kind::Event, handle, Some(queue)));
            self.commands.push(Command { queue, operands, awaited, event });
        }
    }

    fn operands(&self, queue: Id, awaited: Option<Id>, operand: Id, kind: Kind) -> Status<Vec<Id>> {
        self.check(queue, Kind::Queue)?;
        if let Some(event) = awaited {
            self.check(event, Kind::Event).or(Err(CL_INVALID_EVENT_WAIT_LIST))?;
            self.check_beside(event, Kind::Event, queue, CL_INVALID_CONTEXT)?;
        }
        self.check_beside(operand, kind, queue, CL_INVALID_CONTEXT)?;
        if kind == Kind::Memory {
            return Ok(vec![operand]);
        }
        let argument = self.objects[operand].argument.filter(|&buffer| self.objects[buffer].is_alive);
        Ok(vec![operand, argument.ok_or(CL_INVALID_KERNEL_ARGS)?])
    }

    /// Finishes every command that can run, and deletes what nothing holds.
    fn settle(&mut self) {
        let can_run = |model: &Self, index: usize| {
            let command = &model.commands[index];
            let is_first = model.commands[..index].iter().all(|earlier| earlier.queue != command.queue);
            is_first && command.awaited.is_none_or(|event| model.objects[event].status.is_some())
        };
        while let Some(index) = (0..self.commands.len()).find(|&index| can_run(self, index)) {
            let Command { awaited, event, .. } = self.commands.remove(index);
            let failed = awaited.is_some_and(|event| self.objects[event].status != Some(CL_COMPLETE));
            if let Some(event) = event {
                self.objects[event].status =
                    Some(if failed { CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST } else { CL_COMPLETE });
            }
        }
        self.objects.iter_mut().for_each(|object| object.is_alive = object.references > 0);
        for command in &self.commands {
            for &id in command.operands.iter().chain([&command.queue]).chain(&command.event) {
                self.objects[id].is_alive = true;
            }
        }
        // A parent is older than its child.
        for id in (0..self.objects.len()).rev() {
            if let Some(parent) = self.objects[id].parent.filter(|_| self.objects[id].is_alive) {
                self.objects[parent].is_alive = true;
            }
        }
    }

    fn compare_with_driver(&self) {
        let alive = || self.objects.iter().filter(|object| object.is_alive);
        let [contexts, command_queues, memory_objects, samplers, programs, kernels, events] =
            KINDS.map(|kind| alive().filter(|object| object.kind == kind).count() as u64);
        let is_buffer = |&id: &Id| self.check(id, Kind::Memory).is_ok() && self.parent_kind(id) == Some(Kind::Context);
        let memory_bytes = ((0..self.objects.len()).filter(is_buffer).count() * BUFFER_BYTES) as u64;
        let expected = LiveObjects {
            sub_devices: 0,
            contexts,
            command_queues,
            memory_objects,
            samplers,
            programs,
            kernels,
            events,
            memory_bytes,
        };
        eventually(&format!("the live objects were {expected:?}"), || live_objects() == expected);
        for (id, object) in self.objects.iter().enumerate() {
            assert_eq!(object.kind.references(object.handle), self.check(id, object.kind).map(|()| object.references));
        }
        for event in alive().filter(|object| object.kind == Kind::Event) {
            let actual = || info!(i32, clGetEventInfo(event.handle, CL_EVENT_COMMAND_EXECUTION_STATUS)).unwrap();
            eventually("an event had the model's status", || {
                event.status.map_or(actual() > CL_RUNNING, |status| actual() == status)
            });
        }
    }

    fn step(&mut self) {
        let kind = self.random.pick(&KINDS);
        let id = self.pick(kind);
        match self.random.below(40) {
            0 => self.create_context(),
            1..10 => self.create_child(),
            10..12 => self.retain(id, kind),
            12..22 => self.release(id, kind),
            22..25 => self.set_user_event(),
            25..29 => self.set_argument(),
            _ => self.enqueue(),
        }
        self.settle();
        self.compare_with_driver();
    }

    fn release_all(&mut self) {
        loop {
            let held: Vec<Id> = (0..self.objects.len()).filter(|&id| self.objects[id].references > 0).collect();
            if held.is_empty() {
                return;
            }
            let id = self.random.pick(&held);
            self.release(id, self.objects[id].kind);
            self.settle();
            self.compare_with_driver();
        }
    }
}

fn code_of(outcome: Status<()>) -> cl_int {
    outcome.err().unwrap_or(CL_SUCCESS)
}

#[test]
fn random_calls_follow_the_model_and_leave_nothing() {
    in_child(&[], || {
        let sequences = std::env::var("FERROCL_TEST_SEQUENCES").map_or(25, |count| count.parse().expect("a number"));
        for seed in 0..sequences {
            println!("seed {seed}");
            let mut model = Model { random: Random::new(seed), objects: Vec::new(), commands: Vec::new() };
            model.create_context();
            (0..200).for_each(|_| model.step());
            model.release_all();
            assert!(model.commands.is_empty());
            assert_eq!(live_objects(), LiveObjects::default());
        }
    })
    .passed();
}
