//! The kernels that set up a C++ program's variables. Each runs before the first launch of any other, unless the application
//! has launched it, as it must on other devices.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use clc_ir::Module;

#[derive(Clone)]
pub(crate) struct Constructors(Arc<[Constructor]>);

struct Constructor {
    symbol: String,
    is_claimed: AtomicBool,
    outcome: OnceLock<Result<(), String>>,
}

impl Constructors {
    pub(super) fn of(module: &Module) -> Self {
        let symbols = module.kernels.iter().filter(|kernel| kernel.is_constructor).map(|kernel| kernel.symbol().into());
        Self(symbols.map(|symbol| Constructor { symbol, is_claimed: false.into(), outcome: OnceLock::new() }).collect())
    }

    /// Leaves this one to whoever is launching it.
    #[cold]
    pub(crate) fn claim(&self, symbol: &str) {
        self.0.iter().filter(|each| each.symbol == symbol).for_each(|each| each.is_claimed.store(true, Relaxed));
    }

    /// Returns once `run` has been called for each that is due, by this thread or another.
    pub(crate) fn run_once(&self, run: impl Fn(&str) -> Result<(), String>) -> Result<(), String> {
        self.0.iter().try_for_each(|Constructor { symbol, is_claimed, outcome }| {
            outcome.get_or_init(|| if is_claimed.load(Relaxed) { Ok(()) } else { run(symbol) }).clone()
        })
    }
}
