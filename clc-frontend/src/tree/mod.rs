//! A checked translation unit. Every name is resolved, every conversion is explicit, and scalar constants are folded.
//!
//! Nodes lie in arenas. The parser limits how deep they nest, except along left operands: `a + b + c + ...` may be of
//! any length, so walk those in a loop.

pub mod evaluate;
pub mod fold;
mod types;

use clc_ir::{Inline, UnaryOp, Unroll};
use cranelift_entity::{PrimaryMap, entity_impl};

use crate::interner::Symbol;
use crate::library::Instance;
use crate::options::CodeOptions;
use crate::source::Loc;
pub use types::{Field, Qualified, Qualifiers, Record, RecordId, Signature, SignatureId, Type, Types, element_bytes};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ExprId(u32);
entity_impl!(ExprId, "expr");

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct VariableId(u32);
entity_impl!(VariableId, "variable");

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct FunctionId(u32);
entity_impl!(FunctionId, "function");

/// A place to jump to, numbered within its function: a label, a case, or where `break` or `continue` leads.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct LabelId(u32);
entity_impl!(LabelId, "label");

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct BuiltinId(u32);
entity_impl!(BuiltinId, "builtin");

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct BlockId(u32);
entity_impl!(BlockId, "block");

#[derive(Default)]
pub struct Tree {
    pub types: Types,
    pub exprs: PrimaryMap<ExprId, Expr>,
    pub variables: PrimaryMap<VariableId, Variable>,
    pub functions: PrimaryMap<FunctionId, Function>,
    pub builtins: PrimaryMap<BuiltinId, Instance>,
    /// The statements of statement expressions.
    pub blocks: PrimaryMap<BlockId, Vec<Stmt>>,
    pub options: CodeOptions,
    pub is_library: bool,
    lists: Vec<ExprId>,
}

#[derive(Clone, Copy, Debug)]
pub struct ExprList {
    start: u32,
    end: u32,
}

impl Tree {
    pub fn add_list(&mut self, items: &[ExprId]) -> ExprList {
        let start = self.lists.len() as u32;
        self.lists.extend_from_slice(items);
        ExprList { start, end: self.lists.len() as u32 }
    }

    pub fn list(&self, list: ExprList) -> &[ExprId] {
        &self.lists[list.start as usize..list.end as usize]
    }

    pub fn ty(&self, expr: ExprId) -> Type {
        self.exprs[expr].ty.ty
    }

    pub fn constant(&self, expr: ExprId) -> Option<u64> {
        if let ExprKind::Constant(bits) = self.exprs[expr].kind { Some(bits) } else { None }
    }

    pub fn signature(&self, function: FunctionId) -> &Signature {
        &self.types.signatures[self.functions[function].signature]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Category {
    Value,
    /// An lvalue.
    Place,
    /// Read like a place, but never written: a member of a call's result, or a swizzle that repeats a lane.
    Temporary,
}

#[derive(Clone, Copy, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: Qualified,
    pub category: Category,
    pub loc: Loc,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    And,
    Or,
    Xor,
    Shl,
    Shr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Logic {
    And,
    Or,
}

/// The lanes that a swizzle names, four bits for each.
#[derive(Clone, Copy, Debug, Default)]
pub struct Lanes(u64);

impl Lanes {
    pub fn bits(self) -> u64 {
        self.0
    }

    pub fn get(self, index: u8) -> u8 {
        (self.0 >> (4 * index) & 15) as u8
    }

    pub fn first(self, count: u8) -> impl Iterator<Item = u8> {
        (0..count).map(move |index| self.get(index))
    }
}

impl FromIterator<u8> for Lanes {
    fn from_iter<I: IntoIterator<Item = u8>>(lanes: I) -> Self {
        Self(lanes.into_iter().enumerate().map(|(index, lane)| u64::from(lane) << (4 * index)).sum())
    }
}

#[derive(Clone, Copy, Debug)]
pub enum ExprKind {
    Error,
    /// The name of a function, which can only be called.
    Callee(Symbol),
    /// In every lane: an integer extended as its sign says, the bits of a float, or an address.
    Constant(u64),

    Variable(VariableId),
    /// A compound literal: initialises its variable, then stands for it.
    Literal(VariableId),
    Deref(ExprId),
    Member {
        base: ExprId,
        offset: u32,
    },
    /// Of a value, or of a place that is no swizzle. Lane 3 of three lanes is padding.
    Swizzle {
        vector: ExprId,
        lanes: Lanes,
    },
    /// `vector[index]` where the index is not constant. Of a value, or of a place that is no swizzle.
    Lane {
        vector: ExprId,
        index: ExprId,
    },

    Load(ExprId),
    AddressOf(ExprId),
    /// To the expression's type. A scalar that becomes a vector already has the type of a lane.
    Convert(ExprId),
    /// A generic pointer as the expression's type, or null if it points to another space.
    ToSpace(ExprId),
    /// The same bits as the expression's type.
    Reinterpret(ExprId),
    Unary(UnaryOp, ExprId),
    /// `!` on a scalar.
    Not(ExprId),
    /// Both operands have the result's type. `fuse` lets a sum take in a product.
    Binary {
        op: Arithmetic,
        left: ExprId,
        right: ExprId,
        fuse: bool,
    },
    Compare(Relation, ExprId, ExprId),
    /// `&&` or `||` on scalars.
    Logical(Logic, ExprId, ExprId),
    /// A pointer plus or minus a 64-bit number of elements.
    Offset {
        op: Arithmetic,
        pointer: ExprId,
        index: ExprId,
    },
    /// A vector condition chooses lane by lane, by its highest bits.
    Conditional(ExprId, ExprId, ExprId),
    Comma(ExprId, ExprId),
    Assign(ExprId, ExprId),
    /// A compound assignment or an increment. Numbers are combined in the operand's type.
    Update {
        op: Arithmetic,
        place: ExprId,
        operand: ExprId,
        fuse: bool,
        gives_old: bool,
    },
    /// Joins scalars and vectors.
    Vector(ExprList),
    Call(FunctionId, ExprList),
    Builtin(BuiltinId, ExprList),
    Printf(ExprList),
    /// `__builtin_expect`: the operand, and whether it is likely to be other than zero.
    Expect(ExprId, bool),
    /// A statement expression and its result.
    Statements(BlockId, Option<ExprId>),
}

pub enum Stmt {
    Expr(ExprId),
    /// Where a debugger may stop. Only code that is built for one has these.
    At(Loc),
    /// Runs the initialiser of a private variable. A debugger is told of every other variable too.
    Declare(VariableId),
    Block(Vec<Stmt>),
    /// A whole chain of `else if`.
    If {
        arms: Vec<(ExprId, Stmt)>,
        otherwise: Option<Box<Stmt>>,
    },
    Loop(Box<Loop>),
    Switch(Box<Switch>),
    Label(LabelId),
    Goto(LabelId),
    Return(Option<ExprId>),
}

impl Stmt {
    pub const EMPTY: Self = Self::Block(Vec::new());
}

pub struct Loop {
    pub condition: Option<ExprId>,
    /// False for `do`.
    pub tests_first: bool,
    pub body: Stmt,
    pub step: Option<ExprId>,
    pub next: LabelId,
    pub exit: LabelId,
    pub unroll: Unroll,
}

pub struct Switch {
    pub value: ExprId,
    /// In rising order.
    pub cases: Vec<Case>,
    pub default: LabelId,
    pub exit: LabelId,
    pub body: Stmt,
}

#[derive(Clone, Copy)]
pub struct Case {
    pub low: i128,
    pub high: i128,
    pub label: LabelId,
    pub loc: Loc,
}

/// One step of an initialiser. Later steps overwrite earlier ones.
#[derive(Clone, Copy)]
pub enum Part {
    Zero { offset: u32, bytes: u32 },
    Value { offset: u32, value: ExprId },
}

impl Part {
    /// The sum wraps, so that a part can move either way.
    pub fn moved(mut self, bytes: u32) -> Self {
        let (Self::Zero { offset, .. } | Self::Value { offset, .. }) = &mut self;
        *offset = offset.wrapping_add(bytes);
        self
    }
}

/// The address of a `constant` or `global` variable, plus some bytes.
#[derive(Clone, Copy, Debug)]
pub struct Address {
    pub variable: VariableId,
    pub offset: i64,
}

/// A constant's first bytes, and the addresses that stand among them. The rest is zero.
#[derive(Clone, Default)]
pub struct Data {
    pub bytes: Vec<u8>,
    pub addresses: std::collections::BTreeMap<u32, Address>,
}

pub enum Initializer {
    None,
    /// Of a private variable.
    Parts(Vec<Part>),
    /// Of a `constant` or `global` variable.
    Data(Box<Data>),
    /// Of a `global` variable, unless a later declaration gives it one.
    Zeros,
}

pub struct Variable {
    pub name: Option<Symbol>,
    /// Always with an address space.
    pub ty: Qualified,
    pub loc: Loc,
    pub initializer: Initializer,
    /// Other units may define or use it.
    pub is_external: bool,
    /// What reading it gives, when it is a constant that is the same in every lane.
    pub value: Option<u64>,
    /// How many of its uses do more than read it. With none, it need not have memory of its own.
    pub other_uses: u32,
    /// A `case` may jump past its declaration.
    pub in_switch: bool,
}

pub struct Function {
    pub name: Symbol,
    /// The name by which calls find a definition: its own, unless an assembly label gives another.
    pub link_name: Symbol,
    pub loc: Loc,
    pub signature: SignatureId,
    pub is_kernel: bool,
    pub is_static: bool,
    /// Declared `inline`, so that several units may define it.
    pub is_inline: bool,
    pub is_overloadable: bool,
    pub inline: Inline,
    pub required_group_size: Option<[u32; 3]>,
    pub required_sub_group_size: Option<u16>,
    /// As `CL_KERNEL_ATTRIBUTES` gives them.
    pub attributes: Vec<String>,
    /// The calls of the program's own functions in its body.
    pub calls: Vec<(FunctionId, Loc)>,
    pub body: Option<Body>,
}

pub struct Body {
    pub params: Vec<VariableId>,
    /// For a kernel, each parameter's type as `CL_KERNEL_ARG_TYPE_NAME` gives it.
    pub type_names: Vec<String>,
    pub statements: Vec<Stmt>,
    pub has_goto: bool,
    /// The closing brace.
    pub end: Loc,
}
