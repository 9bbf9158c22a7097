// Seven-point stencil in three dimensions, with fixed boundaries.
//! global 256 128 64
//! input float 2097152 0 100
//! output float 2097152
//! value float 0.1
//! tolerance 1e-5
kernel void run(global const float *before, global float *after, float rate) {
    int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    int width = get_global_size(0), height = get_global_size(1), depth = get_global_size(2);
    int plane = width * height, i = z * plane + y * width + x;
    if (x == 0 || y == 0 || z == 0 || x == width - 1 || y == height - 1 || z == depth - 1) {
        after[i] = before[i];
        return;
    }
    float around = before[i - 1] + before[i + 1] + before[i - width] + before[i + width] + before[i - plane] +
                   before[i + plane];
    after[i] = before[i] + rate * (around - 6.0f * before[i]);
}
