// A neighbour's entry of a tile is read with no barrier after its write.
kernel void example(global const float *in, global float *out, global float *weights) {
    local float tile[16];
    int i = get_global_id(0), own = get_local_id(0);
    tile[own] = in[i];
    out[i] = tile[15 - own]; // blamed
}

kernel void mended(global const float *in, global float *out, global float *weights) {
    local float tile[16];
    int i = get_global_id(0), own = get_local_id(0);
    tile[own] = in[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = tile[15 - own];
}
