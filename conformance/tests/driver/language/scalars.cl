TEST(literals) {
    HAS_TYPE(int, 2147483647);
    HAS_TYPE(long, 2147483648);
    HAS_TYPE(uint, 0x80000000);
    HAS_TYPE(ulong, 0x8000000000000000);
    HAS_TYPE(double, 1.0);
    HAS_TYPE(float, 1e3f);
    EXPECT(010 + 0b11 + 0xF == 26);
    EXPECT('\377' == -1 && '\n' == 10 && '\x41' == 'A');
    EXPECT(0x1.8p1f == 3 && .5f == 5e-1f && as_uint(0x1p-149f) == 1);
    EXPECT(sizeof "a" "bc" == 4 && "abc"[zero + 1] == 'b' && __func__[zero] == 'l');
}

TEST(promotions) {
    uchar small = 200 + zero;
    char negative = -3 + zero;
    EXPECT(small + small == 400 && (uchar)(small + small) == 144);
    EXPECT(~small == -201 && -small == -200 && small << 1 == 400);
    EXPECT((negative < 1u) == 0 && negative < 1L && (ulong)negative == -3UL);
    EXPECT((uint)negative + 0L == 4294967293L);
    EXPECT(negative / 2 == -1 && negative % 2 == -1 && negative >> 1 == -2);
    HAS_TYPE(long, 1u + 1L);
    HAS_TYPE(float, 1UL + 1.0f);
    HAS_TYPE(int, small << 1L);
}

TEST(shifts_take_their_count_modulo_the_width) {
    EXPECT(1 << (33 + zero) == 2 && 1L << (65 + zero) == 2 && 256u >> (zero - 28) == 16);
    uchar small = 1;
    small <<= 9 + zero;
    EXPECT(small == 0);
}

TEST(conversions) {
    float fraction = 2.75f + zero;
    EXPECT((int)fraction == 2 && (int)-fraction == -2 && (uchar)(fraction * 90) == 247);
    EXPECT((float)(ULONG_MAX - zero) == 0x1p64f && (double)(UINT_MAX - zero) == 4294967295.0);
    EXPECT((ulong)(0x1p63f + zero) == 1UL << 63);
    EXPECT((float)(0x1000001000000001L + zero) == (float)0x1000001000000001L);
    bool truth = 0.25f + zero, wide = (1L << 40) + zero, none = -0.0f * (zero + 1);
    EXPECT(truth == 1 && wide + wide == 2 && !none && sizeof truth == 1);
    EXPECT((bool)(NAN + zero) && !(NAN + zero == NAN) && NAN + zero != NAN && !(NAN + zero >= 0));
}

TEST(compound_assignment) {
    int whole = 7 + zero;
    whole *= 1.5f;
    EXPECT(whole == 10);
    uchar small = 250 + zero;
    EXPECT((small += 10) == 4 && small-- == 4 && --small == 2);
    small /= -1;
    EXPECT(small == 254);
    bool truth = zero;
    truth += 2;
    EXPECT(truth == 1);
    int array[3] = {1, 2, 3}, index = zero;
    array[index++] += 10;
    EXPECT(index == 1 && array[0] == 11 && array[1] == 2);
    float real = 0.5f + zero;
    EXPECT(real++ == 0.5f && real == 1.5f);
}

TEST(operands_are_evaluated_only_when_needed) {
    int count = 0;
    EXPECT(!(zero && count++) && (!zero || count++) && count == 0);
    EXPECT((zero ? count++ : 5) == 5 && count == 0);
    EXPECT((count++, count++, count) == 2);
    EXPECT((count++ ?: 9) == 2 && count == 3 && (zero ?: 9) == 9);
    zero ? (void)count++ : (void)count--;
    EXPECT(count == 2 && sizeof count++ == 4 && count == 2);
    EXPECT(((zero < 1) & (zero < 2)) + ((zero > 1) ^ (zero < 2)) + !zero == 3);
}

TEST(sums_and_products_round_apart_without_contraction) {
#pragma OPENCL FP_CONTRACT OFF
    float a = 1 + 0x1p-12f + zero, c = -(1 + 0x1p-11f);
    EXPECT(a * a + c == 0);
}

TEST(contraction_keeps_signs) {
    float a = 3 + zero, b = 5, c = 2;
    EXPECT(a * b - c == 13 && c - a * b == -13 && -(a * b) + c == -13 && a * b - c * c == 11);
    c -= a * b;
    EXPECT(c == -13);
}

enum Colour { RED, GREEN = 5, BLUE, LAST = BLUE * 2 };
enum Signed { BELOW = -1 };
enum __attribute__((packed)) Small { MOST = 255 };

TEST(enumerations) {
    enum Colour colour = BLUE + zero;
    EXPECT(colour == 6 && LAST == 12 && sizeof(enum Small) == 1);
    EXPECT((enum Colour)(zero - 1) > 0 && (enum Signed)(zero - 1) < 0 && RED - 1 < 0);
}

#define KIND(x) _Generic((x), int: 1, float: 2, global uint *: 3, default: 4)

TEST(extensions) {
    uint word = 0x00f01200 + zero;
    EXPECT(__builtin_clz(word) == 8 && __builtin_ctzl(word) == 9 && __builtin_popcount(word) == 6);
    EXPECT(__builtin_bswap32(word) == 0x0012f000 && __builtin_bswap16(word) == 0x12);
    EXPECT(__builtin_rotateleft32(word, 12 + zero) == 0x0120000f && __builtin_rotateright8(3, zero + 1) == 0x81);
    EXPECT(__builtin_expect(word, 0) == word && __builtin_constant_p(3 * 4));
    EXPECT(__builtin_fabsf(zero - 2) == 2 && __builtin_sqrt(zero + 9) == 3 && __builtin_abs(zero - 4) == 4);
    EXPECT(KIND(zero) == 1 && KIND(1.0f) == 2 && KIND(memory) == 3 && KIND(1.0) == 4);
    EXPECT(__builtin_bswap64(word) == 0x0012f00000000000 && __builtin_bitreverse32(word) == 0x00480f00);
    EXPECT(__builtin_ffs(word) == 10 && __builtin_ffs(zero) == 0 && __builtin_parity(word + 1) == 1);
    int whole;
    EXPECT(__builtin_add_overflow(INT_MAX, zero + 1, &whole) && whole == INT_MIN);
    EXPECT(!__builtin_mul_overflow(zero - 3, 5, &whole) && __builtin_mul_overflow(zero + 65536, 32768, &whole));
    EXPECT(__builtin_sub_overflow(1u, word, &word) && __sync_fetch_and_add(memory + 9, 2u) == 0 && memory[9] == 2);
    float one;
    word = 0x3f800000 + zero;
    __builtin_memcpy(&one, &word, sizeof one);
    __builtin_memset(memory, 7, 5 + zero);
    EXPECT(one == 1 && memory[0] == 0x07070707 && memory[1] == 7);
    _Static_assert(sizeof(size_t) == 8, "addresses have 64 bits");
}
