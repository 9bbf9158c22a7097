// Each comment after a line is the start of a finding's headline, and then some of its other words. No other line has one.
#define ID int i = get_global_id(0), l = get_local_id(0)
#define KERNEL(name) kernel void name(global const int *in, global int *out, global int *fresh, local int *room)

KERNEL(missing_barrier) { ID; local int t[16];
    t[l] = in[i];
    out[i] = t[15 - l]; // data race in local memory | variable `t` | writes it at <source>:6
}
KERNEL(unused_read) { ID; room[l] = 1;
    int unused = room[15 - l]; // data race in local memory | argument 3 `room`
}
KERNEL(barrier_between) { ID; room[l] = in[i]; barrier(CLK_LOCAL_MEM_FENCE); out[i] = room[15 - l]; }
KERNEL(barrier_for_other_memory) { ID; out[i] = 1; barrier(in[0] + CLK_LOCAL_MEM_FENCE);
    fresh[i] = out[i ^ 1]; // data race in global memory | argument 1 `out` | no barrier for this memory
}
KERNEL(flags_at_run_time) { ID; out[i] = 1; barrier(in[0] + CLK_GLOBAL_MEM_FENCE); fresh[i] = out[i ^ 1]; }
KERNEL(between_groups) { ID; out[i] = 1; barrier(CLK_GLOBAL_MEM_FENCE);
    if (i == 40) fresh[i] = out[3]; // data race in global memory | (40) reads offset 12 | (3) writes | nothing orders
}
KERNEL(overwrites_what_was_read) { ID; room[l] = 1; barrier(CLK_LOCAL_MEM_FENCE); out[i] = room[0];
    if (l == 15) room[0] = 2; // data race in local memory | argument 3 `room` | reads it at
}
KERNEL(in_step) { ID; volatile local int *v = room; v[l] = 1; barrier(CLK_LOCAL_MEM_FENCE);
    if (l < 8) v[l] += v[l + 1]; // data race in local memory
}
KERNEL(other_values) {
    *out = get_global_id(0); // data race in global memory | writes offset 0
}
KERNEL(same_value) { *out = 7; }
KERNEL(same_value_and_a_read) { *out = 7;
    if (get_global_id(0) == 63) *fresh = *out; // data race in global memory | like others
}
KERNEL(neighbouring_bytes) { ID; ((global char *)out)[i] = i; fresh[i] = ((global char *)out)[i]; }
KERNEL(atomics) { ID; atomic_add(out, i); atomic_max(out + 1, i); fresh[atomic_inc(out + 2) & 63] = i; }
KERNEL(read_beside_atomics) { ID; atomic_inc(out);
    fresh[i] = *out; // data race in global memory | atomically updates
}
KERNEL(seeded_swap) { int seen; do seen = *out; while (atomic_cmpxchg(out, seen, seen + 1) != seen); }
KERNEL(locked) { while (atomic_cmpxchg(out, 0, 1)) {} out[1] += 1; atomic_xchg(out, 0); }
KERNEL(after_unlocking) { while (atomic_cmpxchg(out, 0, 1)) {} atomic_xchg(out, 0);
    out[1] += 1; // data race in global memory
}
KERNEL(two_locks) { ID; global int *lock = out + i % 2; while (atomic_cmpxchg(lock, 0, 1)) {}
    if (i > 1) out[2] += 1; // data race in global memory | offset 8
    atomic_xchg(lock, 0);
}
KERNEL(a_lock_for_each_sum) { ID; global int *lock = out + i % 4; while (atomic_cmpxchg(lock, 0, 1)) {} lock[4] += 1; atomic_xchg(lock, 0); }
KERNEL(a_lock_for_the_group) { ID; if (l == 0) while (atomic_cmpxchg(out, 0, 1)) {} barrier(CLK_GLOBAL_MEM_FENCE);
    out[1 + l] += 1; barrier(CLK_GLOBAL_MEM_FENCE); if (l == 1) atomic_xchg(out, 0); }
KERNEL(locked_too_early) { ID; while (atomic_cmpxchg(out, 0, 1)) {} atomic_xchg(out, 0); barrier(CLK_LOCAL_MEM_FENCE); room[l] = 1;
    if (l) fresh[i] = room[l - 1]; // data race in local memory | argument 3 `room`
    atomic_inc(out + 1);
}
void put(global int *p, int value) {
    vstore2((int2)(value), 0, p); // data race in global memory | writes offset 4
}
KERNEL(in_a_callee) { ID; if (i < 2) put(out + i, i); }

KERNEL(never_set) { ID; int sum; if (in[i]) sum = 0; sum += i;
    if (sum > 3) out[i] = 1; // unset value decides a branch | variable `sum` in private memory
}
KERNEL(set_on_both_ways) { ID; int sum; if (in[i]) sum = 0; else sum = 1; if (sum) out[i] = 1; }
int twice(int x) { return 2 * x; }
KERNEL(through_a_call) { ID; int own[4]; own[in[i]] = 1; int set = twice(own[in[i]]); out[i] = set;
    out[i] = max(twice(own[1]), 3); // result of an unset value is stored | variable `own`
}
KERNEL(unwritten_buffer) { ID;
    out[i] = in[fresh[i] & 63]; // unset value decides an address | argument 2 `fresh` in global memory
}
KERNEL(only_copied) { ID; out[i] = fresh[i]; }
KERNEL(unwritten_local) { ID; if (get_group_id(0) == 0) room[l] = 1;
    out[i] = room[l] + 1; // result of an unset value is stored | work-item (16) | argument 3 `room` in local memory
}
KERNEL(counts_from_nothing) {
    atomic_inc(fresh); // result of an unset value is stored | argument 2 `fresh`
}
typedef struct { char c; int n; } Padded;
KERNEL(padding) { ID; Padded p; p.c = 1; p.n = 2; if (i < 32) { ((global Padded *)fresh)[i] = p; Padded q = ((global Padded *)fresh)[i]; out[i] = q.c + q.n; } }
KERNEL(some_lanes) { ID; float4 v; v.xy = i; v = sqrt(v * 2); float whole; out[i] = v.x + fract(v.y, &whole) + whole; }

KERNEL(misaligned) { ID;
    if (i < 8) out[i] = ((global const int4 *)(in + 1))[i].x; // misaligned read in global memory | offset 4 | multiple of 16
}
KERNEL(skewed_apart) { ID;
    if (i < 63) *(global int *)((global char *)out + 1 + 4 * i) = i; // misaligned write
}
KERNEL(skewed_together) { ID; if (i == 0) out[1] = 1;
    if (i == 1) *fresh = *(global int *)((global char *)out + 1); // data race in global memory | offset 4
}
KERNEL(loaded_as_allowed) { ID; if (i < 8) out[i] = vload4(i, in + 1).x; }
