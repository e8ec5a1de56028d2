//! `stress --slowest`: looks for the valid input on which a program takes the most CPU time.

mod breeding;
mod climb;
mod stopwatch;

use std::time::{Duration, Instant};

use anyhow::{Result, bail};

use self::breeding::{Breeder, Candidate};
use self::climb::{Climb, Failed, Until};
use self::stopwatch::{Reading, Stopwatch};
use super::search::Search;
use crate::exec::{Job, Run, Timing};
use crate::findings::saved::FailureFolder;
use crate::jury::counterexample::Counterexample;
use crate::jury::subject::ProgramSubject;
use crate::jury::{Care, Hearing, Ruling};
use crate::problem::{Case, file};
use crate::report::{Evidence, SlowestInput, StressedPuzzle};
use crate::runner::campaign::smallest_case;
use crate::system::interrupt::{self, StopToken, unless_cancelled};
use crate::system::observer::Stage;
use crate::text::Name;

/// The shares of the time after which the climb and the play-off end.
const ENDS: (f64, f64) = (0.85, 0.93);
const FINAL_RUNS: usize = 3;
const REFERENCE_PATIENCE: Duration = Duration::from_secs(2);

/// The slowest input, as a judge would send it.
struct Winner {
    candidate: Candidate,
    file: Vec<Case>,
    text: Vec<u8>,
    /// The one of median time among a few in new processes. None if it failed or was interrupted.
    run: Option<Run>,
    expected: Option<Vec<u8>>,
    failure: Option<Box<Counterexample>>,
}

struct Hunt<'a> {
    search: &'a Search<'a>,
    subject: &'a ProgramSubject,
    stopwatch: Stopwatch<'a>,
    deadline: Option<Instant>,
}

pub(super) fn search(
    search: &Search,
    subject: &ProgramSubject,
    time: Option<Duration>,
) -> Result<StressedPuzzle> {
    let Search { setup, request, jury, .. } = search;
    let breeder = Breeder::new(setup, jury, &search.options())?;
    let started = Instant::now();
    let after = |share: f64| time.map(|time| started + time.mul_f64(share));
    let stopwatch = Stopwatch::new(subject, jury);
    let hunt = Hunt { search, subject, stopwatch, deadline: after(1.0) };
    // This shows what starting costs. If it fails, so will much else.
    if let Some(case) = smallest_case(jury, StopToken::INTERRUPT)? {
        stopwatch.examine(&[case], false)?;
    }

    let stage = Stage::of_search(setup.observer, "slowest", request.cases, time);
    let progress = |climb: &Climb| stage.show(climb.tried, &format!("{} inputs", climb.tried));
    let mut climb = Climb::new(&breeder, stopwatch, request.seed);
    unless_cancelled(climb.run(Until { time: after(ENDS.0), inputs: request.cases }, &progress))?;
    unless_cancelled(climb.play_off(Until { time: after(ENDS.1), inputs: None }))?;
    let mut generated_ms = None;
    let winner = match (climb.failure.take(), climb.leaders.first()) {
        (Some(failed), _) => hunt.failed(failed),
        (None, Some(leader)) => hunt.winner(leader.candidate.clone())?,
        (None, None) if interrupt::requested() => return Ok(StressedPuzzle::default()),
        (None, None) => bail!("no valid input of {} could be made in time", jury.problem.name()),
    };
    if let Some(generated) = &climb.slowest_generated
        && winner.candidate.mutations > 0
        && winner.failure.is_none()
    {
        let file = stopwatch.judge_file(&generated.candidate.cases)?;
        let run = hunt.median_run(&file::write(&*jury.problem, &file))?;
        generated_ms = run.as_ref().map(milliseconds);
    }
    drop(stage);
    let seconds = started.elapsed().as_secs_f64();
    Ok(StressedPuzzle { seconds, ..hunt.conclude(winner, generated_ms, climb.tried)? })
}

fn milliseconds(run: &Run) -> f64 {
    run.cpu.as_micros() as f64 / 1e3
}

impl Hunt<'_> {
    fn failed(&self, Failed { candidate, counterexample }: Failed) -> Winner {
        Winner {
            candidate,
            file: counterexample.cases.clone(),
            text: counterexample.input(&*self.search.jury.problem),
            run: None,
            expected: counterexample.expected.clone(),
            failure: Some(counterexample),
        }
    }

    /// A run that is rejected is given at once. None if it is interrupted before the first.
    fn median_run(&self, text: &[u8]) -> Result<Option<Run>> {
        let has_time = || self.deadline.is_none_or(|deadline| Instant::now() < deadline);
        let job = Job::new(text, Timing::Alone, StopToken::INTERRUPT);
        let mut runs: Vec<Run> = Vec::new();
        while (runs.is_empty() || runs.len() < FINAL_RUNS && has_time())
            && let Some(run) = unless_cancelled(self.subject.program.run_afresh(job))?
        {
            if run.rejection.is_some() {
                return Ok(Some(run));
            }
            runs.push(run);
        }
        runs.sort_by_key(|run| run.cpu);
        let middle = runs.len().saturating_sub(1) / 2;
        Ok(runs.into_iter().nth(middle))
    }

    /// Measures it in new processes, and checks the answer if the reference is quick enough.
    fn winner(&self, candidate: Candidate) -> Result<Winner> {
        let jury = &*self.search.jury;
        let file = self.stopwatch.judge_file(&candidate.cases)?;
        let text = file::write(&*jury.problem, &file);
        let run = self.median_run(&text)?;
        let mut winner = Winner { candidate, file, text, run, expected: None, failure: None };
        unless_cancelled(self.check(&mut winner))?;
        Ok(winner)
    }

    fn check(&self, winner: &mut Winner) -> Result<()> {
        let jury = &*self.search.jury;
        let Some(run) = &mut winner.run else { return Ok(()) };
        let stop = StopToken::INTERRUPT;
        let mut truth = jury.ask(&winner.text, Some(REFERENCE_PATIENCE), stop)?;
        let hearing = Hearing {
            program: &self.subject.program,
            input: &winner.text,
            care: Care::Quick,
            stop,
        };
        let is_suspect = matches!(jury.rule(hearing, run, &mut truth)?, Ruling::Failed(_));
        winner.expected = truth.known().map(|answers| answers.text);
        if is_suspect
            && let Reading::Failed(found) =
                self.stopwatch.examine(&winner.file, winner.expected.is_some())?
        {
            winner.failure = Some(found);
        }
        Ok(())
    }

    /// Saves the winner, and shrinks its failure if it has one.
    fn conclude(
        &self,
        winner: Winner,
        generated_ms: Option<f64>,
        tried: u64,
    ) -> Result<StressedPuzzle> {
        let Search { setup, request, jury, .. } = self.search;
        let problem = &*jury.problem;
        let size = winner.file.iter().map(Case::size).max_by_key(|size| size.area());
        let size = size.filter(|size| problem.largest().is_some() && size.area() > 0);
        let mut totals = StressedPuzzle {
            cases: tried,
            most_rows: size.map_or(0, |size| size.rows),
            most_columns: size.map_or(0, |size| size.cols),
            largest: size.map(Into::into),
            ..StressedPuzzle::default()
        };
        let is_slow = |found: &Counterexample| found.rejection.verdict.is_limit();
        if winner.failure.as_deref().is_none_or(is_slow) {
            let run = winner.run.as_ref().filter(|_| winner.failure.is_none());
            let name = format!("slowest-{}-{}", problem.name(), request.seed);
            let mut folder = FailureFolder::create(&request.shrinking.failures, &name);
            folder.save("slowest.in", &winner.text);
            if let Some(expected) = &winner.expected {
                folder.save("slowest.ans", expected);
            }
            let folder = folder.finish(setup.observer);
            let replay = folder.as_ref().zip(request.exec.as_ref()).map(|(folder, exec)| {
                setup.replay_on_file("bench", problem, &folder.join("slowest.in"), exec)
            });
            totals.slowest_ms = run.map(milliseconds);
            totals.slowest_input = Some(SlowestInput {
                cpu_ms: totals.slowest_ms,
                memory_kib: run.map(|run| run.memory >> 10),
                memory_limit_kib: self.subject.program.limits.memory >> 10,
                generated_ms,
                cases: winner.file.len(),
                size: size.map(|size| size.to_string()),
                family: winner.candidate.family.to_owned(),
                mutations: winner.candidate.mutations,
                checked: winner.expected.is_some(),
                input: Evidence::new(&winner.text, &[], &[]).input,
                folder: folder.as_ref().map(Name::spelled).unwrap_or_default(),
                replay: replay.unwrap_or_default(),
            });
        }
        if let Some(found) = winner.failure {
            totals.failure = Some(self.search.failure_to_judge(*found, tried)?);
        }
        Ok(totals)
    }
}
