// The error function and its complement.

#pragma types float double
// erfc a for a >= 0: e^(-a^2) times a factor that is smooth in (a - 3) / (a + 3).
T __erfc_positive(T a) {
    a = __ir_min(ERFC_VANISHES, a);
    T inverse = 1 / (a + 3), square = a * a;
    return __exp_of_sum(-square, fma(-a, a, square)) * (inverse * __polynomial((a - 3) * inverse, ERFC_FACTOR));
}

#pragma widths lanewise
T erfc(T x) {
    T tail = __erfc_positive(fabs(x));
    return fabs(x) < EPSILON ? 1 - x : x < 0 ? 2 - tail : tail;
}

#pragma types float
T erf(T x) {
    T a = fabs(x), z = x * x, ratio = __polynomial(z, ERF_NUMERATOR) / __polynomial(z, ERF_DENOMINATOR);
    return copysign(a > ERF_SATURATES ? 1 : __ir_min(1.0f, a * ratio), x);
}

#pragma types double
T erf(T x) { return fabs(x) < 1 ? x * __polynomial(x * x, ERF_SERIES) : copysign(1 - __erfc_positive(fabs(x)), x); }
