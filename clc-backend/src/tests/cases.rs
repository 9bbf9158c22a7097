//! Each file in `cases/` names a step on its first line, and holds a kernel in the IR, a line of dashes, and what the
//! step must make of it, for groups of 16 on AVX2. `FERROCL_BLESS=1` writes what it does make, for review.

use std::fs;
use std::sync::Arc;

use clc_ir::{Function, Kernel, Parameter, ParameterKind, parse_module, passes};

use crate::analysis::{Survey, Waiting};
use crate::base::{Code, Lanes, ScratchLayout};
use crate::lower::{self, KernelSource, Regions};
use crate::vectorise::{self, Situation};
use crate::{ArgumentLayout, Backend, Extent, Launch, Measuring, Range, Settings};

const DASHES: &str = "// ----\n";

/// The kernel is the last function.
fn source(text: &str) -> KernelSource {
    let mut module = parse_module(text).unwrap();
    let (id, function) = module.functions.iter().next_back().unwrap();
    let parameter = |ty: clc_ir::Type| Parameter {
        kind: ty.space().map_or(ParameterKind::Value { bytes: ty.bytes() }, ParameterKind::Pointer),
        name: String::new(),
        type_name: String::new(),
        is_const: false,
        is_volatile: false,
        is_restrict: false,
    };
    let kernel = Kernel {
        name: function.name.clone(),
        symbol: None,
        function: id,
        parameters: function.params().iter().map(|&param| parameter(function.ty(param))).collect(),
        required_group_size: None,
        required_sub_group_size: None,
        allows_partial_groups: false,
        attributes: String::new(),
        optimise: true,
        is_debugged: false,
        is_constructor: false,
        flush_denormals: false,
    };
    let (layout, survey) = (ArgumentLayout::of(&kernel), Survey::of(&module, &kernel));
    module.kernels.push(kernel);
    let settings = Settings {
        backend: Backend::Avx2,
        width: None,
        measuring: Measuring::Never,
        checks: Default::default(),
        perf_map: false,
    };
    KernelSource { module: Arc::new(module), index: 0, layout, survey, settings, homes: Default::default() }
}

fn output(text: &str) -> Vec<Function> {
    let step = text.lines().next().and_then(|line| line.strip_prefix("// step: ")).unwrap();
    let source = &source(text);
    let (arguments, extents) = (vec![0; source.layout.bytes], vec![Extent::ASSUMED; source.layout.offsets.len()]);
    let range = Range { global_size: [1024, 1, 1], global_offset: [0; 3], local_size: [16, 1, 1], dimensions: 1 };
    let facts = &source.facts(&Launch {
        range,
        whole: None,
        arguments: &arguments,
        extents: &extents,
        local_bytes: 0,
        threads: 1,
    });
    let mut callees: Vec<_> = source.module.functions.iter().map(|(id, function)| (id, function.clone())).collect();
    let mut code = Code { kernel: callees.pop().unwrap().1, callees };
    code.functions_mut().for_each(passes::canonicalise_loops);
    let (summaries, scratch) = (code.summaries(), &mut ScratchLayout::new());
    let (mut program, ..) = lower::lay_out(source, facts, &mut code, summaries, scratch);
    let situation =
        Situation { source, facts, tuning: &Default::default(), program: &program, may_widen: step != "cut" };
    let plan = vectorise::choose_walk(situation, &code.kernel, Waiting::Never);
    vectorise::adapt(situation, &plan, &mut code);
    if step == "reshape" {
        return vec![code.kernel];
    }
    let mut regions = Regions::cut(code.kernel, &mut program, scratch, plan.max_items());
    if step == "cut" {
        return regions.regions.into_iter().map(|region| region.function).collect();
    }
    let columns = match step {
        "widen" => 8,
        "along" => 1,
        _ => panic!("no step is called {step}"),
    };
    let lanes = vec![Lanes { columns, rows: 1 }; regions.regions.len()];
    let situation = Situation { source, facts, tuning: &Default::default(), program: &program, may_widen: true };
    vectorise::reshape(situation, Waiting::Never, &mut regions);
    vectorise::widen_all(situation, &plan, regions, code.callees, &lanes, scratch).functions
}

#[test]
fn steps_give_the_expected_text() {
    let mut count = 0;
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src/tests/cases")).unwrap() {
        let path = entry.unwrap().path();
        let text = fs::read_to_string(&path).unwrap();
        let (input, expected) = text.split_once(DASHES).unwrap_or((&text, ""));
        let found: String = output(input).iter().map(|function| format!("{function:#}")).collect();
        if std::env::var_os("FERROCL_BLESS").is_some() {
            fs::write(&path, format!("{input}{DASHES}{found}")).unwrap();
        } else {
            assert!(found == expected, "{} gave\n{found}", path.display());
        }
        count += 1;
    }
    assert!(count > 0);
}
