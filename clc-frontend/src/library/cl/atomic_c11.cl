// The atomic functions of C11. An atomic type is its plain one. Operations that change memory have the strongest order,
// which costs no more on x86.

#pragma since 2.0

void atomic_work_item_fence(cl_mem_fence_flags flags, memory_order order, memory_scope scope) {
    // A group runs on one thread.
    if (order == memory_order_seq_cst && scope != memory_scope_work_group && scope != memory_scope_sub_group) {
        mem_fence(flags);
    } else if (order != memory_order_relaxed) {
        read_mem_fence(flags);
        write_mem_fence(flags);
    }
}

#pragma types int uint long ulong float double
T __atomic_load(volatile generic T *p);
void __atomic_store(volatile generic T *p, T value);
T __atomic_xchg(volatile generic T *p, T value);
T __atomic_cmpxchg(volatile generic T *p, T expected, T value);

void atomic_init(volatile generic T *p, T value) { *(generic T *)p = value; }

T atomic_load_explicit(const volatile generic T *p, memory_order order) {
    if (order == memory_order_seq_cst) read_mem_fence(0);
    T value = __atomic_load((volatile generic T *)p);
    if (order != memory_order_relaxed) read_mem_fence(0);
    return value;
}

void atomic_store_explicit(volatile generic T *p, T value, memory_order order) {
    if (order == memory_order_seq_cst) {
        __atomic_xchg(p, value);
    } else {
        if (order != memory_order_relaxed) write_mem_fence(0);
        __atomic_store(p, value);
    }
}

T atomic_load(const volatile generic T *p) { return atomic_load_explicit(p, memory_order_seq_cst); }
T atomic_load_explicit(const volatile generic T *p, memory_order order, memory_scope scope) { return atomic_load_explicit(p, order); }
void atomic_store(volatile generic T *p, T value) { __atomic_xchg(p, value); }

void atomic_store_explicit(volatile generic T *p, T value, memory_order order, memory_scope scope) {
    atomic_store_explicit(p, value, order);
}

#pragma each strong weak
bool atomic_compare_exchange_$1(volatile generic T *p, generic T *expected, T value) {
    T old = *expected, seen = __atomic_cmpxchg(p, old, value);
    *expected = seen;
    return as_U(seen) == as_U(old);
}

bool atomic_compare_exchange_$1_explicit(volatile generic T *p, generic T *expected, T value, memory_order success,
    memory_order failure) { return atomic_compare_exchange_strong(p, expected, value); }

bool atomic_compare_exchange_$1_explicit(volatile generic T *p, generic T *expected, T value, memory_order success,
    memory_order failure, memory_scope scope) { return atomic_compare_exchange_strong(p, expected, value); }

#pragma each exchange:xchg fetch_add:add fetch_sub:sub fetch_min:min fetch_max:max
T atomic_$1(volatile generic T *p, T value) { return __atomic_$2(p, value); }
T atomic_$1_explicit(volatile generic T *p, T value, memory_order order) { return __atomic_$2(p, value); }
T atomic_$1_explicit(volatile generic T *p, T value, memory_order order, memory_scope scope) { return __atomic_$2(p, value); }

#pragma types int uint long ulong
#pragma each add sub min max and or xor
T __atomic_$1(volatile generic T *p, T value);

#pragma each and or xor
T atomic_fetch_$1(volatile generic T *p, T value) { return __atomic_$1(p, value); }
T atomic_fetch_$1_explicit(volatile generic T *p, T value, memory_order order) { return __atomic_$1(p, value); }
T atomic_fetch_$1_explicit(volatile generic T *p, T value, memory_order order, memory_scope scope) { return __atomic_$1(p, value); }

#pragma types float double
#pragma each add:old+value sub:old-value min:fmin(old,value) max:fmax(old,value)
T __atomic_$1(volatile generic T *p, T value) {
    T old, seen = __atomic_load(p);
    do {
        old = seen;
        seen = __atomic_cmpxchg(p, old, $2);
    } while (as_U(seen) != as_U(old));
    return old;
}

bool atomic_flag_test_and_set(volatile generic int *p) { return __atomic_xchg(p, 1); }
bool atomic_flag_test_and_set_explicit(volatile generic int *p, memory_order order) { return __atomic_xchg(p, 1); }
bool atomic_flag_test_and_set_explicit(volatile generic int *p, memory_order order, memory_scope scope) { return __atomic_xchg(p, 1); }
void atomic_flag_clear(volatile generic int *p) { atomic_store(p, 0); }
void atomic_flag_clear_explicit(volatile generic int *p, memory_order order) { atomic_store_explicit(p, 0, order); }
void atomic_flag_clear_explicit(volatile generic int *p, memory_order order, memory_scope scope) { atomic_store_explicit(p, 0, order); }
