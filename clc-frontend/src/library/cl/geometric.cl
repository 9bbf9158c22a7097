// The geometric functions.

#pragma types float double
#pragma widths 3
T cross(T p, T q) { return mad(p.yzx, q.zxy, -(p.zxy * q.yzx)); }

#pragma widths 4
T cross(T p, T q) { return (T)(cross(p.xyz, q.xyz), (S)0); }

#pragma widths 1
T length(T p) { return fabs(p); }
T normalize(T p) { return p == 0 || p != p ? p : copysign((T)1, p); }

#pragma widths 2
S __largest(T p) { return max(fabs(p.x), fabs(p.y)); }

#pragma widths 3
S __largest(T p) { return max(__largest(p.xy), fabs(p.z)); }

#pragma widths 4
S __largest(T p) { return max(__largest(p.xy), __largest(p.zw)); }

#pragma widths 1
// Whether a sum of squares has neither overflowed nor lost bits to underflow.
int __is_safe_square(T square) { return square >= SMALLEST_NORMAL / EPSILON && square < INFINITY; }

#pragma widths 2 3 4
S length(T p) {
    S square = dot(p, p), unit = 1;
    if (__builtin_expect(!__is_safe_square(square), 0)) {
        unit = __binade(__largest(p));
        p *= __inverse_binade(unit);
        square = dot(p, p);
    }
    return sqrt(square) * unit;
}

T normalize(T p) {
    S square = dot(p, p);
    if (__builtin_expect(!__is_safe_square(square), 0)) {
        S largest = __largest(p);
        T directions = p != p ? p : copysign(fabs(p) == INFINITY ? (T)1 : (T)0, p);
        p = largest == INFINITY ? directions : p * __inverse_binade(__binade(largest));
        square = dot(p, p);
        square = square == 0 ? 1 : square;
    }
    return p * rsqrt(square);
}

#pragma widths 1 2 3 4
S dot(T p, T q);
S distance(T p, T q) { return length(p - q); }

#pragma types float
S fast_length(T p) { return sqrt(dot(p, p)); }
S fast_distance(T p, T q) { return fast_length(p - q); }

T fast_normalize(T p) {
    S square = dot(p, p);
    return p * (square < FLT_MIN ? 1.0f : native_rsqrt(square));
}

#pragma widths 2 3 4
T __relaxed_normalize(T p) {
    S square = dot(p, p);
    T unit = p * native_rsqrt(square);
    if (__builtin_expect(!__is_safe_square(square), 0)) unit = normalize(p);
    return unit;
}
