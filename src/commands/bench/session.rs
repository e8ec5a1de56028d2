//! Measures one workload after another, and remembers what need not be found out twice.

use std::collections::HashMap;
use std::time::Duration;

use anyhow::Result;

use super::Request;
use super::allotment::Allotment;
use super::plan::{Cases, Task};
use super::programs::TimedProgram;
use super::rounds::Rounds;
use super::solvers::time_solvers;
use super::summary::Measurement;
use super::timed_files::FileMaker;
use super::timings::Measured;
use super::workload::Workload;
use crate::config::Setup;
use crate::grid::rng::Rng;
use crate::problem::{Case, Verdict, file};
use crate::report::Growth;
use crate::runner::shares::bench as shares;
use crate::runner::smallest_case;
use crate::system::budget::Share;
use crate::text::decoded;

/// A workload that seems to have regressed is measured up to this often before it is believed.
const ATTEMPTS: usize = 3;
/// With less time than this, a workload has fewer cases.
const TIME_FOR_ALL_CASES: Duration = Duration::from_millis(500);
/// The same for the solvers, among which a reference may be slow.
const TIME_FOR_ALL_SOLVING: Duration = Duration::from_secs(3);
/// A regression is judged by the fastest of at least so many rounds.
const ROUNDS_AGAINST_A_BASELINE: usize = 3;

pub(super) enum TaskResult {
    Measured(Measurement),
    /// This has the reason.
    Skipped(String),
}

/// The programs that run on one problem.
struct Lineup {
    programs: Vec<TimedProgram>,
    smallest_input: Option<Vec<u8>>,
}

pub(super) struct Session<'a> {
    setup: &'a Setup<'a>,
    request: &'a Request,
    programs: Vec<TimedProgram>,
    /// By the name of the problem.
    lineups: HashMap<String, Lineup>,
    /// Solvers that are still stuck in a case, and so get no other.
    hung: Vec<String>,
    /// For a program, the fewest cells on which it has run out of time. It gets no more so large.
    too_slow_from: HashMap<String, usize>,
    /// The fewest cells for which the reference was too slow. From there on it gets little time.
    unchecked_from: usize,
}

impl<'a> Session<'a> {
    pub fn new(setup: &'a Setup, request: &'a Request, programs: Vec<TimedProgram>) -> Self {
        Self {
            setup,
            request,
            programs,
            lineups: HashMap::new(),
            hung: Vec::new(),
            too_slow_from: HashMap::new(),
            unchecked_from: usize::MAX,
        }
    }

    pub fn measure(&mut self, task: &Task, allotment: Allotment) -> Result<TaskResult> {
        allotment.stop.check()?;
        let cases = self.cases(task, allotment)?;
        if cases.is_empty() && matches!(task.source, Cases::Family(_)) {
            allotment.stop.check()?;
            return Ok(TaskResult::Skipped("no valid case of it could be made".to_owned()));
        }
        // A regression needs every attempt, so all must fit before a deadline, with some to spare.
        let must_fit_attempts = self.request.baseline.is_some() && allotment.is_strict;
        let length =
            Share::one_of(if must_fit_attempts { ATTEMPTS + 1 } else { 1 }).of(allotment.left());
        let mut attempt = 1;
        loop {
            let allotment = Allotment { budget: allotment.budget.another(length), ..allotment };
            let mut measured = self.time_solvers(task, &cases, allotment)?;
            let Some(of_programs) = self.time_programs(task, &cases, allotment)? else {
                return Ok(TaskResult::Skipped("the reference fails on its cases".to_owned()));
            };
            measured.absorb(of_programs);
            let measurement = Measurement { title: task.title.clone(), measured };
            let has_regressed = measurement.rows(self.request).iter().any(|row| row.regressed);
            if attempt == ATTEMPTS
                || !has_regressed
                || !measurement.measured.disqualified.is_empty()
            {
                return Ok(TaskResult::Measured(measurement));
            }
            attempt += 1;
        }
    }

    fn has_solvers(&self, task: &Task) -> bool {
        self.request.has_built_ins && task.jury.problem.own_solver().is_some()
    }

    /// Those of a user's file are read only for the solvers.
    fn cases(&self, task: &Task, allotment: Allotment) -> Result<Vec<Case>> {
        let family = match &task.source {
            Cases::Family(family) => *family,
            Cases::File(test) if self.has_solvers(task) => {
                let text = decoded(&test.input.source.load_input()?);
                return Ok(file::read_in_order(&*task.jury.problem, &text)?);
            }
            Cases::File(_) => return Ok(Vec::new()),
        };
        let workload =
            Workload { jury: &task.jury, seed: self.request.seed, family, size: task.title.size };
        let old_count = self.request.old_counts(&task.title).into_iter().max();
        let count = match old_count.flatten() {
            Some(count) => count.min(workload.full_count()),
            None => allotment.afford(workload.full_count(), TIME_FOR_ALL_CASES),
        };
        workload.cases(count, allotment.stop.within(allotment.once()))
    }

    fn time_solvers(
        &mut self,
        task: &Task,
        cases: &[Case],
        mut allotment: Allotment,
    ) -> Result<Measured> {
        if !self.has_solvers(task) {
            return Ok(Measured::default());
        }
        if !self.programs.is_empty() {
            allotment.budget = allotment.budget.part_of_rest(shares::SOLVERS);
        }
        let count = match (&task.source, self.request.old_counts(&task.title)) {
            (Cases::File(_), _) => cases.len(),
            (_, [Some(count), _]) => count.min(cases.len()),
            _ => allotment.afford(cases.len(), TIME_FOR_ALL_SOLVING),
        };
        let mut solvers = self.setup.chosen_solvers(&*task.jury.problem)?;
        solvers.retain(|solver| {
            solver.supports(task.title.size) && !self.hung.contains(&solver.label)
        });
        let measured = time_solvers(&task.jury, solvers, &cases[..count], allotment)?;
        let hung = measured
            .disqualified
            .iter()
            .filter(|failed| failed.rejection.verdict == Verdict::TimeLimit);
        self.hung.extend(hung.map(|failed| failed.solver.clone()));
        Ok(measured)
    }

    fn lineup_for(&self, task: &Task, allotment: Allotment) -> Result<Lineup> {
        let smallest = smallest_case(&task.jury, allotment.stop)?;
        let smallest_input = smallest.map(|case| file::write_one(&*task.jury.problem, &case));
        let yardstick = self
            .has_solvers(task)
            .then(|| TimedProgram::yardstick(self.setup, &*task.jury.problem))
            .transpose()?;
        let with_start_up = |program: &TimedProgram| {
            let budget =
                allotment.once().part(shares::START_UP).part(Share::one_of(self.programs.len()));
            program.with_start_up(&task.jury, smallest_input.as_deref(), budget, allotment.stop)
        };
        let programs =
            self.programs.iter().chain(&yardstick).map(with_start_up).collect::<Result<_>>()?;
        Ok(Lineup { programs, smallest_input })
    }

    /// Gives None if the reference fails on the cases.
    fn time_programs(
        &mut self,
        task: &Task,
        cases: &[Case],
        mut allotment: Allotment,
    ) -> Result<Option<Measured>> {
        if !self.programs.is_empty() && !self.lineups.contains_key(&task.title.puzzle) {
            self.lineups.insert(task.title.puzzle.clone(), self.lineup_for(task, allotment)?);
        }
        let cells = task.title.size.area();
        let is_file = matches!(task.source, Cases::File(_));
        let is_quick_enough = |program: &&TimedProgram| {
            is_file || self.too_slow_from.get(&program.name).is_none_or(|&from| cells < from)
        };
        let lineup = self.lineups.get(&task.title.puzzle);
        let programs: Vec<&TimedProgram> =
            lineup.iter().flat_map(|lineup| &lineup.programs).filter(is_quick_enough).collect();
        if programs.is_empty() {
            return Ok(Some(Measured::default()));
        }
        if cells >= self.unchecked_from && !is_file {
            allotment.patience = shares::SLOW_REFERENCE.of(allotment.left());
        }
        let has_baseline = self.request.baseline.is_some();
        let wants_growth = self.request.sizes.len() >= Growth::MIN_SIZES || has_baseline;
        let mut rounds = Rounds {
            setup: self.setup,
            jury: &task.jury,
            programs,
            allotment,
            least_rounds: if has_baseline { ROUNDS_AGAINST_A_BASELINE } else { 1 },
            smallest_input: lineup
                .and_then(|lineup| lineup.smallest_input.as_deref())
                .filter(|_| wants_growth),
            rng: Rng::new(self.request.seed, "turns", 0),
            measured: Measured::default(),
        };
        let [_, old_count] = self.request.old_counts(&task.title);
        let mut maker = FileMaker::new(self.setup, &task.jury, cases, allotment);
        maker.cases.truncate(old_count.unwrap_or(usize::MAX));
        let first = match &task.source {
            Cases::File(test) => Some(rounds.start_on(vec![maker.read(test)?])?),
            Cases::Family(_) => rounds.start_sized(&mut maker, old_count.is_some())?,
        };
        let mut measured = first.map(|first| rounds.finish(first)).transpose()?;
        if let Some(measured) = measured.as_mut().filter(|_| !is_file) {
            self.learn_from(measured, cells);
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
        let slow =
            measured.questions.iter().filter(|question| question.verdict == Verdict::TimeLimit);
        self.too_slow_from.extend(slow.map(|question| (question.solver.clone(), cells)));
    }
}
