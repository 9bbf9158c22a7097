//! Names that a C++ compiler has mangled.

use std::fmt;

use cpp_demangle::{DemangleOptions, Symbol};

use crate::linker::Element;

/// A short name can stand for an immense one, so longer ones are cut.
const MAX_SHOWN_BYTES: usize = 1000;
const MAX_MANGLED_BYTES: usize = 8192;

struct Bounded(String);

impl fmt::Write for Bounded {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0 += text;
        if self.0.len() > MAX_SHOWN_BYTES { Err(fmt::Error) } else { Ok(()) }
    }
}

/// Without parameters. SYCL names a kernel as it would the type of its function object, which is then what is shown.
pub fn demangled(name: &str) -> String {
    let is_mangled = name.starts_with("_Z") && name.len() <= MAX_MANGLED_BYTES;
    let Some(symbol) = is_mangled.then(|| Symbol::new(name).ok()).flatten() else { return name.into() };
    let mut shown = Bounded(String::new());
    match symbol.structured_demangle(&mut shown, &DemangleOptions::new().no_params().no_return_type()) {
        Ok(()) => {}
        Err(_) if shown.0.len() > MAX_SHOWN_BYTES => shown.0 += "...",
        Err(_) => return name.into(),
    }
    shown.0.trim_start_matches("typeinfo name for ").into()
}

/// The element and the lanes of what a parameter is, or leads to, if that is a number.
pub type Numbers = Option<(Element, u16)>;

/// The name of a function of OpenCL C, and its parameters. The module has the rest of their types.
pub fn built_in(mangled: &str) -> Option<(&str, Vec<Numbers>)> {
    let mut rest = mangled.strip_prefix("_Z")?;
    let name = counted(&mut rest)?;
    let (mut parameters, mut earlier) = (Vec::new(), Vec::new());
    while !rest.is_empty() && rest != "v" {
        parameters.push(parameter(&mut rest, &mut earlier)?);
    }
    Some((name, parameters))
}

/// A length, and a name of that length.
fn counted<'n>(rest: &mut &'n str) -> Option<&'n str> {
    let (digits, after) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit())?);
    let name;
    (name, *rest) = after.split_at_checked(digits.parse().ok()?)?;
    Some(name)
}

/// `earlier` has the types that a later one may refer to: all but the simplest.
fn parameter(rest: &mut &str, earlier: &mut Vec<Numbers>) -> Option<Numbers> {
    let (mut layers, mut is_qualified, mut lanes) = (0, false, 1);
    let numbers = loop {
        let first = rest.chars().next().filter(char::is_ascii)?;
        if first.is_ascii_digit() {
            layers += 1;
            break counted(rest).map(|_| None)?;
        }
        *rest = &rest[1..];
        // A run of qualifiers makes one type.
        let was_qualified = std::mem::replace(&mut is_qualified, "UKVr".contains(first));
        match first {
            'U' if counted(rest)? == "_Atomic" => (layers, is_qualified) = (layers + 1, false),
            'U' | 'K' | 'V' | 'r' => layers += usize::from(!was_qualified),
            'P' => layers += 1,
            'D' if let Some((count, after)) = rest.strip_prefix('v').and_then(|rest| rest.split_once('_')) => {
                (layers, lanes, *rest) = (layers + 1, count.parse().ok()?, after);
            }
            'D' => {
                *rest = rest.strip_prefix('h')?;
                break Some((Element::Float { bits: 16 }, lanes));
            }
            'S' => {
                let number;
                (number, *rest) = rest.split_once('_')?;
                let index =
                    if number.is_empty() { 0 } else { usize::from_str_radix(number, 36).ok()?.checked_add(1)? };
                break *earlier.get(index)?;
            }
            _ => break element(first).map(|element| (element, lanes)),
        }
    };
    earlier.extend(std::iter::repeat_n(numbers, layers));
    Some(numbers)
}

fn element(code: char) -> Option<Element> {
    let integer = |bits| Element::Integer { bits, is_signed: !"htjmy".contains(code) };
    Some(match code {
        'a' | 'c' | 'h' => integer(8),
        's' | 't' => integer(16),
        'i' | 'j' => integer(32),
        'l' | 'm' | 'x' | 'y' => integer(64),
        'f' => Element::Float { bits: 32 },
        'd' => Element::Float { bits: 64 },
        _ => return None,
    })
}

#[test]
fn numbers_are_found_through_pointers_vectors_and_references_to_earlier_types() {
    let of = |bits, is_signed, lanes| Some((Element::Integer { bits, is_signed }, lanes));
    let (uint, uint2, int2) = (of(32, false, 1), of(32, false, 2), of(32, true, 2));
    assert_eq!(built_in("_Z12get_work_dimv"), Some(("get_work_dim", vec![])));
    assert_eq!(built_in("_Z8upsampleDv4_sDv4_t"), Some(("upsample", vec![of(16, true, 4), of(16, false, 4)])));
    assert_eq!(built_in("_Z6selectDv2_jS_Dv2_i"), Some(("select", vec![uint2, uint2, int2])));
    assert_eq!(built_in("_Z1fPU3AS1VjDv2_iS1_S0_"), Some(("f", vec![uint, int2, int2, uint])));
    assert_eq!(built_in("_Z1fP9ocl_event"), Some(("f", vec![None])));
    assert_eq!(built_in("_Z3maxS_"), None);
    assert_eq!(built_in("_Z99max"), None);
}

#[test]
fn a_sycl_kernel_is_shown_as_its_type() {
    assert_eq!(demangled("_ZTSN4dpnp4fillIfEE"), "dpnp::fill<float>");
    assert_eq!(demangled("_Z5scalePfi"), "scale");
    assert_eq!(demangled("_Z"), "_Z");
}
