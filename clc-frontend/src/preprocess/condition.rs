//! The integer expressions of `#if` and of pragmas, evaluated in 64 bits by precedence climbing.

use super::Preprocessor;
use super::macros::State;
use crate::library::Element;
use crate::literal;
use crate::source::Loc;
use crate::token::{Token, TokenKind as Kind};

#[derive(Clone, Copy)]
struct Number {
    bits: u64,
    unsigned: bool,
}

impl Number {
    fn signed(value: impl Into<i64>) -> Self {
        Self { bits: value.into() as u64, unsigned: false }
    }

    fn wide(self) -> i128 {
        if self.unsigned { self.bits.into() } else { (self.bits as i64).into() }
    }
}

type Evaluated = Result<Number, (Loc, String)>;

impl Preprocessor<'_> {
    pub(super) fn condition(&mut self, tokens: &[Token], end: Loc) -> bool {
        self.evaluate(tokens, end, true)
            .map_err(|(loc, message)| self.error(loc, message))
            .is_ok_and(|value| value.bits != 0)
    }

    /// The value of a pragma's operand, unless it takes the parser to find it.
    pub(super) fn pragma_operand(&mut self, tokens: &[Token], end: Loc) -> Option<u32> {
        u32::try_from(self.evaluate(tokens, end, false).ok()?.wide()).ok()
    }

    fn evaluate(&mut self, tokens: &[Token], end: Loc, names_are_zero: bool) -> Evaluated {
        self.push_line(tokens, end);
        let mut evaluator = Evaluator { next: self.next_expanded(), preprocessor: self, names_are_zero };
        let value = evaluator.expression(0, true);
        let after = evaluator.next;
        while evaluator.advance().kind != Kind::Eof {}
        match value {
            Ok(_) if after.kind != Kind::Eof => Err((
                after.loc,
                format!("'{}' is not a binary operator in a preprocessor expression", self.text(after)),
            )),
            _ => value,
        }
    }
}

struct Evaluator<'a, 'b> {
    preprocessor: &'a mut Preprocessor<'b>,
    /// The line's `Eof` stays here once it is read.
    next: Token,
    names_are_zero: bool,
}

impl Evaluator<'_, '_> {
    fn advance(&mut self) -> Token {
        let token = self.next;
        if token.kind != Kind::Eof {
            self.next = self.preprocessor.next_expanded();
        }
        token
    }

    fn expect(&mut self, kind: Kind) -> Result<(), (Loc, String)> {
        match self.advance() {
            token if token.kind == kind => Ok(()),
            token => Err((token.loc, format!("expected '{}' in preprocessor expression", kind.spelling()))),
        }
    }

    /// Takes the operators that bind at least as tightly as `level`. Only `live` code can divide by zero.
    fn expression(&mut self, level: u8, live: bool) -> Evaluated {
        let admitted = self.preprocessor.admit_nesting("the preprocessor expression is", self.next.loc);
        let value = if admitted { self.operators(level, live) } else { Err((self.next.loc, String::new())) };
        self.preprocessor.used.nesting -= 1;
        value
    }

    fn operators(&mut self, level: u8, live: bool) -> Evaluated {
        let mut left = self.operand(live)?;
        while let Some(own) = precedence(self.next.kind).filter(|&own| own >= level) {
            let operator = self.advance();
            let holds = left.bits != 0;
            left = match operator.kind {
                Kind::Question => {
                    let yes = self.expression(0, live && holds)?;
                    self.expect(Kind::Colon)?;
                    let no = self.expression(own, live && !holds)?;
                    Number { bits: if holds { yes.bits } else { no.bits }, unsigned: yes.unsigned || no.unsigned }
                }
                Kind::AmpAmp => Number::signed(self.expression(own + 1, live && holds)?.bits != 0 && holds),
                Kind::PipePipe => Number::signed(self.expression(own + 1, live && !holds)?.bits != 0 || holds),
                kind => match binary(kind, left, self.expression(own + 1, live)?) {
                    Some(value) => value,
                    None if live => return Err((operator.loc, "division by zero in preprocessor expression".into())),
                    None => left,
                },
            };
        }
        Ok(left)
    }

    fn operand(&mut self, live: bool) -> Evaluated {
        if self.preprocessor.is_word(self.next, "defined") {
            return self.defined();
        }
        let token = self.advance();
        if token.kind.is_literal() {
            self.preprocessor.admit_literal(token);
        }
        let text = self.preprocessor.text(token);
        let invalid = |what: &str| (token.loc, format!("{what} in preprocessor expression"));
        match token.kind {
            Kind::Number => integer(text).ok_or_else(|| invalid(&format!("invalid integer constant '{text}'"))),
            Kind::Char => literal::character(text).map(|character| Number::signed(character.value)).map_err(invalid),
            Kind::Identifier if self.next.kind == Kind::LeftParen => {
                Err((token.loc, format!("function-like macro '{text}' is not defined")))
            }
            Kind::Identifier if self.names_are_zero => Ok(Number::signed(text == "true")),
            Kind::LeftParen => {
                let value = self.expression(0, live)?;
                self.expect(Kind::RightParen).map(|()| value)
            }
            Kind::Plus | Kind::Minus | Kind::Tilde | Kind::Bang => {
                let value = self.expression(u8::MAX, live)?;
                Ok(match token.kind {
                    Kind::Minus => Number { bits: value.bits.wrapping_neg(), ..value },
                    Kind::Tilde => Number { bits: !value.bits, ..value },
                    Kind::Bang => Number::signed(value.bits == 0),
                    _ => value,
                })
            }
            _ => Err(invalid("expected a value")),
        }
    }

    fn defined(&mut self) -> Evaluated {
        self.next = self.preprocessor.next_raw();
        let parenthesised = self.next.kind == Kind::LeftParen;
        if parenthesised {
            self.next = self.preprocessor.next_raw();
        }
        if self.next.kind != Kind::Identifier {
            return Err((self.next.loc, "macro name must be an identifier".into()));
        }
        let name = self.advance();
        if parenthesised {
            self.expect(Kind::RightParen)?;
        }
        Ok(Number::signed(self.preprocessor.state(name.symbol) != State::Undefined))
    }
}

fn precedence(kind: Kind) -> Option<u8> {
    Some(match kind {
        Kind::Comma => 0,
        Kind::Question => 1,
        Kind::PipePipe => 2,
        Kind::AmpAmp => 3,
        Kind::Pipe => 4,
        Kind::Caret => 5,
        Kind::Amp => 6,
        Kind::EqEq | Kind::BangEq => 7,
        Kind::Less | Kind::Greater | Kind::LessEq | Kind::GreaterEq => 8,
        Kind::Shl | Kind::Shr => 9,
        Kind::Plus | Kind::Minus => 10,
        Kind::Star | Kind::Slash | Kind::Percent => 11,
        _ => return None,
    })
}

/// Gives nothing for a division by zero.
fn binary(kind: Kind, left: Number, right: Number) -> Option<Number> {
    let unsigned = left.unsigned || right.unsigned;
    let (a, b) = (Number { unsigned, ..left }.wide(), Number { unsigned, ..right }.wide());
    let arithmetic = |value: i128| Number { bits: value as u64, unsigned };
    Some(match kind {
        Kind::Star => arithmetic(a.wrapping_mul(b)),
        Kind::Slash => arithmetic(a.checked_div(b)?),
        Kind::Percent => arithmetic(a.checked_rem(b)?),
        Kind::Plus => arithmetic(a + b),
        Kind::Minus => arithmetic(a - b),
        Kind::Amp => arithmetic(a & b),
        Kind::Caret => arithmetic(a ^ b),
        Kind::Pipe => arithmetic(a | b),
        Kind::Shl => Number { bits: (left.wide() << right.bits.min(64)) as u64, ..left },
        Kind::Shr => Number { bits: (left.wide() >> right.bits.min(64)) as u64, ..left },
        Kind::Less => Number::signed(a < b),
        Kind::Greater => Number::signed(a > b),
        Kind::LessEq => Number::signed(a <= b),
        Kind::GreaterEq => Number::signed(a >= b),
        Kind::EqEq => Number::signed(a == b),
        Kind::BangEq => Number::signed(a != b),
        _ => right,
    })
}

/// Here every type is as wide as `long`, so only a suffix or the 64th bit makes a number unsigned.
fn integer(text: &str) -> Option<Number> {
    let (_, bits) = literal::number(text, Element::Double).ok().filter(|(element, _)| element.is_integer())?;
    Some(Number { bits, unsigned: text.contains(['u', 'U']) || bits > i64::MAX as u64 })
}
