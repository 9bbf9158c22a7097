//! Takes tokens, numbers and types from one line of the text form.

use super::names::SCALARS;
use crate::{EntityRef, Type};

pub(super) type Result<T> = std::result::Result<T, String>;

/// The tokens of one line that are still to be read.
#[derive(Clone)]
pub(super) struct Line<'t> {
    pub number: usize,
    pub rest: &'t str,
}

impl<'t> Line<'t> {
    pub fn peek(&self) -> &'t str {
        let end = self.rest.find(|c: char| c.is_whitespace() || "()[]{},:=".contains(c));
        &self.rest[..end.unwrap_or(self.rest.len()).max(1).min(self.rest.len())]
    }

    pub fn next(&mut self) -> &'t str {
        let token = self.peek();
        self.rest = self.rest[token.len()..].trim_start();
        token
    }

    pub fn eat(&mut self, token: &str) -> bool {
        self.peek() == token && self.next() == token
    }

    /// Takes the next token, which `read` must accept.
    pub fn read<T>(&mut self, what: &str, read: impl FnOnce(&'t str) -> Option<T>) -> Result<T> {
        let token = self.next();
        read(token).ok_or_else(|| format!("line {}: expected {what}, found `{token}`", self.number))
    }

    pub fn expect(&mut self, token: &str) -> Result<()> {
        self.read(&format!("`{token}`"), |found| (found == token).then_some(()))
    }

    pub fn end(&mut self) -> Result<()> {
        self.read("the end of the line", |found| found.is_empty().then_some(()))
    }

    pub fn number<T: std::str::FromStr>(&mut self) -> Result<T> {
        self.read("a number", |token| token.parse().ok())
    }

    pub fn entity<T: EntityRef>(&mut self, prefix: &str) -> Result<T> {
        self.read(prefix, |token| token.strip_prefix(prefix)?.parse().ok().map(T::new))
    }

    pub fn ty(&mut self) -> Result<Type> {
        self.read("a type", |token| {
            let (name, lanes) = token.split_once('x').unwrap_or((token, "1"));
            Some(Type::new(SCALARS.iter().find(|entry| entry.0 == name)?.1, lanes.parse().ok()?))
        })
    }

    pub fn size_and_alignment(&mut self) -> Result<(u32, u32)> {
        let bytes = self.number()?;
        self.expect("align")?;
        Ok((bytes, self.number()?))
    }

    /// Reads the lanes of `[1 2 3]`, whose bracket is already taken.
    pub fn lanes(&mut self, read: impl Fn(&str) -> Option<u64>) -> Result<Vec<u64>> {
        let mut lanes = Vec::new();
        while !self.eat("]") {
            lanes.push(self.read("a lane", &read)?);
        }
        Ok(lanes)
    }

    pub fn is_label(&self) -> bool {
        self.rest.ends_with(':')
    }

    /// Takes `name: type =`, if the line starts so.
    pub fn definition(&mut self) -> Result<Option<(&'t str, Type)>> {
        if !self.rest.contains('=') {
            return Ok(None);
        }
        let name = self.next();
        self.expect(":")?;
        let ty = self.ty()?;
        self.expect("=")?;
        Ok(Some((name, ty)))
    }
}
