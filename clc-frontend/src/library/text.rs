//! Writes the OpenCL C of one overload, by filling in the placeholders of its declaration.

use clc_ir::{Builder, Value};

use super::catalogue::{self, Overload, Relative, Rounding};
use super::direct;
use super::ty::{Ty, space_name};

/// From this width up, a lanewise function loops over its lanes, since that many copies of it take too long to build.
const LOOPED_LANES: u8 = 8;

/// A built-in written in OpenCL C. Equal values are the same function, to be compiled once for a program.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Text(Overload);

impl Text {
    pub(super) fn new(overload: Overload) -> Self {
        Self(overload)
    }

    /// One function definition, not yet preprocessed, whose name is unique to this instance.
    pub fn source(&self) -> String {
        let declaration = self.0.declaration();
        if declaration.lanewise && self.0.lanes > 1 {
            return self.lane_by_lane();
        }
        let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
        let mut source = String::with_capacity(2 * declaration.text.len());
        let (mut rest, mut is_named) = (declaration.text, false);
        while let Some(start) = rest.find(is_word) {
            let end = rest[start..].find(|c| !is_word(c)).map_or(rest.len(), |length| start + length);
            let word = &rest[start..end];
            source += &rest[..start];
            if !is_named && word.trim_end_matches("_MODE") == declaration.name {
                source += &self.name();
                is_named = true;
            } else {
                self.fill_in(word, &mut source);
            }
            rest = &rest[end..];
        }
        source + rest
    }

    /// Lowers the call at once where its constant arguments make it a few instructions, as in `pow(x, 2)`.
    pub fn shortcut(&self, builder: &mut Builder<'_>, args: &[Value]) -> Option<Value> {
        match self.0.declaration().name {
            "pow" | "pown" | "__relaxed_pow" if self.0.element != super::Element::Half => {
                direct::small_power(builder, args[0], args[1])
            }
            _ => None,
        }
    }

    fn name(&self) -> String {
        let Overload { index, element, lanes, space, rounding } = self.0;
        let ty = Ty::new(element, lanes).to_string().replace(' ', "_");
        format!("__{}_{ty}_{index}_{}{}", self.0.declaration().name, space as u8, rounding as u8)
    }

    fn fill_in(&self, word: &str, source: &mut String) {
        let overload = self.0;
        if !word.bytes().any(|byte| byte.is_ascii_uppercase()) {
            return source.push_str(word);
        }
        if let Some(stem) = word.strip_suffix("_MODE") {
            self.fill_in(stem, source);
            return source.push_str(overload.rounding.suffix());
        }
        let prefix = ["as_", "convert_"].into_iter().find(|prefix| word.starts_with(prefix)).unwrap_or("");
        if let Some(ty) = self.placeholder_type(&word[prefix.len()..]) {
            return source.push_str(&format!("{prefix}{ty}"));
        }
        match (word, word.strip_suffix('N')) {
            ("N", _) => *source += &overload.lanes.to_string(),
            ("SPACE", _) => *source += space_name(overload.space),
            ("ROUND", _) => *source += rounding_function(overload.rounding),
            (_, Some(stem)) if stem.ends_with(|c: char| c.is_ascii_lowercase()) => {
                *source += stem;
                source.extend((overload.lanes > 1).then(|| overload.lanes.to_string()));
            }
            _ => *source += catalogue::definition(word, overload.element).unwrap_or(word),
        }
    }

    fn placeholder_type(&self, word: &str) -> Option<Ty> {
        let (letter, lanes) = catalogue::split_width(word);
        let relative = match letter {
            "T" | "S" => Relative::Same,
            "I" => Relative::Signed,
            "U" => Relative::Unsigned,
            "W" => Relative::Wider,
            "R" => Relative::Truth,
            _ => return None,
        };
        Some(Ty::new(self.0.relative(relative), lanes.unwrap_or(if letter == "S" { 1 } else { self.0.lanes })))
    }

    /// A function that calls the scalar overload for each lane. A pointer parameter is for a second result.
    fn lane_by_lane(&self) -> String {
        let (lanes, callee, result) = (self.0.lanes, self.0.declaration().name, self.0.result());
        let params: Vec<_> = self.0.params().collect();
        let is_looped = lanes >= LOOPED_LANES;
        let (mut before, mut after) = (String::new(), String::new());
        for (number, param) in params.iter().enumerate() {
            let element = param.element.name();
            if param.pointer.is_some() {
                before += &format!("{element} b{number}[{lanes}];\n");
                after += &format!("*a{number} = vload{lanes}(0, b{number});\n");
            } else if is_looped {
                before += &format!("{element} b{number}[{lanes}]; vstore{lanes}(a{number}, 0, b{number});\n");
            }
        }
        let call = |lane: &str| {
            let args = params.iter().enumerate().map(|(number, param)| match param.pointer {
                Some(_) => format!("&b{number}[{lane}]"),
                None if is_looped => format!("b{number}[{lane}]"),
                None => format!("a{number}.s{lane}"),
            });
            format!("{callee}({})", comma_separated(args))
        };
        let calls = if is_looped {
            let (element, call) = (result.element.name(), call("i"));
            format!(
                "{element} each[{lanes}];\n#pragma nounroll\nfor (int i = 0; i < {lanes}; i++) each[i] = {call};\n\
                 {result} all_lanes = vload{lanes}(0, each);"
            )
        } else {
            let calls = comma_separated((0..lanes).map(|lane| call(&lane.to_string())));
            format!("{result} all_lanes = ({result})({calls});")
        };
        let params = comma_separated(params.iter().enumerate().map(|(number, param)| format!("{param} a{number}")));
        format!("{result} {}({params}) {{\n{before}{calls}\n{after}return all_lanes;\n}}\n", self.name())
    }
}

fn comma_separated(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}

fn rounding_function(rounding: Rounding) -> &'static str {
    match rounding {
        Rounding::NearestEven => "rint",
        Rounding::TowardZero => "trunc",
        Rounding::Up => "ceil",
        Rounding::Down => "floor",
    }
}
