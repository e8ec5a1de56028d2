//! What a package requires of one of its own programs.

use std::ops::RangeInclusive;
use std::path::Path;

use globset::GlobMatcher;

use super::TestFiles;
use crate::problem::Verdict;
use crate::report::{Expectation, JudgedFile, JudgedProgram};
use crate::text::Name;

/// Some tests and groups, or by default all.
#[derive(Clone, Default)]
pub(crate) struct Scope(pub(super) Option<GlobMatcher>);

impl Scope {
    pub fn has(&self, test: &TestFiles) -> bool {
        self.0.as_ref().is_none_or(|glob| covers(glob, &test.terms.name))
    }
}

/// How a program's times bound the time limit.
#[derive(Clone, Default)]
pub(crate) struct Timing {
    /// It ends in time on every test of these.
    pub must_end: Vec<Scope>,
    /// It is too slow on some test of each of these.
    pub must_time_out: Vec<Scope>,
}

impl Timing {
    pub fn of_folder(expected: Option<Expectation>) -> Self {
        let all_if = |wanted| Vec::from_iter((expected == Some(wanted)).then(Scope::default));
        Self {
            must_end: all_if(Expectation::Accepted),
            must_time_out: all_if(Expectation::TimeLimitExceeded),
        }
    }

    pub fn must_end_on(&self, test: &TestFiles) -> bool {
        self.must_end.iter().any(|scope| scope.has(test))
    }

    pub(super) fn add(&mut self, Requirement { scope, permitted, required, .. }: &Requirement) {
        if permitted.as_ref().is_some_and(|all| !all.contains(&Verdict::TimeLimit)) {
            self.must_end.push(scope.clone());
        }
        if required.as_deref() == Some(&[Verdict::TimeLimit]) {
            self.must_time_out.push(scope.clone());
        }
    }
}

#[derive(Clone, Default)]
pub(crate) struct Requirement {
    pub(super) scope: Scope,
    /// Every test gets one of these.
    pub(super) permitted: Option<Vec<Verdict>>,
    /// Some test gets one of these.
    pub(super) required: Option<Vec<Verdict>>,
    pub(super) score: Option<RangeInclusive<f64>>,
    /// The output validator says it of some test.
    pub(super) message: Option<String>,
}

/// Whether `glob` matches `path` or a folder above it.
pub(super) fn covers(glob: &GlobMatcher, path: &str) -> bool {
    Path::new(path).ancestors().any(|part| glob.is_match(part))
}

impl Requirement {
    pub(super) fn permits_only_accepted(&self) -> bool {
        let is_strict = |all: &Vec<Verdict>| all.iter().all(|&each| each == Verdict::Accepted);
        self.scope.0.is_none() && self.permitted.as_ref().is_some_and(is_strict)
    }

    /// How `program`, whose rows are those of `tests`, falls short of it.
    pub fn breach(&self, program: &JudgedProgram, tests: &[TestFiles]) -> Option<String> {
        let rows = program.files.iter().zip(tests).filter(|(_, test)| self.scope.has(test));
        let rows: Vec<&JudgedFile> = rows.map(|(row, _)| row).collect();
        let place =
            self.scope.0.as_ref().map_or(String::new(), |glob| format!(" in {}", glob.glob()));
        if let Some(permitted) = &self.permitted
            && let Some(row) = rows.iter().find(|row| !permitted.contains(&row.verdict))
        {
            let reason = row.reason.as_ref().map_or(String::new(), |reason| format!(": {reason}"));
            return Some(format!("{}: {}{reason}", row.name.shown(), row.verdict));
        }
        if let Some(required) = &self.required
            && !rows.iter().any(|row| required.contains(&row.verdict))
        {
            let verdicts: Vec<String> = required.iter().map(Verdict::to_string).collect();
            return Some(format!("no test{place} gives it {}", verdicts.join(" or ")));
        }
        if let Some(message) = &self.message
            && !rows
                .iter()
                .flat_map(|row| row.reason.iter().chain(&row.message))
                .any(|said| said.contains(message))
        {
            return Some(format!("the output validator never says `{}`{place}", message.shown()));
        }
        let wanted = self.score.as_ref()?;
        let scores: Vec<f64> = match &self.scope.0 {
            None => program.score.into_iter().collect(),
            Some(glob) if glob.is_match("secret") => program.score.into_iter().collect(),
            Some(glob) => program
                .groups
                .iter()
                .filter(|group| glob.is_match(&group.name))
                .map(|group| group.score)
                .collect(),
        };
        let score = scores.into_iter().find(|score| !wanted.contains(score))?;
        Some(format!(
            "it scores {score}{place}, and not from {} to {}",
            wanted.start(),
            wanted.end()
        ))
    }
}
