// The gamma function. Moderate arguments step to within 1/2 of 1, which leaves factorials exact. The others use
// Stirling's series, and the reflection formula when they are negative. Floats go through doubles.

#pragma types double
// 1 / gamma(1 + f) - 1, where f is the distance from x to the nearest whole number.
T __inverse_gamma_excess(T x) { return (x - rint(x)) * __polynomial(x - rint(x), INVERSE_GAMMA_TAIL); }

// gamma(x) / gamma(1 + f) where x > 1/2, and its inverse elsewhere. Every factor is exact.
T __gamma_steps(T x) {
    T product = 1, f = x - rint(x), last = x > 0.5 ? x - 1 : f;
    for (T factor = x > 0.5 ? f + 1 : x; factor <= last; factor += 1) product *= factor;
    return product;
}

// ln gamma(a) as a rounded value and its error, for a >= STIRLING_FROM.
T2 __stirling(T a) {
    T2 ln = __log_extended(a);
    T inverse = 1 / a, weight = a - 0.5, reduced = ln.x - 1, head = weight * reduced;
    T rest = mad(inverse, __polynomial(inverse * inverse, STIRLING_SERIES), STIRLING_CONSTANT);
    rest += mad(weight, ln.y, fma(weight, reduced, -head));
    T high = head + rest;
    return (T2)(isinf(head) ? head : high, (head - high) + rest);
}

#pragma widths lanewise
T tgamma(T x) {
    T gamma;
    if (fabs(x) < STIRLING_FROM) {
        T steps = __gamma_steps(x), inverse = 1 + __inverse_gamma_excess(x);
        gamma = x > 0.5 ? steps / inverse : 1 / (steps * inverse);
    } else {
        // The root stays normal wherever the reflected result is not 0.
        T2 ln = __stirling(fabs(x)) * copysign(0.5, x);
        T root = __exp_of_sum(ln.x, ln.y);
        gamma = (x < 0 ? -M_PI / (x * sinpi(x)) * root : root) * root;
    }
    return x == 0 ? 1 / x : x < 0 && x == rint(x) ? NAN : gamma;
}

T lgamma(T x) {
    T ln;
    if (fabs(x) < STIRLING_FROM) {
        T steps = log(fabs(__gamma_steps(x)));
        ln = (x > 0.5 ? steps : -steps) - log1p(__inverse_gamma_excess(x));
        // Here the two logarithms mostly cancel.
        ln = rint(x) == 2 ? (x - 2) * __polynomial(x - 2, LOG_GAMMA_NEAR_TWO) : ln;
    } else {
        ln = __stirling(fabs(x)).x;
        if (x < 0) ln = log(M_PI / fabs(x * sinpi(x))) - ln;
    }
    return x <= 0 && x == rint(x) ? INFINITY : ln + 0;
}

#pragma types float
T tgamma(T x) { return tgamma((double)x); }
T lgamma(T x) { return lgamma((double)x); }

#pragma types float double
T lgamma_r(T x, SPACE intN *sign) {
    T pairs = 0.5f * floor(x);
    *sign = x <= 0 && x == rint(x) ? 0 : x < 0 && pairs != floor(pairs) ? -1 : 1;
    return lgamma(x);
}
