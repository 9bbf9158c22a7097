/* ---- The particle kernel, which most cases use as their work ---- */

static const char PARTICLE_SOURCE[] =
    "kernel void run(global uint *particles, uint steps) {\n"
    "    uint state = particles[get_global_id(0)];\n"
    "    for (uint s = 0; s < steps; s++) state = (state ^ (state >> 13)) * 2654435761u + 1u;\n"
    "    particles[get_global_id(0)] = state;\n"
    "}\n";

static cl_uint advance(cl_uint state, uint64_t steps) {
    while (steps--) state = (state ^ (state >> 13)) * 2654435761u + 1u;
    return state;
}

static cl_mem new_particles(cl_context context) {
    cl_uint states[ITEMS];
    for (cl_uint i = 0; i < ITEMS; i++) states[i] = i;
    return new_buffer(context, BYTES, states);
}

static void set_particle_args(cl_kernel kernel, cl_mem particles, cl_uint steps) {
    SET_ARG(kernel, 0, particles);
    SET_ARG(kernel, 1, steps);
}

static void open_particle_rig(cl_uint steps) {
    rig = open_rig(PARTICLE_SOURCE, NULL);
    data = new_particles(rig.context);
    set_particle_args(rig.kernel, data, steps);
}

static void launch_particles(cl_event after, cl_event *event) {
    launch(rig.queue, rig.kernel, ITEMS, 0, after, event);
}

/* Checks a sample that includes both ends: replaying a long run for every particle is slow. */
static void require_advanced(const cl_uint *states, uint64_t steps) {
    static const cl_uint sample[] = {0, ITEMS / 2 + 1, ITEMS - 1};
    for (size_t s = 0; s < COUNT_OF(sample); s++)
        REQUIRE(states[sample[s]] == advance(sample[s], steps),
                "particle %u is wrong after %llu steps", sample[s], (unsigned long long)steps);
}

static void require_buffer_advanced(cl_command_queue queue, cl_mem particles, uint64_t steps) {
    cl_uint states[ITEMS];
    read_buffer(queue, particles, BYTES, states);
    require_advanced(states, steps);
}

/* ---- Waiting, watching and threads ---- */

static void wait_and_release(cl_event event) {
    CHECK(clWaitForEvents(1, &event));
    CHECK(clReleaseEvent(event));
}

static void open_gate(cl_event gate) {
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK(clReleaseEvent(gate));
}

static cl_int status_of(cl_event event) {
    cl_int status;
    CHECK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
    return status;
}

/* Callbacks may run on another thread, so they get a few seconds to arrive. */
static void await_count(atomic_long *counter, long want, const char *what) {
    for (double deadline = now() + 5; *counter < want && now() < deadline;) sleep_ms(1);
    REQUIRE(*counter == want, "%ld %s, expected %ld", (long)*counter, what, want);
}

static atomic_long deletions;

static void CL_CALLBACK count_deletion(cl_mem buffer, void *unused) {
    (void)buffer, (void)unused;
    deletions++;
}

static void watch_deletion(cl_mem buffer) {
    CHECK(clSetMemObjectDestructorCallback(buffer, count_deletion, NULL));
}

static void await_deletions(long want) { await_count(&deletions, want, "buffers deleted"); }

static void require_no_deletion_yet(void) {
    sleep_ms(20);
    REQUIRE(deletions == 0, "a buffer was deleted while still in use");
}

/* The stacks are small on purpose, so that unbounded recursion in a call shows. */
static void run_threads(int count, void *(*body)(void *), void *argument) {
    pthread_t threads[count];
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, MIB);
    for (int i = 0; i < count; i++)
        REQUIRE(pthread_create(&threads[i], &attributes, body, argument) == 0, "no thread");
    for (int i = 0; i < count; i++) pthread_join(threads[i], NULL);
    pthread_attr_destroy(&attributes);
}

/* ---- One interface to every type of object ---- */

typedef enum { CONTEXT, QUEUE, MEMORY, SAMPLER, PROGRAM, KERNEL, EVENT, TYPE_COUNT } Type;

static const cl_int INVALID_CODE[TYPE_COUNT] = {
    CL_INVALID_CONTEXT, CL_INVALID_COMMAND_QUEUE, CL_INVALID_MEM_OBJECT, CL_INVALID_SAMPLER,
    CL_INVALID_PROGRAM, CL_INVALID_KERNEL,        CL_INVALID_EVENT,
};

typedef struct {
    const char *name;
    Type type;
    void *handle;
} Object;

static cl_int retain(Object o) {
    switch (o.type) {
    case CONTEXT: return TRY(clRetainContext(o.handle));
    case QUEUE: return TRY(clRetainCommandQueue(o.handle));
    case MEMORY: return TRY(clRetainMemObject(o.handle));
    case SAMPLER: return TRY(clRetainSampler(o.handle));
    case PROGRAM: return TRY(clRetainProgram(o.handle));
    case KERNEL: return TRY(clRetainKernel(o.handle));
    default: return TRY(clRetainEvent(o.handle));
    }
}

static cl_int release(Object o) {
    switch (o.type) {
    case CONTEXT: return TRY(clReleaseContext(o.handle));
    case QUEUE: return TRY(clReleaseCommandQueue(o.handle));
    case MEMORY: return TRY(clReleaseMemObject(o.handle));
    case SAMPLER: return TRY(clReleaseSampler(o.handle));
    case PROGRAM: return TRY(clReleaseProgram(o.handle));
    case KERNEL: return TRY(clReleaseKernel(o.handle));
    default: return TRY(clReleaseEvent(o.handle));
    }
}

static cl_int query_count(Object o, cl_uint *count) {
    void *h = o.handle;
    size_t size = sizeof *count;
    switch (o.type) {
    case CONTEXT: return TRY(clGetContextInfo(h, CL_CONTEXT_REFERENCE_COUNT, size, count, NULL));
    case QUEUE: return TRY(clGetCommandQueueInfo(h, CL_QUEUE_REFERENCE_COUNT, size, count, NULL));
    case MEMORY: return TRY(clGetMemObjectInfo(h, CL_MEM_REFERENCE_COUNT, size, count, NULL));
    case SAMPLER: return TRY(clGetSamplerInfo(h, CL_SAMPLER_REFERENCE_COUNT, size, count, NULL));
    case PROGRAM: return TRY(clGetProgramInfo(h, CL_PROGRAM_REFERENCE_COUNT, size, count, NULL));
    case KERNEL: return TRY(clGetKernelInfo(h, CL_KERNEL_REFERENCE_COUNT, size, count, NULL));
    default: return TRY(clGetEventInfo(h, CL_EVENT_REFERENCE_COUNT, size, count, NULL));
    }
}

static cl_uint count_of(Object o) {
    cl_uint count;
    cl_int status = query_count(o, &count);
    REQUIRE(status == CL_SUCCESS, "query of %s gave %d", o.name, status);
    return count;
}

static void require_count(Object o, cl_uint want) {
    cl_uint got = count_of(o);
    REQUIRE(got == want, "%s reports %u, expected %u", o.name, got, want);
}

/* Like require_count(o, 1) for each object, but names all that are off. */
static void require_single_references(const Object *objects, size_t count) {
    char wrong[160] = "";
    for (size_t i = 0; i < count; i++) {
        cl_uint got = count_of(objects[i]);
        size_t used = strlen(wrong);
        if (got != 1) snprintf(wrong + used, sizeof wrong - used, " %s=%u", objects[i].name, got);
    }
    REQUIRE(!wrong[0], "expected 1, got%s", wrong);
}

static void require_refused(Object o, const char *action, cl_int got) {
    REQUIRE(got == INVALID_CODE[o.type], "%s of %s gave %d, expected %d", action, o.name, got,
            INVALID_CODE[o.type]);
}

static void require_invalid(Object o) {
    cl_uint count;
    require_refused(o, "query", query_count(o, &count));
    require_refused(o, "retain", retain(o));
    require_refused(o, "release", release(o));
}

/* The factories make an object that nothing else refers to; they need the particle rig. */
static Object make_context(void) { return (Object){"context", CONTEXT, new_context()}; }
static Object make_queue(void) { return (Object){"queue", QUEUE, new_queue(rig.context)}; }
static Object make_buffer(void) { return (Object){"buffer", MEMORY, new_particles(rig.context)}; }
static Object make_kernel(void) { return (Object){"kernel", KERNEL, new_kernel(rig.program)}; }

static Object make_sub_buffer(void) {
    return (Object){"sub-buffer", MEMORY, new_sub_buffer(data, 0, BYTES / 2)};
}

static Object make_image(void) {
    cl_image_format format = {CL_RGBA, CL_UNORM_INT8};
    cl_image_desc desc = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 4, .image_height = 4};
    Object o = {"image", MEMORY, NULL};
    CREATE(o.handle, clCreateImage, rig.context, CL_MEM_READ_ONLY, &format, &desc, NULL);
    return o;
}

static Object make_sampler(void) {
    Object o = {"sampler", SAMPLER, NULL};
    CREATE(o.handle, clCreateSampler, rig.context, CL_FALSE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST);
    return o;
}

static Object make_program(void) {
    const char *source = PARTICLE_SOURCE;
    Object o = {"program", PROGRAM, NULL};
    CREATE(o.handle, clCreateProgramWithSource, rig.context, 1, &source, NULL);
    return o;
}

static Object make_user_event(void) {
    return (Object){"user event", EVENT, new_user_event(rig.context)};
}

typedef Object Factory(void);

static Factory *const FACTORIES[] = {
    make_buffer,  make_sub_buffer, make_image, make_sampler, make_user_event,
    make_program, make_kernel,     make_queue, make_context,
};
