//! What a puzzle and a solver are. [`Puzzle`] and [`Solver`] are public; [`Rules`] is what the
//! harness needs besides, one trait for each file of a puzzle's folder.

pub(crate) mod reader;
pub(crate) mod scene;

use std::fmt::Debug;
use std::ops::RangeInclusive;

use crate::grid::geometry::{Cell, Route, Size};
use crate::grid::rng::Rng;
use crate::puzzle::scene::Scene;
use crate::simd::Backend;
use crate::text::strict::Violations;
use crate::text::{Input, Line, ParseError, Tokens};

pub(crate) mod sealed {
    pub trait Sealed {}
}

/// One of the judge problems: [`Abbott`](crate::abbott::Abbott), [`Guard`](crate::guard::Guard)
/// or [`Robot`](crate::robot::Robot). It cannot be implemented outside this crate.
pub trait Puzzle: sealed::Sealed + Sized + 'static {
    /// The name that `--puzzle` takes.
    const NAME: &'static str;
    /// One valid puzzle.
    type Case: Clone + Debug + PartialEq + Send + Sync;
    /// What solving a case gives: `None` if it has no solution.
    type Answer: Clone + Debug + PartialEq + Send + Sync;

    /// Reads every case of a judge file, in any form that `mazebench solve` accepts.
    ///
    /// # Errors
    ///
    /// The first thing wrong with the file, with its position.
    fn parse(file: &[u8]) -> Result<Vec<Self::Case>, ParseError>;

    /// The fastest built-in solver. Keep it for many cases: it reuses its memory.
    fn solver() -> Box<dyn Solver<Self>>;
}

/// A way to solve a puzzle. Scratch space lives in the solver, and each thread has its own.
pub trait Solver<P: Puzzle> {
    /// Any right answer to `case`.
    fn solve(&mut self, case: &P::Case) -> P::Answer;
}

pub(crate) trait Rules:
    Limits + Parse + Validate + Print + Generate + Check + Shrink + Faults + Draw
{
    /// `reference` first and `packed` last.
    const SOLVERS: &'static [BuiltIn<Self>];
}

/// A built-in solver's name, and how to make one.
pub(crate) type BuiltIn<P> = (&'static str, fn(Backend) -> Box<dyn Solver<P>>);

/// The named input files of one folder of `corpus/`.
macro_rules! corpus {
    ($puzzle:literal: $($name:literal),+) => {
        &[$(include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/corpus/", $puzzle, "/", $name, ".in"))),+]
    };
}
pub(crate) use corpus;

pub(crate) trait Limits: Puzzle {
    /// The sides that a contestant's program may assume.
    const JUDGE_SIDES: RangeInclusive<usize>;
    /// The sides that we solve.
    const PRODUCT_SIDES: RangeInclusive<usize>;
    const ALWAYS_SQUARE: bool;
    /// The line that ends a file. A puzzle without one has a single case per file.
    const TERMINATOR: Option<&'static str>;
    /// The statement's sample input, then more of the corpus for the fuzzer to start from.
    const CORPUS: &'static [&'static [u8]];

    fn size(case: &Self::Case) -> Size;
    /// Steps or commands, if there is a solution.
    fn length(answer: &Self::Answer) -> Option<usize>;
}

/// What a parser met where a case may start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Found {
    Case,
    /// The terminator, or the end of the file.
    End,
}

pub(crate) trait Parse: Puzzle {
    /// Lines of a case that come before its line of numbers.
    const LINES_ABOVE_HEADER: usize = 0;

    /// Storage for [`Self::read_case`] to fill; not a valid case.
    fn blank() -> Self::Case;
    /// Evidence that a file which starts with `lines` is of this puzzle, even if it is broken.
    fn resemblance(lines: &[Line]) -> usize;
    /// Whether a case starts at the first of `lines`, judged from at most three of them.
    fn opens_case(lines: &[Line]) -> bool;
    /// Overwrites `case`, so that a stream of cases allocates nothing.
    fn read_case(input: &mut Input, case: &mut Self::Case) -> Result<Found, ParseError>;
}

pub(crate) trait Validate: Puzzle {
    /// Reports where `lines`, which parsed as `case`, leave the judge's format or limits.
    fn validate(case: &Self::Case, lines: &[Line], violations: &mut Violations);
}

pub(crate) trait Print: Puzzle {
    fn write_case(case: &Self::Case, out: &mut Vec<u8>);
    fn write_answer(case: &Self::Case, answer: &Self::Answer, out: &mut Vec<u8>);
}

/// What a family is asked for.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Request {
    /// At least two cells. For an enumeration, the most that it may use.
    pub size: Size,
    /// Which case of an enumeration.
    pub ordinal: u64,
    /// Whether forms that we accept, but a judge would not send, are welcome.
    pub loose: bool,
}

/// The sizes at which a family does its job.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scale {
    /// It enumerates the smallest puzzles.
    Exhaustive,
    Any,
    /// It drives something to an extreme, which takes room.
    Large,
}

pub(crate) struct Family<Case> {
    pub name: &'static str,
    pub description: &'static str,
    pub scale: Scale,
    pub build: fn(&mut Rng, Request) -> Case,
}

pub(crate) trait Generate: Puzzle {
    /// `random` first.
    const FAMILIES: &'static [Family<Self::Case>];
}

/// Why an answer is wrong, in the puzzle's own terms.
#[derive(Clone, Debug, Default)]
pub(crate) struct Flaw {
    pub reason: String,
    /// The part of a walk before it went wrong.
    pub walked: Route,
    /// Where it went wrong.
    pub misstep: Option<Cell>,
    /// The answer is legal and beats the one that it was compared with.
    pub refutes_best: bool,
}

impl Flaw {
    pub fn new(reason: String) -> Box<Self> {
        Box::new(Self { reason, ..Self::default() })
    }

    pub fn on_walk(reason: String, walked: Route, misstep: Option<Cell>) -> Box<Self> {
        Box::new(Self { reason, walked, misstep, refutes_best: false })
    }

    pub fn in_best(reason: String) -> Box<Self> {
        Box::new(Self { reason, refutes_best: true, ..Self::default() })
    }
}

pub(crate) trait Check: Puzzle {
    /// Reads one answer. `next` is the case after this one in the file.
    fn read_answer(
        case: &Self::Case,
        next: Option<&Self::Case>,
        tokens: &mut Tokens,
    ) -> Result<Self::Answer, Box<Flaw>>;
    /// Accepts every right answer. `best` is trusted only for what a replay cannot show.
    fn check(
        case: &Self::Case,
        claimed: &Self::Answer,
        best: &Self::Answer,
    ) -> Result<(), Box<Flaw>>;

    /// Whether a line of words belongs to an answer, and so is no title.
    fn is_answer_phrase(_line: Line) -> bool {
        false
    }
}

/// Builds one simpler variant of a case, if that variant is a puzzle at all.
pub(crate) type Edit<'a, Case> = Box<dyn Fn() -> Option<Case> + Send + Sync + 'a>;

pub(crate) trait Shrink: Puzzle {
    /// Boldest first.
    fn edits(case: &Self::Case) -> Vec<Edit<'_, Self::Case>>;
    /// Orders cases of one area from plain to busy.
    fn clutter(case: &Self::Case) -> usize;
}

/// A deliberately wrong solver.
pub(crate) struct Fault<Slip> {
    pub name: &'static str,
    pub description: &'static str,
    pub slip: Slip,
}

impl<Slip> Fault<Slip> {
    pub const fn new(name: &'static str, slip: Slip, description: &'static str) -> Self {
        Self { name, description, slip }
    }
}

/// How far one case drives a quantity that a program might store or bound.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Gauge {
    pub name: &'static str,
    pub value: usize,
    /// What a strong test set reaches.
    pub limit: usize,
}

impl Gauge {
    pub fn new(name: &'static str, value: usize, limit: usize) -> Self {
        Self { name, value, limit }
    }

    /// For something that a test set either has or lacks.
    pub fn whether(name: &'static str, present: bool) -> Self {
        Self::new(name, present.into(), 1)
    }
}

pub(crate) trait Faults: Puzzle {
    /// One deviation from a right program.
    type Slip: Copy + Send + Sync + 'static;
    const FAULTS: &'static [Fault<Self::Slip>];

    /// What a program with `slip` prints for a file of `cases`.
    fn faulty_output(slip: Self::Slip, cases: &[Self::Case]) -> Vec<u8>;
    /// The same gauges in the same order for every case.
    fn gauges(case: &Self::Case) -> Vec<Gauge>;

    /// Narrower forms of the faults, for a puzzle whose suite has room for few cases.
    fn narrow_slips() -> Vec<Self::Slip> {
        Vec::new()
    }
}

pub(crate) trait Draw: Puzzle {
    /// The case with a right `answer`, or with the walk of a `flaw` in its place.
    fn draw(case: &Self::Case, answer: &Self::Answer, flaw: Option<&Flaw>) -> Scene;
}
