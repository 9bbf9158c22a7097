// A sum that starts from whatever was there.
kernel void example(global const float *in, global float *out, global float *weights) {
    float sum;
    for (int k = 0; k < 4; k++) sum += in[k];
    out[get_global_id(0)] = sum; // blamed
}

kernel void mended(global const float *in, global float *out, global float *weights) {
    float sum = 0;
    for (int k = 0; k < 4; k++) sum += in[k];
    out[get_global_id(0)] = sum;
}
