//! What optimisers leave in modules, and the instructions that compilers of OpenCL C rarely make.

use super::*;

#[test]
fn odd_integers_wrap_and_keep_their_signs() {
    let narrow = |operation: &str, pairs| {
        let body = format!(
            "%x = OpUConvert %i5 %a
            %y = OpUConvert %i5 %b
            %z = {operation} %x %y
            %result = OpSConvert %i64 %z"
        );
        results("%i5 = OpTypeInt 5 0", &body, pairs)
    };
    assert_eq!(narrow("OpIAdd %i5", [(15, 1), (-1, 35)]), [-16, 2]);
    assert_eq!(narrow("OpSDiv %i5", [(-9, 2), (9, -3)]), [-4, -3]);
    assert_eq!(narrow("OpUDiv %i5", [(-9, 2), (9, -3)]), [11, 0]);
    assert_eq!(narrow("OpSMod %i5", [(-9, 4), (9, -4)]), [3, -3]);
    assert_eq!(narrow("OpShiftRightArithmetic %i5", [(-16, 2), (12, 2)]), [-4, 3]);
    assert_eq!(narrow("OpExtInst %i5 %std s_min", [(-1, 3), (4, 3)]), [-1, 3]);
}

#[test]
fn an_odd_integer_touches_only_its_own_bytes() {
    let declarations = "%i24 = OpTypeInt 24 0
        %to_i24 = OpTypePointer CrossWorkgroup %i24";
    let body = "OpStore %out %a
        %start = OpBitcast %to_i24 %out
        %old = OpLoad %i24 %start
        %step = OpUConvert %i24 %b
        %new = OpIAdd %i24 %old %step
        OpStore %start %new
        %result = OpLoad %i64 %out";
    assert_eq!(results(declarations, body, [(0x1122_3344_55ff_ffff, 0x1_0003)]), [0x1122_3344_5501_0002]);
}

#[test]
fn truths_of_a_vector_become_bits() {
    let declarations = "%i8x8 = OpTypeVector %i8 8
        %boolx8 = OpTypeVector %bool 8";
    let body = "%x = OpBitcast %i8x8 %a
        %y = OpBitcast %i8x8 %b
        %less = OpSLessThan %boolx8 %x %y
        %bits = OpBitcast %i8 %less
        %result = OpUConvert %i64 %bits";
    assert_eq!(results(declarations, body, [(0x00ff_0000_0300_0001, 0x0100_0000_0200_0002)]), [0b1100_0001]);
}

#[test]
fn a_vector_may_have_five_lanes() {
    let body = "%whole = OpCompositeConstruct %i64x5 %a %one %zero %a %one
        %changed = OpVectorInsertDynamic %i64x5 %whole %b %b
        %sizes = OpExtInst %i64x5 %std s_abs %changed
        %turned = OpVectorShuffle %i64x5 %sizes %whole 4 3 2 1 5
        %result = OpVectorExtractDynamic %i64 %turned %b";
    assert_eq!(results("%i64x5 = OpTypeVector %i64 5", body, [(-7, 1), (-7, 2), (-7, 4)]), [7, 2, -7]);
}

#[test]
fn vectors_of_any_length_keep_their_padding_in_memory() -> Result<()> {
    const ITEMS: usize = 70;
    let session = session();
    for lanes in [1usize, 3, 5, 6, 12, 32, 64] {
        let declarations = format!(
            "OpDecorate %ids BuiltIn GlobalLinearId
            %input = OpTypePointer Input %i64
            %ids = OpVariable %input Input
            %row = OpTypeVector %i8 {lanes}
            %truths = OpTypeVector %bool {lanes}
            %to_row = OpTypePointer CrossWorkgroup %row"
        );
        let body = "%result = OpLoad %i64 %out
            %id = OpLoad %i64 %ids
            %rows = OpBitcast %to_row %out
            %place = OpPtrAccessChain %to_row %rows %id
            %x = OpLoad %row %place
            %square = OpIMul %row %x %x
            %has_shrunk = OpULessThan %truths %square %x
            %y = OpSelect %row %has_shrunk %square %x
            OpStore %place %y";
        // Only zeros, which stay as they are, lie where every work-item stores its result.
        let stride = lanes.next_power_of_two();
        let before = Vec::from_iter((0..ITEMS * stride).map(|at| if at < 8 { 0 } else { (at * 37) as u8 }));
        let changed = |(at, &x): (usize, &u8)| if at % stride < lanes { x.wrapping_mul(x).min(x) } else { x };
        for options in ["", "-cl-opt-disable"] {
            let program = session.program_of_il(&module(&declarations, body))?.build(options)?;
            let rows = session.buffer(&before)?;
            session.run(&program.kernel("run")?, ITEMS, &[&rows, &0i64, &0i64])?;
            assert_eq!(session.read(&rows)?, Vec::from_iter(before.iter().enumerate().map(changed)), "{lanes} lanes");
        }
    }
    Ok(())
}

#[test]
fn aggregates_change_places_in_a_loop() {
    let declarations = "%pair = OpTypeStruct %i8 %i64
        %blank = OpConstantNull %pair
        %thousand = OpConstant %i64 1000";
    let body = "%first = OpCompositeInsert %pair %a %blank 1
        OpBranch %loop
        %loop = OpLabel
        %x = OpPhi %pair %first %entry %y %loop
        %y = OpPhi %pair %blank %entry %x %loop
        %count = OpPhi %i64 %zero %entry %next %loop
        %next = OpIAdd %i64 %count %one
        %more = OpULessThan %bool %count %b
        OpBranchConditional %more %loop %done
        %done = OpLabel
        %high = OpCompositeExtract %i64 %x 1
        %low = OpCompositeExtract %i64 %y 1
        %raised = OpIMul %i64 %high %thousand
        %result = OpIAdd %i64 %raised %low";
    assert_eq!(results(declarations, body, [(5, 0), (5, 1), (5, 6), (5, 7)]), [5000, 5, 5000, 5]);
}

#[test]
fn a_loop_may_have_two_entries_and_its_blocks_any_order() {
    let body = "OpSwitch %a %done 1 0 %add 0 1 %double
        %done = OpLabel
        %result = OpPhi %i64 %zero %entry %doubled %double
        OpBranch %end
        %double = OpLabel
        %y = OpPhi %i64 %b %entry %sum %add
        %doubled = OpIAdd %i64 %y %y
        %more = OpULessThan %bool %doubled %limit
        OpBranchConditional %more %add %done
        %add = OpLabel
        %x = OpPhi %i64 %b %entry %doubled %double
        %sum = OpIAdd %i64 %x %one
        OpBranch %double
        %end = OpLabel";
    assert_eq!(results("%limit = OpConstant %i64 20", body, [(1, 1), (1 << 32, 1), (0, 1)]), [22, 30, 0]);
}

#[test]
fn each_comparison_of_floats_treats_a_nan_as_its_name_says() {
    let pairs = [(1.0, 2.0), (2.0, 2.0), (3.0, 2.0), (f32::NAN, 2.0)];
    let pairs = pairs.map(|(a, b): (f32, f32)| (a.to_bits().into(), b.to_bits().into()));
    for (relation, [less, equal, greater]) in [
        ("Equal", [0, 1, 0]),
        ("NotEqual", [1, 0, 1]),
        ("LessThan", [1, 0, 0]),
        ("LessThanEqual", [1, 1, 0]),
        ("GreaterThan", [0, 0, 1]),
        ("GreaterThanEqual", [0, 1, 1]),
    ] {
        for (kind, unordered) in [("Ord", 0), ("Unord", 1)] {
            let body = format!(
                "%p = OpUConvert %i32 %a
                %q = OpUConvert %i32 %b
                %x = OpBitcast %f32 %p
                %y = OpBitcast %f32 %q
                %holds = OpF{kind}{relation} %bool %x %y
                %result = OpSelect %i64 %holds %one %zero"
            );
            assert_eq!(results("", &body, pairs), [less, equal, greater, unordered], "{kind}{relation}");
        }
    }
}

#[test]
fn a_mangled_name_chooses_the_overload() {
    let declarations = |name| {
        format!(
            "OpDecorate %max LinkageAttributes \"{name}\" Import
            %binary = OpTypeFunction %i64 %i64 %i64
            %max = OpFunction %i64 None %binary
            %p = OpFunctionParameter %i64
            %q = OpFunctionParameter %i64
            OpFunctionEnd"
        )
    };
    let body = "%result = OpFunctionCall %i64 %max %a %b";
    assert_eq!(["_Z3maxll", "_Z3maxmm"].map(|name| results(&declarations(name), body, [(-1, 4)])), [[4], [-1]]);
}

#[test]
fn a_mangled_name_knows_a_pointers_type_better_than_the_module() {
    let declarations = "OpDecorate %increase LinkageAttributes \"_Z8atom_incPU3AS1Vl\" Import
        OpDecorate %narrow LinkageAttributes \"__to_global\" Import
        %to_bytes = OpTypePointer CrossWorkgroup %i8
        %anywhere = OpTypePointer Generic %i64
        %increasing = OpTypeFunction %i64 %to_bytes
        %narrowing = OpTypeFunction %to_bytes %anywhere
        %increase = OpFunction %i64 None %increasing
        %p = OpFunctionParameter %to_bytes
        OpFunctionEnd
        %narrow = OpFunction %to_bytes None %narrowing
        %q = OpFunctionParameter %anywhere
        OpFunctionEnd";
    let body = "OpStore %out %a
        %generic = OpPtrCastToGeneric %anywhere %out
        %bytes = OpFunctionCall %to_bytes %narrow %generic
        %old = OpFunctionCall %i64 %increase %bytes
        %result = OpLoad %i64 %out";
    assert_eq!(results(declarations, body, [(0xffff_ffff, 0)]), [0x1_0000_0000]);
}

#[test]
fn a_constant_address_steps_by_its_own_type() {
    let declarations = "%two = OpConstant %i64 2
        %eight = OpConstant %i64 8
        %row = OpTypeArray %i64 %two
        %to_row = OpTypePointer CrossWorkgroup %row
        %to_bytes = OpTypePointer CrossWorkgroup %i8
        %to_pointer = OpTypePointer CrossWorkgroup %to_bytes
        %numbers = OpConstantComposite %row %one %eight
        %table = OpVariable %to_row CrossWorkgroup %numbers
        %second = OpSpecConstantOp %to_bytes PtrAccessChain %table %eight
        %kept = OpVariable %to_pointer CrossWorkgroup %second";
    let body = "%bytes = OpLoad %to_bytes %kept
        %place = OpBitcast %to_i64 %bytes
        %result = OpLoad %i64 %place";
    assert_eq!(results(declarations, body, [(0, 0)]), [8]);
}

#[test]
fn a_long_constant_goes_on_in_later_instructions() {
    let declarations = "OpCapability LongCompositesINTEL
        %four = OpConstant %i64 4
        %row = OpTypeArray %i64 %four
        %to_row = OpTypePointer CrossWorkgroup %row
        %numbers = OpConstantComposite %row %one %zero
        OpConstantCompositeContinuedINTEL %four
        OpConstantCompositeContinuedINTEL %one
        %table = OpVariable %to_row CrossWorkgroup %numbers";
    let body = "%place = OpAccessChain %to_i64 %table %a\n%result = OpLoad %i64 %place";
    assert_eq!(results(declarations, body, [(0, 0), (2, 0), (3, 0)]), [1, 4, 1]);
}

#[test]
fn constants_are_worked_out_for_types_and_for_memory() {
    let declarations = "%two = OpSpecConstantOp %i64 IAdd %one %one
        %three = OpSpecConstantOp %i64 IAdd %two %one
        %row = OpTypeArray %i64 %three
        %to_row = OpTypePointer CrossWorkgroup %row
        %to_pointer = OpTypePointer CrossWorkgroup %to_i64
        %nine = OpSpecConstantOp %i64 IMul %three %three
        %numbers = OpSpecConstantComposite %row %one %two %nine
        %table = OpVariable %to_row CrossWorkgroup %numbers
        %second = OpSpecConstantOp %to_i64 InBoundsPtrAccessChain %table %zero %one
        %kept = OpVariable %to_pointer CrossWorkgroup %second";
    let body = "%start = OpLoad %to_i64 %kept
        %place = OpPtrAccessChain %to_i64 %start %a
        %result = OpLoad %i64 %place";
    assert_eq!(results(declarations, body, [(-1, 0), (0, 0), (1, 0)]), [1, 2, 9]);
}

#[test]
fn a_generic_pointer_keeps_its_space_through_an_integer() {
    let declarations = "%own_i64 = OpTypePointer Function %i64
        %any_i64 = OpTypePointer Generic %i64";
    let body = "%own = OpVariable %own_i64 Function %one
        OpStore %out %b
        %near = OpPtrCastToGeneric %any_i64 %own
        %far = OpPtrCastToGeneric %any_i64 %out
        %is_near = OpIEqual %bool %a %zero
        %chosen = OpSelect %any_i64 %is_near %near %far
        %number = OpConvertPtrToU %i64 %chosen
        %back = OpConvertUToPtr %any_i64 %number
        %result = OpLoad %i64 %back";
    assert_eq!(results(declarations, body, [(0, 8), (1, 8)]), [1, 8]);
}

#[test]
fn a_built_in_variable_may_be_declared_global() {
    let declarations = "OpDecorate %sizes BuiltIn GlobalSize
        %i64x3 = OpTypeVector %i64 3
        %to_i64x3 = OpTypePointer CrossWorkgroup %i64x3
        %sizes = OpVariable %to_i64x3 CrossWorkgroup";
    let body = "%first = OpBitcast %to_i64 %sizes
        %place = OpInBoundsPtrAccessChain %to_i64 %first %a
        %result = OpLoad %i64 %place";
    assert_eq!(results(declarations, body, [(0, 0), (2, 0)]), [1, 1]);
}

#[test]
fn a_copy_may_have_any_length() {
    let body = "%own = OpVariable %own_i64 Function
        OpStore %own %a
        OpCopyMemorySized %out %own %b
        %result = OpLoad %i64 %out";
    let own = "%own_i64 = OpTypePointer Function %i64";
    assert_eq!(results(own, body, [(-1, 0), (-1, 3), (-1, 8)]), [0, 0xff_ffff, -1]);
}

#[test]
fn bits_are_reversed_under_the_capabilities_of_shaders() {
    let capabilities = "OpCapability Shader\nOpCapability Matrix";
    assert_eq!(results(capabilities, "%result = OpBitReverse %i64 %a", [(1, 0), (-2, 0)]), [i64::MIN, i64::MAX]);
    let one_bit = "%truth = OpIEqual %bool %a %b
        %same = OpBitReverse %bool %truth
        %result = OpSelect %i64 %same %one %zero";
    assert_eq!(results(capabilities, one_bit, [(3, 3), (3, 4)]), [1, 0]);
}

#[test]
fn a_wide_integer_gives_the_first_lanes_of_a_vector() {
    let types = "%i96 = OpTypeInt 96 0\n%i128 = OpTypeInt 128 0
        %pair = OpTypeVector %i64 2\n%three = OpTypeVector %i32 3";
    let cut = "%both = OpCompositeConstruct %pair %a %b\n%whole = OpBitcast %i128 %both\n%cut = OpUConvert %i96 %whole";
    let result = |rest: &str| results(types, &format!("{cut}\n{rest}"), [(-5, 0x7_0000_0009)]);
    let third = "%lanes = OpBitcast %three %cut\n%z = OpCompositeExtract %i32 %lanes 2\n%result = OpUConvert %i64 %z";
    assert_eq!(result(third), [9]);
    assert_eq!(result("%result = OpUConvert %i64 %cut"), [-5]);
    let extended =
        "%more = OpUConvert %i128 %cut\n%two = OpBitcast %pair %more\n%result = OpCompositeExtract %i64 %two 1";
    assert_eq!(result(extended), [9]);
}

#[test]
fn a_vector_holds_pointers() {
    let types = "%own = OpTypePointer Function %i64\n%owns = OpTypeVector %own 2\n%pointers = OpTypeVector %to_i64 2
        %truths = OpTypeVector %bool 2\n%none = OpUndef %pointers\n%no_owns = OpUndef %owns";
    let compared = "%x = OpPtrAccessChain %to_i64 %out %a\n%y = OpPtrAccessChain %to_i64 %out %b
        %xs = OpCompositeInsert %pointers %x %none 1\n%ys = OpCompositeInsert %pointers %y %none 1
        %below = OpULessThan %truths %xs %ys\n%truth = OpCompositeExtract %bool %below 1
        %result = OpSelect %i64 %truth %one %zero";
    assert_eq!(results(types, compared, [(1, 2), (2, 1), (2, 2)]), [1, 0, 0]);
    let chosen = "%x = OpVariable %own Function\n%y = OpVariable %own Function\nOpStore %x %one\nOpStore %y %one
        %first = OpCompositeInsert %owns %x %no_owns 0\n%both = OpVectorInsertDynamic %owns %first %y %one
        %target = OpVectorExtractDynamic %own %both %a\nOpStore %target %b
        %second = OpCompositeExtract %own %both 1\n%result = OpLoad %i64 %second";
    assert_eq!(results(types, chosen, [(0, 7), (1, 7)]), [1, 7]);
}

#[test]
fn wide_operations_give_their_high_parts() {
    let high = |operation: &str, pairs| {
        let body = format!("%both = {operation} %pair %a %b\n%result = OpCompositeExtract %i64 %both 1");
        results("%pair = OpTypeStruct %i64 %i64", &body, pairs)
    };
    assert_eq!(high("OpIAddCarry", [(-1, 1), (-2, 1)]), [1, 0]);
    assert_eq!(high("OpISubBorrow", [(1, 2), (2, 2)]), [1, 0]);
    assert_eq!(high("OpUMulExtended", [(-1, 4), (1 << 62, 8)]), [3, 2]);
    assert_eq!(high("OpSMulExtended", [(-1, 4), (1 << 62, 8)]), [-1, 2]);
}

#[test]
fn packed_bytes_have_dot_products() {
    let dot = |operation: &str| {
        let body = format!("%x = OpUConvert %i32 %a\n%y = OpUConvert %i32 %b\n%result = {operation} %i64 %x %y 0");
        results("", &body, [(0xff00_0002, 0xfe00_0003)])[0]
    };
    assert_eq!(["OpSDot", "OpUDot", "OpSUDot"].map(dot), [2 + 6, 255 * 254 + 6, -254 + 6]);
}
