//! Each kind of runtime object, with `size` of them alive at once.
//!
//! Objects go in a scattered order, which suits neither end of a list that is searched.

use std::ffi::c_void;
use std::sync::atomic::{AtomicU32, Ordering};

use ferrocl_conformance::prelude::*;

use super::Checked;

pub type Exercise = fn(&Session, u32) -> Checked;

pub const ALL: &[(&str, Exercise)] = &[
    ("contexts", contexts),
    ("queues", queues),
    ("in_order_commands", |session, size| commands(session, size, &[0])),
    ("out_of_order_commands", |session, size| commands(session, size, &[OUT_OF_ORDER])),
    ("two_out_of_order_queues", |session, size| commands(session, size, &[OUT_OF_ORDER; 2])),
    ("queue_barriers", queue_barriers),
    ("buffers", buffers),
    ("sub_buffers", sub_buffers),
    ("images", images),
    ("samplers", samplers),
    ("programs", programs),
    ("kernels", kernels),
    ("kernels_in_program", kernels_in_program),
    ("event_chain", |session, size| event_chain(session, size, CL_COMPLETE)),
    ("failed_event_chain", |session, size| event_chain(session, size, -1)),
    ("user_events", user_events),
    ("wait_list", wait_list),
    ("event_callbacks", event_callbacks),
    ("destructor_callbacks", destructor_callbacks),
    ("mappings", mappings),
];

const OUT_OF_ORDER: cl_command_queue_properties = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
const ADD: &str = "(global uint *sum, uint term) { atomic_add(sum, term); }\n";

/// Makes an object and owns it, or returns the error.
macro_rules! made {
    ($name:ident($($argument:expr),*), $release:ident) => {
        owned!(create!($name($($argument),*)).or_else(|code| failure(code, stringify!($name)))?, $release)
    };
}

fn failure<T>(code: cl_int, call: &str) -> Result<T> {
    Err(Error { code, call: call.into(), log: String::new() })
}

fn expect<T: PartialEq + std::fmt::Debug>(result: T, expected: T) -> Checked {
    if result == expected { Ok(()) } else { Err(format!("WRONG: {result:?}, not {expected:?}").into()) }
}

fn many<T>(size: u32, make: impl FnMut(u32) -> Checked<T>) -> Checked<Vec<T>> {
    (0..size).map(make).collect()
}

/// Every seventh, and then every seventh from the next. This scatters without missing the cache at each step.
fn scattered<T>(things: Vec<T>, mut visit: impl FnMut(u32, T) -> Checked) -> Checked {
    let mut things: Vec<Option<T>> = things.into_iter().map(Some).collect();
    let length = things.len();
    let mut order = (0..7).flat_map(|first| (first..length).step_by(7));
    order.try_for_each(|at| visit(at as u32, things[at].take().expect("each place comes once")))
}

fn queue(session: &Session, properties: cl_command_queue_properties) -> Checked<Handle> {
    Ok(made!(clCreateCommandQueue(session.context(), session.device(), properties), clReleaseCommandQueue))
}

fn user_event(session: &Session) -> Checked<Handle> {
    Ok(made!(clCreateUserEvent(session.context()), clReleaseEvent))
}

fn complete(event: &Handle) {
    ok!(clSetUserEventStatus(event.raw(), CL_COMPLETE));
}

/// Launches that count themselves.
struct Counter<'a> {
    session: &'a Session,
    kernel: Kernel,
    sum: Buffer<u32>,
}

impl<'a> Counter<'a> {
    fn new(session: &'a Session) -> Checked<Self> {
        let (kernel, sum) = (session.kernel(&format!("kernel void add{ADD}"), "add")?, session.buffer(&[0])?);
        kernel.set_arguments(&[&sum, &1_u32])?;
        Ok(Self { session, kernel, sum })
    }

    fn launch(&self, queue: cl_command_queue, waits: &[cl_event]) -> Checked<Handle> {
        let (kernel, mut event) = (self.kernel.raw(), null_mut());
        let (count, list) = (waits.len() as u32, if waits.is_empty() { null() } else { waits.as_ptr() });
        let status = cl!(clEnqueueNDRangeKernel(queue, kernel, 1, null(), &1, &1, count, list, &mut event));
        check(status, "clEnqueueNDRangeKernel")?;
        Ok(owned!(event, clReleaseEvent))
    }

    fn expect(&self, count: u32) -> Checked {
        expect(self.session.read(&self.sum)?[0], count)
    }
}

fn contexts(session: &Session, size: u32) -> Checked {
    let device = session.device();
    let contexts = many(size, |_| Ok(made!(clCreateContext(null(), 1, &device, None, null_mut()), clReleaseContext)))?;
    scattered(contexts, |_, context| {
        expect(info!(cl_device_id, clGetContextInfo(context.raw(), CL_CONTEXT_DEVICES)), Ok(device))
    })
}

/// In order and out of order by turns, each with a command that waits.
fn queues(session: &Session, size: u32) -> Checked {
    let (counter, gate) = (Counter::new(session)?, user_event(session)?);
    let queues = many(size, |index| queue(session, [0, OUT_OF_ORDER][index as usize % 2]))?;
    queues.iter().try_for_each(|queue| counter.launch(queue.raw(), &[gate.raw()]).map(drop))?;
    complete(&gate);
    scattered(queues, |_, queue| Ok(check(cl!(clFinish(queue.raw())), "clFinish")?))?;
    counter.expect(size)
}

/// Fills each queue behind one event, and then waits for the last queue first.
fn commands(session: &Session, size: u32, properties: &[cl_command_queue_properties]) -> Checked {
    let (counter, gate) = (Counter::new(session)?, user_event(session)?);
    let queues = many(properties.len() as u32, |index| queue(session, properties[index as usize]))?;
    for queue in &queues {
        (0..size).try_for_each(|_| counter.launch(queue.raw(), &[gate.raw()]).map(drop))?;
    }
    complete(&gate);
    queues.iter().rev().for_each(|queue| ok!(clFinish(queue.raw())));
    counter.expect(size * queues.len() as u32)
}

/// Markers and barriers with no list wait for everything before them.
fn queue_barriers(session: &Session, size: u32) -> Checked {
    let (counter, gate, queue) = (Counter::new(session)?, user_event(session)?, queue(session, OUT_OF_ORDER)?);
    for index in 0..size {
        counter.launch(queue.raw(), &[gate.raw()])?;
        if index < size / 2 {
            ok!(clEnqueueMarkerWithWaitList(queue.raw(), 0, null(), null_mut()));
        } else {
            ok!(clEnqueueBarrierWithWaitList(queue.raw(), 0, null(), null_mut()));
        }
    }
    complete(&gate);
    ok!(clFinish(queue.raw()));
    counter.expect(size)
}

fn buffers(session: &Session, size: u32) -> Checked {
    let buffers = many(size, |index| Ok(session.buffer(&[index])?))?;
    scattered(buffers, |index, buffer| expect(session.read(&buffer)?[0], index))
}

fn sub_buffers(session: &Session, size: u32) -> Checked {
    let words = session.platform().device_info::<u32>(CL_DEVICE_MEM_BASE_ADDR_ALIGN)? / 32;
    let parent = session.buffer(&(0..size * words).collect::<Vec<_>>())?;
    let parts = many(size, |index| {
        let region = cl_buffer_region { origin: (index * words) as usize * 4, size: 4 };
        let region = (&raw const region).cast();
        Ok(made!(clCreateSubBuffer(parent.raw(), 0, CL_BUFFER_CREATE_TYPE_REGION, region), clReleaseMemObject))
    })?;
    scattered(parts, |index, part| {
        let mut word = u32::MAX;
        let host = (&raw mut word).cast();
        ok!(clEnqueueReadBuffer(session.queue(), part.raw(), CL_TRUE, 0, 4, host, 0, null(), null_mut()));
        expect(word, index * words)
    })
}

fn images(session: &Session, size: u32) -> Checked {
    let format = cl_image_format { image_channel_order: CL_RGBA, image_channel_data_type: CL_UNSIGNED_INT8 };
    let images = many(size, |mut pixel| {
        let host = (&raw mut pixel).cast();
        Ok(made!(clCreateImage2D(session.context(), CL_MEM_COPY_HOST_PTR, &format, 1, 1, 0, host), clReleaseMemObject))
    })?;
    scattered(images, |index, image| {
        let (mut pixel, origin, region) = (u32::MAX, [0; 3], [1; 3]);
        let (queue, origin, region, host) =
            (session.queue(), origin.as_ptr(), region.as_ptr(), (&raw mut pixel).cast());
        ok!(clEnqueueReadImage(queue, image.raw(), CL_TRUE, origin, region, 0, 0, host, 0, null(), null_mut()));
        expect(pixel, index)
    })
}

fn samplers(session: &Session, size: u32) -> Checked {
    let samplers = many(size, |index| {
        Ok(made!(clCreateSampler(session.context(), index % 2, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST), clReleaseSampler))
    })?;
    scattered(samplers, |index, sampler| {
        expect(info!(u32, clGetSamplerInfo(sampler.raw(), CL_SAMPLER_NORMALIZED_COORDS)), Ok(index % 2))
    })
}

fn programs(session: &Session, size: u32) -> Checked {
    let source = |index| format!("kernel void set(global uint *out) {{ *out = {index}; }}");
    let (programs, out) = (many(size, |index| Ok(session.build(source(index), "")?))?, session.buffer(&[u32::MAX])?);
    scattered(programs, |index, program| {
        session.run(&program.kernel("set")?, 1, &[&out])?;
        expect(session.read(&out)?[0], index)
    })
}

/// Of one function, each with arguments of its own.
fn kernels(session: &Session, size: u32) -> Checked {
    let (program, sum) = (session.build(format!("kernel void add{ADD}"), "")?, session.buffer(&[0_u32])?);
    let kernels = many(size, |index| {
        let kernel = program.kernel("add")?;
        kernel.set_arguments(&[&sum, &index])?;
        Ok(kernel)
    })?;
    scattered(kernels, |_, kernel| Ok(session.launch(&kernel, 1)?))?;
    expect(session.read(&sum)?[0], (0..size).fold(0, u32::wrapping_add))
}

/// All at once, and then each by its name.
fn kernels_in_program(session: &Session, size: u32) -> Checked {
    let program =
        session.build((0..size).map(|index| format!("kernel void add{index}{ADD}")).collect::<String>(), "")?;
    let mut kernels = vec![null_mut(); size as usize];
    ok!(clCreateKernelsInProgram(program.raw(), size, kernels.as_mut_ptr(), null_mut()));
    let name_of = |kernel| info!(String, clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME));
    scattered(kernels.into_iter().map(|kernel| owned!(kernel, clReleaseKernel)).collect(), |_, kernel| {
        let name = name_of(kernel.raw()).or_else(|code| failure(code, "clGetKernelInfo"))?;
        expect(name_of(program.kernel(&name)?.raw()), Ok(name))
    })
}

/// Each command waits for the one before, which is in another queue. The first waits for an event that ends thus.
fn event_chain(session: &Session, size: u32, ending: cl_int) -> Checked {
    let (counter, gate, queues) =
        (Counter::new(session)?, user_event(session)?, many(2, |_| queue(session, OUT_OF_ORDER))?);
    let mut last = gate.raw();
    let events = many(size, |index| {
        counter.launch(queues[index as usize % 2].raw(), &[last]).inspect(|event| last = event.raw())
    })?;
    ok!(clSetUserEventStatus(gate.raw(), ending));
    let succeeds = ending == CL_COMPLETE;
    scattered(events, |_, event| expect(cl!(clWaitForEvents(1, &event.raw())) == CL_SUCCESS, succeeds))?;
    counter.expect(if succeeds { size } else { 0 })
}

/// Each holds back a command of its own.
fn user_events(session: &Session, size: u32) -> Checked {
    let (counter, queue) = (Counter::new(session)?, queue(session, OUT_OF_ORDER)?);
    let gates = many(size, |_| user_event(session))?;
    gates.iter().try_for_each(|gate| counter.launch(queue.raw(), &[gate.raw()]).map(drop))?;
    scattered(gates, |_, gate| Ok(check(cl!(clSetUserEventStatus(gate.raw(), CL_COMPLETE)), "clSetUserEventStatus")?))?;
    ok!(clFinish(queue.raw()));
    counter.expect(size)
}

fn wait_list(session: &Session, size: u32) -> Checked {
    let (counter, gates) = (Counter::new(session)?, many(size, |_| user_event(session))?);
    let mut list: Vec<cl_event> = gates.iter().map(Handle::raw).collect();
    let launched = counter.launch(session.queue(), &list)?;
    scattered(list.clone(), |_, gate| {
        Ok(check(cl!(clSetUserEventStatus(gate, CL_COMPLETE)), "clSetUserEventStatus")?)
    })?;
    list.push(launched.raw());
    ok!(clWaitForEvents(size + 1, list.as_ptr()));
    counter.expect(1)
}

static CALLS_DUE: AtomicU32 = AtomicU32::new(0);

/// Callbacks may run later, on any thread. The time limit ends the wait for one that is lost.
fn await_callbacks() -> Checked {
    while CALLS_DUE.load(Ordering::Relaxed) != 0 {
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    Ok(())
}

fn event_callbacks(session: &Session, size: u32) -> Checked {
    extern "C" fn called(_: cl_event, _: cl_int, _: *mut c_void) {
        CALLS_DUE.fetch_sub(1, Ordering::Relaxed);
    }
    let event = user_event(session)?;
    CALLS_DUE.store(size, Ordering::Relaxed);
    (0..size).for_each(|_| ok!(clSetEventCallback(event.raw(), CL_COMPLETE, Some(called), null_mut())));
    complete(&event);
    await_callbacks()
}

fn destructor_callbacks(session: &Session, size: u32) -> Checked {
    extern "C" fn called(_: cl_mem, _: *mut c_void) {
        CALLS_DUE.fetch_sub(1, Ordering::Relaxed);
    }
    let buffer = session.buffer(&[0_u8])?;
    CALLS_DUE.store(size, Ordering::Relaxed);
    (0..size).for_each(|_| ok!(clSetMemObjectDestructorCallback(buffer.raw(), Some(called), null_mut())));
    drop(buffer);
    await_callbacks()
}

/// Of the words of one buffer.
fn mappings(session: &Session, size: u32) -> Checked {
    let words = session.zeroed::<u32>(size as usize)?;
    let (queue, buffer) = (session.queue(), words.raw());
    let views = many(size, |index| {
        let offset = index as usize * 4;
        let view = create!(clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_WRITE, offset, 4, 0, null(), null_mut()));
        Ok(view.or_else(|code| failure(code, "clEnqueueMapBuffer"))?)
    })?;
    scattered(views, |index, view| {
        // SAFETY: the mapping is open, and covers one aligned word.
        unsafe { view.cast::<u32>().write(index) };
        Ok(check(cl!(clEnqueueUnmapMemObject(queue, buffer, view, 0, null(), null_mut())), "clEnqueueUnmapMemObject")?)
    })?;
    expect(session.read(&words)?.into_iter().zip(0..).find(|(word, index)| word != index), None)
}
