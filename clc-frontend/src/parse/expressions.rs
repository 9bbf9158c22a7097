//! Operators, by precedence climbing. A chain of operators that group from the left is read in a loop.

use smallvec::SmallVec;

use super::words::Word;
use super::{Parsed, Parser};
use crate::check::Operator;
use crate::source::Loc;
use crate::token::TokenKind;
use crate::tree::{Arithmetic, ExprId, Logic, Qualified, Relation};

/// A binary operator and how tightly it binds.
fn binary_operator(kind: TokenKind) -> Option<(Operator, u8)> {
    Some(match kind {
        TokenKind::Star => (Operator::Arithmetic(Arithmetic::Mul), 10),
        TokenKind::Slash => (Operator::Arithmetic(Arithmetic::Div), 10),
        TokenKind::Percent => (Operator::Arithmetic(Arithmetic::Rem), 10),
        TokenKind::Plus => (Operator::Arithmetic(Arithmetic::Add), 9),
        TokenKind::Minus => (Operator::Arithmetic(Arithmetic::Sub), 9),
        TokenKind::Shl => (Operator::Arithmetic(Arithmetic::Shl), 8),
        TokenKind::Shr => (Operator::Arithmetic(Arithmetic::Shr), 8),
        TokenKind::Less => (Operator::Relation(Relation::Lt), 7),
        TokenKind::Greater => (Operator::Relation(Relation::Gt), 7),
        TokenKind::LessEq => (Operator::Relation(Relation::Le), 7),
        TokenKind::GreaterEq => (Operator::Relation(Relation::Ge), 7),
        TokenKind::EqEq => (Operator::Relation(Relation::Eq), 6),
        TokenKind::BangEq => (Operator::Relation(Relation::Ne), 6),
        TokenKind::Amp => (Operator::Arithmetic(Arithmetic::And), 5),
        TokenKind::Caret => (Operator::Arithmetic(Arithmetic::Xor), 4),
        TokenKind::Pipe => (Operator::Arithmetic(Arithmetic::Or), 3),
        TokenKind::AmpAmp => (Operator::Logic(Logic::And), 2),
        TokenKind::PipePipe => (Operator::Logic(Logic::Or), 1),
        _ => return None,
    })
}

fn compound_assignment(kind: TokenKind) -> Option<Arithmetic> {
    Some(match kind {
        TokenKind::StarEq => Arithmetic::Mul,
        TokenKind::SlashEq => Arithmetic::Div,
        TokenKind::PercentEq => Arithmetic::Rem,
        TokenKind::PlusEq => Arithmetic::Add,
        TokenKind::MinusEq => Arithmetic::Sub,
        TokenKind::ShlEq => Arithmetic::Shl,
        TokenKind::ShrEq => Arithmetic::Shr,
        TokenKind::AmpEq => Arithmetic::And,
        TokenKind::CaretEq => Arithmetic::Xor,
        TokenKind::PipeEq => Arithmetic::Or,
        _ => return None,
    })
}

fn increment(kind: TokenKind) -> Arithmetic {
    if kind == TokenKind::PlusPlus { Arithmetic::Add } else { Arithmetic::Sub }
}

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Parsed<ExprId> {
        let mut left = self.assignment()?;
        while self.is(TokenKind::Comma) {
            let (loc, right) = (self.advance().loc, self.assignment()?);
            left = self.check.comma(left, right, loc);
        }
        Ok(left)
    }

    fn note_contraction(&mut self) {
        self.check.contracts = !self.check.tree.is_library && self.unit.pragmas.contracts_at(self.at - 1);
    }

    pub(super) fn assignment(&mut self) -> Parsed<ExprId> {
        let left = self.conditional()?;
        let op = compound_assignment(self.token.kind);
        if op.is_none() && !self.is(TokenKind::Eq) {
            return Ok(left);
        }
        let (loc, right) = (self.advance().loc, self.nested(Self::assignment)?);
        self.note_contraction();
        Ok(match op {
            Some(op) => self.check.update(op, left, right, false, loc),
            None => self.check.assign(left, right, loc),
        })
    }

    pub(super) fn conditional(&mut self) -> Parsed<ExprId> {
        let condition = self.binary(1)?;
        if !self.is(TokenKind::Question) {
            return Ok(condition);
        }
        let question = self.advance();
        let if_true = if self.is(TokenKind::Colon) { None } else { Some(self.nested(Self::expression)?) };
        self.close(TokenKind::Colon, question)?;
        let if_false = self.nested(Self::conditional)?;
        Ok(match if_true {
            Some(if_true) => self.check.conditional(condition, if_true, if_false, question.loc),
            None => self.check.first_unless_zero(condition, if_false, question.loc),
        })
    }

    fn binary(&mut self, weakest: u8) -> Parsed<ExprId> {
        let mut left = self.unary()?;
        while let Some((operator, strength)) = binary_operator(self.token.kind).filter(|&(_, own)| own >= weakest) {
            let (loc, right) = (self.advance().loc, self.binary(strength + 1)?);
            self.note_contraction();
            left = self.check.binary(operator, left, right, loc);
        }
        Ok(left)
    }

    /// A cast, or an operand with its prefix and postfix operators.
    fn unary(&mut self) -> Parsed<ExprId> {
        self.reach(self.depth + 1)?;
        self.depth += 1;
        let outer = std::mem::replace(&mut self.deepest, self.depth);
        let result = self.prefixed();
        self.deepest = self.deepest.max(outer);
        self.depth -= 1;
        result
    }

    fn prefixed(&mut self) -> Parsed<ExprId> {
        use TokenKind::{Amp, Bang, Minus, MinusMinus, Plus, PlusPlus, Star, Tilde};
        let (kind, loc) = (self.token.kind, self.token.loc);
        if let Amp | Star | Plus | Minus | Tilde | Bang | PlusPlus | MinusMinus = kind {
            self.advance();
            let operand = self.unary()?;
            return Ok(match kind {
                Amp => self.check.address_of(operand, loc),
                Star => self.check.deref(operand, loc),
                Plus => self.check.plus(operand, loc),
                Minus => self.check.negate(operand, loc),
                Tilde => self.check.complement(operand, loc),
                Bang => self.check.not(operand, loc),
                _ => self.check.increment(increment(kind), operand, false, loc),
            });
        }
        let word = self.word;
        match word {
            Word::Sizeof => self.measured().map(|ty| self.check.size_of(ty, loc)),
            Word::Alignof => self.measured().map(|ty| self.check.align_of(ty, loc)),
            Word::VecStep => self.measured().map(|ty| self.check.vec_step(ty, loc)),
            _ if self.eat_word(Word::Extension) => self.unary(),
            _ if self.at_type_in_parentheses() => {
                let ty = self.in_parentheses(Self::type_name)?;
                self.after_type(ty, loc)
            }
            _ => {
                let operand = self.primary()?;
                self.postfix(operand)
            }
        }
    }

    fn at_type_in_parentheses(&mut self) -> bool {
        self.is(TokenKind::LeftParen) && self.starts_type(self.at + 1)
    }

    /// Reads `sizeof` or its like, and gives the type of its operand.
    fn measured(&mut self) -> Parsed<Qualified> {
        let loc = self.advance().loc;
        if !self.at_type_in_parentheses() {
            return self.unary().map(|operand| self.check.type_of(operand));
        }
        let ty = self.in_parentheses(Self::type_name)?;
        if self.is(TokenKind::LeftBrace) || (ty.ty.is_vector() && self.is(TokenKind::LeftParen)) {
            return self.after_type(ty, loc).map(|literal| self.check.type_of(literal));
        }
        Ok(ty)
    }

    /// The rest of a compound literal, a vector literal or a cast.
    fn after_type(&mut self, ty: Qualified, loc: Loc) -> Parsed<ExprId> {
        let is_list = self.is(TokenKind::LeftParen) && self.peek().kind != TokenKind::LeftBrace;
        let literal = if self.is(TokenKind::LeftBrace) {
            let init = self.initializer()?;
            self.check.compound_literal(ty, init, loc)
        } else if ty.ty.is_vector() && is_list && !self.at_type_in_parentheses() {
            let parts = self.in_parentheses(Self::arguments)?;
            self.check.vector_literal(ty.ty, &parts, loc)
        } else {
            return self.unary().map(|operand| self.check.cast(ty, operand, loc));
        };
        self.postfix(literal)
    }

    fn arguments(&mut self) -> Parsed<SmallVec<[ExprId; 8]>> {
        let mut args = SmallVec::new();
        if !self.is(TokenKind::RightParen) {
            args.push(self.assignment()?);
            while self.eat(TokenKind::Comma) {
                args.push(self.assignment()?);
            }
        }
        Ok(args)
    }

    pub(super) fn postfix(&mut self, mut operand: ExprId) -> Parsed<ExprId> {
        loop {
            let token = self.token;
            operand = match token.kind {
                TokenKind::LeftParen => {
                    self.in_parentheses(Self::arguments).map(|args| self.check.call(operand, &args))?
                }
                TokenKind::LeftBracket => {
                    self.advance();
                    let index = self.expression()?;
                    self.close(TokenKind::RightBracket, token)?;
                    self.check.subscript(operand, index, self.check.loc(operand))
                }
                TokenKind::Dot | TokenKind::Arrow => {
                    self.advance();
                    let (name, loc) = self.identifier()?;
                    match token.kind {
                        TokenKind::Dot => self.check.member(operand, name, loc),
                        _ => self.check.arrow(operand, name, loc),
                    }
                }
                TokenKind::PlusPlus | TokenKind::MinusMinus => {
                    self.advance();
                    self.check.increment(increment(token.kind), operand, true, token.loc)
                }
                _ => return Ok(operand),
            };
            self.reach(self.deepest + 1)?;
        }
    }
}
