//! A generated program, written step by step together with what each step does to each work-item.

use ferrocl_conformance::{Grid, Session};

use super::Checked;
use super::shapes::Shape;

pub const GROUP: u32 = 64;
pub const ITEMS: u32 = 2 * GROUP;
/// The kernel's argument `n`.
pub const N: u32 = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Plain,
    Checked,
    Unoptimised,
}

impl Mode {
    pub fn name(self) -> &'static str {
        match self {
            Self::Plain => "kernel",
            Self::Checked => "checked",
            Self::Unoptimised => "unoptimised",
        }
    }
}

/// The kernel's variables of the same names.
#[derive(Clone, Copy)]
pub struct Item {
    pub g: u32,
    pub x: u32,
    pub y: u32,
}

impl Item {
    /// `in[g + offset]`, where the offset is at most the size.
    pub fn input(self, offset: u32) -> u32 {
        input(self.g + offset)
    }
}

fn input(at: u32) -> u32 {
    (at + 1).wrapping_mul(2_654_435_761) >> 7
}

/// `value * 3 + term`, which loses no bit of either.
pub fn mix(value: u32, term: u32) -> u32 {
    value.wrapping_mul(3).wrapping_add(term)
}

pub struct Generated {
    /// What comes before the kernel `run`, until that is added.
    pub source: String,
    body: String,
    pub items: Vec<Item>,
    /// What `out` holds afterwards. Its first `ITEMS` elements get `x + y`.
    pub expected: Vec<u32>,
    /// Kernels that are launched after `run`, each with `out` alone.
    later_kernels: Vec<String>,
    size: u32,
}

impl Generated {
    pub fn new(shape: Shape, size: u32) -> Self {
        let mut generated = Self {
            source: String::new(),
            body: String::new(),
            items: (0..ITEMS).map(|g| Item { g, x: input(g), y: g }).collect(),
            expected: vec![0; ITEMS as usize],
            later_kernels: Vec::new(),
            size,
        };
        shape(&mut generated, size);
        generated.source += &format!(
            "kernel void run(global uint *out, global const uint *in, uint n) {{\n\
             uint g = get_global_id(0), l = get_local_id(0), x = in[g], y = g;\n{}out[g] = x + y;\n}}\n",
            std::mem::take(&mut generated.body)
        );
        for item in &generated.items {
            let result = &mut generated.expected[item.g as usize];
            *result = result.wrapping_add(item.x).wrapping_add(item.y);
        }
        generated
    }

    /// Adds a line before the kernel.
    pub fn define(&mut self, text: impl AsRef<str>) {
        self.source.extend([text.as_ref(), "\n"]);
    }

    /// Adds a line to the kernel.
    pub fn line(&mut self, text: impl AsRef<str>) {
        self.body.extend([text.as_ref(), "\n"]);
    }

    pub fn effect(&mut self, effect: impl FnMut(&mut Item)) {
        self.items.iter_mut().for_each(effect);
    }

    pub fn step(&mut self, text: impl AsRef<str>, effect: impl FnMut(&mut Item)) {
        self.line(text);
        self.effect(effect);
    }

    /// Adds a kernel that adds a term to `out[g]`.
    pub fn later_kernel(&mut self, term: &str, value: impl Fn(u32) -> u32) {
        let name = format!("later{}", self.later_kernels.len());
        self.define(format!("kernel void {name}(global uint *out) {{ uint g = get_global_id(0); out[g] += {term}; }}"));
        self.later_kernels.push(name);
        (0..ITEMS).zip(&mut self.expected).for_each(|(g, result)| *result = result.wrapping_add(value(g)));
    }

    /// Builds and launches the program, and compares its results.
    pub fn check(&self, session: &Session, mode: Mode) -> Checked {
        let program = session.build(&self.source, if mode == Mode::Unoptimised { "-cl-opt-disable" } else { "" })?;
        let inputs = session.buffer(&(0..ITEMS + self.size).map(input).collect::<Vec<_>>())?;
        let out = session.zeroed::<u32>(self.expected.len())?;
        let grid = Grid::from(ITEMS as usize).group(&[GROUP as usize]);
        session.run(&program.kernel("run")?, grid, &[&out, &inputs, &N])?;
        for name in &self.later_kernels {
            session.run(&program.kernel(name)?, grid, &[&out])?;
        }
        let results = session.read(&out)?;
        match results.iter().zip(&self.expected).position(|(result, expected)| result != expected) {
            Some(at) => Err(format!("WRONG: out[{at}] is {}, not {}", results[at], self.expected[at]).into()),
            None => Ok(()),
        }
    }
}

#[test]
fn a_wrong_result_is_found() {
    let generated = Generated::new(|kernel, _| kernel.line("x += g == 77;"), 1);
    let error = generated.check(&ferrocl_conformance::session(), Mode::Plain).unwrap_err();
    assert!(error.to_string().starts_with("WRONG: out[77]"), "{error}");
}
