//! What the system says of this process.

use std::io;

use system::MemoryUse;

/// One of the figures of its memory.
pub fn memory_mib(figure: fn(MemoryUse) -> u64) -> io::Result<f64> {
    system::memory_use().map(|memory| figure(memory) as f64 / f64::from(1 << 20))
}
