// A difference with the next element, which the last work-item does not have.
kernel void example(global float *in, global float *out, global float *weights) {
    int i = get_global_id(0);
    float here = in[i];
    out[i] = in[i + 1] - here; // blamed
}
