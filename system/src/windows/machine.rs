//! The processor, and how much of the machine this process may use.

use std::io;
use std::ptr::null_mut;

use windows_registry::LOCAL_MACHINE;
use windows_sys::Win32::System::JobObjects::{
    JOB_OBJECT_LIMIT_JOB_MEMORY, JOB_OBJECT_LIMIT_PROCESS_MEMORY, JOBOBJECT_EXTENDED_LIMIT_INFORMATION,
    JobObjectExtendedLimitInformation, QueryInformationJobObject,
};
use windows_sys::Win32::System::ProcessStatus::{K32GetProcessMemoryInfo, PROCESS_MEMORY_COUNTERS};
use windows_sys::Win32::System::SystemInformation::{
    GetLogicalProcessorInformation, GlobalMemoryStatusEx, MEMORYSTATUSEX, RelationCache,
    SYSTEM_LOGICAL_PROCESSOR_INFORMATION,
};
use windows_sys::Win32::System::Threading::GetCurrentProcess;

use crate::fork_gate::Lazy;
use crate::{MemoryUse, Processor};

/// The machine's memory, or the limit of the process's job, such as a container, if that is less.
pub fn memory_bytes() -> u64 {
    static BYTES: Lazy<u64> = Lazy::new(|| {
        let mut status = MEMORYSTATUSEX { dwLength: size_of::<MEMORYSTATUSEX>() as u32, ..Default::default() };
        let mut job = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        // Wine answers with floating-point arithmetic.
        let _floats = crate::FloatControl::standard(false);
        // SAFETY: both structures are writable, and their sizes are given. A failure leaves no limit set.
        unsafe {
            GlobalMemoryStatusEx(&mut status);
            let (class, bytes) = (JobObjectExtendedLimitInformation, size_of_val(&job) as u32);
            QueryInformationJobObject(null_mut(), class, (&raw mut job).cast(), bytes, null_mut());
        }
        let limits = [
            (JOB_OBJECT_LIMIT_JOB_MEMORY, job.JobMemoryLimit),
            (JOB_OBJECT_LIMIT_PROCESS_MEMORY, job.ProcessMemoryLimit),
        ];
        let set = limits.into_iter().filter(|(flag, _)| job.BasicLimitInformation.LimitFlags & flag != 0);
        set.map(|(_, bytes)| bytes as u64).fold(status.ullTotalPhys, u64::min)
    });
    *BYTES
}

pub fn memory_use() -> io::Result<MemoryUse> {
    let mut counters = PROCESS_MEMORY_COUNTERS::default();
    // SAFETY: the structure is writable, and its size is given.
    if unsafe { K32GetProcessMemoryInfo(GetCurrentProcess(), &mut counters, size_of_val(&counters) as u32) } == 0 {
        return Err(io::Error::last_os_error());
    }
    let [resident, peak_resident, private] =
        [counters.WorkingSetSize, counters.PeakWorkingSetSize, counters.PagefileUsage].map(|bytes| bytes as u64);
    Ok(MemoryUse { resident, peak_resident, private })
}

pub fn processor() -> &'static Processor {
    static PROCESSOR: Lazy<Processor> = Lazy::new(|| {
        let key = LOCAL_MACHINE.open(r"HARDWARE\DESCRIPTION\System\CentralProcessor\0").ok();
        let text = |name| key.as_ref()?.get_string(name).ok();
        let (cache_bytes, cache_line_bytes) = largest_cache().unwrap_or((1 << 20, 64));
        Processor {
            name: text("ProcessorNameString").map_or(std::env::consts::ARCH.into(), |name| name.trim().into()),
            vendor_id: Processor::vendor_id_of(&text("VendorIdentifier").unwrap_or_default()),
            megahertz: key.as_ref().and_then(|key| key.get_u32("~MHz").ok()).unwrap_or(1000),
            cache_bytes: cache_bytes.into(),
            cache_line_bytes: cache_line_bytes.into(),
        }
    });
    &PROCESSOR
}

/// Its size, and that of its lines.
fn largest_cache() -> Option<(u32, u16)> {
    let mut bytes = 0;
    // SAFETY: the first call only gives the size, and the second gets that much. A cache's entry has that member of the union.
    unsafe {
        GetLogicalProcessorInformation(null_mut(), &mut bytes);
        let count = bytes as usize / size_of::<SYSTEM_LOGICAL_PROCESSOR_INFORMATION>();
        let mut entries = vec![SYSTEM_LOGICAL_PROCESSOR_INFORMATION::default(); count];
        (GetLogicalProcessorInformation(entries.as_mut_ptr(), &mut bytes) != 0).then_some(())?;
        let caches =
            entries.iter().filter(|entry| entry.Relationship == RelationCache).map(|entry| entry.Anonymous.Cache);
        caches.map(|cache| (cache.Size, cache.LineSize)).max()
    }
}
