//! macOS: the processes of a run and what they use, as libproc shows them.
//!
//! No process can adopt orphans here. A run's processes are those in its group and those descended
//! from them, so one that leaves the group and also loses its parent is not found.
#![allow(unsafe_code)]

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::sync::LazyLock;
use std::time::Duration;

use libc::{c_int, c_void, pid_t};

use crate::exec::meter::Sample;

pub(super) const ADOPTS_ORPHANS: bool = false;
const MAX_LISTED: usize = 4096;

/// The limit on the stack cannot be raised past 64 MiB, but an executable may ask for its own size.
/// On Apple silicon the linker takes up to 512 MiB, in whole pages of 16 KiB.
pub(in crate::exec) fn linker_flags(stack: u64) -> Vec<OsString> {
    let size = stack.min(512 << 20).next_multiple_of(16 << 10);
    vec![format!("-Wl,-stack_size,{size:#x}").into()]
}

type Lister = unsafe extern "C" fn(pid_t, *mut c_void, c_int) -> c_int;

fn listed(lister: Lister, subject: pid_t) -> Vec<pid_t> {
    let mut pids: Vec<pid_t> = vec![0; MAX_LISTED];
    let bytes = size_of_val(&pids[..]) as c_int;
    // SAFETY: the pointer and the size in bytes describe `pids`.
    let count = unsafe { lister(subject, pids.as_mut_ptr().cast(), bytes) };
    pids.truncate(count.max(0) as usize);
    // To `kill`, 0 would mean our own group.
    pids.retain(|&pid| pid > 0);
    pids
}

pub(super) fn descendants(leader: i32) -> Vec<i32> {
    let mut waiting = listed(libc::proc_listpgrppids, leader);
    waiting.extend(listed(libc::proc_listchildpids, std::process::id() as pid_t));
    let mut found = BTreeSet::new();
    while let Some(pid) = waiting.pop() {
        if found.insert(pid) {
            waiting.extend(listed(libc::proc_listchildpids, pid));
        }
    }
    found.into_iter().collect()
}

/// The kernel counts CPU time in ticks, which are nanoseconds on Intel alone. Under Rosetta,
/// `mach_timebase_info` would give Intel's rate.
fn duration_of(ticks: u64) -> Duration {
    static TICKS_PER_SECOND: LazyLock<u64> = LazyLock::new(|| {
        let mut rate = 0_u64;
        let mut size = size_of_val(&rate);
        // SAFETY: the name is a C string, the pointer and `size` describe `rate`, and nothing is set.
        unsafe {
            libc::sysctlbyname(
                c"hw.tbfrequency".as_ptr(),
                (&raw mut rate).cast(),
                &mut size,
                std::ptr::null_mut(),
                0,
            )
        };
        if rate == 0 { 1_000_000_000 } else { rate }
    });
    Duration::from_secs_f64(ticks as f64 / *TICKS_PER_SECOND as f64)
}

fn task_info(pid: pid_t) -> Option<libc::proc_taskinfo> {
    let size = size_of::<libc::proc_taskinfo>() as c_int;
    // SAFETY: all zeros is a valid `proc_taskinfo`, and the pointer and `size` describe it.
    unsafe {
        let mut info: libc::proc_taskinfo = std::mem::zeroed();
        let written =
            libc::proc_pidinfo(pid, libc::PROC_PIDTASKINFO, 0, (&raw mut info).cast(), size);
        (written == size).then_some(info)
    }
}

/// The memory is that of the largest process, since pages that they share cannot be counted once.
/// Children that have ended are counted only when the run ends.
pub(super) fn sample(leader: i32, _memory_limit: u64) -> Sample {
    let mut total = Sample::default();
    for info in descendants(leader).into_iter().filter_map(task_info) {
        total.cpu += duration_of(info.pti_total_user + info.pti_total_system);
        total.memory = total.memory.max(info.pti_resident_size);
        total.is_awake |= info.pti_numrunning > 0;
    }
    total
}
