//! Pointers with no address space.

use super::items::{Item, ROWS, check, check_apart};
use super::*;

const HELPERS: &str = "
    #define NOINLINE __attribute__((noinline))
    #define ANY(choice) ((choice) % 3 == 0 ? (int *)&mine : (choice) % 3 == 1 ? (int *)&tile[l] : (int *)&cells[i])
    typedef struct Node { struct Node *next; int value; } Node;
    void add(int *to, const int *from) { *to += *from; }
    NOINLINE void add_apart(int *to, const int *from) { *to += *from; }
    NOINLINE int *larger(int *a, int *b) { return *a > *b ? a : b; }
    NOINLINE void aim(int **pointer, int *at) { *pointer = at; }
    NOINLINE int space_of(const int *p) { return (to_private(p) != 0) + 2 * (to_local(p) != 0) + 4 * (to_global(p) != 0); }
";

/// The value behind `ANY(choice)`.
fn any(item: &Item, choice: i64) -> i64 {
    1000 * (1 + choice % 3) + item.x
}

#[test]
fn one_function_takes_pointers_to_every_space() {
    everywhere(|| {
        check(
            HELPERS,
            &ROWS,
            &[
                ("add(&mine, &tile[l]); add(&cells[i], &mine); r = cells[i];", &|it| 6000 + 3 * it.x),
                ("add_apart(&tile[l], &cells[i]); add_apart(&mine, &tile[l]); r = mine;", &|it| 6000 + 3 * it.x),
                ("add_apart(&mine, &mine); r = mine;", &|it| 2000 + 2 * it.x),
                ("*larger(&mine, &cells[i]) = 7; r = mine + cells[i];", &|it| 1007 + it.x),
                ("int own[4] = {1, 2, 3, x}, *p = own; vstore2(vload2(1, p), 0, p); r = own[1];", &|it| it.x),
                ("float whole, *p = &whole; r = 4 * fract(x + 0.25f, p); r += whole;", &|it| it.x + 1),
            ],
        );
    });
}

#[test]
fn the_space_may_differ_between_work_items() {
    everywhere(|| {
        check_apart(
            HELPERS,
            &[
                ("r = *ANY(x);", &|it| any(it, it.x)),
                ("r = *ANY(get_group_id(0) + 1);", &|it| any(it, it.i as i64 / 37 + 1)),
                ("*ANY(x) = 0; r = mine + tile[l] + cells[i];", &|it| 6000 + 3 * it.x - any(it, it.x)),
                ("add_apart(ANY(x), ANY(i)); r = *ANY(x);", &|it| any(it, it.x) + any(it, it.i as i64)),
                ("r = *larger(ANY(x), ANY(i));", &|it| any(it, it.x).max(any(it, it.i as i64))),
                ("r = ANY(x) == ANY(i);", &|it| (it.x % 3 == it.i as i64 % 3).into()),
                ("r = ((uchar *)ANY(x))[1];", &|it| any(it, it.x) >> 8),
                ("int *p = x & 1 ? ANY(i) : 0; r = p ? *p : -1;", &|it| [-1, any(it, it.i as i64)][it.x as usize & 1]),
                ("int *p = ANY(x); barrier(CLK_LOCAL_MEM_FENCE); ++*p; r = *ANY(x);", &|it| any(it, it.x) + 1),
                (
                    "int *a = &mine, *b = &tile[l], *c = &cells[i];
                    for (int turn = 0; turn < x; turn++) { int *was = a; a = b; b = c; c = was; }
                    r = *a;",
                    &|it| any(it, it.x),
                ),
                (
                    "int own[5] = {10, 11, 12, 13, 14}, *p = x & 1 ? (int *)(own + x % 5) : (int *)&cells[i];
                    r = *p + 100000 * (x & 1 ? p - own : 0);",
                    &|it| if it.x & 1 == 1 { 10 + it.x % 5 * 100_001 } else { 3000 + it.x },
                ),
            ],
        );
    });
}

#[test]
fn a_pointer_keeps_its_space_in_memory_and_in_an_integer() {
    everywhere(|| {
        check_apart(
            HELPERS,
            &[
                ("int *all[3] = {&mine, &tile[l], &cells[i]}; ++*all[x % 3]; r = *ANY(x);", &|it| any(it, it.x) + 1),
                ("int *volatile p = &mine; *p += 5; r = mine;", &|it| 1005 + it.x),
                ("int *p; aim(&p, ANY(x)); *p += 5; r = *ANY(x);", &|it| any(it, it.x) + 5),
                ("int *volatile global *p = (global void *)&out[i]; *p = ANY(x); r = **p;", &|it| any(it, it.x)),
                ("volatile uintptr_t bits = (uintptr_t)ANY(x); *(int *)bits += 5; r = *ANY(x);", &|it| {
                    any(it, it.x) + 5
                }),
                ("int own[3] = {1, 2, 3}; r = *(int *)((size_t)(int *)own + x % 3 * sizeof(int));", &|it| 1 + it.x % 3),
                ("union { int *p; ulong bits; } a = {ANY(x)}, b; b.bits = a.bits; r = *b.p;", &|it| any(it, it.x)),
                (
                    "Node last = {0, x}, middle = {&last, 100}, first = {x & 1 ? &middle : &last, 1000};
                    for (Node *node = &first; node; node = node->next) r += node->value;",
                    &|it| 1000 + it.x % 2 * 100 + it.x,
                ),
            ],
        );
    });
}

#[test]
fn a_pointer_can_be_asked_for_its_space() {
    everywhere(|| {
        check(
            HELPERS,
            &ROWS,
            &[
                ("r = space_of(&mine) + 10 * space_of(&tile[l]) + 100 * space_of(&cells[i]);", &|_| 421),
                ("r = space_of(ANY(x));", &|it| 1 << (it.x % 3)),
                ("r = space_of(0);", &|_| 0),
                ("local int *p = to_local(ANY(x)); r = p ? p - tile : -1;", &|it| {
                    [-1, it.l as i64, -1][it.x as usize % 3]
                }),
                ("private int *p = to_private(ANY(x)); if (p) *p = 0; r = mine != 0;", &|it| (it.x % 3 != 0).into()),
                ("if (x % 3 == 2) r = *(global int *)ANY(x);", &|it| [0, 0, 3000 + it.x][it.x as usize % 3]),
                ("r = get_fence((int *)&tile[l]) == CLK_LOCAL_MEM_FENCE;", &|_| 1),
                ("r = get_fence((int *)&cells[i]) == CLK_GLOBAL_MEM_FENCE;", &|_| 1),
            ],
        );
    });
}

#[test]
fn atomics_follow_a_pointer_to_either_space() {
    everywhere(|| {
        let body = "int *p = x & 1 ? (int *)tile : (int *)&cells[i - l];
            barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
            atomic_fetch_add((atomic_int *)p, x);
            barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
            r = *p;";
        let expected = |it: &Item| {
            3000 - 1000 * (it.x & 1) + it.group[0] + it.group.iter().filter(|&x| x & 1 == it.x & 1).sum::<i64>()
        };
        check("", &ROWS, &[(body, &expected)]);
    });
}

#[test]
fn constant_memory_is_not_generic() {
    let error = session().build("kernel void run(constant int *in) { const int *p = in; }", CL3).err().unwrap();
    assert!(error.log.contains("constant"), "{error}");
}

#[test]
fn a_stray_access_is_found_in_whichever_space_it_is() {
    let child = in_child(&[("FERROCL_CHECK", "1")], || {
        let session = session();
        let source = "kernel void run(global int *out) {
            int i = get_global_id(0), own[2] = {0, 0}, *p = i & 1 ? (int *)own : (int *)out;
            p[i == 5 ? 2 : 0] = 0;
        }";
        let (kernel, out) = (kernel_of(&session, source), session.zeroed::<i32>(8).unwrap());
        session.run(&kernel, 8, &[&out]).unwrap();
    });
    let report = child.passed().stderr;
    assert!(
        ["out-of-bounds write", ":3:", "work-item (5)", "in private memory"].iter().all(|part| report.contains(part)),
        "{report}"
    );
}
