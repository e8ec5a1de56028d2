//! The terms on which a program runs.

use std::path::{Component, Path};
use std::time::Duration;

use super::Confinement;

const MAX_STEPS_UP: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Limits {
    /// CPU time.
    pub time: Duration,
    pub memory: u64,
    /// None for a stack as large as the memory.
    pub stack: Option<u64>,
    pub output: u64,
    pub files: FileIo,
    /// Whether C and C++ are built with sanitizers.
    pub sanitize: bool,
    pub start: Start,
    pub confinement: Confinement,
}

/// How the runs of a source file may begin.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Start {
    /// Each is a new process.
    #[default]
    Fresh,
    /// Each is a fork of a started runtime that no run has touched, so its output is fit to be saved.
    /// Java cannot fork, and gets classes of its own.
    Copied,
    /// A process may also be used again, once it has been put back as it was.
    Reused,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            time: Duration::from_secs(2),
            memory: 256 << 20,
            stack: None,
            output: 64 << 20,
            files: FileIo::default(),
            sanitize: false,
            start: Start::Fresh,
            confinement: Confinement::default(),
        }
    }
}

impl Limits {
    /// For a reference, a generator, a validator or a checker.
    pub fn for_jury() -> Self {
        Self {
            time: Duration::from_secs(60),
            memory: 2 << 30,
            output: 256 << 20,
            ..Self::default()
        }
    }

    /// The same, with no less room than a program under these limits has.
    pub fn for_tools(&self) -> Self {
        let usual = Self::for_jury();
        Self {
            memory: usual.memory.max(self.memory),
            output: usual.output.max(self.output),
            start: self.start,
            confinement: self.confinement,
            ..usual
        }
    }

    pub fn stack(&self) -> u64 {
        self.stack.unwrap_or(self.memory)
    }

    /// Sanitizers make a program several times slower and larger, which must not accuse it.
    pub(super) fn for_sanitizers(self) -> Self {
        const MAX_STACK: u64 = 1 << 30;
        Self {
            time: self.time.saturating_mul(10),
            memory: self.memory.saturating_mul(4).saturating_add(512 << 20),
            stack: Some(self.stack().saturating_mul(4).min(MAX_STACK)),
            // Their shadow memory is too large to be put back.
            start: self.start.min(Start::Copied),
            ..self
        }
    }

    /// How long a program may run and sleep in all. Waiting for a core is neither.
    pub fn wall_time(&self) -> Duration {
        self.time.mul_f64(1.5) + Duration::from_millis(500)
    }
}

/// The files that a program opens in place of stdin and stdout.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct FileIo {
    pub input: Option<String>,
    pub output: Option<String>,
    /// The input is on stdin as well.
    pub stdin_serves: bool,
    /// stdout is the output if the file is never written.
    pub stdout_serves: bool,
    /// Some tests come with files of their own.
    pub has_test_files: bool,
}

impl FileIo {
    /// A path may start with some steps up, for which the program's folder is nested so deep.
    pub fn is_allowed(name: &str) -> bool {
        let mut down = Path::new(name).components().skip_while(is_no_step_down).peekable();
        down.peek().is_some()
            && down.all(|step| matches!(step, Component::Normal(_)))
            && !name.ends_with(std::path::is_separator)
            && steps_up(name) <= MAX_STEPS_UP
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &String> {
        self.input.iter().chain(&self.output)
    }

    pub(super) fn most_steps_up(&self) -> usize {
        self.names().map(|name| steps_up(name)).max().unwrap_or(0)
    }

    pub fn is_used(&self) -> bool {
        self.input.is_some() || self.output.is_some() || self.has_test_files
    }
}

fn is_no_step_down(step: &Component) -> bool {
    matches!(step, Component::CurDir | Component::ParentDir)
}

fn steps_up(name: &str) -> usize {
    Path::new(name).components().filter(|step| *step == Component::ParentDir).count()
}
