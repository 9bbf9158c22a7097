/* Adds two vectors and checks the sums.
 *
 *   cc vector_add.c -o vector_add -lOpenCL && ferrocl run -- ./vector_add
 */
#include "device.h"

#define COUNT 100000

static const char SOURCE[] = "kernel void add(global const float *a, global const float *b, global float *sum) {\n"
                             "    size_t i = get_global_id(0);\n"
                             "    sum[i] = a[i] + b[i];\n"
                             "}\n";

int main(void) {
    static float a[COUNT], b[COUNT], sum[COUNT];
    for (int i = 0; i < COUNT; i++) a[i] = (float)i, b[i] = 0.5f * (float)i;

    Device device = open_device();
    cl_kernel add = build_kernel(&device, SOURCE, "add");
    cl_mem buffers[] = {new_buffer(&device, sizeof a, a), new_buffer(&device, sizeof b, b),
                        new_buffer(&device, sizeof sum, NULL)};
    for (cl_uint i = 0; i < 3; i++) CHECK(clSetKernelArg(add, i, sizeof(cl_mem), &buffers[i]));
    size_t count = COUNT;
    CHECK(clEnqueueNDRangeKernel(device.queue, add, 1, NULL, &count, NULL, 0, NULL, NULL));
    CHECK(clEnqueueReadBuffer(device.queue, buffers[2], CL_TRUE, 0, sizeof sum, sum, 0, NULL, NULL));

    int correct = 0;
    for (int i = 0; i < COUNT; i++) correct += sum[i] == a[i] + b[i];
    cl_platform_id platform;
    char name[256];
    CHECK(clGetDeviceInfo(device.id, CL_DEVICE_PLATFORM, sizeof platform, &platform, NULL));
    CHECK(clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name, name, NULL));
    printf("%d of %d sums are correct on %s\n", correct, COUNT, name);

    for (int i = 0; i < 3; i++) CHECK(clReleaseMemObject(buffers[i]));
    CHECK(clReleaseKernel(add));
    close_device(&device);
    return correct == COUNT ? EXIT_SUCCESS : EXIT_FAILURE;
}
