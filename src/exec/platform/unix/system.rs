//! The system calls that the standard library lacks.
#![allow(unsafe_code)]

use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, BorrowedFd};
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::Duration;

use crate::exec::protocol::Allowance;

/// Makes descendants that lose their parent, as daemons do, children of this process.
pub(super) fn adopt_orphans() {
    #[cfg(target_os = "linux")]
    // SAFETY: this request takes integers only and changes a flag of this process.
    unsafe {
        libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1);
    }
}

pub(super) fn unblock_signals() {
    // SAFETY: `sigemptyset` initialises the set, and a null pointer asks for no old mask.
    unsafe {
        let mut none: libc::sigset_t = std::mem::zeroed();
        libc::sigemptyset(&mut none);
        libc::sigprocmask(libc::SIG_SETMASK, &none, std::ptr::null_mut());
    }
}

/// Sets the limits that children inherit: the size of the stack, no core file, and a
/// hard stop some way past the output limit. Setting them here, and not after a fork, allows the
/// quicker `posix_spawn`. Address space is left alone: the JVM and sanitizers need it.
pub(super) fn limit_children(allowance: Allowance) {
    let limits = [
        (libc::RLIMIT_STACK, allowance.stack),
        (libc::RLIMIT_CORE, 0),
        (libc::RLIMIT_FSIZE, allowance.output.saturating_add(64 << 20)),
    ];
    for (resource, wanted) in limits {
        let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
        // SAFETY: `limit` is a valid `rlimit` for both calls.
        unsafe {
            if libc::getrlimit(resource, &mut limit) == 0 {
                limit.rlim_cur = limit.rlim_max.min(wanted as libc::rlim_t);
                libc::setrlimit(resource, &limit);
            }
        }
    }
}

/// A file that is only in memory.
#[cfg(target_os = "linux")]
pub(super) fn memory_file() -> io::Result<File> {
    use std::os::fd::FromRawFd;
    // SAFETY: the name is a C string.
    match unsafe { libc::memfd_create(c"mazebench".as_ptr(), libc::MFD_CLOEXEC) } {
        -1 => Err(io::Error::last_os_error()),
        // SAFETY: the descriptor is new, so nothing else owns it.
        descriptor => Ok(unsafe { File::from_raw_fd(descriptor) }),
    }
}

#[cfg(not(target_os = "linux"))]
pub(super) fn memory_file() -> io::Result<File> {
    Err(io::ErrorKind::Unsupported.into())
}

/// Waits at most `patience`, and says which descriptors have something to read or have closed.
pub(super) fn poll<const N: usize>(
    descriptors: [Option<BorrowedFd>; N],
    patience: Duration,
) -> [bool; N] {
    let mut entries = descriptors.map(|fd| libc::pollfd {
        fd: fd.map_or(-1, |fd| fd.as_raw_fd()),
        events: libc::POLLIN,
        revents: 0,
    });
    // SAFETY: the pointer and the count describe `entries`. A failure leaves every `revents` 0.
    unsafe {
        libc::poll(entries.as_mut_ptr(), N as libc::nfds_t, patience.as_millis() as libc::c_int)
    };
    entries.map(|entry| entry.revents != 0)
}

/// Whether the child `pid` has ended. It stays to be reaped.
pub(super) fn has_ended(pid: i32) -> bool {
    // SAFETY: all zeros is a valid `siginfo_t`, and `waitid` writes within it.
    unsafe {
        let mut info: libc::siginfo_t = std::mem::zeroed();
        libc::waitid(
            libc::P_PID,
            pid as libc::id_t,
            &mut info,
            libc::WEXITED | libc::WNOHANG | libc::WNOWAIT,
        );
        info.si_signo != 0
    }
}

/// Kills a process, or with a negative number a process group.
pub(super) fn kill(pid: i32) {
    // SAFETY: `kill` takes integers only.
    unsafe { libc::kill(pid, libc::SIGKILL) };
}

pub(super) enum Reaped {
    /// With the usage of the descendants that it had waited for.
    Child {
        pid: i32,
        status: ExitStatus,
        cpu: Duration,
        memory: u64,
    },
    StillRunning,
    NoneLeft,
}

pub(super) fn reap(wait: bool) -> Reaped {
    let mut status = 0;
    // SAFETY: all zeros is a valid `rusage`, and both pointers are to live locals.
    let (pid, usage) = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        (libc::wait4(-1, &mut status, if wait { 0 } else { libc::WNOHANG }, &mut usage), usage)
    };
    let time = |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
    let bytes_per_unit = if cfg!(target_vendor = "apple") { 1 } else { 1024 };
    match pid {
        1.. => Reaped::Child {
            pid,
            status: ExitStatus::from_raw(status),
            cpu: time(usage.ru_utime) + time(usage.ru_stime),
            memory: usage.ru_maxrss as u64 * bytes_per_unit,
        },
        -1 if io::Error::last_os_error().kind() != io::ErrorKind::Interrupted => Reaped::NoneLeft,
        _ => Reaped::StillRunning,
    }
}

/// The units of `/proc`: a clock tick, and a page in bytes.
#[cfg(not(target_vendor = "apple"))]
pub(super) fn tick_and_page() -> (Duration, u64) {
    // SAFETY: `sysconf` takes an integer only.
    let (ticks, page) =
        unsafe { (libc::sysconf(libc::_SC_CLK_TCK), libc::sysconf(libc::_SC_PAGESIZE)) };
    (Duration::from_secs(1) / ticks.max(1) as u32, page as u64)
}
