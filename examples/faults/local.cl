// A tile that was sized for a smaller work-group.
kernel void example(global float *in, global float *out, global float *weights) {
    int i = get_global_id(0);
    local float tile[8];
    tile[get_local_id(0)] = in[i]; // blamed
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = tile[0];
}
