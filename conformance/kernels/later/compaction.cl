// Each group packs the samples of its block that are above the block's mean: a reduction, a scan and a broadcast.
//! options -cl-std=CL3.0
//! needs __opencl_c_work_group_collective_functions
//! global 2097152
//! group 256
//! input int 2097152 0 10000
//! output int 2097152
//! output int 8192
kernel void run(global const int *samples, global int *packed, global int *counts) {
    int size = get_local_size(0), sample = samples[get_global_id(0)];
    int is_kept = sample > work_group_reduce_add(sample) / size;
    int place = work_group_scan_exclusive_add(is_kept);
    int count = work_group_broadcast(place + is_kept, size - 1);
    if (is_kept) packed[get_group_id(0) * size + place] = sample;
    if (get_local_id(0) == 0) counts[get_group_id(0)] = count;
}
