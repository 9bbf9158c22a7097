/* Mistakes of a host program, each with its mended form. None of them shows on a CPU without the check.
 *
 *   cc -g host.c -o host -lOpenCL && ferrocl run --check=host -- ./host unordered [mended] */
#include "../device.h"
#include <stdbool.h>
#include <string.h>

enum { COUNT = 64, HALF = COUNT / 2 * sizeof(int), BYTES = 2 * HALF };

static Device device;
static cl_kernel increment;
static cl_mem buffer;
static int numbers[COUNT];
static const size_t half = COUNT / 2;

static void *map_half(size_t offset) {
    return clEnqueueMapBuffer(device.queue, buffer, CL_TRUE, CL_MAP_WRITE, offset, HALF, 0, NULL, NULL, NULL); // mapped overlap
}

static void unmap(void *mapping) { CHECK(clEnqueueUnmapMemObject(device.queue, buffer, mapping, 0, NULL, NULL)); }

/* The kernel works on the first half. */
static void mapped(bool mended) {
    void *mapping = map_half(mended ? HALF : 0);
    CHECK(clEnqueueNDRangeKernel(device.queue, increment, 1, NULL, &half, NULL, 0, NULL, NULL)); // mapped
    unmap(mapping);
}

static void overlap(bool mended) {
    void *first = map_half(0), *second = map_half(mended ? HALF : HALF / 2);
    unmap(first);
    unmap(second);
}

/* The second queue's launch is on the other half, so it needs no event. */
static void unordered(bool mended) {
    cl_command_queue other = clCreateCommandQueue(device.context, device.id, 0, NULL);
    cl_event done;
    CHECK(clEnqueueNDRangeKernel(device.queue, increment, 1, NULL, &half, NULL, 0, NULL, &done)); // unordered
    CHECK(clEnqueueNDRangeKernel(other, increment, 1, &half, &half, NULL, 0, NULL, NULL));
    CHECK(clEnqueueReadBuffer(other, buffer, CL_TRUE, 0, BYTES, numbers, mended, mended ? &done : NULL, NULL)); // unordered
    CHECK(clReleaseEvent(done));
    CHECK(clReleaseCommandQueue(other));
}

static void reused(bool mended) {
    CHECK(clEnqueueWriteBuffer(device.queue, buffer, mended, 0, BYTES, numbers, 0, NULL, NULL)); // reused
    numbers[3] = 1;
    CHECK(clFinish(device.queue)); // reused
}

/* The chain is right. But until the wait, the target holds poison. */
static void early(bool mended) {
    int copy[COUNT];
    CHECK(clEnqueueWriteBuffer(device.queue, buffer, CL_FALSE, 0, BYTES, numbers, 0, NULL, NULL));
    CHECK(clEnqueueNDRangeKernel(device.queue, increment, 1, NULL, &half, NULL, 0, NULL, NULL));
    CHECK(clEnqueueReadBuffer(device.queue, buffer, CL_FALSE, 0, BYTES, numbers, 0, NULL, NULL));
    CHECK(clEnqueueWriteBuffer(device.queue, buffer, CL_FALSE, 0, BYTES, numbers, 0, NULL, NULL));
    CHECK(clEnqueueReadBuffer(device.queue, buffer, CL_FALSE, 0, BYTES, copy, 0, NULL, NULL));
    if (mended) CHECK(clFinish(device.queue));
    printf("%x\n", copy[0]);
    CHECK(clFinish(device.queue));
}

int main(int argc, char **argv) {
    const struct {
        const char *name;
        void (*run)(bool);
    } cases[] = {{"mapped", mapped}, {"overlap", overlap}, {"unordered", unordered}, {"reused", reused}, {"early", early}};
    device = open_device();
    increment = build_kernel(&device, "kernel void increment(global int *a) { a[get_global_id(0)]++; }", "increment");
    buffer = new_buffer(&device, BYTES, numbers);
    CHECK(clSetKernelArg(increment, 0, sizeof buffer, &buffer));
    for (size_t i = 0; argc > 1 && i < sizeof cases / sizeof *cases; i++)
        if (!strcmp(argv[1], cases[i].name)) cases[i].run(argc > 2);
    CHECK(clFinish(device.queue));
    CHECK(clReleaseMemObject(buffer));
    CHECK(clReleaseKernel(increment));
    close_device(&device);
    return EXIT_SUCCESS;
}
