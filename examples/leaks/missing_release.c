/* A leak: each round releases its kernel, but not the program. That keeps the round's context alive too.
 * The cure is one clReleaseProgram.
 *
 *   cc -g missing_release.c -o missing_release -lOpenCL && ferrocl run --leaks -- ./missing_release
 */
#include "../device.h"

static void run_round(void) {
    const char *source = "kernel void nothing() {}";
    Device device = open_device();
    cl_program program = clCreateProgramWithSource(device.context, 1, &source, NULL, NULL); /* blamed */
    CHECK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "nothing", NULL);
    CHECK(clEnqueueTask(device.queue, kernel, 0, NULL, NULL));
    CHECK(clFinish(device.queue));
    CHECK(clReleaseKernel(kernel));
    close_device(&device);
}

int main(void) {
    for (int round = 0; round < 5; round++) run_round();
    return 0;
}
