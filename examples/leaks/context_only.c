/* A leak: the program expects that releasing a context frees what was made in it. It is the other way round: the
 * buffer keeps the context alive. The cure is to release the buffer too.
 *
 *   cc -g context_only.c -o context_only -lOpenCL && ferrocl run --leaks -- ./context_only
 */
#include "../device.h"

int main(void) {
    for (int round = 0; round < 3; round++) {
        Device device = open_device();
        const cl_int zero = 0;
        const size_t bytes = 4 << 20;
        cl_mem field = clCreateBuffer(device.context, CL_MEM_READ_WRITE, bytes, NULL, NULL); /* blamed */
        CHECK(clEnqueueFillBuffer(device.queue, field, &zero, sizeof zero, 0, bytes, 0, NULL, NULL));
        CHECK(clFinish(device.queue));
        close_device(&device);
    }
    return 0;
}
