//! A test that is read and answered once, and then put to many programs.

use std::ffi::OsString;
use std::time::Duration;

use anyhow::Result;

use super::{AnswerSource, Check, Effort, Evaluation, Jury, Subject, Test};
use crate::system::interrupt::StopToken;
use crate::system::spool::{Kept, Spool};
use crate::testset::Entry;

/// It is taken to be legal. Its texts may wait on disk.
#[derive(Clone)]
pub(crate) struct StoredTest {
    pub name: String,
    /// A package may have each test judged on terms of its own.
    pub jury: Jury,
    pub input: Kept,
    /// This is the length of `input`.
    pub bytes: usize,
    /// With `--raw`, programs get this in place of `input`.
    pub as_saved: Option<Kept>,
    /// Without one, the test is for crashes and limits only.
    pub expected: Option<Kept>,
    pub source: AnswerSource,
    pub arguments: Vec<OsString>,
    pub files: Vec<Entry>,
    /// A right program takes about this long on it, if that is known.
    pub usual_time: Duration,
}

impl StoredTest {
    pub fn new(name: &str, jury: &Jury, input: Vec<u8>, expected: Option<Vec<u8>>) -> Self {
        Self {
            name: name.to_owned(),
            jury: jury.clone(),
            bytes: input.len(),
            input: Kept::InMemory(input),
            as_saved: None,
            expected: expected.map(Kept::InMemory),
            source: AnswerSource::Oracle,
            arguments: Vec::new(),
            files: Vec::new(),
            usual_time: Duration::ZERO,
        }
    }

    /// Lets a `spool` move its texts to disk.
    pub fn spooled(self, spool: &Spool) -> Result<Self> {
        let keep = |kept: Kept| match kept {
            Kept::InMemory(text) => spool.keep(text),
            on_disk => Ok(on_disk),
        };
        Ok(Self {
            input: keep(self.input)?,
            as_saved: self.as_saved.map(keep).transpose()?,
            expected: self.expected.map(keep).transpose()?,
            ..self
        })
    }

    /// Runs `subject` for up to this much `time`, and does not read its output.
    pub fn time(&self, subject: &Subject, time: Duration) -> Result<Evaluation> {
        Self { expected: None, ..self.clone() }.put_to(
            subject,
            Effort::ScreenAfresh(time),
            StopToken::INTERRUPT,
        )
    }

    /// Loads its texts, and has its jury evaluate `subject` on them.
    pub fn put_to(&self, subject: &Subject, effort: Effort, stop: StopToken) -> Result<Evaluation> {
        let input = self.input.load()?;
        let saved = self.as_saved.as_ref().map(Kept::load).transpose()?;
        let expected = self.expected.as_ref().map(Kept::load).transpose()?;
        let files = self.files.iter().map(|file| Ok((file.relative.clone(), file.load()?)));
        let files = files.collect::<Result<Vec<_>>>()?;
        let check =
            expected.as_deref().map_or(Check::EndingAlone, |text| Check::Answer(text, self.source));
        let test = Test::given(&input, &[], check).as_saved(saved.as_deref());
        self.jury.evaluate(
            subject,
            Test { arguments: &self.arguments, files: &files, ..test },
            effort,
            stop,
        )
    }
}
