/* ---- Invalid handles get an error code ---- */

static void double_release(void) {
    open_particle_rig(1);
    for (size_t i = 0; i < COUNT_OF(FACTORIES); i++) {
        Object o = FACTORIES[i]();
        CHECK(release(o));
        require_refused(o, "second release", release(o));
    }
}

static Object make_stale(Factory *make) {
    Object o = make();
    CHECK(release(o));
    return o;
}

static void use_after_release(void) {
    open_particle_rig(1);
    for (size_t i = 0; i < COUNT_OF(FACTORIES); i++) require_invalid(make_stale(FACTORIES[i]));

    cl_int status;
    EXPECT(CL_INVALID_COMMAND_QUEUE, clFinish(make_stale(make_queue).handle));
    clCreateBuffer(make_stale(make_context).handle, CL_MEM_READ_WRITE, BYTES, NULL, &status);
    REQUIRE(status == CL_INVALID_CONTEXT, "clCreateBuffer in a deleted context gave %d", status);
    clCreateKernel(make_stale(make_program).handle, "run", &status);
    REQUIRE(status == CL_INVALID_PROGRAM, "clCreateKernel of a deleted program gave %d", status);
}

/* Here the handle that selects the implementation is good and a later argument is stale. */
static void stale_handle_as_argument(void) {
    cl_uint word;
    open_particle_rig(1);
    cl_mem buffer = make_stale(make_buffer).handle;
    EXPECT(CL_INVALID_MEM_OBJECT,
           clEnqueueReadBuffer(rig.queue, buffer, CL_TRUE, 0, sizeof word, &word, 0, NULL, NULL));
    EXPECT(CL_INVALID_MEM_OBJECT, clSetKernelArg(rig.kernel, 0, sizeof buffer, &buffer));
    cl_kernel kernel = make_stale(make_kernel).handle;
    EXPECT(CL_INVALID_KERNEL, clEnqueueTask(rig.queue, kernel, 0, NULL, NULL));
    cl_event event = make_stale(make_user_event).handle;
    EXPECT(CL_INVALID_EVENT_WAIT_LIST, clEnqueueMarkerWithWaitList(rig.queue, 1, &event, NULL));
    EXPECT(CL_INVALID_EVENT, clWaitForEvents(1, &event));
    require_buffer_advanced(rig.queue, data, 0);
}

/* A stale handle must not come to mean one of the next 100,000 objects. */
static void use_after_many_creates(void) {
    Factory *const factories[] = {make_buffer, make_user_event, make_kernel};
    const long creates = 100000;
    open_particle_rig(1);
    for (size_t f = 0; f < COUNT_OF(factories); f++) {
        Object stale = make_stale(factories[f]);
        for (long i = 1; i <= creates; i++) {
            Object fresh = factories[f]();
            REQUIRE(fresh.handle != stale.handle, "%s handle reused by create %ld", stale.name, i);
            if (i % 1000 == 0 || i == creates) {
                require_invalid(stale);
                require_count(fresh, 1);
            }
            CHECK(release(fresh));
        }
    }
}

static void wrong_type_handle(void) {
    open_particle_rig(1);
    for (size_t i = 0; i < COUNT_OF(FACTORIES); i++) {
        Object o = FACTORIES[i]();
        char name[48];
        snprintf(name, sizeof name, "%s as another type", o.name);
        for (Type type = 0; type < TYPE_COUNT; type++)
            if (type != o.type) require_invalid((Object){name, type, o.handle});
        require_count(o, 1);
        CHECK(release(o));
    }
    EXPECT(CL_INVALID_MEM_OBJECT, clSetKernelArg(rig.kernel, 0, sizeof rig.queue, &rig.queue));
}

/* A surplus release must not take away the reference that a child or a command holds. */
static void over_release(unsigned parts) {
    start_job(5);
    release_parts(parts);
    for (int p = 0; p < JOB_PARTS; p++)
        if (parts & PART(p)) require_refused(job.parts[p], "extra release", release(job.parts[p]));
    require_no_deletion_yet();
    open_gate(job.gate);
    finish_job(parts);
}

static void over_release_held_by_child(void) {
    over_release(PART(JOB_PARENT) | PART(JOB_PROGRAM) | PART(JOB_CONTEXT));
}

static void over_release_held_by_command(void) {
    over_release(PART(JOB_EVENT) | PART(JOB_BUFFER) | PART(JOB_KERNEL) | PART(JOB_QUEUE));
}

static void launch_with_released_arg(void) {
    size_t global = ITEMS;
    open_particle_rig(1);
    CHECK(clReleaseMemObject(data));
    cl_mem newcomer = new_particles(rig.context); /* likely to take the freed storage */
    cl_int status =
        TRY(clEnqueueNDRangeKernel(rig.queue, rig.kernel, 1, NULL, &global, NULL, 0, NULL, NULL));
    REQUIRE(status == CL_INVALID_KERNEL_ARGS || status == CL_INVALID_MEM_OBJECT,
            "the launch gave %d", status);
    SET_ARG(rig.kernel, 0, newcomer);
    launch_particles(NULL, NULL);
    require_buffer_advanced(rig.queue, newcomer, 1);
}

static cl_mem contested[1000];
static atomic_long successes;
static pthread_barrier_t starting_line;

static void *release_contested(void *unused) {
    pthread_barrier_wait(&starting_line);
    for (size_t i = 0; i < COUNT_OF(contested); i++) {
        cl_int status = TRY(clReleaseMemObject(contested[i]));
        REQUIRE(status == CL_SUCCESS || status == CL_INVALID_MEM_OBJECT, "release gave %d", status);
        successes += status == CL_SUCCESS;
    }
    return unused;
}

/* Two threads release the same last reference: exactly one of them succeeds. */
static void racing_last_release(void) {
    long created = 0;
    rig = open_rig(NULL, NULL);
    pthread_barrier_init(&starting_line, NULL, 2);
    for (long round = scaled(50); round > 0; round--) {
        for (size_t i = 0; i < COUNT_OF(contested); i++, created++)
            watch_deletion(contested[i] = new_particles(rig.context));
        run_threads(2, release_contested, NULL);
        REQUIRE(successes == created, "%ld releases of %ld buffers succeeded", (long)successes,
                created);
    }
    await_deletions(created);
}
