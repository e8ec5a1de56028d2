//! Runs a problem's catalogue of wrong solvers on cases.

use std::ops::Range;
use std::sync::Arc;

use anyhow::{Context, Result};
use rayon::prelude::*;

use crate::jury::Answers;
use crate::jury::Jury;
use crate::jury::counterexample::Counterexample;
use crate::problem::checker::TestText;
use crate::problem::extremes::Boundary;
use crate::problem::generator::Generator;
use crate::problem::mutants::{FaultId, Mutants};
use crate::problem::{Case, Problem, Rejection, file};
use crate::system::interrupt::StopToken;
use crate::system::ordered;

/// How far to look for a fault before giving up, which the tests show is never needed.
const MAX_SEARCH: u64 = 200_000;

pub(crate) struct Catalogue<'a> {
    pub jury: Jury,
    pub mutants: &'a dyn Mutants,
}

/// The cases of one file, with the right answers.
pub(crate) struct Solved<'a> {
    pub cases: &'a [Case],
    input: Vec<u8>,
    pub answers: Answers,
}

impl<'a> Catalogue<'a> {
    pub fn of(problem: &'a Arc<dyn Problem>) -> Result<Self> {
        let missing = || {
            format!("{} has no catalogue of faults; only the built-in puzzles do", problem.name())
        };
        Ok(Self { jury: Jury::plain(problem), mutants: problem.mutants().with_context(missing)? })
    }

    pub fn solve<'b>(&self, cases: &'b [Case]) -> Solved<'b> {
        let input = file::write(&*self.jury.problem, cases);
        let answers = self.jury.solve(&input).expect("our solver answers what our writer wrote");
        Solved { cases, input, answers }
    }

    /// How `mutant` fails on a file, if it does.
    pub fn expose(&self, mutant: FaultId, file: &Solved) -> Option<Rejection> {
        let output = self.mutants.output(mutant, file.cases);
        if output == file.answers.text {
            return None;
        }
        let test = TestText { input: &file.input, expected: &file.answers.text };
        self.jury.replay(test, &output, false).err()
    }

    pub fn counterexample(&self, mutant: FaultId, cases: &[Case]) -> Option<Counterexample> {
        Some(Counterexample::new(cases, "", self.expose(mutant, &self.solve(cases))?))
    }

    /// The first file from `generator` that exposes `mutant`, as `stress` would send it, with how
    /// many cases were needed.
    pub fn first_exposure(
        &self,
        generator: &dyn Generator,
        mutant: FaultId,
    ) -> Option<(Counterexample, u64)> {
        let limits = self.jury.problem.file_limits();
        let try_block = |block: Range<u64>, _: StopToken| {
            let mut tried = block.start;
            let mut cases = block.map(|index| generator.case(index));
            Ok(file::in_files(&*self.jury.problem, &mut cases, &limits).find_map(|cases| {
                tried += cases.len() as u64;
                Some((self.counterexample(mutant, &cases)?, tried))
            }))
        };
        let blocks = (0..).map(|number| generator.block(number));
        let blocks = blocks.take_while(|block| block.start < MAX_SEARCH);
        ordered::find_first(blocks, StopToken::INTERRUPT, try_block).ok()?
    }

    /// Each gauge at its highest over all `cases`.
    pub fn highest_boundaries(&self, cases: &[Case]) -> Vec<Boundary> {
        const CHUNK: usize = 64;
        let chunks: Vec<&[Case]> = cases.chunks(CHUNK).collect();
        let highest = chunks
            .par_iter()
            .with_max_len(1)
            .map(|chunk| {
                chunk.iter().map(|case| self.mutants.boundaries(case)).reduce(Boundary::highest)
            })
            .collect::<Vec<_>>();
        highest.into_iter().flatten().reduce(Boundary::highest).unwrap_or_default()
    }
}
