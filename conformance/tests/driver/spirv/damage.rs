//! Modules that are damaged, or need what the device lacks.

use super::*;

const NOTHING: &str = "%result = OpCopyObject %i64 %a";

#[track_caller]
fn assert_refused(declarations: &str, body: &str, reason: &str) {
    let error = session().program_of_il(&module(declarations, body)).unwrap().build("").err().expect("a failure");
    assert!(error.code == CL_BUILD_PROGRAM_FAILURE && error.log.contains(reason), "{error}");
}

#[test]
fn what_is_not_a_module_makes_no_program() {
    let (session, whole) = (session(), module("", NOTHING));
    let mut later = whole.clone();
    later[6] = 2;
    for bytes in [b"kernel void k() {}", &whole[..0], &whole[..20], &whole[..24], &whole[..whole.len() - 1], &later] {
        assert_eq!(session.program_of_il(bytes).err().map(|error| error.code), Some(CL_INVALID_VALUE));
    }
}

#[test]
fn a_refusal_names_its_cause() {
    assert_refused("OpCapability Pipes", NOTHING, "the capability Pipes is not supported");
    assert_refused("OpExtension \"SPV_KHR_ray_query\"", NOTHING, "\"SPV_KHR_ray_query\" is not supported");
    assert_refused("%glsl = OpExtInstImport \"GLSL.std.450\"", NOTHING, "\"GLSL.std.450\" is not supported");
    assert_refused("", "%result = OpDPdx %i64 %a", "in the function 'run': OpDPdx at byte");
    assert_refused("", "%result = OpFAdd %i64 %a %b", "OpFAdd at byte");
    assert_refused("", "%result = OpIAdd %i64 %a %later", "is not a value");
    assert_refused("%wide = OpTypeInt 128 0", "%x = OpSConvert %wide %a", "more than 64 bits");
    assert_refused("%wide = OpTypeInt 128 0", "%x = OpBitcast %wide %a", "cannot make 16 bytes of 8");
    assert_refused("%many = OpConstant %i64 0x10000000\n%row = OpTypeArray %i64 %many", NOTHING, "limit of 2 GiB");
    assert_refused("", &format!("%x = OpFunctionCall %void %run %out %a %b\n{NOTHING}"), "recursion");
    let import =
        "OpDecorate %f LinkageAttributes \"_Z6absentv\" Import\n%f = OpFunction %i64 None %kernel\nOpFunctionEnd";
    assert_refused(import, "%result = OpFunctionCall %i64 %f", "undefined reference to function 'absent'");
}

#[test]
fn a_conversion_cannot_lose_its_decoration() {
    let body = "%byte = OpSConvert %i8 %a\n%result = OpSConvert %i64 %byte";
    assert_eq!(results("OpDecorate %byte SaturatedConversion", body, [(451, 0)]), [127]);
    for decoration in ["SaturatedConversion", "FPRoundingMode RTE"] {
        assert_refused(
            &format!("OpDecorate %lost {decoration}"),
            body,
            "saturates or rounds, and no instruction defines it",
        );
    }
    assert_eq!(results("OpDecorate %lost NoSignedWrap", body, [(451, 0)]), [-61]);
}

#[test]
fn constants_cannot_grow_without_bound() {
    let mut doubling =
        "%t0 = OpTypeStruct %i8\n%byte = OpConstant %i8 1\n%c0 = OpConstantComposite %t0 %byte\n".to_owned();
    let mut chain = "%s0 = OpSpecConstant %i64 1\n".to_owned();
    for (last, next) in (0..30).zip(1..) {
        doubling += &format!("%t{next} = OpTypeStruct %t{last} %t{last}\n");
        doubling += &format!("%c{next} = OpConstantComposite %t{next} %c{last} %c{last}\n");
    }
    assert_refused(&doubling, "%x = OpCopyObject %t30 %c30", "constants expand past the limit");
    chain.extend((0..10_000).map(|last| format!("%s{} = OpSpecConstantOp %i64 IAdd %s{last} %one\n", last + 1)));
    assert_refused(&chain, "%result = OpCopyObject %i64 %s10000", "nested more than 64 deep");
}

#[test]
fn constant_variables_have_a_limit_though_they_are_null() {
    let constant = "%many = OpConstant %i64 0xc000000
        %row = OpTypeArray %i64 %many
        %to_row = OpTypePointer UniformConstant %row
        %null = OpConstantNull %row
        %table = OpVariable %to_row UniformConstant %null";
    let (body, reason) = ("%result = OpConvertPtrToU %i64 %table", "the constant variables are too large");
    assert_refused(constant, body, reason);
    assert_refused(&format!("{constant}\n%count = OpVariable %to_i64 CrossWorkgroup %zero"), NOTHING, reason);
}

#[test]
fn no_changed_word_makes_the_compiler_panic() {
    let declarations = "%pair = OpTypeStruct %f32 %i64
        %half = OpConstant %f32 0.5
        %start = OpConstantComposite %pair %half %one
        %i32x2 = OpTypeVector %i32 2";
    let body = "%lanes = OpBitcast %i32x2 %a
        %lane = OpVectorExtractDynamic %i32 %lanes %b
        OpSwitch %lane %done 1 %other
        %other = OpLabel
        %real = OpConvertSToF %f32 %lane
        %root = OpExtInst %f32 %std sqrt %real
        %changed = OpCompositeInsert %pair %root %start 0
        OpBranch %done
        %done = OpLabel
        %both = OpPhi %pair %start %entry %changed %other
        %result = OpCompositeExtract %i64 %both 1";
    let (session, whole, mut refused) = (session(), module(declarations, body), 0);
    for at in (20..whole.len()).step_by(4) {
        let word = u32::from_le_bytes(*whole[at..].first_chunk().unwrap());
        for changed in [0, u32::MAX, word.wrapping_sub(1), word + 1] {
            let damaged = [&whole[..at], &changed.to_le_bytes(), &whole[at + 4..]].concat();
            if let Err(error) = session.program_of_il(&damaged).and_then(|program| program.build("")) {
                assert!(!error.log.contains("internal"), "with {changed:#x} at {at}: {error}");
                refused += 1;
            }
        }
    }
    assert!(refused > whole.len() / 2, "only {refused} were refused");
}
