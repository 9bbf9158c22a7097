// Functions of clang and GCC that kernels use. Those that must be constant, or that take any type, are the checker's.

int __builtin_abs(int x) { return abs(x); }
long __builtin_labs(long x) { return abs(x); }
long __builtin_llabs(long x) { return abs(x); }

int __builtin_ffs(int x) { return x == 0 ? 0 : __builtin_ctz(x) + 1; }
int __builtin_ffsl(long x) { return x == 0 ? 0 : __builtin_ctzl(x) + 1; }
int __builtin_ffsll(long x) { return __builtin_ffsl(x); }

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

ushort __builtin_bswap16(ushort x) { return rotate(x, (ushort)8); }
uint __builtin_bswap32(uint x) { return rotate(x & 0x00ff00ffu, 24u) | rotate(x & 0xff00ff00u, 8u); }
ulong __builtin_bswap64(ulong x) { return upsample(__builtin_bswap32((uint)x), __builtin_bswap32((uint)(x >> 32))); }

uint __builtin_bitreverse32(uint x) {
    x = (x & 0x55555555u) << 1 | (x >> 1 & 0x55555555u);
    x = (x & 0x33333333u) << 2 | (x >> 2 & 0x33333333u);
    return __builtin_bswap32((x & 0x0f0f0f0fu) << 4 | (x >> 4 & 0x0f0f0f0fu));
}
uchar __builtin_bitreverse8(uchar x) { return __builtin_bitreverse32((uint)x) >> 24; }
ushort __builtin_bitreverse16(ushort x) { return __builtin_bitreverse32((uint)x) >> 16; }
ulong __builtin_bitreverse64(ulong x) {
    return upsample(__builtin_bitreverse32((uint)x), __builtin_bitreverse32((uint)(x >> 32)));
}

#pragma types integers
bool __builtin_add_overflow(T a, T b, SPACE T *sum) {
    *sum = a + b;
    return (T)(a + b) != add_sat(a, b);
}

bool __builtin_sub_overflow(T a, T b, SPACE T *difference) {
    *difference = a - b;
    return (T)(a - b) != sub_sat(a, b);
}

bool __builtin_mul_overflow(T a, T b, SPACE T *product) {
    T low = a * b;
    *product = low;
    return mul_hi(a, b) != (T)(low < 0 ? -1 : 0);
}

#pragma types int uint long ulong
T __sync_fetch_and_add(volatile SPACE T *p, T value) { return atom_add(p, value); }
T __sync_fetch_and_sub(volatile SPACE T *p, T value) { return atom_sub(p, value); }
T __sync_fetch_and_and(volatile SPACE T *p, T value) { return atom_and(p, value); }
T __sync_fetch_and_or(volatile SPACE T *p, T value) { return atom_or(p, value); }
T __sync_fetch_and_xor(volatile SPACE T *p, T value) { return atom_xor(p, value); }
T __sync_val_compare_and_swap(volatile SPACE T *p, T expected, T value) { return atom_cmpxchg(p, expected, value); }
