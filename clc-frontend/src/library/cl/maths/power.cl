// Powers and roots.

#pragma types float
// The top word of a number near x^(-1/3) is this, less a third of the top word of x.
#define CBRT_SEED 0x54a2fa8c

#pragma types double
#define CBRT_SEED 0x553ef0ff

#pragma types float double
// a^(y + y_error). As for `powr`, 0^0, 1^inf, inf^0 and a negative `a` give a NaN.
T __power(T a, T y, T y_error) {
    T2 ln = __log_extended(a);
    T high = y * ln.x;
    return __exp_of_sum(high, mad(y_error, ln.x, mad(y, ln.y, fma(y, ln.x, -high))));
}

// x^y, given |x|^y as `powr` has it.
T __signed_power(T magnitude, T x, T y) {
    T power = y == 0 || fabs(x) == 1 ? 1 : magnitude;
    if (__builtin_expect(as_I(x) < 0, 0)) {
        int is_whole = rint(y) == y, is_odd = is_whole && rint(0.5f * y) != 0.5f * y;
        power = is_odd ? -power : is_whole || x == 0 || x == -INFINITY ? power : NAN;
    }
    return power;
}

// Takes an estimate of a^(-1/3) to four times as many bits.
T __refine_inverse_cbrt(T a, T r) {
    T error = mad(-(a * r), r * r, 1.0f);
    return mad(r * error, __polynomial(error, (T)(1.0 / 3), (T)(2.0 / 9), (T)(14.0 / 81)), r);
}

#pragma widths lanewise
T powr(T x, T y) { return __power(x, y, (T)0); }
T pow(T x, T y) { return __signed_power(powr(fabs(x), y), x, y); }

T pown(T x, intN n) {
    T coarse = n & ~255, fine = n & 255, y = coarse + fine;
    T magnitude = __power(fabs(x), y, (coarse - y) + fine);
    return n == 0 ? 1 : n & 1 ? copysign(magnitude, x) : magnitude;
}

T rootn(T x, intN n) {
    T y = 1 / (T)n, magnitude = __power(fabs(x), y, fma(-y, (T)n, 1.0f) * y);
    return n & 1 ? copysign(magnitude, x) : n == 0 || x < 0 ? NAN : magnitude;
}

T cbrt(T x) {
    int is_small = fabs(x) < 0x1p-60f;
    T a = fabs(x) * (is_small ? 0x1p90f : 1.0f);
    int third = (int)((float)(int)(as_U(a) >> (BITS - 32)) * (1.0f / 3));
    T r = __refine_inverse_cbrt(a, as_T((U)(CBRT_SEED - third) << (BITS - 32)));
    if (BITS == 64) r = __refine_inverse_cbrt(a, r);
    T root = a * r * r;
    root = mad(fma(-root, root * root, a), r * r * (T)(1.0 / 3), root);
    return x == 0 || isinf(x) ? x : copysign(root * (is_small ? 0x1p-30f : 1.0f), x);
}

T hypot(T x, T y) {
    T unit = __binade(max(fabs(x), fabs(y))), a = x * __inverse_binade(unit), b = y * __inverse_binade(unit);
    return isinf(x) || isinf(y) ? INFINITY : sqrt(mad(a, a, b * b)) * unit;
}

#pragma types double
#pragma widths all
T rsqrt(T x) { return 1 / sqrt(x); }

#pragma types float
T rsqrt(T x) { return __estimate_bits() < 14 ? 1 / sqrt(x) : native_rsqrt(x); }
