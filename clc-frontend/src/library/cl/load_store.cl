// Vector loads and stores, and those of `half`.

#pragma types integers half float double
#pragma widths vectors
T vloadN(size_t offset, const SPACE S *p);
void vstoreN(T data, size_t offset, SPACE S *p);

#pragma types float
#pragma widths all
T __from_half(ushortN bits) { return convert_T(as_halfN(bits)); }

float vload_half(size_t offset, const SPACE half *p) { return __from_half(((const SPACE ushort *)p)[offset]); }
float vloada_half(size_t offset, const SPACE half *p) { return vload_half(offset, p); }

#pragma widths vectors
T vload_halfN(size_t offset, const SPACE half *p) { return __from_half(vloadN(offset, (const SPACE ushort *)p)); }
T vloada_halfN(size_t offset, const SPACE half *p) { return vload_halfN(0, p + offset * vec_step(T)); }

#pragma types float double
#pragma widths all
ushortN __to_half_MODE(T x) { return as_ushortN(convert_halfN_MODE(x)); }

#pragma widths 1
void vstore_half_MODE(T data, size_t offset, SPACE half *p) { ((SPACE ushort *)p)[offset] = __to_half_MODE(data); }
void vstorea_half_MODE(T data, size_t offset, SPACE half *p) { vstore_half_MODE(data, offset, p); }

#pragma widths vectors
void vstore_halfN_MODE(T data, size_t offset, SPACE half *p) {
    vstoreN(__to_half_MODE(data), offset, (SPACE ushort *)p);
}

void vstorea_halfN_MODE(T data, size_t offset, SPACE half *p) { vstore_halfN_MODE(data, 0, p + offset * vec_step(T)); }
