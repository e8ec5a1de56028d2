//! What `stress` and `shrink` do about a failure once it has been printed.

mod fix;

use std::time::Duration;

use anyhow::{Context, Result};

use self::fix::Fixer;
use crate::config::Setup;
use crate::exec::{Exec, SanitizedBuild};
use crate::findings::diagnosis;
use crate::jury::{Jury, Subject};
use crate::mutants::SourceCode;
use crate::problem::Verdict;
use crate::report::Failure;
use crate::system::interrupt::{self, unless_cancelled};

/// What is tested, and its jury.
pub(crate) struct Tested {
    pub jury: Jury,
    pub subject: Subject,
}

/// It is set up before the search, so that its build is ready sooner.
pub(crate) struct Postmortem {
    sanitized: SanitizedBuild,
    /// This is None unless a fix is wanted.
    fix_time: Option<Duration>,
}

impl Postmortem {
    pub fn start(setup: &Setup, exec: &Exec, fix_time: Option<Duration>) -> Self {
        Self { sanitized: SanitizedBuild::start(exec, &setup.limits, setup.choices.jobs), fix_time }
    }

    /// Asks the sanitizers, and looks for a fix. Trouble here is only warned of, since the failures stand.
    pub fn finish(self, setup: &Setup, tested: &Tested, failures: &mut [&mut Failure]) {
        if interrupt::requested() {
            return;
        }
        diagnosis::ask_sanitizers(&tested.jury, self.sanitized, failures, setup.observer);
        let inputs: Vec<Vec<u8>> = failures.iter().map(|each| each.whole_input.clone()).collect();
        let is_about_answers = failures.iter().any(|each| !each.verdict.is_about_resources());
        let Some(first) = failures.first_mut().filter(|first| first.verdict != Verdict::JudgeError)
        else {
            return;
        };
        let source = tested.source(setup);
        first.editable = source.is_ok();
        let Some(time) = self.fix_time else { return };
        first.fixes = Some(Vec::new());
        let found = source.and_then(|source| {
            Fixer::new(setup, tested, &source, time, is_about_answers)?.search(&inputs, first)
        });
        if let Err(error) = unless_cancelled(found) {
            setup.observer.warn(&format!("cannot look for a fix: {error:#}"));
        }
    }
}

impl Tested {
    fn source(&self, setup: &Setup) -> Result<SourceCode<'_>> {
        self.jury.required_oracle()?;
        SourceCode::of(
            self.subject.program().context("only a program has a source")?,
            &setup.limits,
        )
    }
}
