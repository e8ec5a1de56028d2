//! What a built-in puzzle has beyond the public [`Puzzle`] trait: a parser that reuses memory, a
//! strict validator, vector back ends, pictures and a fault catalogue.

mod catalogue;
pub(crate) mod format;
mod mutation;
mod violations;

use std::marker::PhantomData;
use std::ops::RangeInclusive;
use std::sync::Arc;

use self::catalogue::Catalogue;
use self::format::BuiltInFormat;
use self::mutation::TypedMutation;
use super::coverage::Boundary;
use super::coverage::{Fault, SpecialFile};
use super::reader::Found;
use super::scene::Scene;
use super::solver::{Author, Role};
use super::typed::{Typed, read_each};
use super::{Flaw, Lines, Puzzle, Solver};
use crate::grid::rng::Rng;
use crate::grid::strokes::Stroke;
use crate::simd::Backend;
use crate::text::strict::Violations;
use crate::text::{Input, Line, ParseError};

pub(crate) trait BuiltIn: Parse + Validate + Faults + Draw + Mutate {
    /// The sides that we solve.
    const PRODUCT_SIDES: RangeInclusive<usize>;
    /// More inputs for the fuzzer to start from.
    const CORPUS: &'static [&'static [u8]];
    const SOLVERS: Solvers<Self>;

    /// Whether a line of words belongs to an answer, and so is no title.
    fn is_answer_phrase(_line: Line) -> bool {
        false
    }
}

type Make<P> = fn(Backend) -> Box<dyn Solver<P>>;

pub(crate) struct Solvers<P: Puzzle> {
    pub scalar: Make<P>,
    /// It picks a kernel for each case, or hands the case to `scalar`.
    pub packed: Make<P>,
    pub kernels: &'static [Kernel<P>],
}

/// One bit-packed search, to be run whether or not it suits a case.
pub(crate) struct Kernel<P: Puzzle> {
    pub name: &'static str,
    pub max_side: Option<usize>,
    pub make: Make<P>,
}

/// The named input files of one folder of `corpus/`.
macro_rules! corpus {
    ($puzzle:literal: $($name:literal),+) => {{
        const FILES: &[&[u8]] = &[$(include_bytes!(
            concat!(env!("CARGO_MANIFEST_DIR"), "/corpus/", $puzzle, "/", $name, ".in")
        )),+];
        FILES
    }};
}
pub(crate) use corpus;

pub(crate) trait Parse: Puzzle {
    /// Lines of a case that come before its line of numbers.
    const LINES_ABOVE_HEADER: usize = 0;

    /// Storage for [`Self::read_into`] to fill; not a valid case.
    fn blank() -> Self::Case;
    /// Evidence that a file which starts with `lines` is of this puzzle, even if it is broken.
    fn resemblance(lines: &[Line]) -> usize;
    /// Whether a case starts at the first of `lines`, judged from at most three of them.
    fn opens_case(lines: &[Line]) -> bool;
    /// Overwrites `case`, so that a stream of cases allocates nothing.
    fn read_into(input: &mut Input, case: &mut Self::Case) -> Result<Found, ParseError>;
}

pub(crate) trait Validate: Puzzle {
    /// Reports where `lines`, which parsed as `case`, leave the judge's format or limits.
    fn validate(case: &Self::Case, lines: &[Line], violations: &mut Violations);

    /// The fast path: the bytes and lines of the case that `text` starts with, if it is sure that
    /// the case is valid. `case` and `written` are scratch space.
    fn valid_case(
        _text: &[u8],
        _: Backend,
        _case: &mut Self::Case,
        _written: &mut Vec<u8>,
    ) -> Option<(usize, usize)> {
        None
    }
}

pub(crate) trait Faults: Puzzle {
    /// One deviation from a right program.
    type Deviation: Copy + Send + Sync + 'static;
    const FAULTS: &'static [Fault<Self::Deviation>];

    /// Files from `suite` that together expose every fault, with a line `---` between them.
    const STRONGEST_TESTS: &'static str;

    /// What `deviation` prints for a file of `cases`.
    fn faulty_output(deviation: Self::Deviation, cases: &[&Self::Case]) -> Vec<u8>;
    /// The same gauges in the same order for every case.
    fn boundaries(case: &Self::Case) -> Vec<Boundary>;

    /// Narrower forms of the faults, for a puzzle whose suite has room for few cases.
    fn narrow_deviations() -> Vec<Self::Deviation> {
        Vec::new()
    }

    fn quirks() -> Vec<SpecialFile<Self::Case>> {
        Vec::new()
    }

    fn without_quirks(case: &Self::Case, _place: usize) -> Self::Case {
        case.clone()
    }
}

pub(crate) trait Draw: Puzzle {
    /// The case with a right `answer`, or with the walk of a `flaw` in its place.
    fn draw(case: &Self::Case, answer: &Self::Answer, flaw: Option<&Flaw>) -> Scene;
}

/// What [`Mutation`](super::editing::Mutation) does. A result must parse once it is written.
pub(crate) trait Mutate: Puzzle {
    fn repainted(case: &Self::Case, stroke: &Stroke) -> Self::Case;

    fn nudged(case: &Self::Case, rng: &mut Rng) -> Option<Self::Case>;
}

fn read_into<P: Parse>(input: &mut Input, slot: &mut Option<P::Case>) -> Result<Found, ParseError> {
    P::read_into(input, slot.get_or_insert_with(P::blank))
}

pub(crate) fn read_case<P: Parse>(lines: &mut Lines) -> Result<P::Case, ParseError> {
    let mut case = P::blank();
    match P::read_into(lines.input, &mut case)? {
        Found::Case => Ok(case),
        Found::End => Err(lines.error("expected a case, found the end of the cases")),
    }
}

pub(crate) fn parse<P: BuiltIn>(file: &[u8]) -> Result<Vec<P::Case>, ParseError> {
    let mut cases = Vec::new();
    let format = BuiltInFormat::of::<P>();
    read_each::<P>(&format, read_into::<P>, Input::from_file(file), &mut |case| cases.push(case))?;
    Ok(cases)
}

pub(crate) fn problem<P: BuiltIn>() -> Typed<P> {
    let mut typed = Typed {
        format: Box::new(BuiltInFormat::of::<P>()),
        read_into: read_into::<P>,
        violations: |typed, input| violations::find::<P>(&*typed.format, input),
        resemblance: |_, lines| P::resemblance(lines),
        is_answer_phrase: P::is_answer_phrase,
        product_sides: P::PRODUCT_SIDES,
        corpus: [&[P::SAMPLE], P::CORPUS].concat(),
        draw: Some(P::draw),
        coverage: None,
        mutation: Some(Box::new(TypedMutation::<P>(PhantomData))),
        solvers: Vec::new(),
    };
    typed.coverage = Some(Box::new(Catalogue::<P>::new(typed.blueprint())));
    let mut add = |name: &str, role: Role, max_side: Option<usize>, make: Make<P>| {
        typed.add_solver(name, role, Author::Mazebench, max_side, Arc::new(make));
    };
    add("reference", Role::Reference, None, |_| {
        P::reference().expect("a built-in puzzle has a reference")
    });
    add("scalar", Role::Scalar, None, P::SOLVERS.scalar);
    add("packed", Role::Fastest, None, P::SOLVERS.packed);
    for kernel in P::SOLVERS.kernels {
        add(kernel.name, Role::Kernel, kernel.max_side, kernel.make);
    }
    typed
}
