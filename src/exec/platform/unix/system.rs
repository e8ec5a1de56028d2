//! The system calls that the standard library lacks. Those that `rustix` lacks too are `unsafe`.
#![allow(unsafe_code)]

use std::ffi::{CString, OsStr, OsString};
use std::fs::File;
use std::io;
use std::os::fd::BorrowedFd;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::process::{
    Pid, Resource, Rlimit, Signal, WaitId, WaitIdOptions, getrlimit, setrlimit, waitid,
};

use crate::exec::protocol::Allowance;

/// Makes descendants that lose their parent, as daemons do, children of this process.
pub(super) fn adopt_orphans() {
    // An emulator may refuse. The run's process group is ended all the same.
    #[cfg(target_os = "linux")]
    let _ = rustix::process::set_child_subreaper(Some(rustix::process::getpid()));
}

pub(super) fn unblock_signals() {
    // SAFETY: `sigemptyset` initialises the set, and a null pointer asks for no old mask.
    unsafe {
        let mut none: libc::sigset_t = std::mem::zeroed();
        libc::sigemptyset(&mut none);
        libc::sigprocmask(libc::SIG_SETMASK, &none, std::ptr::null_mut());
    }
}

/// Sets the limits that children inherit: the size of the stack, no core dump, and a hard stop
/// some way past the output limit. Address space is left alone: the JVM and sanitizers need it.
pub(super) fn limit_children(allowance: Allowance) {
    // Linux pipes a core to a crash reporter under any limit but 1, which is too small for a file.
    const NO_CORE: u64 = if cfg!(target_os = "linux") { 1 } else { 0 };
    let limits = [
        (Resource::Stack, allowance.stack),
        (Resource::Core, NO_CORE),
        (Resource::Fsize, allowance.output.saturating_add(64 << 20)),
    ];
    for (resource, wanted) in limits {
        // Only root may raise a hard limit.
        if resource == Resource::Stack && largest_stack().is_some_and(|most| most < wanted) {
            let _ = setrlimit(resource, Rlimit { current: Some(wanted), maximum: Some(wanted) });
        }
        let maximum = getrlimit(resource).maximum;
        let current = Some(maximum.map_or(wanted, |most| most.min(wanted)));
        // macOS refuses some sizes of stack, and then the usual one stays.
        let _ = setrlimit(resource, Rlimit { current, maximum });
    }
}

/// The hard limit. macOS always has one, and there the linker gives a program its stack.
pub(super) fn largest_stack() -> Option<u64> {
    getrlimit(Resource::Stack).maximum.filter(|_| cfg!(target_os = "linux"))
}

/// A program's path, arguments and variables, as `execve` takes them.
pub(super) struct Image {
    path: CString,
    words: Vec<CString>,
    variables: Vec<CString>,
}

impl Image {
    pub fn new(
        path: &Path,
        words: &[OsString],
        environment: impl IntoIterator<Item = (OsString, OsString)>,
    ) -> io::Result<Self> {
        let c_string = |text: &OsStr| CString::new(text.as_encoded_bytes());
        let variable = |(name, value)| c_string(&[name, value].join(OsStr::new("=")));
        Ok(Self {
            path: c_string(path.as_os_str())?,
            words: words.iter().map(|word| c_string(word)).collect::<Result<_, _>>()?,
            variables: environment.into_iter().map(variable).collect::<Result<_, _>>()?,
        })
    }

    /// The standard library would hand a file that is no program to the shell.
    fn exec(&self) -> io::Error {
        let pointers = |list: &[CString]| -> Vec<_> {
            list.iter().map(|text| text.as_ptr()).chain([std::ptr::null()]).collect()
        };
        let (words, variables) = (pointers(&self.words), pointers(&self.variables));
        // SAFETY: both lists end with a null pointer, and all else in them is a live C string.
        unsafe { libc::execve(self.path.as_ptr(), words.as_ptr(), variables.as_ptr()) };
        io::Error::last_os_error()
    }
}

/// Starts a child with the streams and folder of `command`, which calls `prepare` and then becomes
/// `image`. Only the launcher may call it.
///
/// A child from `posix_spawn` would share the launcher's memory until then, and have all of that
/// counted in its own peak.
pub(super) fn fork_and_exec(
    mut command: Command,
    prepare: impl FnOnce() -> io::Result<()> + Send + Sync + 'static,
    image: Image,
) -> io::Result<Child> {
    let mut prepare = Some(prepare);
    let in_child = move || {
        prepare.take().map_or(Ok(()), |prepare| prepare())?;
        Err(image.exec())
    };
    // SAFETY: the launcher has one thread, so no lock is held at the fork and the child may allocate.
    unsafe { command.pre_exec(in_child) }.spawn()
}

/// Zero or less if the kernel has no Landlock.
#[cfg(target_os = "linux")]
pub(super) fn landlock_version() -> i32 {
    const ASK_FOR_VERSION: u32 = 1;
    // SAFETY: with this flag the call reads no memory.
    unsafe {
        libc::syscall(libc::SYS_landlock_create_ruleset, 0_usize, 0_usize, ASK_FOR_VERSION) as i32
    }
}

/// `None` for a group that was made outside this PID namespace. The kernel gives that one as zero,
/// which `rustix` takes to be impossible.
#[cfg(target_os = "linux")]
pub(super) fn process_group(process: Pid) -> io::Result<Option<Pid>> {
    // SAFETY: the call takes an integer only.
    match unsafe { libc::getpgid(process.as_raw_pid()) } {
        -1 => Err(io::Error::last_os_error()),
        group => Ok(Pid::from_raw(group)),
    }
}

/// Keeps from the next program any file that the user's shell left open, but for the three streams.
#[cfg(target_os = "linux")]
pub(super) fn close_other_files_on_exec() -> io::Result<()> {
    // SAFETY: the call takes integers only, and with this flag it closes nothing yet.
    match unsafe { libc::syscall(libc::SYS_close_range, 3, u32::MAX, libc::CLOSE_RANGE_CLOEXEC) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}

/// A file that is only in memory.
#[cfg(target_os = "linux")]
pub(super) fn memory_file() -> io::Result<File> {
    Ok(rustix::fs::memfd_create("mazebench", rustix::fs::MemfdFlags::CLOEXEC)?.into())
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
    let mut entries: Vec<PollFd> =
        descriptors.iter().flatten().map(|fd| PollFd::new(fd, PollFlags::IN)).collect();
    // A signal may end the wait early, and then nothing is ready.
    let _ = rustix::event::poll(&mut entries, Timespec::try_from(patience).ok().as_ref());
    let mut are_ready = entries.iter().map(|entry| !entry.revents().is_empty());
    descriptors.map(|fd| fd.is_some() && are_ready.next() == Some(true))
}

/// It stays to be reaped.
pub(super) fn has_ended(child: &Child) -> bool {
    let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
    waitid(WaitId::Pid(Pid::from_child(child)), options).is_ok_and(|status| status.is_some())
}

/// The process may have gone already.
pub(super) fn kill(pid: i32) {
    let _ = Pid::from_raw(pid).map(|pid| rustix::process::kill_process(pid, Signal::KILL));
}

pub(super) fn kill_group(leader: i32) {
    let _ = Pid::from_raw(leader).map(|pid| rustix::process::kill_process_group(pid, Signal::KILL));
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
    let ticks = rustix::param::clock_ticks_per_second();
    (Duration::from_secs(1) / ticks.max(1) as u32, rustix::param::page_size() as u64)
}
