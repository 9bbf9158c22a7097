// The `native_` and `half_` functions, and what -cl-fast-relaxed-math puts in place of the accurate ones.

#pragma types float
#pragma widths all
T native_sqrt(T x);
T native_divide(T x, T y);
T native_recip(T x) { return 1 / x; }
T half_sqrt(T x);
T half_rsqrt(T x);
T half_recip(T x);
T half_divide(T x, T y);

// One step of Newton's method. At 0 and infinity the error is a NaN, and any positive number keeps the estimate.
T native_rsqrt(T x) {
    if (__estimate_bits() == 0) return 1 / sqrt(x);
    T estimate = __ir_rsqrt_estimate(x), error = mad(-(x * estimate), estimate, (T)1);
    // The coarser estimate takes subnormals for 0.
    if (__estimate_bits() < 14) error = x < FLT_MIN ? (T)1 : error;
    return mad(0.5f * estimate, __ir_min(error, (T)1), estimate);
}

// Subnormal results are 0.
T native_exp2(T x) {
    x = __ir_min((T)128, __ir_max((T)-127, x));
    T k = floor(x);
    return __polynomial(x - k, NATIVE_EXP2_SERIES) * as_T(as_U(k + (SHIFTER + BIAS)) << MANTISSA_BITS);
}

T native_exp(T x) { return native_exp2(x * M_LOG2E_F); }
T native_exp10(T x) { return native_exp2(x * (float)(M_LN10 / M_LN2)); }

// Zero and negative numbers give minus infinity.
#pragma widths lanewise
T native_log2(T x) {
    T lost = 0;
    if (__builtin_expect(x < FLT_MIN, 0)) {
        lost = x > 0 ? 24 : INFINITY;
        x *= 0x1p24f;
    }
    I bits = as_I(x) - as_int(M_SQRT1_2_F);
    T f = as_T((bits & 0x7fffff) + as_int(M_SQRT1_2_F)) - 1;
    return mad(f, __polynomial(f, NATIVE_LOG2_SERIES), convert_T(bits >> MANTISSA_BITS) - lost);
}

#pragma widths all
T native_log(T x) { return native_log2(x) * M_LN2_F; }
T native_log10(T x) { return native_log2(x) * (float)(M_LN2 / M_LN10); }
T native_powr(T x, T y) { return native_exp2(y * native_log2(x)); }

#pragma widths 1
// The part of a turn, from -1/2 to 1/2, that an angle leaves over whole turns. Two parts of 1/(2 pi) keep the error
// from growing with the angle, provided that `mad` rounds once. The test of that is folded away.
T __part_turn(T x) {
    const float high = 0.5 / M_PI, low = 0.5 / M_PI - high;
    int is_fused = mad(1 + 0x1p-12f, 1 + 0x1p-12f, -1 - 0x1p-11f) != 0;
    T part = mad(x, low, mad(x, high, -rint(x * high)));
    if (__builtin_expect(fabs(x) > (is_fused ? 0x1p15f : 0x1p5f), 0)) part = __part_turn_far(x);
    return part;
}

// As `__sincos_far` reduces its angle.
__attribute__((noinline)) T __part_turn_far(T x) {
    constant double pieces[] = {TWO_OVER_PI_PIECES};
    double part = 0;
#pragma nounroll
    for (int i = 0; i < 8; i++) {
        double turns = x * pieces[i] * 0.25;
        part += turns - rint(turns);
    }
    return part - rint(part);
}

#pragma widths lanewise
T native_sin(T x) {
    T t = __part_turn(x);
    return t * __polynomial(t * t, NATIVE_SIN_SERIES);
}

T native_cos(T x) {
    T t = __part_turn(x);
    return __polynomial(t * t, NATIVE_COS_SERIES);
}

#pragma widths all
// Near a pole, the quotient of those two would not even have the right sign.
T native_tan(T x) { return tan(x); }

// A bound in ulp needs the accurate functions near the zeros of these.
T half_sin(T x) { return sin(x); }
T half_cos(T x) { return cos(x); }
T half_tan(T x) { return tan(x); }

T half_exp(T x) { return native_exp(x); }
T half_exp2(T x) { return native_exp2(x); }
T half_exp10(T x) { return native_exp10(x); }
T half_log(T x) { return log(x); }
T half_log2(T x) { return log2(x); }
T half_log10(T x) { return log10(x); }
T half_powr(T x, T y) { return native_exp2(y * log2(x)); }

T __relaxed_sin(T x) { return native_sin(x); }
T __relaxed_cos(T x) { return native_cos(x); }
T __relaxed_exp(T x) { return native_exp(x); }
T __relaxed_exp2(T x) { return native_exp2(x); }
T __relaxed_exp10(T x) { return native_exp10(x); }
T __relaxed_powr(T x, T y) { return half_powr(x, y); }

T __relaxed_sincos(T x, SPACE T *cosine) {
    *cosine = native_cos(x);
    return native_sin(x);
}

#pragma widths lanewise
T __relaxed_pow(T x, T y) { return __signed_power(half_powr(fabs(x), y), x, y); }

// The error is a NaN or minus infinity wherever the estimate is of no use.
T __relaxed_rsqrt(T x) {
    if (__estimate_bits() == 0) return 1 / sqrt(x);
    T estimate = __ir_rsqrt_estimate(x), error = mad(-(x * estimate), estimate, (T)1);
    T root = mad(0.5f * estimate, error, estimate);
    if (__builtin_expect(!(error > -1), 0)) root = 1 / sqrt(x);
    return root;
}
