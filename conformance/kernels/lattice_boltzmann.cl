// One step of a D2Q9 fluid in double precision: constant tables, nine streams, periodic edges and obstacles.
//! global 512 512
//! input double 2359296 0.05 0.15
//! input uchar 262144 0 1.02
//! output double 2359296
//! value double 1.2
//! tolerance 1e-12
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

constant int step_x[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, step_y[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
constant int opposite[9] = {0, 3, 4, 1, 2, 7, 8, 5, 6};
constant double weight[9] = {4.0 / 9, 1.0 / 9, 1.0 / 9, 1.0 / 9, 1.0 / 9, 1.0 / 36, 1.0 / 36, 1.0 / 36, 1.0 / 36};

int wrap(int i, int size) { return i < 0 ? i + size : i >= size ? i - size : i; }

kernel void run(global const double *before, global const uchar *solid, global double *after, double omega) {
    int x = get_global_id(0), y = get_global_id(1), width = get_global_size(0), height = get_global_size(1);
    int cells = width * height, cell = y * width + x;
    double f[9], density = 0.0, ux = 0.0, uy = 0.0;
    for (int q = 0; q < 9; q++) {
        f[q] = before[q * cells + wrap(y - step_y[q], height) * width + wrap(x - step_x[q], width)];
        density += f[q], ux += step_x[q] * f[q], uy += step_y[q] * f[q];
    }
    if (solid[cell]) {
        for (int q = 0; q < 9; q++) after[q * cells + cell] = f[opposite[q]];
        return;
    }
    ux /= density, uy /= density;
    for (int q = 0; q < 9; q++) {
        double along = 3.0 * (step_x[q] * ux + step_y[q] * uy);
        double balance = weight[q] * density * (1.0 + along + 0.5 * along * along - 1.5 * (ux * ux + uy * uy));
        after[q * cells + cell] = f[q] + omega * (balance - f[q]);
    }
}
