//! Repeats what long simulations do, and checks that the process does not grow, the results are right, and nothing is
//! left alive.

use std::time::Instant;

use ferrocl_conformance::prelude::*;

use crate::Outcome;

const ITEMS: usize = 16;
const GROWTH_LIMIT_KIB: f64 = 1024.0;
/// Released handles wait before they are used again, which takes a fixed amount of memory.
const QUARANTINE: u64 = 1 << 17;
const COUNT: &str = "kernel void count(global ulong *counts) { counts[get_global_id(0)]++; }";

#[derive(clap::Args)]
pub struct Options {
    /// How many launches without events
    #[arg(long, default_value_t = 1_000_000_000)]
    launches: u64,
    /// How many steps of mapping, changing, unmapping and launching
    #[arg(long, default_value_t = 100_000_000)]
    mappings: u64,
    /// How many rounds of creating a context, building a new kernel, running it and releasing everything
    #[arg(long, default_value_t = 100_000)]
    applications: u64,
    /// Leave memory to a tool such as Valgrind, whose own would be counted
    #[arg(long)]
    unmeasured: bool,
}

pub fn run(options: &Options) -> Outcome {
    if !options.unmeasured {
        let session = session();
        (0..=QUARANTINE).try_for_each(|_| session.buffer(&[0_u8]).map(drop))?;
    }
    let verdicts = [launches(options)?, mappings(options)?, applications(options)?];
    let live = live_objects();
    println!("objects left: {}", if live == LiveObjects::default() { "none".into() } else { format!("{live:?}") });
    Ok(live == LiveObjects::default() && !verdicts.contains(&false))
}

/// Runs `count` steps after a warm-up, prints the growth, and returns all the steps that ran and whether it is small.
fn measure(
    options: &Options,
    name: &str,
    count: u64,
    mut step: impl FnMut() -> Result<()>,
) -> std::result::Result<(u64, bool), Box<dyn std::error::Error>> {
    let warm_up = count.div_ceil(100);
    (0..warm_up).try_for_each(|_| step())?;
    let (before, start) = (memory_mib(|memory| memory.private)?, Instant::now());
    (0..count).try_for_each(|_| step())?;
    let (seconds, growth) = (start.elapsed().as_secs_f64(), (memory_mib(|memory| memory.private)? - before) * 1024.0);
    println!("{count} {name}: {seconds:.1} s, {growth:+.0} KiB");
    Ok((warm_up + count, options.unmeasured || growth < GROWTH_LIMIT_KIB))
}

fn counter(session: &Session) -> Result<(Kernel, Buffer<u64>)> {
    let (kernel, counts) = (session.kernel(COUNT, "count")?, session.zeroed(ITEMS)?);
    kernel.set_arguments(&[&counts])?;
    Ok((kernel, counts))
}

fn check_counts(session: &Session, counts: &Buffer<u64>, expected: u64) -> Result<bool> {
    let counts = session.read(counts)?;
    if counts != [expected; ITEMS] {
        println!("wrong result: {counts:?}, not {expected}");
    }
    Ok(counts == [expected; ITEMS])
}

fn launches(options: &Options) -> Outcome {
    let session = session();
    let (kernel, counts) = counter(&session)?;
    let (steps, is_level) = measure(options, "launches", options.launches, || session.launch(&kernel, ITEMS))?;
    Ok(check_counts(&session, &counts, steps)? && is_level)
}

fn mappings(options: &Options) -> Outcome {
    let session = session();
    let (kernel, counts) = counter(&session)?;
    let (queue, buffer, flags) = (session.queue(), counts.raw(), CL_MAP_READ | CL_MAP_WRITE);
    let (steps, is_level) = measure(options, "map-launch-unmap steps", options.mappings, || {
        let view = create!(clEnqueueMapBuffer(queue, buffer, CL_TRUE, flags, 0, counts.bytes(), 0, null(), null_mut()));
        let view = view.expect("a mapping");
        // SAFETY: the mapping is open, aligned, and covers the whole buffer.
        unsafe { &mut *view.cast::<[u64; ITEMS]>() }.iter_mut().for_each(|count| *count += 1);
        ok!(clEnqueueUnmapMemObject(queue, buffer, view, 0, null(), null_mut()));
        session.launch(&kernel, ITEMS)
    })?;
    Ok(check_counts(&session, &counts, 2 * steps)? && is_level)
}

fn applications(options: &Options) -> Outcome {
    let (mut round, mut all_right) = (0, true);
    let (_, is_level) = measure(options, "create-build-run-release rounds", options.applications, || {
        round += 1;
        let session = session();
        let source = format!("kernel void add(global ulong *sums) {{ sums[get_global_id(0)] += {round}; }}");
        let (kernel, sums) = (session.kernel(&source, "add")?, session.buffer(&[1_u64; ITEMS])?);
        session.run(&kernel, ITEMS, &[&sums])?;
        all_right &= check_counts(&session, &sums, round + 1)?;
        Ok(())
    })?;
    Ok(all_right && is_level)
}
