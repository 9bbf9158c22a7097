//! Choosing tests and kernels by name.

/// Whether `name` matches `pattern`, in which `*` stands for any text.
pub fn matches(pattern: &str, name: &str) -> bool {
    match pattern.split_once('*') {
        None => pattern == name,
        Some((head, tail)) => name
            .strip_prefix(head)
            .is_some_and(|rest| (0..=rest.len()).filter_map(|start| rest.get(start..)).any(|rest| matches(tail, rest))),
    }
}

#[test]
fn a_star_stands_for_any_text() {
    assert!(matches("a*c*", "abbcd") && matches("*", "") && matches("ab", "ab"));
    assert!(!matches("a*c", "abcd") && !matches("ab", "abc"));
}
