//! The signals that would end the process.
#![allow(unsafe_code)]

use std::io;
use std::sync::Arc;

use libc::c_int;

/// Ctrl-C and `kill`, which ask a command to sum up.
pub(crate) const REQUESTS: [c_int; 2] = [libc::SIGINT, libc::SIGTERM];

/// The others that can be caught, but for those that report a fault of this process. One that the
/// parent ignores, as `nohup` does, stays ignored.
pub(crate) fn others() -> Vec<c_int> {
    use libc::{SIGABRT, SIGALRM, SIGHUP, SIGPROF, SIGQUIT, SIGUSR1, SIGUSR2, SIGVTALRM, SIGXCPU};
    let mut signals =
        vec![SIGHUP, SIGQUIT, SIGABRT, SIGUSR1, SIGUSR2, SIGALRM, SIGVTALRM, SIGPROF, SIGXCPU];
    #[cfg(target_os = "linux")]
    signals
        .extend([libc::SIGIO, libc::SIGPWR].into_iter().chain(libc::SIGRTMIN()..=libc::SIGRTMAX()));
    signals.retain(|&signal| has_default_action(signal));
    signals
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
pub(crate) fn outlast_file_size_limit() -> io::Result<()> {
    outlast(libc::SIGXFSZ)
}

pub(crate) fn outlast_all() -> io::Result<()> {
    outlast_file_size_limit()?;
    REQUESTS.into_iter().try_for_each(outlast)?;
    // An emulator may keep some signals for itself.
    others().into_iter().for_each(|signal| drop(outlast(signal)));
    Ok(())
}
