//! Walks a format string and pairs each conversion with its argument.
//!
//! The types of the arguments are known, so a conversion that disagrees with its argument converts the value and can
//! never misread memory.

use std::borrow::Cow;

use clc_ir::{Scalar, Type};

use super::conversion::Conversion;

/// A greater field width or precision makes a conversion invalid.
const MAX_FIELD: usize = 16_384;

/// Writes an invalid conversion, or one that has no argument, as it stands. False if there was such a one.
pub(super) fn write<'a>(
    out: &mut Vec<u8>,
    mut format: &[u8],
    types: &[Type],
    cells: &[u64],
    string_at: &dyn Fn(u64) -> Option<Cow<'a, [u8]>>,
) -> bool {
    let mut arguments = Arguments { types, cells };
    let mut sound = true;
    while let Some(percent) = format.iter().position(|&byte| byte == b'%') {
        out.extend_from_slice(&format[..percent]);
        let mut rest = &format[percent + 1..];
        if take(&mut rest, b"%") {
            out.push(b'%');
        } else if let Some((conversion, bits)) = parse(&mut rest, &mut arguments)
            && let Some((scalar, lanes)) = arguments.next()
        {
            for (index, &cell) in lanes.iter().enumerate() {
                out.extend((index > 0).then_some(b','));
                match conversion.letter {
                    b's' => {
                        let string = string_at(cell);
                        sound &= string.is_some();
                        conversion
                            .string(out, string.as_deref().unwrap_or(if cell == 0 { b"(null)" } else { b"(invalid)" }));
                    }
                    _ => number(out, &conversion, bits, scalar, cell),
                }
            }
        } else {
            out.extend_from_slice(&format[percent..format.len() - rest.len()]);
            sound = false;
        }
        format = rest;
    }
    out.extend_from_slice(format);
    sound
}

struct Arguments<'a> {
    types: &'a [Type],
    cells: &'a [u64],
}

impl<'a> Arguments<'a> {
    fn next(&mut self) -> Option<(Scalar, &'a [u64])> {
        let ty = self.types.split_off_first()?;
        Some((ty.scalar, self.cells.split_off(..usize::from(ty.lanes))?))
    }
}

/// Reads what follows a `%`. Also gives the bits of an integer that the length modifier keeps.
fn parse(rest: &mut &[u8], arguments: &mut Arguments<'_>) -> Option<(Conversion, u32)> {
    let mut conversion = Conversion::default();
    while let [flag @ (b'-' | b'+' | b' ' | b'#' | b'0'), after @ ..] = *rest {
        *rest = after;
        match flag {
            b'-' => conversion.left = true,
            b'+' => conversion.positive_sign = "+",
            b' ' if conversion.positive_sign.is_empty() => conversion.positive_sign = " ",
            b'#' => conversion.alternative = true,
            b'0' => conversion.zeros = true,
            _ => {}
        }
    }
    let mut field = |rest: &mut &[u8]| {
        let value = if take(rest, b"*") { (*arguments.next()?.1.first()? as i32).into() } else { decimal(rest) };
        (value.unsigned_abs() <= MAX_FIELD as u64).then_some(value)
    };
    let width = field(rest)?;
    conversion.left |= width < 0;
    conversion.width = width.unsigned_abs() as usize;
    if take(rest, b".") {
        conversion.precision = usize::try_from(field(rest)?).ok();
    }
    let is_vector = take(rest, b"v");
    if is_vector && !matches!(decimal(rest), 2 | 3 | 4 | 8 | 16) {
        return None;
    }
    let lengths = [("hh", 8), ("hl", 32), ("h", 16), ("ll", 64), ("l", 64), ("z", 64), ("t", 64), ("j", 64)];
    let length = lengths.into_iter().find(|(modifier, _)| take(rest, modifier.as_bytes()));
    conversion.letter = *rest.split_off_first()?;
    let bits = length.map_or(if is_vector { 64 } else { 32 }, |(_, bits)| bits);
    b"diouxXfFeEgGaAcsp".contains(&conversion.letter).then_some((conversion, bits))
}

fn take(rest: &mut &[u8], prefix: &[u8]) -> bool {
    rest.strip_prefix(prefix).map(|after| *rest = after).is_some()
}

fn decimal(rest: &mut &[u8]) -> i64 {
    let mut value = 0i64;
    while let [digit @ b'0'..=b'9', after @ ..] = *rest {
        value = value.saturating_mul(10).saturating_add((digit - b'0').into());
        *rest = after;
    }
    value
}

fn number(out: &mut Vec<u8>, conversion: &Conversion, bits: u32, scalar: Scalar, cell: u64) {
    let float = match scalar {
        Scalar::F32 => Some(f32::from_bits(cell as u32).into()),
        Scalar::F64 => Some(f64::from_bits(cell)),
        _ => None,
    };
    let unused = 64 - if scalar.is_int() { bits.min(scalar.bits()) } else { bits };
    let top = float.map_or(cell, |value| value as i64 as u64) << unused;
    match conversion.letter {
        b'd' | b'i' => conversion.signed(out, top as i64 >> unused),
        b'o' | b'u' | b'x' | b'X' => conversion.unsigned(out, top >> unused),
        b'c' => Conversion { precision: None, ..*conversion }.string(out, &[(top >> unused) as u8]),
        b'p' => Conversion { precision: None, ..*conversion }.string(out, format!("{cell:#x}").as_bytes()),
        _ => {
            // The length modifier says nothing about an integer that is printed as a float.
            let unused = 64 - if scalar.is_int() { scalar.bits() } else { 64 };
            conversion.float(out, float.unwrap_or(((cell << unused) as i64 >> unused) as f64));
        }
    }
}
