//! Macro definitions and the table of them.

use std::rc::Rc;

use crate::interner::Symbol;
use crate::source::Loc;
use crate::token::Token;

/// A macro whose value depends on where it stands, or on an operand.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Special {
    Line,
    File,
    FileName,
    Counter,
    IncludeLevel,
    Date,
    Time,
    HasInclude {
        next: bool,
    },
    HasAttribute,
    HasBuiltin,
    HasFeature,
    /// One of clang's questions about things that this compiler does not have.
    HasOther,
}

impl Special {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name.strip_prefix("__")? {
            "LINE__" => Self::Line,
            "FILE__" => Self::File,
            "FILE_NAME__" => Self::FileName,
            "COUNTER__" => Self::Counter,
            "INCLUDE_LEVEL__" => Self::IncludeLevel,
            "DATE__" => Self::Date,
            "TIME__" => Self::Time,
            "has_include" => Self::HasInclude { next: false },
            "has_include_next" => Self::HasInclude { next: true },
            "has_attribute" => Self::HasAttribute,
            "has_builtin" => Self::HasBuiltin,
            "has_feature" | "has_extension" => Self::HasFeature,
            "has_warning" | "has_c_attribute" | "has_declspec_attribute" => Self::HasOther,
            _ => return None,
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Plain,
    /// A parameter whose argument is expanded first.
    Expanded(u32),
    /// A parameter beside `##`.
    Verbatim(u32),
    /// `#` and a parameter.
    Quoted(u32),
    Paste,
    /// `__VA_OPT__`, which governs this many following pieces.
    Optional(u32),
}

#[derive(Clone, Copy)]
pub struct Piece {
    pub role: Role,
    pub token: Token,
}

#[derive(Default)]
pub struct Macro {
    /// `None` for an object-like macro. The variable arguments count as one.
    pub parameters: Option<usize>,
    pub variadic: bool,
    pub body: Vec<Piece>,
    pub special: Option<Special>,
    pub loc: Loc,
}

impl Macro {
    pub(super) fn means_the_same_as(&self, other: &Self) -> bool {
        let same =
            |(a, b): (&Piece, &Piece)| a.role == b.role && (a.role != Role::Plain || a.token.symbol == b.token.symbol);
        (self.parameters, self.variadic, self.special) == (other.parameters, other.variadic, other.special)
            && self.body.len() == other.body.len()
            && self.body.iter().zip(&other.body).all(same)
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum State {
    /// Not yet looked for among the predefined macros.
    #[default]
    Unknown,
    Undefined,
    Defined,
    /// Defined, and being scanned again.
    Active,
}

/// Tables by symbol. A predefined macro enters them when its name is first met.
#[derive(Default)]
pub struct Macros {
    pub(super) states: Vec<State>,
    pub(super) definitions: Vec<Option<Rc<Macro>>>,
    pub(super) changed: Vec<Symbol>,
}

impl Macros {
    pub fn set_active(&mut self, name: Symbol, active: bool) {
        let state = &mut self.states[name.index()];
        if matches!(state, State::Defined | State::Active) {
            *state = if active { State::Active } else { State::Defined };
        }
    }

    pub fn change(&mut self, name: Symbol, definition: Option<Rc<Macro>>) {
        self.set(name, definition);
        self.changed.push(name);
    }

    /// Leaves the predefined macros alone in force.
    pub fn forget_changes(&mut self) {
        for name in self.changed.drain(..) {
            self.states[name.index()] = State::Unknown;
        }
    }

    pub(super) fn set(&mut self, name: Symbol, definition: Option<Rc<Macro>>) {
        if self.states.len() <= name.index() {
            self.states.resize(name.index() + 64, State::Unknown);
            self.definitions.resize(name.index() + 64, None);
        }
        self.states[name.index()] = if definition.is_some() { State::Defined } else { State::Undefined };
        self.definitions[name.index()] = definition;
    }
}
