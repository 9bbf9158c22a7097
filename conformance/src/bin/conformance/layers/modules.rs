//! A crate's modules, with the names that each defines and the paths that it mentions. Tests are left out.

use std::collections::{BTreeMap, BTreeSet};
use std::error::Error;
use std::path::{Path, PathBuf};

use proc_macro2::{TokenStream, TokenTree};
use syn::visit::{self, Visit};
use syn::{Attribute, Item, UseTree};

pub type Segments = Vec<String>;

#[derive(Default)]
pub struct Module {
    pub file: PathBuf,
    pub definitions: BTreeSet<String>,
    /// What `use` brings in, by the name that it gets.
    pub imports: BTreeMap<String, Segments>,
    pub globs: Vec<Segments>,
    /// Those of `use` too, but not its globs.
    pub mentions: BTreeSet<Segments>,
}

/// The modules, by their paths from the root.
pub struct Crate(pub BTreeMap<Segments, Module>);

impl Crate {
    pub fn read(source: &Path) -> Result<Self, Box<dyn Error>> {
        let mut modules = Self(BTreeMap::new());
        let root = source.join(if source.join("main.rs").exists() { "main.rs" } else { "lib.rs" });
        modules.add_file(Vec::new(), &root, source)?;
        Ok(modules)
    }

    fn add_file(&mut self, path: Segments, file: &Path, folder: &Path) -> Result<(), Box<dyn Error>> {
        let in_file = |error: &dyn Error| format!("{}: {error}", file.display());
        let text = std::fs::read_to_string(file).map_err(|error| in_file(&error))?;
        self.add(path, file, folder, &syn::parse_file(&text).map_err(|error| in_file(&error))?.items)
    }

    fn add(&mut self, path: Segments, file: &Path, folder: &Path, items: &[Item]) -> Result<(), Box<dyn Error>> {
        let mut module = Module { file: file.into(), ..Module::default() };
        for item in items {
            let (attributes, name) = attributes_and_name(item);
            match item {
                _ if is_test(attributes) => {}
                Item::Mod(child) => {
                    let name = child.ident.to_string();
                    let (folder, path) = (folder.join(&name), [&path[..], &[name]].concat());
                    match &child.content {
                        Some((_, items)) => self.add(path, file, &folder, items)?,
                        None if folder.join("mod.rs").exists() => {
                            self.add_file(path, &folder.join("mod.rs"), &folder)?
                        }
                        None => self.add_file(path, &folder.with_extension("rs"), &folder)?,
                    }
                }
                _ => {
                    module.definitions.extend(name.map(ToString::to_string));
                    module.visit_item(item);
                }
            }
        }
        self.0.insert(path, module);
        Ok(())
    }
}

fn attributes_and_name(item: &Item) -> (&[Attribute], Option<&syn::Ident>) {
    match item {
        Item::Const(item) => (&item.attrs, Some(&item.ident)),
        Item::Enum(item) => (&item.attrs, Some(&item.ident)),
        Item::Fn(item) => (&item.attrs, Some(&item.sig.ident)),
        Item::Impl(item) => (&item.attrs, None),
        Item::Macro(item) => (&item.attrs, item.ident.as_ref()),
        Item::Mod(item) => (&item.attrs, None),
        Item::Static(item) => (&item.attrs, Some(&item.ident)),
        Item::Struct(item) => (&item.attrs, Some(&item.ident)),
        Item::Trait(item) => (&item.attrs, Some(&item.ident)),
        Item::Type(item) => (&item.attrs, Some(&item.ident)),
        Item::Union(item) => (&item.attrs, Some(&item.ident)),
        Item::Use(item) => (&item.attrs, None),
        _ => (&[], None),
    }
}

fn is_test(attributes: &[Attribute]) -> bool {
    attributes.iter().any(|attribute| match &attribute.meta {
        syn::Meta::List(list) if list.path.is_ident("cfg") => {
            let condition = list.tokens.to_string().replace(' ', "");
            condition == "test" || condition.starts_with("all(test,")
        }
        meta => meta.path().is_ident("test"),
    })
}

impl Module {
    fn add_use(&mut self, prefix: &[String], tree: &UseTree) {
        let with = |name: &syn::Ident| match name.to_string() {
            name if name == "self" && !prefix.is_empty() => prefix.to_vec(),
            name => [prefix, &[name]].concat(),
        };
        let (path, rename) = match tree {
            UseTree::Path(path) => return self.add_use(&with(&path.ident), &path.tree),
            UseTree::Group(group) => return group.items.iter().for_each(|tree| self.add_use(prefix, tree)),
            UseTree::Glob(_) => return self.globs.push(prefix.into()),
            UseTree::Name(name) => (with(&name.ident), None),
            UseTree::Rename(rename) => (with(&rename.ident), Some(rename.rename.to_string())),
        };
        self.imports.insert(rename.unwrap_or_else(|| path[path.len() - 1].clone()), path.clone());
        self.mentions.insert(path);
    }

    /// A macro's arguments have no grammar, so any names joined by `::` count as a path.
    fn add_tokens(&mut self, tokens: TokenStream) {
        let (mut path, mut colons) = (Segments::new(), 0);
        for token in tokens {
            if matches!(&token, TokenTree::Punct(mark) if mark.as_char() == ':') {
                colons += 1;
                continue;
            }
            if std::mem::take(&mut colons) != 2 {
                self.mentions.insert(std::mem::take(&mut path));
            }
            match token {
                TokenTree::Ident(name) => path.push(name.to_string()),
                TokenTree::Group(group) => self.add_tokens(group.stream()),
                _ => {}
            }
        }
        self.mentions.insert(path);
    }
}

impl Visit<'_> for Module {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.add_use(&[], &item.tree);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.mentions.insert(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.visit_path(&call.path);
        self.add_tokens(call.tokens.clone());
    }

    fn visit_impl_item_fn(&mut self, function: &syn::ImplItemFn) {
        if !is_test(&function.attrs) {
            visit::visit_impl_item_fn(self, function);
        }
    }

    /// `pub(in crate::a)` imports nothing.
    fn visit_visibility(&mut self, _: &syn::Visibility) {}
}
