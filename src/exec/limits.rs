//! The terms on which a program runs.

use std::time::Duration;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Limits {
    /// CPU time.
    pub time: Duration,
    pub memory: u64,
    pub output: u64,
    pub files: FileIo,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            time: Duration::from_secs(2),
            memory: 256 << 20,
            output: 64 << 20,
            files: FileIo::default(),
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
            files: FileIo::default(),
        }
    }

    /// How long a program that uses little CPU time may take.
    pub fn wall_time(&self) -> Duration {
        self.time.mul_f64(1.5) + Duration::from_millis(500)
    }
}

/// The files that a program opens in place of stdin and stdout.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct FileIo {
    pub input: Option<String>,
    pub output: Option<String>,
    /// stdin and stdout serve as well, for a reference that may be written either way.
    pub either_way: bool,
}

impl FileIo {
    pub fn is_used(&self) -> bool {
        self.input.is_some() || self.output.is_some()
    }
}
