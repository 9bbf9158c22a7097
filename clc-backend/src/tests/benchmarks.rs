//! Pins what becomes of each benchmark kernel on each target: its widths, and the accesses on its usual paths.
//! `INSTA_UPDATE=always` rewrites the snapshots, for review.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use clc_ir::{Function, Op};

use super::kernels::variant;
use crate::Backend;

fn kernel_files() -> Vec<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../conformance/kernels");
    let entries = [folder.join("idioms"), folder].into_iter().flat_map(|folder| fs::read_dir(folder).unwrap());
    let mut files: Vec<PathBuf> = entries.map(|entry| entry.unwrap().path()).collect();
    files.retain(|file| file.extension().is_some_and(|extension| extension == "cl"));
    files.sort();
    files
}

/// For each line of the source, how many accesses of each kind it has outside cold blocks.
fn accesses(functions: &[Function]) -> BTreeMap<u32, BTreeMap<String, u32>> {
    let mut lines = BTreeMap::<u32, BTreeMap<String, u32>>::new();
    for function in functions {
        let blocks = function.reverse_postorder().into_iter().map(|block| &function[block]);
        for inst in blocks.filter(|data| !data.cold).flat_map(|data| &data.insts).map(|&value| &function[value]) {
            let operand = |index: usize| function.ty(inst.args[index]);
            let kind = match inst.op {
                _ if inst.position.line == 0 => continue,
                Op::Load(_) => format!("load {}", inst.ty),
                Op::Store(_) => format!("store {}", operand(1)),
                Op::MaskedLoad(_) => format!("masked load {}", inst.ty),
                Op::MaskedStore(_) => format!("masked store {}", operand(1)),
                Op::Gather { .. } => format!("gather {} by {}", inst.ty, operand(1).element()),
                Op::Scatter { .. } => format!("scatter {} by {}", operand(2), operand(1).element()),
                Op::Atomic(_) => "atomic".into(),
                Op::Prefetch => "prefetch".into(),
                _ => continue,
            };
            *lines.entry(inst.position.line).or_default().entry(kind).or_default() += 1;
        }
    }
    lines
}

fn describe_all(backend: Backend) -> String {
    let mut text = String::new();
    for file in kernel_files() {
        let variant = variant(&fs::read_to_string(&file).unwrap(), backend);
        let widths: Vec<String> =
            variant.choices.0.iter().map(|choice| format!("{}x{}", choice.lanes.columns, choice.lanes.rows)).collect();
        let (name, axis) = (file.file_stem().unwrap().display(), variant.plan.axis);
        writeln!(text, "{name}: along {axis}, lanes {}", widths.join(" ")).unwrap();
        for (line, kinds) in accesses(&variant.functions) {
            let kinds: Vec<String> = kinds.iter().map(|(kind, count)| format!("{count} {kind}")).collect();
            writeln!(text, "  {line}: {}", kinds.join(", ")).unwrap();
        }
    }
    text
}

#[test]
fn on_cranelift() {
    insta::assert_snapshot!(describe_all(Backend::Cranelift));
}

#[test]
fn on_avx2() {
    insta::assert_snapshot!(describe_all(Backend::Avx2));
}

#[test]
fn on_avx512() {
    insta::assert_snapshot!(describe_all(Backend::Avx512));
}
