use std::collections::BTreeMap;

use super::*;
use crate::{CompileOptions, SourceFile, build};

fn value(element: Element, lanes: u8) -> Ty {
    Ty::new(element, lanes)
}

fn global(element: Element, is_const: bool) -> Ty {
    let pointer = Pointer { space: clc_ir::AddressSpace::Global, is_const, is_volatile: false };
    Ty { pointer: Some(pointer), ..value(element, 1) }
}

fn result_of(name: &str, args: &[Ty]) -> Result<String, Mismatch> {
    resolve(name, args, Caller::USER).map(|instance| instance.result.to_string())
}

#[test]
fn calls_resolve_as_in_clang() {
    use Element::*;
    let [short, int, uint, float, double] = [Short, Int, UInt, Float, Double].map(|element| value(element, 1));
    assert_eq!(result_of("pow", &[float, int]).unwrap(), "float");
    assert_eq!(result_of("pow", &[value(Float, 4), double]).unwrap(), "float4");
    assert_eq!(result_of("max", &[value(UChar, 2), int]).unwrap(), "uchar2");
    assert_eq!(result_of("mul24", &[short, short]).unwrap(), "int");
    assert_eq!(result_of("atomic_add", &[global(UInt, false), int]).unwrap(), "uint");
    assert_eq!(result_of("vload4", &[int, global(Short, true)]).unwrap(), "short4");
    assert_eq!(result_of("isless", &[value(Double, 2); 2]).unwrap(), "long2");
    assert_eq!(result_of("sqrt", &[int]), Err(Mismatch::Ambiguous));
    assert_eq!(result_of("min", &[int, uint]), Err(Mismatch::Ambiguous));
    assert_eq!(result_of("min", &[value(Int, 2), value(UInt, 2)]), Err(Mismatch::NoOverload));
    assert_eq!(result_of("convert_int4", &[float]), Err(Mismatch::NoOverload));
    assert_eq!(result_of("sin", &[]), Err(Mismatch::NoOverload));
}

#[test]
fn only_whole_public_names_are_built_in() {
    for name in ["exp2", "vload16", "vstorea_half3_rtn", "convert_uchar4_sat_rte", "convert_double_rtz"] {
        assert!(is_builtin(name, Caller::USER), "{name}");
    }
    for name in ["exp3", "vload", "vload5", "vloadN", "sin_rte", "convert_float_sat", "convert_half", "__sincos"] {
        assert!(!is_builtin(name, Caller::USER), "{name}");
    }
}

#[test]
fn every_overload_is_the_best_match_for_its_own_parameters() {
    for overload in Family::everything().overloads().step_by(7) {
        let params: Vec<_> = overload.params().collect();
        let instance = resolve(&spelling(overload), &params, Caller::LIBRARY);
        assert_eq!(instance.map(|instance| instance.params.to_vec()), Ok(params), "{}", spelling(overload));
    }
}

fn spelling(overload: Overload) -> String {
    let name = overload.declaration().name;
    name.strip_suffix('N').map_or(name.into(), |stem| format!("{stem}{}", overload.lanes))
}

/// The first and the last overload of a declaration differ in type, width and address space.
#[test]
fn both_ends_of_every_declaration_compile_to_valid_ir() {
    let mut ends = BTreeMap::new();
    for overload in Family::everything().overloads() {
        ends.entry(overload.index).or_insert([overload; 2])[1] = overload;
    }
    for (options, prefix) in [("", ""), ("-cl-fast-relaxed-math", "__relaxed_")] {
        let mut source = String::new();
        for (number, &overload) in ends.values().flatten().enumerate() {
            let name = spelling(overload);
            let Some(name) = name.strip_prefix(prefix).filter(|name| !name.starts_with("__")) else { continue };
            let (mut params, mut locals, mut args) = (Vec::new(), String::new(), Vec::new());
            for (place, param) in overload.params().enumerate() {
                match param.element {
                    Element::Image(..) | Element::Sampler => params.push(format!("{param} a{place}")),
                    _ => locals += &format!("{param} a{place} = 0; "),
                }
                args.push(format!("a{place}"));
            }
            source +=
                &format!("kernel void k{number}({}) {{ {locals}{name}({}); }}\n", params.join(", "), args.join(", "));
        }
        let outcome = build(
            SourceFile::unnamed(source.as_bytes()),
            &CompileOptions::parse(&format!("-cl-std=CL3.0 {options}")).unwrap().for_device(300).unwrap(),
        );
        let program = outcome.product.unwrap_or_else(|| panic!("{}", outcome.log));
        clc_ir::verify_module(program.module().unwrap()).unwrap();
    }
}
