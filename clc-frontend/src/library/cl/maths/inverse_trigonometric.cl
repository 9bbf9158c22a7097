// The inverse trigonometric functions. Each helper takes the sizes of a radian and a right angle in its result's unit.

#pragma types float double
// asin a up to 1/2. Above that, half of acos a, which is the arcsine of the root of (1 - a) / 2.
T __asin_folded(T a) {
    T z = a > 0.5f ? mad(a, -0.5f, 0.5f) : a * a, s = a > 0.5f ? sqrt(z) : a;
    return mad(s * z, __polynomial(z, ASIN_TAIL), s);
}

T __asin(T x, T radian, T right_angle) {
    T folded = __asin_folded(fabs(x));
    return copysign(fabs(x) > 0.5f ? mad(folded, -2 * radian, right_angle) : folded * radian, x);
}

T __acos(T x, T radian, T right_angle) {
    T folded = copysign(__asin_folded(fabs(x)), x);
    T start = x > 0.5f ? 0 : x < -0.5f ? 2 * right_angle : right_angle;
    return mad(folded, fabs(x) > 0.5f ? 2 * radian : -radian, start);
}

// The angle of a slope between 0 and 1, or of its inverse where it is steep.
T __atan_folded(T slope, int is_steep, T radian, T right_angle) {
    T z = slope * slope, angle = mad(slope * z, __polynomial(z, ATAN_TAIL), slope);
    T right_angle_error = radian == 1 ? (HALF_PI_HIGH - right_angle) + HALF_PI_MIDDLE : 0;
    return is_steep ? right_angle + mad(angle, -radian, right_angle_error) : angle * radian;
}

T __atan(T x, T radian, T right_angle) {
    T a = fabs(x);
    return copysign(__atan_folded(a > 1 ? 1 / a : a, a > 1, radian, right_angle), x);
}

T __atan2(T y, T x, T radian, T right_angle) {
    T rise = fabs(y), run = fabs(x);
    int is_steep = rise > run;
    T angle = __atan_folded((is_steep ? run : rise) / (is_steep ? rise : run), is_steep, radian, right_angle);
    // Two zeros or two infinities have no quotient.
    angle = rise == run ? (rise == 0 ? 0 : right_angle / 2) : angle;
    return copysign(as_I(x) < 0 ? 2 * right_angle - angle : angle, y);
}

#pragma widths lanewise
T asin(T x) { return __asin(x, (T)1, (T)M_PI_2); }
T acos(T x) { return __acos(x, (T)1, (T)M_PI_2); }
T atan(T x) { return __atan(x, (T)1, (T)M_PI_2); }
T atan2(T y, T x) { return __atan2(y, x, (T)1, (T)M_PI_2); }
T asinpi(T x) { return __asin(x, (T)M_1_PI, (T)0.5f); }
T acospi(T x) { return __acos(x, (T)M_1_PI, (T)0.5f); }
T atanpi(T x) { return __atan(x, (T)M_1_PI, (T)0.5f); }
T atan2pi(T y, T x) { return __atan2(y, x, (T)M_1_PI, (T)0.5f); }
