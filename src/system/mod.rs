//! What any long-running command needs from the operating system: files, threads and Ctrl-C.

pub(crate) mod budget;
pub(crate) mod clock;
pub(crate) mod files;
pub(crate) mod interrupt;
pub(crate) mod observer;
pub(crate) mod ordered;
pub(crate) mod panics;
pub(crate) mod parallel;
pub(crate) mod shell;
pub(crate) mod signals;
pub(crate) mod spool;
pub(crate) mod temporary;
pub(crate) mod watchdog;
