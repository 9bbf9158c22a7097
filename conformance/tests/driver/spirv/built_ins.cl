// Each kernel keeps results that must be the same from source and from SPIR-V.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL FP_CONTRACT OFF
#ifdef __SPIR__
int __attribute__((overloadable, convergent)) intel_sub_group_shuffle_down(int, int, uint);
#endif
#define TEST(name) kernel void name(global long *results, global atomic_int *counters)
#define START int id = get_global_id(0), x = id * 7919 % 257 - 128; global long *out = results + 64 * id
#define KEEP(...) *out++ = (__VA_ARGS__)
#define KEEP_FLOAT(...) KEEP(as_int(__VA_ARGS__))

TEST(integers) {
    START;
    uint u = x * 0x1234567u;
    KEEP(max(x, 3)); KEEP(max(u, 3u)); KEEP(abs(x)); KEEP(abs_diff(x, id)); KEEP(mul_hi(u, u)); KEEP(mul_hi((int)u, x));
    KEEP(add_sat((char)x, (char)100)); KEEP(sub_sat((uchar)x, (uchar)100)); KEEP(upsample((char)x, (uchar)id));
    KEEP(clamp(x, -5, 9)); KEEP(rotate(u, (uint)x)); KEEP(clz(u)); KEEP(ctz(u)); KEEP(popcount(u)); KEEP(mad24(x, id, 3));
    KEEP(as_long(shuffle((short4)(x, id, 2, 3), (ushort4)(id, x, 0, 1)))); KEEP(any((int2)(x, id))); KEEP(all((int2)(x, -1)));
    KEEP(as_long(select((int2)x, (int2)id, (int2)(x, -x)))); KEEP(convert_uchar_sat(x * 3)); KEEP(convert_char_sat(u));
}

TEST(reals) {
    START;
    float real = x / 8.0f, whole;
    int exponent;
    half small = (half)real / 3;
    KEEP_FLOAT(sin(real)); KEEP_FLOAT(fract(real, &whole)); KEEP_FLOAT(whole); KEEP_FLOAT(frexp(real, &exponent));
    KEEP(exponent); KEEP_FLOAT(ldexp(real, id)); KEEP_FLOAT(pown(real, 3)); KEEP_FLOAT(clamp(real, -1.0f, 2.0f));
    KEEP(convert_int_rtp(real)); KEEP(convert_uchar_sat_rte(real * 20)); KEEP_FLOAT(convert_float_rtz(x * 0x123457));
    KEEP(as_long(isless((float2)(real, NAN), (float2)1))); KEEP(signbit(real)); KEEP(isinf(1 / real));
    KEEP(as_short(small)); KEEP(as_short((half)-small)); KEEP(small < 1); KEEP(as_short(exp(small))); KEEP((int)small);
    KEEP(as_long(sqrt(fabs((double)real)))); KEEP_FLOAT(length((float3)(real, 1, 2)));
    vstore_half4_rtn((float4)real / 3, 0, (global half *)out);
    const global half *stored = (global half *)out++;
    KEEP_FLOAT(vload_half(1, stored));
    vstore2((int2)(x, id), 0, (global int *)out++);
}

TEST(work_groups) {
    START;
    local long copy[48];
    KEEP(work_group_reduce_add(x)); KEEP(work_group_reduce_min((uint)x)); KEEP(work_group_scan_inclusive_max(x));
    KEEP(work_group_scan_exclusive_add((long)x)); KEEP(work_group_broadcast(x, 5)); KEEP(work_group_any(x == -128) != 0);
    KEEP_FLOAT(work_group_reduce_max((float)x)); KEEP(get_local_linear_id()); KEEP(get_enqueued_local_size(0));
    work_group_barrier(CLK_GLOBAL_MEM_FENCE);
    event_t copied = async_work_group_strided_copy(copy, results + 64 * 48 * get_group_id(0) + 2, 48, 64, 0);
    wait_group_events(1, &copied);
    KEEP(copy[47 - get_local_id(0)]);
}

TEST(sub_groups) {
    START;
    KEEP(get_sub_group_size()); KEEP(get_num_sub_groups()); KEEP(get_sub_group_id()); KEEP(get_sub_group_local_id());
    KEEP(sub_group_reduce_add(x)); KEEP(sub_group_scan_exclusive_min((uint)x)); KEEP(sub_group_broadcast(x, 3));
    KEEP(sub_group_shuffle_xor(x, 1)); KEEP(sub_group_ballot(x > 0).x); KEEP(get_sub_group_lt_mask().x);
    KEEP(sub_group_clustered_reduce_max(x, 4)); KEEP(intel_sub_group_shuffle_down(x, id, 3));
    KEEP(sub_group_ballot_exclusive_scan(sub_group_ballot(x & 1))); KEEP(sub_group_non_uniform_all_equal(id / 24) != 0);
    if (x > 0) { KEEP(sub_group_non_uniform_reduce_mul((char)x)); KEEP(sub_group_elect() != 0); KEEP(sub_group_broadcast_first(x)); }
}

TEST(atomics) {
    START;
    local atomic_int total;
    if (get_local_id(0) == 0) atomic_store(&total, 0);
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_fetch_add_explicit(&total, x, memory_order_relaxed, memory_scope_work_group);
    atomic_fetch_min(&counters[0], x);
    atomic_fetch_max((global atomic_uint *)&counters[1], x);
    atomic_fetch_xor(&counters[2], x);
    atomic_inc((volatile global int *)&counters[3]);
    for (int seen = atomic_load(&counters[4]); !atomic_compare_exchange_strong(&counters[4], &seen, seen + x);) {}
    barrier(CLK_LOCAL_MEM_FENCE);
    KEEP(atomic_load_explicit(&total, memory_order_acquire));
}

typedef struct { char tag; int3 lanes; short row[5]; } Record;
constant Record records[2] = {{1, (int3)(2, 3, 4), {5, 6}}, {7, (int3)(8), {9, 10, 11, 12, 13}}};
Record changed(Record record, int by) { record.row[by & 3] += by; return record; }
int through(int *anywhere) { return *anywhere + (to_local(anywhere) ? 1000 : 0); }

TEST(records_and_pointers) {
    START;
    local int shared[48];
    Record own = records[id & 1], other = changed(own, x);
    shared[get_local_id(0)] = id;
    KEEP(own.row[x & 3]); KEEP(other.row[x & 3]); KEEP(other.lanes.z + other.tag);
    KEEP(through(id % 3 ? (int *)&x : (int *)&shared[get_local_id(0)]));
}
