// The common functions.

#pragma types integers float double
#pragma widths all
T min(T x, T y);
T max(T x, T y);
T clamp(T x, T low, T high);

#pragma widths vectors
T min(T x, S y);
T max(T x, S y);
T clamp(T x, S low, S high);

#pragma types float double
#pragma widths all
T degrees(T angle) { return angle * (S)(180 / M_PI); }
T radians(T angle) { return angle * (S)(M_PI / 180); }
T mix(T x, T y, T share) { return mad(y - x, share, x); }
T step(T edge, T x) { return x < edge ? (T)0 : (T)1; }
T sign(T x) { return x != x ? (T)0 : x == 0 ? x : copysign((T)1, x); }

T smoothstep(T start, T end, T x) {
    T t = clamp((x - start) / (end - start), (T)0, (T)1);
    return t * t * mad(t, (T)-2, (T)3);
}

#pragma widths vectors
T mix(T x, T y, S share) { return mix(x, y, (T)share); }
T step(S edge, T x) { return step((T)edge, x); }
T smoothstep(S start, S end, T x) { return smoothstep((T)start, (T)end, x); }
