// The layout of the floating-point types, and the steps that depend on it.

#pragma types float
#define BITS 32
#define MANTISSA_BITS 23
#define BIAS 127
#define EPSILON 0x1p-23f
#define SMALLEST_NORMAL 0x1p-126f
// Adding this rounds to a whole number, and leaves that in the low bits of the sum.
#define SHIFTER 0x1.8p23f

#pragma types double
#define BITS 64
#define MANTISSA_BITS 52
#define BIAS 1023
#define EPSILON 0x1p-52
#define SMALLEST_NORMAL 0x1p-1022
#define SHIFTER 0x1.8p52

#pragma types float double
#pragma widths all
// Exactly `x < y ? x : y` and `x > y ? x : y`, so a NaN in either gives `y`.
T __ir_min(T x, T y);
T __ir_max(T x, T y);
// x 2^k, for x near 1 and a whole k.
T __ir_scale(T x, T k);
// The estimate of 14 bits is also right for subnormals, which `rsqrt` counts on.
T __ir_rsqrt_estimate(T x);

#pragma widths 1
// Negates `x` where `sign` has its sign bit set.
T __flip_sign(T x, T sign) { return as_T(as_U(x) ^ (as_U(sign) & as_U((T)-0.0f))); }

// The power of two at or below a magnitude, kept to where it and its inverse are normal.
T __binade(T magnitude) {
    return clamp(as_T(as_U(magnitude) & as_U((T)INFINITY)), SMALLEST_NORMAL, 1 / SMALLEST_NORMAL);
}

T __inverse_binade(T power) { return as_T(2 * as_U((T)1) - as_U(power)); }

#pragma types float
#pragma widths all
int __estimate_bits(void);
