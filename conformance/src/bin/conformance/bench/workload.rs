//! A benchmark kernel's `//!` lines: its launch, its arguments in order, and how exact its results must be.

use std::error::Error;
use std::str::FromStr;

use ferrocl_conformance::{Grid, Random};
use half::f16;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Element {
    Uchar,
    Int,
    Uint,
    Ulong,
    Half,
    Float,
    Double,
}

impl FromStr for Element {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        Ok(match name {
            "uchar" => Self::Uchar,
            "int" => Self::Int,
            "uint" => Self::Uint,
            "ulong" => Self::Ulong,
            "half" => Self::Half,
            "float" => Self::Float,
            "double" => Self::Double,
            _ => return Err(format!("unknown type `{name}`")),
        })
    }
}

impl Element {
    pub fn size(self) -> usize {
        match self {
            Self::Uchar => 1,
            Self::Half => 2,
            Self::Int | Self::Uint | Self::Float => 4,
            Self::Ulong | Self::Double => 8,
        }
    }

    /// The element is the low `size` bytes.
    pub fn encode(self, value: f64) -> u64 {
        match self {
            Self::Uchar | Self::Int | Self::Uint => value as i64 as u64,
            Self::Ulong => value as u64,
            Self::Half => f16::from_f64(value).to_bits().into(),
            Self::Float => (value as f32).to_bits().into(),
            Self::Double => value.to_bits(),
        }
    }

    fn decode(self, bytes: &[u8]) -> f64 {
        let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        match self {
            Self::Uchar | Self::Uint | Self::Ulong => bits as f64,
            Self::Int => (bits as i32).into(),
            Self::Half => f16::from_bits(bits as u16).into(),
            Self::Float => f32::from_bits(bits as u32).into(),
            Self::Double => f64::from_bits(bits),
        }
    }
}

/// Random values in `low..high`. If they ascend, each is drawn from its own equal step.
pub struct Values {
    pub element: Element,
    pub count: usize,
    pub low: f64,
    pub high: f64,
    pub ascend: bool,
}

impl Values {
    pub fn generate(&self, random: &mut Random) -> Vec<u8> {
        let step = (self.high - self.low) / self.count as f64;
        let mut bytes = Vec::with_capacity(self.count * self.element.size());
        for index in 0..self.count {
            let start = self.low + step * index as f64;
            let value =
                if self.ascend { random.uniform(start, start + step) } else { random.uniform(self.low, self.high) };
            bytes.extend_from_slice(&self.element.encode(value).to_le_bytes()[..self.element.size()]);
        }
        bytes
    }
}

pub enum Parameter {
    Input(Values),
    Output(Element, usize),
    Value(Element, f64),
    LocalBytes(usize),
    Image { width: usize, height: usize },
}

#[derive(Default)]
pub struct Workload {
    global: Vec<usize>,
    group: Vec<usize>,
    pub options: String,
    /// Extensions and features of the language.
    pub needs: Vec<String>,
    pub parameters: Vec<Parameter>,
    /// The error allowed, and the share of elements that may exceed it.
    tolerance: Option<(f64, f64)>,
}

impl Workload {
    pub fn parse(source: &str) -> Result<Self, String> {
        let mut workload = Self::default();
        for line in source.lines().filter_map(|line| line.strip_prefix("//! ")) {
            workload.add(line).map_err(|error| format!("`//! {line}`: {error}"))?;
        }
        if workload.global.is_empty() || workload.outputs().next().is_none() {
            return Err("a kernel needs a `//! global` line and an `//! output` line".into());
        }
        Ok(workload)
    }

    fn add(&mut self, line: &str) -> Result<(), Box<dyn Error>> {
        let sizes = |words: &[&str]| words.iter().map(|word| word.parse()).collect::<Result<_, _>>();
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["global", ref rest @ ..] if rest.len() <= 3 => self.global = sizes(rest)?,
            ["group", ref rest @ ..] if rest.len() <= 3 => self.group = sizes(rest)?,
            ["options", ref words @ ..] => self.options = words.join(" "),
            ["needs", ref names @ ..] => self.needs.extend(names.iter().map(ToString::to_string)),
            ["tolerance", error] => self.tolerance = Some((error.parse()?, 0.0)),
            ["tolerance", error, share] => self.tolerance = Some((error.parse()?, share.parse()?)),
            ref words => self.parameters.push(match *words {
                [kind @ ("input" | "ramp"), element, count, low, high] => Parameter::Input(Values {
                    element: element.parse()?,
                    count: count.parse()?,
                    low: low.parse()?,
                    high: high.parse()?,
                    ascend: kind == "ramp",
                }),
                ["output", element, count] => Parameter::Output(element.parse()?, count.parse()?),
                ["value", element, value] => Parameter::Value(element.parse()?, value.parse()?),
                ["scratch", bytes] => Parameter::LocalBytes(bytes.parse()?),
                ["image", width, height] => Parameter::Image { width: width.parse()?, height: height.parse()? },
                _ => return Err("not a known form".into()),
            }),
        }
        Ok(())
    }

    pub fn grid(&self) -> Grid {
        let grid = Grid::new(&self.global);
        if self.group.is_empty() { grid } else { grid.group(&self.group) }
    }

    fn outputs(&self) -> impl Iterator<Item = (Element, usize)> + Clone {
        self.parameters.iter().filter_map(|parameter| match *parameter {
            Parameter::Output(element, count) => Some((element, count)),
            _ => None,
        })
    }

    /// Whether two dumps, each the outputs of some launches one after another, match within the tolerance.
    pub fn agrees(&self, ours: &[u8], theirs: &[u8]) -> bool {
        let Some((error, share)) = self.tolerance.filter(|_| ours != theirs && ours.len() == theirs.len()) else {
            return ours == theirs;
        };
        let elements = self.outputs().cycle().flat_map(|(element, count)| std::iter::repeat_n(element, count));
        let (mut offset, mut total, mut outliers) = (0, 0_usize, 0_usize);
        for element in elements {
            let place = offset..offset + element.size();
            let (Some(x), Some(y)) = (ours.get(place.clone()), theirs.get(place)) else { break };
            let (a, b) = (element.decode(x), element.decode(y));
            let is_close = x == y || (b.is_finite() && (a - b).abs() <= error * b.abs().max(1.0));
            outliers += usize::from(!is_close);
            total += 1;
            offset += element.size();
        }
        outliers as f64 <= share * total as f64
    }
}

#[cfg(test)]
mod tests {
    use ferrocl_conformance::bytes_of;

    use super::*;

    fn agree(tolerance: &str, ours: [f32; 2], theirs: [f32; 2]) -> bool {
        let workload = Workload::parse(&format!("//! global 2\n//! output float 2\n{tolerance}")).unwrap();
        workload.agrees(bytes_of(&ours), bytes_of(&theirs))
    }

    #[test]
    fn results_are_exact_unless_a_tolerance_is_given() {
        assert!(!agree("", [1.0, 2.0], [1.0, 2.001]));
        assert!(agree("//! tolerance 1e-3", [1.0, 2.0], [1.0, 2.001]));
        assert!(!agree("//! tolerance 1e-3", [1.0, f32::NAN], [1.0, 2.0]));
        assert!(agree("//! tolerance 1e-3 0.5", [1.0, 9.0], [1.0, 2.0]));
        assert!(!agree("//! tolerance 1e-3 0.5", [9.0, 9.0], [1.0, 2.0]));
    }

    #[test]
    fn a_bad_line_is_named() {
        assert_eq!(Workload::parse("//! value quad 1").err().unwrap(), "`//! value quad 1`: unknown type `quad`");
    }
}
