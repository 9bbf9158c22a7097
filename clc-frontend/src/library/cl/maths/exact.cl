// The functions whose results are exact or correctly rounded.

#pragma types float double
#pragma widths vectors
T fmin(T x, S y);
T fmax(T x, S y);
T ldexp(T x, int n) { return ldexp(x, (intN)n); }

#pragma widths all
T fabs(T x);
T copysign(T magnitude, T sign);
T floor(T x);
T ceil(T x);
T trunc(T x);
T rint(T x);
T sqrt(T x);
T fma(T x, T y, T z);
T mad(T x, T y, T z);
T fmin(T x, T y);
T fmax(T x, T y);
T __relaxed_fmin(T x, T y);
T __relaxed_fmax(T x, T y);

// Adding a whole half would carry the number just below it to 1.
T round(T x) { return trunc(x + copysign((T)(0.5f - EPSILON / 4), x)); }

T fdim(T x, T y) { return x <= y ? (T)0 : x - y; }
T maxmag(T x, T y) { return fabs(x) > fabs(y) ? x : fabs(y) > fabs(x) ? y : fmax(x, y); }
T minmag(T x, T y) { return fabs(x) < fabs(y) ? x : fabs(y) < fabs(x) ? y : fmin(x, y); }
T nan(U code) { return as_T((code << 1 >> 1) | as_U((T)INFINITY) | (U)1 << (MANTISSA_BITS - 1)); }

T fract(T x, SPACE T *whole) {
    T below = floor(x);
    *whole = below;
    return x == 0 || fabs(x) == INFINITY ? copysign((T)0, x) : __ir_min((T)(1 - EPSILON / 2), x - below);
}

T modf(T x, SPACE T *whole) {
    T inward = trunc(x);
    *whole = inward;
    return copysign(fabs(x) == INFINITY ? (T)0 : x - inward, x);
}

T nextafter(T x, T y) {
    I stepped = as_I(x) + ((x < y) == (x > 0) ? (I)1 : (I)-1);
    T next = x == 0 ? copysign(as_T((I)1), y) : as_T(stepped);
    return isunordered(x, y) ? x + y : x == y ? y : next;
}

#pragma widths lanewise
T frexp(T x, SPACE intN *exponent) {
    int is_subnormal = fabs(x) < SMALLEST_NORMAL, is_special = x == 0 || !isfinite(x);
    U bits = as_U(is_subnormal ? x * (1 / EPSILON) : x), field = bits & as_U((T)INFINITY);
    *exponent = is_special ? 0 : (int)(field >> MANTISSA_BITS) - (is_subnormal ? BIAS - 1 + MANTISSA_BITS : BIAS - 1);
    return is_special ? x : as_T(bits ^ field ^ as_U((T)0.5f));
}

intN ilogb(T x) {
    int exponent;
    frexp(x, &exponent);
    return x == 0 ? FP_ILOGB0 : x != x ? FP_ILOGBNAN : isinf(x) ? INT_MAX : exponent - 1;
}

T logb(T x) { return x == 0 ? -INFINITY : isfinite(x) ? (T)ilogb(x) : fabs(x); }

T ldexp(T x, intN n) {
    if (__builtin_expect(n < 1 - BIAS || n > BIAS, 0)) {
        for (int round = 0; round < 2; round++) {
            // A step down stops a significand short of the subnormals, so that only the last product rounds.
            int part = n > BIAS ? BIAS : n < 1 - BIAS ? 2 - BIAS + MANTISSA_BITS : 0;
            x *= as_T((I)(part + BIAS) << MANTISSA_BITS);
            n -= part;
        }
        n = clamp(n, 1 - BIAS, BIAS);
    }
    return x * as_T((I)(n + BIAS) << MANTISSA_BITS);
}
