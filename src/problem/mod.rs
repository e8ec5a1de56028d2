//! What the harness sees of a problem, [`Problem`], and everything that implements it.
//!
//! A problem knows its files and its cases, and runs no program. Right answers come from an
//! [`Oracle`](oracle::Oracle).

pub(crate) mod answer_kind;
pub(crate) mod built_in;
mod case;
pub(crate) mod checker;
pub(crate) mod doubt;
mod drawing;
pub(crate) mod extremes;
pub(crate) mod family;
pub(crate) mod file;
pub(crate) mod flaw;
pub(crate) mod framing;
pub(crate) mod generator;
pub(crate) mod lines;
mod mix;
pub(crate) mod mutants;
pub(crate) mod mutation;
pub(crate) mod puzzle;
pub(crate) mod reader;
pub(crate) mod scene;
pub(crate) mod size_limits;
pub(crate) mod solver;
pub(crate) mod steering;
pub(crate) mod symmetries;
pub(crate) mod typed;
pub(crate) mod verdict;
pub(crate) mod words;

use std::any::Any;

use anyhow::Result;

pub(crate) use self::case::{Case, total_cells};
use self::checker::{AnswerChecker, Picture, TestText};
use self::doubt::Guesses;
use self::extremes::Extremes;
pub(crate) use self::family::Scale;
pub use self::family::{Family, Request};
use self::file::FileLimits;
pub use self::flaw::{Checker, Flaw};
pub use self::framing::Framing;
use self::generator::{FamilyInfo, Generator, Options};
pub use self::lines::Lines;
pub(crate) use self::mix::FIRST_QUIET;
#[cfg(test)]
pub(crate) use self::mix::WORD_EDGES;
use self::mutants::Mutants;
use self::mutation::Mutation;
pub use self::puzzle::{Puzzle, Solver};
use self::reader::Format;
use self::solver::SolverEntry;
use self::symmetries::Symmetries;
pub(crate) use self::typed::user::parse;
pub(crate) use self::verdict::{Rejection, Verdict};
use crate::grid::edits::Edit;
use crate::grid::geometry::Size;
use crate::text::{Input, Line, ParseError};

/// What a parser ignored in a file, each with its position.
pub(crate) type Warnings = Vec<ParseError>;

pub(crate) trait Problem: Any + Send + Sync {
    fn name(&self) -> &str;

    fn format(&self) -> &dyn Format;

    fn framing(&self) -> Framing<'_> {
        self.format().framing()
    }

    /// Evidence that a file which starts with `lines` is of this problem, even if it is broken.
    /// None if the problem must be named.
    fn resemblance(&self, _lines: &[Line]) -> Option<usize> {
        None
    }

    /// Hands each case of a file to `each`, up to an error if there is one.
    fn read(&self, input: Input, each: &mut dyn FnMut(Case)) -> Result<Warnings, ParseError>;

    fn write_case(&self, case: &Case, out: &mut Vec<u8>);

    /// Every way in which a file leaves the judge's exact format and limits, in file order. A
    /// byte-order mark is gone before `input` sees it, so that is for the caller to report.
    fn violations(&self, input: Input) -> Vec<ParseError>;

    /// Whether `cases` make a file that a judge may send.
    fn is_valid(&self, cases: &[Case]) -> bool {
        let text = file::write(self, cases);
        self.violations(Input::from_text(&text)).is_empty()
    }

    fn file_limits(&self) -> FileLimits;

    /// A case's part of each of the sums in [`Self::file_limits`].
    fn sum_terms(&self, _case: &Case) -> Vec<i128> {
        Vec::new()
    }

    /// The statement's sample first, then other files worth mutating.
    fn corpus(&self) -> &[&'static [u8]] {
        &[]
    }

    /// The size of the largest case that a judge may send. None if cases have no grid.
    fn largest(&self) -> Option<Size> {
        None
    }

    fn families(&self) -> Vec<FamilyInfo> {
        Vec::new()
    }

    /// An error says why no case can have `size`.
    fn check_size(&self, size: Size) -> Result<()>;

    /// None if the problem cannot make cases by itself.
    fn generator(&self, options: &Options) -> Result<Option<Box<dyn Generator>>>;

    /// The cells of its smallest case, if its cases depend on a [`SizeLimits`](pace::Pace).
    fn paced_from(&self) -> Option<usize> {
        None
    }

    /// Cases of about so many `cells` by which to measure a reference.
    fn probes(&self, _cells: usize, _magnitude: u64) -> Vec<Case> {
        Vec::new()
    }

    /// How large the numbers in a case are, which may cost a brute force as much as its cells do.
    fn magnitude(&self, _case: &Case) -> u64 {
        0
    }

    /// Simpler variants of a case, the boldest first.
    fn edits<'a>(&'a self, case: &'a Case) -> Vec<Edit<'a, Case>>;

    /// Attempt number `index` at a case that is smaller than `stuck`, and not one edit away from it.
    fn smaller_variant(&self, _stuck: &Case, _index: u64) -> Option<Case> {
        None
    }

    /// None if none of its rules is a guess. `samples` are cases that are known to be legal.
    fn guesses(&self, _samples: &[Case]) -> Option<Guesses> {
        None
    }

    fn symmetries(&self) -> Option<&dyn Symmetries> {
        None
    }

    /// None if its cases can only be generated.
    fn mutation(&self) -> Option<&dyn Mutation> {
        None
    }

    /// Orders cases of one area from plain to busy.
    fn complexity(&self, case: &Case) -> usize;

    /// None if an output is right only when it has the very words of the right answer.
    fn checker(&self) -> Option<&dyn AnswerChecker> {
        None
    }

    /// Case number `index` of `test`, with its right answer or with the one in `output`.
    fn draw(&self, _test: TestText, _index: usize, _output: Option<&[u8]>) -> Option<Picture> {
        None
    }

    /// The solvers that run in this process.
    fn solvers(&self) -> &[SolverEntry] {
        &[]
    }

    fn mutants(&self) -> Option<&dyn Mutants> {
        None
    }

    fn extremes(&self) -> Option<&dyn Extremes> {
        None
    }
}
