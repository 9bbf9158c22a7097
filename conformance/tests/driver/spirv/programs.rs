//! Programs of modules: specialising, linking, binaries, and kernels that are translated late.

use std::ffi::{CStr, c_char};

use super::*;

const STEP: &str = "OpDecorate %step SpecId 7\n%step = OpSpecConstant %i64 5";
const ADD_STEP: &str = "%result = OpIAdd %i64 %a %step";

fn specialise<T>(program: &Program, number: u32, value: T) -> cl_int {
    cl!(clSetProgramSpecializationConstant(program.raw(), number, size_of::<T>(), (&raw const value).cast()))
}

#[test]
fn a_binary_keeps_its_specialisation() -> Result<()> {
    let (session, module) = (session(), module(STEP, ADD_STEP));
    let program = session.program_of_il(&module)?;
    assert_eq!(specialise(&program, 8, 1i64), CL_INVALID_SPEC_ID);
    assert_eq!(specialise(&program, 7, 1i32), CL_INVALID_VALUE);
    let program = program.build("")?;
    assert_eq!(launch(&session, &program.kernel("run")?, 1, 0)?, 6);
    assert_eq!(specialise(&program, 7, -1i64 << 40), CL_SUCCESS);
    let program = program.build("")?;
    assert_eq!(info!(Vec<u8>, clGetProgramInfo(program.raw(), CL_PROGRAM_IL)), Ok(module));
    let again = session.build_binary(&program.binary()?, "")?;
    assert_eq!(launch(&session, &again.kernel("run")?, 1, 0)?, 1 - (1 << 40));
    assert_eq!(specialise(&again, 7, 1i64), CL_INVALID_PROGRAM);
    Ok(())
}

#[test]
fn a_stored_binary_of_a_module_loads() -> Result<()> {
    let session = session();
    let program = session.build_binary(include_bytes!("../../../../clc-frontend/fixtures/module-v2.bin"), "")?;
    assert_eq!(launch(&session, &program.kernel("run")?, 1, 0)?, 1 - (1 << 40));
    Ok(())
}

#[test]
fn a_constructor_runs_once_whether_or_not_the_application_launches_it() -> Result<()> {
    let declarations = "OpEntryPoint Kernel %set_up \"set_up\"
        OpExecutionMode %set_up Initializer
        %nullary = OpTypeFunction %void
        %count = OpVariable %to_i64 CrossWorkgroup %one
        %set_up = OpFunction %void None %nullary
        %start = OpLabel
        %old = OpLoad %i64 %count
        %new = OpIAdd %i64 %old %old
        OpStore %count %new
        OpReturn
        OpFunctionEnd";
    let (session, module) = (session(), module(declarations, "%result = OpLoad %i64 %count"));
    for is_launched in [false, true] {
        let program = session.program_of_il(&module)?.build("")?;
        assert_eq!(info!(u32, clGetProgramInfo(program.raw(), CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT)), Ok(CL_TRUE));
        let set_up = program.kernel("set_up")?;
        if is_launched {
            session.launch(&set_up, 1)?;
        }
        for _ in 0..2 {
            assert_eq!(launch(&session, &program.kernel("run")?, 0, 0)?, 2);
        }
    }
    Ok(())
}

#[test]
fn the_application_reads_and_writes_a_variable_as_far_as_the_module_allows() -> Result<()> {
    type Copy = unsafe extern "C" fn(
        cl_command_queue,
        cl_program,
        *const c_char,
        u32,
        usize,
        usize,
        *mut i64,
        u32,
        usize,
        usize,
    ) -> cl_int;
    // The numbers are those of the draft's capability and decoration, and of the final one.
    let declarations = "OpCapability 6146
        OpDecorate %open 6147 2 \"open\"
        OpDecorate %open LinkageAttributes \"exported\" Export
        OpDecorate %shown 6188 1 \"shown\"
        %open = OpVariable %to_i64 CrossWorkgroup
        %shown = OpVariable %to_i64 CrossWorkgroup %one";
    let (session, body) = (session(), "%result = OpLoad %i64 %open\nOpStore %open %a");
    let program = session.program_of_il(&module(declarations, body))?.build("")?;
    let copy = |call, name: &CStr, offset, mut value| {
        // SAFETY: the extension gives both calls this type, and the copy of one value is over when it returns.
        let status = unsafe {
            let call = std::mem::transmute::<*mut std::ffi::c_void, Copy>(platform().extension_function(call));
            call(session.queue(), program.raw(), name.as_ptr(), CL_TRUE, 8, offset, &raw mut value, 0, 0, 0)
        };
        (status, value)
    };
    let (read, write) = (c"clEnqueueReadGlobalVariableINTEL", c"clEnqueueWriteGlobalVariableINTEL");
    assert_eq!(copy(write, c"open", 0, 5).0, CL_SUCCESS);
    assert_eq!(launch(&session, &program.kernel("run")?, 9, 0)?, 5);
    assert_eq!([c"open", c"exported", c"shown"].map(|name| copy(read, name, 0, 0)), [(0, 9), (0, 9), (0, 1)]);
    let refused = [copy(write, c"shown", 0, 0), copy(read, c"other", 0, 0), copy(read, c"open", 1, 0)];
    assert_eq!(refused.map(|(status, _)| status), [CL_INVALID_OPERATION, CL_INVALID_ARG_VALUE, CL_INVALID_VALUE]);
    Ok(())
}

#[test]
fn a_module_may_have_either_byte_order() -> Result<()> {
    let (session, mut module) = (session(), module(STEP, ADD_STEP));
    module.chunks_mut(4).for_each(<[u8]>::reverse);
    assert_eq!(launch(&session, &session.program_of_il(&module)?.build("")?.kernel("run")?, 2, 0)?, 7);
    Ok(())
}

#[test]
fn a_module_and_a_source_use_each_other() -> Result<()> {
    let declarations = "OpDecorate %triple LinkageAttributes \"triple\" Export
        OpDecorate %base LinkageAttributes \"base\" Export
        OpDecorate %in_source LinkageAttributes \"in_source\" Import
        OpDecorate %factor LinkageAttributes \"factor\" Import
        OpDecorate %p FuncParamAttr ByVal
        %boxed = OpTypeStruct %i64
        %own_box = OpTypePointer Function %boxed
        %own_i64 = OpTypePointer Function %i64
        %unboxing = OpTypeFunction %i64 %own_box
        %unary = OpTypeFunction %i64 %i64
        %hundred = OpConstant %i64 100
        %base = OpVariable %to_i64 CrossWorkgroup %hundred
        %factor = OpVariable %to_i64 CrossWorkgroup
        %in_source = OpFunction %i64 None %unboxing
        %p = OpFunctionParameter %own_box
        OpFunctionEnd
        %triple = OpFunction %i64 None %unary
        %q = OpFunctionParameter %i64
        %start = OpLabel
        %three = OpLoad %i64 %factor
        %tripled = OpIMul %i64 %q %three
        OpReturnValue %tripled
        OpFunctionEnd";
    let body = "%box = OpVariable %own_box Function
        %inside = OpBitcast %own_i64 %box
        OpStore %inside %a
        %sum = OpFunctionCall %i64 %in_source %box
        %unchanged = OpLoad %i64 %inside
        %result = OpISub %i64 %sum %unchanged";
    let session = session();
    let module = session.program_of_il(&module(declarations, body))?;
    let source = c"global long factor = 3; extern global long base; long triple(long); typedef struct { long x; } Box;
        long in_source(Box box) { box.x = triple(box.x); return box.x + base; }";
    let source = create!(clCreateProgramWithSource(session.context(), 1, &mut source.as_ptr(), null())).unwrap();
    let source = owned!(source, clReleaseProgram);
    let inputs = [module.raw(), source.raw()];
    for input in inputs {
        ok!(clCompileProgram(input, 0, null(), c"-cl-std=CL3.0".as_ptr(), 0, null(), null_mut(), None, null_mut()));
    }
    let linked = create!(clLinkProgram(session.context(), 0, null(), null(), 2, inputs.as_ptr(), None, null_mut()));
    let linked = owned!(linked.unwrap(), clReleaseProgram);
    let mut binary = vec![0; info!(usize, clGetProgramInfo(linked.raw(), CL_PROGRAM_BINARY_SIZES)).unwrap()];
    let mut list = [binary.as_mut_ptr()];
    ok!(clGetProgramInfo(linked.raw(), CL_PROGRAM_BINARIES, size_of_val(&list), list.as_mut_ptr().cast(), null_mut()));
    assert_eq!(launch(&session, &session.build_binary(&binary, "")?.kernel("run")?, 4, 0)?, 108);
    Ok(())
}

#[test]
fn the_kernels_of_a_large_module_share_its_variables_and_fail_alone() -> Result<()> {
    let add = "%old = OpLoad %i64 %total\n%result = OpIAdd %i64 %old %a\nOpStore %total %result";
    let names = Vec::from_iter((0..1000).map(|number| format!("k{number}")));
    let entries = String::from_iter(names.iter().map(|name| format!("OpEntryPoint Kernel %{name} \"{name}\"\n")));
    let body = |name: &String| kernel(name, if name == "k5" { "%result = OpDPdx %i64 %a" } else { add });
    let kernels = String::from_iter(names.iter().map(body));
    let text = format!("{HEADER}\n{entries}{TYPES}\n%total = OpVariable %to_i64 CrossWorkgroup %one\n{kernels}");
    let session = session();
    let program = session.program_of_il(&assemble(&text))?.build("")?;
    assert_eq!(info!(usize, clGetProgramInfo(program.raw(), CL_PROGRAM_NUM_KERNELS)), Ok(1000));
    assert_eq!(program.log()?, "");
    assert_eq!(launch(&session, &program.kernel("k999")?, 10, 0)?, 11);
    assert_eq!(program.kernel("k5").err().map(|error| error.code), Some(CL_INVALID_PROGRAM_EXECUTABLE));
    assert!(program.log()?.contains("OpDPdx"), "{}", program.log()?);
    assert_eq!(launch(&session, &program.kernel("k0")?, 100, 0)?, 111);
    Ok(())
}

#[test]
fn a_line_of_debugging_information_may_name_its_file_directly() {
    let child = in_child(&[("FERROCL_CHECK", "1")], || {
        let declarations = "%notes = OpExtInstImport \"NonSemantic.Shader.DebugInfo.200\"
            %file = OpString \"demo.cpp\"
            %line = OpConstant %i32 12";
        let body = "%note = OpExtInst %void %notes 103 %file %line %line %line %line
            %place = OpPtrAccessChain %to_i64 %out %a
            %result = OpLoad %i64 %place";
        let session = session();
        let program = session.program_of_il(&module(declarations, body)).unwrap().build("").unwrap();
        let _ = launch(&session, &program.kernel("run").unwrap(), 3, 0);
    });
    let report = child.passed().stderr;
    assert!(report.contains("demo.cpp:12"), "{report}");
}

#[test]
fn a_report_has_the_line_and_the_demangled_name() {
    const NAME: &str = "_ZTSN4demo5shiftIiEE";
    let child = in_child(&[("FERROCL_CHECK", "1")], || {
        let body = "OpLine %file 12 3\n%place = OpPtrAccessChain %to_i64 %out %a\n%result = OpLoad %i64 %place";
        let entry = format!("OpEntryPoint Kernel %run \"{NAME}\"\n%file = OpString \"demo.cpp\"");
        let (session, text) = (session(), format!("{HEADER}\n{entry}\n{TYPES}\n{}", kernel("run", body)));
        let kernel = session.program_of_il(&assemble(&text)).unwrap().build("").unwrap().kernel(NAME).unwrap();
        assert_eq!(info!(String, clGetKernelInfo(kernel.raw(), CL_KERNEL_FUNCTION_NAME)).unwrap(), NAME);
        let _ = launch(&session, &kernel, 3, 0);
    });
    let report = child.passed().stderr;
    assert!(report.contains("demo.cpp:12") && report.contains("demo::shift<int>"), "{report}");
}
