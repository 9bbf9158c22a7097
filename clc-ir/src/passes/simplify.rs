//! Folds, numbers values and removes what is then dead.

use std::borrow::Cow;

use super::dead_code::remove_dead_code_in;
use super::rebuild::{Original, Policy, rebuild};
use super::tidy::{remove_trivial_params, tidy_blocks};
use crate::Function;
use crate::analysis::Cfg;
use crate::fold::Facts;

/// A sweep cannot see what a back edge will bring, so each one that finds a loop's value fixed earns another.
const MAX_SWEEPS: usize = 4;

struct KeepShape;

impl Policy<'_> for KeepShape {}

/// Makes the function anew, so values, blocks and slots get other numbers. The result is reducible.
pub fn simplify(function: &mut Function) {
    simplify_with(function, Facts::default());
}

pub(super) fn simplify_with(function: &mut Function, facts: Facts) {
    remove_trivial_params(function, &Cfg::new(function));
    for _ in 0..MAX_SWEEPS {
        *function = rebuild(Original::new(Cow::Borrowed(function)), facts, &mut KeepShape);
        if !clean_up(function) {
            break;
        }
    }
}

/// Removes what folding left dead or empty. Says whether folding again may find more.
pub(super) fn clean_up(function: &mut Function) -> bool {
    let mut cfg = Cfg::new(function);
    let found_values = remove_trivial_params(function, &cfg);
    for _ in 0..MAX_SWEEPS {
        remove_dead_code_in(function, &cfg);
        if cfg.order().len() == 1 || !tidy_blocks(function, &cfg) {
            break;
        }
        cfg = Cfg::new(function);
    }
    found_values
}
