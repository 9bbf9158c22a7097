// A loop that goes one step too far.
kernel void example(global float *in, global float *out, global float *weights) {
    int i = get_global_id(0);
    float powers[4] = {1};
    for (int n = 1; n <= 4; n++)
        powers[n] = powers[n - 1] * in[i]; // blamed
    out[i] = powers[i % 4];
}
