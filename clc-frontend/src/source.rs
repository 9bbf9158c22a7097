//! Where each token came from: its file, the `#include` that opened the file, and the macros that produced it.
//!
//! Every inclusion of a file takes its own range of one 32-bit space of offsets.

use std::borrow::Cow;
use std::cell::Cell;
use std::collections::BTreeMap;
use std::rc::Rc;

use clc_ir::{FileId, Position};
use rustc_hash::FxHashMap;

use crate::interner::Symbol;

/// An OpenCL C source, or a header that `clCompileProgram` embeds.
#[derive(Clone, Copy, Debug)]
pub struct SourceFile<'a> {
    /// What diagnostics call it, and what `#include` finds a header by.
    pub name: &'a str,
    pub text: &'a [u8],
}

impl<'a> SourceFile<'a> {
    /// The text of `clCreateProgramWithSource`.
    pub const fn unnamed(text: &'a [u8]) -> Self {
        Self { name: "<source>", text }
    }
}

/// Where a token is spelled, and which use of a macro brought it here.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Loc {
    offset: u32,
    expansion: ExpansionId,
}

impl Loc {
    pub const NONE: Self = Self::at(0);

    pub const fn at(offset: u32) -> Self {
        Self { offset, expansion: ExpansionId::NONE }
    }

    /// This place in a macro's body, for one use of the macro.
    pub const fn within(self, expansion: ExpansionId) -> Self {
        Self { offset: self.offset, expansion }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ExpansionId(u32);

impl ExpansionId {
    const NONE: Self = Self(0);
    /// Marks a token from a program binary, whose offset indexes `SourceMap::restored`.
    const RESTORED: Self = Self(u32::MAX);
}

struct Expansion {
    name: Symbol,
    call: Loc,
    /// The offset of the outermost macro's name.
    root: u32,
}

/// A file's bytes with spliced lines joined, every line end as `\n`, and one at the very end.
pub struct Text {
    pub bytes: Vec<u8>,
    /// Where each physical line starts in `bytes`.
    line_starts: Vec<u32>,
    /// The answer to the last `line_of`, which is usually near the next.
    recent_line: Cell<usize>,
}

impl Text {
    pub fn new(raw: &[u8]) -> Rc<Self> {
        let mut rest = raw.strip_prefix(b"\xef\xbb\xbf").unwrap_or(raw);
        while let [start @ .., 0 | 0x1a] = rest {
            rest = start;
        }
        let mut bytes = Vec::with_capacity(rest.len() + 1);
        let mut line_starts = vec![0];
        while let Some(end) = rest.iter().position(|&byte| byte == b'\n' || byte == b'\r') {
            let line = &*without_trigraphs(&rest[..end]);
            match line.trim_ascii_end().strip_suffix(b"\\") {
                Some(spliced) => bytes.extend_from_slice(spliced),
                None => {
                    bytes.extend_from_slice(line);
                    bytes.push(b'\n');
                }
            }
            line_starts.push(bytes.len() as u32);
            rest = &rest[end + if rest[end..].starts_with(b"\r\n") { 2 } else { 1 }..];
        }
        bytes.extend_from_slice(&without_trigraphs(rest));
        bytes.push(b'\n');
        Rc::new(Self { bytes, line_starts, recent_line: Cell::new(0) })
    }

    /// From 0.
    fn line_of(&self, offset: u32) -> usize {
        let recent = self.recent_line.get();
        let line = match self.line_starts[recent..] {
            [start, end, ..] if (start..end).contains(&offset) => recent,
            [_, start, end, ..] if (start..end).contains(&offset) => recent + 1,
            _ => self.line_starts.partition_point(|&start| start <= offset) - 1,
        };
        self.recent_line.set(line);
        line
    }
}

fn without_trigraphs(mut line: &[u8]) -> Cow<'_, [u8]> {
    if !line.contains(&b'?') {
        return line.into();
    }
    let mut replaced = Vec::with_capacity(line.len());
    while let [first, rest @ ..] = line {
        let (byte, after) = match line {
            [b'?', b'?', third, after @ ..] if let Some(index) = b"=/'()!<>-".iter().position(|key| key == third) => {
                (b"#\\^[]|{}~"[index], after)
            }
            _ => (*first, rest),
        };
        replaced.push(byte);
        line = after;
    }
    replaced.into()
}

/// What a `#line` directive says of the lines from `from` on.
struct LineMark {
    from: usize,
    line: u32,
    name: FileId,
}

struct File {
    start: u32,
    text: Rc<Text>,
    /// The built-in library's text has none.
    name: Option<FileId>,
    included_from: Loc,
    marks: Vec<LineMark>,
}

#[derive(Default)]
pub struct SourceMap {
    files: Vec<File>,
    /// The answer to the last `file_index`.
    recent_file: Cell<usize>,
    expansions: Vec<Expansion>,
    restored: Vec<Position>,
    names: Vec<String>,
    name_ids: FxHashMap<String, FileId>,
}

impl SourceMap {
    /// Where the user sees the token: for one from a macro's body, that is the outermost macro's name. Library code
    /// has no position.
    pub fn position(&self, loc: Loc) -> Position {
        if loc.expansion == ExpansionId::RESTORED {
            return self.restored[loc.offset as usize];
        }
        let offset = self.root(loc).offset;
        let Some(file @ File { name: Some(name), .. }) = self.file(offset) else { return Position::NONE };
        let index = file.text.line_of(offset - file.start);
        let column = u16::try_from(offset - file.start - file.text.line_starts[index] + 1).unwrap_or(u16::MAX);
        match file.marks[..file.marks.partition_point(|mark| mark.from <= index)].last() {
            Some(mark) => {
                Position { file: mark.name, line: mark.line.saturating_add((index - mark.from) as u32), column }
            }
            None => Position { file: *name, line: index as u32 + 1, column },
        }
    }

    /// The names that `Position::file` indexes, for `Module::files`.
    pub fn file_names(&self) -> &[String] {
        &self.names
    }

    /// What stands under each name, with `#line` directives carried out.
    pub fn texts<T: FromIterator<(String, Vec<u8>)>>(&self) -> T {
        let named = self.files.iter().filter(|file| file.name.is_some());
        let starts = named.flat_map(|file| file.text.line_starts.iter().map(|&start| Loc::at(file.start + start)));
        let mut lines = BTreeMap::new();
        for loc in starts {
            let position = self.position(loc);
            lines.extend(self.line_text(loc).map(|(text, _)| ((position.file, position.line), text.to_vec())));
        }
        self.join_lines(lines)
    }

    /// Lines that a `#line` directive has sent far away are left out.
    pub fn join_lines<T: FromIterator<(String, Vec<u8>)>>(&self, lines: BTreeMap<(FileId, u32), Vec<u8>>) -> T {
        let (mut texts, mut spare_lines) = (BTreeMap::<FileId, (u32, Vec<u8>)>::new(), 1u32 << 22);
        for ((file, line), words) in lines.into_iter().filter(|&((_, line), _)| line > 0) {
            let (count, text) = texts.entry(file).or_default();
            let blank = line - 1 - *count;
            if let Some(left) = spare_lines.checked_sub(blank) {
                text.extend(std::iter::repeat_n(b'\n', blank as usize).chain(words).chain(*b"\n"));
                (*count, spare_lines) = (line, left);
            }
        }
        texts.into_iter().map(|(file, (_, text))| (self.names[usize::from(file)].clone(), text)).collect()
    }

    /// Past the last `FileId`, names share it.
    pub fn file_id(&mut self, name: &str) -> FileId {
        if let Some(&id) = self.name_ids.get(name) {
            return id;
        }
        let Ok(id) = FileId::try_from(self.names.len()) else { return FileId::MAX };
        self.names.push(name.to_owned());
        self.name_ids.insert(name.to_owned(), id);
        id
    }

    /// Gives the offset of the text's first byte. The preprocessor's limits keep the total within 32 bits.
    pub fn add_file(&mut self, name: Option<&str>, text: Rc<Text>, included_from: Loc) -> u32 {
        let start = self.files.last().map_or(1, |last| last.start + last.text.bytes.len() as u32 + 1);
        let name = name.map(|name| self.file_id(name));
        self.files.push(File { start, text, name, included_from, marks: Vec::new() });
        start
    }

    pub fn add_expansion(&mut self, name: Symbol, call: Loc) -> ExpansionId {
        self.expansions.push(Expansion { name, call, root: self.root(call).offset });
        ExpansionId(self.expansions.len() as u32)
    }

    /// A place of which only the position is known.
    pub fn add_restored(&mut self, position: Position) -> Loc {
        self.restored.push(position);
        Loc { offset: self.restored.len() as u32 - 1, expansion: ExpansionId::RESTORED }
    }

    /// Renumbers the lines after the one that `line_end` ends.
    pub fn mark_line(&mut self, line_end: Loc, line: u32, name: Option<&str>) {
        let name = match name {
            Some(name) => self.file_id(name),
            None => self.position(line_end).file,
        };
        if let Some(index) = self.file_index(line_end.offset) {
            let file = &mut self.files[index];
            file.marks.push(LineMark { from: file.text.line_of(line_end.offset - file.start) + 1, line, name });
        }
    }

    /// The place that `position` reports.
    pub fn root(&self, loc: Loc) -> Loc {
        self.expansion(loc).map_or(loc, |expansion| Loc::at(expansion.root))
    }

    /// The macro whose body holds `loc`, and where it was used.
    pub fn macro_use(&self, loc: Loc) -> Option<(Symbol, Loc)> {
        self.expansion(loc).map(|expansion| (expansion.name, expansion.call))
    }

    /// The token's own place in the text, whichever macros it went through.
    pub fn spelling(&self, loc: Loc) -> Loc {
        if self.expansion(loc).is_some() { Loc::at(loc.offset) } else { loc }
    }

    pub fn included_from(&self, loc: Loc) -> Option<Loc> {
        self.spelled_in(loc).map(|file| file.included_from).filter(|&from| from != Loc::NONE)
    }

    /// The physical line in which `loc` is spelled, and the byte of it where it starts.
    pub fn line_text(&self, loc: Loc) -> Option<(&[u8], usize)> {
        let file = self.spelled_in(loc)?;
        let Text { bytes, line_starts, .. } = &*file.text;
        let offset = loc.offset - file.start;
        let index = file.text.line_of(offset);
        let end = line_starts.get(index + 1).map_or(bytes.len(), |&end| end as usize);
        Some((bytes[line_starts[index] as usize..end].trim_ascii_end(), (offset - line_starts[index]) as usize))
    }

    fn expansion(&self, loc: Loc) -> Option<&Expansion> {
        self.expansions.get((loc.expansion.0 as usize).checked_sub(1)?)
    }

    fn spelled_in(&self, loc: Loc) -> Option<&File> {
        self.file(loc.offset).filter(|_| loc.expansion != ExpansionId::RESTORED)
    }

    fn file(&self, offset: u32) -> Option<&File> {
        self.file_index(offset).map(|index| &self.files[index])
    }

    fn file_index(&self, offset: u32) -> Option<usize> {
        let recent = self.recent_file.get();
        if self.files.get(recent).is_some_and(|file| offset.wrapping_sub(file.start) < file.text.bytes.len() as u32) {
            return Some(recent);
        }
        let index = self.files.partition_point(|file| file.start <= offset).checked_sub(1)?;
        self.recent_file.set(index);
        Some(index)
    }
}
