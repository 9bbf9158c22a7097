//! What the spelling of a number, a character or a string stands for, in `#if` and in the program alike.

use clc_ir::Precision;

use crate::library::Element;
use crate::tree::fold;

/// A number's type and bits. A floating constant without a suffix has the type `default`.
pub fn number(text: &str, default: Element) -> Result<(Element, u64), String> {
    let (radix, text) = split_radix(text);
    let is_float = text.contains(if radix == 16 { ['.', 'p', 'P'] } else { ['.', 'e', 'E'] });
    if is_float { float(radix, text, default) } else { integer(radix, text) }
}

pub struct Character {
    pub value: i32,
    /// Whether it holds several bytes, as `'ab'` does.
    pub is_multiple: bool,
}

pub fn character(literal: &str) -> Result<Character, &'static str> {
    let mut bytes = Vec::new();
    unescape(literal, &mut bytes)?;
    let is_wide = literal.starts_with('L');
    let wide = std::str::from_utf8(&bytes).ok().and_then(|text| text.chars().next()).filter(|_| is_wide);
    let value = match (wide, &bytes[..]) {
        (Some(letter), _) => letter as i32,
        (_, []) => return Err("empty character constant"),
        (_, &[byte]) if is_wide => byte.into(),
        (_, &[byte]) => (byte as i8).into(),
        _ => bytes.iter().fold(0, |value, &byte| value << 8 | i32::from(byte)),
    };
    Ok(Character { value, is_multiple: wide.is_none() && bytes.len() > 1 })
}

fn split_radix(text: &str) -> (u32, &str) {
    match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &text[2..]),
        [b'0', b'b' | b'B', ..] => (2, &text[2..]),
        _ => (10, text),
    }
}

fn integer(radix: u32, text: &str) -> Result<(Element, u64), String> {
    let (digits, suffix) = text.split_at(text.find(|c: char| !c.is_digit(radix.max(10))).unwrap_or(text.len()));
    let radix = if radix == 10 && digits.starts_with('0') { 8 } else { radix };
    let length = suffix.strip_prefix(['u', 'U']).or(suffix.strip_suffix(['u', 'U']));
    let (is_unsigned, length) = (length.is_some(), length.unwrap_or(suffix));
    if digits.is_empty() {
        return Err("integer constant has no digits".into());
    }
    if !matches!(length, "" | "l" | "L" | "ll" | "LL") {
        return Err(format!("invalid suffix '{suffix}' on integer constant"));
    }
    if let Some(digit) = digits.chars().find(|digit| !digit.is_digit(radix)) {
        return Err(format!("invalid digit '{digit}' in {} constant", if radix == 8 { "octal" } else { "binary" }));
    }
    let number = u64::from_str_radix(digits, radix)
        .map_err(|_| "integer literal is too large to be represented in any integer type")?;
    let allowed = [
        (Element::Int, !is_unsigned && length.is_empty()),
        (Element::UInt, (is_unsigned || radix != 10) && length.is_empty()),
        (Element::Long, !is_unsigned),
    ];
    let first = allowed.into_iter().find(|&(element, allowed)| allowed && fold::fits(element, number.into()));
    Ok((first.map_or(Element::ULong, |(element, _)| element), number))
}

/// Rounds `digits` times two to the power of `exponent` to the nearest float of this type, ties to even.
fn hex_float(element: Element, digits: &str, exponent: &str) -> Option<u64> {
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let magnitude = exponent.strip_prefix(['+', '-']).unwrap_or(exponent);
    if (whole.is_empty() && fraction.is_empty()) || magnitude.is_empty() {
        return None;
    }
    let add_digit = |sum: i64, digit: char| Some((sum * 10 + i64::from(digit.to_digit(10)?)).min(1 << 40));
    let magnitude = magnitude.chars().try_fold(0, add_digit)?;
    let mut exponent = if exponent.starts_with('-') { -magnitude } else { magnitude } - 4 * fraction.len() as i64;
    let mut mantissa = 0u128;
    for digit in whole.chars().chain(fraction.chars()) {
        let digit = u128::from(digit.to_digit(16)?);
        if mantissa >> 100 == 0 {
            mantissa = mantissa << 4 | digit;
        } else {
            // Digits this far down only break ties.
            mantissa |= u128::from(digit != 0);
            exponent += 4;
        }
    }
    let (stored, lowest, infinite) = match element.scalar().precision() {
        None => (10, -24, 0x1f),
        Some(Precision::Single) => (23, -149, 0xff),
        Some(Precision::Double) => (52, -1074, 0x7ff),
    };
    let Some(top) = mantissa.checked_ilog2() else { return Some(0) };
    let unit = (exponent + i64::from(top) - stored).max(lowest);
    let rounded = match unit - exponent {
        shift @ ..=0 => mantissa << -shift,
        shift @ ..120 => (mantissa + (1 << (shift - 1)) - 1 + (mantissa >> shift & 1)) >> shift,
        _ => 0,
    };
    // The leading bit, and a carry out of it, add to the exponent's field.
    Some((((unit - lowest) as u128) << stored).saturating_add(rounded).min(infinite << stored) as u64)
}

fn float(radix: u32, text: &str, default: Element) -> Result<(Element, u64), String> {
    let (body, element) = match text.as_bytes().last() {
        Some(b'f' | b'F') => (&text[..text.len() - 1], Element::Float),
        Some(b'l' | b'L') => (&text[..text.len() - 1], Element::Double),
        Some(b'h' | b'H') => (&text[..text.len() - 1], Element::Half),
        _ => (text, default),
    };
    let bits = match (radix, element) {
        (16, _) => body.split_once(['p', 'P']).and_then(|(digits, exponent)| hex_float(element, digits, exponent)),
        (10, Element::Float) => body.parse::<f32>().ok().map(|number| number.to_bits().into()),
        (10, _) => body.parse().ok().map(|number| fold::from_float(element, number)),
        _ => None,
    };
    Ok((element, bits.ok_or("invalid floating constant")?))
}

/// Appends the bytes that the text between a literal's quotes stands for.
pub fn unescape(literal: &str, out: &mut Vec<u8>) -> Result<(), &'static str> {
    let start = literal.find(['"', '\'']).map_or(0, |quote| quote + 1);
    let mut rest = literal.get(start..literal.len() - 1).unwrap_or_default();
    while let Some((plain, escape)) = rest.split_once('\\') {
        out.extend(plain.bytes());
        let Some(letter) = escape.chars().next() else { return Err("incomplete escape sequence") };
        rest = &escape[letter.len_utf8()..];
        let (digits, radix, most) = match letter {
            '0'..='7' => (escape, 8, 3),
            'x' => (rest, 16, usize::MAX),
            'u' => (rest, 16, 4),
            'U' => (rest, 16, 8),
            _ => {
                let control = "abtnvfr".find(letter).map(|index| char::from(7 + index as u8));
                let meant = control.unwrap_or(if letter == 'e' { '\x1b' } else { letter });
                out.extend(meant.encode_utf8(&mut [0; 4]).bytes());
                continue;
            }
        };
        let count = digits.chars().take(most).take_while(|digit| digit.is_digit(radix)).count();
        let code = u32::from_str_radix(&digits[..count], radix).map_err(|_| "invalid escape sequence")?;
        rest = &digits[count..];
        if matches!(letter, 'u' | 'U') {
            out.extend(char::from_u32(code).ok_or("invalid universal character")?.encode_utf8(&mut [0; 4]).bytes());
        } else {
            out.push(u8::try_from(code).map_err(|_| "escape sequence out of range")?);
        }
    }
    out.extend(rest.bytes());
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bits(text: &str) -> u64 {
        number(text, Element::Double).unwrap().1
    }

    #[test]
    fn hexadecimal_floats_round_to_nearest_even() {
        assert_eq!(bits("0x1.8p1"), 3f64.to_bits());
        assert_eq!(bits("0x1.fffffep127f"), f32::MAX.to_bits().into());
        assert_eq!(bits("0x1.ffffffp127f"), f32::INFINITY.to_bits().into());
        assert_eq!(bits("0x1.000001p0f"), 0x3f80_0000);
        assert_eq!(bits("0x1.000003p0f"), 0x3f80_0002);
        assert_eq!(bits("0x1.00000100000000000000000000000000001p0f"), 0x3f80_0001);
        assert_eq!(bits("0x1p-149f"), 1);
        assert_eq!(bits("0x1p-150f"), 0);
        assert_eq!(bits("0x1.8p-150f"), 1);
        assert_eq!(bits("0x0.0000000000001p-1022"), 1);
        assert_eq!(bits("0x1p99999999999999999999"), f64::INFINITY.to_bits());
    }

    #[test]
    fn integers_take_the_first_type_that_fits() {
        assert_eq!(integer(10, "2147483648"), Ok((Element::Long, 1 << 31)));
        assert_eq!(integer(16, "80000000"), Ok((Element::UInt, 1 << 31)));
        assert_eq!(integer(10, "017lu"), Ok((Element::ULong, 15)));
        assert!(integer(10, "09").is_err());
        assert!(integer(10, "1ulu").is_err());
    }

    #[test]
    fn escapes() {
        let mut bytes = Vec::new();
        unescape(r#""a\n\x41\1011\u00e9\"""#, &mut bytes).unwrap();
        assert_eq!(bytes, "a\nAA1é\"".as_bytes());
    }
}
