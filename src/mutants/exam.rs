//! Inputs that are answered once, and then put to many mutants under a short time limit.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::config::Setup;
use crate::exec::{Job, Program, Run, Timing};
use crate::jury::counterexample::Counterexample;
use crate::jury::subject::{BatchResult, Outcome, Subject, Watch};
use crate::jury::{AnswerSource, Answers, Care, Expected, Hearing, Jury, Ruling};
use crate::problem::file::{FileLimits, Written};
use crate::problem::generator::Options;
use crate::problem::size_limits::{SMALL_CELLS, SizeLimits};
use crate::problem::steering::{Corpus, Signature, is_worth_keeping};
use crate::problem::{Case, Rejection, Verdict};
use crate::runner::campaign::Campaign;
use crate::runner::sweep::{self, Plan};
use crate::system::interrupt::StopToken;
use crate::system::spool::{Kept, Spool};

/// A mutant gets this long, and this many times as long as its original took.
const LEAST_TIME: Duration = Duration::from_millis(60);
const SLOWDOWN: u32 = 6;
const COLD_EXAMS: usize = 3;
/// On an input of up to this size, a rough build is about as quick as any.
const SMALL_BYTES: usize = 8 << 10;

#[derive(Clone)]
pub(crate) struct Exam {
    pub input: Kept,
    /// None if it is only for crashes and limits.
    pub expected: Option<Kept>,
    pub bytes: usize,
    /// The CPU time of the original.
    pub usual_time: Duration,
}

impl Exam {
    pub fn is_small(&self) -> bool {
        self.bytes <= SMALL_BYTES
    }

    pub fn time_allowed(&self) -> Duration {
        LEAST_TIME + SLOWDOWN * self.usual_time
    }

    /// Runs the program once, with this much `time`. Gives its CPU time, and how it failed.
    pub fn put_to(
        &self,
        program: &Program,
        jury: &Jury,
        time: Duration,
        stop: StopToken,
    ) -> Result<(Duration, Option<Rejection>)> {
        self.put(program, Program::run, jury, time, stop)
    }

    fn put(
        &self,
        program: &Program,
        start: fn(&Program, Job) -> Result<Run>,
        jury: &Jury,
        time: Duration,
        stop: StopToken,
    ) -> Result<(Duration, Option<Rejection>)> {
        let input = self.input.load()?;
        let mut run =
            start(program, Job::new(&input, Timing::Trial(time.min(program.limits.time)), stop))?;
        let mut truth = match &self.expected {
            Some(text) => {
                Expected::Known(Answers::new(text.load()?.into_owned(), AnswerSource::Oracle))
            }
            None => Expected::unasked(),
        };
        let hearing = Hearing { program, input: &input, care: Care::Quick, stop };
        let rejection = match jury.rule(hearing, &mut run, &mut truth)? {
            Ruling::Failed(rejection) if rejection.verdict != Verdict::JudgeError => {
                Some(rejection)
            }
            // A jury that doubts the input takes a time-out for no failure.
            _ => run.rejection.take(),
        };
        Ok((run.cpu, rejection))
    }
}

/// The place of the first exam that the program fails.
pub(crate) fn first_failed<'a>(
    program: &Program,
    exams: impl IntoIterator<Item = &'a Exam>,
    jury: &Jury,
    stop: StopToken,
) -> Result<Option<usize>> {
    for (place, exam) in exams.into_iter().enumerate() {
        // Most mutants fail at once, and would not repay a warm start.
        let start = if place < COLD_EXAMS { Program::run_afresh } else { Program::run };
        if exam.put(program, start, jury, exam.time_allowed(), stop)?.1.is_some() {
            return Ok(Some(place));
        }
    }
    Ok(None)
}

/// Which exams are drawn.
#[derive(Clone, Copy)]
pub(crate) struct Scale {
    pub files: u64,
    pub size_limits: SizeLimits,
    /// Whether cases may be as large as the reference can manage.
    pub has_large: bool,
    pub deadline: Instant,
}

/// The first files of a campaign that is steered from the `samples`, the shortest first.
pub(crate) fn draw_exams(
    setup: &Setup,
    jury: &Arc<Jury>,
    seed: u64,
    scale: Scale,
    samples: &[Case],
    spool: &Arc<Spool>,
) -> Result<Vec<Exam>> {
    let Scale { files, mut size_limits, has_large, deadline } = scale;
    if !has_large {
        size_limits.most_cells = size_limits.routine_cells.min(SMALL_CELLS);
        size_limits.most_magnitude = size_limits.routine_magnitude.min(SMALL_CELLS as u64);
    }
    let options = Options {
        seed,
        size_limits,
        max_cells: Some(size_limits.most_cells),
        ..Options::default()
    };
    let campaign = Campaign::new(Arc::clone(jury), &options, setup.generator.clone())?;
    let plan = Plan {
        cases: Some(campaign.block(files).indices.start),
        deadline: Some(deadline),
        shard: None,
        patience: setup.limits.wall_time(),
        workers: setup.choices.jobs,
    };
    let setter = Arc::new(Setter {
        jury: Arc::clone(jury),
        spool: Arc::clone(spool),
        exams: Mutex::default(),
    });
    sweep::run(Arc::new(campaign), setter.clone(), plan, Corpus::new(samples), &|_| {})?;
    let mut exams =
        std::mem::take(&mut *setter.exams.lock().unwrap_or_else(PoisonError::into_inner));
    exams.sort_by_key(|(hash, exam)| (exam.bytes, *hash));
    exams.dedup_by_key(|(hash, _)| *hash);
    Ok(exams.into_iter().map(|(_, exam)| exam).collect())
}

/// A subject that never fails: it keeps each file with the reference's answer.
struct Setter {
    jury: Arc<Jury>,
    spool: Arc<Spool>,
    /// With a hash of the input.
    exams: Mutex<Vec<(u64, Exam)>>,
}

impl Subject for Setter {
    fn name(&self, _: usize) -> &str {
        "the reference"
    }

    fn batch_limits(&self) -> FileLimits {
        self.jury.problem.file_limits()
    }

    fn examine(&self, cases: &[Case], written: &Written, watch: &Watch) -> Result<BatchResult> {
        let input = self.jury.problem.framing().frame(cases.len(), written.text(0..cases.len()));
        let is_late = || watch.is_late();
        let mut result = BatchResult {
            outcomes: vec![Outcome::Unchecked; cases.len()],
            ..BatchResult::default()
        };
        let Some(answers) = self.jury.ask(&input, None, watch.stop.or_when(&is_late))?.known()
        else {
            return Ok(result);
        };
        result.outcomes.fill(Outcome::Checked { length: None });
        let answered =
            Signature::of_each(&answers.text, cases.len()).into_iter().zip(cases.iter().cloned());
        result.kept.extend(answered.filter(|(_, case)| is_worth_keeping(case)));
        let hash = xxhash_rust::xxh3::xxh3_64(&input);
        let exam = Exam {
            bytes: input.len(),
            input: self.spool.keep(input)?,
            expected: Some(self.spool.keep(answers.text)?),
            usual_time: answers.cpu,
        };
        self.exams.lock().unwrap_or_else(PoisonError::into_inner).push((hash, exam));
        Ok(result)
    }

    fn retry(
        &self,
        _: &[Case],
        _: &Counterexample,
        _: Care,
        _: StopToken,
    ) -> Result<Option<Counterexample>> {
        Ok(None)
    }
}
