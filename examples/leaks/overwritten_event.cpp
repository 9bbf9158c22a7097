// A leak: a home-made wrapper lets OpenCL overwrite the event that it holds, so only the last one is released.
// The cure is to release the old event in `slot`.
//
//   c++ -g overwritten_event.cpp -o overwritten_event -lOpenCL && ferrocl run --leaks -- ./overwritten_event
#include "../device.h"

class Event {
  public:
    Event() = default;
    Event(const Event &) = delete;
    Event &operator=(const Event &) = delete;
    ~Event() {
        if (event) clReleaseEvent(event);
    }
    cl_event *slot() { return &event; }
    void wait() const { CHECK(clWaitForEvents(1, &event)); }

  private:
    cl_event event = nullptr;
};

static void upload(const Device &device, cl_mem buffer, int steps) {
    Event written;
    for (int step = 0; step < steps; step++) {
        CHECK(clEnqueueWriteBuffer(device.queue, buffer, CL_FALSE, 0, 4, &step, 0, NULL, written.slot())); // blamed
        written.wait();
    }
}

int main() {
    Device device = open_device();
    cl_mem buffer = new_buffer(&device, 4, nullptr);
    upload(device, buffer, 10000);
    CHECK(clReleaseMemObject(buffer));
    close_device(&device);
}
