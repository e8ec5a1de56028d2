//! What a launcher is told about a run, and what it reports.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::process::{Command, Stdio};
use std::time::Duration;

use serde::{Deserialize, Serialize};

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
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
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

impl Order {
    /// The command that it names, with its variables. It reads and writes files, as on a judge, so
    /// nobody has to feed or drain it, and a closed stdin is no error.
    pub fn command(&self, program: &OsStr, stdin: File, stdout: File) -> Command {
        let mut command = Command::new(program);
        command.args(self.words.iter().chain(&self.arguments).skip(1));
        for (name, value) in &self.environment {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        command.stdin(stdin).stdout(stdout).stderr(Stdio::piped());
        // A folder with a relative program would cost the quicker `posix_spawn` on some systems.
        if self.folder != "." {
            command.current_dir(&self.folder);
        }
        command
    }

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
