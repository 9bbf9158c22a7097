//! The maths functions, each with its bound from the specification and its oracle.

use pxfm::*;

use super::{Real, Worst};

/// What a function takes after `x`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Second {
    None,
    /// `y`.
    Real,
    /// `n`.
    Whole,
}

pub struct Function {
    pub name: &'static str,
    /// In ulp. 0 means correctly rounded.
    pub bound: f64,
    pub(super) second: Second,
    /// The OpenCL C that gives the result, where that is not a plain call.
    expression: Option<&'static str>,
    /// Rounded to a double, correctly or very nearly so.
    pub(super) oracle: fn(f64, f64) -> f64,
    /// The correctly rounded float, where that is quicker to get.
    pub(super) rounded: Option<fn(f32) -> f32>,
}

impl Function {
    pub fn takes_one_argument(&self) -> bool {
        self.second == Second::None
    }

    /// An error in a double is measured from a rounded oracle, so the true one may be half an ulp more.
    pub fn allows<T: Real>(&self, worst: Worst) -> bool {
        let doubt = if T::PRECISION == f64::PRECISION && self.bound > 0.0 { 0.5 } else { 0.0 };
        worst.ulps + doubt <= self.bound
    }

    pub(super) fn call(&self) -> String {
        match (self.expression, self.second) {
            (Some(expression), _) => expression.into(),
            (None, Second::None) => format!("{}(x)", self.name),
            (None, Second::Real) => format!("{}(x, y)", self.name),
            (None, Second::Whole) => format!("{}(x, n)", self.name),
        }
    }

    const fn new(name: &'static str, bound: f64, second: Second, oracle: fn(f64, f64) -> f64) -> Self {
        Self { name, bound, second, expression: None, oracle, rounded: None }
    }

    const fn called_as(self, expression: &'static str) -> Self {
        Self { expression: Some(expression), ..self }
    }
}

const fn unary(name: &'static str, bound: f64, oracle: fn(f64, f64) -> f64, rounded: fn(f32) -> f32) -> Function {
    Function { rounded: Some(rounded), ..Function::new(name, bound, Second::None, oracle) }
}

const fn exact(name: &'static str, second: Second, oracle: fn(f64, f64) -> f64) -> Function {
    Function::new(name, 0.0, second, oracle)
}

pub static FUNCTIONS: &[Function] = &[
    unary("acos", 4.0, |x, _| f_acos(x), f_acosf),
    unary("acosh", 4.0, |x, _| f_acosh(x), f_acoshf),
    unary("acospi", 5.0, |x, _| f_acospi(x), f_acospif),
    unary("asin", 4.0, |x, _| f_asin(x), f_asinf),
    unary("asinh", 4.0, |x, _| f_asinh(x), f_asinhf),
    unary("asinpi", 5.0, |x, _| f_asinpi(x), f_asinpif),
    unary("atan", 5.0, |x, _| f_atan(x), f_atanf),
    Function::new("atan2", 6.0, Second::Real, f_atan2),
    Function::new("atan2pi", 6.0, Second::Real, f_atan2pi),
    unary("atanh", 5.0, |x, _| f_atanh(x), f_atanhf),
    unary("atanpi", 5.0, |x, _| f_atanpi(x), f_atanpif),
    unary("cbrt", 2.0, |x, _| f_cbrt(x), f_cbrtf),
    unary("cos", 4.0, |x, _| f_cos(x), f_cosf),
    unary("cosh", 4.0, |x, _| f_cosh(x), f_coshf),
    // The specification gives +0 at every odd half.
    unary("cospi", 4.0, |x, _| f_cospi(x) + 0.0, |x| f_cospif(x) + 0.0),
    unary("erf", 16.0, |x, _| f_erf(x), f_erff),
    unary("erfc", 16.0, |x, _| f_erfc(x), f_erfcf),
    unary("exp", 3.0, |x, _| f_exp(x), f_expf),
    unary("exp10", 3.0, |x, _| f_exp10(x), f_exp10f),
    unary("exp2", 3.0, |x, _| f_exp2(x), f_exp2f),
    unary("expm1", 3.0, |x, _| f_expm1(x), f_expm1f),
    Function::new("hypot", 4.0, Second::Real, f_hypot),
    // The specification sets no bound. Near the zeros at negative arguments, only the absolute error is small.
    Function::new("lgamma", 16.0, Second::None, |x, _| lgamma(x.abs())).called_as("lgamma(fabs(x))"),
    unary("log", 3.0, |x, _| f_log(x), f_logf),
    unary("log10", 3.0, |x, _| f_log10(x), f_log10f),
    unary("log1p", 2.0, |x, _| f_log1p(x), f_log1pf),
    unary("log2", 3.0, |x, _| f_log2(x), f_log2f),
    Function::new("pow", 16.0, Second::Real, pow),
    Function::new("pown", 16.0, Second::Whole, pow),
    Function::new("powr", 16.0, Second::Real, powr),
    Function::new("rootn", 16.0, Second::Whole, rootn),
    unary("rsqrt", 2.0, |x, _| f_rsqrt(x), f_rsqrtf),
    unary("sin", 4.0, |x, _| f_sin(x), f_sinf),
    unary("sincos", 4.0, |x, _| f_cos(x), f_cosf).called_as("sincos(x, &other), other"),
    unary("sinh", 4.0, |x, _| f_sinh(x), f_sinhf),
    unary("sinpi", 4.0, |x, _| f_sinpi(x), f_sinpif),
    unary("tan", 5.0, |x, _| f_tan(x), f_tanf),
    unary("tanh", 5.0, |x, _| f_tanh(x), f_tanhf),
    unary("tanpi", 6.0, |x, _| tanpi(x), f_tanpif),
    unary("tgamma", 16.0, |x, _| f_tgamma(x), f_tgammaf),
    exact("ceil", Second::None, |x, _| x.ceil()),
    exact("fdim", Second::Real, |x, y| if x <= y { 0.0 } else { x - y }),
    exact("floor", Second::None, |x, _| x.floor()),
    exact("fmod", Second::Real, |x, y| x % y),
    exact("frexp", Second::None, |x, _| x).called_as("other = frexp(x, &count), ldexp(other, count)"),
    exact("ldexp", Second::Whole, ldexp),
    exact("logb", Second::None, |x, _| logb(x)),
    exact("modf", Second::None, |x, _| if x.is_infinite() { 0.0 } else { x.fract() }.copysign(x))
        .called_as("modf(x, &other)"),
    exact("remainder", Second::Real, remainder),
    exact("rint", Second::None, |x, _| x.round_ties_even()),
    exact("round", Second::None, |x, _| if x.fract().abs() >= 0.5 { x.trunc() + x.signum() } else { x.trunc() }),
    exact("sqrt", Second::None, |x, _| x.sqrt()),
    exact("trunc", Second::None, |x, _| x.trunc()),
];

/// The oracle overflows early, where all but the first terms of Stirling's series have long vanished.
fn lgamma(x: f64) -> f64 {
    if x > 1e100 { x * (x.ln() - 1.0) } else { f_lgamma(x) }
}

/// The oracle treats a signalling NaN apart, which OpenCL does not.
fn pow(x: f64, y: f64) -> f64 {
    if y == 0.0 || x == 1.0 { 1.0 } else { f_pow(x, y) }
}

fn powr(x: f64, y: f64) -> f64 {
    if (y * x.ln()).is_nan() { f64::NAN } else { pow(x.abs(), y) }
}

fn rootn(x: f64, n: f64) -> f64 {
    let is_odd = n % 2.0 != 0.0;
    if n == 0.0 || (x < 0.0 && !is_odd) {
        return f64::NAN;
    }
    let inverse = 1.0 / n;
    let root = pow(x.abs(), inverse);
    let correction = root * ((-inverse).mul_add(n, 1.0) * inverse * x.abs().ln());
    (if correction.is_finite() { root + correction } else { root }).copysign(if is_odd { x } else { 1.0 })
}

/// The zeros and poles take their signs from the sine and cosine.
fn tanpi(x: f64) -> f64 {
    if (2.0 * x).fract() == 0.0 { f_sinpi(x) / (f_cospi(x) + 0.0) } else { f_tanpi(x) }
}

fn logb(x: f64) -> f64 {
    match x.abs() {
        magnitude if magnitude.is_normal() => (magnitude.to_bits() >> 52) as f64 - 1023.0,
        magnitude if magnitude.is_subnormal() => f64::from(magnitude.to_bits().ilog2()) - 1074.0,
        magnitude => magnitude.ln(),
    }
}

fn ldexp(x: f64, n: f64) -> f64 {
    if x == 0.0 || !x.is_finite() {
        return x;
    }
    // Only the last product can round.
    let power = f_exp2;
    let (own, half) = (logb(x), (logb(x) / 2.0).floor());
    let significand = x * power(-half) * power(half - own);
    let total = (own + n).clamp(-1100.0, 1100.0);
    significand * power((total / 2.0).floor()) * power((total / 2.0).ceil())
}

fn remainder(x: f64, y: f64) -> f64 {
    let (a, b) = (x.abs(), y.abs());
    let (left, is_odd) = (a % b, a % (2.0 * b) >= b);
    let rounds_up = left > b - left || (left == b - left && is_odd);
    x.signum() * if rounds_up { left - b } else { left }
}
