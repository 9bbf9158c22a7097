//! Which identifiers are keywords or predefined types. Each spelling is looked at once in a build.

use clc_ir::{AccessQualifier, AddressSpace};

use crate::check::{Storage, TagKind, predefined_type};
use crate::extensions::Language;
use crate::interner::{Interner, Symbol};
use crate::tree::Type;

/// The keywords that together name an arithmetic type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TypeWord {
    Void,
    Bool,
    Char,
    Int,
    Half,
    Float,
    Double,
    Short,
    Long,
    Signed,
    Unsigned,
}

/// The keywords that may start a declaration.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Specifier {
    Type(TypeWord),
    Tag(TagKind),
    Typeof,
    AutoType,
    Const,
    Volatile,
    Restrict,
    Space(AddressSpace),
    Access(AccessQualifier),
    Storage(Storage),
    /// `auto` and `register`.
    ForbiddenStorage,
    Kernel,
    Inline,
    Noreturn,
    Alignas,
    Attribute,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Word {
    /// A token of another kind.
    None,
    /// An identifier, and the type that it names unless the program declares it.
    Name(Option<Type>),
    Specifier(Specifier),
    Break,
    Case,
    Continue,
    Default,
    Do,
    Else,
    For,
    Goto,
    If,
    Return,
    Switch,
    While,
    StaticAssert,
    Asm,
    Extension,
    Sizeof,
    Alignof,
    VecStep,
    Truth(bool),
    FunctionName,
    Generic,
    Offsetof,
    TypesCompatible,
    AsType,
    ConvertVector,
}

fn specifier(text: &str) -> Option<Specifier> {
    Some(match text {
        "void" => Specifier::Type(TypeWord::Void),
        "bool" | "_Bool" => Specifier::Type(TypeWord::Bool),
        "char" => Specifier::Type(TypeWord::Char),
        "int" => Specifier::Type(TypeWord::Int),
        "half" => Specifier::Type(TypeWord::Half),
        "float" => Specifier::Type(TypeWord::Float),
        "double" => Specifier::Type(TypeWord::Double),
        "short" => Specifier::Type(TypeWord::Short),
        "long" => Specifier::Type(TypeWord::Long),
        "signed" | "__signed" | "__signed__" => Specifier::Type(TypeWord::Signed),
        "unsigned" => Specifier::Type(TypeWord::Unsigned),
        "struct" => Specifier::Tag(TagKind::Struct),
        "union" => Specifier::Tag(TagKind::Union),
        "enum" => Specifier::Tag(TagKind::Enum),
        "typeof" | "__typeof" | "__typeof__" => Specifier::Typeof,
        "__auto_type" => Specifier::AutoType,
        "const" | "__const" | "__const__" => Specifier::Const,
        "volatile" | "__volatile" | "__volatile__" => Specifier::Volatile,
        "restrict" | "__restrict" | "__restrict__" => Specifier::Restrict,
        "private" | "__private" => Specifier::Space(AddressSpace::Private),
        "global" | "__global" => Specifier::Space(AddressSpace::Global),
        "constant" | "__constant" => Specifier::Space(AddressSpace::Constant),
        "local" | "__local" => Specifier::Space(AddressSpace::Local),
        "read_only" | "__read_only" => Specifier::Access(AccessQualifier::ReadOnly),
        "write_only" | "__write_only" => Specifier::Access(AccessQualifier::WriteOnly),
        "read_write" | "__read_write" => Specifier::Access(AccessQualifier::ReadWrite),
        "typedef" => Specifier::Storage(Storage::Typedef),
        "static" => Specifier::Storage(Storage::Static),
        "extern" => Specifier::Storage(Storage::Extern),
        "auto" | "register" => Specifier::ForbiddenStorage,
        "kernel" | "__kernel" => Specifier::Kernel,
        "inline" | "__inline" | "__inline__" => Specifier::Inline,
        "_Noreturn" => Specifier::Noreturn,
        "_Alignas" => Specifier::Alignas,
        "__attribute__" | "__attribute" => Specifier::Attribute,
        _ => return None,
    })
}

/// With the first version in which it is that.
fn classify(text: &str) -> (Word, Language) {
    let word = match text {
        "generic" | "__generic" => return (Word::Specifier(Specifier::Space(AddressSpace::Generic)), Language::Modern),
        "break" => Word::Break,
        "case" => Word::Case,
        "continue" => Word::Continue,
        "default" => Word::Default,
        "do" => Word::Do,
        "else" => Word::Else,
        "for" => Word::For,
        "goto" => Word::Goto,
        "if" => Word::If,
        "return" => Word::Return,
        "switch" => Word::Switch,
        "while" => Word::While,
        "_Static_assert" => Word::StaticAssert,
        "__asm" | "__asm__" => Word::Asm,
        "__extension__" => Word::Extension,
        "sizeof" => Word::Sizeof,
        "_Alignof" | "__alignof" | "__alignof__" => Word::Alignof,
        "vec_step" => Word::VecStep,
        "true" => Word::Truth(true),
        "false" => Word::Truth(false),
        "__func__" | "__FUNCTION__" | "__PRETTY_FUNCTION__" => Word::FunctionName,
        "_Generic" => Word::Generic,
        "__builtin_offsetof" => Word::Offsetof,
        "__builtin_types_compatible_p" => Word::TypesCompatible,
        "__builtin_astype" => Word::AsType,
        "__builtin_convertvector" => Word::ConvertVector,
        _ if let Some(specifier) = specifier(text) => Word::Specifier(specifier),
        _ if let Some((ty, since)) = predefined_type(text) => return (Word::Name(Some(ty)), since),
        _ => Word::Name(None),
    };
    (word, Language::Original)
}

/// What each symbol of one interner is, filled in as the symbols are met.
#[derive(Default)]
pub struct Words(Vec<(Word, Language)>);

impl Words {
    pub(super) fn of(&mut self, symbol: Symbol, interner: &Interner, language: Language) -> Word {
        if self.0.len() <= symbol.index() {
            self.0.resize(interner.count(), (Word::None, Language::Original));
        }
        let known = &mut self.0[symbol.index()];
        if known.0 == Word::None {
            *known = classify(interner.text(symbol));
        }
        if known.1 <= language { known.0 } else { Word::Name(None) }
    }
}
