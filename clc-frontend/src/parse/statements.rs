//! Statements.

use clc_ir::Unroll;

use super::words::{Specifier, Word};
use super::{Parsed, Parser};
use crate::check::Attributes;
use crate::token::TokenKind;
use crate::tree::{ExprId, ExprKind, Loop, Stmt};

impl Parser<'_> {
    /// A block, in the scope that the caller has opened.
    pub(super) fn braced_statements(&mut self) -> Parsed<Vec<Stmt>> {
        let open = self.advance();
        let mut statements = Vec::new();
        while !self.is(TokenKind::RightBrace) && !self.is(TokenKind::Eof) {
            self.recovering(|parser| parser.block_item(&mut statements));
        }
        self.close(TokenKind::RightBrace, open)?;
        Ok(statements)
    }

    fn block_item(&mut self, out: &mut Vec<Stmt>) -> Parsed<()> {
        self.labels(out)?;
        if self.is(TokenKind::RightBrace) || self.eat(TokenKind::Semicolon) {
            return Ok(());
        }
        if self.starts_declaration()? {
            return self.declaration(out);
        }
        self.mark_statement(out);
        out.push(self.nested(Self::unlabelled_statement)?);
        Ok(())
    }

    /// A statement that has a condition is marked there instead, each time that it is tested.
    fn mark_statement(&mut self, out: &mut Vec<Stmt>) {
        let has_condition = matches!(self.word, Word::If | Word::Switch | Word::For | Word::While | Word::Do);
        if self.check.tree.options.is_debugged() && !has_condition && !self.is(TokenKind::LeftBrace) {
            out.push(Stmt::At(self.token.loc));
        }
    }

    /// Asks a question at the first token that is past any attributes, and stays where it is.
    fn past_attributes(&mut self, question: impl FnOnce(&mut Self) -> bool) -> Parsed<bool> {
        let start = self.at;
        loop {
            if self.eat_word(Word::Specifier(Specifier::Attribute)) {
                self.skip_parentheses()?;
            } else if !self.eat_word(Word::Extension) {
                break;
            }
        }
        let answer = question(self);
        self.seek(start);
        Ok(answer)
    }

    /// Attributes may also stand before a loop or a lone semicolon.
    fn starts_declaration(&mut self) -> Parsed<bool> {
        self.past_attributes(|parser| {
            parser.word == Word::StaticAssert || parser.starts_type(parser.at) || parser.at_unknown_type(false)
        })
    }

    fn at_label(&mut self) -> bool {
        matches!(self.word, Word::Name(_)) && self.peek().kind == TokenKind::Colon
    }

    fn labels(&mut self, out: &mut Vec<Stmt>) -> Parsed<()> {
        loop {
            if self.word == Word::Specifier(Specifier::Attribute) && self.past_attributes(Self::at_label)? {
                self.attributes(&mut Attributes::default())?;
            }
            let token = self.token;
            if self.eat_word(Word::Case) {
                let low = self.conditional()?;
                let high = if self.eat(TokenKind::Ellipsis) { Some(self.conditional()?) } else { None };
                out.extend(self.check.case_label(low, high, token.loc));
            } else if self.eat_word(Word::Default) {
                out.extend(self.check.default_label(token.loc));
            } else if self.at_label() {
                self.advance();
                out.push(self.check.named_label(token.symbol, token.loc));
            } else {
                return Ok(());
            }
            self.expect(TokenKind::Colon)?;
        }
    }

    /// The body of another statement.
    fn statement(&mut self) -> Parsed<Stmt> {
        let mut labelled = Vec::new();
        self.labels(&mut labelled)?;
        self.mark_statement(&mut labelled);
        let statement = self.nested(Self::unlabelled_statement)?;
        if labelled.is_empty() {
            return Ok(statement);
        }
        labelled.push(statement);
        Ok(Stmt::Block(labelled))
    }

    fn unlabelled_statement(&mut self) -> Parsed<Stmt> {
        let mut attributes = Attributes::default();
        let start = self.at;
        self.attributes(&mut attributes)?;
        let (loc, word) = (self.token.loc, self.word);
        let (statement, what) = match word {
            Word::If => return self.if_chain(),
            Word::Switch => return self.switch(),
            Word::For | Word::While | Word::Do => {
                let unroll = attributes.unroll.or(self.unit.pragmas.unroll_at(start)).unwrap_or_default();
                return self.scoped(|parser| parser.iteration(unroll));
            }
            _ if self.is(TokenKind::LeftBrace) => return self.scoped(Self::braced_statements).map(Stmt::Block),
            _ if self.is(TokenKind::Semicolon) => (Stmt::EMPTY, ""),
            Word::Asm => (self.assembly()?, "statement"),
            _ if self.eat_word(Word::Break) => (self.check.break_statement(loc), "break statement"),
            _ if self.eat_word(Word::Continue) => (self.check.continue_statement(loc), "continue statement"),
            _ if self.eat_word(Word::Goto) => {
                let (name, loc) = self.identifier()?;
                (self.check.goto(name, loc), "goto statement")
            }
            _ if self.eat_word(Word::Return) => {
                let value = self.expression_unless(TokenKind::Semicolon)?;
                (self.check.return_statement(value, loc), "return statement")
            }
            _ => {
                let expr = self.expression()?;
                (self.check.expression_statement(expr), "expression")
            }
        };
        self.semicolon(what)?;
        Ok(statement)
    }

    /// Assembly without instructions or outputs, which programs use to restrain an optimiser, does nothing.
    fn assembly(&mut self) -> Parsed<Stmt> {
        let loc = self.advance().loc;
        self.eat_word(Word::Specifier(Specifier::Volatile));
        let template = self.peek();
        if self.check.text(template.symbol) != "\"\"" || self.token_at(self.at + 2).kind == TokenKind::String {
            return self.abandon(loc, "inline assembly is not supported");
        }
        self.skip_parentheses().map(|()| Stmt::EMPTY)
    }

    fn expression_unless(&mut self, end: TokenKind) -> Parsed<Option<ExprId>> {
        if self.is(end) { Ok(None) } else { self.expression().map(Some) }
    }

    fn condition(&mut self) -> Parsed<ExprId> {
        let has_own_parentheses = self.peek().kind == TokenKind::LeftParen;
        let expr = self.in_parentheses(Self::expression)?;
        if !has_own_parentheses && matches!(self.check.tree.exprs[expr].kind, ExprKind::Assign(..)) {
            self.check
                .warning(self.check.loc(expr), "using the result of an assignment as a condition; did you mean '=='?");
        }
        Ok(self.check.condition(expr))
    }

    fn if_chain(&mut self) -> Parsed<Stmt> {
        let mut arms = Vec::new();
        while self.eat_word(Word::If) {
            arms.push((self.condition()?, self.statement()?));
            if !self.eat_word(Word::Else) {
                return Ok(Stmt::If { arms, otherwise: None });
            }
        }
        Ok(Stmt::If { arms, otherwise: Some(Box::new(self.statement()?)) })
    }

    fn switch(&mut self) -> Parsed<Stmt> {
        self.advance();
        let value = self.in_parentheses(Self::expression)?;
        self.check.begin_switch(value);
        match self.statement() {
            Ok(body) => Ok(self.check.end_switch(body)),
            Err(abandoned) => {
                self.check.end_switch(Stmt::EMPTY);
                Err(abandoned)
            }
        }
    }

    fn iteration(&mut self, unroll: Unroll) -> Parsed<Stmt> {
        let keyword = self.word;
        self.advance();
        let mut statements = Vec::new();
        let (mut condition, step) = match keyword {
            Word::For => self.in_parentheses(|parser| parser.for_clauses(&mut statements))?,
            Word::While => (Some(self.condition()?), None),
            _ => (None, None),
        };
        let (next, exit) = self.check.begin_loop();
        let body = self.statement();
        self.check.end_loop();
        let (body, tests_first) = (body?, keyword != Word::Do);
        if !tests_first {
            if !self.eat_word(Word::While) {
                return self.expected("'while'");
            }
            condition = Some(self.condition()?);
            self.semicolon("do/while statement")?;
        }
        statements.push(Stmt::Loop(Box::new(Loop { condition, tests_first, body, step, next, exit, unroll })));
        Ok(Stmt::Block(statements))
    }

    /// Appends the first clause, and gives the condition and the step.
    fn for_clauses(&mut self, out: &mut Vec<Stmt>) -> Parsed<(Option<ExprId>, Option<ExprId>)> {
        if self.starts_declaration()? {
            self.declaration(out)?;
        } else {
            self.mark_statement(out);
            out.extend(
                self.expression_unless(TokenKind::Semicolon)?.map(|first| Stmt::Expr(self.check.discard(first))),
            );
            self.expect(TokenKind::Semicolon)?;
        }
        let condition = self.expression_unless(TokenKind::Semicolon)?.map(|condition| self.check.condition(condition));
        self.expect(TokenKind::Semicolon)?;
        Ok((condition, self.expression_unless(TokenKind::RightParen)?.map(|step| self.check.discard(step))))
    }
}
