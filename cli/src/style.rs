//! Colours. Print them through `anstream`, which drops them unless the output is a terminal.

use std::fmt::Display;

use anstyle::{AnsiColor, Style};

fn painted(style: Style, text: impl Display) -> String {
    format!("{style}{text}{style:#}")
}

pub fn good(text: impl Display) -> String {
    painted(AnsiColor::Green.on_default().bold(), text)
}

pub fn doubtful(text: impl Display) -> String {
    painted(AnsiColor::Yellow.on_default().bold(), text)
}

pub fn bad(text: impl Display) -> String {
    painted(AnsiColor::Red.on_default().bold(), text)
}

pub fn heading(text: &str) {
    anstream::println!("{}", painted(Style::new().bold(), text));
}

/// One indented line under a heading.
pub fn field(label: &str, value: impl Display) {
    anstream::println!("  {label:23} {value}");
}
