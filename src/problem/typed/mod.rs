//! Makes a [`Problem`] of a [`Puzzle`]. This folder is all the code that is compiled once for
//! each puzzle, so it does little but convert.

mod checker;
mod solver;
pub(super) mod user;

use std::ops::RangeInclusive;
use std::sync::Arc;

use anyhow::Result;

use self::solver::TypedSolver;
use super::answering::{AnswerChecker, Answering, Picture, TestText};
use super::coverage::Coverage;
use super::editing::{Editing, Mutation};
use super::file::FileLimits;
use super::generation::{FamilyInfo, Generation, Generator, Options};
use super::mix::{Blueprint, Mix};
use super::reader::{Format, Found, Reader};
use super::scene::Scene;
use super::solver::{Author, Role, SolverEntry};
use super::{Case, Family, Flaw, Problem, Puzzle, Solver, Warnings};
use crate::grid::edits::Edit;
use crate::grid::geometry::Size;
use crate::simd::Backend;
use crate::text::{Input, Line, ParseError};

pub(crate) type MakeSolver<P> = Arc<dyn Fn(Backend) -> Box<dyn Solver<P>> + Send + Sync>;

/// Reads one case. If the slot holds a case already, its memory may be reused.
pub(super) type ReadInto<Case> = fn(&mut Input, &mut Option<Case>) -> Result<Found, ParseError>;

/// The case with a right answer, or with the walk of a flaw in its place.
type Draw<Case, Answer> = fn(&Case, &Answer, Option<&Flaw>) -> Scene;

/// A puzzle, with what the public trait leaves out.
pub(crate) struct Typed<P: Puzzle> {
    pub format: Box<dyn Format>,
    pub read_into: ReadInto<P::Case>,
    pub violations: fn(&Self, Input) -> Vec<ParseError>,
    pub resemblance: fn(&Self, &[Line]) -> usize,
    pub is_answer_phrase: fn(Line) -> bool,
    pub product_sides: RangeInclusive<usize>,
    pub corpus: Vec<&'static [u8]>,
    pub draw: Option<Draw<P::Case, P::Answer>>,
    pub coverage: Option<Box<dyn Coverage>>,
    pub mutation: Option<Box<dyn Mutation>>,
    pub solvers: Vec<SolverEntry>,
}

pub(super) fn erased<P: Puzzle>(case: P::Case) -> Case {
    Case::new(P::size(&case), case)
}

/// Hands each case of a file to `each`.
pub(super) fn read_each<P: Puzzle>(
    format: &dyn Format,
    read_into: ReadInto<P::Case>,
    input: Input,
    each: &mut dyn FnMut(P::Case),
) -> Result<Warnings, ParseError> {
    let mut reader = Reader::new(format, input);
    let mut slot = None;
    while reader.next(&mut |input| read_into(input, &mut slot))? {
        each(slot.take().expect("a case was read"));
    }
    Ok(reader.warnings)
}

impl<P: Puzzle> Typed<P> {
    pub fn add_solver(
        &mut self,
        name: &str,
        role: Role,
        author: Author,
        max_side: Option<usize>,
        make: MakeSolver<P>,
    ) {
        let namesakes = self.solvers.iter().filter(|solver| solver.name == name).count();
        let label = match namesakes {
            0 => name.to_owned(),
            _ => format!("{name} ({})", namesakes + 1),
        };
        let read_into = self.read_into;
        self.solvers.push(SolverEntry {
            name: name.to_owned(),
            label,
            role,
            author,
            max_side,
            make: Arc::new(move |backend| {
                Box::new(TypedSolver::new(make(backend), read_into, max_side))
            }),
        });
    }

    pub(super) fn blueprint(&self) -> Blueprint {
        Blueprint {
            name: P::NAME,
            families: Generation::families(self),
            build: |family, rng, request| erased::<P>((P::FAMILIES[family].build)(rng, request)),
            judge_sides: P::JUDGE_SIDES,
            product_sides: self.product_sides.clone(),
            is_square: P::ALWAYS_SQUARE,
            holds_many: P::FRAMING.holds_many(),
        }
    }
}

impl<P: Puzzle> Problem for Typed<P> {
    fn name(&self) -> &str {
        P::NAME
    }

    fn format(&self) -> &dyn Format {
        &*self.format
    }

    fn resemblance(&self, lines: &[Line]) -> Option<usize> {
        Some((self.resemblance)(self, lines))
    }

    fn read(&self, input: Input, each: &mut dyn FnMut(Case)) -> Result<Warnings, ParseError> {
        read_each::<P>(self.format(), self.read_into, input, &mut |case| each(erased::<P>(case)))
    }

    fn write_case(&self, case: &Case, out: &mut Vec<u8>) {
        P::write_case(case.content(), out);
    }

    fn violations(&self, input: Input) -> Vec<ParseError> {
        (self.violations)(self, input)
    }

    fn file_limits(&self) -> FileLimits {
        if P::FRAMING.holds_many() { FileLimits::USUAL } else { FileLimits::ONE_CASE }
    }

    fn generation(&self) -> Option<&dyn Generation> {
        Some(self)
    }

    fn editing(&self) -> Option<&dyn Editing> {
        Some(self)
    }

    fn answering(&self) -> Option<&dyn Answering> {
        Some(self)
    }

    fn coverage(&self) -> Option<&dyn Coverage> {
        self.coverage.as_deref()
    }
}

impl<P: Puzzle> Generation for Typed<P> {
    fn corpus(&self) -> &[&'static [u8]] {
        &self.corpus
    }

    fn largest(&self) -> Size {
        Size::square(*P::JUDGE_SIDES.end())
    }

    fn families(&self) -> Vec<FamilyInfo> {
        let info = |&Family { name, description, scale, .. }: &Family<P::Case>| FamilyInfo {
            name,
            description,
            scale,
        };
        P::FAMILIES.iter().map(info).collect()
    }

    fn check_size(&self, size: Size) -> Result<()> {
        self.blueprint().check_size(size)
    }

    fn generator(&self, options: &Options) -> Result<Box<dyn Generator>> {
        Ok(Box::new(Mix::new(&self.blueprint(), options)?))
    }
}

impl<P: Puzzle> Editing for Typed<P> {
    fn smaller_variant(&self, stuck: &Case, index: u64) -> Option<Case> {
        const SIDE: usize = 3;
        let options = Options { max_side: Some(SIDE), ..Options::default() };
        let tiny = self.generator(&options).ok().filter(|_| stuck.cells() > SIDE * SIDE)?;
        Some(tiny.case(index))
    }

    fn edits<'a>(&'a self, case: &'a Case) -> Vec<Edit<'a, Case>> {
        let erase = |edit: Edit<'a, P::Case>| -> Edit<'a, Case> {
            Box::new(move || edit().map(erased::<P>))
        };
        P::edits(case.content()).into_iter().map(erase).collect()
    }

    fn mutation(&self) -> Option<&dyn Mutation> {
        self.mutation.as_deref()
    }

    fn complexity(&self, case: &Case) -> usize {
        P::clutter(case.content())
    }
}

impl<P: Puzzle> Answering for Typed<P> {
    fn checker(&self) -> Option<&dyn AnswerChecker> {
        P::CHECKER.is_some().then_some(self)
    }

    fn draw(&self, test: TestText, index: usize, output: Option<&[u8]>) -> Option<Picture> {
        self.draw_case(test, index, output)
    }

    fn solvers(&self) -> &[SolverEntry] {
        &self.solvers
    }
}
