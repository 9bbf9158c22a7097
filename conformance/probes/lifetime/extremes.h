/* ---- Exit, contention and exhaustion ---- */

/* Returning from a case calls exit(), which must not wait for these minutes of work. */
static void exit_while_running(void) {
    open_particle_rig(1);
    launch_rounds(1);
    set_particle_args(rig.kernel, data, SLOW_STEPS);
    cl_event gate = new_user_event(rig.context);
    launch_particles(gate, NULL);
    for (int i = 0; i < 10000; i++) launch_particles(NULL, NULL);
    CHECK(clFlush(rig.queue));
    open_gate(gate);
    sleep_ms(50);
}

static void exit_behind_gate(void) { start_job(5); }

static void *storm_thread(void *objects) {
    for (long round = scaled(50000); round > 0; round--) {
        Object o = ((Object *)objects)[round / 1000 % COUNT_OF(FACTORIES)];
        CHECK(retain(o));
        CHECK(retain(o));
        REQUIRE(count_of(o) >= 3, "%s reports fewer references than are held", o.name);
        CHECK(release(o));
        CHECK(release(o));
    }
    return NULL;
}

static void retain_release_storm(void) {
    Object objects[COUNT_OF(FACTORIES)];
    open_particle_rig(1);
    for (size_t i = 0; i < COUNT_OF(objects); i++) objects[i] = FACTORIES[i]();
    run_threads(8, storm_thread, objects);
    require_single_references(objects, COUNT_OF(objects));
    for (size_t i = 0; i < COUNT_OF(objects); i++) CHECK(release(objects[i]));
}

static cl_ulong largest_allocation(void) {
    cl_ulong size;
    CHECK(clGetDeviceInfo(first_device(), CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof size, &size, NULL));
    return size;
}

static void impossible_buffer_size(void) {
    rig = open_rig(NULL, NULL);
    const size_t sizes[] = {0, largest_allocation() + 1, SIZE_MAX / 2 + 1, SIZE_MAX - 63, SIZE_MAX};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        cl_int status = CL_SUCCESS;
        cl_mem buffer = TRY(clCreateBuffer(rig.context, 0, sizes[i], NULL, &status));
        REQUIRE(!buffer && status == CL_INVALID_BUFFER_SIZE, "size %zu gave %d", sizes[i], status);
    }
    use_buffer(new_particles(rig.context));
}

/* The size is legal but the system has no room: an error at creation or at first use. */
static void allocation_refused(void) {
    rig = open_rig(NULL, NULL);
    data = new_particles(rig.context);
    use_buffer(data);
    size_t bytes = largest_allocation();
    struct rlimit usual, tight;
    getrlimit(RLIMIT_AS, &usual);
    tight = usual;
    tight.rlim_cur = proc_kib(getpid(), "status", "\nVmSize:") * 1024 + bytes / 2;
    REQUIRE(setrlimit(RLIMIT_AS, &tight) == 0, "cannot limit the address space");

    cl_int status;
    cl_uint word = 1;
    cl_mem buffer = TRY(clCreateBuffer(rig.context, CL_MEM_READ_WRITE, bytes, NULL, &status));
    if (status == CL_SUCCESS) {
        status = TRY(clEnqueueWriteBuffer(rig.queue, buffer, CL_TRUE, bytes - sizeof word,
                                          sizeof word, &word, 0, NULL, NULL));
        CHECK(clReleaseMemObject(buffer));
    }
    setrlimit(RLIMIT_AS, &usual);
    note("status %d", status);
    if (status != CL_MEM_OBJECT_ALLOCATION_FAILURE && status != CL_OUT_OF_RESOURCES &&
        status != CL_OUT_OF_HOST_MEMORY)
        fail_with_note();
    use_buffer(data);
}
