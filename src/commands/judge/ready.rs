//! One test, read and answered once, and the row that any program's run of it gets.

use std::ffi::OsString;

use anyhow::Result;
use xxhash_rust::xxh3::xxh3_64;

use crate::config::Setup;
use crate::config::inputs::LoadedInput;
use crate::findings::diagnosis;
use crate::findings::saved::SavedAnswer;
use crate::jury::{AnswerSource, Effort, Expected, Finding, Inquiry, StoredTest, Subject};
use crate::problem::answering::TestText;
use crate::problem::{JudgeError, Rejection, Verdict};
use crate::report::{Evidence, JudgedFile};
use crate::system::interrupt::StopToken;
use crate::system::spool::{Kept, Spool};
use crate::testset::TestFiles;

/// Inputs up to this size are kept in the report when they fail, for a picture.
const MAX_EVIDENCE: usize = 2000;

pub(crate) struct ReadyTest {
    pub test: StoredTest,
    /// A program that passes it gets this row.
    pub(super) passed: JudgedFile,
    /// A checker is asked for its points too.
    pub(super) wants_feedback: bool,
}

pub(crate) enum Prepared {
    Ready(Box<ReadyTest>),
    /// No program can be judged on it, and each gets this row.
    Refused(Box<JudgedFile>),
}

/// Says whether to spend another run on explaining a failure.
pub(super) type Explains<'a> = &'a dyn Fn() -> bool;

pub(super) fn row(test: &TestFiles, rejection: Option<Rejection>) -> JudgedFile {
    let accepted = JudgedFile::accepted(&test.input.label);
    let row = JudgedFile {
        answer_file_missing: test.answer.is_none(),
        sample: test.is_sample,
        ..accepted
    };
    rejection.into_iter().fold(row, JudgedFile::rejected)
}

/// Gives the row of a test's answer file.
pub(super) fn judge_answer_file(
    setup: &Setup,
    test: &TestFiles,
    loaded: LoadedInput,
) -> Result<JudgedFile> {
    let jury = setup.jury(&loaded.problem)?.with_terms(&test.terms)?;
    jury.required_oracle()?;
    let expected = match &test.answer {
        None => Expected::Unasked,
        Some(answer) => jury.answers_to(
            Inquiry::in_full(&loaded.into_text_for(&jury)?, Some(answer)),
            setup.observer,
        )?,
    };
    let fault = match expected.required() {
        Ok(answers) if answers.source == AnswerSource::AnswerFile => Some(JudgeError::new(
            "it is too large for the reference, so its answer file was not checked; see --reference-time-limit",
        )),
        answers => answers.err(),
    };
    Ok(JudgedFile {
        puzzle: Some(jury.problem.name().to_owned()),
        ..row(test, fault.map(Into::into))
    })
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
        let row_with = |error: Option<JudgeError>| JudgedFile {
            puzzle: Some(jury.problem.name().to_owned()),
            ..row(test, error.map(Into::into))
        };
        let saved_as = loaded.saved_as;
        let input = loaded.into_clean_text()?;
        let answers = match jury
            .answers_to(Inquiry::in_full(&input, test.answer.as_ref()), setup.observer)?
        {
            Expected::Unasked | Expected::TooLarge(_) if saved.is_some() => None,
            expected => match jury.ask_again(&input, expected, StopToken::INTERRUPT)?.required() {
                Ok(answers) => Some(answers),
                Err(error) => return Ok(Prepared::Refused(Box::new(row_with(Some(error))))),
            },
        };
        let as_saved = setup.settings.raw.then(|| test.input.source.load_input()).transpose()?;
        let stale = match saved {
            Some(SavedAnswer::Stale(reference)) if answers.is_none() => {
                Some(JudgeError::new(format!(
                    "its saved answer came from {reference}, which has changed since; give --reference"
                )))
            }
            _ => None,
        };
        let passed = JudgedFile {
            cleaned: as_saved.is_none() && xxh3_64(&input) != saved_as,
            unchecked: answers.is_none(),
            ..row_with(stale)
        };
        let stored = StoredTest {
            as_saved: as_saved.map(Kept::InMemory),
            source: answers.as_ref().map(|answers| answers.source).unwrap_or_default(),
            arguments: test.terms.arguments.iter().map(OsString::from).collect(),
            files: test.terms.files.clone(),
            ..StoredTest::new(&test.input.label, &jury, input, answers.map(|answers| answers.text))
        };
        Ok(Prepared::Ready(Box::new(Self {
            test: stored.spooled(spool)?,
            passed,
            wants_feedback: false,
        })))
    }

    pub(super) fn judge(&self, subject: &Subject, explains: Explains) -> Result<JudgedFile> {
        let (test, stop) = (&self.test, StopToken::INTERRUPT);
        let run = test.put_to(subject, Effort::Judge, stop)?;
        let mut row = JudgedFile {
            cpu_ms: Some(run.cpu_milliseconds()),
            memory_kib: Some(run.memory >> 10),
            ..self.passed.clone()
        };
        if let Some(expected) =
            test.expected.as_ref().filter(|_| self.wants_feedback && run.ending.is_none())
        {
            let text = TestText { input: &test.input.load()?, expected: &expected.load()? };
            let feedback = test.jury.feedback(text, &run.output, stop)?;
            (row.points, row.message) = (feedback.points, feedback.message);
        }
        let Some(found) = run.finding() else { return Ok(row) };
        if let (Verdict::WrongAnswer, Some(case @ 1..), None) =
            (found.verdict(), found.rejection.case, &test.as_saved)
            && found.guess.is_none()
            && explains()
        {
            row.leaks_state = diagnosis::passes_alone(&test.jury, subject, &found.input, case)?;
        }
        Ok(with_finding(row, &found))
    }
}

/// A question has no verdict of its own, so its row is a JE that says what it would be.
fn with_finding(row: JudgedFile, found: &Finding) -> JudgedFile {
    let shown = &found.output[..found.output.len().min(4 * MAX_EVIDENCE)];
    let evidence = (found.input.len() <= MAX_EVIDENCE).then(|| Evidence {
        case: found.rejection.case,
        ..Evidence::new(&found.input, found.expected.as_deref().unwrap_or_default(), shown)
    });
    let rejection = match &found.guess {
        None => found.rejection.clone(),
        Some(guess) => JudgeError::new(format!(
            "a question, which would be {}. The guess: {}",
            found.rejection, guess.text
        ))
        .into(),
    };
    JudgedFile {
        question: found.guess.is_some(),
        evidence,
        stderr: found.stderr.telling_lines(),
        ..row.rejected(rejection)
    }
}
