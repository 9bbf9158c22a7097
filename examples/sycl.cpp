// Buffers, unified memory, work-groups, sub-groups and a reduction in SYCL.
//
//   icpx -fsycl sycl.cpp -o sycl && ferrocl run -- ./sycl
#include <sycl/sycl.hpp>

#include <cstdio>
#include <numeric>
#include <vector>

constexpr size_t count = 1 << 16, group_size = 64;

// The runtime moves a buffer's data, and orders the kernels that use it.
static std::vector<int> squares_modulo(sycl::queue &queue, int modulus) {
    std::vector<int> values(count);
    std::iota(values.begin(), values.end(), 0);
    sycl::buffer buffer(values.data(), sycl::range(count));
    queue.submit([&](sycl::handler &handler) {
        sycl::accessor data(buffer, handler, sycl::read_write);
        handler.parallel_for(count, [=](sycl::id<1> i) { data[i] = data[i] % modulus * (data[i] % modulus) % modulus; });
    });
    const sycl::host_accessor done(buffer, sycl::read_only);
    return {done.begin(), done.end()};
}

// Each sub-group adds up its values, and the first work-item of each group adds up those sums.
static int sum_by_groups(sycl::queue &queue, const int *values, int *total) {
    *total = 0;
    queue.submit([&](sycl::handler &handler) {
        sycl::local_accessor<int> sums(group_size, handler);
        handler.parallel_for(sycl::nd_range<1>(count, group_size), [=](sycl::nd_item<1> item) {
            const sycl::sub_group lanes = item.get_sub_group();
            const int sum = sycl::reduce_over_group(lanes, values[item.get_global_id(0)], sycl::plus<>());
            if (lanes.leader()) sums[lanes.get_group_linear_id()] = sum;
            sycl::group_barrier(item.get_group());
            if (item.get_group().leader()) {
                sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device> shared(*total);
                for (size_t i = 0; i < lanes.get_group_linear_range(); i++) shared += sums[i];
            }
        });
    }).wait();
    return *total;
}

static int sum_by_reduction(sycl::queue &queue, const int *values, int *total) {
    *total = 0;
    queue.parallel_for(sycl::range(count), sycl::reduction(total, sycl::plus<>()),
                       [=](sycl::id<1> i, auto &sum) { sum += values[i]; }).wait();
    return *total;
}

int main() {
    sycl::queue queue(sycl::cpu_selector_v);
    const int modulus = 1009;
    int expected = 0;
    for (size_t i = 0; i < count; i++) expected += static_cast<int>(i * i % modulus);

    const std::vector<int> squares = squares_modulo(queue, modulus);
    int *values = sycl::malloc_device<int>(count, queue), *total = sycl::malloc_shared<int>(1, queue);
    queue.copy(squares.data(), values, count).wait();
    const bool correct = sum_by_groups(queue, values, total) == expected && sum_by_reduction(queue, values, total) == expected;
    sycl::free(values, queue);
    sycl::free(total, queue);

    const std::string platform = queue.get_device().get_platform().get_info<sycl::info::platform::name>();
    std::printf("The sums are %s on %s\n", correct ? "correct" : "WRONG", platform.c_str());
    return !correct;
}
