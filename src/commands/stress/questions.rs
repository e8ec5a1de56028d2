//! After a search that found nothing, relaxes one guess at a time. A difference that needs a relaxed
//! guess is a question for the user, and no verdict.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::Request;
use super::search::Search;
use crate::findings::shrinker::FreshFiles;
use crate::findings::{Reducer, ShrinkPlan};
use crate::jury::counterexample::Counterexample;
use crate::problem::doubt::{Guesses, Relaxed};
use crate::problem::generator::Options;
use crate::problem::size_limits::{SMALL_CELLS, SizeLimits};
use crate::problem::steering::Corpus;
use crate::problem::{Case, Problem, Verdict};
use crate::report::{Evidence, Question};
use crate::runner::campaign::Campaign;
use crate::system::interrupt;

/// More would bury the one that matters.
const MAX_QUESTIONS: usize = 5;
/// A reference may never end on an input that breaks a true guess.
const PATIENCE: Duration = Duration::from_secs(1);
const SHRINK_TIME: Duration = Duration::from_secs(1);
/// What each relaxed guess gets where the run is bounded by its cases alone.
const LEAST_CASES: u64 = 50;
const MOST_TIME: Duration = Duration::from_secs(3);

#[derive(Default)]
pub(super) struct Asked {
    pub questions: Vec<Question>,
    /// A failure that turned out to break no guess.
    pub failure: Option<Counterexample>,
}

pub(super) fn ask(
    search: &Search,
    guesses: &Guesses,
    samples: &[Case],
    size_limits: SizeLimits,
    time: Option<Duration>,
) -> Result<Asked> {
    let doubted = guesses.doubt.as_ref().map(|(guess, _)| Relaxed {
        guess: guess.clone(),
        breach: String::new(),
        problem: Arc::clone(&guesses.sure),
    });
    let all: Vec<&Relaxed> = guesses.relaxed.iter().chain(&doubted).collect();
    let cases =
        search.request.cases.map(|cases| (cases / all.len().max(1) as u64).max(LEAST_CASES));
    let request = Request { seed: search.request.seed, cases, ..Request::default() };
    let mut asked = Asked::default();
    let mut left = time;
    for (place, relaxed) in all.iter().enumerate() {
        let is_about_answer = relaxed.breach.is_empty();
        if interrupt::requested() || asked.questions.len() >= MAX_QUESTIONS && !is_about_answer {
            continue;
        }
        let doubt = search.jury.doubt.filter(|_| !is_about_answer);
        let mut jury = search.setup.wary_jury(&relaxed.problem, doubt, &search.jury.scrutiny)?;
        jury.patience = Some(PATIENCE);
        let jury = Arc::new(jury);
        let Some(program) =
            search.program.as_ref().map(|program| Arc::new(program.before(Arc::clone(&jury))))
        else {
            break;
        };
        let inquiry = Search {
            setup: search.setup,
            request: &request,
            jury,
            subject: program.clone(),
            program: Some(program),
            guesses: None,
        };
        let options = Options {
            seed: request.seed,
            size_limits,
            max_cells: Some(size_limits.most_cells.min(2 * SMALL_CELLS)),
            ..Options::default()
        };
        let campaign = Arc::new(Campaign::new(Arc::clone(&inquiry.jury), &options, None)?);
        let started = Instant::now();
        let share = left.map_or(MOST_TIME, |left| left / (all.len() - place) as u32);
        let found = inquiry.run_campaign(&campaign, Corpus::new(samples), Some(share))?.failure;
        left = left.map(|left| left.saturating_sub(started.elapsed()));
        let Some(found) =
            found.filter(|found| found.counterexample.rejection.verdict != Verdict::JudgeError)
        else {
            continue;
        };
        let plan = ShrinkPlan {
            time: search.request.shrinking.time.min(SHRINK_TIME),
            ..ShrinkPlan::default()
        };
        let reducer = Reducer {
            jury: &inquiry.jury,
            subject: &*inquiry.subject,
            plan: &plan,
            observer: search.setup.observer,
        };
        let original = found.counterexample;
        let is_sure =
            |found: &Counterexample| !is_about_answer && guesses.sure.is_valid(&found.cases);
        let small = if is_sure(&original) {
            original
        } else {
            reducer.minimal(original, FreshFiles::tiny(&inquiry.jury))
        };
        if is_sure(&small) {
            asked.failure = Some(small);
            break;
        }
        let breach = Some(relaxed.breach.clone()).filter(|_| !is_about_answer);
        asked.questions.push(question(&*relaxed.problem, &relaxed.guess, breach, small));
    }
    Ok(asked)
}

pub(super) fn question(
    problem: &dyn Problem,
    guess: &str,
    breach: Option<String>,
    found: Counterexample,
) -> Question {
    Question {
        guess: guess.to_owned(),
        breach,
        twin: found.twin.as_ref().map(|twin| Evidence::new(&twin.input, &[], &twin.output)),
        evidence: Evidence::new(
            &found.input(problem),
            found.expected.as_deref().unwrap_or_default(),
            &found.output,
        ),
        verdict: found.rejection.verdict,
        reason: found.rejection.reason,
    }
}
