//! Times programs as whole processes on one workload, and checks every output.

use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use xxhash_rust::xxh3::xxh3_128;

use super::budget::Share;
use super::entrants::Entrant;
use super::timings::{MAX_ROUNDS, Measured, Timings};
use crate::config::Setup;
use crate::exec::{Job, Run, Timing};
use crate::grid::rng::Rng;
use crate::jury::Jury;
use crate::jury::{AnswerSource, Answers, Care, Expected, Hearing, Inquiry};
use crate::problem::file::{self, FileLimits, LimitSource};
use crate::problem::{Case, Rejection};
use crate::system::interrupt::{StopToken, unless_cancelled};
use crate::testset::Entry;

/// A program gets at most this many files of a workload.
const MAX_FILES: usize = 16;
/// Passes are sized for this many rounds, or for the second number if a program starts slowly.
const ROUNDS: (u32, u32) = (11, 3);
/// A longer pass than this is no more exact.
const LONG_PASS: Duration = Duration::from_millis(200);
/// Where time allows, a pass takes this many times as long as starting.
const PASS_OVER_START_UP: u32 = 8;
/// From one try to the next, a workload grows by at most this factor.
const MAX_GROWTH: usize = 16;

/// One of the files that programs are timed on.
pub(super) struct TimedFile<'a> {
    pub input: Vec<u8>,
    /// What the programs get, if that is not `input`.
    pub raw: Option<Vec<u8>>,
    pub answer_file: Option<&'a Entry>,
    pub cases: usize,
    /// It is a batch of ours that no judge need send, so passing a limit on it is no fault.
    pub is_batch: bool,
}

pub(super) struct Race<'a> {
    pub setup: &'a Setup<'a>,
    pub jury: &'a Jury,
    pub entrants: Vec<&'a Entrant>,
    pub share: Share,
    /// It goes on for this many rounds even if its share is spent.
    pub least_rounds: usize,
    /// An input that takes no time but that of starting, if that is to be measured in every round.
    pub smallest_input: Option<&'a [u8]>,
    pub rng: Rng,
}

/// One program's runs on the files. They end at the first that is rejected.
type Pass = Vec<Run>;

/// The files of a workload, and each entrant's first pass over them.
pub(super) struct Start<'a> {
    files: Vec<TimedFile<'a>>,
    passes: Vec<Pass>,
}

fn wall_time(pass: &Pass) -> Duration {
    pass.iter().map(|run| run.wall).sum()
}

/// The output that each file should get.
struct Wanted {
    answers: Answers,
    /// The entrant whose output it is, if no reference could give it.
    author: Option<usize>,
}

impl<'a> Race<'a> {
    fn pass(&self, entrant: &Entrant, files: &[TimedFile], batch_time: Duration) -> Result<Pass> {
        let mut pass = Vec::new();
        for file in files {
            let timing = if file.is_batch { Timing::Trial(batch_time) } else { Timing::Fair };
            let input = file.raw.as_ref().unwrap_or(&file.input);
            let run = entrant.program.run(Job::new(
                input,
                timing,
                StopToken::INTERRUPT.or_when(&|| self.share.must_stop()),
            ))?;
            let is_rejected = run.rejection.is_some();
            pass.push(run);
            if is_rejected {
                break;
            }
        }
        Ok(pass)
    }

    pub fn start_on(&self, files: Vec<TimedFile<'a>>) -> Result<Start<'a>> {
        let mut passes = Vec::new();
        for entrant in &self.entrants {
            passes.push(self.pass(entrant, &files, entrant.program.limits.time)?);
        }
        Ok(Start { files, passes })
    }

    /// As few files as the problem allows, so that starting a process counts for little.
    fn in_files(&self, cases: &[Case], most_files: usize) -> Vec<TimedFile<'a>> {
        let problem = &*self.jury.problem;
        let mut limits = problem.file_limits();
        if limits.origin != LimitSource::Statement && problem.framing().holds_many() {
            limits.cells = usize::MAX;
            limits.times_largest = 0;
        }
        if limits.origin == LimitSource::Batching && problem.framing().holds_many() {
            limits = FileLimits::batches(usize::MAX, usize::MAX);
        }
        let timed = |cases: Vec<Case>| TimedFile {
            input: file::write(problem, &cases),
            raw: None,
            answer_file: None,
            cases: cases.len(),
            is_batch: cases.len() > 1 && limits.origin != LimitSource::Statement,
        };
        let mut cases = cases.iter().cloned();
        file::in_files(problem, &mut cases, &limits).take(most_files).map(timed).collect()
    }

    /// How long the slowest program's pass should take.
    fn pass_time(&self, start_up: Duration) -> Duration {
        let each = self.share.left() / self.entrants.len() as u32;
        let usual = (each / ROUNDS.0).min(LONG_PASS);
        usual.max((start_up * PASS_OVER_START_UP).min(each / ROUNDS.1))
    }

    /// Takes more and more of `cases`, until the slowest program has enough to do. If it is to
    /// `repeat` a baseline, it takes them all unless that would come near the time limit.
    pub fn start_sized(&self, cases: &[Case], is_repeat: bool) -> Result<Start<'a>> {
        let start_ups = self.entrants.iter().filter_map(|entrant| entrant.start_up);
        let start_up = start_ups.max().unwrap_or_default();
        let half_the_limit = self.setup.limits.time / 2;
        let (target, most_files) = if is_repeat {
            (half_the_limit, MAX_FILES)
        } else {
            let target = self.pass_time(start_up).min(half_the_limit / 2);
            (target, (target.div_duration_f64(start_up) as usize).clamp(1, MAX_FILES))
        };
        let mut start = self.start_on(self.in_files(&cases[..1], most_files))?;
        loop {
            let count: usize = start.files.iter().map(|file| file.cases).sum();
            let took = start.passes.iter().filter(|pass| !is_rejected(pass)).map(wall_time).max();
            let Some(took) = took else { return Ok(start) };
            let work = took.saturating_sub(start_up).max(took / 20);
            let affordable = count as f64 * target.saturating_sub(start_up).div_duration_f64(work);
            let next = (affordable as usize).min(count * MAX_GROWTH).min(cases.len());
            let files = self.in_files(&cases[..next], most_files);
            let next: usize = files.iter().map(|file| file.cases).sum();
            let is_worthwhile = next >= 2 * count || next > count && is_repeat;
            // A program that has failed would only fail again, and perhaps slowly.
            if !is_worthwhile || start.passes.iter().any(|pass| is_rejected(pass)) {
                return Ok(start);
            }
            let larger = self.start_on(files)?;
            if let Some(entrant) = self.overwhelmed(&larger) {
                self.setup.observer.warn(&format!(
                    "{} passed a limit on a file of many cases, so a smaller file is used; `stress` can tell whether one case is to blame",
                    entrant.name
                ));
                return Ok(start);
            }
            start = larger;
        }
    }

    /// An entrant that passed a limit on a batch.
    fn overwhelmed(&self, start: &Start) -> Option<&Entrant> {
        let is_overwhelmed = |pass: &Pass| {
            let passed_a_limit =
                |run: &Run| run.rejection.as_ref().is_some_and(|found| found.verdict.is_limit());
            pass.iter().zip(&start.files).any(|(run, file)| file.is_batch && passed_a_limit(run))
        };
        Some(self.entrants[start.passes.iter().position(is_overwhelmed)?])
    }

    /// Where the jury has no answer, the first program's output stands in for it.
    fn expected(&self, start: &Start) -> Result<Vec<Wanted>> {
        let author = start.passes.iter().position(|pass| !is_rejected(pass));
        let mut expected: Vec<Wanted> = Vec::new();
        let mut patience = self.share.patience;
        for (index, file) in start.files.iter().enumerate() {
            let started = Instant::now();
            let must_stop = || self.share.must_stop();
            let inquiry = Inquiry {
                patience: Some(patience.max(Duration::from_millis(1))),
                stop: StopToken::INTERRUPT.or_when(&must_stop),
                ..Inquiry::in_full(&file.input, file.answer_file)
            };
            let truth = self.jury.truth(inquiry, self.setup.observer)?;
            patience = patience.saturating_sub(started.elapsed());
            expected.push(match truth {
                Expected::Known(answers) => Wanted { answers, author: None },
                Expected::Failed(why) => bail!("JE: {why}"),
                Expected::Missing(_) => {
                    let output = author.map(|author| start.passes[author][index].output.clone());
                    let answers = Answers::new(output.unwrap_or_default(), AnswerSource::Oracle);
                    Wanted { answers, author }
                }
            });
        }
        Ok(expected)
    }

    fn fault_in(
        &self,
        entrant: &Entrant,
        pass: &mut Pass,
        files: &[TimedFile],
        expected: &[Wanted],
    ) -> Result<Option<Rejection>> {
        if let Some(rejection) = pass.last().and_then(|run| run.rejection.clone()) {
            return Ok(Some(rejection));
        }
        let must_stop = || self.share.must_stop();
        let stop = StopToken::INTERRUPT.or_when(&must_stop);
        for ((run, file), expected) in pass.iter_mut().zip(files).zip(expected) {
            let care = if expected.author.is_some() { Care::Quick } else { Care::Full };
            let hearing = Hearing { program: &entrant.program, input: &file.input, care, stop };
            let mut truth = Expected::Known(expected.answers.clone());
            let Some(rejection) = self.jury.rule(hearing, run, &mut truth)?.rejection() else {
                continue;
            };
            return Ok(Some(match expected.author {
                None => rejection,
                Some(author) => Rejection::judge_error(format!(
                    "it disagrees with {}, and no reference could say which is right: {}",
                    self.entrants[author].name, rejection.reason
                )),
            }));
        }
        Ok(None)
    }

    /// Runs the rounds, of which `start` is the first.
    pub fn finish(mut self, start: Start) -> Result<Measured> {
        let expected = self.expected(&start)?;
        let Start { files, passes } = start;
        let mut measured = Measured::default();
        let mut lanes = Vec::new();
        let mut round_time = Duration::ZERO;
        for (&entrant, mut pass) in self.entrants.iter().zip(passes) {
            let timings = Timings {
                solver: entrant.name.clone(),
                is_program: true,
                cases: files.iter().map(|file| file.cases).sum(),
                is_unchecked: expected.iter().any(|expected| expected.author.is_some()),
                ..Timings::default()
            };
            let mut lane = Lane { entrant, timings, verified: Vec::new(), rejection: None };
            self.record(&mut lane, &mut pass, entrant.start_up, &files, &expected)?;
            round_time += wall_time(&pass);
            lanes.push(lane);
        }
        for round in 1..MAX_ROUNDS {
            if round >= self.least_rounds && self.share.left() < round_time {
                break;
            }
            let started = Instant::now();
            if unless_cancelled(self.round(&mut lanes, &files, &expected))?.is_none() {
                break;
            }
            round_time = started.elapsed();
        }
        for Lane { timings, rejection, .. } in lanes {
            match rejection {
                Some(rejection) => measured.disqualify(&timings.solver, rejection),
                None => measured.timings.push(timings),
            }
        }
        Ok(measured)
    }

    /// The order is new in every round, since a program is slowed by the one before it.
    fn round(
        &mut self,
        lanes: &mut [Lane],
        files: &[TimedFile],
        expected: &[Wanted],
    ) -> Result<()> {
        let mut order: Vec<&mut Lane> =
            lanes.iter_mut().filter(|lane| lane.rejection.is_none()).collect();
        self.rng.shuffle(&mut order);
        for lane in order {
            let entrant = lane.entrant;
            let start_up = match self.smallest_input {
                Some(input) => entrant.time_start_up(
                    input,
                    StopToken::INTERRUPT.or_when(&|| self.share.must_stop()),
                )?,
                None => None,
            };
            // It managed these files in the time limit once, so more than that is only noise.
            let mut pass = self.pass(entrant, files, entrant.program.limits.time * 4)?;
            self.record(lane, &mut pass, start_up.or(entrant.start_up), files, expected)?;
        }
        Ok(())
    }

    fn record(
        &self,
        lane: &mut Lane,
        pass: &mut Pass,
        start_up: Option<Duration>,
        files: &[TimedFile],
        expected: &[Wanted],
    ) -> Result<()> {
        let outputs: Vec<u128> = pass.iter().map(|run| xxh3_128(&run.output)).collect();
        if outputs != lane.verified || is_rejected(pass) {
            lane.rejection = self.fault_in(lane.entrant, pass, files, expected)?;
            lane.verified = outputs;
        }
        let timings = &mut lane.timings;
        timings.nanoseconds.push(timings.per_case(wall_time(pass)));
        timings.cpu_nanoseconds.push(timings.per_case(pass.iter().map(|run| run.cpu).sum()));
        let start_up = start_up.map(|each| timings.per_case(each * files.len() as u32));
        timings.start_up_nanoseconds.extend(start_up);
        timings.memory = timings.memory.max(pass.iter().map(|run| run.memory).max());
        Ok(())
    }
}

/// One entrant's part in a race.
struct Lane<'a> {
    entrant: &'a Entrant,
    timings: Timings,
    /// Hashes of the outputs last checked. A checker may take longer than the program.
    verified: Vec<u128>,
    rejection: Option<Rejection>,
}

fn is_rejected(pass: &[Run]) -> bool {
    pass.iter().any(|run| run.rejection.is_some())
}
