//! A build with sanitizers that is made beside the usual one, in case a failure needs explaining.

use std::sync::Arc;

use super::build::Language;
use super::{BackgroundBuild, Built, Exec, Limits, Program};

/// Dropping it ends the compiler.
pub(crate) struct SanitizedBuild {
    /// None if the program can have no such build, or is one already.
    recipe: Option<(Exec, Limits)>,
    started: Option<BackgroundBuild<Option<Program>>>,
}

fn build((exec, limits): (Exec, Limits)) -> Option<Program> {
    match Program::build(&exec, limits) {
        Ok(Built::Ready(program)) if program.is_sanitized() => Some(*program),
        _ => None,
    }
}

impl SanitizedBuild {
    /// With only one of `jobs`, nothing is built until it is asked for.
    pub fn start(exec: &Exec, limits: &Limits, jobs: usize) -> Self {
        let exec = Exec { is_abandoned: Arc::default(), ..exec.clone() };
        let first_word = exec.words().ok().and_then(|words| words.into_iter().next());
        let language = first_word.and_then(|word| Language::of(word.as_ref()));
        let recipe = (!limits.sanitize && language.is_some_and(|language| language.has_sanitizers))
            .then(|| (exec.clone(), Limits { sanitize: true, ..limits.clone() }));
        let start = |recipe| BackgroundBuild::start(&exec, jobs, || build(recipe));
        Self { started: recipe.clone().and_then(start), recipe }
    }

    /// None if it does not build.
    pub fn finish(self) -> Option<Program> {
        match self.started {
            Some(started) => started.finish()?,
            None => build(self.recipe?),
        }
    }
}
