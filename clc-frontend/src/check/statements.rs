//! Conditions, labels and jumps. `break`, `continue` and `case` all become labels and `Stmt::Goto`.

use super::Checker;
use super::conversions::Purpose;
use super::jumps::OpenSwitch;
use crate::interner::Symbol;
use crate::source::Loc;
use crate::tree::{Case, ExprId, ExprKind, LabelId, Relation, Stmt, Switch, Type, fold};

impl Checker<'_> {
    pub fn condition(&mut self, expr: ExprId) -> ExprId {
        let expr = self.rvalue(expr);
        match self.ty(expr) {
            ty if ty.is_scalar() => expr,
            ty => self.fail_on(self.loc(expr), "statement requires expression of scalar type ({} invalid)", ty),
        }
    }

    /// An expression whose value is not used.
    pub fn discard(&mut self, expr: ExprId) -> ExprId {
        match self.tree.exprs[expr].kind {
            ExprKind::Deref(pointer) if matches!(self.ty(expr), Type::HALF | Type::VOID) => pointer,
            _ => self.rvalue(expr),
        }
    }

    /// An expression as a statement. A comparison there was probably meant as an assignment.
    pub fn expression_statement(&mut self, expr: ExprId) -> Stmt {
        let is_in_macro = self.session.sources.macro_use(self.loc(expr)).is_some();
        let is_comparison = matches!(self.tree.exprs[expr].kind, ExprKind::Compare(Relation::Eq, ..));
        if is_comparison && !is_in_macro && self.jumps.enclosure == 0 {
            self.warning(self.loc(expr), "equality comparison result unused; did you mean '='?");
        }
        Stmt::Expr(self.discard(expr))
    }

    /// Gives the labels to which `continue` and `break` lead.
    pub fn begin_loop(&mut self) -> (LabelId, LabelId) {
        let (next, exit) = (self.jumps.new_label(), self.jumps.new_label());
        self.jumps.continues.push(next);
        self.jumps.breaks.push(exit);
        self.jumps.has_loop = true;
        (next, exit)
    }

    pub fn end_loop(&mut self) {
        self.jumps.continues.pop();
        self.jumps.breaks.pop();
    }

    pub fn begin_switch(&mut self, value: ExprId) {
        let value = self.rvalue(value);
        let value = match self.ty(value) {
            ty if ty.is_integer() => self.promote(value),
            ty => self.fail_on(self.loc(value), "statement requires expression of integer type ({} invalid)", ty),
        };
        let exit = self.jumps.new_label();
        self.jumps.breaks.push(exit);
        self.jumps.switches.push(OpenSwitch {
            value,
            cases: Vec::new(),
            default: None,
            enclosure: self.jumps.enclosure,
        });
    }

    pub fn end_switch(&mut self, body: Stmt) -> Stmt {
        let (Some(open), Some(exit)) = (self.jumps.switches.pop(), self.jumps.breaks.pop()) else { return body };
        let OpenSwitch { value, mut cases, default, .. } = open;
        cases.sort_by_key(|case| case.low);
        for pair in cases.windows(2).filter(|pair| pair[1].low <= pair[0].high) {
            self.error(pair[1].loc, format!("duplicate case value '{}'", pair[1].low));
            self.note(pair[0].loc, "previous case defined here");
        }
        Stmt::Switch(Box::new(Switch { value, cases, default: default.map_or(exit, |(label, _)| label), exit, body }))
    }

    /// The switch to which a `case` or `default` here belongs.
    fn open_switch(&mut self, keyword: &str, loc: Loc) -> Option<&mut OpenSwitch> {
        if self.jumps.switches.last().is_none_or(|open| open.enclosure != self.jumps.enclosure) {
            self.error(loc, format!("'{keyword}' statement not in switch statement"));
            return None;
        }
        self.jumps.switches.last_mut()
    }

    pub fn case_label(&mut self, low: ExprId, high: Option<ExprId>, loc: Loc) -> Option<Stmt> {
        let label = self.jumps.new_label();
        let low = self.integer_constant(low, "a case value")?;
        let high = high.map_or(Some(low), |high| self.integer_constant(high, "a case value"))?;
        let value = self.open_switch("case", loc)?.value;
        let element = Some(self.ty(value)).filter(|ty| ty.is_integer())?.element();
        let [low, high] = [low, high].map(|number| fold::to_integer(element, fold::wrap(element, number as u64)));
        if low <= high {
            self.jumps.switches.last_mut()?.cases.push(Case { low, high, label, loc });
        }
        Some(Stmt::Label(label))
    }

    pub fn default_label(&mut self, loc: Loc) -> Option<Stmt> {
        let label = self.jumps.new_label();
        if let Some((_, previous)) = self.open_switch("default", loc)?.default.replace((label, loc)) {
            self.error(loc, "multiple default labels in one switch");
            self.note(previous, "previous case defined here");
        }
        Some(Stmt::Label(label))
    }

    pub fn named_label(&mut self, name: Symbol, loc: Loc) -> Stmt {
        let enclosure = self.jumps.enclosure;
        let named = self.jumps.named(name);
        let label = named.label;
        if let Some((previous, _)) = named.definition.replace((loc, enclosure)) {
            self.redefinition(name, loc, previous);
        }
        Stmt::Label(label)
    }

    pub fn goto(&mut self, name: Symbol, loc: Loc) -> Stmt {
        self.jumps.gotos.push((name, loc, self.jumps.enclosure));
        Stmt::Goto(self.jumps.named(name).label)
    }

    pub fn break_statement(&mut self, loc: Loc) -> Stmt {
        self.jump(self.jumps.breaks.last().copied(), "'break' statement not in loop or switch statement", loc)
    }

    pub fn continue_statement(&mut self, loc: Loc) -> Stmt {
        self.jump(self.jumps.continues.last().copied(), "'continue' statement not in loop statement", loc)
    }

    fn jump(&mut self, target: Option<LabelId>, error: &str, loc: Loc) -> Stmt {
        target.map_or_else(|| Stmt::Expr(self.fail(loc, error)), Stmt::Goto)
    }

    pub fn return_statement(&mut self, value: Option<ExprId>, loc: Loc) -> Stmt {
        let Some(function) = self.function else { return Stmt::EMPTY };
        self.jumps.has_return = true;
        let (name, result) = (self.tree.functions[function].name, self.tree.signature(function).result);
        match value.map(|value| self.rvalue(value)) {
            Some(value) if result == Type::VOID => {
                if !matches!(self.ty(value), Type::VOID | Type::Error) {
                    self.error(loc, format!("void function '{}' should not return a value", self.text(name)));
                }
                Stmt::Block(vec![Stmt::Expr(value), Stmt::Return(None)])
            }
            Some(value) => Stmt::Return(Some(self.coerce(value, result, Purpose::Return))),
            None => {
                if !matches!(result, Type::VOID | Type::Error) {
                    self.error(loc, format!("non-void function '{}' should return a value", self.text(name)));
                }
                Stmt::Return(None)
            }
        }
    }

    /// Gives what `end_statement_expression` needs.
    pub fn begin_statement_expression(&mut self, loc: Loc) -> usize {
        if self.function.is_none() {
            self.error(loc, "statement expression not allowed at file scope");
        }
        self.jumps.last_inside.push(usize::MAX);
        std::mem::replace(&mut self.jumps.enclosure, self.jumps.last_inside.len())
    }

    pub fn end_statement_expression(&mut self, outer: usize, mut statements: Vec<Stmt>, loc: Loc) -> ExprId {
        let own = std::mem::replace(&mut self.jumps.enclosure, outer);
        self.jumps.last_inside[own - 1] = self.jumps.last_inside.len();
        let result = match statements.pop_if(|last| matches!(last, Stmt::Expr(_))) {
            Some(Stmt::Expr(result)) => Some(result),
            _ => None,
        };
        self.sequence(statements, result, loc)
    }

    pub(super) fn sequence(&mut self, statements: Vec<Stmt>, result: Option<ExprId>, loc: Loc) -> ExprId {
        let block = self.tree.blocks.push(statements);
        self.value(ExprKind::Statements(block, result), result.map_or(Type::VOID, |result| self.ty(result)), loc)
    }

    /// Checks a function's jumps now that all its labels are known, and tells whether it has a `goto`.
    pub(super) fn finish_jumps(&mut self, result: Type, end: Loc) -> bool {
        let jumps = std::mem::take(&mut self.jumps);
        for &(name, loc, from) in &jumps.gotos {
            match jumps.named[&name].definition {
                None => self.error(loc, format!("use of undeclared label '{}'", self.text(name))),
                Some((_, to)) if to != 0 && !(to..=jumps.last_inside[to - 1]).contains(&from) => {
                    self.error(loc, "cannot jump into a statement expression");
                }
                Some(_) => {}
            }
        }
        let falls_off = !jumps.has_return && !jumps.has_loop && jumps.gotos.is_empty();
        if falls_off && result != Type::VOID && !self.session.diagnostics.has_errors() {
            self.warning(end, "non-void function does not return a value");
        }
        !jumps.gotos.is_empty()
    }
}
