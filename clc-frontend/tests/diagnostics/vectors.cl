kernel void k(global float4 *out, int4 whole, double precise) {
    float4 v = (float4)(1, 2, 3);
    float2 pair = (float2)(1, 2, 3);
    v.xx = pair;
    pair.z = v.xq + v.xyzxy;
    v = v + whole;
    v = v * precise;
    whole = whole + 0.5f;
    v = whole;
    v = (float4)whole;
    v = v ? 1 : 2;
    pair = whole ? pair : pair;
    whole.x = 1 << whole;
    float *lane = &v.x;
    whole = as_int4(pair);
    if (whole) *out = v;
}
