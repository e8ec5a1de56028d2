//! What is tested: a program, solvers in this process, or one of our own parsers.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use super::{Panel, timeouts};
use crate::exec::{Exec, Exit, Function, Limits, Program};
use crate::problem::coverage::FaultId;
use crate::problem::{Problem, file};
use crate::text::{Input, ParseError};

/// Checks the properties of our own code on one input. It gives the parser's error if there is
/// one, and fails with the property that does not hold.
pub(crate) type Probe = Arc<dyn Fn(&[u8]) -> Result<Option<ParseError>, String> + Send + Sync>;

/// A clone is cheap, and shares what has been learnt of the subject.
#[derive(Clone)]
pub(crate) enum Subject {
    Program(Builds),
    Solvers(Arc<Panel>),
    Parser(Probe),
}

/// The builds of one program.
#[derive(Clone)]
pub(crate) struct Builds {
    pub(super) plain: Arc<Program>,
    pub(super) sanitized: Option<Sanitized>,
    pub(super) history: Arc<History>,
}

/// Sanitizers change a program's time, memory and unset variables, so these show only crashes.
#[derive(Clone)]
pub(super) struct Sanitized {
    /// This one screens. Its reports have no lines, which makes them much quicker.
    pub quick: Arc<Program>,
    pub traced: Arc<Program>,
}

#[derive(Default)]
pub(super) struct History {
    /// It has given two answers to one file, so that only a reference can fault an answer.
    pub is_erratic: AtomicBool,
    /// It has not ended on a small file even with far more time than its limit.
    pub has_hung: AtomicBool,
}

impl From<Program> for Subject {
    fn from(program: Program) -> Self {
        Self::Program(Builds { plain: Arc::new(program), sanitized: None, history: Arc::default() })
    }
}

impl Subject {
    /// Makes a program that has one of the problem's seeded faults, and runs in this process.
    pub fn with_fault(problem: &Arc<dyn Problem>, fault: FaultId) -> Self {
        let problem = Arc::clone(problem);
        let function: Function = Arc::new(move |job, _| {
            let cases = file::read(&*problem, Input::from_text(job.input))?;
            let output = problem.coverage().map(|coverage| coverage.faulty_output(fault, &cases));
            Ok(Exit { output: output.unwrap_or_default(), ..Exit::default() })
        });
        Program::from_function(&Exec::new("a seeded fault"), function, Limits::default()).into()
    }

    /// Makes a subject whose crashes are also looked for in a `sanitized` build.
    pub fn with_sanitizers(plain: Program, sanitized: Program) -> Self {
        let quick = Arc::new(sanitized.without_symbols());
        let sanitized = Some(Sanitized { quick, traced: Arc::new(sanitized) });
        Self::Program(Builds { plain: Arc::new(plain), sanitized, history: Arc::default() })
    }

    pub fn without_sanitizers(&self) -> Self {
        match self {
            Self::Program(builds) => Self::Program(Builds { sanitized: None, ..builds.clone() }),
            other => other.clone(),
        }
    }

    /// Gives the subject once for each build that can screen for a crash, the quickest first. An
    /// unset variable holds something else in each.
    pub fn each_build(&self) -> Vec<Self> {
        let Self::Program(builds @ Builds { sanitized: Some(Sanitized { traced, .. }), .. }) = self
        else {
            return vec![self.clone()];
        };
        let sanitized = Some(Sanitized { quick: Arc::clone(traced), traced: Arc::clone(traced) });
        vec![
            self.clone(),
            Self::Program(Builds { sanitized, ..builds.clone() }),
            self.without_sanitizers(),
        ]
    }

    /// Gives None for a subject that is no program.
    pub fn program(&self) -> Option<&Program> {
        if let Self::Program(builds) = self { Some(&builds.plain) } else { None }
    }

    pub fn panel(&self) -> Option<&Panel> {
        if let Self::Solvers(panel) = self { Some(panel) } else { None }
    }

    /// Gives zero for a subject that is no program, and so is not held to one.
    pub fn time_limit(&self) -> Duration {
        self.program().map_or(Duration::ZERO, |program| program.limits.time)
    }

    pub fn start_time(&self) -> Duration {
        self.program().map_or(Duration::ZERO, Program::start_time)
    }

    /// Gives the time for a run that should soon show a hang, on a file that takes the `usual` time.
    pub fn short_time(&self, usual: Duration) -> Duration {
        let Self::Program(builds) = self else { return Duration::ZERO };
        let quick = builds.sanitized.as_ref().map(|sanitized| sanitized.quick.start_time());
        timeouts::short(&builds.plain, usual.max(quick.unwrap_or_default()))
    }

    /// Whether it has given two answers to one file.
    pub fn is_erratic(&self) -> bool {
        matches!(self, Self::Program(builds) if builds.history.is_erratic.load(Relaxed))
    }
}
