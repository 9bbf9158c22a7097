//! The processors that the process may use.
//!
//! Linux keeps a mask for each thread, and a new thread copies its creator's. An application that pins one thread does
//! not mean the whole device to share that processor, so the process's mask is taken to be the union of its threads'.

use crate::fork_gate::{self, Lazy};

pub(super) const WORDS: usize = libc::CPU_SETSIZE as usize / 64;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Affinity(pub(super) [u64; WORDS]);

impl Affinity {
    /// 0 is the calling thread. `None` on a machine with more processors than a mask has.
    pub(super) fn of_thread(id: libc::pid_t) -> Option<Self> {
        let mut mask = Self::default();
        // SAFETY: a `cpu_set_t` is this many words of bits, and the size given is the array's.
        (unsafe { libc::sched_getaffinity(id, size_of::<Self>(), mask.0.as_mut_ptr().cast()) } == 0).then_some(mask)
    }

    fn of_process() -> Option<Self> {
        let own = Self::of_thread(0)?;
        let threads = std::fs::read_dir("/proc/self/task").into_iter().flatten().flatten();
        let masks = threads.filter_map(|thread| Self::of_thread(thread.file_name().to_str()?.parse().ok()?));
        Some(masks.fold(own, |union, mask| Self(std::array::from_fn(|word| union.0[word] | mask.0[word]))))
    }

    /// The process's when this was first called, which the number of compute units comes from.
    pub fn at_first() -> Option<Self> {
        static FIRST: Lazy<Option<Affinity>> = Lazy::new(Affinity::of_process);
        *FIRST
    }

    /// For a thread of the driver's, which has so many. A child of `fork` may have been given processors of its own.
    pub fn for_threads(threads: usize) -> Option<Self> {
        let now = Self::of_process().filter(|now| now.count() >= threads || fork_gate::generation() > 0);
        now.or_else(Self::at_first)
    }

    pub(super) fn count(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// Gives it to this thread. A refusal leaves the thread where it is, which is only slower.
    pub(crate) fn apply(&self) {
        // SAFETY: as in `of_thread`.
        unsafe { libc::sched_setaffinity(0, size_of::<Self>(), self.0.as_ptr().cast()) };
    }
}

/// What the process's mask and the cgroup's quota allow.
pub fn usable_processors() -> usize {
    // The standard library reads the quota, and the mask of the calling thread.
    let masks = Affinity::of_thread(0).zip(Affinity::at_first()).filter(|(own, process)| own != process);
    masks.inspect(|(_, process)| process.apply());
    let count = std::thread::available_parallelism().map_or(1, usize::from);
    masks.inspect(|(own, _)| own.apply());
    count
}
