// Scratch work in a buffer that was created with CL_MEM_READ_ONLY.
kernel void example(global float *in, global float *out, global float *weights) {
    int i = get_global_id(0);
    in[i] *= 2; // blamed
    out[i] = in[i];
}
