// Sine, cosine and tangent. Most split their argument into k quarter turns and a rest r of at most an eighth, and
// compute the same pair, so that a sine and a cosine of one angle share nearly everything.

#pragma types float
// Three parts of pi/2 reduce angles up to here.
#define NEAR_ANGLES 0x1p17f

#pragma types double
#define NEAR_ANGLES 0x1p40

#pragma types float double
// The sine and cosine of r plus k quarter turns, of which the low two bits count.
T2 __sincos_reduced(T r, U k) {
    T z = r * r, sine = r * __polynomial(z, SIN_SERIES), cosine = __polynomial(z, COS_SERIES);
    int is_odd = as_I(k << (BITS - 1)) < 0;
    U sign = as_U((T)-0.0f), half_turn = k << (BITS - 2);
    return (T2)(as_T(as_U(is_odd ? cosine : sine) ^ (half_turn & sign)),
                as_T(as_U(is_odd ? -sine : cosine) ^ (half_turn & sign)));
}

// A float times a piece of 2/pi is exact in a double, and so is what that leaves over whole turns.
#pragma types float
__attribute__((noinline)) T2 __sincos_far(T x) {
    constant double pieces[] = {TWO_OVER_PI_PIECES};
    double quarters = 0, rest = 0;
#pragma nounroll
    for (int i = 0; i < 8; i++) {
        double product = x * pieces[i];
        rest += mad(rint(product * 0.25), -4.0, product);
        quarters += rint(rest);
        rest -= rint(rest);
    }
    return __sincos_reduced((float)(rest * M_PI_2), as_U((float)quarters + SHIFTER));
}

// Payne and Hanek's method: multiplies the significand by the 192 bits of 2/pi that give neither whole turns nor
// nothing. The product has two bits before its point.
#pragma types double
__attribute__((noinline)) T2 __sincos_far(T x) {
    constant ulong words[] = {TWO_OVER_PI_WORDS};
    ulong significand = (as_ulong(x) & 0xfffffffffffff) | 0x10000000000000;
    int first = max((int)(as_ulong(x) >> 52 & 0x7ff) - (BIAS + 52 + 2 - 64), 0), word = first >> 6, shift = first & 63;
    ulong3 window = vload3(0, words + word) << shift | vload3(0, words + word + 1) >> 1 >> (63 - shift);
    ulong carried = mul_hi(significand, window.z), low = significand * window.y + carried;
    ulong high = significand * window.x + mul_hi(significand, window.y) + (low < carried);
    ulong quarters = (high + (1ul << 61)) >> 62;
    long rest = high - (quarters << 62);
    double head = rest, tail = mad((double)low, 0x1p-64, (double)(rest - (long)head));
    double r = fma(head, HALF_PI_HIGH, mad(head, HALF_PI_MIDDLE, tail * M_PI_2)) * 0x1p-62;
    T2 pair = __sincos_reduced(isinf(x) ? NAN : r, quarters);
    return (T2)(__flip_sign(pair.x, x), pair.y);
}

#pragma types float double
// Splits |x| half turns exactly. Gives the quarter turns plus SHIFTER, and the half turns that are left.
T2 __split_half_turns(T x) {
    T a = fabs(x), within_turn = __within_turn(a), shifted = mad(within_turn, 2.0f, SHIFTER);
    return (T2)(shifted, mad(shifted - SHIFTER, -0.5f, within_turn));
}

// The sine of up to a quarter turn either way, given in half turns.
T __sinpi_reduced(T r) { return __ir_max((T)-1, __ir_min((T)1, r * __polynomial(r * r, SINPI_SERIES))); }

// What x half turns leave over whole turns: from -1 to 1, and exact.
T __within_turn(T x) { return mad(rint(0.5f * x), -2.0f, x); }

T2 __sincos(T x) {
    T shifted = mad(x, (T)M_2_PI, SHIFTER), k = shifted - SHIFTER;
    T r = fma(k, -HALF_PI_LOW, fma(k, -HALF_PI_MIDDLE, fma(k, -HALF_PI_HIGH, x)));
    T2 pair = __sincos_reduced(r, as_U(shifted));
    if (__builtin_expect(fabs(x) > NEAR_ANGLES, 0)) pair = __sincos_far(x);
    return pair;
}

#pragma widths lanewise
T sin(T x) { return __sincos(x).x; }
T cos(T x) { return __sincos(x).y; }

T sincos(T x, SPACE T *cosine) {
    T2 pair = __sincos(x);
    *cosine = pair.y;
    return pair.x;
}

T tan(T x) {
    T2 pair = __sincos(x);
    return pair.x / pair.y;
}

// Adding 0 makes the zeros positive, as the specification has them for positive arguments.
T sinpi(T x) {
    T turn = __within_turn(fabs(x)), a = fabs(turn);
    return __flip_sign(__flip_sign(__sinpi_reduced(__ir_min(1 - a, a)), turn) + 0, x);
}

T cospi(T x) { return __sinpi_reduced(0.5f - fabs(__within_turn(x))); }

T tanpi(T x) {
    T2 split = __split_half_turns(x);
    U k = as_U(split.x);
    T r = split.y, tangent = fma(r, 2 * HALF_PI_HIGH, r * __polynomial(r * r, TANPI_REST));
    // The zeros and the poles alternate in sign.
    tangent = r == 0 ? copysign(r, as_T((k + 1) << (BITS - 2))) : tangent;
    return __flip_sign(k & 1 ? -1 / tangent : tangent, x);
}
