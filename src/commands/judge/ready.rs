//! One test, read and answered once, and the verdict on any program's run of it.

use std::ffi::OsString;
use std::sync::OnceLock;
use std::time::Duration;

use anyhow::{Result, ensure};
use xxhash_rust::xxh3::xxh3_64;

use crate::config::Setup;
use crate::config::inputs::LoadedInput;
use crate::exec::{Job, Program, Run, Timing};
use crate::findings::saved::SavedAnswer;
use crate::jury::{AnswerSource, Answers, Care, Expected, Hearing, Inquiry, Jury, Ruling};
use crate::problem::checker::TestText;
use crate::problem::{Rejection, Verdict, file};
use crate::report::{Evidence, JudgedFile};
use crate::system::interrupt::StopToken;
use crate::system::ordered;
use crate::system::spool::{Kept, Spool};
use crate::testset::{Entry, TestFiles};
use crate::text::{Input, Name};

/// Inputs up to this size are kept in the report when they fail, for a picture.
const MAX_EVIDENCE: usize = 2000;
/// A reference is not waited for longer only to explain a failure.
const EXPLAINING_TIME: Duration = Duration::from_secs(2);

pub(crate) struct ReadyTest {
    /// The row of a program that passes it.
    pub passed: JudgedFile,
    pub jury: Jury,
    pub input: Kept,
    /// What programs get in place of `input`, with `--raw`.
    raw: Option<Kept>,
    /// None for a saved crash on an input that is too large for the reference.
    pub expected: Option<Kept>,
    source: AnswerSource,
    arguments: Vec<OsString>,
    files: Vec<Entry>,
    /// A checker is asked for its points too.
    pub(super) wants_feedback: bool,
    is_outside_limits: OnceLock<bool>,
}

pub(crate) enum Prepared {
    Ready(Box<ReadyTest>),
    /// No program can be judged on it, and each gets this row.
    Refused(Box<JudgedFile>),
}

/// Whether to spend another run on explaining a failure.
pub(crate) type Explains<'a> = &'a dyn Fn() -> bool;

pub(super) fn row(test: &TestFiles, verdict: Verdict, reason: Option<String>) -> JudgedFile {
    JudgedFile {
        verdict,
        reason,
        answer_file_missing: test.answer.is_none(),
        sample: test.is_sample,
        ..JudgedFile::accepted(&test.input.label)
    }
}

/// The first of `tests` that a program does not pass. A fault of the jury's is an error.
pub(crate) fn first_rejection(
    program: &Program,
    tests: &[&ReadyTest],
) -> Result<Option<(usize, JudgedFile)>> {
    let judge = |(index, test): (usize, &&ReadyTest), stop: StopToken| {
        let row = test.judge(program, &|| false, stop)?;
        Ok((!row.is_passed()).then_some((index, row)))
    };
    let found = ordered::find_first(tests.iter().enumerate(), StopToken::INTERRUPT, judge)?;
    // A program that was not run to the end has not passed.
    StopToken::INTERRUPT.check()?;
    let Some((index, row)) = found else { return Ok(None) };
    let reason = row.reason.as_deref().unwrap_or_default();
    ensure!(row.verdict != Verdict::JudgeError, "JE: on {}, {reason}", row.name.shown());
    Ok(Some((index, row)))
}

/// The verdict on a test's answer file.
pub(super) fn judge_answer_file(
    setup: &Setup,
    test: &TestFiles,
    loaded: LoadedInput,
) -> Result<JudgedFile> {
    let jury = setup.jury(&loaded.problem)?.with_terms(&test.terms)?;
    jury.required_oracle()?;
    let fault = match &test.answer {
        None => Some("its answer file is missing".to_owned()),
        Some(answer) => {
            let input = loaded.into_text_for(&jury)?;
            match jury.truth(Inquiry::in_full(&input, Some(answer)), setup.observer)? {
                Expected::Known(Answers { source: AnswerSource::AnswerFile, .. }) => Some(
                    "it is too large for the reference, so its answer file was not checked; see \
                     --reference-time-limit"
                        .to_owned(),
                ),
                Expected::Known(_) => None,
                Expected::Missing(why) | Expected::Failed(why) => Some(why),
            }
        }
    };
    let verdict = if fault.is_some() { Verdict::JudgeError } else { Verdict::Accepted };
    Ok(JudgedFile { puzzle: Some(jury.problem.name().to_owned()), ..row(test, verdict, fault) })
}

impl ReadyTest {
    /// A saved failure may be run without an answer, since it may be a crash on an input that is
    /// too large for the reference.
    pub(super) fn prepare(
        setup: &Setup,
        test: &TestFiles,
        loaded: LoadedInput,
        saved: Option<&SavedAnswer>,
        spool: &Spool,
    ) -> Result<Prepared> {
        let jury = setup.jury(&loaded.problem)?.with_terms(&test.terms)?;
        let ruled = |verdict: Verdict, reason: Option<String>| JudgedFile {
            puzzle: Some(jury.problem.name().to_owned()),
            ..row(test, verdict, reason)
        };
        let saved_as = loaded.saved_as;
        let input = loaded.into_clean_text()?;
        let inquiry = Inquiry::in_full(&input, test.answer.as_ref());
        let (expected, source) = match jury.truth(inquiry, setup.observer)? {
            Expected::Known(answers) => (Some(answers.text), answers.source),
            Expected::Missing(_) if saved.is_some() => (None, AnswerSource::Oracle),
            Expected::Missing(why) | Expected::Failed(why) => {
                return Ok(Prepared::Refused(Box::new(ruled(Verdict::JudgeError, Some(why)))));
            }
        };
        let raw = setup.settings.raw.then(|| test.input.source.load_input()).transpose()?;
        let ending_well = match saved {
            Some(SavedAnswer::Stale(reference)) if expected.is_none() => {
                let why = format!(
                    "its saved answer came from {reference}, which has changed since; give --reference"
                );
                ruled(Verdict::JudgeError, Some(why))
            }
            _ => ruled(Verdict::Accepted, None),
        };
        let passed = JudgedFile {
            cleaned: raw.is_none() && xxh3_64(&input) != saved_as,
            unchecked: expected.is_none(),
            ..ending_well
        };
        Ok(Prepared::Ready(Box::new(Self {
            passed,
            jury,
            input: spool.keep(input)?,
            raw: raw.map(|text| spool.keep(text)).transpose()?,
            expected: expected.map(|text| spool.keep(text)).transpose()?,
            source,
            arguments: test.terms.arguments.iter().map(OsString::from).collect(),
            files: test.terms.files.clone(),
            wants_feedback: false,
            is_outside_limits: OnceLock::new(),
        })))
    }

    /// For a test that is in no file yet.
    pub fn of_text(name: &str, jury: Jury, input: Vec<u8>, expected: Vec<u8>) -> Self {
        Self {
            passed: JudgedFile { answer_file_missing: true, ..JudgedFile::accepted(name) },
            jury,
            input: Kept::InMemory(input),
            raw: None,
            expected: Some(Kept::InMemory(expected)),
            source: AnswerSource::Oracle,
            arguments: Vec::new(),
            files: Vec::new(),
            wants_feedback: false,
            is_outside_limits: OnceLock::new(),
        }
    }

    pub fn run(&self, program: &Program, timing: Timing, stop: StopToken) -> Result<Run> {
        let input = self.raw.as_ref().unwrap_or(&self.input).load()?;
        self.run_on(program, Job::new(&input, timing, stop))
    }

    fn run_on(&self, program: &Program, job: Job) -> Result<Run> {
        let files = self.files.iter().map(|file| Ok((file.relative.clone(), file.load()?)));
        let files = files.collect::<Result<Vec<_>>>()?;
        program.run_afresh(Job { arguments: &self.arguments, files: &files, ..job })
    }

    pub fn judge(
        &self,
        program: &Program,
        explains: Explains,
        stop: StopToken,
    ) -> Result<JudgedFile> {
        let input = self.input.load()?;
        let raw = self.raw.as_ref().map(Kept::load).transpose()?;
        let expected = self.expected.as_ref().map(Kept::load).transpose()?;
        let hear = |given: &[u8]| -> Result<(Run, Option<Rejection>)> {
            let mut run = self.run_on(program, Job::new(given, Timing::Fair, stop))?;
            let known = |text: &[u8]| Expected::Known(Answers::new(text.to_vec(), self.source));
            let mut truth = expected.as_deref().map_or_else(Expected::unasked, known);
            let hearing = Hearing { program, input: &input, care: Care::Full, stop };
            let ruling = self.jury.rule(hearing, &mut run, &mut truth)?;
            Ok((run, ruling.rejection()))
        };
        let measured = |run: &Run| JudgedFile {
            cpu_ms: Some(run.cpu.as_micros() as f64 / 1e3),
            memory_kib: Some(run.memory >> 10),
            ..self.passed.clone()
        };
        let (run, rejection) = hear(raw.as_deref().unwrap_or(&input))?;
        let mut judged = measured(&run);
        if let Some(expected) =
            expected.as_deref().filter(|_| self.wants_feedback && run.rejection.is_none())
        {
            let feedback =
                self.jury.feedback(TestText { input: &input, expected }, &run.output, stop)?;
            (judged.points, judged.message) = (feedback.points, feedback.message);
        }
        let Some(Rejection { verdict, mut reason, case, .. }) = rejection else {
            return Ok(judged);
        };
        // In an unknown format, a blank first line may be data or a slip in saving the file.
        if let Some(rest) = below_blank_lines(&input).filter(|_| raw.is_none())
            && let (run, None) = hear(rest)?
        {
            return Ok(JudgedFile { cleaned: true, ..measured(&run) });
        }
        let violates = || !self.jury.problem.violations(Input::from_text(&input)).is_empty();
        if *self.is_outside_limits.get_or_init(violates) {
            reason += " (the input is outside the judge's limits: see `validate`)";
        }
        if let (Verdict::WrongAnswer, Some(case @ 1..), None) = (verdict, case, &raw)
            && explains()
        {
            judged.leaks_state = passes_alone(&self.jury, program, &input, case)?;
        }
        let shown = &run.output[..run.output.len().min(4 * MAX_EVIDENCE)];
        let evidence = (input.len() <= MAX_EVIDENCE).then(|| Evidence {
            case,
            ..Evidence::new(&input, expected.as_deref().unwrap_or_default(), shown)
        });
        Ok(JudgedFile {
            verdict,
            reason: Some(reason),
            evidence,
            stderr: run.stderr.telling_lines(),
            ..judged
        })
    }
}

/// None unless `text` has blank lines at its top, and something below them.
fn below_blank_lines(text: &[u8]) -> Option<&[u8]> {
    let first_word = text.iter().position(|byte| !byte.is_ascii_whitespace())?;
    Some(&text[memchr::memrchr(b'\n', &text[..first_word])? + 1..])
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
    let Some(input) = alone else { return Ok(false) };
    let stop = StopToken::INTERRUPT;
    let mut truth = jury.ask(&input, Some(EXPLAINING_TIME), stop)?;
    let mut run = program.run(Job::new(&input, Timing::Trial(program.limits.time), stop))?;
    let hearing = Hearing { program, input: &input, care: Care::Quick, stop };
    Ok(matches!(jury.rule(hearing, &mut run, &mut truth)?, Ruling::Passed))
}
