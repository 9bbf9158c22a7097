/* ---- Reference counts ---- */

static void require_count_follows_calls(Object o) {
    require_count(o, 1);
    for (cl_uint want = 2; want <= 300; want++) {
        CHECK(retain(o));
        require_count(o, want);
    }
    for (cl_uint want = 299; want >= 1; want--) {
        CHECK(release(o));
        require_count(o, want);
    }
    CHECK(release(o));
}

static void count_of_new_objects(void) {
    open_particle_rig(1);
    for (size_t i = 0; i < COUNT_OF(FACTORIES); i++) require_count_follows_calls(FACTORIES[i]());
}

/* A root device is not counted: it reports 1 whatever is done to it. */
static void count_of_root_device(void) {
    cl_device_id device = first_device();
    for (int i = 0; i < 6; i++) {
        cl_uint count;
        if (i < 2) CHECK(clRetainDevice(device));
        else CHECK(clReleaseDevice(device));
        CHECK(clGetDeviceInfo(device, CL_DEVICE_REFERENCE_COUNT, sizeof count, &count, NULL));
        REQUIRE(count == 1, "the device reports %u, expected 1", count);
    }
}

/* The specification lets an implementation add its own references to the reported count.
 * The next cases ask for the application's references only. */
static void count_of_finished_event(void) {
    cl_event event;
    open_particle_rig(1);
    launch_particles(NULL, &event);
    CHECK(clFinish(rig.queue));
    require_count_follows_calls((Object){"event", EVENT, event});
}

static void count_ignores_children(void) {
    open_particle_rig(1);
    make_sub_buffer();
    Object parents[] = {
        {"program", PROGRAM, rig.program},
        {"context", CONTEXT, rig.context},
        {"buffer", MEMORY, data},
    };
    require_single_references(parents, COUNT_OF(parents));
}

static void count_ignores_commands(void) {
    open_particle_rig(1);
    cl_event gate = new_user_event(rig.context), event;
    launch_particles(gate, &event);
    CHECK(clFlush(rig.queue));
    Object used[] = {
        {"kernel", KERNEL, rig.kernel}, {"queue", QUEUE, rig.queue}, {"buffer", MEMORY, data},
        {"event", EVENT, event},        {"gate", EVENT, gate},
    };
    require_single_references(used, COUNT_OF(used));
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK(clFinish(rig.queue));
    require_single_references(used, COUNT_OF(used));
}

static void set_arg_does_not_retain(void) {
    open_particle_rig(1);
    require_count((Object){"argument buffer", MEMORY, data}, 1);
    watch_deletion(data);
    CHECK(clReleaseMemObject(data));
    await_deletions(1);
    close_rig(rig);
}
