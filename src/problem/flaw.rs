//! Checking an answer where many are right, and saying why one is wrong.

use super::Puzzle;
use crate::grid::geometry::{Cell, Route};
use crate::text::Tokens;

/// Reads one case's answer from the words of an output. The second case is the one after it in
/// the file, for a format in which that decides where the answer ends.
type ReadAnswer<Case, Answer> = fn(&Case, Option<&Case>, &mut Tokens) -> Result<Answer, Box<Flaw>>;

/// Judges a claimed answer, given a right one.
type CheckAnswer<Case, Answer> = fn(&Case, &Answer, &Answer) -> Result<(), Box<Flaw>>;

/// The two functions that judge a program's answer to a case.
pub struct Checker<P: Puzzle> {
    pub(crate) read: ReadAnswer<P::Case, P::Answer>,
    pub(crate) check: CheckAnswer<P::Case, P::Answer>,
}

impl<P: Puzzle> Checker<P> {
    /// `read` takes a case, the case after it if there is one, and the words of the output, and
    /// consumes the words of one answer. `check` takes a case, the claimed answer and a right
    /// one, and must accept every right answer.
    pub const fn new(
        read: ReadAnswer<P::Case, P::Answer>,
        check: CheckAnswer<P::Case, P::Answer>,
    ) -> Self {
        Self { read, check }
    }
}

/// Why an answer is wrong, in the puzzle's own terms.
#[derive(Clone, Debug, Default)]
pub struct Flaw {
    pub(crate) reason: String,
    /// The part of a walk before it went wrong.
    pub(crate) walked: Route,
    /// Where it went wrong.
    pub(crate) misstep: Option<Cell>,
    /// The answer is legal and beats the one that it was compared with.
    pub(crate) refutes_best: bool,
}

impl Flaw {
    /// A flaw with a reason such as "step 3 enters a wall".
    pub fn new(reason: String) -> Box<Self> {
        Box::new(Self { reason, ..Self::default() })
    }

    pub(crate) fn on_walk(reason: String, walked: Route, misstep: Option<Cell>) -> Box<Self> {
        Box::new(Self { reason, walked, misstep, refutes_best: false })
    }

    pub(crate) fn in_best(reason: String) -> Box<Self> {
        Box::new(Self { reason, refutes_best: true, ..Self::default() })
    }
}
