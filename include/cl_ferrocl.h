/* cl_ferrocl_live_objects: how many OpenCL objects are alive in this process.
 *
 *     clGetLiveObjectsFERROCL_fn get_live_objects = (clGetLiveObjectsFERROCL_fn)
 *         clGetExtensionFunctionAddressForPlatform(platform, "clGetLiveObjectsFERROCL");
 *     cl_live_objects_ferrocl live;
 *     if (get_live_objects && get_live_objects(sizeof live, &live) == CL_SUCCESS)
 *         assert(live.events == 0);
 */
#ifndef CL_FERROCL_H
#define CL_FERROCL_H

#include <CL/cl.h>

#ifdef __cplusplus
extern "C" {
#endif

#define cl_ferrocl_live_objects 1

/* An object counts until it is deleted, whether the application, another object or a command holds it.
 * Later versions may add fields at the end. */
typedef struct cl_live_objects_ferrocl {
    cl_ulong sub_devices;
    cl_ulong contexts;
    cl_ulong command_queues;
    cl_ulong memory_objects;
    cl_ulong samplers;
    cl_ulong programs;
    cl_ulong kernels;
    cl_ulong events;
    cl_ulong memory_bytes; /* allocated by the driver for memory objects; not CL_MEM_USE_HOST_PTR memory */
} cl_live_objects_ferrocl;

/* Writes `size` bytes; fields that the driver does not know become 0.
 * Returns CL_INVALID_VALUE if `live` is null or `size` is less than that of the fields above. */
typedef cl_int(CL_API_CALL *clGetLiveObjectsFERROCL_fn)(size_t size, cl_live_objects_ferrocl *live);

#ifdef __cplusplus
}
#endif

#endif
