//! Times programs as whole processes on one workload, in rounds. The jury evaluates every run.

use std::time::Duration;

use anyhow::Result;

use super::allotment::Allotment;
use super::programs::TimedProgram;
use super::timed_files::{FileMaker, TimedFile};
use super::timings::{MAX_ROUNDS, Measured, Timings};
use crate::config::Setup;
use crate::grid::rng::Rng;
use crate::jury::{Check, Effort, Evaluation, Finding, Jury, Outcome, Test, Unchecked};
use crate::system::interrupt::unless_cancelled;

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

pub(super) struct Rounds<'a> {
    pub setup: &'a Setup<'a>,
    pub jury: &'a Jury,
    pub programs: Vec<&'a TimedProgram>,
    pub allotment: Allotment,
    /// They go on for this many rounds even if the time is spent.
    pub least_rounds: usize,
    /// This input takes no time but that of starting, if that is to be measured in every round.
    pub smallest_input: Option<&'a [u8]>,
    pub rng: Rng,
    /// This has the failures and the questions so far. A program that fails leaves `programs`.
    pub measured: Measured,
}

/// One program's runs on the files.
type Pass = Vec<Evaluation>;

/// The files of a workload, and the first pass over them of each program that has not failed.
pub(super) struct FirstRound<'a> {
    files: Vec<TimedFile>,
    passes: Vec<(&'a TimedProgram, Pass)>,
}

fn wall_time(pass: &Pass) -> Duration {
    pass.iter().map(|run| run.wall).sum()
}

fn is_overfull(run: &Evaluation) -> bool {
    matches!(run.outcome, Outcome::Unchecked(Unchecked::Overfull))
}

impl<'a> Rounds<'a> {
    /// Gives None if the program fails, or ends badly on a file that the jury does not hold against it.
    /// Where no answer is known, the first program of the `first` round stands in for the reference.
    fn pass(&mut self, program: &'a TimedProgram, first: &FirstRound) -> Result<Option<Pass>> {
        let own =
            first.passes.iter().find(|(other, _)| other.name == program.name).map(|(_, pass)| pass);
        let mut pass = Vec::new();
        for (place, file) in first.files.iter().enumerate() {
            let rival = first.passes.iter().find(|(_, pass)| pass[place].ending.is_none());
            let check = match (&file.answers, rival) {
                (Some(answers), _) => Check::Answer(&answers.text, answers.source),
                (None, Some((rival, pass))) => Check::Rival(&rival.name, &pass[place].output),
                (None, None) => Check::EndingAlone,
            };
            let accepted =
                own.map(|pass| &pass[place]).filter(|run| run.is_pass()).map(|run| &run.output[..]);
            let test =
                Test::generated(&file.input, &file.cases, check).as_saved(file.as_saved.as_deref());
            let test = Test { legality: file.legality, accepted, ..test };
            let run =
                self.jury.evaluate(&program.subject, test, Effort::Judge, self.allotment.stop)?;
            let finding = run.outcome.finding();
            finding.inspect(|&found| self.measured.take(&program.name, found.clone()));
            if run.ending.is_some() && !is_overfull(&run)
                || finding.is_some_and(|found| !Finding::may_be_right(found))
            {
                self.programs.retain(|other| other.name != program.name);
                return Ok(None);
            }
            pass.push(run);
        }
        Ok(Some(pass))
    }

    pub fn start_on(&mut self, files: Vec<TimedFile>) -> Result<FirstRound<'a>> {
        let mut first = FirstRound { files, passes: Vec::new() };
        for program in self.programs.clone() {
            let pass = self.pass(program, &first)?;
            first.passes.extend(pass.map(|pass| (program, pass)));
        }
        Ok(first)
    }

    /// Says how long the slowest program's pass should take.
    fn pass_time(&self, start_up: Duration) -> Duration {
        let each = self.allotment.left() / self.programs.len() as u32;
        let usual = (each / ROUNDS.0).min(LONG_PASS);
        usual.max((start_up * PASS_OVER_START_UP).min(each / ROUNDS.1))
    }

    /// Takes more and more cases, until the slowest program has enough to do. To repeat a baseline,
    /// it takes them all unless that would come near the time limit. It gives None if the reference
    /// fails on every case that it is given.
    pub fn start_sized(
        &mut self,
        maker: &mut FileMaker,
        is_repeat: bool,
    ) -> Result<Option<FirstRound<'a>>> {
        let start_up =
            self.programs.iter().filter_map(|program| program.start_up).max().unwrap_or_default();
        let half_the_limit = self.setup.limits.time / 2;
        let (target, most_files) = if is_repeat {
            (half_the_limit, MAX_FILES)
        } else {
            let target = self.pass_time(start_up).min(half_the_limit / 2);
            (target, (target.div_duration_f64(start_up) as usize).clamp(1, MAX_FILES))
        };
        let files = maker.answered(1, most_files)?;
        if files.is_empty() {
            return Ok(None);
        }
        let mut first = self.start_on(files)?;
        while let Some(took) = first.passes.iter().map(|(_, pass)| wall_time(pass)).max() {
            let count: usize = first.files.iter().map(|file| file.case_count).sum();
            let work = took.saturating_sub(start_up).max(took / 20);
            let affordable = count as f64 * target.saturating_sub(start_up).div_duration_f64(work);
            let next = (affordable as usize).min(count * MAX_GROWTH);
            let is_worthwhile = |next: usize| next >= 2 * count || next > count && is_repeat;
            if !is_worthwhile(maker.grouped(next, most_files).iter().map(Vec::len).sum()) {
                break;
            }
            let files = maker.answered(next, most_files)?;
            if !is_worthwhile(files.iter().map(|file| file.case_count).sum()) {
                break;
            }
            let larger = self.start_on(files)?;
            if let Some((program, _)) =
                larger.passes.iter().find(|(_, pass)| pass.iter().any(is_overfull))
            {
                self.setup.observer.warn(&format!(
                    "{} passed a limit on a file of many cases, so a smaller file is used; `stress` can tell whether one case is to blame",
                    program.name
                ));
                break;
            }
            first = larger;
        }
        Ok(Some(first))
    }

    /// Runs the rounds after the `first`.
    pub fn finish(mut self, first: FirstRound<'a>) -> Result<Measured> {
        let mut all: Vec<Timings> = Vec::new();
        let mut round_time = Duration::ZERO;
        for (program, pass) in &first.passes {
            let mut timings = Timings {
                solver: program.name.clone(),
                is_program: true,
                cases: first.files.iter().map(|file| file.case_count).sum(),
                is_unchecked: !pass.iter().all(Evaluation::is_pass),
                ..Timings::default()
            };
            record(&mut timings, pass, program.start_up);
            round_time += wall_time(pass);
            all.push(timings);
        }
        for round in 1..MAX_ROUNDS {
            if round >= self.least_rounds && self.allotment.left() < round_time {
                break;
            }
            let started = self.allotment.budget.another(None);
            if unless_cancelled(self.round(&mut all, &first))?.is_none() {
                break;
            }
            round_time = started.spent();
        }
        all.retain(|timings| self.programs.iter().any(|program| program.name == timings.solver));
        Ok(Measured { timings: all, ..self.measured })
    }

    /// The order is new in every round, since a program is slowed by the one before it.
    fn round(&mut self, all: &mut [Timings], first: &FirstRound) -> Result<()> {
        let mut order = self.programs.clone();
        self.rng.shuffle(&mut order);
        for program in order {
            let start_up = match self.smallest_input {
                Some(input) => program.time_start_up(self.jury, input, self.allotment.stop)?,
                None => None,
            };
            let timings = all.iter_mut().find(|timings| timings.solver == program.name);
            if let Some((timings, pass)) = timings.zip(self.pass(program, first)?) {
                record(timings, &pass, start_up.or(program.start_up));
            }
        }
        Ok(())
    }
}

fn record(timings: &mut Timings, pass: &Pass, start_up: Option<Duration>) {
    timings.nanoseconds.push(timings.per_case(wall_time(pass)));
    timings.cpu_nanoseconds.push(timings.per_case(pass.iter().map(|run| run.cpu).sum()));
    let start_up = start_up.map(|each| timings.per_case(each * pass.len() as u32));
    timings.start_up_nanoseconds.extend(start_up);
    timings.memory = timings.memory.max(pass.iter().map(|run| run.memory).max());
}
