// Remainders, which are exact: a fused multiply-add takes off a quotient of up to a significand at a time.

#pragma types float double
// The remainder and the quotient of two magnitudes, where that quotient is below 1 / EPSILON.
T2 __divide_once(T a, T b) {
    T quotient = trunc(a / b), left = fma(-quotient, b, a);
    // The division may have rounded up to the next whole number.
    return a < b ? (T2)(a, (T)0) : left < 0 ? (T2)(left + b, quotient - 1) : (T2)(left, quotient);
}

// Takes off multiples of 128 b, which keeps the seven bits of the quotient that remquo gives.
__attribute__((noinline)) T __shorten_quotient(T a, T b) {
    while (a / b >= 0.5f / EPSILON && a < INFINITY && b > 0)
        a = __divide_once(a, ldexp(b, max(ilogb(a) - ilogb(b) - (MANTISSA_BITS - 2), 7))).x;
    return a;
}

T2 __divide_whole(T a, T b) {
    if (__builtin_expect(a / b >= 0.5f / EPSILON, 0)) a = __shorten_quotient(a, b);
    return __divide_once(a, b);
}

#pragma widths lanewise
T fmod(T x, T y) { return copysign(__divide_whole(fabs(x), fabs(y)).x, x); }

T remquo(T x, T y, SPACE intN *low_bits) {
    T b = fabs(y);
    T2 division = __divide_whole(fabs(x), b);
    T left = division.x;
    int quotient = (int)as_U(division.y + 1 / EPSILON);
    int rounds_up = left > b - left || (left == b - left && (quotient & 1));
    quotient = left != left ? 0 : (quotient + rounds_up) & 127;
    *low_bits = (as_I(x) ^ as_I(y)) < 0 ? -quotient : quotient;
    return __flip_sign(rounds_up ? left - b : left, x);
}

T remainder(T x, T y) {
    int low_bits;
    return remquo(x, y, &low_bits);
}
