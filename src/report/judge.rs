//! What `judge` stores.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::{Evidence, Expectation, Verdict};
use crate::problem::Rejection;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Judge {
    pub exec: Option<String>,
    pub files: Vec<JudgedFile>,
    /// Of one program, on a package that has points.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub score: Option<f64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<ScoredGroup>,
    /// Among the programs' files, those that are no part of any.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub passed_over: Vec<String>,
    /// Files that were left unpaired or found ambiguous, each with why.
    pub unpaired: Vec<String>,
    /// For many programs, in place of `exec` and `files`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub programs: Option<Vec<JudgedProgram>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time_limit: Option<TimeLimitAdvice>,
}

impl Judge {
    pub fn has_failure(&self) -> bool {
        let is_open = |program: &JudgedProgram| {
            program.files.iter().any(|file| file.question)
                && !program.files.iter().any(JudgedFile::is_failed)
        };
        self.files.iter().any(JudgedFile::is_failed)
            || self
                .programs
                .iter()
                .flatten()
                .any(|program| !program.is_as_expected() && !is_open(program))
    }

    /// Its many programs, or its only one.
    pub fn each_program(&self) -> Cow<'_, [JudgedProgram]> {
        if let Some(programs) = &self.programs {
            return Cow::Borrowed(programs);
        }
        let name = self.exec.as_deref().unwrap_or("the answer files");
        let program = JudgedProgram::new(name, name, self.files.clone());
        Cow::Owned(vec![JudgedProgram {
            score: self.score,
            groups: self.groups.clone(),
            ..program
        }])
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct JudgedProgram {
    pub exec: String,
    /// Its path under the folder of submissions.
    pub name: String,
    /// That of the first test not passed, unless a package grades its groups otherwise.
    pub verdict: Verdict,
    pub passed: usize,
    /// What its folder says of it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expected: Option<Expectation>,
    /// How it falls short of what its package requires. If this is given, it decides.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub breaches: Option<Vec<String>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub score: Option<f64>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<ScoredGroup>,
    pub files: Vec<JudgedFile>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct ScoredGroup {
    pub name: String,
    pub verdict: Verdict,
    pub score: f64,
}

/// What a checker gives one output.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Points {
    Absolute(f64),
    /// Of what the test is worth.
    Share(f64),
}

impl JudgedProgram {
    pub fn new(exec: &str, name: &str, files: Vec<JudgedFile>) -> Self {
        let first_failure = files.iter().find(|file| !file.is_passed());
        Self {
            exec: exec.to_owned(),
            name: name.to_owned(),
            verdict: first_failure.map_or(Verdict::Accepted, |file| file.verdict),
            passed: files.iter().filter(|file| file.is_passed()).count(),
            expected: None,
            breaches: None,
            score: None,
            groups: Vec::new(),
            files,
        }
    }

    pub fn is_as_expected(&self) -> bool {
        if let Some(breaches) = &self.breaches {
            return breaches.is_empty();
        }
        // A grader may put a later verdict first, or accept with only some of the points.
        let graded = match self.expected {
            None | Some(Expectation::Accepted) => None,
            Some(Expectation::PartiallyAccepted) if self.score.is_some() => {
                Some(Expectation::Accepted)
            }
            expected => expected,
        };
        if graded.is_some() && graded == Expectation::of_verdict(self.verdict) {
            return true;
        }
        let verdicts: Vec<Verdict> = self.files.iter().map(|file| file.verdict).collect();
        self.expected.unwrap_or(Expectation::Accepted).is_met_by(&verdicts)
    }

    pub fn slowest_ms(&self) -> Option<f64> {
        self.files.iter().filter_map(|file| file.cpu_ms).reduce(f64::max)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct TimeLimitAdvice {
    pub slowest_accepted: SlowestTest,
    pub fastest_too_slow: Option<SlowestTest>,
    /// None if no limit is safely between the two.
    pub suggested_ms: Option<f64>,
}

/// The time of a program on its slowest test.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct SlowestTest {
    pub program: String,
    pub cpu_ms: f64,
    /// It was stopped, so it needs longer than that.
    pub stopped: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct JudgedFile {
    pub name: String,
    pub verdict: Verdict,
    pub puzzle: Option<String>,
    pub reason: Option<String>,
    pub cpu_ms: Option<f64>,
    pub memory_kib: Option<u64>,
    /// There was none to check, so a program was judged against our solver alone.
    #[serde(default)]
    pub answer_file_missing: bool,
    /// For a wrong answer to a small input.
    pub evidence: Option<Evidence>,
    /// The telling lines of it, for a run that failed.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub stderr: String,
    /// The program got the test in the judge's exact format, and not as it was saved.
    #[serde(default)]
    pub cleaned: bool,
    /// A saved failure with no known answer, which was run for crashes and limits only.
    #[serde(default)]
    pub unchecked: bool,
    /// The verdict is JE because a failure would rest on a guess, which the reason names.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub question: bool,
    /// The wrong case passes when it comes alone.
    #[serde(default)]
    pub leaks_state: bool,
    /// Contestants are shown this test.
    #[serde(default)]
    pub sample: bool,
    /// The program never ran, so the reason is not about this test.
    #[serde(default, rename = "unrun", skip_serializing_if = "std::ops::Not::not")]
    pub is_unrun: bool,
    #[serde(skip)]
    pub points: Option<Points>,
    /// What a checker said of an output that it accepted.
    #[serde(skip)]
    pub message: Option<String>,
}

impl JudgedFile {
    pub fn accepted(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            verdict: Verdict::Accepted,
            puzzle: None,
            reason: None,
            cpu_ms: None,
            memory_kib: None,
            answer_file_missing: false,
            evidence: None,
            stderr: String::new(),
            cleaned: false,
            unchecked: false,
            question: false,
            leaks_state: false,
            sample: false,
            is_unrun: false,
            points: None,
            message: None,
        }
    }

    pub fn rejected(self, rejection: Rejection) -> Self {
        Self { verdict: rejection.verdict, reason: Some(rejection.reason), ..self }
    }

    pub fn is_passed(&self) -> bool {
        self.verdict == Verdict::Accepted
    }

    /// A question is neither passed nor failed.
    pub fn is_failed(&self) -> bool {
        !self.is_passed() && !self.question
    }

    /// Forgets all that could give a secret test away. A program may print its input to stderr.
    pub fn hide_if_secret(&mut self, number: usize) {
        if self.sample {
            return;
        }
        self.name = format!("secret test {number}");
        if self.is_passed() || self.verdict == Verdict::CompileError {
            return;
        }
        self.evidence = None;
        self.stderr.clear();
        self.leaks_state = false;
        if !self.verdict.is_limit() && self.reason.is_some() && !self.is_unrun {
            self.reason = Some("this test is secret, so no more is shown".to_owned());
        }
    }
}
