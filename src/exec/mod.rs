//! Users' programs: building one, running it under limits, and saying how a run went wrong.
//!
//! This stops accidents. It is no security sandbox: a program runs with all of its user's rights.

mod build;
mod bundle;
#[cfg(unix)]
mod capture;
mod command;
#[cfg(unix)]
#[path = "platform/unix/launcher.rs"]
mod launcher;
mod limits;
#[cfg(unix)]
mod mirror;
mod program;
mod protocol;
mod runner;
#[cfg(unix)]
#[path = "platform/unix/server.rs"]
mod server;
mod stderr;
#[cfg(unix)]
#[path = "platform/unix/system.rs"]
mod system;
mod tool;
#[cfg(unix)]
#[path = "platform/unix/linux.rs"]
mod tree;
mod verdict;
mod warm;
#[cfg(unix)]
#[path = "platform/unix/watch.rs"]
mod watch;
#[cfg_attr(not(unix), path = "unsupported.rs")]
mod workspace;

pub(crate) use self::build::is_source;
pub(crate) use self::bundle::Bundle;
pub(crate) use self::command::{Exec, is_program};
#[cfg(unix)]
pub(crate) use self::launcher::serve;
pub(crate) use self::limits::{FileIo, Limits};
pub(crate) use self::program::{Built, Job, Program, Run, Timing};
pub(crate) use self::protocol::LAUNCHER_ARGUMENT;
pub(crate) use self::stderr::Stderr;
pub(crate) use self::tool::Tool;
