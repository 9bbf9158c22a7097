// Adds two vectors through the Khronos C++ bindings, with their default settings.
//
//   c++ vector_add.cpp -o vector_add -lOpenCL && ferrocl run -- ./vector_add
#include <CL/opencl.hpp>
#include <iostream>
#include <numeric>
#include <vector>

int main() {
    std::vector<int> a(100000), b(a.size(), 7), sums(a.size()), expected(a.size());
    std::iota(a.begin(), a.end(), 0);
    std::iota(expected.begin(), expected.end(), 7);

    cl_int status = CL_SUCCESS;
    cl::Program program(R"(
        kernel void add(global const int *a, global const int *b, global int *sum) {
            size_t i = get_global_id(0);
            sum[i] = a[i] + b[i];
        })", true, &status);
    if (status != CL_SUCCESS) {
        std::cerr << "OpenCL error " << status << " from the build\n";
        return 1;
    }
    cl::Buffer left(a.begin(), a.end(), true), right(b.begin(), b.end(), true);
    cl::Buffer result(CL_MEM_WRITE_ONLY, sizeof(int) * sums.size());
    cl::KernelFunctor<cl::Buffer, cl::Buffer, cl::Buffer> add(program, "add");
    add(cl::EnqueueArgs(cl::NDRange(sums.size())), left, right, result).wait();
    cl::copy(result, sums.begin(), sums.end());

    std::cout << (sums == expected ? "The sums are correct\n" : "The sums are wrong\n");
    return sums == expected ? 0 : 1;
}
