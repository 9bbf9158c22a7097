/* ---- Events and callbacks ---- */

static atomic_long callbacks;

static void CL_CALLBACK count_failure(cl_event event, cl_int status, void *unused) {
    (void)event, (void)unused;
    REQUIRE(status < 0, "the callback of a terminated command got status %d", status);
    callbacks++;
}

static void failed_event_terminates(void) {
    open_particle_rig(1);
    cl_event gate = new_user_event(rig.context), event;
    launch_particles(gate, &event);
    CHECK(clFlush(rig.queue));
    CHECK(clSetUserEventStatus(gate, -1));
    EXPECT(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, clWaitForEvents(1, &event));
    sleep_ms(20); /* the error is final: it must not turn into CL_COMPLETE later */
    cl_int status = status_of(event);
    REQUIRE(status < 0, "the dependant has status %d", status);
}

static void failed_event_reaches_callback(void) {
    open_particle_rig(1);
    cl_event gate = new_user_event(rig.context), event;
    launch_particles(gate, &event);
    CHECK(clSetEventCallback(event, CL_COMPLETE, count_failure, NULL));
    CHECK(clFlush(rig.queue));
    CHECK(clSetUserEventStatus(gate, -1));
    await_count(&callbacks, 1, "callbacks");
}

static void failure_rounds(long rounds) {
    while (rounds--) {
        cl_command_queue queue = new_queue(rig.context);
        cl_event gate = new_user_event(rig.context), direct, indirect;
        cl_mem scratch = new_particles(rig.context);
        watch_deletion(scratch);
        launch(queue, rig.kernel, ITEMS, 0, gate, &direct);
        CHECK(clEnqueueCopyBuffer(queue, data, scratch, 0, 0, BYTES, 1, &direct, &indirect));
        CHECK(clSetUserEventStatus(gate, -1));
        EXPECT(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, clWaitForEvents(1, &indirect));
        CHECK(clReleaseEvent(gate));
        CHECK(clReleaseEvent(direct));
        CHECK(clReleaseEvent(indirect));
        CHECK(clReleaseMemObject(scratch));
        CHECK(clReleaseCommandQueue(queue));
    }
}

/* Terminated commands never run, let go of what they held and leave the context usable. */
static void failed_event_frees_dependants(void) {
    open_particle_rig(1);
    await_deletions(soak(failure_rounds, scaled(10000)));
    require_buffer_advanced(rig.queue, data, 0);
}

/* Each link waits for the one before, on alternating queues. Since nothing can run until the
 * gate is set, whatever bounds the backlog in launch_flood must not block here. */
static void *run_chain(void *gate_status) {
    cl_int status = *(cl_int *)gate_status;
    cl_command_queue queues[] = {rig.queue, new_queue(rig.context)};
    cl_event gate = new_user_event(rig.context), tail = gate;
    CHECK(clRetainEvent(gate));
    for (long links = scaled(100000); links > 0; links--) {
        cl_event previous = tail;
        CHECK(clEnqueueMarkerWithWaitList(queues[links % 2], 1, &previous, &tail));
        CHECK(clReleaseEvent(previous));
    }
    CHECK(clFlush(queues[0]));
    CHECK(clFlush(queues[1]));
    CHECK(clSetUserEventStatus(gate, status));
    EXPECT(status < 0 ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : CL_SUCCESS,
           clWaitForEvents(1, &tail));
    CHECK(clReleaseEvent(gate));
    CHECK(clReleaseEvent(tail));
    CHECK(clReleaseCommandQueue(queues[1]));
    return NULL;
}

static void chain_behind_gate(cl_int gate_status) {
    rig = open_rig(NULL, NULL);
    run_threads(1, run_chain, &gate_status);
    close_rig(rig);
}

static void long_event_chain(void) { chain_behind_gate(CL_COMPLETE); }
static void long_event_chain_failing(void) { chain_behind_gate(-1); }

static void CL_CALLBACK release_second_buffer(cl_mem buffer, void *second) {
    (void)buffer;
    CHECK(clReleaseMemObject(second));
}

static void CL_CALLBACK release_event_and_buffer(cl_event event, cl_int status, void *buffer) {
    REQUIRE(status == CL_COMPLETE, "the callback got status %d", status);
    CHECK(clReleaseEvent(event));
    CHECK(clReleaseMemObject(buffer));
    callbacks++;
}

/* An event's callback drops that event and a buffer, whose destructor drops another buffer. */
static void callback_releases_objects(void) {
    long rounds = scaled(2000);
    open_particle_rig(1);
    for (long i = 0; i < rounds; i++) {
        cl_mem first = new_particles(rig.context), second = new_particles(rig.context);
        cl_event event;
        watch_deletion(second);
        CHECK(clSetMemObjectDestructorCallback(first, release_second_buffer, second));
        SET_ARG(rig.kernel, 0, first);
        launch_particles(NULL, &event);
        CHECK(clSetEventCallback(event, CL_COMPLETE, release_event_and_buffer, first));
    }
    CHECK(clFinish(rig.queue));
    await_count(&callbacks, rounds, "callbacks");
    await_deletions(rounds);
}

static void CL_CALLBACK release_whole_job(cl_event event, cl_int status, void *unused) {
    (void)unused;
    REQUIRE(status == CL_COMPLETE, "the callback got status %d", status);
    CHECK(clReleaseEvent(event));
    release_parts(ALL_PARTS);
    callbacks++;
}

/* The last references to queue and context go on whichever thread runs the callback. */
static void callback_releases_context(void) {
    start_job(SLOW_STEPS / 10);
    CHECK(clSetEventCallback(job.copied, CL_COMPLETE, release_whole_job, NULL));
    open_gate(job.gate);
    await_count(&callbacks, 1, "callbacks");
    await_deletions(2);
    require_advanced(job.states, job.steps);
}

#define RELAY_LEGS 100000

static void start_relay_leg(void);

static void CL_CALLBACK end_relay_leg(cl_event event, cl_int status, void *unused) {
    (void)unused;
    REQUIRE(status == CL_COMPLETE, "the callback got status %d", status);
    CHECK(clReleaseEvent(event));
    if (++callbacks < RELAY_LEGS) start_relay_leg();
}

static void start_relay_leg(void) {
    cl_event event;
    launch_particles(NULL, &event);
    CHECK(clSetEventCallback(event, CL_COMPLETE, end_relay_leg, NULL));
    CHECK(clFlush(rig.queue));
}

/* Callbacks alone keep the queue going while the application only sleeps. */
static void callback_enqueues(void) {
    open_particle_rig(1);
    start_relay_leg();
    await_count(&callbacks, RELAY_LEGS, "callbacks");
    require_buffer_advanced(rig.queue, data, RELAY_LEGS);
}
