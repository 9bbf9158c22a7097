//! How values differ between the work-items that share a vector, and where those items part ways.

mod divergence;
mod lattice;
mod likely;
mod shapes;

pub(crate) use self::lattice::Shape;
pub(crate) use self::likely::{Evidence, LikelyStrides};
pub(crate) use self::shapes::{Given, Shapes};
