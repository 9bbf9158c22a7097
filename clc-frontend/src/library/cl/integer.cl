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

#pragma since extensions
#pragma types integers
#pragma widths all
// Shifts take their count modulo the width, so a field of all the bits is set apart.
T __low_bits(T like, uint count) { return count < 8 * sizeof(S) ? (T)((S)(((ulong)1 << count) - 1)) : (T)(S)-1; }

T bitfield_insert(T base, T field, uint offset, uint count) {
    return bitselect(base, (T)(field << offset), (T)(__low_bits(base, count) << offset));
}

U bitfield_extract_unsigned(T base, uint offset, uint count) { return (U)(as_U(base) >> offset) & __low_bits((U)0, count); }

I bitfield_extract_signed(T base, uint offset, uint count) {
    I raised = as_I(base) << (8 * sizeof(S) - offset - count);
    return count == 0 ? (I)0 : (I)(raised >> (8 * sizeof(S) - count));
}

T bit_reverse(T x) {
    U bits = as_U(x), mask = (U)-1;
    for (uint width = 4 * sizeof(S); width > 0; width /= 2) {
        mask ^= (U)(mask << width);
        bits = (U)(bits >> width & mask) | (U)((U)(bits & mask) << width);
    }
    return as_T(bits);
}

#pragma each uint:uchar:uchar:uu int:char:char:ss int:uchar:char:us int:char:uchar:su
$1 dot($24 a, $34 b) {
    int4 products = convert_int4(a) * convert_int4(b);
    return products.x + products.y + products.z + products.w;
}

$1 dot_acc_sat($24 a, $34 b, $1 sum) { return add_sat(dot(a, b), sum); }
$1 dot_4x8packed_$4_$1(uint a, uint b) { return dot(as_$24(a), as_$34(b)); }
$1 dot_acc_sat_4x8packed_$4_$1(uint a, uint b, $1 sum) { return dot_acc_sat(as_$24(a), as_$34(b), sum); }
