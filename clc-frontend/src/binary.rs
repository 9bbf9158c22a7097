//! Program binaries, as docs/internals/binary-format.md describes them. Every later release must read these bytes.

use std::fmt;
use std::sync::Arc;

use clc_ir::{FileId, Position};
use clc_spirv::Il;

use crate::interner::Symbol;
use crate::lexer;
use crate::options::CodeOptions;
use crate::preprocess::{MAX_LITERAL_BYTES, MAX_TOKENS};
use crate::session::Session;
use crate::source::Loc;
use crate::token::{Token, TokenKind};
use crate::unit::ProgramKind;
use crate::unit::{IlUnit, Pragmas, Unit};

const MAGIC: &[u8; 8] = b"\x7fFERROCL";
/// Version 1 differs only in the bits of the options that it leaves clear, and in having no modules.
const VERSION: u64 = 2;
const KINDS: [ProgramKind; 3] = [ProgramKind::Object, ProgramKind::Library, ProgramKind::Executable];

const SECTION_FILES: u64 = 1;
const SECTION_SPELLINGS: u64 = 2;
const SECTION_UNIT: u64 = 3;
const SECTION_MODULE: u64 = 4;
/// A reader passes over sections from this one up that it does not know.
const FIRST_OPTIONAL_SECTION: u64 = 64;

/// Why some bytes are no program binary.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryError {
    Foreign,
    Newer,
    Damaged,
}

impl fmt::Display for BinaryError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Foreign => "this is not a ferrocl program binary",
            Self::Newer => "the program binary needs a newer release of ferrocl",
            Self::Damaged => "the program binary is damaged",
        })
    }
}

impl std::error::Error for BinaryError {}

pub struct Contents {
    pub kind: ProgramKind,
    pub enable_link_options: bool,
    pub units: Vec<Unit>,
    pub modules: Vec<IlUnit>,
}

pub fn write(contents: &Contents, session: &Session) -> Vec<u8> {
    let mut spellings = Spellings { numbers: vec![0; session.interner.count()], used: Vec::new() };
    let units: Vec<Writer> = contents.units.iter().map(|unit| write_unit(unit, session, &mut spellings)).collect();

    let mut binary = Writer(MAGIC.to_vec());
    binary.number(VERSION);
    binary.number(KINDS.iter().take_while(|&&kind| kind != contents.kind).count() as u64);
    binary.number(contents.enable_link_options.into());
    binary.section(SECTION_FILES, &Writer::strings(session.sources.file_names().iter().map(String::as_str)));
    binary.section(SECTION_SPELLINGS, &Writer::strings(spellings.used.iter().map(|&used| session.interner.text(used))));
    for unit in &units {
        binary.section(SECTION_UNIT, unit);
    }
    for module in &contents.modules {
        binary.section(SECTION_MODULE, &write_module(module));
    }
    let checksum = crc32fast::hash(&binary.0);
    binary.0.extend(checksum.to_le_bytes());
    binary.0
}

/// The symbols that the tokens use, in order of first use.
struct Spellings {
    /// By symbol: one more than its index in `used`, or 0.
    numbers: Vec<u32>,
    used: Vec<Symbol>,
}

fn write_unit(unit: &Unit, session: &Session, spellings: &mut Spellings) -> Writer {
    let tokens = &unit.tokens[..unit.tokens.len() - 1];
    let mut out = Writer(Vec::with_capacity(3 * tokens.len()));
    out.number(unit.options.bits().into());
    for list in [&unit.pragmas.unroll, &unit.pragmas.pack, &unit.pragmas.contract] {
        out.number(list.len() as u64);
        for &(at, value) in list {
            out.number(at.into());
            out.number(value.into());
        }
    }
    out.number(tokens.len() as u64);
    let mut last = Position::NONE;
    for token in tokens {
        let number = &mut spellings.numbers[token.symbol.index()];
        if *number == 0 {
            spellings.used.push(token.symbol);
            *number = spellings.used.len() as u32;
        }
        let position = session.sources.position(token.loc);
        let fields = [position.column.into(), position.line, position.file.into()];
        let changed = match () {
            () if position.file != last.file => 3,
            () if position.line != last.line => 2,
            () => usize::from(position.column != last.column),
        };
        out.number(u64::from(*number - 1) << 2 | changed as u64);
        for &field in &fields[..changed] {
            out.number(field.into());
        }
        last = position;
    }
    out
}

fn write_module(module: &IlUnit) -> Writer {
    let mut out = Writer(Vec::new());
    out.number(module.options.bits().into());
    out.number(module.specialisations.len() as u64);
    for (&number, bits) in &module.specialisations {
        out.number(number.into());
        out.bytes(&bits.to_le_bytes());
    }
    out.bytes(&module.il.bytes());
    out
}

struct Writer(Vec<u8>);

impl Writer {
    fn strings<'a>(strings: impl Iterator<Item = &'a str>) -> Self {
        let mut out = Self(Vec::new());
        strings.for_each(|string| out.bytes(string.as_bytes()));
        out
    }

    /// In LEB128.
    fn number(&mut self, mut value: u64) {
        while value >= 0x80 {
            self.0.push(value as u8 | 0x80);
            value >>= 7;
        }
        self.0.push(value as u8);
    }

    fn bytes(&mut self, bytes: &[u8]) {
        self.number(bytes.len() as u64);
        self.0.extend_from_slice(bytes);
    }

    fn section(&mut self, tag: u64, contents: &Self) {
        self.number(tag);
        self.bytes(&contents.0);
    }
}

/// Trusts nothing, the checksum included: what it gives is what the preprocessor could have given.
pub fn read(bytes: &[u8], session: &mut Session) -> Result<Contents, BinaryError> {
    let rest = bytes.strip_prefix(MAGIC).ok_or(BinaryError::Foreign)?;
    let (body, checksum) = rest.split_last_chunk().ok_or(BinaryError::Damaged)?;
    require(crc32fast::hash(&bytes[..MAGIC.len() + body.len()]) == u32::from_le_bytes(*checksum))?;
    let mut reader = Reader(body);
    if !(1..=VERSION).contains(&reader.number()?) {
        return Err(BinaryError::Newer);
    }
    let kind = *KINDS.get(reader.number::<usize>()?).ok_or(BinaryError::Damaged)?;
    let mut contents = Contents {
        kind,
        enable_link_options: reader.number::<u64>()? & 1 != 0,
        units: Vec::new(),
        modules: Vec::new(),
    };
    let mut tables = Tables::default();
    while !reader.0.is_empty() {
        let tag = reader.number()?;
        let mut section = Reader(reader.bytes()?);
        match tag {
            SECTION_FILES => {
                while let Some(name) = section.string()? {
                    tables.files.push(session.sources.file_id(name));
                }
            }
            SECTION_SPELLINGS => {
                while let Some(spelling) = section.string()? {
                    let kind = lexer::kind_of(spelling.as_bytes()).ok_or(BinaryError::Damaged)?;
                    tables.spellings.push((kind, session.interner.intern(spelling)));
                }
            }
            SECTION_UNIT => contents.units.push(read_unit(section, &tables, session)?),
            SECTION_MODULE => contents.modules.push(read_module(section)?),
            FIRST_OPTIONAL_SECTION.. => {}
            _ => return Err(BinaryError::Newer),
        }
    }
    require(contents.units.len() + contents.modules.len() > 0).map(|()| contents)
}

#[derive(Default)]
struct Tables {
    files: Vec<FileId>,
    spellings: Vec<(TokenKind, Symbol)>,
}

fn read_unit(mut reader: Reader<'_>, tables: &Tables, session: &mut Session) -> Result<Unit, BinaryError> {
    let options = CodeOptions::from_bits(reader.number()?);
    let pragmas = Pragmas { unroll: reader.pragmas()?, pack: reader.pragmas()?, contract: reader.pragmas()? };
    require(pragmas.pack.iter().all(|&(_, align)| matches!(align, 0 | 1 | 2 | 4 | 8 | 16)))?;
    let count: usize = reader.number()?;
    require(count <= reader.0.len().min(MAX_TOKENS))?;
    let file = |index: usize| tables.files.get(index).copied().ok_or(BinaryError::Damaged);
    let mut tokens = Vec::with_capacity(count + 1);
    let mut position = Position { file: file(0)?, ..Position::NONE };
    let (mut loc, mut literal_bytes) = (Loc::NONE, 0);
    for _ in 0..count {
        let head: usize = reader.number()?;
        let &(kind, symbol) = tables.spellings.get(head >> 2).ok_or(BinaryError::Damaged)?;
        literal_bytes += if kind.is_literal() { session.interner.text(symbol).len() } else { 0 };
        let changed = head & 3;
        if changed > 0 {
            position.column = reader.number()?;
            position.line = if changed > 1 { reader.number()? } else { position.line };
            position.file = if changed > 2 { file(reader.number()?)? } else { position.file };
            loc = session.sources.add_restored(position);
        }
        tokens.push(Token::new(kind, symbol, loc));
    }
    tokens.push(Token::fixed(TokenKind::Eof, loc));
    require(reader.0.is_empty() && literal_bytes <= MAX_LITERAL_BYTES).map(|()| Unit {
        tokens,
        pragmas,
        options,
        ..Unit::default()
    })
}

fn read_module(mut reader: Reader<'_>) -> Result<IlUnit, BinaryError> {
    let (options, count) = (CodeOptions::from_bits(reader.number()?), reader.number::<usize>()?);
    let specialisation = |_| {
        let (number, bits) = (reader.number()?, reader.bytes()?.try_into().map_err(|_| BinaryError::Damaged)?);
        Ok((number, u64::from_le_bytes(bits)))
    };
    let specialisations = (0..count).map(specialisation).collect::<Result<_, _>>()?;
    let il = Il::new(reader.bytes()?).map_err(|_| BinaryError::Damaged)?;
    require(reader.0.is_empty()).map(|()| IlUnit { il: Arc::new(il), specialisations, options })
}

fn require(holds: bool) -> Result<(), BinaryError> {
    if holds { Ok(()) } else { Err(BinaryError::Damaged) }
}

struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn number<T: TryFrom<u64>>(&mut self) -> Result<T, BinaryError> {
        let mut value = 0;
        for (index, &byte) in self.0.iter().enumerate().take(9) {
            value |= u64::from(byte & 0x7f) << (7 * index);
            if byte < 0x80 {
                self.0 = &self.0[index + 1..];
                return T::try_from(value).map_err(|_| BinaryError::Damaged);
            }
        }
        Err(BinaryError::Damaged)
    }

    fn bytes(&mut self) -> Result<&'a [u8], BinaryError> {
        let length = self.number::<usize>()?;
        self.0.split_off(..length).ok_or(BinaryError::Damaged)
    }

    /// Gives nothing at the end of the section.
    fn string(&mut self) -> Result<Option<&'a str>, BinaryError> {
        if self.0.is_empty() {
            return Ok(None);
        }
        std::str::from_utf8(self.bytes()?).map(Some).map_err(|_| BinaryError::Damaged)
    }

    fn pragmas(&mut self) -> Result<Vec<(u32, u32)>, BinaryError> {
        let count: usize = self.number()?;
        let list = (0..count).map(|_| Ok((self.number()?, self.number()?))).collect::<Result<Vec<_>, _>>()?;
        require(list.is_sorted_by_key(|&(at, _)| at)).map(|()| list)
    }
}
