//! Loops whose trips run side by side, against the same source built with `-cl-opt-disable`, which keeps them scalar.

use ferrocl_conformance::prelude::*;

use super::input;

/// The numbers that each case has of its own in a buffer. Its pointers start in the middle.
const ROOM: usize = 1024;
/// The first cases have each count of trips below this. The others have 100 trips, and each distance up to 70 either way.
const COUNTS: usize = 76;
const CASES: usize = COUNTS + 141;

fn with_one_lane(body: fn()) {
    for backend in clc_backend::Backend::ALL.into_iter().skip(1).filter(|backend| backend.is_available()) {
        in_child(&[("FERROCL_BACKEND", backend.name()), ("FERROCL_WIDTH", "1")], body).passed();
    }
}

/// `body` has `a` and `b`, which point to numbers from 0 to 99, a count `n` and a distance `d`, and may set `r`.
#[track_caller]
fn check(session: &Session, body: &str) {
    let source = format!(
        "kernel void run(global int *a, global int *b, global long *results, int first) {{
            int id = first + get_global_id(0), n = id < {COUNTS} ? id : 100, d = id < {COUNTS} ? 3 : id - {COUNTS} - 70;
            a += id * {ROOM} + {ROOM} / 2, b += id * {ROOM} + {ROOM} / 2;
            long r = 0;
            {body}
            results[id] = r;
        }}"
    );
    let numbers = input(2 * CASES * ROOM);
    let run = |options: &str, at_once: usize| {
        let kernel = session.build(&source, options).unwrap().kernel("run").unwrap();
        let [a, b] = [0, 1].map(|half| session.buffer(&numbers[half * CASES * ROOM..][..CASES * ROOM]).unwrap());
        let results = session.zeroed::<i64>(CASES).unwrap();
        for first in (0..CASES as i32).step_by(at_once) {
            session.run(&kernel, at_once, &[&a, &b, &results, &first]).unwrap();
        }
        (session.read(&results).unwrap(), [a, b].map(|buffer| session.read(&buffer).unwrap()))
    };
    let (results, buffers) = run("-cl-opt-disable", CASES);
    // The addresses of a lone work-item are not anchored.
    for at_once in [CASES, 1] {
        let (found, memory) = run("", at_once);
        assert_eq!(found, results, "{at_once} at once: {body}");
        let wrong = (0..CASES * ROOM).find(|&at| (0..2).any(|side| memory[side][at] != buffers[side][at]));
        assert_eq!(wrong.map(|at| (at / ROOM, at % ROOM)), None, "{at_once} at once: {body}");
    }
}

fn check_all(bodies: &[&str]) {
    let session = session();
    bodies.iter().for_each(|body| check(&session, body));
}

#[test]
fn maps_and_stencils_make_every_trip_once() {
    with_one_lane(|| {
        check_all(&[
            "for (int i = 0; i < n; i++) a[i] += b[i] * i;",
            "for (int i = n; i >= 1; i--) a[i] += b[i - 1] - b[i + 1] * i;",
            "for (size_t i = 2; i <= n; i++) a[i] += b[n - i];",
            "for (uint i = n; i--;) a[i] += b[i + 2];",
            "for (global int *p = a, *q = b; p != a + n;) *p++ += *q++;",
            "int i = 0; do a[i] += 7; while (++i < n); r = i;",
            "for (int i = 0, j = n; i < j; i++, j--) a[i] += b[j];",
            "for (int i = 0; i < n && i < 50; i += 2) a[i] += b[i], a[i + 1] -= b[i + 1];",
            "for (int i = 0; i < n; i++) a[i] += b[3 * i] * b[3 * i + 2];",
            "for (int i = 0; i < n; i++) if (b[i] > 40) a[i] += 9; else if (b[i] < 9) a[i - 200] = b[i + d] / 3;",
            "for (int i = 0; i < n; i++) a[i] += b[b[i]] * b[max(i - 3, 0)] / (i + 1);",
            "for (int i = 0; i < n; i++) a[b[i] & 7] = 1000 / (i + 1) + 900 / (b[i] + 1);",
            "for (int i = n; i > 0; i--) if (b[i] & 1) *a = b[i] * b[i + 1] / i;",
            "global uchar *p = (global uchar *)a; for (int i = 0; i < n; i++) p[i] = add_sat(p[i], (uchar)b[i]);",
            "global short *p = (global short *)a; for (int i = n; i > 0; i--) p[i] += p[i - 1] >> 1;",
            "global double *p = (global double *)a; for (int i = 0; i < n; i++) p[i] = sqrt((double)b[i]);",
            "int own[104]; for (int i = 0; i <= n; i++) own[i] = a[i] * 3;
            for (int i = 0; i < n; i++) own[i] += own[i + 1];
            for (int i = 0; i < n; i++) b[i] = own[i] + own[a[i] % n];",
            "constant static int table[] = {3, 1, 4, 1, 5, 9, 2, 6}; for (int i = 0; i < n; i++) a[i] = table[b[i] & 7];",
        ])
    });
}

#[test]
fn reductions_give_what_the_scalar_loop_gives() {
    with_one_lane(|| {
        check_all(&[
            "int s = d; for (int i = 0; i < n; i++) s += a[i] * b[i]; r = s;",
            "for (int i = n; i > 0; i--) r = r - a[i] + ((long)b[i] << 30);",
            "uint p = 3, x = 5; for (int i = 0; i < n; i++) p *= a[i] | 1, x ^= b[i] << i; r = upsample(p, x);",
            "int l = 90, h = -45; for (int i = 0; i < n; i++) { l = min(l, a[i]); if (b[i] - 50 > h) h = b[i] - 50; }
            r = l * 1000 + h;",
            "uint all = ~0, any = 0; for (int i = 0; i < n; i++) all &= ~(1 << a[i]), any |= 1 << b[i]; r = upsample(all, any);",
            "char s = 1, m = -128; for (int i = 0; i < n; i++) s += a[i], m = max(m, (char)(b[i] * 5)); r = s * 256 + m;",
            "global char *p = (global char *)a, *q = (global char *)b; int s = d;
            for (int i = 0; i < 4 * n; i++) s += (char)(p[i] * 7) * (uchar)(q[i] * 5) + abs_diff(p[i], q[i]); r = s;",
            "global short *p = (global short *)a; uint s = 0;
            for (int i = 0; i < 2 * n; i++) s += (short)(p[i] << 15) * (short)(p[i + 2] << 15); r = s;",
            "bool any = false; for (int i = 0; i < n; i++) any |= a[i] == 17; r = any;",
            "int s = 0; for (int i = 0; i < n; i++) if (a[i] > 50) s += b[i]; else if (a[i] < 5) s--; r = s;",
            "int s = 1; for (int i = 0; i < n; i++) s = (s ^ a[i]) + b[i] / (a[i] + 1); r = s;",
            "int s = 0; for (int i = 0; i < n; i++) a[i] = s += b[i];",
            "int s = 0, t = 0; for (int i = 0; i < n; i++) s += a[i] / (b[i] + 1), t += s; r = upsample(s, (uint)t);",
            "int last = -1; for (int i = 0; i < n; i++) last = a[i] += b[i]; r = last;",
            "int before = d; for (int i = 0; i < n; i++) { int x = b[i] * 3; a[i] = x - before; before = x; } r = before;",
            "int x = 1, y = 2; for (int i = n; i > 0; i--) { int z = b[i]; a[i] += z * x - y; y = x; x = z; } r = x * y;",
            "int at = -1; for (int i = 0; i < n; i++) if (a[i] < 9) at = i; r = at;",
            "int at = 7; for (int i = n; i > 0; i--) if (a[i] < 30 && b[i] < 30) at = b[i + 1]; r = at;",
            "int best = 60, at = -1; for (int i = 0; i < n; i++) if (a[i] / 8 < best) best = a[i] / 8, at = i; r = at * 99 + best;",
            "float s = 0; for (int i = 0; i < n; i++) s += sqrt((float)a[i]) / (b[i] + 1); r = as_int(s);",
            "float s = 0; for (int i = n; i > 0; i--) s = fma(s, 0.9f, sqrt((float)a[i]) / (b[i] + 1)); r = as_int(s);",
        ])
    });
}

#[test]
fn relaxed_reductions_take_every_trip_once() {
    with_one_lane(|| {
        let (session, numbers) = (session(), input(ROOM));
        // The numbers are small and whole, so no order of summing rounds.
        let source = "kernel void run(global const int *in, global float4 *out) {
            int n = get_global_id(0);
            float sum = 5, dot = 0, least = 50, product = 3;
            for (int i = 0; i < n; i++) {
                sum -= in[i], dot = mad((float)in[i], (float)i, dot), least = fmin(least, in[i] + 1.0f);
                product *= in[i] & 1 ? -1.0f : 1.0f;
            }
            out[n] = (float4)(sum, dot, least, product);
        }";
        let kernel = session.build(source, "-cl-fast-relaxed-math").unwrap().kernel("run").unwrap();
        let out = session.zeroed::<f32>(4 * CASES).unwrap();
        session.run(&kernel, CASES, &[&session.buffer(&numbers).unwrap(), &out]).unwrap();
        let step = |[sum, dot, least, product]: [i32; 4], (&x, i): (&i32, i32)| {
            [sum - x, dot + x * i, least.min(x + 1), product * (1 - x % 2 * 2)]
        };
        let expected = (0..CASES).flat_map(|n| numbers[..n].iter().zip(0..).fold([5, 0, 50, 3], step));
        assert_eq!(session.read(&out).unwrap(), expected.map(|number| number as f32).collect::<Vec<_>>());
    });
}

#[test]
fn a_switch_reaches_every_case() {
    with_one_lane(|| {
        let cases = |first: i64, step: i64| -> String {
            let case =
                |k: i64| format!("case {}: r += {};{}", first + k * step, k * k, [" break;", ""][k as usize % 2]);
            (0..20).map(case).collect()
        };
        let session = session();
        for (value, first, step) in [
            ("d", -9, 1),
            ("(uint)d", 0, 3),
            ("(char)(d + 120)", -128, 2),
            ("(long)d << 31", 0, 1),
            ("(int)(d + 0x80000000u)", i64::from(i32::MIN), 1),
            ("(int)(d + 0x7fffffffu)", i64::from(i32::MAX), -1),
            ("(uint)d", i64::from(u32::MAX), -1),
        ] {
            check(&session, &format!("switch ({value}) {{ {} default: r = r * 3 - 1; }}", cases(first, step)));
        }
    });
}

#[test]
fn trips_see_the_stores_of_earlier_trips() {
    with_one_lane(|| {
        check_all(&[
            "for (int i = 0; i < n; i++) a[i + d] = a[i] * 3 + 1;",
            "for (int i = n; i > 0; i--) a[i + d] = a[i] * 3 + a[i - 1];",
            "for (int i = 0; i < n; i++) { a[i] = b[i] + 1; b[i] = a[i + d]; }",
            "for (int i = 0; i < n; i++) { a[i] = i; a[i + d] = -i; }",
            "for (int i = 0; i < n; i++) if (b[i] & 1) a[i] = i; else a[i + d] += 5;",
            "for (int i = 0; i < n; i++) a[i + 3 * d] += a[n - i];",
            "for (int i = 0; i < n; i++) a[i] += a[2 * d];",
            "for (int i = 0; i < n; i++) a[d] += a[i];",
            "for (int i = 0; i < n; i++) { if (b[i] & 1) a[d] += a[i]; r += a[d]; }",
            "for (int i = 0; i < n; i++) a[2 * i + d] = a[2 * i] + a[2 * i + 1];",
            "for (int i = 0; i < n; i++) ((global char *)a)[i + 4 * d] += a[i];",
            "for (int i = 0; i < n; i++) *(global int *)((global char *)(a + i) + d) = a[i] + 0x01020304;",
            "for (int i = 0; i < n; i++) a[i + 7] += a[i];",
            "for (int i = 0; i < n; i++) a[i + 8] += a[i];",
            "for (int i = n; i > 0; i--) a[i - 17] += a[i];",
            "for (int i = 0; i < n; i++) a[b[i]] += i;",
        ])
    });
}

#[test]
fn indices_and_counters_may_wrap() {
    with_one_lane(|| {
        check_all(&[
            "for (uint i = 0; i < n; i++) if (i > 2) a[i - 3] += b[i];",
            "for (uint i = d, k = 0; k < n; i++, k++) a[k] += (b - ((long)i >> 31 << 32))[i];",
            "for (uint i = d, k = 0; k < n; i++, k++) r += (ulong)i;",
            "for (int i = INT_MAX - 50, k = 0; k < n; i = (uint)i + 1, k++) if (i > 0) a[k] += (b - INT_MAX)[i];",
            "for (uint i = -40; i != n; i++) a[(int)i] += 1;",
            "for (uchar i = 200; i != n; i++) a[i] += 1;",
            "for (uint i = d; (ulong)i > 20 && r < n; i++) a[r++] += 1;",
            "for (uint i = n - 1; i < n; i--) a[i] += b[i];",
            "for (long i = LONG_MAX - n; i < LONG_MAX; i++) a[i - LONG_MAX] += i;",
        ])
    });
}

#[test]
fn searches_stop_at_the_first_find() {
    with_one_lane(|| {
        check_all(&[
            "int i = 0; while (i < n && a[i] != 17) i++; r = i;",
            "a[n] = -1; int i = 0; while (a[i] >= 0) i++; r = i;",
            "a[-n] = -1; int i = 0, s = 0; for (; a[i] >= 0; i--) s += b[i]; r = s * 1000 + i;",
            "int i = 0; for (; i < n; i++) { if (a[i] == 3) break; if (b[i] == 4) { i = -i; break; } } r = i;",
            "a[n] = -1; for (int i = 0; a[i] >= 0; i++) b[i] = a[i] + 1;",
            "for (int i = 0; i < n && a[i] < 99; i++) a[i + d] = a[i] + 1;",
            "for (int i = 0; i < n; i++) { b[i] += 1; if (a[i] == 17) break; }",
            "for (int i = 0; i < n; i++) a[i] = as_int(sin(b[i] == 17 ? 1e20f : b[i]));",
        ])
    });
}

#[test]
fn searches_read_no_page_that_the_scalar_loop_would_not() {
    const PAGE: usize = 1 << 16;
    with_one_lane(|| {
        let mut pages = system::Pages::guarded(PAGE).unwrap();
        pages.part(1..PAGE - 1).fill(1);
        let session = session();
        let host = pages.part(0..PAGE).as_mut_ptr().cast();
        let text = create!(clCreateBuffer(session.context(), CL_MEM_USE_HOST_PTR, PAGE, host)).unwrap();
        let text = owned!(text, clReleaseMemObject);
        let searches = [
            ("global char *p = end - n; while (p[i]) i++;", 1),
            ("global char *p = start + n; while (i < 99999 && p[-i]) i++;", 1),
            ("global char *p = end - n, *q = start + 5; while (p[i] == q[i]) i++;", 1),
            ("global char *p = end - 3 - 4 * n; while (((global int *)p)[i] >> 24) i++;", 1),
            ("global char *p = end - 3 * n; while (p[i]) i += 3;", 3),
        ];
        for (search, step) in searches {
            let source = format!(
                "kernel void run(global char *start, global int *out) {{
                    global char *end = start + {PAGE} - 1;
                    int n = get_global_id(0) * 37, i = 0;
                    {search}
                    out[get_global_id(0)] = i;
                }}"
            );
            let out = session.zeroed::<i32>(300).unwrap();
            session.run(&session.kernel(&source, "run").unwrap(), 300, &[&text, &out]).unwrap();
            assert_eq!(session.read(&out).unwrap(), (0..300).map(|id| id * 37 * step).collect::<Vec<_>>(), "{search}");
        }
    });
}

/// An element of `a` or `b`, of some size, that may move with `i`.
fn random_place(random: &mut Random) -> String {
    let ty = random.pick(&["int", "int", "int", "int", "uint", "short", "uchar"]);
    let (buffer, stride) = (random.pick(&["a", "b"]), random.pick(&[1, 1, 1, 1, 1, 1, 2, 2, -1, 3, 0]));
    let offset = random.pick(&["0", "0", "0", "1", "-1", "2", "8", "-9", "33", "d", "d", "d + 1", "-d"]);
    format!("((global {ty} *){buffer})[{stride} * i + {offset}]")
}

fn random_statement(random: &mut Random, depth: usize) -> String {
    let [x, y, z] = [(); 3].map(|()| random_place(random));
    match random.below(if depth == 0 { 7 } else { 9 }) {
        0 | 1 => format!("{x} = {y} * 3u + i;"),
        2 => format!("{x} += {y} ^ {z};"),
        3 => format!("s += {x} * (uint){y};"),
        4 => format!("m = max(m, (uint){x});"),
        5 => format!("{{ uint t = {x}; {y} = t - before; before = t; }}"),
        6 => format!("if ({x} == 17) break;"),
        7 => format!("if ({x} & 2) {{ {} }}", random_statement(random, depth - 1)),
        _ => format!("if ({x} & 1) {{ {} }} else {{ {} }}", random_statement(random, 0), random_statement(random, 0)),
    }
}

#[test]
fn random_loops_agree_with_scalar_ones() {
    with_one_lane(|| {
        let (session, random) = (session(), &mut Random::new(1));
        for _ in 0..std::env::var("LOOPS").map_or(40, |count| count.parse().unwrap()) {
            let head = random.pick(&["int i = 0; i < n; i++", "int i = n; i > 0; i--", "long i = 1; i <= n; i += 2"]);
            let body: String = (0..=random.below(3)).map(|_| random_statement(random, 1)).collect();
            check(
                &session,
                &format!("uint s = 0, m = 0, before = 0; for ({head}) {{ {body} }} r = upsample(s, m + before);"),
            );
        }
    });
}
