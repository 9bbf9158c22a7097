/* Black-box stress of object lifetimes on the first OpenCL device: leaks, reference counts,
 * deferred deletion and invalid handles. See probe.h for usage.
 *
 *   cc -O1 lifetime.c -o lifetime -lOpenCL -lpthread -lm
 */
#include "probe.h"

#include <pthread.h>

#define LEAK_LIMIT_KIB 1024L
#define FLOOD_LIMIT_KIB (32 * 1024L)
#define QUARANTINE_LIMIT 140000L
#define ITEMS 128
#define BYTES (ITEMS * sizeof(cl_uint))
#define SLOW_STEPS 1000000 /* makes one launch last many milliseconds */

/* Each case has a process to itself, so its functions and callbacks can share these. */
static Rig rig;
static cl_mem data;

/* The parts of this program. Each may use those before it. */
#include "lifetime/fixtures.h"
#include "lifetime/memory.h"
#include "lifetime/counts.h"
#include "lifetime/deferred_deletion.h"
#include "lifetime/invalid_handles.h"
#include "lifetime/events.h"
#include "lifetime/extremes.h"

static const Case CASES[] = {
    CASE(launches_without_events, SPEC, LONG),
    CASE(launches_with_mapping, SPEC, LONG),
    CASE(launch_flood, PROMISE, LONG),
    CASE(churn_from_two_threads, SPEC, LONG),
    CASE(async_writes, SPEC, LONG),
    CASE(writes_make_no_copy, PROMISE, QUICK),
    CASE(big_buffer_returned, PROMISE, QUICK),
    CASE(medium_buffers_returned, PROMISE, QUICK),
    CASE(context_loop, SPEC, LONG),
    CASE(vector_add_loop, SPEC, LONG),
    CASE(vector_add_loop_new_source, PROMISE, LONG),

    CASE(count_of_new_objects, SPEC, QUICK),
    CASE(count_of_root_device, SPEC, QUICK),
    CASE(count_of_finished_event, PROMISE, QUICK),
    CASE(count_ignores_children, PROMISE, QUICK),
    CASE(count_ignores_commands, PROMISE, QUICK),
    CASE(set_arg_does_not_retain, SPEC, QUICK),

    CASE(early_release_event, SPEC, QUICK),
    CASE(early_release_buffer, PROMISE, QUICK),
    CASE(early_release_parent_buffer, PROMISE, QUICK),
    CASE(early_release_kernel, PROMISE, QUICK),
    CASE(early_release_program, PROMISE, QUICK),
    CASE(early_release_queue, PROMISE, QUICK),
    CASE(early_release_context, PROMISE, QUICK),
    CASE(early_release_everything, PROMISE, QUICK),
    CASE(release_while_running, SPEC, QUICK),
    CASE(destructor_after_last_use, SPEC, QUICK),
    CASE(destructor_order, SPEC, QUICK),
    CASE(args_captured_at_enqueue, SPEC, QUICK),
    CASE(context_through_buffer, PROMISE, QUICK),
    CASE(program_through_kernel, PROMISE, QUICK),
    CASE(parent_through_sub_buffer, PROMISE, QUICK),
    CASE(queue_through_event, PROMISE, QUICK),
    CASE(all_release_orders, SPEC, LONG),

    CASE(double_release, PROMISE, QUICK),
    CASE(use_after_release, PROMISE, QUICK),
    CASE(stale_handle_as_argument, PROMISE, QUICK),
    CASE(use_after_many_creates, PROMISE, LONG),
    CASE(wrong_type_handle, PROMISE, QUICK),
    CASE(over_release_held_by_child, PROMISE, QUICK),
    CASE(over_release_held_by_command, PROMISE, QUICK),
    CASE(launch_with_released_arg, PROMISE, QUICK),
    CASE(racing_last_release, PROMISE, QUICK),

    CASE(failed_event_terminates, SPEC, QUICK),
    CASE(failed_event_reaches_callback, SPEC, QUICK),
    CASE(failed_event_frees_dependants, PROMISE, LONG),
    CASE(long_event_chain, PROMISE, QUICK),
    CASE(long_event_chain_failing, PROMISE, QUICK),
    CASE(callback_releases_objects, SPEC, QUICK),
    CASE(callback_releases_context, PROMISE, QUICK),
    CASE(callback_enqueues, SPEC, QUICK),

    CASE(exit_while_running, PROMISE, QUICK),
    CASE(exit_behind_gate, PROMISE, QUICK),
    CASE(retain_release_storm, SPEC, QUICK),
    CASE(impossible_buffer_size, SPEC, QUICK),
    CASE(allocation_refused, SPEC, QUICK),
};

int main(int argc, char **argv) { return probe_main(argc, argv, CASES, COUNT_OF(CASES)); }
