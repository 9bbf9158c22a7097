// Exponentials and the hyperbolic functions. Each splits its argument into k ln 2 + r, with k whole and r small.

#pragma types float
// SHIFTER plus twice the bias.
#define EXP_SHIFTER 0x1.8001fcp23f
// Past these, e^x is 0 or infinite.
#define EXP_LOWEST -104.5f
#define EXP_HIGHEST 89.0f

#pragma types double
#define EXP_SHIFTER 0x1.80000000007fep52
#define EXP_LOWEST -746.0
#define EXP_HIGHEST 710.0

#pragma types float double
// x 2^k, where `shifted` is k + EXP_SHIFTER. Two factors reach the subnormals and infinity without a branch.
T __scale_by_shifted(T x, T shifted) {
    // The processors that have such estimates also scale in one step.
    if (__estimate_bits() >= 14) return __ir_scale(x, shifted - EXP_SHIFTER);
    T last = shifted < EXP_SHIFTER ? (T)0x1p-64f : (T)0x1p64f;
    return x * as_T((as_U(shifted) << MANTISSA_BITS) - as_U(last)) * last;
}

// e^r - 1 for a reduced argument.
T __expm1_reduced(T r) { return mad(r * r, __polynomial(r, EXPM1_TAIL), r); }

// e^(high + low), where `low` is a rounding error of `high`, or anything when `high` is out of range.
T __exp_of_sum(T high, T low) {
    T x = __ir_min(EXP_HIGHEST, __ir_max(EXP_LOWEST, high));
    T shifted = mad(x, (T)M_LOG2E, EXP_SHIFTER), k = shifted - EXP_SHIFTER;
    T r = mad(k, -LN2_HIGH, x) + mad(k, -LN2_LOW, x == high ? low : 0);
    return __scale_by_shifted(1 + __expm1_reduced(r), shifted);
}

// (e^a + sign e^-a) / 2, from the even and odd parts of e^r. The powers of two are a quarter of their size until the
// end, since the result is finite for longer than e^a is.
T __hyperbolic(T a, T sign) {
    a = __ir_min(EXP_HIGHEST + 1, a);
    T shifted = mad(a, (T)M_LOG2E, SHIFTER + (BIAS - 3)), k = shifted - (SHIFTER + (BIAS - 3));
    T r = mad(k, -LN2_LOW, mad(k, -LN2_HIGH, a)), z = r * r;
    T even = z * __polynomial(z, COSH_TAIL), odd = mad(r * z, __polynomial(z, SINH_TAIL), r);
    T rising = as_T(as_U(shifted) << MANTISSA_BITS);
    T falling = __inverse_binade(__ir_min(rising, (T)0x1p60f)) * (sign / 64);
    return 4 * ((rising + falling) + mad(rising + falling, even, (rising - falling) * odd));
}

#pragma widths lanewise
T exp(T x) {
    x = __ir_min(EXP_HIGHEST, __ir_max(EXP_LOWEST, x));
    T shifted = mad(x, (T)M_LOG2E, EXP_SHIFTER), k = shifted - EXP_SHIFTER;
    T r = mad(k, -LN2_LOW, mad(k, -LN2_HIGH, x));
    return __scale_by_shifted(__polynomial(r, EXP_SERIES), shifted);
}

T exp2(T x) {
    x = __ir_min((T)(BIAS + 2), __ir_max((T)(-BIAS - MANTISSA_BITS - 2), x));
    T shifted = x + EXP_SHIFTER;
    return __scale_by_shifted(__polynomial(x - (shifted - EXP_SHIFTER), EXP2_SERIES), shifted);
}

T exp10(T x) {
    x = __ir_min(EXP_HIGHEST * (T)M_LOG10E, __ir_max(EXP_LOWEST * (T)M_LOG10E, x));
    T shifted = mad(x, (T)(M_LN10 / M_LN2), EXP_SHIFTER), k = shifted - EXP_SHIFTER;
    T r = mad(k, -LOG10_2_LOW, mad(k, -LOG10_2_HIGH, x));
    return __scale_by_shifted(__polynomial(r, EXP10_SERIES), shifted);
}

T expm1(T x) {
    T bounded = __ir_min(EXP_HIGHEST, __ir_max((T)-MANTISSA_BITS, x));
    T shifted = mad(bounded, (T)M_LOG2E, SHIFTER + (BIAS - 1)), k = shifted - (SHIFTER + (BIAS - 1));
    T r = mad(k, -LN2_LOW, mad(k, -LN2_HIGH, bounded));
    // Half of 2^k, which may itself overflow.
    T power = as_T(as_U(shifted) << MANTISSA_BITS);
    return fabs(x) < EPSILON / 2 ? x : 2 * mad(power, __expm1_reduced(r), power - 0.5f);
}

T cosh(T x) { return __hyperbolic(fabs(x), (T)1); }
T sinh(T x) { return fabs(x) < EPSILON ? x : __flip_sign(__hyperbolic(fabs(x), (T)-1), x); }

T tanh(T x) {
    T grown = expm1(2 * __ir_min((T)(MANTISSA_BITS / 2), fabs(x)));
    return copysign(grown / (grown + 2), x);
}
