//! A puzzle's solver behind [`AnySolver`].

use std::any::Any;
use std::hint::black_box;
use std::time::{Duration, Instant};

use super::{ReadInto, erased};
use crate::problem::reader::Found;
use crate::problem::solver::{AnySolver, Timer};
use crate::problem::{Case, Flaw, Puzzle, Solver};
use crate::system::watchdog::Heartbeat;
use crate::text::{Input, ParseError, Tokens, quoted};

pub(super) struct TypedSolver<P: Puzzle> {
    solver: Box<dyn Solver<P>>,
    read_into: ReadInto<P::Case>,
    max_side: Option<usize>,
    last_read: Option<P::Case>,
    /// Each with the place of its case in the batch.
    answers: Vec<(usize, P::Answer)>,
}

impl<P: Puzzle> TypedSolver<P> {
    pub fn new(
        solver: Box<dyn Solver<P>>,
        read_into: ReadInto<P::Case>,
        max_side: Option<usize>,
    ) -> Self {
        Self { solver, read_into, max_side, last_read: None, answers: Vec::new() }
    }

    fn answers_of(solver: &dyn AnySolver) -> &[(usize, P::Answer)] {
        let solver: &dyn Any = solver;
        &solver.downcast_ref::<Self>().expect("both solve one puzzle").answers
    }
}

/// A kernel would give a wrong answer to a grid that it has no room for.
fn assert_fits<P: Puzzle>(max_side: Option<usize>, case: &P::Case) {
    if let Some(side) = max_side {
        assert!(P::size(case).longer_side() <= side, "this kernel takes sides of at most {side}");
    }
}

/// Judges `answer` as if a program had printed it. `text` is scratch space.
fn check_as_printed<P: Puzzle>(
    case: &P::Case,
    answer: &P::Answer,
    best: &P::Answer,
    text: &mut Vec<u8>,
) -> Result<(), Box<Flaw>> {
    text.clear();
    P::write_answer(case, answer, text);
    if let Some(checker) = P::CHECKER {
        let claimed = (checker.read)(case, None, &mut Tokens::exact(text))?;
        return (checker.check)(case, &claimed, best);
    }
    let length = text.len();
    P::write_answer(case, best, text);
    let (found, expected) = text.split_at(length);
    if Tokens::exact(found).eq(Tokens::exact(expected)) {
        return Ok(());
    }
    let [found, expected] = [found, expected].map(|text| quoted(text.trim_ascii()));
    Err(Flaw::new(format!("expected {expected}, found {found}")))
}

impl<P: Puzzle> AnySolver for TypedSolver<P> {
    fn read(&mut self, input: &mut Input) -> Result<Found, ParseError> {
        (self.read_into)(input, &mut self.last_read)
    }

    fn last_read(&self) -> Case {
        erased::<P>(self.last_read.clone().expect("a case was read"))
    }

    fn has_read(&self, case: &Case) -> bool {
        self.last_read.as_ref() == Some(case.content())
    }

    fn answer_last(&mut self, out: &mut Vec<u8>) -> Option<usize> {
        let case = self.last_read.as_ref().expect("a case was read");
        assert_fits::<P>(self.max_side, case);
        let answer = self.solver.solve(case);
        P::write_answer(case, &answer, out);
        P::length(&answer)
    }

    fn answer(&mut self, case: &Case, out: &mut Vec<u8>) {
        let case = case.content();
        assert_fits::<P>(self.max_side, case);
        P::write_answer(case, &self.solver.solve(case), out);
    }

    fn solve_batch(&mut self, cases: &[Case], places: &[usize], heartbeat: &Heartbeat) -> Duration {
        let picked: Vec<&P::Case> = places.iter().map(|&place| cases[place].content()).collect();
        self.answers.reserve(places.len());
        let started = Instant::now();
        for (&place, case) in places.iter().zip(picked) {
            if heartbeat.is_abandoned() {
                break;
            }
            heartbeat.reach(place);
            self.answers.push((place, self.solver.solve(case)));
        }
        started.elapsed()
    }

    fn lengths(&self) -> Vec<Option<usize>> {
        self.answers.iter().map(|(_, answer)| P::length(answer)).collect()
    }

    fn write_answers(&self, cases: &[Case], end: usize, out: &mut Vec<u8>) {
        for (place, answer) in self.answers.iter().filter(|(place, _)| *place < end) {
            P::write_answer(cases[*place].content(), answer, out);
        }
    }

    fn first_difference(&self, trusted: &dyn AnySolver) -> Option<usize> {
        let best = Self::answers_of(trusted);
        let differing = self.answers.iter().find(|(place, answer)| *answer != best[*place].1);
        differing.map(|(place, _)| *place)
    }

    fn first_flaw(&self, cases: &[Case], trusted: &dyn AnySolver) -> Option<(usize, Box<Flaw>)> {
        let best = Self::answers_of(trusted);
        let mut text = Vec::new();
        self.answers.iter().find_map(|(place, answer)| {
            let case = cases[*place].content();
            let flaw = check_as_printed::<P>(case, answer, &best[*place].1, &mut text).err()?;
            Some((*place, flaw))
        })
    }

    fn into_timer(self: Box<Self>, cases: &[Case]) -> Timer {
        // Side by side in memory, as a user's own vector of cases would be.
        let cases: Vec<P::Case> =
            cases.iter().map(|case| case.content::<P::Case>().clone()).collect();
        let mut solver = self.solver;
        Box::new(move |heartbeat| {
            let started = Instant::now();
            for (place, case) in cases.iter().enumerate() {
                heartbeat.reach(place);
                black_box(solver.solve(black_box(case)));
            }
            started.elapsed()
        })
    }
}
