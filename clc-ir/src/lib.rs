//! The compiler's intermediate representation: typed SSA with block parameters, short vectors and source positions.
//!
//! The same IR serves every stage. The front end makes code for one work-item; widening turns that into code for a
//! work-group with long vectors; legalising restricts it to what a processor has. This interface is internal to
//! ferrocl.

#![forbid(unsafe_code)]

pub mod analysis;
mod builder;
pub mod debug;
mod entities;
mod fold;
mod function;
mod half;
mod kernel;
mod module;
mod op;
pub mod passes;
mod position;
mod text;
mod types;
mod verify;

pub use self::half::{half_bits, half_value};
pub use builder::Builder;
pub use cranelift_entity::{EntityRef, EntitySet, PrimaryMap, SecondaryMap};
pub use entities::{Block, FuncId, GlobalId, HostCallId, LaneList, ScopeId, Slot, SourceTypeId, Value};
pub use function::{Args, BlockData, Edge, Function, Inline, Inst, SlotData, Terminator, Unroll};
pub use kernel::{AccessQualifier, ImageKind, Kernel, Parameter, ParameterKind, SUB_GROUP_SIZES};
pub use module::{Global, HostAccess, HostCall, Module, Relocation};
pub use op::{Access, AtomicOp, BinaryOp, CastOp, Comparison, Flags, HalfOp, Op, Order, Query, SubGroupOp, UnaryOp};
pub use passes::{Optimised, Options, TooLarge, optimise, oversized_kernels};
pub use position::{FileId, Position};
pub use text::{parse_function, parse_module};
pub use types::{AddressSpace, Precision, Scalar, Type};
pub use verify::{verify, verify_module};
