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
    T power = __exp_of_sum(high, mad(y_error, ln.x, mad(y, ln.y, fma(y, ln.x, -high))));
    // This comes last, so that a loop with one base takes its logarithm once.
    if (__builtin_expect(!(a > 0 && a < INFINITY), 0)) {
        T exponent = y * (a == 0 ? -INFINITY : a < 0 ? NAN : a);
        power = exponent < 0 ? 0 : exponent;
    }
    return power;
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
    // Squaring stays within the error bound for these exponents. Dividing first keeps the subnormal results.
    T base = n < 0 ? 1 / x : x, square = base * base, fourth = square * square;
    uint count = abs(n);
    T power = (count & 1 ? base : 1) * (count & 2 ? square : 1);
    power *= (count & 4 ? fourth : 1) * (count & 8 ? fourth * fourth : 1);
    if (__builtin_expect(n < -7 || n > 14, 0)) {
        T coarse = n & ~255, fine = n & 255, y = coarse + fine;
        T magnitude = __power(fabs(x), y, (coarse - y) + fine);
        power = n & 1 ? copysign(magnitude, x) : magnitude;
    }
    return power;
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
// Corrects an estimate by the series of (1 - error)^(-1/2).
T rsqrt(T x) {
    if (__estimate_bits() == 0) return 1 / sqrt(x);
    if (__estimate_bits() >= 14) {
        // At 0 and infinity the error is a NaN, and any positive number keeps the estimate.
        T estimate = __ir_rsqrt_estimate(x), error = __ir_min(mad(-(x * estimate), estimate, 1.0), 1.0);
        return mad(estimate * error, __polynomial(error, 1.0 / 2, 3.0 / 8, 5.0 / 16, 35.0 / 128), estimate);
    }
    // A large error shows that x is no normal float.
    T estimate = __ir_rsqrt_estimate((float)x), error = mad(-x, estimate * estimate, 1.0);
    T root = mad(estimate * error, __polynomial(error, 1.0 / 2, 3.0 / 8, 5.0 / 16, 35.0 / 128, 63.0 / 256), estimate);
    if (__builtin_expect(!(fabs(error) < 0x1p-10), 0)) root = 1 / sqrt(x);
    return root;
}

#pragma types float
#pragma widths all
T rsqrt(T x) { return __estimate_bits() < 14 ? 1 / sqrt(x) : native_rsqrt(x); }
