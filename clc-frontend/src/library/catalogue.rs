//! The index of the library that `build.rs` makes, and the overloads that its generic declarations stand for.

use std::ops::Range;

use clc_ir::AddressSpace;

use super::ty::{Element, Pointer, Ty};
use crate::extensions::Language;

include!(concat!(env!("OUT_DIR"), "/library_index.rs"));

/// A function as a library file has it.
pub struct Declaration {
    pub name: &'static str,
    since: Language,
    takes_rounding: bool,
    types: &'static [Element],
    widths: &'static [u8],
    /// Whether the text is for scalars alone.
    pub lanewise: bool,
    result: Pattern,
    params: &'static [Pattern],
    pub text: &'static str,
}

/// A `#define` of a library file.
struct Definition {
    name: &'static str,
    types: &'static [Element],
    text: &'static str,
}

/// A type that may depend on the overload.
struct Pattern {
    of: Of,
    /// `None` for the overload's width.
    lanes: Option<u8>,
    target: Option<Target>,
}

enum Of {
    Fixed(Element),
    Bound(Relative),
}

/// An element type in terms of the overload's.
#[derive(Clone, Copy)]
pub enum Relative {
    Same,
    Signed,
    Unsigned,
    Wider,
    Truth,
}

#[derive(Clone, Copy)]
struct Target {
    /// `None` for the overload's address space.
    space: Option<AddressSpace>,
    is_const: bool,
    is_volatile: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rounding {
    NearestEven,
    TowardZero,
    Up,
    Down,
}

impl Rounding {
    pub fn suffix(self) -> &'static str {
        match self {
            Self::NearestEven => "_rte",
            Self::TowardZero => "_rtz",
            Self::Up => "_rtp",
            Self::Down => "_rtn",
        }
    }

    /// Takes the suffix, if there is one, off a name.
    pub fn split(name: &str) -> (&str, Option<Self>) {
        [Self::NearestEven, Self::TowardZero, Self::Up, Self::Down]
            .into_iter()
            .find_map(|rounding| Some((name.strip_suffix(rounding.suffix())?, Some(rounding))))
            .unwrap_or((name, None))
    }
}

/// Takes a vector's width, if there is one, off the end of a name.
pub fn split_width(name: &str) -> (&str, Option<u8>) {
    [("2", 2), ("3", 3), ("4", 4), ("8", 8), ("16", 16)]
        .into_iter()
        .find_map(|(digits, lanes)| Some((name.strip_suffix(digits)?, Some(lanes))))
        .unwrap_or((name, None))
}

/// What a library `#define` gives for an element type.
pub fn definition(name: &str, element: Element) -> Option<&'static str> {
    let rest = &DEFINITIONS[DEFINITIONS.partition_point(|definition| definition.name < name)..];
    let mut named = rest.iter().take_while(|definition| definition.name == name);
    named.find(|found| found.types.contains(&element) || found.types == [Element::Void]).map(|found| found.text)
}

impl Declaration {
    pub fn has_body(&self) -> bool {
        self.text.ends_with("}\n")
    }

    fn spaces(&self) -> &'static [AddressSpace] {
        use AddressSpace::*;
        match self.params.iter().filter_map(|param| param.target).find(|target| target.space.is_none()) {
            None => &[Private],
            Some(Target { is_volatile: true, .. }) => &[Global, Local, Generic],
            Some(Target { is_const: false, .. }) => &[Private, Global, Local, Generic],
            Some(Target { is_const: true, .. }) => &[Private, Global, Local, Generic, Constant],
        }
    }
}

/// A declaration with a choice for each of its placeholders.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Overload {
    pub index: u16,
    pub element: Element,
    pub lanes: u8,
    pub space: AddressSpace,
    pub rounding: Rounding,
}

impl Overload {
    pub fn declaration(self) -> &'static Declaration {
        &DECLARATIONS[usize::from(self.index)]
    }

    pub fn since(self) -> Language {
        self.declaration().since.max(if self.element == Element::Half {
            Language::Extended
        } else {
            Language::Original
        })
    }

    pub fn params(self) -> impl ExactSizeIterator<Item = Ty> {
        self.declaration().params.iter().map(move |pattern| self.settle(pattern))
    }

    pub fn result(self) -> Ty {
        self.settle(&self.declaration().result)
    }

    pub fn relative(self, relative: Relative) -> Element {
        let bits = self.element.scalar().bits();
        match relative {
            Relative::Same => self.element,
            Relative::Truth if self.lanes == 1 => Element::Int,
            Relative::Signed | Relative::Truth => Element::integer(bits, true),
            Relative::Unsigned => Element::integer(bits, false),
            Relative::Wider => Element::integer(2 * bits, self.element.is_signed()),
        }
    }

    fn settle(self, pattern: &Pattern) -> Ty {
        let element = match pattern.of {
            Of::Fixed(element) => element,
            Of::Bound(relative) => self.relative(relative),
        };
        let pointer = pattern.target.map(|Target { space, is_const, is_volatile }| Pointer {
            space: space.unwrap_or(self.space),
            is_const,
            is_volatile,
        });
        Ty { element, lanes: pattern.lanes.unwrap_or(self.lanes), pointer }
    }
}

/// The declarations that one name calls.
pub struct Family {
    indices: Range<usize>,
    /// The width that the name spells, as in `vload4`.
    lanes: Option<u8>,
    rounding: Rounding,
}

impl Family {
    pub fn named(name: &str) -> Option<Self> {
        let (stem, rounding) = Rounding::split(name);
        let (indices, lanes) = match (indices_of(stem), split_width(stem)) {
            // A name that ends in the placeholder itself is nobody's to call.
            (Some(indices), _) if !stem.ends_with('N') => (indices, None),
            (_, (stem, lanes @ Some(_))) => (indices_of(&format!("{stem}N"))?, lanes),
            _ => return None,
        };
        let is_spelt_right = rounding.is_none() || DECLARATIONS[indices.start].takes_rounding;
        is_spelt_right.then_some(Self { indices, lanes, rounding: rounding.unwrap_or(Rounding::NearestEven) })
    }

    pub fn since(&self) -> Language {
        DECLARATIONS[self.indices.clone()].iter().map(|declaration| declaration.since).min().unwrap_or_default()
    }

    #[cfg(test)]
    pub fn everything() -> Self {
        Self { indices: 0..DECLARATIONS.len(), lanes: None, rounding: Rounding::NearestEven }
    }

    pub fn overloads(&self) -> impl Iterator<Item = Overload> {
        self.overloads_where(|_| true, |_| true)
    }

    /// The overloads whose element type and width pass the two tests.
    pub fn overloads_where(
        &self,
        keeps_element: impl Fn(Element) -> bool + Copy,
        keeps_width: impl Fn(u8) -> bool + Copy,
    ) -> impl Iterator<Item = Overload> {
        let (spelt, rounding) = (self.lanes, self.rounding);
        self.indices.clone().flat_map(move |index| {
            let declaration = &DECLARATIONS[index];
            let elements = declaration.types.iter().copied().filter(move |&element| keeps_element(element));
            elements.flat_map(move |element| {
                let widths = declaration.widths.iter().copied();
                let widths = widths.filter(move |&lanes| spelt.map_or(keeps_width(lanes), |spelt| spelt == lanes));
                widths.flat_map(move |lanes| {
                    let overload = move |&space| Overload { index: index as u16, element, lanes, space, rounding };
                    declaration.spaces().iter().map(overload)
                })
            })
        })
    }

    /// One line for each declaration: its narrowest overload, and what else `T` may be.
    pub fn describe(&self, name: &str, language: Language) -> Vec<String> {
        let describe_one = |index| {
            let first = Self { indices: index..index + 1, ..*self }.overloads().next();
            let first = first.filter(|first| first.since() <= language)?;
            let params: Vec<_> = first.params().map(|ty| ty.to_string()).collect();
            let mut line = format!("{} {name}({})", first.result(), params.join(", "));
            let Declaration { types, widths, .. } = first.declaration();
            let mut others: Vec<_> = types[1..]
                .iter()
                .filter(|&&element| element != Element::Half || language > Language::Original)
                .map(|element| element.name())
                .collect();
            others.dedup();
            others.extend((widths.len() > 1 && self.lanes.is_none()).then_some("vectors"));
            others.extend((first.declaration().spaces().len() > 1).then_some("other address spaces"));
            if !others.is_empty() {
                line = format!("{line}, and the like for {}", others.join(", "));
            }
            Some(line)
        };
        self.indices.clone().filter_map(describe_one).collect()
    }
}

fn indices_of(name: &str) -> Option<Range<usize>> {
    let start = DECLARATIONS.partition_point(|declaration| declaration.name < name);
    let count = DECLARATIONS[start..].iter().take_while(|declaration| declaration.name == name).count();
    (count > 0).then_some(start..start + count)
}
