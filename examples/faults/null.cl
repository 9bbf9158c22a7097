// An optional buffer that is used although it was left out.
kernel void example(global float *in, global float *out, global float *weights) {
    int i = get_global_id(0);
    out[i] = in[i] * weights[i]; // blamed
}
