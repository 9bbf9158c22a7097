//! A preprocessed unit as text that builds to the same program.

use std::fmt::Write;

use super::expand::escaped;
use crate::lexer;
use crate::session::Session;
use crate::token::{Token, TokenKind};
use crate::unit::Unit;

/// A longer gap between lines becomes a line marker.
const MAX_BLANK_LINES: u32 = 4;

pub fn print(session: &Session, unit: &Unit) -> String {
    let mut pragmas = pragma_lines(unit).into_iter().peekable();
    let mut text = String::new();
    let mut place = None;
    let mut previous = None;
    for (index, &token) in (0..).zip(&unit.tokens).filter(|(_, token)| token.kind != TokenKind::Eof) {
        while let Some((_, pragma)) = pragmas.next_if(|&(at, _)| at == index) {
            end_line(&mut text);
            let _ = writeln!(text, "#pragma {pragma}");
            place = None;
        }
        let position = session.sources.position(token.loc);
        // The tokens of a macro's use that spans lines do not come in the order of their lines.
        let gap = place.filter(|&(file, _)| file == position.file).map(|(_, line)| position.line.saturating_sub(line));
        if gap == Some(0) {
            if token.spaced || previous.is_some_and(|previous| would_join(session, previous, token)) {
                text.push(' ');
            }
        } else {
            match gap {
                Some(gap @ ..=MAX_BLANK_LINES) => text.extend((0..gap).map(|_| '\n')),
                _ => {
                    end_line(&mut text);
                    let name = &session.sources.file_names()[usize::from(position.file)];
                    let _ = writeln!(text, "# {} \"{}\"", position.line, escaped(name));
                }
            }
            text.extend((1..position.column.min(80)).map(|_| ' '));
            place = Some((position.file, position.line));
        }
        text += session.interner.text(token.symbol);
        previous = Some(token);
    }
    end_line(&mut text);
    text
}

fn end_line(text: &mut String) {
    if !text.is_empty() && !text.ends_with('\n') {
        text.push('\n');
    }
}

fn pragma_lines(unit: &Unit) -> Vec<(u32, String)> {
    let count = |count: u32| if count == 0 { String::new() } else { count.to_string() };
    let contract = |on: u32| format!("OPENCL FP_CONTRACT {}", if on == 0 { "OFF" } else { "ON" });
    let mut lines = Vec::new();
    lines.extend(unit.pragmas.pack.iter().map(|&(at, align)| (at, format!("pack({})", count(align)))));
    lines.extend(unit.pragmas.contract.iter().map(|&(at, on)| (at, contract(on))));
    lines.extend(
        unit.pragmas.unroll.iter().map(|&(at, by)| (at, format!("unroll {}", count(by)).trim_end().to_owned())),
    );
    lines.sort_by_key(|&(at, _)| at);
    lines
}

fn would_join(session: &Session, left: Token, right: Token) -> bool {
    let (left, right) = (session.interner.text(left.symbol), session.interner.text(right.symbol));
    let joined = format!("{left}{}", &right[..right.ceil_char_boundary(1)]);
    lexer::kind_of(joined.as_bytes()).is_some() || matches!(joined.as_str(), "//" | "/*" | ".." | "??" | "L\"" | "L'")
}
