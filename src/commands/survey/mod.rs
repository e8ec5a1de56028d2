//! Small cases with the reference's answers, from which the kinds of answer are learnt.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Result, bail};

use crate::config::Setup;
use crate::jury::{Discards, Expected, Jury};
use crate::problem::answer_kind::AnswerKind;
use crate::problem::generator::Options;
use crate::problem::size_limits::{SMALL_CELLS, SizeLimits};
use crate::problem::steering::{Corpus, Signature, is_worth_keeping};
use crate::problem::{Case, file};
use crate::runner::campaign::{Campaign, Drawing};
use crate::system::interrupt::StopToken;
use crate::system::observer::Stage;
use crate::system::ordered::{self, break_if};
use crate::text::quoted;

/// `suite` and `audit` look for the kinds of answer with one seed, so that they agree.
pub(crate) const KINDS_SEED: u64 = 0;
/// Each round is steered by the answers of those before it.
const ROUND: usize = 32;
const ROUNDS: usize = 12;
/// Where each case takes a slow program's start, or may be large.
const SLOW_ROUNDS: usize = 4;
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
    /// Such as "an answer such as `NO`".
    pub name: String,
}

pub(crate) fn survey(
    setup: &Setup,
    jury: &Arc<Jury>,
    seed: u64,
    size_limits: SizeLimits,
    samples: &[Case],
) -> Result<Vec<Surveyed>> {
    jury.required_oracle()?;
    let max_cells = Some(size_limits.routine_cells.min(SMALL_CELLS));
    let size_limits = SizeLimits { most_magnitude: size_limits.routine_magnitude, ..size_limits };
    let options = Options {
        seed,
        size_limits,
        max_cells,
        one_per_file: true,
        is_costly: true,
        ..Options::default()
    };
    let campaign = Campaign::new(Arc::clone(jury), &options, setup.generator.clone())?;
    let is_slow = size_limits.routine_cells < SMALL_CELLS || !campaign.has_own_families();
    let count = ROUND * if is_slow { SLOW_ROUNDS } else { ROUNDS };
    let stage = Stage::of_steps(setup.observer, "trying small cases", count);
    let mut corpus = Corpus::new(samples);
    let mut discards = Discards::default();
    let mut found = Vec::new();
    for first in (0..count as u64).step_by(ROUND) {
        let so_far = corpus.clone();
        let work = |index: u64, stop: StopToken| {
            let mut drawing = Drawing { corpus: Some(&so_far), ..Drawing::new(stop) };
            let cases = campaign.draw(index, index, &mut drawing)?;
            if cases.is_empty() {
                return Ok((None, drawing.discards));
            }
            let is_from_program = campaign.is_programs(index);
            let surveyed = match jury.ask(&file::write(&*jury.problem, &cases), None, stop)? {
                Expected::Known(known) => {
                    Some(Surveyed { cases, answer: known.text, is_from_program })
                }
                Expected::Missing(why) | Expected::Failed(why) => {
                    drawing.discards.add_broken(why, None);
                    None
                }
            };
            Ok((surveyed, drawing.discards))
        };
        ordered::for_each(
            first..first + ROUND as u64,
            StopToken::INTERRUPT,
            work,
            |(surveyed, unused)| {
                stage.step();
                discards.absorb(unused);
                if let Some(Surveyed { cases, answer, .. }) = &surveyed {
                    let answered = Signature::of_each(answer, cases.len()).into_iter().zip(cases);
                    for (signature, case) in answered.filter(|(_, case)| is_worth_keeping(case)) {
                        corpus.add(signature, case.clone());
                    }
                }
                found.extend(surveyed);
                break_if(false)
            },
        )?;
    }
    if found.len() as u64 <= discards.broken {
        bail!(
            "JE: too few cases can be used; for the first of the rest, {}",
            discards.why().unwrap_or_default()
        );
    }
    Ok(found)
}

/// The kinds that the first lines of the answers have.
pub(crate) fn kinds(survey: &[Surveyed]) -> Vec<KnownKind> {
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

/// For each of `kinds`, whether some line of `answer` has it.
pub(crate) fn kinds_in(answer: &[u8], kinds: &[KnownKind]) -> Vec<bool> {
    let mut present = vec![false; kinds.len()];
    for (kind, _) in AnswerKind::of_lines(answer) {
        if let Some(place) = kinds.iter().position(|known| known.kind == kind) {
            present[place] = true;
        }
    }
    present
}
