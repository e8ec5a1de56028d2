//! Climbs on the reference's output, to the case with the greatest answer.

use anyhow::Result;

use super::by_reference::Builder;
use crate::grid::rng::Rng;
use crate::grid::strokes::Stroke;
use crate::problem::size_limits::SizeLimits;
use crate::problem::steering::is_worth_keeping;
use crate::problem::{Case, file};
use crate::system::interrupt::StopToken;
use crate::system::observer::Stage;
use crate::system::ordered;
use crate::text::Tokens;

/// The climb starts from the hard cases at this size. Larger ones would take too many steps.
const CELLS: usize = 900;
const ATTEMPTS_PER_FAMILY: usize = 4;
const KEPT: usize = 6;
const ROUND: u64 = 48;
/// Its length is counted in rounds, so that a seed gives the same suite on any machine.
const ROUNDS: u64 = 60;
const SLOW_ROUNDS: u64 = 6;

/// The last number of the first line that has one, which passes over a case's label.
fn height(answer: &[u8]) -> Option<f64> {
    let number = |word: &[u8]| {
        str::from_utf8(word).ok()?.parse().ok().filter(|value: &f64| value.is_finite())
    };
    answer
        .split(|&byte| byte == b'\n')
        .find_map(|line| Tokens::exact(line).filter_map(number).last())
}

/// None if the answers are no numbers. `small` are valid cases to start from too.
pub(super) fn greatest_answer<'a>(
    builder: &Builder,
    small: impl Iterator<Item = (&'a Case, &'a [u8])>,
) -> Result<Option<Case>> {
    let Builder { setup, jury, seed, size_limits } = *builder;
    let Some((extremes, mutation)) = jury.problem.extremes().zip(jury.problem.mutation()) else {
        return Ok(None);
    };
    let measured = |case: Option<Case>| -> Result<Option<(f64, Case)>> {
        let Some(case) = case else { return Ok(None) };
        if !jury.is_valid(std::slice::from_ref(&case), StopToken::INTERRUPT)? {
            return Ok(None);
        }
        let answers =
            jury.ask(&file::write_one(&*jury.problem, &case), None, StopToken::INTERRUPT)?.known();
        Ok(answers.and_then(|answers| height(&answers.text)).zip(Some(case)))
    };
    let small = small.filter(|(case, _)| is_worth_keeping(case));
    let mut best: Vec<(f64, Case)> =
        small.filter_map(|(case, answer)| Some((height(answer)?, case.clone()))).collect();
    if best.is_empty() {
        return Ok(None);
    }
    let is_slow = size_limits.starts_slowly
        || size_limits.routine_cells < usize::MAX
        || jury.validity.is_costly();
    let rounds = if is_slow { SLOW_ROUNDS } else { ROUNDS };
    let stage = Stage::of_steps(setup.observer, "climbing to the greatest answer", rounds as usize);
    let start = SizeLimits {
        most_cells: size_limits.routine_cells.min(size_limits.most_cells).min(CELLS),
        most_magnitude: size_limits.routine_magnitude.min(CELLS as u64),
        ..size_limits
    };
    let families = extremes.hard_families().len();
    let hard = |index: usize| {
        measured(extremes.hard_case(
            index % families,
            index / families % 3,
            start,
            &mut Rng::new(seed, "foot", index as u64),
        ))
    };
    best.extend(ordered::map(0..families * ATTEMPTS_PER_FAMILY, hard)?.into_iter().flatten());
    for round in 0..=rounds {
        // Of equal ones the later stay, so that the climb drifts across level ground.
        best.sort_by(|one, other| one.0.total_cmp(&other.0));
        best.drain(..best.len().saturating_sub(KEPT));
        let step = |index: u64| {
            let mut rng = Rng::new(seed, "climb", index);
            let (_, parent) = &best[rng.below(best.len())];
            let stroke = (parent.size().area() > 0 && rng.percent(50))
                .then(|| Stroke::random(&mut rng, parent.size(), None));
            measured(match stroke {
                Some(stroke) => mutation.repainted(parent, &stroke, &mut rng),
                None => mutation
                    .nudged(parent, &mut rng)
                    .filter(|case| case.cells() <= 2 * CELLS.max(parent.cells())),
            })
        };
        let steps = if round < rounds { round * ROUND..(round + 1) * ROUND } else { 0..0 };
        let children = ordered::map(steps, step)?;
        best.extend(children.into_iter().flatten());
        stage.step();
    }
    Ok(best.pop().map(|(_, case)| case))
}
