// Four floats are read as a vector from a place that is not aligned for one.
kernel void example(global const float *in, global float *out, global float *weights) {
    out[get_global_id(0)] = length(*(global const float4 *)(in + 1)); // blamed
}

kernel void mended(global const float *in, global float *out, global float *weights) {
    out[get_global_id(0)] = length(vload4(0, in + 1));
}
