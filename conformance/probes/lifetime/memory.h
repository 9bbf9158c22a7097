/* ---- Memory: nothing accumulates ---- */

/* Holding released handles back from reuse costs a fixed amount of memory, which is no leak.
 * This pays that cost before anything is measured. */
static void fill_handle_quarantine(void) {
    cl_context context = new_context();
    for (long i = 0; i < QUARANTINE_LIMIT; i++) {
        CHECK(clReleaseEvent(new_user_event(context)));
        CHECK(clReleaseMemObject(new_buffer(context, 1, NULL)));
    }
    CHECK(clReleaseContext(context));
}

/* Calls `work` with batch sizes that add up to `rounds`, after a tenth as many to warm up, and
 * fails if the resident size grew past the limit. The lowest reading of the last tenth counts,
 * which discounts a passing peak but not a leak. `work` leaves nothing in flight.
 * Returns the number of rounds done, warm-up included. */
static long soak(void (*work)(long rounds), long rounds) {
    long warm_up = rounds / 10 + 1, batch = rounds / 50 + 1, growth = 0;
    note("warming up");
    fill_handle_quarantine();
    work(warm_up);
    long baseline = rss_kib();
    for (long done = 0; done < rounds && growth <= 32 * LEAK_LIMIT_KIB;) {
        if (batch > rounds - done) batch = rounds - done;
        work(batch);
        done += batch;
        long reading = rss_kib() - baseline;
        if (done - batch < rounds - rounds / 10 || reading < growth) growth = reading;
        note("%+ld KiB in %ld of %ld rounds", growth, done, rounds);
    }
    if (growth > LEAK_LIMIT_KIB) fail_with_note();
    return warm_up + rounds;
}

static void launch_rounds(long rounds) {
    for (long i = 1; i <= rounds; i++) {
        launch_particles(NULL, NULL);
        if (i % 100 == 0 || i == rounds) CHECK(clFinish(rig.queue));
    }
}

/* A simulation that launches for days and never asks for an event. */
static void launches_without_events(void) {
    open_particle_rig(1);
    require_buffer_advanced(rig.queue, data, soak(launch_rounds, scaled(200000)));
}

static void map_rounds(long rounds) {
    for (long i = 0; i < rounds; i++) {
        cl_uint *states;
        launch_particles(NULL, NULL);
        CREATE(states, clEnqueueMapBuffer, rig.queue, data, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
               BYTES, 0, NULL, NULL);
        for (int p = 0; p < ITEMS; p++) states[p] = advance(states[p], 1);
        CHECK(clEnqueueUnmapMemObject(rig.queue, data, states, 0, NULL, NULL));
    }
    CHECK(clFinish(rig.queue));
}

/* The same, with the host taking every second step through a mapping. */
static void launches_with_mapping(void) {
    open_particle_rig(1);
    require_buffer_advanced(rig.queue, data, 2 * soak(map_rounds, scaled(100000)));
}

/* Enqueues unrelated launches that should occupy the queue for about a second. */
static void occupy_queue(void) {
    cl_mem ballast = new_particles(rig.context);
    set_particle_args(rig.kernel, ballast, SLOW_STEPS);
    double start = now();
    launch_rounds(1);
    for (long i = 1 + (long)(1 / (now() - start)); i > 0; i--) launch_particles(NULL, NULL);
}

/* The host outruns the device and never flushes; the backlog must not grow without bound. */
static void launch_flood(void) {
    enum { STEPS = 8, WARM_UP = 100 };
    open_particle_rig(STEPS);
    launch_rounds(WARM_UP);
    occupy_queue();
    set_particle_args(rig.kernel, data, STEPS);
    long launches = scaled(300000), baseline = rss_kib(), peak = 0;
    for (long i = 1; i <= launches; i++) {
        launch_particles(NULL, NULL);
        if (i % 5000 != 0 && i != launches) continue;
        long growth = rss_kib() - baseline;
        if (growth > peak) peak = growth;
        note("peak %+ld KiB in %ld of %ld launches", peak, i, launches);
    }
    if (peak > FLOOD_LIMIT_KIB) fail_with_note();
    require_buffer_advanced(rig.queue, data, (uint64_t)STEPS * (WARM_UP + launches));
}

static void *churn_thread(void *rounds) {
    cl_command_queue queue = new_queue(rig.context);
    cl_kernel kernel = new_kernel(rig.program);
    for (long i = 0; i < *(long *)rounds; i++) {
        cl_uint states[ITEMS];
        cl_event computed, copied;
        cl_mem particles = new_particles(rig.context);
        set_particle_args(kernel, particles, 3);
        launch(queue, kernel, ITEMS, 0, NULL, &computed);
        CHECK(clEnqueueReadBuffer(queue, particles, CL_FALSE, 0, BYTES, states, 1, &computed,
                                  &copied));
        CHECK(clReleaseEvent(computed));
        CHECK(clReleaseMemObject(particles));
        wait_and_release(copied);
        require_advanced(states, 3);
    }
    CHECK(clReleaseKernel(kernel));
    CHECK(clReleaseCommandQueue(queue));
    return NULL;
}

static void churn_rounds(long rounds) { run_threads(2, churn_thread, &rounds); }

/* Two threads create and drop buffers and events in one long-lived context. */
static void churn_from_two_threads(void) {
    open_particle_rig(1);
    soak(churn_rounds, scaled(25000));
}

static void async_write_rounds(long rounds) {
    static const cl_double values[10] = {1, 2, 3};
    for (long i = 0; i < rounds; i++) {
        cl_event written;
        CHECK(clEnqueueWriteBuffer(rig.queue, data, CL_FALSE, 0, sizeof values, values, 0, NULL,
                                   &written));
        wait_and_release(written);
    }
}

static void async_writes(void) {
    rig = open_rig(NULL, NULL);
    data = new_buffer(rig.context, BYTES, NULL);
    soak(async_write_rounds, scaled(100000));
}

/* A pending write reads the application's memory when it runs and never holds a copy. */
static void writes_make_no_copy(void) {
    const size_t bytes = 64 * MIB;
    char *host = malloc(bytes), last = 0;
    REQUIRE(host, "the probe ran out of memory");
    rig = open_rig(NULL, NULL);
    data = new_buffer(rig.context, bytes, NULL);
    for (size_t at = 0; at < bytes; at += MIB) { /* touches both sides without a big transfer */
        memset(host + at, 1, MIB);
        CHECK(clEnqueueWriteBuffer(rig.queue, data, CL_TRUE, at, MIB, host + at, 0, NULL, NULL));
    }
    async_write_rounds(100);
    memset(host, 2, bytes);

    long baseline = rss_kib(), old_peak = proc_kib(getpid(), "status", "\nVmHWM:");
    cl_event gate = new_user_event(rig.context);
    for (int i = 0; i < 4; i++)
        CHECK(clEnqueueWriteBuffer(rig.queue, data, CL_FALSE, 0, bytes, host, 1, &gate, NULL));
    CHECK(clFlush(rig.queue));
    long pending = rss_kib() - baseline;
    open_gate(gate);
    CHECK(clEnqueueReadBuffer(rig.queue, data, CL_TRUE, bytes - 1, 1, &last, 0, NULL, NULL));
    long peak = proc_kib(getpid(), "status", "\nVmHWM:") - old_peak;

    REQUIRE(last == 2, "the write did not arrive");
    note("%+ld KiB with 256 MiB pending, peak %+ld KiB", pending, peak);
    if (pending > LEAK_LIMIT_KIB || peak > LEAK_LIMIT_KIB) fail_with_note();
    free(host);
}

/* The buffer is still the kernel's argument and the launch's event is still held when it is
 * released; neither may keep its pages. */
static void require_pages_returned(size_t mib) {
    const cl_uint pattern = 7;
    cl_event event;
    cl_mem buffer = new_buffer(rig.context, mib * MIB, NULL);
    CHECK(clEnqueueFillBuffer(rig.queue, buffer, &pattern, sizeof pattern, 0, mib * MIB, 0, NULL,
                              NULL));
    set_particle_args(rig.kernel, buffer, 1);
    launch(rig.queue, rig.kernel, mib * MIB / sizeof(cl_uint), 0, NULL, &event);
    CHECK(clFinish(rig.queue));

    long before = rss_kib();
    CHECK(clReleaseMemObject(buffer));
    long returned = before - rss_kib(), size = (long)mib * 1024;
    note("%ld of %ld KiB returned", returned, size);
    if (returned < size - LEAK_LIMIT_KIB) fail_with_note();
    CHECK(clReleaseEvent(event));
}

static void big_buffer_returned(void) {
    rig = open_rig(PARTICLE_SOURCE, NULL);
    require_pages_returned(256);
}

/* General-purpose allocators start keeping blocks of this size once they have seen one freed. */
static void medium_buffers_returned(void) {
    rig = open_rig(PARTICLE_SOURCE, NULL);
    for (int i = 0; i < 4; i++) require_pages_returned(16);
}

static void bare_context_rounds(long rounds) {
    for (long i = 0; i < rounds; i++) {
        Rig own = open_rig(NULL, NULL);
        cl_mem particles = new_particles(own.context);
        require_buffer_advanced(own.queue, particles, 0);
        CHECK(clReleaseMemObject(particles));
        close_rig(own);
    }
}

/* Without a build, enough rounds fit to expose a leak of a hundred bytes per context. */
static void context_loop(void) { soak(bare_context_rounds, scaled(10000)); }

/* A whole small application, from creating the context to releasing it. */
static void vector_add(cl_uint bias) {
    char source[200];
    snprintf(source, sizeof source,
             "kernel void run(global uint *sum, global const uint *a, global const uint *b) {\n"
             "    size_t i = get_global_id(0);\n"
             "    sum[i] = a[i] + b[i] + %uu;\n"
             "}\n",
             bias);
    cl_uint want[ITEMS];
    for (cl_uint i = 0; i < ITEMS; i++) want[i] = 2 * i + bias;

    Rig own = open_rig(source, NULL);
    cl_mem a = new_particles(own.context), b = new_particles(own.context);
    SET_ARG(own.kernel, 1, a);
    SET_ARG(own.kernel, 2, b);
    require_output(own, ITEMS, 0, want, ITEMS);
    CHECK(clReleaseMemObject(a));
    CHECK(clReleaseMemObject(b));
    close_rig(own);
}

static void same_source_rounds(long rounds) {
    while (rounds--) vector_add(0);
}

/* The clock supplies the constant, so no cache from an earlier run has seen the source. */
static void new_source_rounds(long rounds) {
    while (rounds--) vector_add((cl_uint)(uint64_t)(now() * 1e6));
}

/* With 400 rounds, one page of generated code lost per round exceeds the limit. */
static void vector_add_loop(void) { soak(same_source_rounds, scaled(400)); }
static void vector_add_loop_new_source(void) { soak(new_source_rounds, scaled(400)); }
