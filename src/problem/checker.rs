//! What the harness asks of a problem that can judge and draw answers by itself.

use super::Rejection;
use super::scene::Scene;
use crate::text::{Line, Tokens};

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
