//! The processor, and how much of the machine this process may use.

use std::fs::read_to_string;
use std::path::Path;

use crate::fork_gate::Lazy;
use crate::{MemoryUse, Processor};

/// The machine's memory, or the cgroup's limit if that is less.
pub fn memory_bytes() -> u64 {
    static BYTES: Lazy<u64> = Lazy::new(|| {
        // SAFETY: `sysconf` has no precondition.
        let (pages, page_bytes) = unsafe { (libc::sysconf(libc::_SC_PHYS_PAGES), libc::sysconf(libc::_SC_PAGESIZE)) };
        let installed = pages.max(1) as u64 * page_bytes as u64;
        let groups = read_to_string("/proc/self/cgroup").unwrap_or_default();
        cgroup_memory_limit(&groups, |file| read_to_string(file).ok()).map_or(installed, |limit| limit.min(installed))
    });
    *BYTES
}

/// The lowest limit of the process's groups and their ancestors, in either version of cgroups.
fn cgroup_memory_limit(groups: &str, read: impl Fn(&Path) -> Option<String>) -> Option<u64> {
    let limits = groups.lines().filter_map(|line| {
        let (controllers, group) = line.split_once(':')?.1.split_once(':')?;
        let (root, file) = match controllers {
            "" => ("/sys/fs/cgroup", "memory.max"),
            _ if controllers.split(',').any(|name| name == "memory") => {
                ("/sys/fs/cgroup/memory", "memory.limit_in_bytes")
            }
            _ => return None,
        };
        let limit_of = |group: &Path| read(&Path::new(root).join(group).join(file))?.trim().parse::<u64>().ok();
        Path::new(group.trim_start_matches('/')).ancestors().filter_map(limit_of).min()
    });
    limits.min()
}

pub fn memory_use() -> std::io::Result<MemoryUse> {
    let status = read_to_string("/proc/self/status")?;
    let bytes = |name: &str| {
        let kib = status.lines().find_map(|line| leading_number(line.strip_prefix(name)?.trim_start()));
        kib.map(|kib| u64::from(kib) << 10)
            .ok_or_else(|| std::io::Error::other(format!("/proc/self/status has no {name}")))
    };
    Ok(MemoryUse { resident: bytes("VmRSS:")?, peak_resident: bytes("VmHWM:")?, private: bytes("RssAnon:")? })
}

pub fn processor() -> &'static Processor {
    static PROCESSOR: Lazy<Processor> = Lazy::new(|| {
        let description = read_to_string("/proc/cpuinfo").unwrap_or_default();
        let field = |name: &str| {
            let mut fields = description.lines().filter_map(|line| line.split_once(':'));
            fields.find(|(key, _)| key.trim() == name).map(|(_, value)| value.trim())
        };
        let number = |file: &str| leading_number(&read_to_string(format!("/sys/devices/system/cpu/cpu0/{file}")).ok()?);
        let top_speed = number("cpufreq/cpuinfo_max_freq").map(|kilohertz| kilohertz / 1000);
        let largest_cache = (0..8).filter_map(|index| number(&format!("cache/index{index}/size"))).max();
        Processor {
            name: field("model name").unwrap_or(std::env::consts::ARCH).to_owned(),
            vendor_id: Processor::vendor_id_of(field("vendor_id").unwrap_or_default()),
            megahertz: top_speed.or_else(|| leading_number(field("cpu MHz")?)).unwrap_or(1000),
            cache_bytes: u64::from(largest_cache.unwrap_or(1024)) * 1024,
            cache_line_bytes: number("cache/index0/coherency_line_size").unwrap_or(64),
        }
    });
    &PROCESSOR
}

fn leading_number(text: &str) -> Option<u32> {
    text.split(|character: char| !character.is_ascii_digit()).next()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn limit(groups: &str, files: &[(&str, &str)]) -> Option<u64> {
        cgroup_memory_limit(groups, |path| {
            files.iter().find(|file| Path::new(file.0) == path).map(|file| file.1.into())
        })
    }

    #[test]
    fn an_ancestors_limit_counts() {
        let files = [("/sys/fs/cgroup/a/b/memory.max", "max\n"), ("/sys/fs/cgroup/a/memory.max", "4096\n")];
        assert_eq!(limit("0::/a/b\n", &files), Some(4096));
        assert_eq!(limit("0::/c\n", &files), None);
    }

    #[test]
    fn a_container_sees_its_group_as_the_root() {
        let files = [("/sys/fs/cgroup/memory/memory.limit_in_bytes", "8192\n")];
        assert_eq!(limit("5:cpu:/x\n4:memory:/docker/abc\n0::/\n", &files), Some(8192));
    }
}
