//! Runs every operation, on every type and many lane counts, through every emitter, against plain Rust.

mod arithmetic;
mod case;
mod control;
#[cfg(target_os = "linux")]
mod executable_memory;
mod halves;
mod lane_tests;
mod lanes;
mod large;
mod memory;
mod pressure;
mod reference;

use std::io::Write;
use std::sync::Once;

use clc_ir::{AddressSpace, Function, Scalar, Type};
use system::{ARCHITECTURE, Architecture};

use super::{Cranelift, Emitter, MachineCode, Options, X86, assemble, install, listing};
use crate::base::{Backend, Target};

const INTEGERS: [Scalar; 4] = [Scalar::I8, Scalar::I16, Scalar::I32, Scalar::I64];
const FLOATS: [Scalar; 2] = [Scalar::F32, Scalar::F64];
const POINTER: Scalar = Scalar::Ptr(AddressSpace::Global);
const ADDRESS: Type = Type::new(POINTER, 1);
const EVERY_SCALAR: [Scalar; 8] =
    [Scalar::Bool, Scalar::I8, Scalar::I16, Scalar::I32, Scalar::I64, Scalar::F32, Scalar::F64, POINTER];

/// One way to make code.
struct Machine {
    name: &'static str,
    target: Target,
    emitter: Box<dyn Emitter>,
    runs_here: bool,
}

impl Machine {
    /// Every emitter, and Cranelift for aarch64 and for older x86-64 processors. Setting `FERROCL_BACKEND` keeps only the
    /// one of that name.
    fn all() -> Vec<Self> {
        let target = Backend::Cranelift.target();
        let cranelift = |name, emitter: Cranelift, has_fma, runs_here| Self {
            name,
            target: Target { has_fma, ..target },
            emitter: Box::new(emitter),
            runs_here,
        };
        let aarch64 = Cranelift::baseline("aarch64-unknown-linux-gnu").unwrap();
        let mut machines = vec![
            cranelift("cranelift", Cranelift::native().unwrap(), target.has_fma, true),
            cranelift("aarch64", aarch64, true, ARCHITECTURE == Architecture::Aarch64),
        ];
        if ARCHITECTURE == Architecture::X86_64 {
            use cranelift_codegen::isa;
            use cranelift_codegen::settings::Configurable;

            let own = Cranelift::native().unwrap().isa.triple().to_string();
            let mut oldest = Cranelift::baseline(&own).unwrap();
            // So what aarch64 does about atomics is run here too.
            oldest.aligns_atomics = true;
            let mut without_avx = isa::lookup_by_name(&own).unwrap();
            without_avx.enable("nehalem").unwrap();
            machines.push(cranelift("x86_64", oldest, false, true));
            machines.push(cranelift(
                "sse4",
                Cranelift::new(without_avx).unwrap(),
                false,
                system::feature_names().contains(&"sse4.2"),
            ));
        }
        for backend in [Backend::Avx2, Backend::Avx512] {
            let target = Target { has_fma: true, ..backend.target() };
            let emitter = Box::new(X86::new(&target));
            machines.push(Self { name: backend.name(), target, emitter, runs_here: backend.is_available() });
        }
        static TOLD: Once = Once::new();
        TOLD.call_once(|| {
            for machine in machines.iter().filter(|machine| !machine.runs_here) {
                skip(&format!("{} code is made and checked, but this processor cannot run it", machine.name));
            }
        });
        if let Ok(only) = std::env::var("FERROCL_BACKEND") {
            machines.retain(|machine| machine.name == only || (only == "scalar" && machine.name == "cranelift"));
        }
        assert!(!machines.is_empty(), "FERROCL_BACKEND names no emitter");
        machines
    }

    /// Gives the code if it can run here.
    fn compile(&self, functions: &[Function]) -> Option<MachineCode> {
        let image = assemble(functions, &self.target, &*self.emitter);
        let image = image.unwrap_or_else(|error| panic!("{}: {}\n{}", self.name, error.0, functions[0]));
        if matches!(self.target.backend, Backend::Avx2 | Backend::Avx512) {
            let listing = listing::disassemble(&image.bytes, &image.functions, true);
            assert!(!listing.contains("(bad)"), "{}: an instruction does not decode\n{listing}", self.name);
        }
        self.runs_here.then(|| install(image, Options::default()).unwrap())
    }
}

/// Says what is not run, past the test harness, which would hide it.
fn skip(reason: &str) {
    writeln!(std::io::stderr(), "skipped: {reason}").unwrap();
}

/// Calls the first function, which must take one address and touch only memory that the caller owns.
fn call(code: &MachineCode, address: *mut u8) {
    // SAFETY: the code is a C function of one address, and the tests give it the memory that it uses.
    unsafe { std::mem::transmute::<*const u8, extern "C" fn(*mut u8)>(code.entry())(address) }
}

/// SplitMix64.
struct Random(u64);

impl Random {
    /// `FERROCL_TEST_SEED` gives other functions, operands and inputs.
    fn from_environment() -> Self {
        Self(std::env::var("FERROCL_TEST_SEED").map_or(0, |seed| seed.parse().unwrap()))
    }

    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    fn below(&mut self, limit: u64) -> u64 {
        self.next() % limit
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as u64) as usize]
    }

    /// A lane's bits, often at an edge.
    fn lane(&mut self, scalar: Scalar) -> u64 {
        let width = u64::from(scalar.bits());
        if !scalar.is_float() {
            let number = match self.below(5) {
                0 => self.below(5).wrapping_sub(2),
                1 => (1u64 << (width - 1)).wrapping_sub(self.below(2)),
                2 => (1u64 << self.below(width)).wrapping_add(self.below(3)).wrapping_sub(1),
                3 => self.next() >> self.below(64),
                _ => self.next(),
            };
            return number & scalar.all_ones();
        }
        let magnitude = match self.below(6) {
            0 => self.pick(&[0.0, 0.5, 1.0, f64::INFINITY, f64::NAN, 1e-40, 1e-310]),
            1 => self.below(16) as f64 / 2.0,
            2 => 2f64.powi(self.pick(&[7, 8, 15, 16, 23, 31, 32, 52, 63, 64])) - self.below(3) as f64 / 2.0,
            3 | 4 => (self.next() >> self.below(64)) as f64 / self.pick(&[1.0, 3.0]),
            _ => return self.next() & scalar.all_ones(),
        };
        reference::float_bits(scalar, if self.below(3) == 0 { -magnitude } else { magnitude })
    }
}
