//! Work-items that wait for one another, in ways that end when they run one at a time in order.
//!
//! What a lock guards is a sum, and nothing that is compared depends on how long an item waited.

use super::plan::{ATOMIC_CELLS, LOCK_CELLS};
use super::types::Type;
use super::writer::{Definition, NOINLINE, Writer};

const FENCE: &str = "mem_fence(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);\n";

impl Writer<'_> {
    /// A loop that ends once `condition` is false.
    fn wait_while(&mut self, condition: &str) -> String {
        let label = format!("retry{:x}", self.random.bits() >> 40);
        let pause = self.random.pick(&[
            "",
            "",
            "delay++;\n",
            "links[id] = delay++;\n",
            "atomic_add(&locks[0], 0);\n",
            "for (volatile uint idle = 0; idle < delay; idle++) {}\ndelay = min(2 * delay, 16u);\n",
            "for (uint idle = 0; idle < (delay & 3); idle++) delay = delay * 5 + 1;\n",
        ]);
        let waiting = match self.random.below(5) {
            0 => format!("{label}:;\nif ({condition}) {{\n{pause}goto {label};\n}}\n"),
            1 => format!("for (;;) {{\nif (!({condition})) break;\n{pause}}}\n"),
            2 => format!("bool busy;\ndo {{\nbusy = {condition};\n{pause}}} while (busy);\n"),
            _ => format!("while ({condition}) {{\n{pause}}}\n"),
        };
        format!("uint delay = 1;\n{waiting}{FENCE}{}", self.random.pick(&["", "links[id] = delay;\n"]))
    }

    /// Adds to `lock[1]` without an atomic addition. `lock[2]` and `lock[3]` are for tickets.
    pub fn locked_update(&mut self) -> String {
        let (term, kind) = (self.expression(Type::UINT, 1, false), self.random.below(8));
        // Ways that do not exclude one another have cells of their own.
        let first = 4 * kind.saturating_sub(5);
        let (space, lock) = if self.plan.has_barriers && self.random.one_in(3) {
            ("local", format!("bins + {}", ATOMIC_CELLS + first))
        } else {
            let uniform = self.random.one_in(2);
            ("global", format!("locks + {first} + {LOCK_CELLS} * ({})", self.index("2", 0, uniform)))
        };
        let taken = match self.random.below(6) {
            0 => "atomic_xchg(lock, 1)".into(),
            1 => "atomic_or(lock, 1) & 1".into(),
            2 => "*lock || atomic_cmpxchg(lock, 0, 1)".into(),
            3 => format!("!try_{space}(lock)"),
            _ => "atomic_cmpxchg(lock, 0, 1)".into(),
        };
        let update = format!("lock[1] += term;\n{FENCE}");
        let release = self.random.pick(&["atomic_xchg(lock, 0);\n", "atomic_and(lock, 0);\n", "*lock = 0;\n"]);
        let text = match kind {
            0..=3 => format!("{}{update}{release}", self.wait_while(&taken)),
            4 => format!("take_{space}(lock);\n{FENCE}{update}{release}"),
            5 => format!(
                "for (bool done = false; !done;) {{\nif ({taken}) continue;\n{FENCE}{update}{release}done = true;\n}}\n"
            ),
            6 => {
                let serving = self.random.pick(&["lock[3]", "atomic_add(lock + 3, 0)"]);
                let waiting = self.wait_while(&format!("{serving} != ticket"));
                format!("uint ticket = atomic_inc(lock + 2);\n{waiting}{update}atomic_inc(lock + 3);\n")
            }
            _ => "uint seen;\ndo seen = lock[1]; while (atomic_cmpxchg(lock + 1, seen, seen + term) != seen);\n".into(),
        };
        format!("{{\nuint term = {term};\nvolatile {space} uint *lock = {lock};\n{text}}}\n")
    }

    /// Each item waits for those before it in its group, so it must come before any statement that an item may skip.
    pub fn take_turns(&mut self) -> String {
        let group = "(get_group_id(2) * get_num_groups(1) + get_group_id(1)) * get_num_groups(0) + get_group_id(0)";
        let (term, turn) = (self.expression(Type::UINT, 1, false), self.random.pick(&["*turn", "atomic_or(turn, 0)"]));
        format!(
            "{{\nuint term = {term};\nvolatile global uint *turn = locks + {} + 2 * ({group});\n{}\
             turn[1] = turn[1] * 31 + term;\n{FENCE}atomic_inc(turn);\n}}\n",
            2 * LOCK_CELLS,
            self.wait_while(&format!("{turn} != lid"))
        )
    }

    pub fn lock_definitions(&mut self) -> Vec<Definition> {
        let mut all = Vec::new();
        for space in ["global", "local"] {
            let ([once, always], lock) =
                ([(); 2].map(|()| self.random.pick(&["", NOINLINE])), format!("volatile {space} uint *lock"));
            all.extend([
                (
                    format!("try_{space}"),
                    format!("{once}bool try_{space}({lock}) {{ return !atomic_cmpxchg(lock, 0, 1); }}\n"),
                ),
                (
                    format!("take_{space}"),
                    format!("{always}void take_{space}({lock}) {{ while (!try_{space}(lock)) {{}} }}\n"),
                ),
            ]);
        }
        all
    }
}
