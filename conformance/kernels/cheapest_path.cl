// Dynamic programming across a group: two barriers for each row, and clamped neighbours in local memory.
//! global 32768
//! group 256
//! input uchar 4194304 0 10
//! output int 32768
//! scratch 1024
//! value int 128
kernel void run(global const uchar *costs, global int *totals, local int *above, int rows) {
    int column = get_global_id(0), item = get_local_id(0), last = get_local_size(0) - 1, total = 0;
    for (int row = 0; row < rows; row++) {
        above[item] = total;
        barrier(CLK_LOCAL_MEM_FENCE);
        int left = above[item > 0 ? item - 1 : 0], right = above[item < last ? item + 1 : last];
        total = min(total, min(left, right)) + costs[row * get_global_size(0) + column];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    totals[column] = total;
}
