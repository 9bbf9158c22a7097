/* What the C examples share: the first OpenCL device, and an exit on any error. */
#ifndef DEVICE_H
#define DEVICE_H

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(call) check((call), #call)

static inline void check(cl_int status, const char *what) {
    if (status == CL_SUCCESS) return;
    fprintf(stderr, "OpenCL error %d from %s\n", status, what);
    exit(EXIT_FAILURE);
}

typedef struct {
    cl_device_id id;
    cl_context context;
    cl_command_queue queue;
} Device;

static inline Device open_device_of(cl_platform_id platform) {
    Device device = {NULL, NULL, NULL};
    cl_int status;
    CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 1, &device.id, NULL));
    device.context = clCreateContext(NULL, 1, &device.id, NULL, NULL, &status);
    check(status, "clCreateContext");
    device.queue = clCreateCommandQueue(device.context, device.id, 0, &status);
    check(status, "clCreateCommandQueue");
    return device;
}

static inline Device open_device(void) {
    cl_platform_id platform;
    CHECK(clGetPlatformIDs(1, &platform, NULL));
    return open_device_of(platform);
}

static inline void close_device(const Device *device) {
    CHECK(clReleaseCommandQueue(device->queue));
    CHECK(clReleaseContext(device->context));
}

static inline cl_kernel build_kernel(const Device *device, const char *source, const char *name) {
    cl_int status;
    cl_program program = clCreateProgramWithSource(device->context, 1, &source, NULL, &status);
    check(status, "clCreateProgramWithSource");
    status = clBuildProgram(program, 1, &device->id, "-I .", NULL, NULL);
    if (status != CL_SUCCESS) {
        static char log[1 << 16];
        clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
        fputs(log, stderr);
    }
    check(status, "clBuildProgram");
    cl_kernel kernel = clCreateKernel(program, name, &status);
    check(status, "clCreateKernel");
    CHECK(clReleaseProgram(program)); /* the kernel keeps it alive */
    return kernel;
}

/* The buffer starts as a copy of `contents`, unless that is NULL. */
static inline cl_mem new_buffer(const Device *device, size_t bytes, void *contents) {
    cl_int status;
    cl_mem buffer = clCreateBuffer(device->context, contents ? CL_MEM_COPY_HOST_PTR : 0, bytes, contents, &status);
    check(status, "clCreateBuffer");
    return buffer;
}

#endif
