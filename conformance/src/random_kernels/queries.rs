//! The work-item functions, asked directly or through functions that are not inlined.
//!
//! Those functions have no argument that varies, so only their bodies show that their results do.

use super::writer::{Cut, Definition, NOINLINE, Writer};

/// Each takes an axis, and is the same in the whole group.
const UNIFORM: [&str; 5] = ["group_id", "local_size", "num_groups", "global_size", "global_offset"];
const VARYING: [&str; 2] = ["global_id", "local_id"];

impl Writer<'_> {
    /// The value of `get_NAME(axis)`.
    pub fn query(&mut self, name: &str, axis: usize) -> String {
        self.part(|writer, cut| match writer.random.below(7) {
            _ if cut.is_some() || !writer.plan.asks_in_calls => format!("get_{name}({axis})"),
            0 | 1 => format!("{name}_{axis}()"),
            2 => format!("{name}_along({axis})"),
            3 => format!("{name}_indirectly({axis})"),
            4 => format!("{name}_by_pointer({axis})"),
            _ => format!("get_{name}({axis})"),
        })
    }

    /// A small `int` from any work-item function, along any axis.
    pub fn any_query(&mut self, uniform: bool) -> String {
        if self.plan.features.any() && self.random.one_in(3) {
            return self.later_query(uniform);
        }
        let name = match self.random.below(8) {
            0..=2 => "group_id",
            3 | 4 if !uniform => self.random.pick(&VARYING),
            _ => self.random.pick(&UNIFORM),
        };
        let suffix = if self.plan.asks_in_calls { "_along" } else { "" };
        let prefix = if self.plan.asks_in_calls { "" } else { "get_" };
        let answer = self.part(|writer, cut| match writer.random.below(12) {
            _ if cut == Some(Cut::Away) => "1".into(),
            0 => format!("{prefix}work_dim()"),
            1 => format!("{prefix}{name}{suffix}((uint){} % 3)", writer.small(uniform)),
            choice => {
                let axis = writer.random.below(if choice == 2 { 3 } else { writer.plan.dimensions });
                writer.query(name, axis)
            }
        });
        if name.starts_with("global") { format!("(int)({answer} & 1023)") } else { format!("(int){answer}") }
    }
}

pub(super) fn definitions() -> Vec<Definition> {
    let function = |name: String, parameters: &str, body: String| {
        let text = format!("{NOINLINE}size_t {name}({parameters}) {{ {body} }}\n");
        (name, text)
    };
    let mut all = vec![function("work_dim".into(), "void", "return get_work_dim();".into())];
    for name in UNIFORM.into_iter().chain(VARYING) {
        all.extend(
            (0..3).map(|axis| function(format!("{name}_{axis}"), "void", format!("return get_{name}({axis});"))),
        );
        let fetch = format!("size_t answer; {name}_into(&answer, axis); return answer;");
        all.extend([
            function(format!("{name}_along"), "uint axis", format!("return get_{name}(axis);")),
            function(format!("{name}_indirectly"), "uint axis", format!("return {name}_along(axis);")),
            function(format!("{name}_into"), "size_t *to, uint axis", format!("*to = get_{name}(axis); return 0;")),
            function(format!("{name}_by_pointer"), "uint axis", fetch),
        ]);
    }
    all
}
