//! SPIR-V modules. Most are assembled here from text; `compiled` has those that need clang.

mod compiled;
mod damage;
mod instructions;
mod programs;

use ferrocl_conformance::prelude::*;
use ferrocl_conformance::spirv::assemble;

const HEADER: &str = "
    OpCapability Addresses
    OpCapability Kernel
    OpCapability Linkage
    OpCapability Int64
    %std = OpExtInstImport \"OpenCL.std\"
    OpMemoryModel Physical64 OpenCL";

const TYPES: &str = "
    %void = OpTypeVoid
    %bool = OpTypeBool
    %i8 = OpTypeInt 8 0
    %i32 = OpTypeInt 32 0
    %i64 = OpTypeInt 64 0
    %f32 = OpTypeFloat 32
    %to_i64 = OpTypePointer CrossWorkgroup %i64
    %kernel = OpTypeFunction %void %to_i64 %i64 %i64
    %zero = OpConstant %i64 0
    %one = OpConstant %i64 1";

/// A kernel that takes `%a` and `%b`, starts in the block `%entry`, and stores `%result`.
fn kernel(name: &str, body: &str) -> String {
    format!(
        "%{name} = OpFunction %void None %kernel
        %out = OpFunctionParameter %to_i64
        %a = OpFunctionParameter %i64
        %b = OpFunctionParameter %i64
        %entry = OpLabel
        {body}
        OpStore %out %result
        OpReturn
        OpFunctionEnd\n"
    )
}

/// With the kernel `run`. The declarations may be decorations, types, constants, variables and functions.
fn module(declarations: &str, body: &str) -> Vec<u8> {
    assemble(&format!("{HEADER}\nOpEntryPoint Kernel %run \"run\"\n{TYPES}\n{declarations}\n{}", kernel("run", body)))
}

fn launch(session: &Session, kernel: &Kernel, a: i64, b: i64) -> Result<i64> {
    let out = session.zeroed::<i64>(1)?;
    session.run(kernel, 1, &[&out, &a, &b])?;
    Ok(session.read(&out)?[0])
}

/// What the kernel gives for each pair, which must not depend on the optimiser.
#[track_caller]
fn results<const N: usize>(declarations: &str, body: &str, pairs: [(i64, i64); N]) -> [i64; N] {
    let (session, module) = (session(), module(declarations, body));
    let [optimised, plain] = ["", "-cl-opt-disable"].map(|options| {
        let kernel = session.program_of_il(&module).unwrap().build(options).unwrap().kernel("run").unwrap();
        pairs.map(|(a, b)| launch(&session, &kernel, a, b).unwrap())
    });
    assert_eq!(optimised, plain);
    optimised
}
