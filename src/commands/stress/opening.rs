//! The files that come before the seeded campaign, and are in none of its counts: inputs saved by
//! earlier runs, then the samples, then the strongest tests.

use std::sync::Arc;

use anyhow::{Result, bail};

use super::Request;
use super::search::Search;
use crate::config::Setup;
use crate::config::inputs::located;
use crate::config::samples::find_samples;
use crate::findings::saved::{ProblemIdentity, Record, SavedFailure};
use crate::jury::counterexample::Counterexample;
use crate::jury::subject::{BatchResult, Outcome, Watch};
use crate::jury::{AnswerSource, Expected, Inquiry, Jury};
use crate::problem::file::{self, Written};
use crate::problem::generator::Options;
use crate::problem::size_limits::SizeLimits;
use crate::problem::{Case, Problem};
use crate::report::{SlowestRun, StressedPuzzle};
use crate::runner::campaign::{Block, Campaign, Drawing};
use crate::system::interrupt::{StopToken, unless_cancelled};
use crate::system::ordered::{self, Flow, Pipeline, Position, break_if};
use crate::system::watchdog::{self, Heartbeat, Place, Watched};
use crate::testset::{Entry, TestFiles};
use crate::text::{Input, Name, decoded};

/// Any reference can manage so many cells, and numbers of this size.
const TINY_CELLS: usize = 12;
const TINY_MAGNITUDE: u64 = 12;
const TINY_CASES: u64 = 24;
/// Fewer where each takes several runs of a validator.
const COSTLY_TINY_CASES: u64 = 3;

#[derive(Clone)]
pub(super) struct OpeningFile {
    pub cases: Vec<Case>,
    /// Such as "the sample".
    pub title: String,
    pub is_sample: bool,
    /// A sample's, where there is no reference to give it.
    answer: Option<Vec<u8>>,
    /// Present for an input that an earlier run saved.
    pub saved: Option<SavedInput>,
}

#[derive(Clone)]
pub(super) struct SavedInput {
    pub record: Record,
    /// It has no answer, because it was too large for the reference.
    is_unchecked: bool,
}

impl OpeningFile {
    fn new(cases: Vec<Case>, title: &str) -> Self {
        Self { cases, title: title.to_owned(), is_sample: false, answer: None, saved: None }
    }
}

/// The inputs under `--failures` that are of this problem and still valid, the newest first.
pub(super) fn saved_inputs(
    request: &Request,
    jury: &Jury,
    origin: &ProblemIdentity,
) -> Result<Vec<OpeningFile>> {
    let has_slow_oracle = jury.oracle.as_ref().is_some_and(|oracle| oracle.is_program());
    let mut files: Vec<OpeningFile> = Vec::new();
    let own = SavedFailure::all_under(&request.shrinking.failures)
        .filter(|saved| origin.owns(&saved.record.origin));
    for failure in own {
        for path in failure.inputs().iter().filter(|path| path.is_file()) {
            let Ok(bytes) = Entry::named(path).load() else { continue };
            let Ok(cases) = file::read_in_order(&*jury.problem, &decoded(&bytes)) else { continue };
            let is_new = !cases.is_empty() && files.iter().all(|file| file.cases != cases);
            let is_loose = request.loose && !jury.problem.solvers().is_empty();
            if !is_new || !is_loose && !jury.is_valid(&cases, StopToken::INTERRUPT)? {
                continue;
            }
            let is_unchecked = has_slow_oracle && !path.with_extension("ans").is_file();
            let saved = Some(SavedInput { record: failure.record.clone(), is_unchecked });
            files.push(OpeningFile {
                cases,
                title: format!("the saved input {}", path.shown()),
                is_sample: false,
                answer: None,
                saved,
            });
        }
    }
    Ok(files)
}

/// A built-in puzzle's sample, and tests that together expose every fault in its catalogue.
pub(super) fn strongest_tests(problem: &dyn Problem) -> Result<Vec<OpeningFile>> {
    let sample = problem.corpus().first().filter(|_| !problem.solvers().is_empty());
    let tests = problem.mutants().map(|mutants| mutants.strongest_tests()).unwrap_or_default();
    let sample = sample.map(|&text| (text, "the sample"));
    let tests = tests.into_iter().map(|text| (text, "one of the fixed tests that open the run"));
    let read = |(text, title): (&[u8], &str)| {
        Ok(OpeningFile::new(file::read_in_order(problem, text)?, title))
    };
    sample.into_iter().chain(tests).map(read).collect()
}

/// The cases of each sample. A sample that breaks a rule, or a reference that gets one wrong, is
/// an error: nothing that the jury says could then be trusted.
pub(super) fn samples(setup: &Setup, jury: &Jury) -> Result<Vec<OpeningFile>> {
    let problem = &*jury.problem;
    let tests = find_samples(&setup.settings)?;
    let load = |test: &TestFiles| {
        let name = &test.input.name;
        let text = setup.load_input(&test.input)?.into_clean_text()?;
        if let Some(violation) = problem.violations(Input::from_text(&text)).first() {
            bail!("a sample is not valid: {}", located(name, violation));
        }
        let cases = file::read_in_order(problem, &text)?;
        if let Some(why) = jury.objection_to_file(&cases, StopToken::INTERRUPT)? {
            bail!("the sample {name} is not valid: {why}");
        }
        let mut answer = None;
        if test.answer.is_some() {
            match jury.truth(Inquiry::in_full(&text, test.answer.as_ref()), setup.observer)? {
                Expected::Failed(why) => bail!("JE: on the sample {name}, {why}"),
                Expected::Known(known) if known.source == AnswerSource::AnswerFile => {
                    answer = Some(known.text)
                }
                _ => {}
            }
        }
        Ok(OpeningFile {
            is_sample: true,
            answer,
            ..OpeningFile::new(cases, &format!("the sample {name}"))
        })
    };
    ordered::map(&tests, load)
}

/// A plain bug shows on these, before any time goes into measuring a slow reference.
pub(super) fn tiny_files(jury: &Arc<Jury>, seed: u64) -> Result<Vec<OpeningFile>> {
    let size_limits = SizeLimits {
        routine_magnitude: TINY_MAGNITUDE,
        most_magnitude: TINY_MAGNITUDE,
        ..SizeLimits::default()
    };
    let options = Options {
        seed: !seed,
        max_cells: Some(TINY_CELLS),
        size_limits,
        is_costly: true,
        ..Options::default()
    };
    let campaign = Campaign::new(Arc::clone(jury), &options, None)?;
    let limits = jury.problem.file_limits();
    let count = if jury.validity.is_costly() { COSTLY_TINY_CASES } else { TINY_CASES };
    let mut files = Vec::new();
    let blocks = (0..).map(|number| campaign.block(number));
    let draw = |block: Block, stop: StopToken| {
        let mut drawn = Vec::new();
        let _ =
            campaign.for_each_batch(&block, &limits, &mut Drawing::new(stop), &mut |batch| {
                drawn.push(OpeningFile::new(
                    batch.cases,
                    "one of the tiny cases that are tried first",
                ));
                break_if(false)
            })?;
        Ok(drawn)
    };
    let blocks = blocks.take_while(|block| block.indices.end <= count);
    ordered::for_each(blocks, StopToken::INTERRUPT, draw, |drawn| {
        files.extend(drawn);
        break_if(false)
    })?;
    Ok(files)
}

/// What came of some opening files.
#[derive(Default)]
pub(super) struct Opened<'a> {
    pub failure: Option<(&'a OpeningFile, Counterexample)>,
    pub totals: StressedPuzzle,
}

/// Runs `files` up to the first failure.
pub(super) fn run<'a>(
    search: &Search,
    files: impl Iterator<Item = &'a OpeningFile> + Send,
) -> Result<Opened<'a>> {
    let mut opening = Opening { problem: &*search.jury.problem, files, opened: Opened::default() };
    let work = |file: &'a OpeningFile, stop: StopToken| Ok((file, examine(search, file, stop)?));
    unless_cancelled(ordered::drive(&mut opening, StopToken::INTERRUPT, work))?;
    Ok(opening.opened)
}

struct Opening<'a, 'p, Files> {
    problem: &'p dyn Problem,
    files: Files,
    opened: Opened<'a>,
}

impl<'a, Files: Iterator<Item = &'a OpeningFile> + Send> Pipeline for Opening<'a, '_, Files> {
    type Task = &'a OpeningFile;
    type Output = (&'a OpeningFile, BatchResult);

    fn task(&mut self, _: Position) -> Option<Self::Task> {
        self.files.next()
    }

    fn consume(&mut self, (file, result): Self::Output) -> Flow {
        let Opened { failure, totals } = &mut self.opened;
        if let Some((_, counterexample)) = result.failure {
            *failure = Some((file, counterexample));
            return break_if(true);
        }
        let ran = result.outcomes.iter().filter(|outcome| **outcome != Outcome::Discarded).count();
        match file.saved {
            Some(_) => totals.saved_passed += u64::from(ran == file.cases.len()),
            None => totals.opening_cases += ran as u64,
        }
        if let Some(slowest) =
            result.slowest.filter(|slowest| Some(slowest.milliseconds()) > totals.slowest_ms)
        {
            let run = slowest.described(self.problem, &file.cases);
            totals.slowest_ms = Some(slowest.milliseconds());
            totals.slowest = Some(SlowestRun { origin: Some(file.title.clone()), ..run });
        }
        break_if(false)
    }

    fn is_last((_, result): &Self::Output) -> bool {
        result.failure.is_some()
    }
}

fn examine(search: &Search, file: &OpeningFile, stop: StopToken) -> Result<BatchResult> {
    if let Some((program, answer)) = search.program.as_ref().zip(file.answer.as_ref())
        && let (_, Some(found)) = program.try_against(&file.cases, Some(answer), stop)?
    {
        return Ok(BatchResult { failure: Some((0, found)), ..BatchResult::default() });
    }
    let skips_reference =
        file.answer.is_some() || file.saved.as_ref().is_some_and(|saved| saved.is_unchecked);
    let subject = Arc::clone(&search.subject);
    let written = Written::new(&*search.jury.problem, &file.cases);
    let cases = file.cases.clone();
    let examine = move |heartbeat: &Heartbeat, stop: StopToken| {
        let watch = Watch { stop, deadline: None, heartbeat, corpus: None, skips_reference };
        subject.examine(&cases, &written, &watch)
    };
    if search.program.is_some() {
        return examine(&Heartbeat::default(), stop);
    }
    let largest =
        file.cases.iter().map(Case::size).max_by_key(|size| size.area()).unwrap_or_default();
    let patience =
        search.setup.limits.wall_time().saturating_mul(search.jury.problem.slowdown_at(largest));
    match watchdog::watch(patience, stop, move |heartbeat| {
        examine(heartbeat, StopToken::INTERRUPT)
    })? {
        Watched::Done(result) => result,
        Watched::Hung(Place { solver, case, .. }) => {
            let hung =
                Counterexample::hung(&file.cases[case], search.subject.name(solver), patience);
            Ok(BatchResult { failure: Some((case, hung)), ..BatchResult::default() })
        }
    }
}
