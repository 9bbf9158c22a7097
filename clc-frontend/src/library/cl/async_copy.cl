// Copies between global and local memory. The work-items share out the elements, so waiting is a barrier.

void wait_group_events(int count, SPACE event_t *events);

size_t __items_in_group(void) { return get_local_size(0) * get_local_size(1) * get_local_size(2); }

size_t __place_in_group(void) {
    return (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
}

#pragma types integers half float double
#pragma widths 1 2 4 8 16
event_t async_work_group_strided_copy(local T *to, const global T *from, size_t count, size_t stride, event_t event) {
    for (size_t i = __place_in_group(); i < count; i += __items_in_group()) to[i] = from[i * stride];
    return event;
}

event_t async_work_group_strided_copy(global T *to, const local T *from, size_t count, size_t stride, event_t event) {
    for (size_t i = __place_in_group(); i < count; i += __items_in_group()) to[i * stride] = from[i];
    return event;
}

// Three components are copied as four.
#pragma widths 3
event_t async_work_group_strided_copy(local T *to, const global T *from, size_t count, size_t stride, event_t event) {
    return async_work_group_strided_copy((local T4 *)to, (const global T4 *)from, count, stride, event);
}

event_t async_work_group_strided_copy(global T *to, const local T *from, size_t count, size_t stride, event_t event) {
    return async_work_group_strided_copy((global T4 *)to, (const local T4 *)from, count, stride, event);
}

// As scalars, neighbouring work-items touch neighbouring memory.
#pragma widths all
event_t async_work_group_copy(local T *to, const global T *from, size_t count, event_t event) {
    return async_work_group_strided_copy((local S *)to, (const global S *)from, count * vec_step(T), 1ul, event);
}

event_t async_work_group_copy(global T *to, const local T *from, size_t count, event_t event) {
    return async_work_group_strided_copy((global S *)to, (const local S *)from, count * vec_step(T), 1ul, event);
}

// A hint, which the processor's own prefetcher makes needless.
void prefetch(const global T *p, size_t count) {}
