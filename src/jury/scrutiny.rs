//! Whether an input that was made from guesses is legal, as far as the reference can show that.

use std::sync::{Arc, OnceLock};

use anyhow::Result;

use crate::exec::{Job, Program, Timing, Tool};
use crate::system::interrupt::StopToken;

pub(crate) struct Scrutiny {
    reference: Arc<Tool>,
    legal: Vec<u8>,
    /// None unless it is C or C++ in which the sanitizers find nothing on the legal input.
    sanitized: OnceLock<Option<Program>>,
}

fn trips(sanitized: &Program, input: &[u8], stop: StopToken) -> Result<bool> {
    let run = sanitized.run(Job::new(input, Timing::Trial(sanitized.limits.time), stop))?;
    Ok(run.rejection.is_some_and(|rejection| !rejection.verdict.is_limit()))
}

impl Scrutiny {
    pub fn new(reference: Arc<Tool>, legal: Vec<u8>) -> Self {
        Self { reference, legal, sanitized: OnceLock::new() }
    }

    /// Why `input` is taken to be illegal, if it is.
    pub fn objection(&self, input: &[u8], stop: StopToken) -> Result<Option<String>> {
        let build = || {
            let sanitized = self.reference.program().ok()?.with_sanitizers()?.without_symbols();
            (!trips(&sanitized, &self.legal, StopToken::INTERRUPT).ok()?).then_some(sanitized)
        };
        let Some(sanitized) = self.sanitized.get_or_init(build) else { return Ok(None) };
        let why = || {
            format!(
                "{} trips a sanitizer on it, so it is likely to be illegal",
                self.reference.title()
            )
        };
        Ok(trips(sanitized, input, stop)?.then(why))
    }
}
