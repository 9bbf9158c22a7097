//! Errors and warnings, collected during a build and then written out in clang's layout.

use std::fmt::Write;

use crate::interner::Interner;
use crate::options::Warnings;
use crate::source::{Loc, SourceMap};

const MAX_ERRORS: usize = 20;
const MAX_WARNINGS: usize = 100;
/// Of a longer chain of macros or includes, only both ends are shown.
const MAX_CHAIN: usize = 6;
/// Bytes of a long line that an excerpt keeps on each side of the caret.
const EXCERPT_REACH: usize = 100;
const MAX_MESSAGE: usize = 2000;

struct Diagnostic {
    severity: &'static str,
    loc: Loc,
    message: String,
}

#[derive(Default)]
pub struct Diagnostics {
    /// What `-w` and `-Werror` ask for.
    pub warnings: Warnings,
    entries: Vec<Diagnostic>,
    error_count: usize,
    warning_count: usize,
    /// Whether the last error or warning was left out, and so its notes too.
    dropped: bool,
}

impl Diagnostics {
    pub fn error(&mut self, loc: Loc, message: impl Into<String>) {
        self.error_count += 1;
        self.dropped = self.error_count > MAX_ERRORS;
        self.push("error", loc, message.into());
    }

    pub fn warning(&mut self, loc: Loc, message: impl Into<String>) {
        match self.warnings {
            Warnings::Hidden => self.dropped = true,
            Warnings::AsErrors => self.error(loc, message.into() + " [-Werror]"),
            Warnings::Shown => self.notice(loc, message),
        }
    }

    /// A warning that `-Werror` leaves a warning.
    pub fn notice(&mut self, loc: Loc, message: impl Into<String>) {
        self.warning_count += usize::from(self.warnings != Warnings::Hidden);
        self.dropped = self.warnings == Warnings::Hidden || self.warning_count > MAX_WARNINGS;
        self.push("warning", loc, message.into());
    }

    /// Adds to the last error or warning.
    pub fn note(&mut self, loc: Loc, message: impl Into<String>) {
        self.push("note", loc, message.into());
    }

    pub fn has_errors(&self) -> bool {
        self.error_count > 0
    }

    /// Whether further errors would go unreported, so that work may stop.
    pub fn is_full(&self) -> bool {
        self.error_count > MAX_ERRORS
    }

    fn push(&mut self, severity: &'static str, loc: Loc, mut message: String) {
        if self.dropped {
            return;
        }
        if message.len() > MAX_MESSAGE {
            message.replace_range(message.floor_char_boundary(MAX_MESSAGE).., "...");
        }
        self.entries.push(Diagnostic { severity, loc, message });
    }

    pub fn render(&self, sources: &SourceMap, interner: &Interner) -> String {
        let mut log = Log { sources, interner, text: String::new() };
        for entry in &self.entries {
            log.entry(entry);
        }
        let counted = |count: usize, noun: &str| match count {
            0 => None,
            1 => Some(format!("1 {noun}")),
            _ => Some(format!("{count} {noun}s")),
        };
        if self.is_full() {
            log.text.push_str("error: too many errors, stopping now\n");
        }
        let totals = [counted(self.warning_count, "warning"), counted(self.error_count.min(MAX_ERRORS), "error")];
        let totals: Vec<String> = totals.into_iter().flatten().collect();
        if !totals.is_empty() {
            let _ = writeln!(log.text, "{} generated.", totals.join(" and "));
        }
        log.text
    }
}

struct Log<'a> {
    sources: &'a SourceMap,
    interner: &'a Interner,
    text: String,
}

impl Log<'_> {
    fn entry(&mut self, entry: &Diagnostic) {
        let sources = self.sources;
        let root = sources.root(entry.loc);
        let includes = std::iter::successors(sources.included_from(root), |&loc| sources.included_from(loc));
        for from in both_ends(includes.collect()).into_iter().flatten() {
            let position = sources.position(from);
            let name = &sources.file_names()[usize::from(position.file)];
            let _ = writeln!(self.text, "In file included from {}:{}:", printable(name), position.line);
        }
        self.message(entry.severity, root, &entry.message);

        let mut macros = Vec::new();
        let mut loc = entry.loc;
        while let Some((name, call)) = sources.macro_use(loc) {
            macros.push((name, sources.spelling(loc)));
            loc = call;
        }
        for step in both_ends(macros) {
            match step {
                Some((_, Loc::NONE)) => {}
                Some((name, loc)) => {
                    self.message("note", loc, &format!("expanded from macro '{}'", self.interner.text(name)));
                }
                None => self.text.push_str("note: (skipping further macro expansions)\n"),
            }
        }
    }

    fn message(&mut self, severity: &str, loc: Loc, message: &str) {
        let position = self.sources.position(loc);
        if position.line != 0 {
            let name = &self.sources.file_names()[usize::from(position.file)];
            let _ = write!(self.text, "{}:{}:{}: ", printable(name), position.line, position.column);
        }
        let _ = writeln!(self.text, "{severity}: {}", printable(message));
        if let Some((line, at)) = self.sources.line_text(loc) {
            let at = at.min(line.len());
            let (start, end) = (at.saturating_sub(EXCERPT_REACH), line.len().min(at + EXCERPT_REACH));
            let shown = |bytes| printable(&String::from_utf8_lossy(bytes));
            let before = if start > 0 { "..." } else { "" }.to_owned() + &shown(&line[start..at]);
            let after = shown(&line[at..end]) + if end < line.len() { "..." } else { "" };
            let number = format!("{:5}", position.line);
            let _ = writeln!(self.text, "{number} | {before}{after}");
            let _ = writeln!(self.text, "{:2$} | {:3$}^", "", "", number.len(), before.chars().count());
        }
    }
}

/// Reverses a chain, and puts one `None` in place of the middle of a long one.
fn both_ends<T>(chain: Vec<T>) -> Vec<Option<T>> {
    let mut steps: Vec<Option<T>> = chain.into_iter().rev().map(Some).collect();
    if steps.len() > MAX_CHAIN {
        steps.splice(MAX_CHAIN / 2..steps.len() - MAX_CHAIN / 2, [None]);
    }
    steps
}

/// A log is a C string that ends up on terminals, so it holds no NUL and no other control character.
fn printable(text: &str) -> String {
    text.replace('\t', "    ").replace(char::is_control, "\u{fffd}")
}
