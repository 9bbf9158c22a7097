// Surplus work-items return, and the rest of their group waits for them.
kernel void example(global float *in, global float *out, global float *weights) {
    int i = get_global_id(0);
    local float tile[16];
    if (i >= 60) return;
    tile[get_local_id(0)] = in[i];
    barrier(CLK_LOCAL_MEM_FENCE); // blamed
    out[i] = tile[0];
}
