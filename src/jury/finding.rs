//! An input on which a subject fails, or may be failing. Every command finds these, and the stored
//! failures and questions are views of one.

use std::time::Duration;

use super::{Bucket, Check, Form, Legality, Relation, Test};
use crate::exec::Stderr;
use crate::problem::guesses::{Guess, Topic};
use crate::problem::{Case, JudgeError, Rejection, Verdict};
use crate::report::{Evidence, Question};

/// Only the jury makes one.
#[derive(Clone, Debug)]
pub(crate) struct Finding {
    /// These four are as the [`Test`] has them.
    pub input: Vec<u8>,
    pub cases: Vec<Case>,
    pub form: Form,
    legality: Legality,
    /// These are the bytes that the subject got, if they were not `input`.
    other_bytes: Option<Vec<u8>>,
    /// This names the program or solver that fails.
    pub subject: String,
    pub rejection: Rejection,
    /// With a guess, the finding is a question and no verdict.
    pub guess: Option<Guess>,
    /// A question may also depend on these sentences of the statement.
    pub unread: Vec<String>,
    pub expected: Option<Vec<u8>>,
    pub output: Vec<u8>,
    pub stderr: Stderr,
    pub took: Duration,
    /// A solver is still at it, so trying it again would only hang another thread.
    pub is_hung: bool,
    /// This is present if the program contradicts itself, and not an expected answer.
    pub follow_up: Option<FollowUp>,
    /// This is present if it was robustness that was checked.
    pub bucket: Option<Bucket>,
}

/// The related input whose answer should have agreed. It is empty for a relation that needs none.
#[derive(Clone, Debug)]
pub(crate) struct FollowUp {
    pub relation: Relation,
    pub cases: Vec<Case>,
    pub input: Vec<u8>,
    pub output: Vec<u8>,
}

impl Finding {
    pub(super) fn new(test: Test, subject: &str, rejection: Rejection) -> Self {
        Self {
            input: test.input.to_vec(),
            cases: test.cases.to_vec(),
            form: test.form,
            legality: test.legality,
            other_bytes: (test.form != Form::Clean).then(|| test.bytes.to_vec()),
            subject: subject.to_owned(),
            rejection,
            guess: None,
            unread: Vec::new(),
            expected: None,
            output: Vec::new(),
            stderr: Stderr::default(),
            took: Duration::ZERO,
            is_hung: false,
            follow_up: None,
            bucket: None,
        }
    }

    /// Gives the bytes that the subject got.
    pub fn bytes(&self) -> &[u8] {
        self.other_bytes.as_deref().unwrap_or(&self.input)
    }

    pub fn verdict(&self) -> Verdict {
        self.rejection.verdict
    }

    pub fn judge_error(&self) -> Option<JudgeError> {
        (self.verdict() == Verdict::JudgeError).then(|| JudgeError::new(&self.rejection.reason))
    }

    /// Whether it is only that the output may be another right one.
    pub fn may_be_right(&self) -> bool {
        self.guess.as_ref().is_some_and(|guess| guess.topic == Topic::Answers)
    }

    /// Gives the place of the first wrong case, or of the last case if that cannot be told.
    pub fn suspect(&self) -> usize {
        let last = self.cases.len().saturating_sub(1);
        self.rejection.case.map_or(last, |case| case.min(last))
    }

    /// Whether both are the same failure. Shrinking keeps that, and `fuzz` reports each once.
    pub fn fails_like(&self, other: &Self) -> bool {
        let ending = |found: &Self| (found.verdict(), found.rejection.signal);
        self.subject == other.subject
            && match (&self.bucket, &other.bucket) {
                (Some(own), Some(theirs)) => self.form == other.form && own.is_like(theirs),
                _ => ending(self) == ending(other) && self.may_be_right() == other.may_be_right(),
            }
    }

    /// Gives the check that shows the same failure on another input.
    pub fn check(&self) -> Check<'_> {
        match (&self.bucket, &self.follow_up, &self.expected) {
            (Some(_), ..) => Check::Robustness(None),
            (_, Some(follow_up), _) => Check::Relations(std::slice::from_ref(&follow_up.relation)),
            (.., Some(_)) if self.verdict().is_about_output() => Check::Reference(None),
            _ => Check::Ending,
        }
    }

    /// Gives the test on which it was found, with its answer if that is known.
    pub fn test(&self) -> Test<'_> {
        let check = match &self.expected {
            Some(answer) if self.bucket.is_none() => Check::Answer(answer, Default::default()),
            _ => self.check(),
        };
        let test = Test::generated(&self.input, &self.cases, check);
        Test { legality: self.legality, ..test.in_form(self.form, self.bytes()) }
    }

    pub fn evidence(&self) -> Evidence {
        Evidence::new(self.bytes(), self.expected.as_deref().unwrap_or_default(), &self.output)
    }

    pub fn follow_up_evidence(&self) -> Option<Evidence> {
        self.follow_up.as_ref().map(|other| Evidence::new(&other.input, &[], &other.output))
    }

    /// Gives None if it is a verdict.
    pub fn question(&self) -> Option<Question> {
        let guess = self.guess.as_ref()?;
        Some(Question {
            guess: guess.text.clone(),
            breach: match &guess.topic {
                Topic::Input(breach) => Some(breach.clone()),
                Topic::Unread => Some("may break a rule that was not read".to_owned()),
                Topic::Answers | Topic::Relation | Topic::TimeLimit => None,
            },
            unread: self.unread.clone(),
            solver: self.subject.clone(),
            twin: self.follow_up_evidence(),
            verdict: self.verdict(),
            reason: self.rejection.reason.clone(),
            evidence: self.evidence(),
        })
    }
}
