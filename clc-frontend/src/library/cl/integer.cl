// The integer functions.

#pragma types integers
#pragma widths all
U abs(T x);
U abs_diff(T x, T y);
T add_sat(T x, T y);
T sub_sat(T x, T y);
T hadd(T x, T y);
T rhadd(T x, T y);
T clz(T x);
T popcount(T x);
T rotate(T x, T count);
T mul_hi(T x, T y);
T mad_hi(T x, T y, T z);
T mad_sat(T x, T y, T z);
// From OpenCL C 2.0. The conformance suite calls it on any device.
T ctz(T x);

#pragma types char uchar short ushort int uint
W upsample(T high, U low);

#pragma types int uint
T mul24(T x, T y);
T mad24(T x, T y, T z);
