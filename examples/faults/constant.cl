// A table of the months, indexed from 1.
constant float DAYS[12] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};

kernel void example(global float *in, global float *out, global float *weights) {
    int i = get_global_id(0);
    int month = i % 12 + 1;
    out[i] = DAYS[month]; // blamed
}
