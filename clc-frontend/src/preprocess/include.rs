//! Finding, opening and closing files.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::Preprocessor;
use super::files::{Identity, OpenFile, simplified};
use super::limits::{MAX_INCLUDE_DEPTH, MAX_INCLUSIONS, MAX_SOURCE_BYTES};
use crate::lexer::Lexer;

use crate::source::{Loc, Text};
use crate::token::{Token, TokenKind};

impl Preprocessor<'_> {
    pub(super) fn open(&mut self, name: Option<&str>, text: Rc<Text>, from: Loc) {
        let base = self.session.sources.add_file(name, text.clone(), from);
        self.files.push(OpenFile {
            lexer: Lexer::new(text, base),
            at_line_start: true,
            conditionals: Vec::new(),
            path: name.unwrap_or_default().into(),
            identity: None,
        });
    }

    pub(super) fn close(&mut self, end: Loc) {
        self.includes.last_end = end;
        for conditional in self.files.pop().into_iter().flat_map(|file| file.conditionals) {
            self.error(conditional.loc, "unterminated conditional directive");
        }
    }

    /// `#pragma once`.
    pub(super) fn include_only_once(&mut self) {
        self.includes.once.extend(self.files.last().and_then(|file| file.identity.clone()));
    }

    pub(super) fn include(&mut self, next: bool, directive: Loc) {
        let (header, loc) = match self.lexer().header_name() {
            Some(written) => {
                self.end_line();
                written
            }
            None => {
                let (tokens, _) = self.read_line();
                let loc = tokens.first().map_or(directive, |first| first.loc);
                let Some(header) = self.computed_header_name(&tokens, loc) else { return };
                (header, loc)
            }
        };
        let name = &header[1..header.len() - 1];
        let Some((path, identity)) = self.find(&header, next, loc) else {
            return self.fatal(loc, format!("'{name}' file not found"));
        };
        if self.includes.once.contains(&identity) {
            return;
        }
        if self.files.len() > MAX_INCLUDE_DEPTH {
            return self.fatal(loc, format!("#include nested more deeply than the limit of {MAX_INCLUDE_DEPTH}"));
        }
        match self.load(&identity) {
            Ok((_, bytes)) if !self.admit_source(bytes, loc) => {}
            Ok((text, _)) => {
                self.open(Some(&path.to_string_lossy()), text, loc);
                let innermost = self.files.len() - 1;
                self.files[innermost].identity = Some(identity);
            }
            Err(error) => self.fatal(loc, format!("cannot read '{name}': {error}")),
        }
    }

    pub(super) fn has_include(&mut self, header: &str, next: bool, loc: Loc) -> bool {
        self.find(header, next, loc).is_some()
    }

    /// `"name"` or `<name>`, from tokens that may be macros.
    pub(super) fn computed_header_name(&mut self, tokens: &[Token], loc: Loc) -> Option<String> {
        let written = tokens.first().is_some_and(|first| first.kind == TokenKind::Less);
        let tokens = if written { tokens.to_vec() } else { self.expand_line(tokens, loc) };
        match &tokens[..] {
            &[name @ Token { kind: TokenKind::String, .. }, ref extra @ ..] if self.text(name).starts_with('"') => {
                self.warn_of_extra(extra);
                Some(self.text(name).to_owned())
            }
            [Token { kind: TokenKind::Less, .. }, inside @ .., Token { kind: TokenKind::Greater, .. }] => {
                let mut name = String::from('<');
                for &token in inside {
                    self.admit_steps(self.text(token).len(), loc).then_some(())?;
                    name.extend((token.spaced && name.len() > 1).then_some(' '));
                    name += self.text(token);
                }
                Some(name + ">")
            }
            _ => {
                self.error(loc, "expected \"FILENAME\" or <FILENAME>");
                None
            }
        }
    }

    /// Embedded headers come first. Then, on disk: beside the including file for a name in quotes, the `-I` folders,
    /// and the working directory. `next` passes over the files that are open.
    fn find(&mut self, header: &str, next: bool, loc: Loc) -> Option<(PathBuf, Identity)> {
        self.used.inclusions += 1;
        if self.used.inclusions > MAX_INCLUSIONS {
            self.fatal(loc, format!("more than the limit of {MAX_INCLUSIONS} uses of #include"));
        }
        self.admit_steps(header.len(), loc).then_some(())?;
        let name = PathBuf::from(header[1..header.len() - 1].replace('\\', "/"));
        let own_folder = self.files.last().and_then(|file| file.path.parent());
        let own_folder = own_folder.filter(|folder| header.starts_with('"') && !folder.as_os_str().is_empty());
        let folders = own_folder.into_iter().chain(self.options.include_paths.iter().map(PathBuf::as_path));
        let paths = folders.chain([Path::new("")]).map(|folder| folder.join(&name));

        let embedded = paths.clone().filter_map(|path| {
            let wanted = simplified(&path);
            let index = *self.includes.embedded_by_name.get(&wanted)?;
            Some((wanted, Identity::Embedded(index)))
        });
        // Reading a pipe or a device might never end.
        let on_disk = paths.filter(|path| path.is_file()).filter_map(|path| {
            let identity = Identity::OnDisk(path.canonicalize().ok()?);
            Some((path, identity))
        });
        let is_open = |identity: &Identity| self.files.iter().any(|file| file.identity.as_ref() == Some(identity));
        embedded.chain(on_disk).find(|(_, identity)| !(next && is_open(identity)))
    }

    /// The text, and the size to count for it.
    fn load(&mut self, identity: &Identity) -> std::io::Result<(Rc<Text>, usize)> {
        if let Some(text) = self.includes.texts.get(identity) {
            return Ok((text.clone(), text.bytes.len()));
        }
        let mut read = Vec::new();
        let bytes = match identity {
            Identity::Embedded(index) => self.includes.embedded[*index].text,
            Identity::OnDisk(path) => {
                let file = std::fs::File::open(path)?;
                let length = file.metadata()?.len().min(MAX_SOURCE_BYTES as u64 + 1);
                read.reserve_exact(length as usize);
                file.take(length).read_to_end(&mut read)?;
                &read
            }
        };
        let text = Text::new(if bytes.len() > MAX_SOURCE_BYTES { &[] } else { bytes });
        self.includes.texts.insert(identity.clone(), text.clone());
        Ok((text, bytes.len()))
    }
}
