/* ---- Deferred deletion ---- */

/* A launch on a sub-buffer and a read of the result, both held back by a user event. */
enum {
    JOB_EVENT, JOB_BUFFER, JOB_PARENT, JOB_KERNEL, JOB_PROGRAM, JOB_QUEUE, JOB_CONTEXT, JOB_PARTS
};
#define PART(part) (1u << (part))
#define ALL_PARTS (PART(JOB_PARTS) - 1)

static struct {
    Object parts[JOB_PARTS];
    cl_event gate, copied;
    cl_uint steps, states[ITEMS];
} job;

static void start_job(cl_uint steps) {
    open_particle_rig(steps);
    cl_mem view = new_sub_buffer(data, 0, BYTES);
    cl_event computed;
    watch_deletion(data);
    watch_deletion(view);
    job.steps = steps;
    job.gate = new_user_event(rig.context);
    SET_ARG(rig.kernel, 0, view);
    launch_particles(job.gate, &computed);
    CHECK(clEnqueueReadBuffer(rig.queue, view, CL_FALSE, 0, BYTES, job.states, 1, &computed,
                              &job.copied));
    CHECK(clFlush(rig.queue));
    job.parts[JOB_EVENT] = (Object){"event", EVENT, computed};
    job.parts[JOB_BUFFER] = (Object){"sub-buffer", MEMORY, view};
    job.parts[JOB_PARENT] = (Object){"parent buffer", MEMORY, data};
    job.parts[JOB_KERNEL] = (Object){"kernel", KERNEL, rig.kernel};
    job.parts[JOB_PROGRAM] = (Object){"program", PROGRAM, rig.program};
    job.parts[JOB_QUEUE] = (Object){"queue", QUEUE, rig.queue};
    job.parts[JOB_CONTEXT] = (Object){"context", CONTEXT, rig.context};
}

static void release_parts(unsigned parts) {
    for (int p = 0; p < JOB_PARTS; p++)
        if (parts & PART(p)) CHECK(release(job.parts[p]));
}

static void finish_job(unsigned already_released) {
    wait_and_release(job.copied);
    require_advanced(job.states, job.steps);
    release_parts(ALL_PARTS & ~already_released);
    await_deletions(2);
}

/* The specification defines releasing behind an unset user event for events only. */
static void release_behind_gate(unsigned parts) {
    start_job(5);
    release_parts(parts);
    require_no_deletion_yet();
    REQUIRE(status_of(job.copied) > CL_RUNNING, "the work did not wait for the user event");
    open_gate(job.gate);
    finish_job(parts);
}

static void early_release_event(void) { release_behind_gate(PART(JOB_EVENT)); }
static void early_release_buffer(void) { release_behind_gate(PART(JOB_BUFFER)); }
static void early_release_parent_buffer(void) { release_behind_gate(PART(JOB_PARENT)); }
static void early_release_kernel(void) { release_behind_gate(PART(JOB_KERNEL)); }
static void early_release_program(void) { release_behind_gate(PART(JOB_PROGRAM)); }
static void early_release_queue(void) { release_behind_gate(PART(JOB_QUEUE)); }
static void early_release_context(void) { release_behind_gate(PART(JOB_CONTEXT)); }
static void early_release_everything(void) { release_behind_gate(ALL_PARTS); }

/* The form the specification does define: the gate is open and the kernel is merely slow. */
static void release_while_running(void) {
    const unsigned parts = ALL_PARTS & ~PART(JOB_CONTEXT);
    start_job(SLOW_STEPS);
    open_gate(job.gate);
    release_parts(parts);
    finish_job(parts);
}

static void CL_CALLBACK require_job_result(cl_mem buffer, void *unused) {
    (void)buffer, (void)unused;
    REQUIRE(job.states[ITEMS - 1] != 0, "a destructor ran before the buffer's last command");
}

static void destructor_after_last_use(void) {
    const unsigned parts = PART(JOB_BUFFER) | PART(JOB_PARENT);
    start_job(SLOW_STEPS);
    CHECK(clSetMemObjectDestructorCallback(job.parts[JOB_BUFFER].handle, require_job_result, NULL));
    CHECK(clSetMemObjectDestructorCallback(data, require_job_result, NULL));
    open_gate(job.gate);
    release_parts(parts);
    finish_job(parts);
}

static void CL_CALLBACK require_turn(cl_mem buffer, void *turn) {
    (void)buffer;
    long position = deletions++;
    REQUIRE(position == (intptr_t)turn, "destructor %ld ran in position %ld", (long)(intptr_t)turn,
            position);
}

/* Newest callback first, each once, and a sub-buffer's before its parent's. */
static void destructor_order(void) {
    rig = open_rig(NULL, NULL);
    cl_mem parent = new_particles(rig.context), child = new_sub_buffer(parent, 0, BYTES);
    for (intptr_t turn = 5; turn >= 0; turn--) {
        cl_mem buffer = turn < 3 ? child : parent;
        CHECK(clSetMemObjectDestructorCallback(buffer, require_turn, (void *)turn));
    }
    CHECK(clReleaseMemObject(parent));
    CHECK(clRetainMemObject(child));
    CHECK(clReleaseMemObject(child));
    require_no_deletion_yet();
    CHECK(clReleaseMemObject(child));
    await_count(&deletions, 6, "destructor calls");
    close_rig(rig);
    sleep_ms(20);
    await_count(&deletions, 6, "destructor calls");
}

static void args_captured_at_enqueue(void) {
    cl_mem buffers[8];
    open_particle_rig(1);
    cl_event gate = new_user_event(rig.context);
    for (cl_uint i = 0; i < COUNT_OF(buffers); i++) {
        buffers[i] = new_particles(rig.context);
        set_particle_args(rig.kernel, buffers[i], i + 1);
        launch_particles(gate, NULL);
    }
    set_particle_args(rig.kernel, data, 99);
    open_gate(gate);
    for (cl_uint i = 0; i < COUNT_OF(buffers); i++)
        require_buffer_advanced(rig.queue, buffers[i], i + 1);
    require_buffer_advanced(rig.queue, data, 0);
}

/* Language bindings wrap whatever a query returns by retaining it. That has to work for a parent
 * which only its child keeps alive, again after the wrapper is gone, and with no wrapper. */
static void use_queried_parent(Object parent, void *queried, void (*use)(void *handle)) {
    REQUIRE(queried == parent.handle, "the query returned another %s", parent.name);
    for (int i = 0; i < 2; i++) {
        cl_int status = retain(parent);
        REQUIRE(status == CL_SUCCESS, "retain of the queried %s gave %d", parent.name, status);
        use(parent.handle);
        CHECK(release(parent));
    }
    use(parent.handle);
}

static void use_context(void *context) {
    cl_command_queue queue = new_queue(context);
    require_buffer_advanced(queue, data, 0);
    CHECK(clReleaseCommandQueue(queue));
}

static void context_through_buffer(void) {
    Object context = make_context();
    cl_context queried;
    data = new_particles(context.handle);
    CHECK(release(context));
    CHECK(clGetMemObjectInfo(data, CL_MEM_CONTEXT, sizeof queried, &queried, NULL));
    use_queried_parent(context, queried, use_context);
    CHECK(clReleaseMemObject(data));
}

static void use_program(void *program) {
    cl_kernel kernel = new_kernel(program);
    set_particle_args(kernel, data, 1);
    launch(rig.queue, kernel, ITEMS, 0, NULL, NULL);
    CHECK(clReleaseKernel(kernel));
}

static void program_through_kernel(void) {
    open_particle_rig(1);
    Object program = {"program", PROGRAM, rig.program};
    cl_program queried;
    CHECK(release(program));
    CHECK(clGetKernelInfo(rig.kernel, CL_KERNEL_PROGRAM, sizeof queried, &queried, NULL));
    use_queried_parent(program, queried, use_program);
    require_buffer_advanced(rig.queue, data, 3);
    CHECK(clReleaseKernel(rig.kernel));
}

static void use_buffer(void *buffer) { require_buffer_advanced(rig.queue, buffer, 0); }

static void parent_through_sub_buffer(void) {
    rig = open_rig(NULL, NULL);
    Object parent = make_buffer();
    cl_mem child = new_sub_buffer(parent.handle, 0, BYTES / 2), queried;
    watch_deletion(parent.handle);
    CHECK(release(parent));
    CHECK(clGetMemObjectInfo(child, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof queried, &queried, NULL));
    use_queried_parent(parent, queried, use_buffer);
    require_no_deletion_yet();
    CHECK(clReleaseMemObject(child));
    await_deletions(1);
}

static void use_queue(void *queue) { require_buffer_advanced(queue, data, 1); }

static void queue_through_event(void) {
    open_particle_rig(1);
    Object queue = {"queue", QUEUE, rig.queue};
    cl_command_queue queried;
    cl_event event;
    launch_particles(NULL, &event);
    CHECK(clFinish(rig.queue));
    CHECK(release(queue));
    CHECK(clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof queried, &queried, NULL));
    use_queried_parent(queue, queried, use_queue);
    CHECK(clReleaseEvent(event));
}

/* The release orders load a binary, since 720 builds would mostly measure the compiler. */
static unsigned char *binary;
static size_t binary_size;

static void release_in_order(long order) {
    cl_device_id device = first_device();
    cl_event event;
    Rig own = open_rig(NULL, NULL);
    CREATE(own.program, clCreateProgramWithBinary, own.context, 1, &device, &binary_size,
           (const unsigned char **)&binary, NULL);
    CHECK(clBuildProgram(own.program, 0, NULL, NULL, NULL, NULL));
    own.kernel = new_kernel(own.program);
    cl_mem particles = new_particles(own.context);
    watch_deletion(particles);
    set_particle_args(own.kernel, particles, 1);
    launch(own.queue, own.kernel, ITEMS, 0, NULL, &event);
    require_buffer_advanced(own.queue, particles, 1);

    Object left[] = {
        {"context", CONTEXT, own.context}, {"queue", QUEUE, own.queue},
        {"program", PROGRAM, own.program}, {"kernel", KERNEL, own.kernel},
        {"buffer", MEMORY, particles},     {"event", EVENT, event},
    };
    for (long count = COUNT_OF(left); count > 0; order /= count--) { /* factorial digits */
        CHECK(release(left[order % count]));
        left[order % count] = left[count - 1];
    }
}

static void release_order_rounds(long rounds) {
    static long next;
    while (rounds--) release_in_order(next++ % 720);
}

static void all_release_orders(void) {
    Rig first = open_rig(PARTICLE_SOURCE, NULL);
    CHECK(clGetProgramInfo(first.program, CL_PROGRAM_BINARY_SIZES, sizeof binary_size, &binary_size,
                           NULL));
    REQUIRE((binary = malloc(binary_size)), "the probe ran out of memory");
    CHECK(clGetProgramInfo(first.program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    close_rig(first);
    await_deletions(soak(release_order_rounds, 720 * scaled(1)));
}
