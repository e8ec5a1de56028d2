//! `fuzz` with no program: damages files, and checks the properties of our own code on them.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

use super::Request;
use super::report::Reporter;
use super::triage::Triage;
use crate::config::Setup;
use crate::fuzzing::damage::mutate;
use crate::fuzzing::properties::SEPARATOR;
use crate::grid::rng::Rng;
use crate::jury::{Effort, Evaluation, Jury, Probe, Subject, Test};
use crate::problem::generation::{Generator, Options};
use crate::problem::{Case, Problem, file};
use crate::report::FuzzedPuzzle;
use crate::runner::{Block, Collected, Collector, DrawContext, InputFile, Source};
use crate::system::interrupt::{self, StopToken, unless_cancelled};
use crate::system::observer::Stage;
use crate::system::ordered::{Flow, break_if};
use crate::testset::Entry;
use crate::text::decoded;

const INPUTS_PER_BLOCK: u64 = 16;

/// The `probe` is a parameter so that a test can plant a fault.
pub(crate) fn fuzz(
    setup: &Setup,
    request: &Request,
    problem: &Arc<dyn Problem>,
    probe: Probe,
    time: Option<Duration>,
) -> Result<FuzzedPuzzle> {
    interrupt::allow_summing_up();
    let (jury, subject) = (Jury::plain(problem), Subject::Parser(probe));
    let evaluate = |bytes: &[u8]| -> Result<Evaluation> {
        jury.evaluate(&subject, Test::damaged(bytes), Effort::Confirm, StopToken::INTERRUPT)
    };
    let mut triage = Triage::new(&jury, &subject, &[], request.runs, 1);
    let mut totals = FuzzedPuzzle::default();
    let budget = setup.budget(time);
    if let Some(path) = &request.replay {
        triage.take(evaluate(&Entry::named(path).load()?)?, budget)?;
        triage.bugs.iter_mut().for_each(|bug| bug.saved_as = Some(path.clone()));
    } else {
        let stage = Stage::of_search(setup.observer, problem.name(), request.runs, time);
        let source = DamagedFiles::new(&jury, request.seed)?;
        let work = |made: Collected, _: StopToken| evaluate(made.file.cases[0].bytes());
        unless_cancelled(Collector::new(&source, &jury, u64::MAX).run(work, |evaluation| {
            if evaluation.ending.is_some() {
                let kind = String::from_utf8_lossy(&evaluation.output).into_owned();
                *totals.error_kinds.entry(kind).or_default() += 1;
            }
            triage.take(evaluation, budget)?;
            if triage.inputs.is_multiple_of(INPUTS_PER_BLOCK) {
                stage.show(triage.inputs, &format!("{} inputs", triage.inputs));
            }
            break_if(triage.is_done() || budget.is_spent())
        }))?;
    }
    for bug in &mut triage.bugs {
        // Cuts garble UTF-16, so plain text is the better start if it will do.
        let plain = evaluate(&decoded(bug.finding.bytes()))?.finding();
        bug.shortest = plain.filter(|found| found.fails_like(&bug.finding));
    }
    Ok(Reporter { setup, request }.conclude(triage, totals))
}

/// Gives files of a problem with some bytes, tokens or lines changed. Each is one case of bytes.
struct DamagedFiles<'a> {
    jury: &'a Jury,
    seed: u64,
    small: Box<dyn Generator>,
    /// This makes cases that are wider than a word.
    wide: Box<dyn Generator>,
}

impl<'a> DamagedFiles<'a> {
    fn new(jury: &'a Jury, seed: u64) -> Result<Self> {
        let generator = |side: usize| {
            jury.problem.own_generator(&Options {
                seed,
                max_side: Some(side),
                loose: true,
                ..Options::default()
            })
        };
        let wide = generator(70)?;
        // Some problems have no case so small.
        let small = generator(5).or_else(|_| generator(70))?;
        Ok(Self { jury, seed, small, wide })
    }

    fn valid_file(&self, rng: &mut Rng) -> Result<Vec<u8>> {
        let problem = &*self.jury.problem;
        if rng.percent(25) && !problem.corpus().is_empty() {
            return Ok(rng.pick(problem.corpus()).to_vec());
        }
        let generator = if rng.percent(15) { &self.wide } else { &self.small };
        let count = rng.within(1..=problem.file_limits().cases.min(5));
        let cases: Result<Vec<Case>> =
            (0..count).map(|_| generator.try_attempt(rng.bits() >> 32, 0, None)).collect();
        Ok(file::write(problem, &cases?))
    }

    fn file_at(&self, index: u64) -> Result<Vec<u8>> {
        let mut rng = Rng::new(self.seed, "fuzz", index);
        let mut text = self.valid_file(&mut rng)?;
        let mut kept = Vec::new();
        if rng.percent(25) {
            // Damage the answer and leave the puzzle sound, or the checker would seldom be reached.
            let answer = self.jury.solve(&text).map(|answers| answers.text).unwrap_or_default();
            kept = std::mem::replace(&mut text, answer);
            kept.push(SEPARATOR);
        }
        for _ in 0..rng.pick(&[1, 1, 1, 2, 2, 4]) {
            mutate(&mut rng, &mut text);
        }
        Ok([kept, text].concat())
    }
}

impl Source for DamagedFiles<'_> {
    fn block(&self, number: u64) -> Option<Block> {
        Block::of_length(number, INPUTS_PER_BLOCK)
    }

    fn draw(
        &self,
        block: &Block,
        _: &mut DrawContext,
        each: &mut dyn FnMut(InputFile) -> Flow,
    ) -> Flow {
        for index in block.indices.clone() {
            if each(InputFile::at(index, vec![Case::of_bytes(self.file_at(index)?)]))?.is_break() {
                return break_if(true);
            }
        }
        break_if(false)
    }
}
