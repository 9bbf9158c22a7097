//! Finds circles of imports among the parts of each folder: its files, its folders and its own `mod.rs`.
//!
//! A path is followed, through the re-exports of the modules that enclose its user, until it enters another module or
//! ends at a definition. That gives an import in the innermost folder that holds both ends.

use std::collections::{BTreeMap, BTreeSet};

use super::modules::{Crate, Segments};

/// Imports that lead round to themselves, as globs may, are given up after this many steps.
const MOST_STEPS: usize = 8;

/// What each part of one folder imports, with a path that shows it.
type Imports = BTreeMap<String, BTreeMap<String, String>>;

/// A description of each circle.
pub fn find(modules: &Crate) -> Vec<String> {
    let mut folders = BTreeMap::<&[String], Imports>::new();
    for (user, module) in &modules.0 {
        let globs = module.globs.iter().map(|path| [&path[..], &["*".into()]].concat());
        for path in module.mentions.iter().cloned().chain(globs) {
            let Some(home) = (Search { modules, user }).home(user, &path, MOST_STEPS) else { continue };
            let depth = user.iter().zip(&home).take_while(|(a, b)| a == b).count();
            let own_file = &modules.0[&user[..depth]].file;
            let [from, to] = [user, &home].map(|end| match end.get(..=depth) {
                Some(child) if modules.0[child].file != *own_file => child[depth].clone(),
                _ => own_file.file_name().unwrap_or_default().display().to_string(),
            });
            if from != to {
                let imports = folders.entry(&user[..depth]).or_default().entry(from).or_default();
                imports.entry(to).or_insert_with(|| format!("{} in {}", path.join("::"), module.file.display()));
            }
        }
    }
    let describe = |folder: &[String], imports: &Imports, circle: BTreeSet<&String>| {
        let names: Vec<&str> = circle.iter().map(|name| name.as_str()).collect();
        let mut text = format!("{}: a circle of {}", modules.0[folder].file.display(), names.join(", "));
        for &from in &circle {
            for (to, example) in imports[from].iter().filter(|(to, _)| circle.contains(to)) {
                text += &format!("\n    {from} -> {to}: {example}");
            }
        }
        text
    };
    let each_folder = folders.iter();
    each_folder
        .flat_map(|(folder, imports)| circles(imports).into_iter().map(|circle| describe(folder, imports, circle)))
        .collect()
}

/// The largest sets of parts that all reach one another.
fn circles(imports: &Imports) -> BTreeSet<BTreeSet<&String>> {
    let reached = |start| {
        let (mut seen, mut due) = (BTreeSet::new(), vec![start]);
        while let Some(part) = due.pop() {
            due.extend(imports.get(part).into_iter().flat_map(BTreeMap::keys).filter(|&next| seen.insert(next)));
        }
        seen
    };
    let circle_of = |part| reached(part).into_iter().filter(|&other| reached(other).contains(part)).collect();
    imports.keys().map(circle_of).filter(|circle: &BTreeSet<_>| !circle.is_empty()).collect()
}

struct Search<'a> {
    modules: &'a Crate,
    user: &'a [String],
}

impl Search<'_> {
    /// The module to which `path` leads when it is written in `module`, if that is in this crate.
    fn home(&self, module: &[String], path: &[String], steps: usize) -> Option<Segments> {
        let (name, rest) = path.split_first().filter(|_| steps > 0)?;
        let enter = |module: &[String]| match rest.first() {
            // A name that is not found there is defined by a macro.
            Some(next) if self.user.starts_with(module) && (next == "super" || self.has(module, next, steps)) => {
                self.home(module, rest, steps)
            }
            // What a glob brings from an enclosing module counts where it is mentioned.
            _ if self.user.starts_with(module) && rest.first().is_none_or(|next| next == "*") => None,
            _ => Some(module.to_vec()),
        };
        let (child, here) = ([module, std::slice::from_ref(name)].concat(), &self.modules.0[module]);
        let is_child = self.modules.0.contains_key(&child);
        match name.as_str() {
            "crate" => enter(&[]),
            "self" => enter(module),
            "super" => enter(module.split_last()?.1),
            // A function may share its module's name, and so may a variable.
            _ if is_child && !rest.is_empty() => enter(&child),
            _ if here.definitions.contains(name) => Some(module.to_vec()),
            _ => match here.imports.get(name) {
                Some(import) => self.home(module, &[import, rest].concat(), steps - 1),
                None if is_child => enter(&child).filter(|_| module != self.user),
                None => {
                    let source = self.globbed(module).find(|source| self.has(source, name, steps - 1))?;
                    self.home(&source, path, steps - 1)
                }
            },
        }
    }

    fn has(&self, module: &[String], name: &String, steps: usize) -> bool {
        let here = &self.modules.0[module];
        here.definitions.contains(name)
            || here.imports.contains_key(name)
            || self.modules.0.contains_key(&[module, std::slice::from_ref(name)].concat())
            || (steps > 0 && self.globbed(module).any(|source| self.has(&source, name, steps - 1)))
    }

    /// The modules of this crate from which `module` imports everything.
    fn globbed(&self, module: &[String]) -> impl Iterator<Item = Segments> {
        let absolute = |glob: &Segments| {
            glob.iter().fold(module.to_vec(), |mut path, name| {
                match name.as_str() {
                    "crate" => path.clear(),
                    "self" => {}
                    "super" => drop(path.pop()),
                    _ => path.push(name.clone()),
                }
                path
            })
        };
        self.modules.0[module].globs.iter().map(absolute).filter(|path| self.modules.0.contains_key(path))
    }
}
