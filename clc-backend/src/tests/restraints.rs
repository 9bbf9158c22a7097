//! Which kernels must run one work-item at a time, and which must not.

use super::kernels::variant;
use crate::Backend;
use crate::vectorise::Restraint;

fn restraint(body: &str) -> Option<Restraint> {
    let source = format!(
        "//! global 1024
        kernel void run(volatile global int *p, global int *out, global const int *in, int n) {{
            int i = get_global_id(0), x = in[i];
            {body}
        }}"
    );
    variant(&source, Backend::Avx2).restraint
}

#[test]
fn loops_that_end_whatever_others_do_are_widened() {
    let bodies = [
        "int old, seen = *p; do { old = seen; seen = atomic_cmpxchg(p, old, old * x); } while (seen != old);",
        "int old; do old = p[x]; while (atomic_cmpxchg(p + x, old, old * x) != old);",
        "int old = *p, seen; while ((seen = atomic_cmpxchg(p, old, old * x)) != old) old = seen;",
        "for (;;) { int old = atomic_add(p, 0); if (old > x || atomic_cmpxchg(p, old, x) == old) break; }",
        "int seen = *p, old = seen + 1; while (seen != old) { old = seen; seen = atomic_cmpxchg(p, old, old * x); }",
        "for (bool done = false; !done;) { int old = *p; if (atomic_cmpxchg(p, old, old * x) == old) done = true; }",
        "union { int i; float f; } old, sum;
        for (int k = 0; k < n; k++)
            do { old.f = *(volatile global float *)p; sum.f = old.f + in[k]; } while (atomic_cmpxchg(p, old.i, sum.i) != old.i);",
        "for (int job; (job = atomic_inc(p)) < n;) out[job] = in[job] * x;",
        "for (int k = in[i]; k < in[i + 1]; k++) if (!atomic_xchg(p + in[k], 1)) out[atomic_inc(p)] = k;",
        "int k = x; while (out[k] > x) { out[k + 1] = out[k]; k--; }",
    ];
    for body in bodies {
        assert_eq!(restraint(body), None, "{body}");
    }
}

#[test]
fn loops_that_only_resemble_those_are_not() {
    let bodies = [
        "while (atomic_cmpxchg(p, 0, 1) != 0) {}",
        "int old; do old = *p & ~1; while (atomic_cmpxchg(p, old, old | 1) != old);",
        "int old; do old = p[1]; while (atomic_cmpxchg(p, old, x) != old);",
        "int old; do { old = *p; atomic_inc(p); } while (atomic_cmpxchg(p, old, x) != old);",
        "while (atomic_inc(p) >= n) {}",
        "while (atomic_inc(p) < n) atomic_dec(p);",
        "for (int k = 0; p[k & 3]; k++) {} p[i] = 1;",
    ];
    for body in bodies {
        assert_eq!(restraint(body), Some(Restraint::Waits), "{body}");
    }
}

#[test]
fn branches_that_would_take_too_many_masks_are_not() {
    let exits = |count: usize| {
        let exits: String = (0..count).map(|k| format!("if (in[x + {k}] == n) {{ out[{k}] = x; break; }}")).collect();
        restraint(&format!("for (; x < n; x += i) {{ {exits} }}"))
    };
    assert_eq!(exits(20), None);
    assert_eq!(exits(400), Some(Restraint::Tangled));
}
