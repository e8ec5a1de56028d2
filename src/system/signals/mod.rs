//! Requests from outside that the process should end.

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(unix)]
pub(crate) use self::unix::{listen, outlast_all};
#[cfg(windows)]
pub(crate) use self::windows::listen;

#[derive(Clone, Copy)]
pub(crate) enum Signal {
    /// Ctrl-C or `kill`, after which a command may still sum up.
    Request,
    /// The process must end now, with this status.
    Order(i32),
    /// A mapped file has lost the part that a thread was reading. That thread has been halted.
    #[cfg(target_os = "linux")]
    FileCutShort,
}
