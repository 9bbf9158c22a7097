//! The analyses of control flow that most passes need together.

use super::cfg::Cfg;
use super::dominators::Dominators;
use super::loops::Loops;
use crate::Function;

/// A function's analyses, which stay true for as long as no edge changes its target.
pub struct Flow {
    pub cfg: Cfg,
    pub dominators: Dominators,
    pub loops: Loops,
}

impl Flow {
    pub fn new(function: &Function) -> Self {
        let cfg = Cfg::new(function);
        let dominators = Dominators::new(function, &cfg);
        Self { loops: Loops::new(function, &cfg, &dominators), cfg, dominators }
    }
}
