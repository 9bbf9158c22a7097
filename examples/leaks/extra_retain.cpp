// A leak: a smart pointer retains a fresh buffer, which already has the reference that its creation gave it.
// The cure is to take that reference over.
//
//   c++ -g extra_retain.cpp -o extra_retain -lOpenCL && ferrocl run --leaks -- ./extra_retain
#include "../device.h"

class SharedBuffer {
  public:
    explicit SharedBuffer(cl_mem shared) : buffer(shared) {
        CHECK(clRetainMemObject(buffer)); // blamed
    }
    SharedBuffer(const SharedBuffer &other) : SharedBuffer(other.buffer) {}
    SharedBuffer &operator=(const SharedBuffer &) = delete;
    ~SharedBuffer() { clReleaseMemObject(buffer); }

  private:
    cl_mem buffer;
};

int main() {
    Device device = open_device();
    for (int step = 0; step < 20; step++) {
        SharedBuffer field(clCreateBuffer(device.context, CL_MEM_READ_WRITE, 1 << 20, nullptr, nullptr)); // blamed
    }
    close_device(&device);
}
