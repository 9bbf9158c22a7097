// Logarithms and the inverse hyperbolic functions. Each splits its argument into 2^k (1 + f), with 1 + f between the
// square roots of 1/2 and 2.

#pragma types float double
// Gives (k, f) for a positive normal number. `offset` is 1 / EPSILON + BIAS, plus any doublings that made it so.
T2 __split_normal(T x, T offset) {
    U bits = as_U(x) + (as_U((T)1) - as_U((T)M_SQRT1_2));
    T k = as_T(bits >> MANTISSA_BITS | as_U(1 / EPSILON)) - offset;
    return (T2)(k, as_T((bits & (as_U(SMALLEST_NORMAL) - 1)) + as_U((T)M_SQRT1_2)) - 1);
}

// The same for any number. Where the logarithm is infinite or a NaN, so is k, and f is finite.
T2 __split_for_log(T x) {
    T offset = 1 / EPSILON + BIAS;
    if (__builtin_expect(as_U(x) - as_U(SMALLEST_NORMAL) >= as_U((T)INFINITY) - as_U(SMALLEST_NORMAL), 0)) {
        offset = x == 0 ? INFINITY : x < 0 ? NAN : x < 1 ? offset + MANTISSA_BITS : -x;
        x *= 1 / EPSILON;
    }
    return __split_normal(x, offset);
}

// Two factors whose product is ln(1 + f) - f.
#pragma types float
T2 __log_tail(T f) { return (T2)(f * f, __polynomial(f, LOG_TAIL)); }

// One division saves a dozen terms: ln(1 + f) is 2 atanh s, and 2 s is f - s f.
#pragma types double
T2 __log_tail(T f) {
    T s = f / (2 + f), z = s * s;
    return (T2)(s, mad(z, __polynomial(z, ATANH_TAIL), -f));
}

// 2 atanh s - 2 s + small as a sum of two, good enough for `pow` to multiply by the largest exponent.
#pragma types float
T2 __atanh_tail_extended(T s, T small) { return (T2)(s * s * s * __polynomial(s * s, ATANH_TAIL), small); }

#pragma types double
T2 __atanh_tail_extended(T s, T small) {
    T z = s * s, cube = z * s, cube_error = mad(fma(s, s, -z), s, fma(z, s, -cube));
    T rest = z * __polynomial(z, ATANH_FAR_TAIL), factor = 2.0 / 3 + rest;
    T factor_error = (2.0 / 3 - factor) + rest + TWO_THIRDS_LOW, high = cube * factor;
    return (T2)(high, mad(cube, factor_error, mad(cube_error, factor, fma(cube, factor, -high))) + small);
}

#pragma types float double
// ln x as a rounded value and its error, for a finite x above 0.
T2 __log_extended(T x) {
    int is_small = x < SMALLEST_NORMAL;
    T offset = 1 / EPSILON + BIAS;
    T2 split = __split_normal(is_small ? x * (1 / EPSILON) : x, is_small ? offset + MANTISSA_BITS : offset);
    T k = split.x, f = split.y, inverse = 1 / (2 + f);
    T s = f * inverse, s_error = fma(-s, f, mad(s, -2.0f, f)) * inverse;
    T whole = k * LN2_HIGH, head = mad(s, 2.0f, whole), head_error = mad(s, 2.0f, whole - head);
    T2 tail = __atanh_tail_extended(s, mad(s_error, mad(s * s, 2.0f, 2.0f), head_error));
    T rest = mad(k, LN2_LOW, tail.y), high = head + (tail.x + rest);
    return (T2)(high, (head - high) + tail.x + rest);
}

#pragma widths lanewise
T log(T x) {
    T2 split = __split_for_log(x), tail = __log_tail(split.y);
    return mad(split.x, (T)M_LN2, mad(tail.x, tail.y, split.y));
}

T log2(T x) {
    T2 split = __split_for_log(x), tail = __log_tail(split.y);
    return split.x + mad(split.y, (T)M_LOG2E, tail.x * (T)M_LOG2E * tail.y);
}

T log10(T x) {
    T2 split = __split_for_log(x), tail = __log_tail(split.y);
    T small = mad(tail.x * (T)M_LOG10E, tail.y, split.x * LOG10_2_LOW);
    return mad(split.x, LOG10_2_HIGH, mad(split.y, (T)M_LOG10E, small));
}

T log1p(T x) {
    T sum = 1 + x, lost = x - (sum - 1);
    T2 split = __split_for_log(sum), tail = __log_tail(split.y);
    T small = mad(split.x, LN2_LOW, fabs(lost) > 0 ? lost / sum : 0);
    return x == 0 ? x : mad(split.x, LN2_HIGH, split.y + mad(tail.x, tail.y, small));
}

// For large arguments both of these are ln 2x, and the squares would overflow.
T asinh(T x) {
    T a = fabs(x);
    int is_large = a > 1 / EPSILON;
    T beyond_one = is_large ? a : a + a * a / (1 + sqrt(mad(a, a, 1.0f)));
    return copysign(log1p(beyond_one) + (is_large ? (T)M_LN2 : 0), x);
}

T acosh(T x) {
    T t = x - 1;
    int is_large = x > 1 / EPSILON;
    T beyond_one = is_large ? t : t + sqrt(mad(t, t, t + t));
    return x < 1 ? NAN : log1p(beyond_one) + (is_large ? (T)M_LN2 : 0);
}

T atanh(T x) {
    T a = fabs(x);
    return copysign(0.5f * log1p((a + a) / (1 - a)), x);
}
