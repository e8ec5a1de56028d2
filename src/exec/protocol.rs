//! What mazebench and its launcher say to each other, a line of JSON each way per run.
//! An empty line dismisses the launcher.

use std::ffi::OsString;
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// The first argument that makes this program a launcher.
pub(crate) const LAUNCHER_ARGUMENT: &str = "--internal-launcher";

/// In place of an order that is the same as the last.
pub(super) const AGAIN: &str = "again";

/// The launcher kills a program that passes any of these.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Allowance {
    pub cpu: Duration,
    /// CPU time and time asleep, together.
    pub wall: Duration,
    pub memory: u64,
    pub stack: u64,
    pub output: u64,
}

/// Variables to set, or with no value to remove.
pub(super) type Environment = Vec<(OsString, Option<OsString>)>;

/// Paths are `OsString`s, which JSON can carry even if they are not UTF-8.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Order {
    pub words: Vec<OsString>,
    /// They follow the words, and differ from run to run.
    pub arguments: Vec<OsString>,
    /// Whether the words start a server.
    pub is_warm: bool,
    pub environment: Environment,
    pub folder: OsString,
    pub stdin: OsString,
    pub stdout: OsString,
    /// The file that holds the answer, which may be `stdout`.
    pub answer: OsString,
    /// For all of stderr but its end.
    pub stderr: OsString,
    pub allowance: Allowance,
    /// Temporary folders for the launcher to remove if mazebench is killed.
    pub leftovers: Vec<OsString>,
}

#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Ending {
    Status(i32),
    Signal(i32, String),
    /// By the launcher, for passing its allowance.
    Stopped,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Usage {
    pub ending: Ending,
    pub cpu: Duration,
    pub wall: Duration,
    /// Peak resident bytes.
    pub memory: u64,
    /// The length of stdout or of the answer file, whichever is longer.
    pub output: u64,
    pub stdout_length: u64,
    pub stderr: Captured,
}

/// What a program wrote to stderr: a start that is in a file, a gap, and an end.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Captured {
    pub in_file: u64,
    pub left_out: u64,
    pub end: Vec<u8>,
}

/// The error is why the program could not be run fairly.
pub(super) type Reply = Result<Usage, String>;

/// How a run went, and its answer file if it left one.
pub(super) struct Finished {
    pub usage: Usage,
    pub output: Option<Vec<u8>>,
    pub stderr: Vec<u8>,
}
