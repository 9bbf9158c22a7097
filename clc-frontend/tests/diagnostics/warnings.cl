int forgets(void) {}

__attribute__((made_up)) kernel void k(global int *out, global const int *in) {
    int pair[2] = {1, 2, 3};
    global float *other = out;
    out = in;
    out[0] = other;
    if (out[1] = pair[2]) out[2] == 1;
    out[3] /= 0;
    // Code that cannot run gets no warning.
    if (0) out[4] = pair[2] / 0;
}
