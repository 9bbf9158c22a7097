// Pointers that are not aligned, that stray, or that pass through numbers and memory.

#define SEPARATE __attribute__((noinline))

SEPARATE void set_by_number(ulong address, int value) { *(int *)address = value; }
SEPARATE void set_by_table(global ulong *table, int value) { *(int *)*table = value; }
SEPARATE int get_by_number(ulong address) { return *(int *)address; }

TEST(a_callee_reaches_private_memory_without_a_pointer) {
    int cell = 1, sum = 0;
    set_by_number((ulong)&cell, 2);
    EXPECT(cell == 2);
    *(global ulong *)memory = (ulong)&cell;
    for (int i = 0; i < 5 + zero; i++) {
        sum += cell;
        set_by_table((global ulong *)memory, 10 * i);
    }
    EXPECT(sum == 62);
    cell = 7;
    sum = get_by_number((ulong)&cell);
    cell = 8;
    EXPECT(sum == 7 && cell == 8);
}

TEST(a_local_address_comes_back_as_a_global_one) {
    local int cells[4];
    cells[zero] = 1;
    *(global int *)(ulong)cells = 2;
    EXPECT(cells[zero] == 2);
}

TEST(an_index_near_its_limit_brings_a_pointer_back) {
    global uchar *bytes = (global uchar *)memory, *far = bytes - (INT_MAX + (long)zero);
    int i = INT_MAX - 4 + zero, j = 5 + zero;
    far[(i - 1) + j] = 9;
    EXPECT(bytes[0] == 9);
}

#define UNALIGNED(space, bytes)                                           \
    for (int i = 0; i < 24; i++) bytes[i] = i;                            \
    *(space uint *)(bytes + 1) += 0x10101010;                             \
    *(space ulong *)(bytes + 7 + zero) = 0x8877665544332211;              \
    EXPECT(*(space uint *)bytes == 0x13121100);                           \
    EXPECT(*(space ushort *)(bytes + 3 + zero) == 0x1413);                \
    EXPECT(*(space uint *)(bytes + 5) == 0x22110605);                     \
    EXPECT((*(space uint4 *)(bytes + 3 + zero)).w == 0x1211100f);         \
    *(space Pair *)(bytes + 13) = *(space Pair *)(bytes + 1 + zero);      \
    EXPECT(bytes[12] == 0x66 && bytes[13] == 0x11 && bytes[20] == 0x22 && bytes[21] == 21)

typedef struct { uint a, b; } Pair;

TEST(unaligned_private) {
    uchar bytes[24];
    UNALIGNED(private, bytes);
}

TEST(unaligned_local) {
    local uchar bytes[24];
    UNALIGNED(local, bytes);
}

TEST(unaligned_global) {
    global uchar *bytes = (global uchar *)memory;
    UNALIGNED(global, bytes);
}

constant uchar TABLE[12] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};

TEST(unaligned_constant) {
    EXPECT(*(constant uint *)(TABLE + 1) == 0x04030201);
    EXPECT(*(constant ulong *)(TABLE + 3 + get_global_id(0) + zero) == 0x0a09080706050403);
}

TEST(unaligned_in_values) {
    uint words[3] = {0x03020100 + zero, 0x07060504, 0x0b0a0908};
    *(uint *)((uchar *)words + 3) ^= 0xf0f0f0f0;
    EXPECT(words[0] == 0xf3020100 && words[1] == 0x07f6f5f4 && *(ulong *)((uchar *)words + 2) == 0x090807f6f5f4f302);
}

TEST(each_access_overlaps_the_next) {
    uchar bytes[604];
#pragma unroll
    for (int i = 0; i < 200; i++) *(uint *)(bytes + 3 * i) = i + zero + 0x55000000;
    EXPECT(bytes[3] == 1 && bytes[597] == 199 && bytes[600] == 0x55);
}
