//! `#pragma` and `_Pragma`.

use super::Preprocessor;
use super::expand::unquoted;
use crate::lexer::Lexer;
use crate::parse::PRAGMA_UNROLL;
use crate::source::Loc;
use crate::token::{Token, TokenKind};

impl Preprocessor<'_> {
    pub(super) fn pragma_operator(&mut self, loc: Loc) {
        match self.parenthesised().map(|operand| self.expand_line(&operand, loc)).as_deref() {
            Some(&[literal @ Token { kind: TokenKind::String, .. }]) => {
                let text = unquoted(self.text(literal));
                if self.admit_steps(4 * text.len(), loc) {
                    let tokens = Lexer::tokens_of(text.as_bytes(), loc, self.session);
                    self.pragma(&tokens);
                }
            }
            _ => self.error(loc, "_Pragma takes a string literal in parentheses"),
        }
    }

    pub(super) fn pragma(&mut self, tokens: &[Token]) {
        let Some(&Token { loc, .. }) = tokens.first() else { return };
        let words: Vec<String> = tokens.iter().take(6).map(|&token| self.text(token).to_owned()).collect();
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        let here = self.output.len() as u32;
        match words[..] {
            ["once"] => self.include_only_once(),
            ["unroll"] | ["clang", "loop", "unroll", "(", "full" | "enable", ..] => self.unroll(0),
            ["nounroll"] | ["clang", "loop", "unroll", "(", "disable", ..] => self.unroll(1),
            ["unroll", ..] => self.unroll_by(&tokens[1..], loc),
            ["GCC", "unroll", _, ..] => self.unroll_by(&tokens[2..], loc),
            ["clang", "loop", "unroll_count", ..] => self.unroll_by(&tokens[3..], loc),
            ["pack", ..] => {
                let operands = self.expand_line(&tokens[1..], loc);
                match self.pack(&operands, loc) {
                    Some(()) => self.pragmas.found.pack.push((here, self.pragmas.pack)),
                    None => {
                        self.warning(loc, "ignoring #pragma pack: expected 1, 2, 4, 8, 16, push or pop in parentheses")
                    }
                }
            }
            ["OPENCL" | "STDC", "FP_CONTRACT", setting] | ["clang", "fp", "contract", "(", setting, ")"] => {
                match setting.to_ascii_uppercase().as_str() {
                    "ON" | "DEFAULT" | "FAST" => self.pragmas.found.contract.push((here, 1)),
                    "OFF" => self.pragmas.found.contract.push((here, 0)),
                    _ => self.warning(loc, "ignoring #pragma FP_CONTRACT: expected ON, OFF or DEFAULT"),
                }
            }
            ["OPENCL", "EXTENSION", name, ":", behaviour @ ("enable" | "disable" | "require" | "warn"), ..] => {
                if behaviour != "disable" && name != "all" && !self.options.code.language.has_extension(name) {
                    self.warning(tokens[2].loc, format!("unsupported OpenCL extension '{name}' - ignoring"));
                }
            }
            ["OPENCL", "EXTENSION", ..] => {
                self.warning(loc, "ignoring #pragma OPENCL EXTENSION: expected 'NAME : enable' or 'NAME : disable'")
            }
            [action @ ("push_macro" | "pop_macro"), "(", name, ")"] if tokens[2].kind == TokenKind::String => {
                let name = self.session.interner.intern(&unquoted(name));
                let current = self.definition(name);
                let pushed = self.pragmas.pushed_macros.entry(name).or_default();
                if action == "push_macro" {
                    pushed.push(current);
                } else if let Some(earlier) = pushed.pop() {
                    self.macros.change(name, earlier);
                }
            }
            ["message", ..] => {
                let message = self.message(&tokens[1..], loc);
                self.session.diagnostics.notice(loc, message);
            }
            ["GCC", severity @ ("warning" | "error"), ..] => {
                let message = self.message(&tokens[2..], loc);
                if severity == "error" { self.error(loc, message) } else { self.warning(loc, message) }
            }
            ["clang" | "GCC" | "STDC" | "region" | "endregion" | "mark", ..] => {}
            // clang says nothing unless asked, so programs that build with -Werror have such pragmas.
            _ => self.session.diagnostics.notice(loc, "unknown pragma ignored"),
        }
    }

    fn unroll(&mut self, count: u32) {
        self.pragmas.found.unroll.push((self.output.len() as u32, count));
    }

    /// Only the parser knows what a name in the count means, so such a count goes to it as an attribute.
    fn unroll_by(&mut self, count: &[Token], loc: Loc) {
        use TokenKind::{Identifier, LeftBrace, Semicolon, Stray};
        let count = self.expand_line(count, loc);
        let has = |kinds: &[TokenKind]| count.iter().any(|token| kinds.contains(&token.kind));
        if let Some(count) = self.pragma_operand(&count, loc) {
            self.unroll(count.max(1));
        } else if has(&[Identifier]) && !has(&[LeftBrace, Semicolon, Stray]) {
            let [open, close] = [format!("__attribute__(({PRAGMA_UNROLL}("), ")))".into()]
                .map(|text| Lexer::tokens_of(text.as_bytes(), loc, self.session));
            self.pragmas.loop_attribute = Some([open, count, close].concat());
        }
    }

    fn pack(&mut self, operands: &[Token], loc: Loc) -> Option<()> {
        let [Token { kind: TokenKind::LeftParen, .. }, inside @ .., Token { kind: TokenKind::RightParen, .. }] =
            operands
        else {
            return None;
        };
        let align = match inside.last() {
            Some(&last) if last.kind == TokenKind::Number => {
                Some(self.pragma_operand(&[last], loc).filter(|align| matches!(align, 0 | 1 | 2 | 4 | 8 | 16))?)
            }
            _ => None,
        };
        match inside.first() {
            Some(&first) if self.is_word(first, "push") => self.pragmas.pushed_packs.push(self.pragmas.pack),
            Some(&first) if self.is_word(first, "pop") => match self.pragmas.pushed_packs.pop() {
                Some(earlier) => self.pragmas.pack = earlier,
                None => self.warning(loc, "#pragma pack(pop) without a matching push"),
            },
            Some(_) if align.is_none() || inside.len() > 1 => return None,
            _ => self.pragmas.pack = 0,
        }
        self.pragmas.pack = align.unwrap_or(self.pragmas.pack);
        Some(())
    }

    fn message(&mut self, operands: &[Token], loc: Loc) -> String {
        let mut message = String::new();
        for token in self.expand_line(operands, loc) {
            if token.kind == TokenKind::String && self.admit_steps(self.text(token).len(), loc) {
                message += &unquoted(self.text(token));
            }
        }
        message
    }
}
