// Vector loads and stores, and those of `half`.

#pragma types integers float double
#pragma widths vectors
T vloadN(size_t offset, const SPACE S *p);
void vstoreN(T data, size_t offset, SPACE S *p);

#pragma types float
#pragma widths all
T __from_half(ushortN half_bits) {
    U bits = convert_U(half_bits), magnitude = (bits & 0x7fffu) << 13;
    U normal = magnitude + (magnitude >= 0x7c00u << 13 ? (U)(224u << 23) : (U)(112u << 23));
    // This makes no subnormal float, which might be flushed.
    U subnormal = as_U(as_T(magnitude + (113u << 23)) - 0x1p-14f);
    return as_T((magnitude < 0x400u << 13 ? subnormal : normal) | (bits & 0x8000u) << 16);
}

float vload_half(size_t offset, const SPACE half *p) { return __from_half(((const SPACE ushort *)p)[offset]); }
float vloada_half(size_t offset, const SPACE half *p) { return vload_half(offset, p); }

#pragma widths vectors
T vload_halfN(size_t offset, const SPACE half *p) { return __from_half(vloadN(offset, (const SPACE ushort *)p)); }
T vloada_halfN(size_t offset, const SPACE half *p) { return vload_halfN(0, p + offset * vec_step(T)); }

#pragma types float double
#pragma widths all
// Scales so that the half's last place is 1, and rounds there. A carry moves on into the exponent by itself.
ushortN __to_half_MODE(T x) {
    T finite = clamp(x, (T)-65535, (T)65535);
    I exponent = as_I(__ir_max(fabs(finite), (T)0x1p-14f)) >> MANTISSA_BITS;
    T significand = fabs(ROUND(finite * as_T((2 * BIAS + 10 - exponent) << MANTISSA_BITS)));
    I bits = ((exponent - (BIAS - 14)) << 10) + convert_I(convert_intN(significand));
    bits = x != x ? (I)0x7e00 : fabs(x) == INFINITY ? (I)0x7c00 : bits;
    return convert_ushortN(as_I(x) < 0 ? bits | 0x8000 : bits);
}

#pragma widths 1
void vstore_half_MODE(T data, size_t offset, SPACE half *p) { ((SPACE ushort *)p)[offset] = __to_half_MODE(data); }
void vstorea_half_MODE(T data, size_t offset, SPACE half *p) { vstore_half_MODE(data, offset, p); }

#pragma widths vectors
void vstore_halfN_MODE(T data, size_t offset, SPACE half *p) {
    vstoreN(__to_half_MODE(data), offset, (SPACE ushort *)p);
}

void vstorea_halfN_MODE(T data, size_t offset, SPACE half *p) { vstore_halfN_MODE(data, 0, p + offset * vec_step(T)); }
