//! The checker's state, and the steps that all its rules share.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::jumps::Jumps;
use super::scopes::Scopes;
use super::syntax::TagKind;
use crate::extensions::Language;
use crate::interner::Symbol;
use crate::library::{Caller, Element};
use crate::options::CodeOptions;
use crate::session::Session;
use crate::source::Loc;
use crate::tree::{Category, Expr, ExprId, ExprKind, FunctionId, Qualified, Tree, Type, VariableId, evaluate, fold};

#[derive(Clone, Copy)]
pub struct Tag {
    pub(super) kind: TagKind,
    pub(super) ty: Type,
    pub(super) is_defined: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Meaning {
    Variable(VariableId),
    /// Its declarations are in `Checker::functions`.
    Function,
    Typedef {
        ty: Qualified,
        /// It stands for `size_t` or one of its kin.
        is_address_sized: bool,
    },
    Enumerator(Element, u64),
    /// Reported once as undeclared.
    Unknown,
}

pub struct Checker<'a> {
    pub session: &'a mut Session,
    pub tree: Tree,
    /// Whether `FP_CONTRACT` is on for the operator in hand.
    pub contracts: bool,
    pub(super) caller: Caller,
    pub(super) names: Scopes<Meaning>,
    pub(super) tags: Scopes<Tag>,
    pub(super) functions: FxHashMap<Symbol, SmallVec<[FunctionId; 1]>>,
    /// The variables of program scope, which `extern` in a block also declares.
    pub(super) globals: FxHashMap<Symbol, VariableId>,
    /// The function whose body is being read.
    pub(super) function: Option<FunctionId>,
    pub(super) jumps: Jumps,
    /// What initialisers have been expanded to so far, against the limit on that.
    pub(super) initializer_bytes: u64,
}

impl<'a> Checker<'a> {
    pub fn new(session: &'a mut Session, options: CodeOptions, is_library: bool) -> Self {
        let mut tree = Tree::default();
        (tree.options, tree.is_library) = (options, is_library);
        let caller = if is_library { Caller::LIBRARY } else { Caller::user(options.language, options.unsafe_math) };
        Self {
            session,
            tree,
            contracts: false,
            caller,
            names: Scopes::new(),
            tags: Scopes::new(),
            functions: FxHashMap::default(),
            globals: FxHashMap::default(),
            function: None,
            jumps: Jumps::default(),
            initializer_bytes: 0,
        }
    }

    pub fn language(&self) -> Language {
        self.caller.language
    }

    pub fn is_modern(&self) -> bool {
        self.language() == Language::Modern
    }

    /// Whether `half` is for arithmetic too.
    pub(super) fn has_half(&self) -> bool {
        self.language() > Language::Original
    }

    /// Whether it is a `half` that is only for storage.
    pub(super) fn is_stored_half(&self, ty: Type) -> bool {
        ty.element() == Element::Half && !self.has_half()
    }

    pub fn enter_scope(&mut self) {
        self.names.enter();
        self.tags.enter();
    }

    pub fn leave_scope(&mut self) {
        self.names.leave();
        self.tags.leave();
    }

    /// What a name means as a type. `predefined` is its meaning unless the program declares it.
    pub fn type_named(&self, name: Symbol, predefined: Option<Type>) -> Option<Qualified> {
        match self.names.get(name) {
            Some(Meaning::Typedef { ty, .. }) => Some(ty),
            Some(_) => None,
            None => predefined.map(Qualified::from),
        }
    }

    pub fn is_declared(&self, name: Symbol) -> bool {
        self.names.get(name).is_some_and(|meaning| !matches!(meaning, Meaning::Unknown))
    }

    pub fn error(&mut self, loc: Loc, message: impl Into<String>) {
        self.session.diagnostics.error(loc, message);
    }

    pub fn warning(&mut self, loc: Loc, message: impl Into<String>) {
        self.session.diagnostics.warning(loc, message);
    }

    pub fn note(&mut self, loc: Loc, message: impl Into<String>) {
        self.session.diagnostics.note(loc, message);
    }

    pub fn text(&self, symbol: Symbol) -> &str {
        self.session.interner.text(symbol)
    }

    pub fn describe(&self, ty: impl Into<Qualified>) -> String {
        self.tree.types.describe(ty.into())
    }

    /// Reports an error, and gives an expression to stand for what was wrong.
    pub fn fail(&mut self, loc: Loc, message: impl Into<String>) -> ExprId {
        self.error(loc, message);
        self.poison(loc)
    }

    /// Fails with a message in which `{}` stands for a type, unless that type comes of an earlier error.
    pub(super) fn fail_on(&mut self, loc: Loc, message: &str, ty: Type) -> ExprId {
        if ty != Type::Error {
            self.error(loc, message.replace("{}", &format!("'{}'", self.describe(ty))));
        }
        self.poison(loc)
    }

    pub(super) fn poison(&mut self, loc: Loc) -> ExprId {
        self.value(ExprKind::Error, Type::Error, loc)
    }

    pub(super) fn value(&mut self, kind: ExprKind, ty: Type, loc: Loc) -> ExprId {
        self.tree.exprs.push(Expr { kind, ty: ty.into(), category: Category::Value, loc })
    }

    pub fn constant(&mut self, bits: u64, ty: Type, loc: Loc) -> ExprId {
        self.value(ExprKind::Constant(bits), ty, loc)
    }

    pub(super) fn ty(&self, expr: ExprId) -> Type {
        self.tree.ty(expr)
    }

    pub fn loc(&self, expr: ExprId) -> Loc {
        self.tree.exprs[expr].loc
    }

    /// The number that `expr` must be at compile time. `what` names it for the error.
    pub fn integer_constant(&mut self, expr: ExprId, what: &str) -> Option<i128> {
        let expr = self.rvalue(expr);
        let number = self.known_integer(expr);
        if number.is_none() && self.ty(expr) != Type::Error {
            self.error(self.loc(expr), format!("{what} is not an integer constant expression"));
        }
        number
    }

    pub fn known_integer(&self, expr: ExprId) -> Option<i128> {
        let ty = Some(self.ty(expr)).filter(|ty| ty.is_integer())?;
        evaluate::scalar(&self.tree, expr).map(|bits| fold::to_integer(ty.element(), bits))
    }

    pub(super) fn redefinition(&mut self, name: Symbol, loc: Loc, previous: Loc) {
        self.error(loc, format!("redefinition of '{}'", self.text(name)));
        self.note(previous, "previous definition is here");
    }

    /// Gives a name its meaning in the innermost scope, where it must be new.
    pub(super) fn bind(&mut self, name: Symbol, meaning: Meaning, loc: Loc) {
        if let Some(previous) = self.names.get_here(name) {
            match (previous.meaning, meaning) {
                (Meaning::Unknown, _) | (Meaning::Function, Meaning::Function) => {}
                (Meaning::Variable(old), Meaning::Variable(new)) if old == new => {}
                (Meaning::Typedef { ty: old, .. }, Meaning::Typedef { ty: new, .. })
                    if self.tree.types.compatible(old.ty, new.ty) => {}
                _ => self.redefinition(name, loc, previous.loc),
            }
        }
        self.names.bind(name, meaning, loc);
    }
}
