//! Indexes the built-in library, so that no build of a kernel has to scan it. `src/library/cl/README.md` gives the
//! format of the files, and `src/library/catalogue.rs` the types of the tables that are written here.

use std::path::{Path, PathBuf};
use std::{env, fs};

const LIBRARY: &str = "src/library/cl";
const INTEGERS: [&str; 8] = ["char", "uchar", "short", "ushort", "int", "uint", "long", "ulong"];
const ACCESSES: [&str; 3] = ["read_only", "write_only", "read_write"];

/// Rows of Rust source, each with the name by which it is sorted.
#[derive(Default)]
struct Tables {
    declarations: Vec<(String, String)>,
    definitions: Vec<(String, String)>,
}

/// What the pragmas in force say.
struct Overloads {
    /// As they are written.
    types: String,
    widths: String,
    lanewise: bool,
    since: &'static str,
    /// For each copy of a function, what `$1` and so on stand for.
    each: Vec<Vec<String>>,
}

fn main() {
    println!("cargo::rerun-if-changed={LIBRARY}");
    let mut tables = Tables::default();
    for path in sources(Path::new(LIBRARY)) {
        let text = fs::read_to_string(&path).expect("a library file is readable");
        if let Err(reason) = index(&text, &mut tables) {
            println!("cargo::error={}: {reason}", path.display());
        }
    }
    let source = table("DECLARATIONS: &[Declaration]", tables.declarations)
        + &table("DEFINITIONS: &[Definition]", tables.definitions);
    let folder = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR"));
    fs::write(folder.join("library_index.rs"), source).expect("the index is writable");
}

fn sources(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).expect("the library's folder is readable");
    let mut paths: Vec<_> = entries.map(|entry| entry.expect("the library's folder is readable").path()).collect();
    paths.sort();
    let is_source = |path: &PathBuf| path.extension().is_some_and(|extension| extension == "cl");
    paths
        .into_iter()
        .flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] })
        .filter(is_source)
        .collect()
}

fn table(heading: &str, mut rows: Vec<(String, String)>) -> String {
    rows.sort_by(|a, b| a.0.cmp(&b.0));
    let rows: String = rows.into_iter().map(|(_, row)| row + ",\n").collect();
    format!("static {heading} = &[\n{rows}];\n")
}

fn index(text: &str, tables: &mut Tables) -> Result<(), String> {
    let mut overloads =
        Overloads { types: "void".into(), widths: "1".into(), lanewise: false, since: "Original", each: vec![vec![]] };
    let mut item = String::new();
    for line in text.replace("\\\n", " ").lines() {
        let line = line.split("//").next().unwrap_or(line).trim();
        if item.is_empty() && line.starts_with('#') {
            directive(line, &mut overloads, tables)?;
        } else if !line.is_empty() {
            item = item + line + "\n";
            if line.ends_with([';', '}']) && item.matches('{').count() == item.matches('}').count() {
                let copies = if item.contains('$') { &overloads.each[..] } else { &overloads.each[..1] };
                for words in copies {
                    let filled = |text: &String| {
                        (1..)
                            .zip(words)
                            .fold(text.clone(), |text, (number, word)| text.replace(&format!("${number}"), word))
                    };
                    let (item, types) = (filled(&item), elements(&filled(&overloads.types))?);
                    tables
                        .declarations
                        .push(declaration(&item, &types, &overloads).map_err(|why| format!("{why} in {item:?}"))?);
                }
                item.clear();
            }
        }
    }
    if item.is_empty() { Ok(()) } else { Err(format!("{item:?} does not end")) }
}

fn directive(line: &str, overloads: &mut Overloads, tables: &mut Tables) -> Result<(), String> {
    match line.split_whitespace().collect::<Vec<_>>().as_slice() {
        ["#pragma", "types", names @ ..] => overloads.types = names.join(" "),
        ["#pragma", "widths", widths @ ..] => {
            overloads.lanewise = widths == ["lanewise"];
            overloads.widths = match widths {
                ["all" | "lanewise"] => "1, 2, 3, 4, 8, 16".into(),
                ["vectors"] => "2, 3, 4, 8, 16".into(),
                _ => widths.join(", "),
            };
        }
        ["#pragma", "since", "extensions"] => overloads.since = "Extended",
        ["#pragma", "since", "2.0"] => overloads.since = "Modern",
        ["#pragma", "each", copies @ ..] => {
            overloads.each = copies.iter().map(|copy| copy.split(':').map(String::from).collect()).collect();
        }
        ["#define", name, words @ ..] => {
            let (types, text) = (elements(&overloads.types)?.join(", "), words.join(" "));
            let row = format!("Definition {{ name: {name:?}, types: &[{types}], text: {text:?} }}");
            tables.definitions.push((name.to_string(), row));
        }
        _ => return Err(format!("unknown directive {line:?}")),
    }
    Ok(())
}

fn elements(names: &str) -> Result<Vec<String>, String> {
    let group = |name: &str| match name {
        "integers" => INTEGERS.map(|name| element(name, None)).into(),
        _ if name.starts_with("image") => ACCESSES.map(|access| element(name, Some(access))).into(),
        _ => vec![element(name, None)],
    };
    names.split_whitespace().flat_map(group).collect()
}

fn declaration(item: &str, types: &[String], overloads: &Overloads) -> Result<(String, String), String> {
    let head = item.split(['{', ';']).next().unwrap_or(item).trim().trim_start_matches("__attribute__((noinline))");
    let (start, params) = head.trim_end_matches(')').split_once('(').ok_or("no parameter list")?;
    let (result, written_name) = start.trim().rsplit_once(' ').ok_or("no result type")?;
    let params = params.split(',').filter(|param| !matches!(param.trim(), "" | "void"));
    let params = params.map(pattern).collect::<Result<Vec<_>, _>>()?.join(", ");
    let result = pattern(result)?;

    let signature = format!("{result}{params}");
    let types = if signature.contains("Of::Bound") { types } else { &types[..1] }.join(", ");
    let widths = if signature.contains("lanes: None") { &overloads.widths } else { "1" };
    let name = written_name.trim_end_matches("_MODE");
    let row = format!(
        "Declaration {{ name: {name:?}, since: Language::{}, takes_rounding: {}, types: &[{types}], widths: &[{widths}], lanewise: {}, \
         result: {result}, params: &[{params}], text: {item:?} }}",
        overloads.since,
        name != written_name,
        overloads.lanewise,
    );
    Ok((name.into(), row))
}

/// The type of a parameter or a result.
fn pattern(text: &str) -> Result<String, String> {
    let (mut space, mut access, mut name) = ("Some(AddressSpace::Private)".to_string(), None, None);
    let words: Vec<_> = text.split(|c: char| c.is_whitespace() || c == '*').filter(|word| !word.is_empty()).collect();
    for &word in &words {
        match word {
            "const" | "volatile" => {}
            "SPACE" => space = "None".into(),
            "private" | "global" | "constant" | "local" | "generic" => {
                space = format!("Some(AddressSpace::{})", camel_case(word))
            }
            _ if ACCESSES.contains(&word) => access = Some(word),
            _ => name = name.or(Some(word)),
        }
    }
    let name = name.ok_or("a parameter has no type")?;
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == 'N');
    let lanes = match &name[stem.len()..] {
        "" if matches!(stem, "T" | "I" | "U" | "W" | "R") => "None".into(),
        "" => "Some(1)".into(),
        "N" => "None".into(),
        digits => format!("Some({digits})"),
    };
    let of = match stem {
        "T" | "S" => "Of::Bound(Relative::Same)".into(),
        "I" => "Of::Bound(Relative::Signed)".into(),
        "U" => "Of::Bound(Relative::Unsigned)".into(),
        "W" => "Of::Bound(Relative::Wider)".into(),
        "R" => "Of::Bound(Relative::Truth)".into(),
        _ => format!("Of::Fixed({})", element(stem, access)?),
    };
    let (is_const, is_volatile) = (words.contains(&"const"), words.contains(&"volatile"));
    let target = format!("Some(Target {{ space: {space}, is_const: {is_const}, is_volatile: {is_volatile} }})");
    Ok(format!("Pattern {{ of: {of}, lanes: {lanes}, target: {} }}", if text.contains('*') { &target } else { "None" }))
}

fn element(name: &str, access: Option<&str>) -> Result<String, String> {
    let variant = match name {
        "size_t" => "ULong".into(),
        "cl_mem_fence_flags" => "UInt".into(),
        "memory_order" | "memory_scope" => "Int".into(),
        "uchar" | "ushort" | "uint" | "ulong" => format!("U{}", camel_case(&name[1..])),
        "void" | "bool" | "char" | "short" | "int" | "long" | "half" | "float" | "double" | "event_t" | "sampler_t" => {
            camel_case(name)
        }
        _ if name.starts_with("image") => {
            let access = camel_case(access.unwrap_or("read_only"));
            format!("Image(clc_ir::ImageKind::{}, clc_ir::AccessQualifier::{access})", camel_case(name))
        }
        _ => return Err(format!("unknown type {name:?}")),
    };
    Ok(format!("Element::{variant}"))
}

fn camel_case(name: &str) -> String {
    name.trim_end_matches("_t").split('_').map(|word| word[..1].to_uppercase() + &word[1..]).collect()
}
