//! The built-in functions, apart from images and `printf`.

mod accuracy;
mod conversions;
mod groups;
mod integers;
mod known_answers;

use ferrocl_conformance::prelude::*;

/// An integer type of OpenCL C.
#[derive(Clone, Copy)]
struct Integer {
    name: &'static str,
    bits: u32,
    signed: bool,
}

const INTEGERS: [Integer; 8] = [
    Integer { name: "char", bits: 8, signed: true },
    Integer { name: "uchar", bits: 8, signed: false },
    Integer { name: "short", bits: 16, signed: true },
    Integer { name: "ushort", bits: 16, signed: false },
    Integer { name: "int", bits: 32, signed: true },
    Integer { name: "uint", bits: 32, signed: false },
    Integer { name: "long", bits: 64, signed: true },
    Integer { name: "ulong", bits: 64, signed: false },
];

impl Integer {
    fn least(self) -> i128 {
        if self.signed { -(1 << (self.bits - 1)) } else { 0 }
    }

    fn saturate(self, value: i128) -> i128 {
        value.clamp(self.least(), self.least() + (1 << self.bits) - 1)
    }

    fn wrap(self, value: i128) -> i128 {
        (value - self.least()).rem_euclid(1 << self.bits) + self.least()
    }

    /// A limit, a power of two, one of their neighbours, or any value of any size.
    fn any(self, random: &mut Random) -> i128 {
        let nudge = random.below(5) as i128 - 2;
        self.wrap(match random.below(4) {
            0 => self.least() + nudge,
            1 => (1 << random.below(self.bits as usize + 1)) + nudge,
            2 => i128::from(random.bits() as i64 >> random.below(64)),
            _ => random.bits().into(),
        })
    }
}

/// Evaluates each expression for each input. `prelude` declares variables from `in`, which points to the input's words.
fn evaluate<const WORDS: usize>(prelude: &str, expressions: &[String], inputs: &[[u64; WORDS]]) -> Vec<Vec<u64>> {
    let count = expressions.len();
    let stores: String = expressions.iter().enumerate().map(|(n, text)| format!("out[{n}] = {text};\n")).collect();
    let source = format!(
        "#pragma OPENCL EXTENSION cl_khr_fp64 : enable
        kernel void evaluate(global const ulong *in, global ulong *out) {{
            in += get_global_id(0) * {WORDS}, out += get_global_id(0) * {count};
            {prelude}
            {stores}
        }}"
    );
    let session = session();
    let kernel = session.kernel(&source, "evaluate").unwrap();
    let (input, output) = (session.buffer(inputs).unwrap(), session.zeroed::<u64>(inputs.len() * count).unwrap());
    session.run(&kernel, inputs.len(), &[&input, &output]).unwrap();
    session.read(&output).unwrap().chunks(count).map(<[u64]>::to_vec).collect()
}
