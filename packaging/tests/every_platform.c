/* Keeps every platform open in one process, and hands a buffer's contents from each to the next. */
#include "../../examples/device.h"

enum { MOST_PLATFORMS = 8, COUNT = 4096, ROUNDS = 10 };

int main(void) {
    static cl_int values[COUNT];
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint count;
    CHECK(clGetPlatformIDs(MOST_PLATFORMS, platforms, &count));
    if (count > MOST_PLATFORMS) count = MOST_PLATFORMS;

    const char *source = "kernel void add(global int *x) { x[get_global_id(0)] += get_global_id(0); }";
    Device devices[MOST_PLATFORMS];
    cl_kernel kernels[MOST_PLATFORMS];
    for (cl_uint i = 0; i < count; i++) {
        devices[i] = open_device_of(platforms[i]);
        kernels[i] = build_kernel(&devices[i], source, "add");
    }
    for (cl_uint turn = 0; turn < ROUNDS * count; turn++) {
        const Device *device = &devices[turn % count];
        cl_mem buffer = new_buffer(device, sizeof values, values);
        size_t items = COUNT;
        CHECK(clSetKernelArg(kernels[turn % count], 0, sizeof buffer, &buffer));
        CHECK(clEnqueueNDRangeKernel(device->queue, kernels[turn % count], 1, NULL, &items, NULL, 0, NULL, NULL));
        CHECK(clEnqueueReadBuffer(device->queue, buffer, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL));
        CHECK(clReleaseMemObject(buffer));
    }
    for (cl_uint i = 0; i < COUNT; i++)
        if (values[i] != (cl_int)(i * ROUNDS * count)) return EXIT_FAILURE;

    printf("The sums are correct on %u platforms:", count);
    for (cl_uint i = 0; i < count; i++) {
        char name[256];
        CHECK(clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL));
        printf(" [%s]", name);
        CHECK(clReleaseKernel(kernels[i]));
        close_device(&devices[i]);
    }
    puts("");
    return EXIT_SUCCESS;
}
