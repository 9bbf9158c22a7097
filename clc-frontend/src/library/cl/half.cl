// The functions of `half`. Most work in `float`, whose errors vanish in the rounding.

#pragma since extensions
#pragma types half
#pragma widths all
floatN __wide(T x) { return convert_floatN(x); }

#pragma each acos acosh acospi asin asinh asinpi atan atanh atanpi cbrt ceil cos cosh cospi erf erfc exp exp2 exp10 expm1 \
    floor lgamma log log2 log10 log1p logb rint round rsqrt sin sinh sinpi sqrt tan tanh tanpi tgamma trunc degrees radians sign
T $1(T x) { return convert_T($1(__wide(x))); }

#pragma each atan2 atan2pi fdim fmax fmin fmod hypot maxmag minmag pow powr remainder max min step
T $1(T x, T y) { return convert_T($1(__wide(x), __wide(y))); }

#pragma each mad clamp mix smoothstep
T $1(T x, T y, T z) { return convert_T($1(__wide(x), __wide(y), __wide(z))); }

#pragma each ldexp pown rootn
T $1(T x, intN n) { return convert_T($1(__wide(x), n)); }

#pragma each frexp lgamma_r
T $1(T x, SPACE intN *second) { return convert_T($1(__wide(x), second)); }

#pragma each modf sincos
T $1(T x, SPACE T *second) {
    floatN other, result = $1(__wide(x), &other);
    *second = convert_T(other);
    return convert_T(result);
}

T fract(T x, SPACE T *whole) {
    floatN below, part = fract(__wide(x), &below);
    *whole = convert_T(below);
    return convert_T(part > 0x1.ffcp-1f ? (floatN)0x1.ffcp-1f : part);
}

// The product is exact. The sum's last bit is set if it is not, so that it is rounded only once.
T fma(T x, T y, T z) {
    floatN product = __wide(x) * __wide(y), addend = __wide(z), sum = product + addend, back = sum - product;
    floatN error = (product - (sum - back)) + (addend - back);
    intN bits = as_intN(sum), odd = (bits + ((bits ^ as_intN(error)) >> 31)) | 1;
    return convert_T(as_floatN(fabs(error) > 0.0f ? odd : bits));
}

T remquo(T x, T y, SPACE intN *low_bits) { return convert_T(remquo(__wide(x), __wide(y), low_bits)); }
intN ilogb(T x) { return ilogb(__wide(x)); }
T fabs(T x) { return as_T((U)(as_U(x) & (U)0x7fff)); }
T copysign(T magnitude, T sign) { return bitselect(magnitude, sign, as_T((U)0x8000)); }
T nan(U code) { return as_T((U)((code & (U)0x3ff) | (U)0x7e00)); }

T nextafter(T x, T y) {
    I stepped = as_I(x) + ((x < y) == (x > (S)0) ? (I)1 : (I)-1);
    T next = x == (S)0 ? copysign(as_T((I)1), y) : as_T(stepped);
    return isunordered(x, y) ? x + y : x == y ? y : next;
}

#pragma each isequal isnotequal isgreater isgreaterequal isless islessequal islessgreater isordered isunordered
R $1(T x, T y) { return convert_R($1(__wide(x), __wide(y))); }

R isfinite(T x) { return as_I(fabs(x)) < (I)0x7c00; }
R isinf(T x) { return as_I(fabs(x)) == (I)0x7c00; }
R isnan(T x) { return as_I(fabs(x)) > (I)0x7c00; }
R isnormal(T x) { return isfinite(x) & (as_I(fabs(x)) >= (I)0x400); }
R signbit(T x) { return as_I(x) < (I)0; }

#pragma widths vectors
#pragma each fmax fmin max min
T $1(T x, S y) { return $1(x, (T)y); }

T ldexp(T x, int n) { return ldexp(x, (intN)n); }
T clamp(T x, S low, S high) { return clamp(x, (T)low, (T)high); }
T mix(T x, T y, S share) { return mix(x, y, (T)share); }
T step(S edge, T x) { return step((T)edge, x); }
T smoothstep(S start, S end, T x) { return smoothstep((T)start, (T)end, x); }

#pragma widths 1 2 3 4
S length(T p) { return length(__wide(p)); }
T normalize(T p) { return convert_T(normalize(__wide(p))); }
#pragma each dot distance
S $1(T p, T q) { return $1(__wide(p), __wide(q)); }

#pragma widths 3 4
T cross(T p, T q) { return convert_T(cross(__wide(p), __wide(q))); }
