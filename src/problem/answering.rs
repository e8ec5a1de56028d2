//! The part of a problem that knows answers: it gives them, checks them or draws them.

use super::scene::Scene;
use super::solver::SolverEntry;
use super::{Problem, Rejection};
use crate::text::{Line, Tokens};

pub(crate) trait Answering: Sync {
    /// Lists the solvers that run in this process.
    fn solvers(&self) -> &[SolverEntry] {
        &[]
    }

    /// Gives None if an output is right only when it has the very words of the right answer.
    fn checker(&self) -> Option<&dyn AnswerChecker>;

    /// Draws case number `index` of `test`, with its right answer or with the one in `output`.
    fn draw(&self, test: TestText, index: usize, output: Option<&[u8]>) -> Option<Picture>;
}

impl dyn Problem + '_ {
    pub fn solvers(&self) -> &[SolverEntry] {
        self.answering().map_or(&[], Answering::solvers)
    }

    pub fn checker(&self) -> Option<&dyn AnswerChecker> {
        self.answering()?.checker()
    }
}

/// A file of cases with a right answer to it. Both are decoded, and the input parses.
#[derive(Clone, Copy)]
pub(crate) struct TestText<'a> {
    pub input: &'a [u8],
    pub expected: &'a [u8],
}

/// An output's answers as a right program would lay them out.
#[derive(Default)]
pub(crate) struct ProperLayout {
    pub text: Vec<u8>,
    /// Where each case's answer ends.
    pub ends: Vec<usize>,
}

/// One case as a file of its own, with its part of the expected output.
pub(crate) struct Excerpt {
    pub input: Vec<u8>,
    pub expected: Vec<u8>,
}

pub(crate) trait AnswerChecker: Send + Sync {
    /// Accepts the words of every right output. It gives their proper layout, unless the problem
    /// takes any.
    fn check(&self, test: TestText, output: Tokens) -> Result<Option<ProperLayout>, Rejection>;

    fn excerpt(&self, _test: TestText, _index: usize) -> Option<Excerpt> {
        None
    }

    /// Whether a line of words belongs to an answer, and so is no title.
    fn is_answer_phrase(&self, _line: Line) -> bool {
        false
    }
}

pub(crate) struct Picture {
    pub scene: Scene,
    /// What is wrong with the drawn case's answer, where the picture marks it.
    pub flaw: Option<String>,
}
