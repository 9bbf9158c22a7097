// Work-efficient exclusive scan of 512 values per group: strided local memory, few active work-items.
//! global 1048576
//! group 256
//! input uint 2097152 0 1000
//! output uint 2097152
//! scratch 2048
kernel void run(global const uint *values, global uint *sums, local uint *tree) {
    uint item = get_local_id(0), count = 2 * get_local_size(0), base = get_group_id(0) * count, stride = 1;
    tree[2 * item] = values[base + 2 * item];
    tree[2 * item + 1] = values[base + 2 * item + 1];
    for (uint active = count >> 1; active > 0; active >>= 1, stride <<= 1) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item < active) tree[stride * (2 * item + 2) - 1] += tree[stride * (2 * item + 1) - 1];
    }
    if (item == 0) tree[count - 1] = 0;
    for (uint active = 1; active < count; active <<= 1) {
        stride >>= 1;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item < active) {
            uint left = stride * (2 * item + 1) - 1, right = left + stride, carried = tree[left];
            tree[left] = tree[right];
            tree[right] += carried;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    sums[base + 2 * item] = tree[2 * item];
    sums[base + 2 * item + 1] = tree[2 * item + 1];
}
