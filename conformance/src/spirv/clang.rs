//! OpenCL C to SPIR-V, by the programs that `CLANG` and `LLVM_SPIRV` name.

use std::process::Command;

use crate::Scratch;

/// What lets `llvm-spirv` take all that LLVM's optimiser makes.
const EXTENSIONS: &str = "--spirv-ext=+SPV_INTEL_arbitrary_precision_integers,+SPV_INTEL_vector_compute,\
    +SPV_KHR_bit_instructions,+SPV_KHR_expect_assume,+SPV_INTEL_subgroups,+SPV_EXT_shader_atomic_float_add";

/// `options` are clang's. An error is what either program printed.
pub fn compile(source: &str, options: &str) -> Result<Vec<u8>, String> {
    let scratch = Scratch::new().map_err(|error| error.to_string())?;
    let run = |variable, default: &str, arguments: &str| {
        let program = std::env::var(variable).unwrap_or_else(|_| default.into());
        let done = Command::new(&program).args(arguments.split_whitespace()).current_dir(scratch.path()).output();
        let done = done.unwrap_or_else(|error| panic!("cannot run {program}: {error}"));
        if done.status.success() {
            Ok(())
        } else {
            Err(format!("{program}: {}", String::from_utf8_lossy(&done.stderr)))
        }
    };
    std::fs::write(scratch.path().join("kernel.cl"), source).map_err(|error| error.to_string())?;
    let arguments =
        format!("-c -target spir64 -Xclang -no-opaque-pointers -emit-llvm {options} kernel.cl -o kernel.bc");
    run("CLANG", "clang-15", &arguments)?;
    run("LLVM_SPIRV", "llvm-spirv-15", &format!("{EXTENSIONS} kernel.bc -o kernel.spv"))?;
    std::fs::read(scratch.path().join("kernel.spv")).map_err(|error| error.to_string())
}
