//! Which loops make several trips at a time, and which must not.

use clc_ir::{Block, Op, UnaryOp};

use super::kernels::variant;
use crate::Backend;
use crate::base::Lanes;
use crate::vectorise::Walk;

/// The lanes of the widest loop, if the kernel runs one work-item at a time.
fn lanes(items: usize, body: &str) -> Option<u16> {
    let source = format!(
        "//! global {items}
        kernel void run(global int *a, global int *b, global float *f, int n, int d) {{
            int id = get_global_id(0);
            {body}
        }}"
    );
    let choice = variant(&source, Backend::Avx2).choices.0.remove(0);
    choice.loops.into_iter().max().filter(|_| choice.lanes == Lanes::ONE)
}

#[test]
fn loops_of_independent_trips_are_vectorised() {
    let bodies = [
        "for (int i = 0; i < n; i++) a[i] += b[i];",
        "for (uint i = n; i--;) a[i + d] = a[i] * 3;",
        "for (global int *p = a; p != a + n; p++) if (*p > d) *p = b[p - a];",
        "for (int i = 0; i < n; i++) a[i] = b[2 * i] * b[2 * i + 1];",
        "for (int i = 0; i < n; i++) a[i] += a[n - i];",
        "int s = 0, m = 0; for (int i = 0; i < n; i++) s += a[i], m = max(m, b[i]); *a = s + m;",
        "float s = 0; for (int i = 0; i < n; i++) s += sqrt(f[i]) / a[i]; *f = s;",
        "int i = 0; while (((global char *)a)[i]) i++; *b = i;",
        "int own[200]; for (int i = 0; i < n; i++) own[i] = a[i] * 3; *b = own[d];",
    ];
    for body in bodies {
        assert!(lanes(1, body).is_some(), "{body}");
    }
}

#[test]
fn a_dependence_bounds_the_lanes() {
    assert_eq!(lanes(1, "for (int i = 0; i < n; i++) a[i + 15] += a[i];"), Some(8));
    assert_eq!(lanes(1, "for (int i = 0; i < n; i++) a[i + 3] += a[i];"), None);
}

#[test]
fn other_loops_are_not() {
    let bodies = [
        "for (int i = 0; i < n; i++) a[b[i]] += 1;",
        "for (int i = 0; i < n; i++) ((volatile global int *)a)[i] = i;",
        "for (int i = 0; i < n; i++) { a[i] = i; if (b[i]) break; }",
        "int i = 0; while (a[b[i]]) i++; *f = i;",
        "float s = 0; for (int i = 0; i < n; i++) s += f[i]; *f = s;",
        "while (atomic_xchg(b, 1)) {} for (int i = 0; i < n; i++) a[i] += 1;",
    ];
    for body in bodies {
        assert_eq!(lanes(1, body), None, "{body}");
    }
}

#[test]
fn lanes_run_along_rows_rather_than_across_them() {
    assert!(lanes(1024, "for (int i = 1023; i > 0; i--) a[id * 1024 + i] += b[id * 1024 + i - 1];").is_some());
    assert!(lanes(1024, "int s = 0; for (int i = 0; i < n; i++) s += a[id * n + i]; b[id] = s;").is_some());
    assert_eq!(lanes(1024, "int s = 0; for (int i = 0; i < n; i++) s += a[i * n + id]; b[id] = s;"), None);
}

#[test]
fn long_walks_down_columns_are_taken_in_strips() {
    let is_in_strips = |rows: usize, trips: usize, body: &str| {
        let source = format!(
            "//! global 1024 {rows}\n//! value int {trips}
            kernel void run(global int *a, global int *b, int n) {{
                int x = get_global_id(0), y = get_global_id(1), s = 0;
                for (int i = 0; i < n; i++) s += {body};
                b[y * n + x] = s;
            }}"
        );
        variant(&source, Backend::Avx2).plan.walk == Walk::Blocks
    };
    assert!(is_in_strips(64, 1000, "a[i * n + x] * a[i]"));
    assert!(!is_in_strips(64, 10, "a[i * n + x]"));
    assert!(!is_in_strips(1, 1000, "a[i * n + x]"));
    assert!(!is_in_strips(64, 1000, "a[i + x]"));
    assert!(!is_in_strips(64, 1000, "a[i * n + x] * b[i]"));
}

#[test]
fn a_recurrence_along_a_row_loads_nothing_that_it_has_just_stored() {
    let source = "//! global 1
        kernel void run(global float *a, int row, int n) {
            for (int j = 1; j < n; j++) a[row * n + j] = sqrt(a[row * n + (j - 1)]);
        }";
    let function = &variant(source, Backend::Avx2).functions[0];
    let has =
        |block: Block, wanted: fn(Op) -> bool| function[block].insts.iter().any(|&value| wanted(function[value].op));
    let body = function.reverse_postorder().into_iter().find(|&block| has(block, |op| op == Op::Unary(UnaryOp::Sqrt)));
    assert!(!has(body.unwrap(), |op| matches!(op, Op::Load(_))), "{function}");
}
