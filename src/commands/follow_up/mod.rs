//! What `stress` and `shrink` do about a failure once it has been printed.

mod fix;

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

use self::fix::Fixer;
use crate::config::Setup;
use crate::findings::diagnosis;
use crate::jury::Jury;
use crate::jury::subject::ProgramSubject;
use crate::mutants::Source;
use crate::problem::Verdict;
use crate::report::Failure;
use crate::system::interrupt::{self, unless_cancelled};

/// A program that has been tested, and its jury.
pub(crate) struct Accused {
    pub jury: Arc<Jury>,
    pub subject: Arc<ProgramSubject>,
}

impl Accused {
    /// Asks the sanitizers, and looks for a fix if there is `fix_time`. Trouble here is only warned
    /// of, since the failures stand.
    pub fn follow_up(
        &self,
        setup: &Setup,
        failures: &mut [&mut Failure],
        fix_time: Option<Duration>,
    ) {
        if interrupt::requested() {
            return;
        }
        diagnosis::ask_sanitizers(&self.subject.program, failures, setup.observer);
        let inputs: Vec<Vec<u8>> = failures.iter().map(|each| each.whole_input.clone()).collect();
        let Some(first) = failures.first_mut().filter(|first| first.verdict != Verdict::JudgeError)
        else {
            return;
        };
        let source = self.source(setup);
        first.editable = source.is_ok();
        let Some(time) = fix_time else { return };
        first.fixes = Some(Vec::new());
        let found = source
            .and_then(|source| Fixer::new(setup, self, &source, time)?.search(&inputs, first));
        if let Err(error) = unless_cancelled(found) {
            setup.observer.warn(&format!("cannot look for a fix: {error:#}"));
        }
    }

    fn source(&self, setup: &Setup) -> Result<Source<'_>> {
        self.jury.required_oracle()?;
        Source::of(&self.subject.program, &setup.limits)
    }
}
