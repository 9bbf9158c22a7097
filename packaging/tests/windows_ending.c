/* Ends with a kernel still running. With -DLIBRARY, a library that waits for it as the process ends, when Windows has
 * stopped the driver's threads. With an argument, a kernel faults, and the system must unwind from it to `main`. */
#include <windows.h>

#include "../../examples/device.h"

#ifdef LIBRARY
static cl_command_queue awaited;

__declspec(dllexport) void await_at_end(cl_command_queue queue) { awaited = queue; }

BOOL WINAPI DllMain(HINSTANCE self, DWORD reason, LPVOID is_ending) {
    (void)self;
    if (reason == DLL_PROCESS_DETACH && is_ending && awaited) {
        printf("the wait ended with %d\n", clFinish(awaited));
        fflush(stdout);
    }
    return TRUE;
}
#else
__declspec(dllimport) void await_at_end(cl_command_queue queue);

int main(int count, char **words);

static LONG WINAPI unwind(EXCEPTION_POINTERS *fault) {
    CONTEXT frame = *fault->ContextRecord;
    for (;;) {
        DWORD64 base, established;
        void *data;
        PRUNTIME_FUNCTION function = RtlLookupFunctionEntry(frame.Rip, &base, NULL);
        if (!function) ExitProcess(EXIT_FAILURE);
        if (base + function->BeginAddress == (DWORD64)main) break;
        RtlVirtualUnwind(UNW_FLAG_NHANDLER, base, frame.Rip, function, &frame, &data, &established, NULL);
    }
    puts("unwound to main");
    fflush(stdout);
    ExitProcess(EXIT_SUCCESS);
}

int main(int count, char **words) {
    (void)words;
    const char *source =
        "kernel void wait(volatile global int *a) { while (!*a) {} }\n"
        "__attribute__((noinline)) void put(global int *a) { int own[40] = {1}; own[*a] = 2; *a = own[1]; }\n"
        "kernel void stray(global int *a) { put(a); }";
    Device device = open_device();
    cl_kernel kernel = build_kernel(&device, source, count > 1 ? "stray" : "wait");
    cl_int zero = 0;
    cl_mem flag = new_buffer(&device, sizeof zero, &zero);
    const size_t items = 1;
    AddVectoredExceptionHandler(1, unwind);
    /* The second launch runs in the call, and has no buffer if it is to fault. */
    for (int round = 0; round < 2; round++) {
        CHECK(clSetKernelArg(kernel, 0, sizeof flag, count > 1 && round ? NULL : &flag));
        CHECK(clEnqueueNDRangeKernel(device.queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL));
        if (count > 1) CHECK(clFinish(device.queue));
    }
    Sleep(500);
    await_at_end(device.queue);
    return EXIT_SUCCESS;
}
#endif
