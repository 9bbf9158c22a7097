//! One value as text, as C writes it in the "C" locale.

#[derive(Clone, Copy, Default)]
pub(super) struct Conversion {
    pub left: bool,
    pub positive_sign: &'static str,
    pub alternative: bool,
    pub zeros: bool,
    pub width: usize,
    pub precision: Option<usize>,
    pub letter: u8,
}

impl Conversion {
    pub fn string(&self, out: &mut Vec<u8>, text: &[u8]) {
        self.pad(out, "", &text[..text.len().min(self.precision.unwrap_or(usize::MAX))], false);
    }

    pub fn signed(&self, out: &mut Vec<u8>, value: i64) {
        self.integer(out, self.sign(value < 0), value.unsigned_abs().to_string());
    }

    pub fn unsigned(&self, out: &mut Vec<u8>, value: u64) {
        let (prefix, digits) = match self.letter {
            b'o' => ("", format!("{value:o}")),
            b'x' => ("0x", format!("{value:x}")),
            b'X' => ("0X", format!("{value:X}")),
            _ => ("", value.to_string()),
        };
        self.integer(out, if self.alternative && value != 0 { prefix } else { "" }, digits);
    }

    fn integer(&self, out: &mut Vec<u8>, prefix: &str, digits: String) {
        let digits = digits.trim_start_matches('0');
        let octal_zero = usize::from(self.alternative && self.letter == b'o');
        let length = self.precision.unwrap_or(1).max(digits.len() + octal_zero);
        self.pad(out, prefix, format!("{digits:0>length$}").as_bytes(), self.zeros && self.precision.is_none());
    }

    pub fn float(&self, out: &mut Vec<u8>, value: f64) {
        // The sign of a NaN depends on the processor and on what was folded.
        let mut prefix = self.sign(value.is_sign_negative() && !value.is_nan()).to_owned();
        let (value, precision) = (value.abs(), self.precision.unwrap_or(6));
        let (mut text, exponent) = match self.letter.to_ascii_lowercase() {
            _ if value.is_nan() => ("nan".to_owned(), String::new()),
            _ if value.is_infinite() => ("inf".to_owned(), String::new()),
            b'f' => (format!("{value:.precision$}"), String::new()),
            b'e' => {
                let (digits, exponent) = scientific(value, precision);
                (digits, format!("e{exponent:+03}"))
            }
            b'g' => self.shortest(value, precision.max(1)),
            _ => {
                prefix += "0x";
                hexadecimal(value, self.precision)
            }
        };
        if self.alternative && value.is_finite() && !text.contains('.') {
            text.push('.');
        }
        text += &exponent;
        if self.letter.is_ascii_uppercase() {
            prefix.make_ascii_uppercase();
            text.make_ascii_uppercase();
        }
        self.pad(out, &prefix, text.as_bytes(), self.zeros && value.is_finite());
    }

    /// `%g`: the digits and the exponent.
    fn shortest(&self, value: f64, significant: usize) -> (String, String) {
        let (mut digits, exponent) = match scientific(value, significant - 1) {
            (_, exponent) if (-4..significant as i32).contains(&exponent) => {
                (format!("{value:.*}", (significant as i32 - 1 - exponent) as usize), String::new())
            }
            (digits, exponent) => (digits, format!("e{exponent:+03}")),
        };
        if !self.alternative && digits.contains('.') {
            digits.truncate(digits.trim_end_matches('0').trim_end_matches('.').len());
        }
        (digits, exponent)
    }

    fn sign(&self, negative: bool) -> &'static str {
        if negative { "-" } else { self.positive_sign }
    }

    fn pad(&self, out: &mut Vec<u8>, prefix: &str, body: &[u8], zeros: bool) {
        let room = self.width.saturating_sub(prefix.len() + body.len());
        let mut put = |filler: u8, wanted: bool, then: &[u8]| {
            out.extend(std::iter::repeat_n(filler, if wanted { room } else { 0 }));
            out.extend_from_slice(then);
        };
        put(b' ', !self.left && !zeros, prefix.as_bytes());
        put(b'0', !self.left && zeros, body);
        put(b' ', self.left, b"");
    }
}

fn scientific(value: f64, precision: usize) -> (String, i32) {
    let text = format!("{value:.precision$e}");
    let (digits, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    (digits.to_owned(), exponent.parse().unwrap_or(0))
}

/// `%a` without its `0x`: the digits and the exponent.
fn hexadecimal(value: f64, precision: Option<usize>) -> (String, String) {
    const DIGITS: usize = 13;
    let (biased, fraction) = ((value.to_bits() >> 52) as i32, value.to_bits() & ((1 << 52) - 1));
    let (mut significand, exponent) = match (biased, fraction) {
        (0, 0) => (0, 0),
        (0, _) => (fraction, -1022),
        _ => (fraction | 1 << 52, biased - 1023),
    };
    let precision = precision.unwrap_or(DIGITS.saturating_sub(fraction.trailing_zeros() as usize / 4));
    if precision < DIGITS {
        let dropped = 4 * (DIGITS - precision);
        significand += (1 << (dropped - 1)) - 1 + (significand >> dropped & 1);
    }
    let all = format!("{significand:014x}");
    let point = if precision > 0 { "." } else { "" };
    (format!("{}{point}{:0<precision$.precision$}", &all[..1], &all[1..]), format!("p{exponent:+}"))
}
