// A matrix product with no local memory: each lane loads a column of a tile of `a`, and broadcasts it in its turn.
//! options -cl-std=CL3.0
//! needs __opencl_c_subgroups cl_intel_required_subgroup_size
//! global 512 64
//! group 16 1
//! input float 262144 -1 1
//! input float 262144 -1 1
//! output float 262144
//! value int 512
//! tolerance 1e-4
#define LANES 16
#define ROWS 8

__attribute__((intel_reqd_sub_group_size(LANES)))
kernel void run(global const float *a, global const float *b, global float *c, int n) {
    int column = get_global_id(0), top = get_global_id(1) * ROWS, lane = get_sub_group_local_id();
    float sums[ROWS] = {0};
    for (int start = 0; start < n; start += LANES) {
        float tile[ROWS];
        for (int row = 0; row < ROWS; row++) tile[row] = a[(top + row) * n + start + lane];
        for (int k = 0; k < LANES; k++) {
            float factor = b[(start + k) * n + column];
            for (int row = 0; row < ROWS; row++) sums[row] = fma(sub_group_broadcast(tile[row], k), factor, sums[row]);
        }
    }
    for (int row = 0; row < ROWS; row++) c[(top + row) * n + column] = sums[row];
}
