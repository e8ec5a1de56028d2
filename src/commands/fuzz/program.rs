//! `fuzz --exec`: gives a user's program valid files, variants of them, and damaged ones.
//!
//! The search uses short limits and sanitizers that look up no lines, since both are much faster.
//! Only what a full run then repeats is reported.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use anyhow::{Result, ensure};

use super::Request;
use super::report::Reporter;
use super::seeds::ValidFiles;
use super::skip::{Skip, is_left_out};
use super::triage::Triage;
use crate::config::Setup;
use crate::exec::{Built, CrashKind, Exec, Program};
use crate::findings::saved::{CLEAN_FILE, ProblemIdentity, SavedFailure};
use crate::fuzzing::damage::overstretch;
use crate::grid::rng::Rng;
use crate::jury::{Check, Effort, Evaluation, Form, Jury, Outcome, Subject, Test};
use crate::problem::{Case, Problem, file};
use crate::report::{FuzzFinding, FuzzedPuzzle};
use crate::runner::{Collected, Collector, InputFile};
use crate::system::budget::Budget;
use crate::system::interrupt::{self, StopToken, unless_cancelled};
use crate::system::observer::Stage;
use crate::system::ordered::break_if;
use crate::testset::Entry;
use crate::text::{Name, WhitespaceVariant, decoded};

const MAX_FINDINGS: usize = 10;
/// Older findings are left for `--replay`.
const MAX_SAVED_INPUTS: usize = 200;
const DAMAGED_PER_FILE: usize = 12;
/// With no valid file in so many draws, there will be none.
const MAX_MISSES: u64 = 200;

pub(super) fn fuzz(
    setup: &Setup,
    request: &Request,
    exec: &Exec,
    problem: &Arc<dyn Problem>,
    time: Option<Duration>,
) -> Result<FuzzedPuzzle> {
    let jury = setup.jury(problem)?;
    let subject = match setup.build(exec)? {
        Built::Ready(program) => with_sanitizers(setup, request, *program)?,
        Built::CompileError(rejection) => {
            let reason = format!("it does not compile: {}", rejection.reason);
            let finding =
                FuzzFinding { kind: Some("compile".to_owned()), reason, ..Default::default() };
            let totals =
                FuzzedPuzzle { puzzle: problem.name().to_owned(), ..FuzzedPuzzle::default() };
            return Ok(totals.with_findings(vec![finding]));
        }
    };
    let mut triage = Triage::new(&jury, &subject, &request.skipped, request.runs, MAX_FINDINGS);
    let mut totals = FuzzedPuzzle::default();
    if let Some(path) = &request.replay {
        let result = try_file(&mut triage, path)?;
        triage.inputs = u64::from(result != FileResult::Untried);
        triage.refused = u64::from(result == FileResult::Refused);
    } else {
        let files = ValidFiles::new(&jury, request.seed, setup.samples(&jury)?)?;
        interrupt::allow_summing_up();
        unless_cancelled(try_saved(setup, request, &mut triage, &mut totals.saved_passed))?;
        let stage = Stage::of_search(setup.observer, problem.name(), request.runs, time);
        unless_cancelled(search(&mut triage, &files, request.seed, setup.budget(time), &stage))?;
    }
    if triage.bugs.len() >= MAX_FINDINGS {
        setup.observer.note(&format!("the search stopped at {MAX_FINDINGS} findings"));
    }
    if subject.is_erratic() {
        setup.observer.note("the program gave two answers to one file, so other white space was faulted only where a reference rejects its answer");
    }
    subject.program().inspect(|program| setup.note_disagreements(program));
    Ok(Reporter { setup, request }.conclude(triage, totals))
}

/// Says so if the program could have sanitizers and they do not work here.
fn with_sanitizers(setup: &Setup, request: &Request, plain: Program) -> Result<Subject> {
    if !plain.could_be_sanitized() || request.skipped.contains(&Skip::Crash(CrashKind::Sanitizer)) {
        return Ok(plain.into());
    }
    let stage = Stage::open(setup.observer, "building with sanitizers");
    let sanitized = plain.with_sanitizers();
    drop(stage);
    if let Some(sanitized) = sanitized
        && sanitized.without_symbols().can_start_sanitizers()?
    {
        return Ok(Subject::with_sanitizers(plain, sanitized));
    }
    setup.observer.warn(&format!(
        "{} cannot be built or run with sanitizers here, so an overrun shows only if it crashes the program",
        plain.name.shown()
    ));
    Ok(plain.into())
}

fn search(
    triage: &mut Triage,
    files: &ValidFiles,
    seed: u64,
    budget: Budget,
    stage: &Stage,
) -> Result<()> {
    let Triage { jury, subject, skipped, .. } = *triage;
    // The first file is finished whatever the time, so that no pass rests on nothing.
    let has_tried = AtomicBool::new(false);
    let work = |made: Collected, _: StopToken| {
        let budget = if has_tried.load(Relaxed) { budget } else { Budget::UNLIMITED };
        screen_forms(jury, subject, skipped, &made.file, seed, budget)
    };
    let mut fruitless = 0;
    let collector = Collector { most_misses: MAX_MISSES, ..Collector::new(files, jury, u64::MAX) };
    collector.run(work, |screened| {
        let before = triage.inputs;
        screened.into_iter().try_for_each(|each| triage.take(each, budget))?;
        fruitless = if triage.inputs == before { fruitless + 1 } else { 0 };
        has_tried.store(triage.inputs > 0, Relaxed);
        stage.show(triage.inputs, &format!("{} inputs", triage.inputs));
        break_if(
            triage.is_done() || triage.inputs > 0 && budget.is_spent() || fruitless >= MAX_MISSES,
        )
    })?;
    ensure!(
        triage.inputs > 0 || fruitless > 0,
        "no valid file of {} could be made; `mazebench gen` says why",
        jury.problem.name()
    );
    Ok(())
}

/// Makes short runs on a valid file, on its variants, and on some damaged copies of it.
fn screen_forms(
    jury: &Jury,
    subject: &Subject,
    skipped: &[Skip],
    file: &InputFile,
    seed: u64,
    budget: Budget,
) -> Result<Vec<Evaluation>> {
    let is_late = || budget.stop().is_due();
    if is_late() {
        return Ok(Vec::new());
    }
    let screen = |test: Test, time: Duration| {
        jury.evaluate(subject, test, Effort::Screen(time), StopToken::INTERRUPT)
    };
    let input = file::write(&*jury.problem, &file.cases);
    let valid = screen(
        Test::generated(&input, &file.cases, Check::Robustness(None)),
        subject.time_limit(),
    )?;
    if valid.timed_out() || matches!(valid.outcome, Outcome::Discard(_)) {
        return Ok(vec![valid]);
    }
    let time = subject.short_time(valid.wall);
    let mut others = Vec::new();
    for variant in WhitespaceVariant::ALL {
        if valid.is_pass()
            && !is_left_out(Form::Variant(variant), skipped)
            && !is_late()
            && let Some(bytes) = file::variant_of(&*jury.problem, &input, variant)
        {
            let test = Test::generated(&input, &file.cases, Check::Robustness(Some(&valid.output)));
            others.push(screen(test.in_form(Form::Variant(variant), &bytes), time)?);
        }
    }
    let mut rng = Rng::new(seed, "damage", file.indices[0]);
    for _ in
        (0..DAMAGED_PER_FILE).take_while(|_| !is_left_out(Form::Damaged, skipped) && !is_late())
    {
        let mut bytes = input.clone();
        for _ in 0..rng.pick(&[1, 1, 1, 2, 2, 4]) {
            overstretch(&mut rng, &mut bytes);
        }
        others.push(screen(Test::damaged(&bytes), time)?);
    }
    others.insert(0, valid);
    Ok(others)
}

/// Runs the findings that earlier runs saved for this problem, the newest first.
fn try_saved(
    setup: &Setup,
    request: &Request,
    triage: &mut Triage,
    passed: &mut u64,
) -> Result<()> {
    let _stage = Stage::open(setup.observer, "saved findings");
    let identity = ProblemIdentity::of_run(setup, &*triage.jury.problem, request.exec.as_ref());
    let is_own = |saved: &SavedFailure| {
        saved.record.fuzzed.as_ref().is_some_and(|fuzzed| identity.owns(fuzzed))
    };
    for saved in
        SavedFailure::all_under(&request.shrinking.failures).filter(is_own).take(MAX_SAVED_INPUTS)
    {
        if let Some(path) = saved.inputs().iter().find(|path| path.is_file()) {
            *passed += u64::from(matches!(
                try_file(triage, path)?,
                FileResult::Passed | FileResult::Refused
            ));
        }
    }
    Ok(())
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum FileResult {
    Passed,
    Refused,
    Failed,
    /// Its check is turned off, or the jury has discarded it.
    Untried,
}

/// Tries a saved file in full.
fn try_file(triage: &mut Triage, path: &Path) -> Result<FileResult> {
    let Triage { jury, subject, skipped, .. } = *triage;
    let bytes = Entry::named(path).load()?;
    let valid = as_valid(jury, path, &bytes)?;
    let clean = valid
        .as_ref()
        .map(|(_, input, cases)| Test::generated(input, cases, Check::Robustness(None)));
    let test = clean
        .zip(valid.as_ref())
        .map_or(Test::damaged(&bytes), |(clean, (form, ..))| clean.in_form(*form, &bytes));
    if is_left_out(test.form, skipped) {
        return Ok(FileResult::Untried);
    }
    let evaluate = |test: Test| jury.evaluate(subject, test, Effort::Confirm, StopToken::INTERRUPT);
    let mut evaluation = evaluate(test)?;
    // A variant shows nothing if its clean file fails too, and then that is the finding.
    if let (Outcome::Unchecked(_), Some(clean)) = (&evaluation.outcome, clean) {
        evaluation = evaluate(clean)?;
    }
    if evaluation.is_pass() {
        return Ok(if evaluation.ending.is_some() {
            FileResult::Refused
        } else {
            FileResult::Passed
        });
    }
    let added = evaluation.finding().and_then(|found| triage.add(found, Some(path.to_owned())));
    Ok(added.map_or(FileResult::Untried, |_| FileResult::Failed))
}

/// The form of some bytes, with the clean text and the cases of the valid file that they are.
type ValidFile = (Form, Vec<u8>, Vec<Case>);

/// Gives None for a file that is no variant of a valid one, and so is taken as damaged.
fn as_valid(jury: &Jury, path: &Path, bytes: &[u8]) -> Result<Option<ValidFile>> {
    let problem = &*jury.problem;
    // A format with no rules reads anything, so there only the finding's folder can tell.
    let clean = match problem.format().has_rules() {
        true => file::clean_copy(problem, &decoded(bytes)).ok(),
        false => std::fs::read(path.with_file_name(CLEAN_FILE)).ok(),
    };
    let Some(clean) = clean else { return Ok(None) };
    let variant = WhitespaceVariant::ALL
        .into_iter()
        .find(|variant| variant.of(&clean).as_deref() == Some(bytes));
    let form = if clean == bytes { Some(Form::Clean) } else { variant.map(Form::Variant) };
    let Some((form, cases)) = form.zip(file::read_in_order(problem, &clean).ok()) else {
        return Ok(None);
    };
    Ok(jury.is_valid(&cases, StopToken::INTERRUPT)?.then_some((form, clean, cases)))
}
