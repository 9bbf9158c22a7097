// Runge-Kutta steps in double precision, on double4, with trigonometry and division.
//! global 8192
//! input double 32768 -1 1
//! output double 32768
//! value double 0.005
//! value int 32
//! tolerance 1e-10
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

// The state is both angles, then both angular speeds. Masses and lengths are 1.
double4 slope(double4 s) {
    const double g = 9.81;
    double sine = sin(s.x - s.y), cosine = cos(s.x - s.y), inertia = 2.0 - cosine * cosine;
    double upper = -s.w * s.w * sine - 2.0 * g * sin(s.x), lower = s.z * s.z * sine - g * sin(s.y);
    return (double4)(s.z, s.w, (upper - cosine * lower) / inertia, (2.0 * lower - cosine * upper) / inertia);
}

kernel void run(global const double4 *start, global double4 *end, double dt, int steps) {
    double4 state = start[get_global_id(0)];
    for (int step = 0; step < steps; step++) {
        double4 a = slope(state), b = slope(state + 0.5 * dt * a);
        double4 c = slope(state + 0.5 * dt * b), d = slope(state + dt * c);
        state += dt / 6.0 * (a + 2.0 * (b + c) + d);
    }
    end[get_global_id(0)] = state;
}
