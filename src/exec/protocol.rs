//! What a launcher is told about a run, and what it reports.

use std::ffi::{OsStr, OsString};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::confinement::Access;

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

pub(super) fn sanitizer_options(
    environment: &mut Environment,
) -> impl Iterator<Item = &mut OsString> {
    let variables = environment.iter_mut();
    variables
        .filter(|(name, _)| name.as_encoded_bytes().ends_with(b"SAN_OPTIONS"))
        .filter_map(|(_, options)| options.as_mut())
}

/// Paths are `OsString`s, which JSON can carry even if they are not UTF-8.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Order {
    pub words: Vec<OsString>,
    /// They follow the words, and differ from run to run.
    pub arguments: Vec<OsString>,
    /// Whether the words start a server.
    pub is_warm: bool,
    pub environment: Environment,
    pub folder: OsString,
    /// It reads and writes files, as on a judge, so nobody has to feed or drain it.
    pub stdin: OsString,
    pub stdout: OsString,
    /// The file that holds the answer, which may be `stdout`.
    pub answer: OsString,
    /// For all of stderr but its end.
    pub stderr: OsString,
    pub allowance: Allowance,
    /// Present if it is confined.
    pub access: Option<Access>,
    /// Temporary folders for the launcher to remove if mazebench is killed.
    pub leftovers: Vec<OsString>,
}

impl Order {
    pub fn program(&self) -> &OsStr {
        self.words.first().unwrap_or_else(|| &self.arguments[0])
    }
}

#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Ending {
    Status(i32),
    Signal(i32, String),
    /// How Windows reports a crash: a status code, and what it means.
    Exception(u32, String),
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
    /// There was something on its stdin, and it read none of that.
    pub has_left_input: bool,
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
