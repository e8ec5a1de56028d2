//! Verdicts, and the reason for one that is not AC.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Verdict {
    #[serde(rename = "AC")]
    Accepted,
    #[serde(rename = "WA")]
    WrongAnswer,
    #[serde(rename = "PE")]
    Presentation,
    #[serde(rename = "TLE")]
    TimeLimit,
    #[serde(rename = "MLE")]
    MemoryLimit,
    #[serde(rename = "OLE")]
    OutputLimit,
    #[serde(rename = "RE")]
    RuntimeError,
    #[serde(rename = "CE")]
    CompileError,
    /// The fault is the jury's: an answer file, a reference, a checker or a generator.
    #[serde(rename = "JE")]
    JudgeError,
}

impl Verdict {
    pub const ALL: [Self; 9] = [
        Self::Accepted,
        Self::WrongAnswer,
        Self::Presentation,
        Self::TimeLimit,
        Self::MemoryLimit,
        Self::OutputLimit,
        Self::RuntimeError,
        Self::CompileError,
        Self::JudgeError,
    ];

    pub fn spelled_out(self) -> &'static str {
        match self {
            Self::Accepted => "accepted",
            Self::WrongAnswer => "wrong answer",
            Self::Presentation => "presentation error",
            Self::TimeLimit => "time limit exceeded",
            Self::MemoryLimit => "memory limit exceeded",
            Self::OutputLimit => "output limit exceeded",
            Self::RuntimeError => "run-time error",
            Self::CompileError => "compile error",
            Self::JudgeError => "judge error",
        }
    }

    /// Whether it is a TLE or an MLE, which a right method that is too costly gets.
    pub fn is_about_resources(self) -> bool {
        matches!(self, Self::TimeLimit | Self::MemoryLimit)
    }

    /// Whether it is a WA or a PE, which only a right answer can show.
    pub fn is_about_output(self) -> bool {
        matches!(self, Self::WrongAnswer | Self::Presentation)
    }

    pub fn is_limit(self) -> bool {
        matches!(self, Self::TimeLimit | Self::MemoryLimit | Self::OutputLimit)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// Why a run on one file is not accepted.
#[derive(Clone, Debug)]
pub(crate) struct Rejection {
    pub verdict: Verdict,
    pub reason: String,
    /// The first case that is wrong, counted from 0, if that can be told.
    pub case: Option<usize>,
    /// The signal that killed the program, or the code of its exception on Windows.
    pub signal: Option<i32>,
}

impl Rejection {
    pub fn new(verdict: Verdict, reason: impl Into<String>) -> Self {
        Self { verdict, reason: reason.into(), case: None, signal: None }
    }

    pub fn at_case(self, case: usize) -> Self {
        Self { case: Some(case), ..self }
    }
}

impl fmt::Display for Rejection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.verdict, self.reason)
    }
}

/// A fault of the jury's: of an answer file, a reference, a checker, a validator or a generator.
/// It ends a command as an error, or stands in a report as the verdict JE.
#[derive(Clone, Debug)]
pub(crate) struct JudgeError {
    pub reason: String,
}

impl JudgeError {
    pub fn new(reason: impl Into<String>) -> Self {
        Self { reason: reason.into() }
    }

    /// Says on which test it happened.
    pub fn on(self, test: impl fmt::Display) -> Self {
        Self::new(format!("on {test}, {}", self.reason))
    }
}

impl From<JudgeError> for Rejection {
    fn from(error: JudgeError) -> Self {
        Self::new(Verdict::JudgeError, error.reason)
    }
}

impl fmt::Display for JudgeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", Verdict::JudgeError, self.reason)
    }
}

impl std::error::Error for JudgeError {}
