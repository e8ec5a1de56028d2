//! `judge`: a verdict for each test, on a program or on the answer files themselves.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use anyhow::Result;

use super::inputs::LoadedInput;
use super::jury::{AnswerFile, Jury, answer_text};
use super::observer::Stage;
use super::setup::Setup;
use crate::exec::{Built, Job, Program, Timing};
use crate::problems::checker::TestText;

use crate::problems::oracle::Reply;
use crate::puzzle::{Rejection, Verdict};
use crate::report::{Evidence, Judge, JudgedFile};
use crate::system::interrupt::{self, unless_cancelled};
use crate::system::parallel;
use crate::testset::{Entry, Naming, Test};
use crate::text::Input;

/// Inputs up to this size are kept in the report when they fail, for a picture.
const MAX_EVIDENCE: usize = 2000;
/// A reference that only double-checks an answer file is not waited for longer.
const DOUBLE_CHECK_TIME: Duration = Duration::from_secs(2);

pub(crate) struct Judged {
    pub report: Judge,
    pub has_unreadable: bool,
}

pub(crate) fn judge(setup: &mut Setup, paths: &[PathBuf], exec: Option<&str>) -> Result<Judged> {
    let mut set = setup.find_tests(paths, Naming::Short)?;
    let has_answer_files = set.tests.iter().any(|test| test.answer.is_some());
    if setup.has_own_jury() || exec.is_some() && has_answer_files {
        let mut inputs = set.tests.iter_mut().map(|test| &mut test.input);
        if setup.fall_back_to_bare(&mut inputs)? && has_answer_files {
            setup
                .observer
                .note("no test is a built-in puzzle, so outputs are judged by the answer files");
        }
    }
    let mut report =
        Judge { exec: exec.map(str::to_owned), files: Vec::new(), unpaired: set.notes };
    let has_unreadable = AtomicBool::new(!set.errors.is_empty());
    let program = match exec.map(|exec| setup.build(exec)).transpose()? {
        None => None,
        Some(Built::Ready(program)) => Some(program),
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
            Ok(input) => unless_cancelled(judge_test(setup, test, input, program.as_ref())),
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
    Ok(Judged { report, has_unreadable: has_unreadable.into_inner() })
}

fn row(test: &Test, verdict: Verdict, reason: Option<String>) -> JudgedFile {
    JudgedFile {
        name: test.input.name.clone(),
        verdict,
        puzzle: None,
        reason,
        cpu_ms: None,
        memory_kib: None,
        answer_file_missing: test.answer.is_none(),
        evidence: None,
    }
}

/// The right answer to a test.
pub(super) enum Truth {
    Known(Vec<u8>),
    /// The jury's fault, with this reason.
    Unknown(String),
}

/// Takes the oracle's answer if there is one, and checks the answer file against it. The answer
/// file alone serves where there is no oracle, or the input is too large for the reference.
pub(super) fn find_truth(
    setup: &Setup,
    jury: &Jury,
    input: &[u8],
    answer: Option<&Entry>,
) -> Result<Truth> {
    let saved = match answer.map(Entry::load).transpose() {
        Ok(saved) => saved.as_deref().map(answer_text),
        Err(error) => return Ok(Truth::Unknown(format!("{error:#}"))),
    };
    let Some(oracle) = &jury.oracle else {
        return Ok(
            saved.map_or(Truth::Unknown("its answer file is missing".to_owned()), Truth::Known)
        );
    };
    let patience = saved.as_ref().map(|_| DOUBLE_CHECK_TIME);
    let expected = match oracle.answer(input, patience, &interrupt::requested)? {
        Reply::Answered(answers) => answers.text,
        Reply::TooSlow => {
            let why = format!(
                "it has no answer file, and is too large for the reference {}",
                oracle.name()
            );
            return Ok(saved.map_or(Truth::Unknown(why), Truth::Known));
        }
        Reply::Failed(why) => {
            return Ok(Truth::Unknown(format!("the reference {} failed: {why}", oracle.name())));
        }
    };
    let (Some(saved), Some(answer)) = (saved, answer) else {
        if oracle.is_program() && expected.trim_ascii().is_empty() {
            return Ok(Truth::Unknown(format!("the reference {} printed nothing", oracle.name())));
        }
        return Ok(Truth::Known(expected));
    };
    let test = TestText { input, expected: &expected };
    match jury.check_answer_file(test, &saved, &interrupt::requested)? {
        AnswerFile::Right { ignored } => {
            for line in ignored {
                setup.observer.warn(&format!("{}: ignored the line {line}", answer.name));
            }
            Ok(Truth::Known(expected))
        }
        AnswerFile::Wrong(Rejection { verdict: Verdict::JudgeError, reason, .. }) => {
            Ok(Truth::Unknown(reason))
        }
        AnswerFile::Wrong(Rejection { reason, .. }) if oracle.is_program() => {
            let (file, reference) = (&answer.name, oracle.name());
            Ok(Truth::Unknown(format!(
                "the answer file {file} and the reference {reference} disagree: {reason}"
            )))
        }
        AnswerFile::Wrong(Rejection { reason, .. }) => {
            Ok(Truth::Unknown(format!("the answer file {} is wrong: {reason}", answer.name)))
        }
    }
}

fn judge_test(
    setup: &Setup,
    test: &Test,
    loaded: LoadedInput,
    program: Option<&Program>,
) -> Result<JudgedFile> {
    let jury = setup.jury(&loaded.problem)?;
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
    let input = match program {
        Some(_) => loaded.into_clean_text()?,
        None => loaded.into_text_for(&jury)?,
    };
    let expected = match find_truth(setup, &jury, &input, test.answer.as_ref())? {
        Truth::Known(expected) => expected,
        Truth::Unknown(why) => return Ok(ruled(Verdict::JudgeError, Some(why))),
    };
    let Some(program) = program else { return Ok(ruled(Verdict::Accepted, None)) };

    let run = program.run(Job::new(&input, Timing::Fair, &interrupt::requested))?;
    let text = TestText { input: &input, expected: &expected };
    let mut judged = match jury.compare_run(text, &run, program, &interrupt::requested)? {
        None => ruled(Verdict::Accepted, None),
        Some(rejection) => {
            // An answer file has vouched for the reference already.
            let Rejection { verdict, mut reason, case, .. } = match test.answer {
                Some(_) => jury.confirm(text, rejection, &interrupt::requested)?,
                None => {
                    jury.confirm_in_file(text, &run.output, rejection, &interrupt::requested)?
                }
            };
            if !jury.problem.violations(Input::from_text(&input)).is_empty() {
                reason += " (the input is outside the judge's limits: see `validate`)";
            }
            let shown = |text: &[u8]| text.len().min(4 * MAX_EVIDENCE);
            let evidence = (input.len() <= MAX_EVIDENCE).then(|| Evidence {
                case,
                ..Evidence::new(&input, &expected, &run.output[..shown(&run.output)])
            });
            JudgedFile { evidence, ..ruled(verdict, Some(reason)) }
        }
    };
    judged.cpu_ms = Some(run.cpu.as_micros() as f64 / 1e3);
    judged.memory_kib = Some(run.memory >> 10);
    Ok(judged)
}
