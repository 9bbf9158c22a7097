//! Macros whose value depends on where they stand, or on an operand.

use std::time::{SystemTime, UNIX_EPOCH};

use super::Preprocessor;
use super::expand::escaped;
use super::macros::Special;
use crate::token::{Token, TokenKind};
use crate::{check, parse};

/// A date or a file's name takes about as long to make as this many tokens take to copy.
const STEPS_PER_USE: usize = 64;

const FEATURES: &[&str] = &[
    "attribute_ext_vector_type",
    "attribute_overloadable",
    "c_alignas",
    "c_alignof",
    "c_generic_selections",
    "c_static_assert",
];

impl Preprocessor<'_> {
    pub(super) fn special(&mut self, special: Special, name: Token) -> Token {
        let number = |value: u32| (TokenKind::Number, value.to_string());
        let string = |text: &str| (TokenKind::String, format!("\"{}\"", escaped(text)));
        let sources = &self.session.sources;
        let position = sources.position(name.loc);
        let file = sources.file_names().get(usize::from(position.file)).map_or("", String::as_str);
        let (kind, text) = match special {
            Special::Line => number(position.line),
            Special::File => string(file),
            Special::FileName => string(file.rsplit(['/', '\\']).next().unwrap_or(file)),
            Special::Counter => {
                self.counter += 1;
                number(self.counter - 1)
            }
            Special::IncludeLevel => number(self.files.len().saturating_sub(1) as u32),
            Special::Date => string(&date(seconds_now() / 86_400)),
            Special::Time => {
                let now = seconds_now();
                string(&format!("{:02}:{:02}:{:02}", now / 3600 % 24, now / 60 % 60, now % 60))
            }
            _ => number(self.answer(special, name).into()),
        };
        self.admit_steps(text.len() + STEPS_PER_USE, name.loc);
        Token::new(kind, self.session.interner.intern(&text), name.loc)
    }

    fn answer(&mut self, question: Special, name: Token) -> bool {
        let Some(operand) = self.parenthesised() else {
            self.error(name.loc, format!("'{}' needs an operand in parentheses", self.text(name)));
            return false;
        };
        match (question, &operand[..]) {
            (Special::HasInclude { next }, _) => {
                let admitted =
                    self.admit_nesting("macro arguments are", name.loc) && self.admit_steps(operand.len(), name.loc);
                let header = if admitted { self.computed_header_name(&operand, name.loc) } else { None };
                self.used.nesting -= 1;
                header.is_some_and(|header| self.has_include(&header, next, name.loc))
            }
            (Special::HasAttribute, &[word]) => parse::has_attribute(self.text(word).trim_matches('_')),
            (Special::HasBuiltin, &[word]) => check::has_builtin(self.text(word)),
            (Special::HasFeature, &[word]) => FEATURES.contains(&self.text(word).trim_matches('_')),
            _ => false,
        }
    }

    /// The tokens between the next `(` and its `)`, as they are written.
    pub(super) fn parenthesised(&mut self) -> Option<Vec<Token>> {
        let mut tokens = Vec::new();
        let mut depth = 0;
        loop {
            let token = self.next_raw();
            if token.kind == TokenKind::Eof || (depth == 0 && token.kind != TokenKind::LeftParen) {
                self.unread(token);
                return None;
            }
            match token.kind {
                TokenKind::RightParen if depth == 1 => return Some(tokens.split_off(1)),
                TokenKind::RightParen => depth -= 1,
                TokenKind::LeftParen => depth += 1,
                _ => {}
            }
            self.admit_steps(4, token.loc);
            tokens.push(token);
        }
    }
}

/// In UTC.
fn seconds_now() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_secs())
}

/// A day counted from 1 January 1970, as `__DATE__` writes it.
pub fn date(mut days: u64) -> String {
    let (mut year, mut month) = (1970u64, 0);
    loop {
        let leap = year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400));
        let length = [31, 28 + u64::from(leap), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31][month];
        if days < length {
            return format!("{} {:2} {year}", &"JanFebMarAprMayJunJulAugSepOctNovDec"[3 * month..][..3], days + 1);
        }
        days -= length;
        (year, month) = if month == 11 { (year + 1, 0) } else { (year, month + 1) };
    }
}
