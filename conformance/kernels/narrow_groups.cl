// A plain matrix product whose groups are one work-item wide, with the consecutive index in dimension 1.
//! global 384 384
//! group 1 64
//! input float 147456 -1 1
//! input float 147456 -1 1
//! output float 147456
//! value int 384
//! tolerance 1e-4
kernel void run(global const float *a, global const float *b, global float *c, int n) {
    int row = get_global_id(0), column = get_global_id(1);
    float sum = 0.0f;
    for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + column];
    c[row * n + column] = sum;
}
