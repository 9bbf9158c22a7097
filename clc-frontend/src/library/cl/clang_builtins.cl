// Functions of clang and GCC that kernels use. Those that must be constant, or that take any type, are the checker's,
// and it calls the hidden functions here for them.

int __builtin_abs(int x) { return abs(x); }
long __builtin_labs(long x) { return abs(x); }
long __builtin_llabs(long x) { return abs(x); }

int __builtin_ffs(int x) { return x == 0 ? 0 : __builtin_ctz(x) + 1; }
int __builtin_ffsl(long x) { return x == 0 ? 0 : __builtin_ctzl(x) + 1; }
int __builtin_ffsll(long x) { return __builtin_ffsl(x); }

int __builtin_clrsb(int x) { return clz(x ^ x >> 31) - 1; }
int __builtin_clrsbl(long x) { return clz(x ^ x >> 63) - 1; }
int __builtin_clrsbll(long x) { return __builtin_clrsbl(x); }

int __builtin_parity(uint x) { return popcount(x) & 1; }
int __builtin_parityl(ulong x) { return popcount(x) & 1; }
int __builtin_parityll(ulong x) { return popcount(x) & 1; }

uchar __builtin_rotateleft8(uchar x, uchar count) { return rotate(x, count); }
ushort __builtin_rotateleft16(ushort x, ushort count) { return rotate(x, count); }
uint __builtin_rotateleft32(uint x, uint count) { return rotate(x, count); }
ulong __builtin_rotateleft64(ulong x, ulong count) { return rotate(x, count); }
uchar __builtin_rotateright8(uchar x, uchar count) { return rotate(x, (uchar)-count); }
ushort __builtin_rotateright16(ushort x, ushort count) { return rotate(x, (ushort)-count); }
uint __builtin_rotateright32(uint x, uint count) { return rotate(x, -count); }
ulong __builtin_rotateright64(ulong x, ulong count) { return rotate(x, -count); }

ushort __swap_bytes(ushort x) { return rotate(x, (ushort)8); }
uint __swap_bytes(uint x) { return rotate(x & 0x00ff00ffu, 24u) | rotate(x & 0xff00ff00u, 8u); }
ulong __swap_bytes(ulong x) { return upsample(__swap_bytes((uint)x), __swap_bytes((uint)(x >> 32))); }

uint __builtin_bitreverse32(uint x) {
    x = (x & 0x55555555u) << 1 | (x >> 1 & 0x55555555u);
    x = (x & 0x33333333u) << 2 | (x >> 2 & 0x33333333u);
    return __swap_bytes((x & 0x0f0f0f0fu) << 4 | (x >> 4 & 0x0f0f0f0fu));
}
uchar __builtin_bitreverse8(uchar x) { return __builtin_bitreverse32((uint)x) >> 24; }
ushort __builtin_bitreverse16(ushort x) { return __builtin_bitreverse32((uint)x) >> 16; }
ulong __builtin_bitreverse64(ulong x) {
    return upsample(__builtin_bitreverse32((uint)x), __builtin_bitreverse32((uint)(x >> 32)));
}

void __fill_bytes(SPACE uchar *to, uchar byte, size_t count) { for (size_t i = 0; i < count; i++) to[i] = byte; }

// A declaration has one SPACE, so those with two address spaces are written out for the first.
#define COPY_FORWARDS for (size_t i = 0; i < count; i++) to[i] = from[i]
void __copy_bytes(private uchar *to, const SPACE uchar *from, size_t count) { COPY_FORWARDS; }
void __copy_bytes(global uchar *to, const SPACE uchar *from, size_t count) { COPY_FORWARDS; }
void __copy_bytes(local uchar *to, const SPACE uchar *from, size_t count) { COPY_FORWARDS; }

void __move_bytes(SPACE uchar *to, const SPACE uchar *from, size_t count) {
    if (to <= from || from + count <= to) COPY_FORWARDS;
    else while (count--) to[count] = from[count];
}

#define RETURN_DIFFERENCE for (size_t i = 0; i < count; i++) if (a[i] != b[i]) return a[i] - b[i]; return 0
int __compare_bytes(const private uchar *a, const SPACE uchar *b, size_t count) { RETURN_DIFFERENCE; }
int __compare_bytes(const global uchar *a, const SPACE uchar *b, size_t count) { RETURN_DIFFERENCE; }
int __compare_bytes(const local uchar *a, const SPACE uchar *b, size_t count) { RETURN_DIFFERENCE; }
int __compare_bytes(const constant uchar *a, const SPACE uchar *b, size_t count) { RETURN_DIFFERENCE; }

#pragma types integers
bool __add_overflow(T a, T b, SPACE T *sum) {
    *sum = a + b;
    return (T)(a + b) != add_sat(a, b);
}

bool __sub_overflow(T a, T b, SPACE T *difference) {
    *difference = a - b;
    return (T)(a - b) != sub_sat(a, b);
}

bool __mul_overflow(T a, T b, SPACE T *product) {
    T low = a * b;
    *product = low;
    return mul_hi(a, b) != (T)(low < 0 ? -1 : 0);
}

// The low and high halves of a 128-bit number.
ulong2 __widen(T x) { return (ulong2)((ulong)x, x < 0 ? ULONG_MAX : 0ul); }

bool __narrowing_overflows(ulong low, ulong high, SPACE T *result) {
    *result = low;
    return any(__widen((T)low) != (ulong2)(low, high));
}

bool __add_overflow(ulong2 a, ulong2 b, SPACE T *sum) {
    return __narrowing_overflows(a.x + b.x, a.y + b.y + (a.x + b.x < a.x), sum);
}

bool __sub_overflow(ulong2 a, ulong2 b, SPACE T *difference) {
    return __narrowing_overflows(a.x - b.x, a.y - b.y - (a.x < b.x), difference);
}

// The greatest products wrap in 128 bits too, but not as far as any number that fits 64.
bool __mul_overflow(ulong2 a, ulong2 b, SPACE T *product) {
    return __narrowing_overflows(a.x * b.x, mul_hi(a.x, b.x) + a.x * b.y + a.y * b.x, product);
}

void __sync_synchronize(void) { mem_fence(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE); }

#pragma types int uint long ulong
T __sync_fetch_and_add(volatile SPACE T *p, T value) { return atom_add(p, value); }
T __sync_fetch_and_sub(volatile SPACE T *p, T value) { return atom_sub(p, value); }
T __sync_fetch_and_and(volatile SPACE T *p, T value) { return atom_and(p, value); }
T __sync_fetch_and_or(volatile SPACE T *p, T value) { return atom_or(p, value); }
T __sync_fetch_and_xor(volatile SPACE T *p, T value) { return atom_xor(p, value); }
T __sync_add_and_fetch(volatile SPACE T *p, T value) { return atom_add(p, value) + value; }
T __sync_sub_and_fetch(volatile SPACE T *p, T value) { return atom_sub(p, value) - value; }
T __sync_and_and_fetch(volatile SPACE T *p, T value) { return atom_and(p, value) & value; }
T __sync_or_and_fetch(volatile SPACE T *p, T value) { return atom_or(p, value) | value; }
T __sync_xor_and_fetch(volatile SPACE T *p, T value) { return atom_xor(p, value) ^ value; }
T __sync_lock_test_and_set(volatile SPACE T *p, T value) { return atom_xchg(p, value); }
void __sync_lock_release(volatile SPACE T *p) { atom_xchg(p, (T)0); }
bool __sync_bool_compare_and_swap(volatile SPACE T *p, T old, T value) { return atom_cmpxchg(p, old, value) == old; }
T __sync_val_compare_and_swap(volatile SPACE T *p, T expected, T value) { return atom_cmpxchg(p, expected, value); }
