//! Sub-group and work-group functions, where the whole group runs together.
//!
//! The reference has the same code for these as what it judges. So the kernel often works out the same result through
//! local memory, and marks the plan's alarm cell if the two differ. Floating-point operands are small whole numbers,
//! whose sums are exact in any order.

use super::statements::BARRIER;
use super::types::{Kind, Type};
use super::writer::{Variable, Writer};

/// A call on `mine`, and how to get the same from the values of the items that make it.
struct Collective {
    call: String,
    /// Which of the items `at`, of the same group or sub-group, count.
    counts: String,
    /// The result before any of them.
    start: String,
    /// The next result, from `want` and `theirs`.
    step: String,
}

impl Collective {
    /// One that gives the value of the item for which `is_source` holds.
    fn copy(call: String, is_source: String) -> Self {
        Self { call, counts: is_source, start: "0".into(), step: "theirs".into() }
    }
}

impl Writer<'_> {
    pub fn collective(&mut self) -> String {
        let features = self.plan.features;
        let size = features.sub_group_size.filter(|_| !features.collectives || self.random.one_in(2));
        let Some(Variable { name, ty: target, .. }) = self.assignable(None).filter(|variable| !variable.uniform) else {
            return String::new();
        };
        let mut ty = self.any_type().element();
        if size.is_none() && !ty.is_float() {
            ty.bits = ty.bits.max(32);
        }
        let is_divergent = size.is_some() && self.random.one_in(3);
        let (takes_part, collective) = match size {
            None => ("1".into(), self.of_group(&mut ty)),
            Some(size) if is_divergent => (self.condition(1, false), self.of_some_lanes(&mut ty, size)),
            Some(size) => (self.sub_group_condition(), self.of_all_lanes(&mut ty, size)),
        };
        let mine = match ty.kind {
            Kind::Float => format!("({ty})(({} & 15) - 7)", self.expression(Type::INT, 1, false)),
            _ => self.expression(ty, 1, false),
        };
        let call = match size {
            None => format!("got = {};\n", collective.call),
            Some(_) if !is_divergent && self.random.one_in(6) => {
                format!(
                    "for (int turn = takes; turn; turn = sub_group_any(turn < 2) ? turn + 1 : 0) got = {};\n",
                    collective.call
                )
            }
            Some(_) => format!("if (takes) got = {};\n", collective.call),
        };
        let check = if self.scope.is_kernel && self.random.one_in(2) {
            self.emulation(&collective, ty, size)
        } else {
            String::new()
        };
        let result = self.convert("got", ty, target);
        format!("{{\n{ty} mine = {mine}, got = 0;\nint takes = !!{takes_part};\n{call}{check}{name} = {result};\n}}\n")
    }

    fn emulation(&self, collective: &Collective, ty: Type, size: Option<usize>) -> String {
        let (Collective { counts, start, step, .. }, items) = (collective, self.plan.items_here());
        let (first, end) = size.map_or(("0".into(), items.clone()), |size| {
            (format!("lid & -{size}"), format!("min(first + {size}, {items})"))
        });
        format!(
            "{BARRIER}*(local {ty} *)&notes[lid] = mine;\ntakers[lid] = takes;\n{BARRIER}\
             {ty} want = {start};\nint first = {first}, end = {end}, seen = 0;\n\
             for (int at = first; at < end; at++) {{\n{ty} theirs = *(local {ty} *)&notes[at];\n\
             if (takers[at] && {counts}) want = {step}, seen++;\n}}\n\
             if (takes && got != want) atomic_or(&locks[{}], 1);\n",
            self.plan.alarm_cell()
        )
    }

    /// A condition that is the same in each sub-group.
    fn sub_group_condition(&mut self) -> String {
        match self.random.below(6) {
            0 => format!("((get_sub_group_id() + {}) & 1)", self.small(true)),
            1 => format!("sub_group_{}({})", self.random.pick(&["any", "all"]), self.condition(0, false)),
            _ => "1".into(),
        }
    }

    /// A reduction or a scan. It makes the type unsigned where a signed one could overflow.
    fn arithmetic(&mut self, prefix: &str, ty: &mut Type, has_all_operators: bool) -> Collective {
        let operators = ["add", "add", "min", "max", "mul", "and", "or", "xor"];
        let operator = self.random.pick(&operators[..if has_all_operators && !ty.is_float() { 8 } else { 4 }]);
        if matches!(operator, "add" | "mul") && !ty.is_float() {
            ty.kind = Kind::Unsigned;
        }
        let (least, greatest) = match ty.kind {
            Kind::Float => ("-INFINITY".into(), "INFINITY".into()),
            Kind::Unsigned => ("0".into(), "-1".into()),
            Kind::Signed => (format!("~(long)(~0UL >> {})", 65 - ty.bits), format!("~0UL >> {}", 65 - ty.bits)),
        };
        let (start, step): (String, _) = match operator {
            "add" => ("0".into(), "want + theirs"),
            "min" => (greatest, "theirs < want ? theirs : want"),
            "max" => (least, "theirs > want ? theirs : want"),
            "mul" => ("1".into(), "(ulong)want * theirs"),
            "and" => ("-1".into(), "want & theirs"),
            "or" => ("0".into(), "want | theirs"),
            _ => ("0".into(), "want ^ theirs"),
        };
        // Relaxed options may assume that there is no infinity.
        let kinds = [("reduce", "1"), ("scan_inclusive", "at <= lid"), ("scan_exclusive", "at < lid")];
        let is_relaxed = ty.is_float() && self.plan.inexact.is_some();
        let (kind, counts) = self.random.pick(&kinds[..if is_relaxed { 2 } else { 3 }]);
        let step = if is_relaxed { format!("seen ? {step} : theirs") } else { step.into() };
        Collective { call: format!("{prefix}{kind}_{operator}(mine)"), counts: counts.into(), start, step }
    }

    fn vote(&mut self, prefix: &str) -> Collective {
        let (name, start, operator) = self.random.pick(&[("any", "0", "||"), ("all", "1", "&&")]);
        let (call, step) = (format!("!!{prefix}{name}(mine > 2)"), format!("want != 0 {operator} theirs > 2"));
        Collective { call, counts: "1".into(), start: start.into(), step }
    }

    fn of_group(&mut self, ty: &mut Type) -> Collective {
        match self.random.below(6) {
            0 => self.vote("work_group_"),
            1 => {
                let axes = 0..self.plan.dimensions;
                let along = |axis| format!("(uint){} % get_local_size({axis})", self.small(true));
                let ids = Vec::from_iter(axes.map(along));
                let linear = |all, (axis, id)| format!("({all}) * get_local_size({axis}) + {id}");
                let source = ids.iter().enumerate().rev().fold("0".into(), linear);
                Collective::copy(format!("work_group_broadcast(mine, {})", ids.join(", ")), format!("at == {source}"))
            }
            _ => self.arithmetic("work_group_", ty, false),
        }
    }

    fn of_all_lanes(&mut self, ty: &mut Type, size: usize) -> Collective {
        let (lane, distance) = ("get_sub_group_local_id()", self.random.below(size));
        // A lane that does not exist gives anything, so the item keeps its own value then.
        let relative = |name: &str, operator: &str| {
            let exists = format!("({lane} {operator} {distance}) < get_sub_group_size()");
            let call = format!("(got = sub_group_shuffle_{name}(mine, {distance}), {exists} ? got : mine)");
            let source = format!("at - first == ((lid - first) {operator} {distance})");
            Collective { start: "mine".into(), ..Collective::copy(call, source) }
        };
        match self.random.below(10) {
            0 => self.vote("sub_group_"),
            1 => relative("xor", "^"),
            2 => relative("up", "-"),
            3 => relative("down", "+"),
            choice @ (4 | 5) => {
                let (name, from) = (if choice == 4 { "broadcast" } else { "shuffle" }, self.small(choice == 4));
                let call = format!("sub_group_{name}(mine, (uint){from} % get_sub_group_size())");
                Collective::copy(call, format!("at - first == (uint){from} % (end - first)"))
            }
            _ => self.arithmetic("sub_group_", ty, false),
        }
    }

    fn of_some_lanes(&mut self, ty: &mut Type, size: usize) -> Collective {
        match self.random.below(8) {
            0 => self.vote("sub_group_non_uniform_"),
            1 => Collective::copy("sub_group_broadcast_first(mine)".into(), "!seen".into()),
            2 => {
                let kinds = [("bit_count", "1"), ("inclusive_scan", "at <= lid"), ("exclusive_scan", "at < lid")];
                let (kind, counts) = self.random.pick(&kinds);
                let call = format!("sub_group_ballot_{kind}(sub_group_ballot(mine > 2))");
                Collective { call, counts: counts.into(), start: "0".into(), step: "want + (theirs > 2)".into() }
            }
            3 => {
                let (whole, cluster) =
                    (self.arithmetic("", ty, true), 1 << self.random.below(size.ilog2() as usize + 1));
                let operator = whole.call.rsplit('_').next().unwrap_or_default().trim_end_matches("(mine)");
                let call = format!("sub_group_clustered_reduce_{operator}(mine, {cluster})");
                Collective { call, counts: format!("(at ^ lid) < {cluster}"), ..whole }
            }
            _ => self.arithmetic("sub_group_non_uniform_", ty, true),
        }
    }
}
