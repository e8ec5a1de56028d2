//! Users' programs: building one, running it under limits, and saying how a run went wrong.

mod background;
mod batch;
mod build;
mod bundle;
mod capture;
mod command;
mod confinement;
mod crash;
mod ending;
mod executor;
mod file_hint;
mod limits;
pub(crate) mod machine;
mod meter;
mod mirror;
mod missing;
mod platform;
mod program;
mod protocol;
mod runner;
mod sanitized;
mod shebang;
mod stderr;
mod tool;
mod verdict;
mod warm;
mod workspace;

pub(crate) use self::background::BackgroundBuild;
pub(crate) use self::build::{is_source, language_of};
pub(crate) use self::bundle::Bundle;
#[cfg(test)]
pub(crate) use self::command::Builder;
pub(crate) use self::command::{Exec, Finish, Variation};
pub(crate) use self::confinement::{Confinement, Origin, keep_secret};
pub(crate) use self::crash::{CrashKind, CrashSite};
pub(crate) use self::executor::{Exit, Function};
pub(crate) use self::limits::{FileIo, Limits, Start};
pub(crate) use self::platform::serve_if_launcher;
pub(crate) use self::program::{Built, Job, Program, Run, Timing};
pub(crate) use self::sanitized::SanitizedBuild;
pub(crate) use self::shebang::Shebang;
pub(crate) use self::stderr::Stderr;
pub(crate) use self::tool::Tool;
