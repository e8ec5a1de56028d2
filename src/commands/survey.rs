//! Small cases with the reference's answers, from which the kinds of answer are learnt.

use std::collections::BTreeMap;

use anyhow::{Result, bail};

use super::searcher::Searcher;
use crate::jury::Expected;
use crate::problem::answer_kind::AnswerKind;
use crate::problem::generation::Options;
use crate::problem::size_limits::{SMALL_CELLS, SizeLimits};
use crate::problem::{Case, JudgeError, Problem};
use crate::runner::{AnswerPolicy, Campaign, Collected, Collector};
use crate::system::interrupt::StopToken;
use crate::system::observer::Stage;
use crate::system::ordered::break_if;
use crate::text::quoted;

/// `suite` and `audit` look for the kinds of answer with one seed, so that they agree.
pub(crate) const KINDS_SEED: u64 = 0;
const CASES: u64 = 384;
/// There are fewer where each takes a slow reference's time, or may be large.
const SLOW_CASES: u64 = 128;
/// With more kinds than this, the answers are free text, and only a common one is a kind.
const MAX_KINDS: usize = 12;

/// One case, or one file of a generator program.
pub(crate) struct Surveyed {
    pub cases: Vec<Case>,
    pub answer: Vec<u8>,
    pub is_from_program: bool,
}

#[derive(Clone)]
pub(crate) struct KnownKind {
    pub kind: AnswerKind,
    /// This is a phrase such as "an answer such as `NO`".
    pub name: String,
}

pub(super) fn survey(searcher: &Searcher, seed: u64) -> Result<Vec<Surveyed>> {
    let Searcher { setup, jury, size_limits, .. } = searcher;
    let small = size_limits.routine_up_to(SMALL_CELLS);
    let options = Options {
        seed,
        size_limits: SizeLimits { most_cells: size_limits.most_cells, ..small },
        max_cells: Some(small.most_cells),
        is_costly: true,
        ..Options::default()
    };
    let campaign = Campaign::singly(jury, &options)?;
    let is_slow = small.most_cells < SMALL_CELLS || !campaign.has_own_families();
    let count = if is_slow { SLOW_CASES } else { CASES };
    let stage = Stage::of_steps(setup.observer, "trying small cases", count as usize);
    let samples = searcher.sample_cases();
    let collector = Collector {
        answering: AnswerPolicy::Quickly,
        samples: Some(&samples),
        ..Collector::new(&campaign, jury, count)
    };
    let (mut found, mut too_large) = (Vec::new(), Vec::new());
    let mut discards = collector.run(
        |made: Collected, _: StopToken| Ok(made),
        |Collected { file, expected, .. }| {
            stage.step();
            match expected {
                Expected::Known(known) => found.push(Surveyed {
                    cases: file.cases,
                    answer: known.text,
                    is_from_program: file.is_from_program,
                }),
                Expected::TooLarge(why) => too_large.push(why),
                Expected::Unasked | Expected::Failed(_) => {}
            }
            break_if(false)
        },
    )?;
    too_large.into_iter().for_each(|why| discards.add_broken(why, None));
    if found.len() as u64 <= discards.broken {
        let why = discards.why().unwrap_or_default();
        bail!(JudgeError::new(format!(
            "too few cases can be used; for the first of the rest, {why}"
        )));
    }
    Ok(found)
}

/// Lists the kinds that the first lines of the answers have. A problem's own solver says which cases
/// are solvable, which is the better measure, so there this lists none.
pub(super) fn kinds(problem: &dyn Problem, survey: &[Surveyed]) -> Vec<KnownKind> {
    let survey = if problem.own_solver().is_some() { &[] } else { survey };
    let mut seen: BTreeMap<AnswerKind, (usize, Vec<u8>)> = BTreeMap::new();
    for (kind, words) in survey.iter().filter_map(|each| AnswerKind::of_lines(&each.answer).next())
    {
        seen.entry(kind).or_insert_with(|| (0, words.join(&b' '))).0 += 1;
    }
    let least = if seen.len() > MAX_KINDS { survey.len() / MAX_KINDS } else { 0 };
    let common = seen.into_iter().filter(|(_, (count, _))| *count > least);
    common
        .map(|(kind, (_, example))| KnownKind {
            kind,
            name: format!("an answer such as {}", quoted(&example)),
        })
        .collect()
}

/// Says for each of `kinds` whether some line of `answer` has it.
pub(crate) fn kinds_in(answer: &[u8], kinds: &[KnownKind]) -> Vec<bool> {
    let mut present = vec![false; kinds.len()];
    for (kind, _) in AnswerKind::of_lines(answer) {
        if let Some(place) = kinds.iter().position(|known| known.kind == kind) {
            present[place] = true;
        }
    }
    present
}
