use ferrocl_conformance::Scratch;

use super::modules::Crate;
use super::{circles, map};

fn folder_with(files: &[(&str, &str)]) -> Scratch {
    let folder = Scratch::new().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    folder
}

/// The circles of a layered crate, once `planted` is added to one of its files.
fn circles_with(file: &str, planted: &str) -> Vec<String> {
    let files = [
        ("lib.rs", "mod base; mod top; mod work; pub use top::Top; pub use base::*; pub use top::top;"),
        ("base.rs", "pub struct Base;"),
        ("top.rs", "use crate::{Base, work::{self, Work}}; pub struct Top; pub fn top() {}"),
        ("work/mod.rs", "mod first; mod second; pub use self::second::Second as Step; pub struct Work;"),
        ("work/first.rs", "use super::super::Base; pub(in crate::work) struct First;"),
        ("work/second.rs", "use super::*; pub struct Second(first::First);"),
    ];
    let texts = files.map(|(name, text)| format!("{text} {}", if name == file { planted } else { "" }));
    let folder = folder_with(&files.iter().zip(&texts).map(|(file, text)| (file.0, text.as_str())).collect::<Vec<_>>());
    let found = circles::find(&Crate::read(folder.path()).unwrap());
    found.iter().map(|text| text.lines().next().unwrap().split_once("a circle of ").unwrap().1.into()).collect()
}

#[test]
fn planted_circles_are_found() {
    for (file, planted, circle) in [
        ("base.rs", "use crate::top::Top;", "base, top, work"),
        ("work/first.rs", "fn f(_: crate::Top) {}", "top, work"),
        ("work/first.rs", "fn f() { println!(\"{:?}\", crate::top()); }", "top, work"),
        ("work/first.rs", "fn f() { use crate::top::*; }", "top, work"),
        ("work/first.rs", "use super::Step;", "first, second"),
        ("work/first.rs", "use super::Work;", "first, mod.rs, second"),
        ("work/first.rs", "use super::MadeByMacro;", "first, mod.rs, second"),
        ("work/second.rs", "impl Work {}", "mod.rs, second"),
    ] {
        assert_eq!(circles_with(file, planted), [circle], "{planted}");
    }
}

#[test]
fn tests_and_other_crates_make_no_circle() {
    for planted in [
        "",
        "#[cfg(test)] mod tests { use crate::Top; }",
        "#[test] fn f() { crate::top(); }",
        "use std::fmt; fn f(top: u8) -> fmt::Result { g(top) }",
    ] {
        assert_eq!(circles_with("base.rs", planted), [""; 0], "{planted}");
    }
}

#[test]
fn the_map_names_exactly_the_folders() {
    let page = "| `other/` |\n## The back end\n| `a/`, `lib.rs` | `b/` |\n| `gone/` | |\n## Next\n| `b/` |\n";
    let files = ["clc-backend/src/a/mod.rs", "clc-backend/src/b/mod.rs", "clc-backend/src/lib.rs", "map.md"];
    let folder = folder_with(&files.map(|name| (name, page)));
    let differences = map::differences(&folder.path().join("map.md")).unwrap();
    let differences: Vec<&str> = differences.iter().map(|text| text.split_once("map.md: ").unwrap().1).collect();
    assert_eq!(differences, ["clc-backend/src has no gone/", "the map leaves out b/"]);
}
