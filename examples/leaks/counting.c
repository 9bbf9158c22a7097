/* No leak: a program's own test, which asks the driver what is alive.
 *
 *   cc -g -I ../../include counting.c -o counting -lOpenCL && ferrocl run --leaks -- ./counting
 */
#include "../device.h"

#include <cl_ferrocl.h>

static cl_live_objects_ferrocl live_objects(void) {
    cl_platform_id platform;
    cl_live_objects_ferrocl live = {0};
    CHECK(clGetPlatformIDs(1, &platform, NULL));
    clGetLiveObjectsFERROCL_fn get_live_objects =
        (clGetLiveObjectsFERROCL_fn)clGetExtensionFunctionAddressForPlatform(platform, "clGetLiveObjectsFERROCL");
    CHECK(get_live_objects ? get_live_objects(sizeof live, &live) : CL_INVALID_PLATFORM);
    return live;
}

int main(void) {
    Device device = open_device();
    cl_mem buffer = new_buffer(&device, 1000, NULL);
    cl_live_objects_ferrocl during = live_objects();
    CHECK(clReleaseMemObject(buffer));
    cl_live_objects_ferrocl after = live_objects();
    close_device(&device);
    printf("%lu bytes, then %lu\n", (unsigned long)during.memory_bytes, (unsigned long)after.memory_bytes);
    return during.memory_objects == 1 && after.memory_objects == 0 ? 0 : 1;
}
