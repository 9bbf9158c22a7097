// As mistakes.cl, for OpenCL C 3.0. The last group has 8 work-items, and the others 16.
#define ID int i = get_global_id(0), l = get_local_id(0)
#define KERNEL(name) kernel void name(global const int *in, global int *out, global int *fresh, local int *room)
#define EIGHTS __attribute__((intel_reqd_sub_group_size(8)))
#define LOCAL CLK_LOCAL_MEM_FENCE

KERNEL(into_the_last_group) { ID; out[i] = 1; barrier(CLK_GLOBAL_MEM_FENCE);
    if (i == 53) fresh[i] = out[20]; // data race in global memory | (53) reads offset 80 | (20) writes
}
KERNEL(within_the_last_group) { ID; room[l] = 1;
    if (i == 48) out[i] = room[7]; // data race in local memory | (48) reads offset 28 | (55) writes
}
KERNEL(each_group_alone) { ID; room[l] = 1; barrier(LOCAL); out[i] = room[l ^ 7]; }
KERNEL(a_lock_for_all_groups) { barrier(LOCAL); while (atomic_cmpxchg(out, 0, 1)) {} out[1] += 1; atomic_xchg(out, 0); }

EIGHTS
KERNEL(second_barrier_missing) { ID; room[l] = 1; sub_group_barrier(LOCAL); out[i] = room[l ^ 1];
    room[l] = 2; // data race in local memory | argument 3 `room` | reads it at
}
EIGHTS
KERNEL(of_another_sub_group) { ID; room[l] = 1; sub_group_barrier(LOCAL);
    if (i == 8) out[i] = room[0]; // data race in local memory | (8) reads offset 0
}
EIGHTS
KERNEL(for_other_memory) { ID; out[i] = 1; sub_group_barrier(in[0] + LOCAL);
    fresh[i] = out[i ^ 1]; // data race in global memory | argument 1 `out`
}
#define EXCHANGE(round) room[l] = round; sub_group_barrier(LOCAL); out[i] += room[l ^ 1]; sub_group_barrier(LOCAL);
EIGHTS
KERNEL(more_barriers_than_are_counted) { ID; for (int round = 0; round < 9000; round++) { EXCHANGE(round) } }
EIGHTS
KERNEL(counted_anew) { ID; for (int round = 0; round < 9000; round++) { EXCHANGE(round) } barrier(LOCAL); room[l] = -1;
    fresh[i] = room[l ^ 2]; // data race in local memory
}

KERNEL(either_space) { ID; int *p = in[i] + l % 2 ? (int *)room : (int *)(out + i);
    *p = i; // data race in local memory | argument 3 `room`
}
int total;
KERNEL(program_variable) {
    total += get_global_id(0); // data race in global memory | variable `total`
}
