/* Runs a kernel, by default `example`, of the file that its argument names, on 64 work-items in groups of 16.
 *
 *   cc launch.c -o launch -lOpenCL && ferrocl run --check -- ./launch global.cl
 *
 * The kernel gets 64 read-only floats, room for 64 results, a null buffer and, if it takes one, an image of 64 pixels. */
#include "../device.h"

enum { ITEMS = 64, GROUP = 16 };

int main(int argc, char **argv) {
    if (argc != 2 && argc != 3) {
        fputs("usage: launch FILE.cl [KERNEL]\n", stderr);
        return EXIT_FAILURE;
    }
    char source[1024];
    snprintf(source, sizeof source, "#include \"%s\"\n", argv[1]);
    Device device = open_device();
    cl_kernel kernel = build_kernel(&device, source, argc == 3 ? argv[2] : "example");

    float numbers[ITEMS] = {0};
    cl_int status;
    const cl_mem_flags flags = CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR;
    cl_mem in = clCreateBuffer(device.context, flags, sizeof numbers, numbers, &status);
    check(status, "clCreateBuffer");
    cl_mem out = new_buffer(&device, sizeof numbers, NULL);
    CHECK(clSetKernelArg(kernel, 0, sizeof in, &in));
    CHECK(clSetKernelArg(kernel, 1, sizeof out, &out));
    CHECK(clSetKernelArg(kernel, 2, sizeof(cl_mem), NULL));
    const cl_image_format format = {CL_R, CL_FLOAT};
    const cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE1D, .image_width = ITEMS};
    cl_mem image = clCreateImage(device.context, flags, &format, &shape, numbers, &status);
    check(status, "clCreateImage");
    cl_uint parameters;
    CHECK(clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof parameters, &parameters, NULL));
    if (parameters > 3) CHECK(clSetKernelArg(kernel, 3, sizeof image, &image));

    cl_event done;
    const size_t items = ITEMS, group = GROUP;
    CHECK(clEnqueueNDRangeKernel(device.queue, kernel, 1, NULL, &items, &group, 0, NULL, &done));
    puts(clWaitForEvents(1, &done) == CL_SUCCESS ? "The kernel completed" : "The kernel's event failed");

    CHECK(clReleaseEvent(done));
    CHECK(clReleaseMemObject(image));
    CHECK(clReleaseMemObject(in));
    CHECK(clReleaseMemObject(out));
    CHECK(clReleaseKernel(kernel));
    close_device(&device);
    return EXIT_SUCCESS;
}
