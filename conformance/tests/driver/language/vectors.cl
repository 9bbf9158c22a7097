TEST(literals) {
    int2 pair = (int2)(zero + 1, 2);
    SAME((int8)(pair, 3, pair.yx, (int3)(7)), (int8)(1, 2, 3, 2, 1, 7, 7, 7));
    SAME((float4)(zero + 2), (float4){2, 2.0, 2L, 2.0f});
    EXPECT((int4)(1, 2, 3, 4).w == 4 && (int4)(pair, pair)[zero + 2] == 1);
    SAME((uchar4)true, (uchar4)(255));
    SAME((float2)(float)pair.y, (float2)(2));
    EXPECT(sizeof(float3) == 16 && vec_step(float3) == 4 && vec_step(pair) == 2 && __alignof__(long16) == 128);
}

TEST(swizzles_read) {
    int16 v = (int16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15) + zero;
    SAME(v.sFa0, (int3)(15, 10, 0));
    SAME(v.hi.even.wzyx, (int4)(14, 12, 10, 8));
    SAME(v.odd.lo.xxzzyyww, (int8)(1, 1, 5, 5, 3, 3, 7, 7));
    SAME(v.s456.lo, (int2)(4, 5));
    EXPECT(v.s456.hi.x == 6 && v.s456.odd.x == 5 && v.s89.hi == 9 && v[zero + 11] == 11);
}

TEST(swizzles_write) {
    int4 v = zero;
    v.wx = (int2)(1, 2);
    v.yz.y = 3;
    v.even += 10;
    v.y--;
    SAME(v, (int4)(12, -1, 13, 1));
    v.wzyx = v;
    SAME(v, (int4)(1, 13, -1, 12));
    v[zero + 2] = 5;
    SAME(v, (int4)(1, 13, 5, 12));
    int3 three = zero;
    three.hi = (int2)(8, 9);
    three.odd = (int2)(6, 7);
    SAME(three, (int3)(0, 6, 8));

    global uint4 *stored = (global uint4 *)memory;
    stored[1] = 1;
    stored[1].zx = (uint2)(7, 8);
    stored[1][zero + 3] += 4;
    EXPECT(memory[4] == 8 && memory[5] == 1 && memory[6] == 7 && memory[7] == 5 && stored[1].z == 7);
}

TEST(operators) {
    uchar4 bytes = (uchar4)(1, 100, 200, 255) + (uchar)zero;
    SAME(bytes + bytes, (uchar4)(2, 200, 144, 254));
    SAME(bytes << 9, (uchar4)(2, 200, 144, 254));
    SAME(bytes >> (int4)(0, 1, 2, 11), (uchar4)(1, 50, 50, 31));
    SAME(bytes > (uchar)100, (char4)(0, 0, -1, -1));
    SAME(-bytes, (uchar4)(255, 156, 56, 1));
    double2 real = (double2)(0, 2.5) + zero;
    SAME(!real, (long2)(-1, 0));
    SAME(real && 1.0, (long2)(0, -1));
    SAME(real || real.yx, (long2)(-1));
    SAME(1 / (real + 2.5f), (double2)(0.4, 0.2));
    short2 count = (short)zero;
    SAME(count++, (short2)(0));
    SAME(count *= (short)3, (short2)(3));
}

TEST(conditions_choose_by_the_highest_bit) {
    int4 mask = (int4)(1, -1, 0, INT_MIN) + zero;
    SAME(mask ? (float4)(1) : 2.0f, (float4)(2, 1, 2, 1));
    SAME(as_uint4(mask) ? 3 : 4, (int4)(4, 3, 4, 3));
    SAME(zero ? mask : 6, (int4)(6));
}

TEST(reinterpretation) {
    uint word = 0x04030201 + zero;
    SAME(as_uchar4(word), (uchar4)(1, 2, 3, 4));
    SAME(as_uchar3(word), (uchar3)(1, 2, 3));
    EXPECT(as_long((uint2)(word, 1)) == 0x104030201 && as_float(0x40000000 + zero) == 2);
    SAME(as_int4((float3)(1 + zero)).xyz, (int3)(0x3f800000));
}

typedef float Four __attribute__((ext_vector_type(4)));
constant float4 FOLDED = (float4)((float2)(1, 2) * 2.0f, 5, 6).wzyx + (float4)(0.5f);
constant int2 PAIRS[] = {(int2)(1, 2), {3, 4}};

TEST(constants_and_extensions) {
    Four four = FOLDED;
    SAME(four, (float4)(6.5f, 5.5f, 4.5f, 2.5f));
    SAME(PAIRS[zero + 1] - PAIRS[zero], (int2)(2));
    SAME(__builtin_convertvector(four, int4), (int4)(6, 5, 4, 2));
    SAME(__builtin_shufflevector(four, -four, 7, 0), (float2)(-2.5f, 6.5f));
}
