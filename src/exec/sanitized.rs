//! A build with sanitizers that is made beside the usual one, in case a failure needs explaining.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread::JoinHandle;

use super::build::Language;
use super::{Built, Exec, Limits, Program};

/// Dropping it ends the compiler.
pub(crate) struct SanitizedBuild {
    /// None if the program can have no such build, or is one already.
    recipe: Option<(Exec, Limits)>,
    thread: Option<JoinHandle<Option<Program>>>,
    is_abandoned: Arc<AtomicBool>,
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
        let is_abandoned = Arc::<AtomicBool>::default();
        let first_word = exec.words().ok().and_then(|words| words.into_iter().next());
        let language = first_word.and_then(|word| Language::of(word.as_ref()));
        let recipe = (!limits.sanitize && language.is_some_and(|language| language.has_sanitizers))
            .then(|| {
                let exec = Exec { is_abandoned: Arc::clone(&is_abandoned), ..exec.clone() };
                (exec, Limits { sanitize: true, ..limits.clone() })
            });
        let spawn = |recipe| std::thread::Builder::new().spawn(|| build(recipe)).ok();
        Self { thread: recipe.clone().filter(|_| jobs > 1).and_then(spawn), recipe, is_abandoned }
    }

    /// None if it does not build.
    pub fn finish(mut self) -> Option<Program> {
        match self.thread.take() {
            Some(thread) => thread.join().ok()?,
            None => build(self.recipe.take()?),
        }
    }
}

impl Drop for SanitizedBuild {
    fn drop(&mut self) {
        if let Some(thread) = self.thread.take() {
            self.is_abandoned.store(true, Relaxed);
            let _ = thread.join();
        }
    }
}
