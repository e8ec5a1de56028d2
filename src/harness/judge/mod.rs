//! `judge`: a verdict for each test, on a program or on the answer files themselves.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anyhow::Result;
use xxhash_rust::xxh3::xxh3_64;

use super::inputs::LoadedInput;
use super::jury::Jury;
use super::observer::Stage;
use super::saved::select_for_judging;
use super::setup::Setup;
use super::truth::{Asking, DOUBLE_CHECK_TIME, Truth, find_truth};
use crate::exec::{Built, Exec, Job, Program, Timing};
use crate::problems::checker::TestText;
use crate::problems::file;
use crate::problems::oracle::Reply;
use crate::puzzle::{Rejection, Verdict};
use crate::report::{Evidence, Judge, JudgedFile};
use crate::system::interrupt::{self, unless_cancelled};
use crate::system::parallel;
use crate::testset::{Naming, Test};
use crate::text::Input;

/// Inputs up to this size are kept in the report when they fail, for a picture.
const MAX_EVIDENCE: usize = 2000;

pub(crate) struct Judged {
    pub report: Judge,
    pub has_unreadable: bool,
}

pub(crate) fn judge(setup: &mut Setup, paths: &[PathBuf], exec: Option<&Exec>) -> Result<Judged> {
    let mut set = setup.find_tests(paths, Naming::Short)?;
    let saved = select_for_judging(setup, &mut set.tests, paths, exec)?;
    let has_answer_files = set.tests.iter().any(|test| test.answer.is_some());
    let may_be_bare = setup.has_own_jury() || exec.is_some() && has_answer_files;
    if may_be_bare && setup.fall_back_to_bare(&set.tests)? && has_answer_files {
        setup
            .observer
            .note("no test is a built-in puzzle, so outputs are judged by the answer files");
    }
    if exec.is_some() {
        setup.adopt_package(&set, paths)?;
    }
    let mut report = Judge { exec: exec.map(Exec::name), files: Vec::new(), unpaired: set.notes };
    let has_unreadable = AtomicBool::new(!set.errors.is_empty());
    let program = match exec.map(|exec| setup.build(exec)).transpose()? {
        None => None,
        Some(Built::Ready(program)) => Some(*program),
        Some(Built::CompileError(said)) => {
            report.files =
                set.tests.iter().map(|test| row(test, Verdict::CompileError, None)).collect();
            report.files[0].reason = Some(said);
            return Ok(Judged { report, has_unreadable: false });
        }
    };

    interrupt::allow_summing_up();
    let setup = &*setup;
    let stage = Stage::of_steps(setup.observer, "judge", set.tests.len());
    let has_failed = AtomicBool::new(false);
    let rows = parallel::map(set.tests.len(), &|index| {
        if interrupt::requested() || has_failed.load(Relaxed) {
            return Ok(None);
        }
        let test = &set.tests[index];
        let judged = match setup.load_input(&test.input) {
            Ok(input) => {
                let is_saved_failure =
                    test.input.source.path().is_some_and(|path| saved.contains(path));
                unless_cancelled(judge_test(setup, test, input, program.as_ref(), is_saved_failure))
            }
            Err(error) => {
                has_unreadable.store(true, Relaxed);
                setup.observer.error(&error);
                let first_line = format!("{error:#}").lines().next().unwrap_or_default().to_owned();
                Ok(Some(row(test, Verdict::JudgeError, Some(format!("bad input: {first_line}")))))
            }
        };
        has_failed.fetch_or(judged.is_err(), Relaxed);
        stage.step();
        judged
    });
    for judged in rows {
        report.files.extend(judged?);
    }
    drop(stage);
    let has_crashed = report.files.iter().any(|file| file.verdict == Verdict::RuntimeError);
    if has_crashed && program.is_some_and(|program| program.could_be_sanitized()) {
        setup.observer.note("--sanitize may show the line on which the program goes wrong");
    }
    Ok(Judged { report, has_unreadable: has_unreadable.into_inner() })
}

fn row(test: &Test, verdict: Verdict, reason: Option<String>) -> JudgedFile {
    JudgedFile {
        name: test.input.label.clone(),
        verdict,
        puzzle: None,
        reason,
        cpu_ms: None,
        memory_kib: None,
        answer_file_missing: test.answer.is_none(),
        evidence: None,
        stderr: String::new(),
        cleaned: false,
        unchecked: false,
        leaks_state: false,
    }
}

fn judge_test(
    setup: &Setup,
    test: &Test,
    loaded: LoadedInput,
    program: Option<&Program>,
    is_saved_failure: bool,
) -> Result<JudgedFile> {
    let jury = setup.jury(&loaded.problem)?.with_validator_flags(&test.validator_flags)?;
    let ruled = |verdict: Verdict, reason: Option<String>| JudgedFile {
        puzzle: Some(jury.problem.name().to_owned()),
        ..row(test, verdict, reason)
    };
    if program.is_none() {
        jury.required_oracle()?;
        if test.answer.is_none() {
            return Ok(ruled(Verdict::JudgeError, Some("its answer file is missing".to_owned())));
        }
    }
    let saved_as = loaded.saved_as;
    let input = match program {
        Some(_) => loaded.into_clean_text()?,
        None => loaded.into_text_for(&jury)?,
    };
    let expected = match find_truth(setup, &jury, &input, test.answer.as_ref(), Asking::IN_FULL)? {
        Truth::Known(expected) => Some(expected),
        // It was saved for a crash or a limit, on an input too large for the reference.
        Truth::Missing(_) if is_saved_failure => None,
        Truth::Unknown(why) | Truth::Missing(why) => {
            return Ok(ruled(Verdict::JudgeError, Some(why)));
        }
    };
    let Some(program) = program else { return Ok(ruled(Verdict::Accepted, None)) };

    let raw = setup.choices.raw.then(|| test.input.source.load_input()).transpose()?;
    let run = program.run(Job::new(
        raw.as_ref().unwrap_or(&input),
        Timing::Fair,
        &interrupt::requested,
    ))?;
    let text = TestText { input: &input, expected: expected.as_deref().unwrap_or_default() };
    let rejection = match expected {
        Some(_) => jury.compare_run(text, &run, program, &interrupt::requested)?,
        None => run.rejection.clone(),
    };
    let mut judged = JudgedFile {
        cpu_ms: Some(run.cpu.as_micros() as f64 / 1e3),
        memory_kib: Some(run.memory >> 10),
        cleaned: raw.is_none() && xxh3_64(&input) != saved_as,
        unchecked: expected.is_none(),
        ..ruled(Verdict::Accepted, None)
    };
    let Some(rejection) = rejection else { return Ok(judged) };
    // An answer file has vouched for the reference already.
    let Rejection { verdict, mut reason, case, .. } = match test.answer {
        Some(_) => jury.confirm(text, rejection, &interrupt::requested)?,
        None => jury.confirm_in_file(text, &run.output, rejection, &interrupt::requested)?,
    };
    if !jury.problem.violations(Input::from_text(&input)).is_empty() {
        reason += " (the input is outside the judge's limits: see `validate`)";
    }
    if let (Verdict::WrongAnswer, Some(case @ 1..), None) = (verdict, case, &raw) {
        judged.leaks_state = passes_alone(&jury, program, &input, case)?;
    }
    let shown = &run.output[..run.output.len().min(4 * MAX_EVIDENCE)];
    let evidence = (input.len() <= MAX_EVIDENCE)
        .then(|| Evidence { case, ..Evidence::new(&input, text.expected, shown) });
    Ok(JudgedFile {
        verdict,
        reason: Some(reason),
        evidence,
        stderr: run.stderr.telling_lines(),
        ..judged
    })
}

/// Whether the program is right on case number `wanted` of `input` in a file of its own.
fn passes_alone(jury: &Jury, program: &Program, input: &[u8], wanted: usize) -> Result<bool> {
    let mut alone = None;
    let mut number = 0;
    jury.problem.read(Input::from_text(input).recording(), &mut |case| {
        if number == wanted {
            alone = Some(file::write_one(&*jury.problem, &case));
        }
        number += 1;
    })?;
    let (Some(input), Some(oracle)) = (alone, &jury.oracle) else { return Ok(false) };
    let Reply::Answered(answers) =
        oracle.answer(&input, Some(DOUBLE_CHECK_TIME), &interrupt::requested)?
    else {
        return Ok(false);
    };
    let run =
        program.run(Job::new(&input, Timing::Trial(program.limits.time), &interrupt::requested))?;
    let test = TestText { input: &input, expected: &answers.text };
    Ok(jury.compare_run(test, &run, program, &interrupt::requested)?.is_none())
}
