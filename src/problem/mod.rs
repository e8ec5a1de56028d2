//! What the harness sees of a problem, [`Problem`], and everything that implements it.
//!
//! A problem knows its files and its cases, and runs no program. Right answers come from the jury.
//!
//! `Problem` is a trait object, so that the harness is compiled once and a problem can be defined
//! at run time. A command asks for one of its parts, and never for the kind of problem.

pub(crate) mod answer_kind;
pub(crate) mod answering;
pub(crate) mod built_in;
mod case;
pub(crate) mod coverage;
mod drawing;
pub(crate) mod editing;
pub(crate) mod family;
pub(crate) mod file;
pub(crate) mod flaw;
pub(crate) mod framing;
pub(crate) mod generation;
pub(crate) mod guesses;
pub(crate) mod lines;
pub(crate) mod loose_comparison;
mod mix;
pub(crate) mod puzzle;
pub(crate) mod reader;
pub(crate) mod scene;
pub(crate) mod size_limits;
pub(crate) mod solver;
pub(crate) mod steering;
pub(crate) mod typed;
pub(crate) mod verdict;
pub(crate) mod words;

use std::any::Any;

use self::answering::Answering;
pub(crate) use self::case::{Case, largest_size, total_cells};
use self::coverage::Coverage;
use self::editing::Editing;
pub(crate) use self::family::Scale;
pub use self::family::{Family, Request};
use self::file::FileLimits;
pub use self::flaw::{Checker, Flaw};
pub use self::framing::Framing;
use self::generation::Generation;
pub use self::lines::Lines;
#[cfg(test)]
pub(crate) use self::mix::WORD_EDGES;
pub use self::puzzle::{Puzzle, Solver};
use self::reader::Format;
pub(crate) use self::typed::user::parse;
pub(crate) use self::verdict::{JudgeError, Rejection, Verdict};
use crate::text::{Input, Line, ParseError};

/// What a parser ignored in a file, each with its position.
pub(crate) type Warnings = Vec<ParseError>;

/// A problem reads, writes and validates its files. All else is in four parts, which it may lack.
pub(crate) trait Problem: Any + Send + Sync {
    fn name(&self) -> &str;

    fn format(&self) -> &dyn Format;

    /// Weighs the evidence that a file which starts with `lines` is of this problem, even if it is
    /// broken. It gives None if the problem must be named.
    fn resemblance(&self, _lines: &[Line]) -> Option<usize> {
        None
    }

    /// Hands each case of a file to `each`, up to an error if there is one.
    fn read(&self, input: Input, each: &mut dyn FnMut(Case)) -> Result<Warnings, ParseError>;

    fn write_case(&self, case: &Case, out: &mut Vec<u8>);

    /// Lists every way in which a file leaves the judge's exact format and limits, in file order. A
    /// byte-order mark is gone before `input` sees it, so that is for the caller to report.
    fn violations(&self, input: Input) -> Vec<ParseError>;

    /// Whether `cases` make a file that a judge may send.
    fn is_valid(&self, cases: &[Case]) -> bool {
        let text = file::write(self, cases);
        self.violations(Input::from_text(&text)).is_empty()
    }

    fn file_limits(&self) -> FileLimits;

    fn generation(&self) -> Option<&dyn Generation> {
        None
    }

    fn editing(&self) -> Option<&dyn Editing> {
        None
    }

    fn answering(&self) -> Option<&dyn Answering> {
        None
    }

    fn coverage(&self) -> Option<&dyn Coverage> {
        None
    }
}

impl dyn Problem + '_ {
    pub fn framing(&self) -> Framing<'_> {
        self.format().framing()
    }
}
