//! Measures one workload after another, and remembers what need not be found out twice.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use super::Request;
use super::budget::Share;
use super::entrants::Entrant;
use super::plan::{Source, Task};
use super::programs::{Race, TimedFile};
use super::solvers::Contest;
use super::summary::Heat;
use super::timings::Measured;
use super::workload::Workload;
use crate::config::Setup;
use crate::grid::rng::Rng;
use crate::problem::{Case, Rejection, Verdict, file};
use crate::report::Growth;
use crate::runner::campaign::smallest_case;
use crate::system::interrupt::{Cancelled, StopToken};
use crate::system::watchdog::{Watched, watch};
use crate::testset::TestFiles;
use crate::text::decoded;

/// A workload that seems to have regressed is measured up to this often before it is believed.
const ATTEMPTS: u32 = 3;
/// With a shorter share than this, a workload has fewer cases.
const SHARE_FOR_ALL_CASES: Duration = Duration::from_millis(500);
/// The same for the solvers, among which a reference may be slow.
const SHARE_FOR_ALL_SOLVING: Duration = Duration::from_secs(3);
/// Beside programs, the solvers get one part in so many of the time.
const SOLVERS_PART: u32 = 8;
/// A regression is judged by the fastest of at least so many rounds.
const ROUNDS_AGAINST_A_BASELINE: usize = 3;

pub(super) enum Outcome {
    Measured(Heat),
    /// With the reason.
    Skipped(String),
}

/// The programs that run on one problem.
struct Field {
    entrants: Vec<Entrant>,
    smallest_input: Option<Vec<u8>>,
}

pub(super) struct Session<'a> {
    setup: &'a Setup<'a>,
    request: &'a Request,
    programs: Vec<Entrant>,
    /// By the name of the problem.
    fields: HashMap<String, Field>,
    /// Solvers that are still stuck in a case, and so get no other.
    hung: Vec<String>,
    /// For a program, the fewest cells on which it has run out of time. It gets no more so large.
    too_slow_from: HashMap<String, usize>,
    /// The fewest cells for which the reference was too slow. From there on it gets little time.
    unchecked_from: usize,
}

impl<'a> Session<'a> {
    pub fn new(setup: &'a Setup, request: &'a Request, programs: Vec<Entrant>) -> Self {
        Self {
            setup,
            request,
            programs,
            fields: HashMap::new(),
            hung: Vec::new(),
            too_slow_from: HashMap::new(),
            unchecked_from: usize::MAX,
        }
    }

    pub fn measure(&mut self, task: &Task, share: Share) -> Result<Outcome> {
        if share.must_stop() {
            return Err(Cancelled.into());
        }
        let cases = self.cases(task, share)?;
        if cases.is_empty() && matches!(task.source, Source::Family(_)) {
            return match share.must_stop() {
                true => Err(Cancelled.into()),
                false => Ok(Outcome::Skipped("no valid case of it could be made".to_owned())),
            };
        }
        // A regression needs every attempt, so all must fit before a deadline, with some to spare.
        let must_fit_attempts = self.request.baseline.is_some() && share.deadline.is_some();
        let parts = if must_fit_attempts { ATTEMPTS + 1 } else { 1 };
        let length = share.left() / parts;
        let mut attempt = 1;
        loop {
            let share = Share { end: Instant::now() + length, ..share };
            let mut measured = self.time_solvers(task, &cases, share)?;
            measured.absorb(self.time_programs(task, &cases, share)?);
            let heat = Heat { title: task.title.clone(), measured };
            let has_regressed = heat.rows(self.request).iter().any(|row| row.regressed);
            if attempt == ATTEMPTS || !has_regressed || !heat.measured.disqualified.is_empty() {
                return Ok(Outcome::Measured(heat));
            }
            attempt += 1;
        }
    }

    fn has_solvers(&self, task: &Task) -> bool {
        self.request.has_built_ins && !task.jury.problem.solvers().is_empty()
    }

    /// Those of a user's file are read only for the solvers.
    fn cases(&self, task: &Task, share: Share) -> Result<Vec<Case>> {
        let family = match &task.source {
            Source::Family(family) => *family,
            Source::File(test) if self.has_solvers(task) => {
                let text = decoded(&test.input.source.load_input()?);
                return Ok(file::read_in_order(&*task.jury.problem, &text)?);
            }
            Source::File(_) => return Ok(Vec::new()),
        };
        let workload = Workload {
            jury: &task.jury,
            generator: self.setup.generator.clone(),
            seed: self.request.seed,
            family,
            size: task.title.size,
        };
        let old_count = self.request.old_counts(&task.title).into_iter().max();
        let count = match old_count.flatten() {
            Some(count) => count.min(workload.full_count()),
            None => share.afford(workload.full_count(), SHARE_FOR_ALL_CASES),
        };
        let give_up = Instant::now() + share.patience;
        workload.cases(
            count,
            StopToken::INTERRUPT.or_when(&|| share.must_stop() || Instant::now() >= give_up),
        )
    }

    fn time_solvers(&mut self, task: &Task, cases: &[Case], share: Share) -> Result<Measured> {
        let mut failed = Measured::default();
        if !self.has_solvers(task) {
            return Ok(failed);
        }
        let share = if self.programs.is_empty() { share } else { share.part(SOLVERS_PART) };
        let count = match (&task.source, self.request.old_counts(&task.title)) {
            (Source::File(_), _) => cases.len(),
            (_, [Some(count), _]) => count.min(cases.len()),
            _ => share.afford(cases.len(), SHARE_FOR_ALL_SOLVING),
        };
        let (problem, size) = (&*task.jury.problem, task.title.size);
        let mut solvers = self.setup.chosen_solvers(problem)?;
        solvers.retain(|solver| solver.supports(size) && !self.hung.contains(&solver.label));
        let jury = Arc::clone(&task.jury);
        let mut contest = Contest { jury, cases: cases[..count].into(), size, solvers, share };
        let patience = task.jury.time_per_case.saturating_mul(problem.slowdown_at(size));
        loop {
            let copy = contest.clone();
            match watch(
                patience,
                StopToken::INTERRUPT.or_when(&|| share.must_stop()),
                move |heartbeat| copy.measure(heartbeat),
            )? {
                Watched::Done(measured) => {
                    let mut measured = measured?;
                    measured.absorb(failed);
                    return Ok(measured);
                }
                Watched::Hung(place) => {
                    let reason = format!("it gave no answer in {patience:.1?}");
                    ensure!(
                        place.solver < contest.solvers.len(),
                        "JE: a solver that checks the others hung: {reason}"
                    );
                    let label = contest.solvers.remove(place.solver).label;
                    failed.disqualify(&label, Rejection::new(Verdict::TimeLimit, reason));
                    self.hung.push(label);
                }
            }
        }
    }

    fn field_for(&self, task: &Task, share: Share) -> Result<Field> {
        let must_stop = || share.must_stop();
        let smallest = smallest_case(&task.jury, StopToken::INTERRUPT.or_when(&must_stop))?;
        let smallest_input = smallest.map(|case| file::write_one(&*task.jury.problem, &case));
        let yardstick = match self.has_solvers(task) {
            true => Some(Entrant::yardstick(self.setup, &*task.jury.problem)?),
            false => None,
        };
        let time = share.patience / (5 * self.programs.len() as u32);
        let mut entrants = Vec::new();
        for entrant in self.programs.iter().chain(&yardstick) {
            entrants.push(entrant.with_start_up(
                smallest_input.as_deref(),
                time,
                StopToken::INTERRUPT.or_when(&must_stop),
            )?);
        }
        Ok(Field { entrants, smallest_input })
    }

    fn time_programs(&mut self, task: &Task, cases: &[Case], mut share: Share) -> Result<Measured> {
        if self.programs.is_empty() {
            return Ok(Measured::default());
        }
        if !self.fields.contains_key(&task.title.puzzle) {
            self.fields.insert(task.title.puzzle.clone(), self.field_for(task, share)?);
        }
        let field = &self.fields[&task.title.puzzle];
        let cells = task.title.size.area();
        let is_file = matches!(task.source, Source::File(_));
        let is_in_the_running = |entrant: &&Entrant| {
            is_file || self.too_slow_from.get(&entrant.name).is_none_or(|&from| cells < from)
        };
        let entrants: Vec<&Entrant> = field.entrants.iter().filter(is_in_the_running).collect();
        if entrants.is_empty() {
            return Ok(Measured::default());
        }
        if cells >= self.unchecked_from && !is_file {
            share.patience = share.left() / 4;
        }
        let has_baseline = self.request.baseline.is_some();
        let wants_growth = self.request.sizes.len() >= Growth::MIN_SIZES || has_baseline;
        let race = Race {
            setup: self.setup,
            jury: &task.jury,
            entrants,
            share,
            least_rounds: if has_baseline { ROUNDS_AGAINST_A_BASELINE } else { 1 },
            smallest_input: field.smallest_input.as_deref().filter(|_| wants_growth),
            rng: Rng::new(self.request.seed, "turns", 0),
        };
        let start = match (&task.source, self.request.old_counts(&task.title)) {
            (Source::File(test), _) => race.start_on(vec![self.timed_file(task, test)?])?,
            (_, [_, Some(count)]) => race.start_sized(&cases[..count.min(cases.len())], true)?,
            _ => race.start_sized(cases, false)?,
        };
        let mut measured = race.finish(start)?;
        if !is_file {
            self.learn_from(&mut measured, cells);
        }
        Ok(measured)
    }

    fn learn_from(&mut self, measured: &mut Measured, cells: usize) {
        if measured.timings.iter().any(|timings| timings.is_unchecked) {
            self.unchecked_from = self.unchecked_from.min(cells);
        }
        for failed in &mut measured.disqualified {
            if failed.rejection.verdict == Verdict::TimeLimit {
                self.too_slow_from.insert(failed.solver.clone(), cells);
                failed.rejection.reason += ", and got no other workload so large; see --time-limit";
            }
        }
    }

    fn timed_file<'t>(&self, task: &Task, test: &'t TestFiles) -> Result<TimedFile<'t>> {
        let problem = &*task.jury.problem;
        let bytes = test.input.source.load_input()?;
        let input = file::clean_copy(problem, &decoded(&bytes))?;
        Ok(TimedFile {
            cases: file::count(problem, &input)?.0,
            input,
            raw: self.setup.settings.raw.then_some(bytes),
            answer_file: test.answer.as_ref(),
            is_batch: false,
        })
    }
}
