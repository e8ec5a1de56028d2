//! The signals that would end the process.
#![allow(unsafe_code)]

use std::io;
use std::sync::Arc;

use libc::c_int;

use super::Signal;

/// Ctrl-C and `kill`, which ask a command to sum up.
const REQUESTS: [c_int; 2] = [libc::SIGINT, libc::SIGTERM];

/// Calls `react` for each signal, on a thread of its own.
pub(crate) fn listen(react: fn(Signal)) -> io::Result<()> {
    outlast_file_size_limit()?;
    let mut caught = signal_hook::iterator::Signals::new(REQUESTS)?;
    for signal in others() {
        // An emulator may keep some signals for itself.
        let _ = caught.add_signal(signal);
    }
    #[cfg(target_os = "linux")]
    mapped_files::catch_faults();
    let listen = move || {
        for signal in caught.forever() {
            #[cfg(target_os = "linux")]
            if mapped_files::has_faulted() {
                react(Signal::FileCutShort);
            }
            // The status is what a shell reports for a process that a signal has ended.
            react(if REQUESTS.contains(&signal) {
                Signal::Request
            } else {
                Signal::Order(128 + signal)
            });
        }
    };
    std::thread::Builder::new().spawn(listen).map(drop)
}

/// Reading a mapped file past its end raises SIGBUS, and the read can never go on.
#[cfg(target_os = "linux")]
mod mapped_files {
    use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

    static HAS_FAULTED: AtomicBool = AtomicBool::new(false);

    extern "C" fn wake_listener_and_halt(_: libc::c_int) {
        HAS_FAULTED.store(true, SeqCst);
        // SAFETY: these calls take integers only, and are among those that a handler may make.
        unsafe {
            libc::kill(libc::getpid(), libc::SIGTERM);
            loop {
                libc::pause();
            }
        }
    }

    pub fn catch_faults() {
        let handler: extern "C" fn(libc::c_int) = wake_listener_and_halt;
        // SAFETY: the handler has the type that `signal` asks for, and does nothing that it may not.
        unsafe { libc::signal(libc::SIGBUS, handler as libc::sighandler_t) };
    }

    pub fn has_faulted() -> bool {
        HAS_FAULTED.load(SeqCst)
    }
}

/// The others that can be caught, but for those that report a fault of this process. One that the
/// parent ignores, as `nohup` does, stays ignored.
fn others() -> Vec<c_int> {
    use libc::{SIGABRT, SIGALRM, SIGHUP, SIGPROF, SIGQUIT, SIGUSR1, SIGUSR2, SIGVTALRM, SIGXCPU};
    let signals =
        [SIGHUP, SIGQUIT, SIGABRT, SIGUSR1, SIGUSR2, SIGALRM, SIGVTALRM, SIGPROF, SIGXCPU];
    #[cfg(target_os = "linux")]
    let signals = signals
        .into_iter()
        .chain([libc::SIGIO, libc::SIGPWR])
        .chain(libc::SIGRTMIN()..=libc::SIGRTMAX());
    signals.into_iter().filter(|&signal| has_default_action(signal)).collect()
}

fn has_default_action(signal: c_int) -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and with a null pointer the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0
            && action.sa_sigaction == libc::SIG_DFL
    }
}

/// A handler that does nothing. Unlike ignoring a signal, it is not passed on to a child.
fn outlast(signal: c_int) -> io::Result<()> {
    signal_hook::flag::register(signal, Arc::default()).map(drop)
}

/// Makes a write past the limit on a file's size an error, which can be reported.
fn outlast_file_size_limit() -> io::Result<()> {
    outlast(libc::SIGXFSZ)
}

pub(crate) fn outlast_all() -> io::Result<()> {
    outlast_file_size_limit()?;
    REQUESTS.into_iter().try_for_each(outlast)?;
    // An emulator may keep some signals for itself.
    others().into_iter().for_each(|signal| drop(outlast(signal)));
    Ok(())
}
