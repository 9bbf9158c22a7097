/* The host's side of particles.cl, which must be in the working directory. */
#ifndef SIMULATION_H
#define SIMULATION_H

#include "device.h"

enum { PARTICLES = 16384, FIELDS = 41, STEPS = 50, PARTICLE_BYTES = 12, MOMENT_SCALE = 65536 };

/* From 1 down to -1 and back. */
static inline float field_at(int index) { return (float)(abs(index - 20) - 10) / 10.0f; }

/* Takes `count` particles, from number `first`, round the loop. Adds their moments at each field to `totals`. */
static inline void simulate(const Device *device, cl_uint first, size_t count, long long totals[FIELDS]) {
    const char *source = "#include \"particles.cl\"\n";
    cl_kernel prepare = build_kernel(device, source, "prepare"), relax = build_kernel(device, source, "relax");
    size_t bytes = count * sizeof(cl_int);
    cl_mem particles = new_buffer(device, count * PARTICLE_BYTES, NULL), moments = new_buffer(device, bytes, NULL);
    CHECK(clSetKernelArg(prepare, 0, sizeof particles, &particles));
    CHECK(clSetKernelArg(prepare, 1, sizeof first, &first));
    CHECK(clEnqueueNDRangeKernel(device->queue, prepare, 1, NULL, &count, NULL, 0, NULL, NULL));

    cl_int steps = STEPS, status;
    CHECK(clSetKernelArg(relax, 0, sizeof particles, &particles));
    CHECK(clSetKernelArg(relax, 1, sizeof moments, &moments));
    CHECK(clSetKernelArg(relax, 3, sizeof steps, &steps));
    for (int index = 0; index < FIELDS; index++) {
        float field = field_at(index);
        CHECK(clSetKernelArg(relax, 2, sizeof field, &field));
        CHECK(clEnqueueNDRangeKernel(device->queue, relax, 1, NULL, &count, NULL, 0, NULL, NULL));
        cl_int *view = clEnqueueMapBuffer(device->queue, moments, CL_TRUE, CL_MAP_READ, 0, bytes, 0, NULL, NULL, &status);
        check(status, "clEnqueueMapBuffer");
        for (size_t i = 0; i < count; i++) totals[index] += view[i];
        CHECK(clEnqueueUnmapMemObject(device->queue, moments, view, 0, NULL, NULL));
    }
    CHECK(clFinish(device->queue));

    CHECK(clReleaseMemObject(particles));
    CHECK(clReleaseMemObject(moments));
    CHECK(clReleaseKernel(prepare));
    CHECK(clReleaseKernel(relax));
}

/* Prints each field with the mean magnetisation. */
static inline void print_loop(const long long totals[FIELDS]) {
    for (int index = 0; index < FIELDS; index++)
        printf("%+.1f %+.9f\n", field_at(index), (double)totals[index] / MOMENT_SCALE / PARTICLES);
}

#endif
