constant uchar TEXT[] = "abcd\xf0";

TEST(moves_overlap_either_way) {
    uchar own[] = "0123456";
    EXPECT(__builtin_memmove(own + 1, own, 4) == own + 1 && __builtin_memcmp(own, "0012356", 8) == 0);
    __builtin_memmove(own, own + 2, zero + 5);
    EXPECT(__builtin_memcmp(own, "1235656", zero + 8) == 0);
    for (int i = 0; i < 4; i++) memory[i] = i + 1;
    __builtin_memmove(memory + 1, memory, 12 + zero);
    __builtin_memmove(memory, memory + 3, zero);
    SAME(vload4(0, memory), (uint4)(1, 1, 2, 3));
}

TEST(bytes_cross_address_spaces) {
    local uint shared[2];
    uint own[2] = {0}, *next = own;
    __builtin_memmove(shared, TEXT, 5 + zero);
    __builtin_memcpy(memory, shared, 5 + zero);
    EXPECT(__builtin_memcpy(next++, memory, 8) == own && next == own + 1);
    EXPECT(own[0] == 0x64636261 && own[1] == 0xf0 && __builtin_memcmp(shared, own, 5) == 0);
    EXPECT(__builtin_memcmp(TEXT + 4, memory, 1) > 0 && __builtin_memcmp(memory, TEXT + 1, 4) < 0);
    EXPECT(__builtin_memset(shared, 0x102, 3) == shared && shared[0] == 0x64020202);
    __builtin_prefetch(next++);
    EXPECT(next == own + 2);
}

TEST(overflow_is_that_of_the_exact_result) {
    int whole;
    uchar byte;
    ulong wide;
    long large;
    EXPECT(__builtin_add_overflow((1L << 40) + zero, 3, &whole) && whole == 3);
    EXPECT(!__builtin_add_overflow((1L << 40) + zero, 3 - (1L << 40), &whole) && whole == 3);
    EXPECT(__builtin_add_overflow(zero + 200, 56, &byte) && byte == 0);
    EXPECT(!__builtin_add_overflow(zero - 1, 1u, &wide) && wide == 0);
    EXPECT(__builtin_add_overflow(ULONG_MAX, zero + 1, &wide) && __builtin_sub_overflow(zero, true, &wide));
    EXPECT(!__builtin_sub_overflow(0ul + zero, 1ul << 63, &large) && large == LONG_MIN);
    EXPECT(!__builtin_mul_overflow(zero - 1, LONG_MIN, &wide) && wide == 1ul << 63);
    EXPECT(__builtin_mul_overflow(zero - 1, LONG_MIN, &large) && __builtin_mul_overflow(zero - 1, 1, memory));
    EXPECT(__builtin_mul_overflow(ULONG_MAX + zero, ULONG_MAX, &large) && large == 1);
    EXPECT(!__builtin_uadd_overflow(zero - 2, 1, memory) && *memory == UINT_MAX);
    EXPECT(__builtin_ssub_overflow(INT_MIN, zero + 1, &whole) && whole == INT_MAX);
    EXPECT(!__builtin_umull_overflow(zero + 65536, 65536, &wide) && wide == 1ul << 32);
}

constant ushort PORT = __builtin_bswap16(0x1234);

TEST(bits) {
    _Static_assert(__builtin_bswap32(0x01020384) == 0x84030201 && __builtin_bswap64(0xff) == 0xfful << 56, "");
    EXPECT(PORT == 0x3412 && __builtin_clzs(zero + 1) == 15 && __builtin_ctzs(zero + 8) == 3);
    EXPECT(__builtin_clrsb(zero) == 31 && __builtin_clrsb(zero - 5) == 28 && __builtin_clrsbl(zero + 1) == 62);
    EXPECT(__builtin_expect_with_probability(zero + 7, 0, 0.1) == 7);
}

TEST(the_c_library) {
    EXPECT(__builtin_lrintf(zero + 2.5f) == 2 && __builtin_llround(zero - 2.5) == -3 && __builtin_ceill(0.5) == 1);
    EXPECT(__builtin_nearbyint(zero + 3.5) == 4 && __builtin_scalbnf(3, zero + 2L) == 12);
    EXPECT(__builtin_powif(zero + 3, 3) == 27 && __builtin_isnan(NAN + zero) && __builtin_sqrtl(zero + 4) == 2);
    HAS_TYPE(long, __builtin_lroundf(1)), HAS_TYPE(float, __builtin_powif(1, 1)), HAS_TYPE(double, __builtin_erf(1));
    EXPECT(__has_builtin(__builtin_memmove) && __has_builtin(__builtin_smulll_overflow));
    EXPECT(__has_builtin(__builtin_lrintf) && !__has_builtin(__builtin_div_overflow));
}

TEST(atomics) {
    EXPECT(__sync_add_and_fetch(memory, 7) == 7 && __sync_sub_and_fetch(memory, 1) == 6);
    EXPECT(__sync_and_and_fetch(memory, 3) == 2 && __sync_or_and_fetch(memory, 3) == 3);
    EXPECT(__sync_xor_and_fetch(memory, 6) == 5 && __sync_lock_test_and_set(memory, 9) == 5);
    EXPECT(!__sync_bool_compare_and_swap(memory, 5, 1) && __sync_bool_compare_and_swap(memory, 9, 4) && *memory == 4);
    __sync_synchronize();
    __sync_lock_release(memory);
    EXPECT(*memory == 0);
}

TEST(limits_and_types) {
    EXPECT(__FLT_MANT_DIG__ == 24 && __SHRT_MAX__ == 32767 && __INT_MAX__ == INT_MAX && __SIZE_MAX__ == (size_t)-1);
    HAS_TYPE(uchar, (__UINT8_TYPE__)0), HAS_TYPE(long, (__INT64_TYPE__)0), HAS_TYPE(size_t, (__SIZE_TYPE__)0);
    EXPECT(__SIZEOF_DOUBLE__ == sizeof(double) && __SIZEOF_POINTER__ == sizeof memory);
}
