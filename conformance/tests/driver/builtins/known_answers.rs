//! Results that the specification fixes, or that programs count on, written as OpenCL C that must hold.

use super::evaluate;

/// `one` and its kin come from memory, so that nothing folds.
const PRELUDE: &str = "
    #define SAME(a, b) (as_ulong((double)(a)) == as_ulong((double)(b)))
    #define NEAR(a, b) (fabs((double)(a) / (b) - 1) < 1e-6)
    int unit = in[0], count;
    float one = unit, zero = one - 1, inf = one / zero, not_a_number = inf - inf, whole;
    double big_one = one;";

#[track_caller]
fn assert_all_hold(facts: &[&str]) {
    let expressions: Vec<_> = facts.iter().map(|fact| format!("({fact})")).collect();
    let results = evaluate(PRELUDE, &expressions, &[[1]]).remove(0);
    let failed: Vec<_> = facts.iter().zip(results).filter(|&(_, holds)| holds != 1).map(|(fact, _)| fact).collect();
    assert!(failed.is_empty(), "{failed:#?}");
}

#[test]
fn round_arguments_give_round_results() {
    assert_all_hold(&[
        "exp(zero) == 1 && exp2(10 * one) == 1024 && cos(zero) == 1 && cosh(zero) == 1 && erfc(zero) == 1",
        "log2(1024 * one) == 10 && log10(1000 * one) == 3 && log10(1000 * big_one) == 3",
        "pow(10 * one, 2 * one) == 100 && pow(3 * big_one, 5 * big_one) == 243 && pow(2 * one, 30 * one) == 0x1p30f",
        "pow(-2 * one, 3) == -8 && pown(2 * one, -2) == 0.25f && pow(not_a_number, 0) == 1",
        "cbrt(-27 * one) == -3 && hypot(3 * one, 4 * one) == 5 && rsqrt(4 * one) == 0.5f",
        "tgamma(11 * big_one) == 3628800 && erf(5 * one) == 1 && tanh(20 * one) == 1",
        "native_exp(zero) == 1 && native_cos(zero) == 1 && native_log(one) == 0 && native_powr(zero, one) == 0",
        "fabs(half_cos(0x1p121f * one)) <= 1 && fabs(native_sin(0x1p121f * one)) <= 1",
        "native_rsqrt(zero) == inf && native_rsqrt(inf) == 0",
    ]);
}

#[test]
fn exact_functions_treat_their_edges_as_specified() {
    assert_all_hold(&[
        "fmax(not_a_number, one) == 1 && fmax(one, not_a_number) == 1 && fmin(not_a_number, 2.0f) == 2",
        "max(not_a_number, 0.0f) == 0 && max(0.0f, not_a_number) == 0 && clamp(not_a_number, 2.0f, 3.0f) == 2",
        "maxmag(-3 * one, 2 * one) == -3 && minmag(-one, one) == -1",
        "fract(-0x1p-30f * one, &whole) == 0x1.fffffep-1f && whole == -1",
        "SAME(fract(-inf, &whole), -0.0) && whole == -inf",
        "nextafter(zero, -one) == -0x1p-149f && nextafter(inf, one) == FLT_MAX && nextafter(-one, inf) > -1",
        "frexp(0x1p-149f * one, &count) == 0.5f && count == -148",
        "ilogb(zero) == FP_ILOGB0 && ilogb(not_a_number) == FP_ILOGBNAN && ilogb(inf) == INT_MAX",
        "remquo(-1001 * one, 2 * one, &count) == -1 && count == -(500 & 127)",
        "remquo(0x1p100f * one, 3 * one, &count) == 1 && count == 0x55",
        "NEAR(lgamma_r(-0.5f * one, &count), 1.2655121234846454) && count == -1",
        "isnan(nan((uint)unit)) && isnan(nan((ulong)0))",
    ]);
}

#[test]
fn common_and_geometric_functions() {
    assert_all_hold(&[
        "SAME(sign(-zero), -0.0) && sign(not_a_number) == 0 && sign(-3 * one) == -1",
        "step(one, one) == 1 && step(one, (float2)(0, 2)).x == 0 && smoothstep(0.0f, 2.0f, one) == 0.5f",
        "mix((float2)(2), (float2)(6), one / 4).y == 3 && NEAR(degrees(one), 57.29577951308232)",
        "dot((float4)(1, 2, 3, 4), (float4)(one)) == 10 && distance((float2)(4, 5), (float2)(one)) == 5",
        "all(cross((float4)(one, 0, 0, 7), (float4)(0, 1, 0, 7)) == (float4)(0, 0, 1, 0))",
        "NEAR(length((float2)(3e30f, 4e30f) * one), 5e30) && NEAR(length((float2)(3e-30f, 4e-30f) * one), 5e-30)",
        "NEAR(normalize((float3)(0, 3e-30f, 4e-30f) * one).z, 0.8) && normalize((float3)(zero)).x == 0",
        "all(normalize((float2)(-inf, 5)) == (float2)(-1, 0)) && isnan(normalize((float2)(inf, not_a_number)).x)",
        "NEAR(fast_normalize((float2)(3, 4) * one).x, 0.6) && fast_normalize((float2)(zero)).x == 0",
    ]);
}

#[test]
fn relations_shuffles_and_loads() {
    assert_all_hold(&[
        "isless(zero, one) == 1 && isless((double2)(zero), (double2)(one)).y == -1L",
        "!isnormal(FLT_MIN / 2 * one) && !isfinite(inf) && signbit(-zero) && !islessgreater(one, not_a_number)",
        "any((char3)(0, 0, -unit)) && !all((char3)(-1, -1, unit)) && !any(unit)",
        "all(shuffle((int4)(10, 11, 12, 13), (uint2)(7, unit)) == (int2)(13, 11))",
        "all(shuffle2((char2)(1, 2), (char2)(3, 4), (uchar4)(3, 2, unit, 4)) == (char4)(4, 3, 2, 1))",
        "upsample((char)-unit, (uchar)2) == -254 && mad24(-unit, 5, 2) == -3",
        "({ int row[7] = {0, 1, 2, 3, 4, 5, 6}; vstore3(vload3(unit, row), 0, row); row[2] == 5 && row[3] == 3; })",
        "({ ushort8 bits = 0; vstorea_half3((float3)(2), unit, (half *)&bits); bits.s4 == 0x4000 && !bits.s3; })",
    ]);
}

#[test]
fn dimensions_past_the_last_have_their_defaults() {
    assert_all_hold(&[
        "get_global_id(unit + 5) == 0 && get_global_size(unit + 5) == 1 && get_num_groups(3) == 1",
        "get_work_dim() == 1 && get_local_size(unit) == 1 && get_global_offset(unit - 1) == 0",
    ]);
}
