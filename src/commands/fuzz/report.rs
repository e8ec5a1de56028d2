//! Shrinks and saves what `fuzz` has found, and puts it in a report's terms.

use std::path::Path;

use super::Request;
use super::triage::{Bug, Triage};
use crate::config::{Replay, Setup};
use crate::findings::saved::{FailureFolder, MINIMAL_FILE, ProblemIdentity, Record};
use crate::findings::{Destination, Reducer};
use crate::jury::{Finding, Form, Jury, Subject, Symptom};
use crate::report::{FuzzFinding, FuzzedPuzzle};
use crate::system::observer::{Silent, Stage};
use crate::system::shell::command_line::Arguments;
use crate::text::{Name, WhitespaceVariant};

const MAX_QUOTED: usize = 2000;

pub(super) struct Reporter<'a> {
    pub setup: &'a Setup<'a>,
    pub request: &'a Request,
}

/// Adds a verdict that shrinking has come to, and says whether it is new.
fn learn(known: &mut Vec<Finding>, verdict: &Finding) -> bool {
    let is_new = !known.iter().any(|other| other.guess.is_none() && other.fails_like(verdict));
    known.extend(is_new.then(|| verdict.clone()));
    is_new
}

impl Reporter<'_> {
    pub fn conclude(&self, triage: Triage, mut totals: FuzzedPuzzle) -> FuzzedPuzzle {
        let Triage { jury, subject, inputs, refused, .. } = triage;
        let bugs = triage.into_bugs();
        let stage = Stage::of_steps(self.setup.observer, "shrinking", bugs.len());
        let mut known: Vec<Finding> = bugs.iter().map(|bug| bug.finding.clone()).collect();
        let mut findings = Vec::new();
        for bug in &bugs {
            let mut original = bug.finding.clone();
            if original.guess.is_some() && bug.saved_as.is_none() {
                original = self.reduce(jury, subject, bug, &original, &bugs);
                if original.guess.is_none() && !learn(&mut known, &original) {
                    continue;
                }
            }
            match (original.question(), &bug.saved_as) {
                (Some(question), _) => totals.questions.push(question),
                (None, Some(path)) => {
                    findings.push(self.described(jury, bug, &original, Some(path)))
                }
                (None, None) => findings
                    .extend(self.reduce_and_save(jury, subject, bug, &original, &bugs, &mut known)),
            }
            stage.step();
        }
        FuzzedPuzzle { puzzle: jury.problem.name().to_owned(), inputs, rejected: refused, ..totals }
            .with_findings(findings)
    }

    fn reduce(
        &self,
        jury: &Jury,
        subject: &Subject,
        bug: &Bug,
        original: &Finding,
        all: &[Bug],
    ) -> Finding {
        let others =
            all.iter().flat_map(|other| &other.sites).filter(|site| !bug.sites.contains(site));
        let reducer = Reducer {
            shorter: bug
                .shortest
                .as_ref()
                .filter(|shorter| shorter.guess.is_none() || original.guess.is_some()),
            other_sites: &Vec::from_iter(others.cloned()),
            ..Reducer::new(jury, subject, self.setup.budget(self.request.shrinking.time), &Silent)
        };
        reducer.reduce(original).finding
    }

    /// Gives None if shrinking shows it to be one of the `known` findings.
    fn reduce_and_save(
        &self,
        jury: &Jury,
        subject: &Subject,
        bug: &Bug,
        original: &Finding,
        all: &[Bug],
        known: &mut Vec<Finding>,
    ) -> Option<FuzzFinding> {
        let Request { seed, exec, shrinking, .. } = self.request;
        let identity = |exec| ProblemIdentity::of_run(self.setup, &*jury.problem, Some(exec));
        let destination = Destination {
            parent: &shrinking.failures,
            name: format!("fuzz-{}-{seed}-{}", jury.problem.name(), bug.index),
            record: exec.as_ref().map(|exec| Record::of_fuzzing(identity(exec), *seed, bug.index)),
            original: None,
        };
        let folder = FailureFolder::with_original(&destination, original);
        let minimal = self.reduce(jury, subject, bug, original, all);
        if !minimal.fails_like(original)
            && minimal.bucket.as_ref().is_some_and(|bucket| bucket.line().is_some())
            && !learn(known, &minimal)
        {
            folder.discard();
            return None;
        }
        let folder = folder.with_minimal(&jury.problem, &minimal).finish(self.setup.observer);
        Some(self.described(
            jury,
            bug,
            &minimal,
            folder.map(|folder| folder.join(MINIMAL_FILE)).as_deref(),
        ))
    }

    fn described(
        &self,
        jury: &Jury,
        bug: &Bug,
        found: &Finding,
        path: Option<&Path>,
    ) -> FuzzFinding {
        let quoted = |bytes: &[u8]| bytes[..bytes.len().min(MAX_QUOTED)].escape_ascii().to_string();
        let shown = FuzzFinding {
            index: bug.index,
            reason: found.rejection.reason.clone(),
            input: quoted(found.bytes()),
            folder: path.and_then(Path::parent).map(Name::spelled).unwrap_or_default(),
            replay: path.map(|path| self.replay(jury, path).command_line()).unwrap_or_default(),
            ..FuzzFinding::default()
        };
        let kind = match found.bucket.as_ref().map(|bucket| bucket.symptom) {
            Some(Symptom::Crash(kind)) => kind.name(),
            Some(Symptom::Refusal) => "refusal",
            Some(Symptom::OtherAnswer) => "answer",
            Some(Symptom::BrokenProperty) | None => return shown,
        };
        let (form, phrase) = words_for(found.form);
        FuzzFinding {
            reason: format!("on {phrase}: {}", shown.reason),
            kind: Some(kind.to_owned()),
            form: Some(form.to_owned()),
            place: found.bucket.as_ref().and_then(|bucket| bucket.line()).map(str::to_owned),
            times: bug.times,
            was_saved: bug.saved_as.is_some(),
            original_bytes: bug.finding.bytes().len(),
            minimal_bytes: found.bytes().len(),
            stderr: found.stderr.telling_lines(),
            expected: found.expected.as_deref().map(quoted),
            actual: found.expected.as_ref().map(|_| quoted(&found.output)),
            ..shown
        }
    }

    fn replay(&self, jury: &Jury, path: &Path) -> Arguments {
        let Replay { puzzle, options } = self.setup.replay(&*jury.problem, path.parent());
        let mut replay = Arguments::default();
        replay.word("fuzz");
        replay.named("--puzzle", puzzle);
        replay.named("--exec", self.request.exec.as_ref().map(|exec| &exec.line));
        replay.named("--replay", Some(path));
        for skip in &self.request.skipped {
            replay.option("--skip", Some(skip.name()));
        }
        replay.extend(options);
        replay
    }
}

/// Gives a form's name in a stored report, and a phrase for a file of that form.
fn words_for(form: Form) -> (&'static str, &'static str) {
    match form {
        Form::Clean | Form::AsSaved => ("valid", "a valid file"),
        Form::Damaged => ("damaged", "a damaged file"),
        Form::Variant(variant) => (
            variant.name(),
            match variant {
                WhitespaceVariant::Crlf => "a valid file with CRLF line ends",
                WhitespaceVariant::NoFinalNewline => "a valid file with no final newline",
                WhitespaceVariant::TrailingSpaces => "a valid file with trailing spaces",
            },
        ),
    }
}
