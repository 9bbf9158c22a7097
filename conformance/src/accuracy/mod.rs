//! Measures the error of the maths built-ins against an oracle that shares nothing with them.

mod functions;
mod inputs;
mod real;

use std::fmt;

use ferrocl_client::{Kernel, Result, Session};

pub use functions::{FUNCTIONS, Function};
pub use real::Real;

/// How many inputs of a sweep go to the device at a time: few enough to stay in the cache.
const SWEEP_BATCH: usize = 1 << 16;

/// The worst error seen, in units in the last place, and the inputs that gave it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Worst {
    pub ulps: f64,
    pub x: f64,
    pub y: f64,
    pub result: f64,
    pub expected: f64,
}

impl Worst {
    fn note<T: Real>(&mut self, function: &Function, x: T, y: T, result: T) {
        let (x, y) = (x.into(), y.into());
        let expected = (function.oracle)(x, y);
        let ulps = result.ulps_from(if function.bound == 0.0 { T::nearest(expected).into() } else { expected });
        if ulps > self.ulps {
            *self = Self { ulps, x, y, result: result.into(), expected };
        }
    }

    pub fn or_worse(self, other: Self) -> Self {
        if other.ulps > self.ulps { other } else { self }
    }
}

impl fmt::Display for Worst {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { ulps, x, y, result, expected } = self;
        write!(out, "{ulps:.2} ulp at x = {x:e}, y = {y:e}: {result:e} for {expected:e}")
    }
}

/// A kernel that applies one function, in one type, to arrays.
pub struct Probe<'a, T> {
    session: &'a Session,
    function: &'a Function,
    kernel: Kernel,
    lanes: usize,
    element: std::marker::PhantomData<T>,
}

impl<'a, T: Real> Probe<'a, T> {
    /// `lanes` is the vector width of the call.
    pub fn new(session: &'a Session, function: &'a Function, lanes: usize) -> Result<Self> {
        let (scalar, call) = (T::NAME, function.call());
        let width = if lanes == 1 { String::new() } else { lanes.to_string() };
        let source = format!(
            "#pragma OPENCL EXTENSION cl_khr_fp64 : enable
            #define vload(i, p) p[i]
            #define vstore(value, i, p) p[i] = value
            kernel void probe(global const {scalar} *xs, global const {scalar} *ys, global {scalar} *results) {{
                size_t i = get_global_id(0);
                {scalar}{width} x = vload{width}(i, xs), y = vload{width}(i, ys), other;
                int{width} n = convert_int{width}_sat(y), count;
                vstore{width}(({call}), i, results);
            }}"
        );
        Ok(Self { session, function, kernel: session.kernel(&source, "probe")?, lanes, element: Default::default() })
    }

    /// Tries the special values, and at least `count` random inputs that the seed decides.
    pub fn sample(&self, seed: u64, count: usize) -> Result<Worst> {
        let (xs, ys) = inputs::sample::<T>(self.function, seed, count);
        let session = self.session;
        let (x_buffer, y_buffer, results) = (session.buffer(&xs)?, session.buffer(&ys)?, session.zeroed(xs.len())?);
        session.run(&self.kernel, xs.len() / self.lanes, &[&x_buffer, &y_buffer, &results])?;
        let mut worst = Worst::default();
        for ((&x, &y), result) in xs.iter().zip(&ys).zip(session.read(&results)?) {
            worst.note(self.function, x, y, result);
        }
        Ok(worst)
    }
}

impl Probe<'_, f32> {
    /// Tries part number `part` of `parts` of all 2^32 values of a single argument.
    pub fn sweep(&self, part: usize, parts: usize) -> Result<Worst> {
        let (session, function) = (self.session, self.function);
        let (arguments, results) = (session.zeroed::<f32>(SWEEP_BATCH)?, session.zeroed::<f32>(SWEEP_BATCH)?);
        let mut worst = Worst::default();
        for first in (0..=u32::MAX).step_by(SWEEP_BATCH).skip(part).step_by(parts) {
            let xs: Vec<_> = (0..SWEEP_BATCH as u32).map(|offset| f32::from_bits(first + offset)).collect();
            session.write(&arguments, &xs)?;
            session.run(&self.kernel, SWEEP_BATCH / self.lanes, &[&arguments, &arguments, &results])?;
            for (&x, result) in xs.iter().zip(session.read(&results)?) {
                if !function.rounded.is_some_and(|rounded| is_surely_within(worst.ulps, result, rounded(x))) {
                    worst.note(function, x, 0.0, result);
                }
            }
        }
        Ok(worst)
    }
}

/// Spares the slower oracle: a result `n` floats from the correctly rounded one is at most `n + 1/2` ulp out, as long
/// as the two have the same sign and exponent.
fn is_surely_within(ulps: f64, result: f32, rounded: f32) -> bool {
    let (ours, theirs) = (result.to_bits(), rounded.to_bits());
    let is_near = (ours ^ theirs) >> 23 == 0 && f64::from(ours.abs_diff(theirs)) + 0.5 <= ulps;
    let starts_binade = theirs << 9 == 0;
    (is_near && (ours == theirs || !starts_binade)) || (result.is_nan() && rounded.is_nan())
}
