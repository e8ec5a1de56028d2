//! Replays a claimed walk. Any legal walk that ends on the classroom is right.

use super::{Case, Guard, Monitor, NO_ROUTE};
use crate::grid::geometry::{Cell, Heading, Route};
use crate::problem::{Flaw, Puzzle};
use crate::text::{Tokens, counted};

pub(super) fn read_answer(
    _: &Case,
    _: Option<&Case>,
    tokens: &mut Tokens,
) -> Result<Option<Route>, Box<Flaw>> {
    if tokens.take_words(NO_ROUTE, <[u8]>::eq) {
        return Ok(None);
    }
    let rules = *tokens;
    let steps = std::iter::from_fn(|| {
        let mut ahead = *tokens;
        let token = ahead.next()?;
        let step =
            Heading::from_letter(token[0]).filter(|step| rules.is(token, &[step.letter()]))?;
        *tokens = ahead;
        Some(step)
    });
    let route: Route = steps.collect();
    match route.steps().len() {
        0 => Err(Flaw::new(tokens.expected("a step (N, S, E or W) or -1"))),
        count if tokens.peek().is_some() => {
            Err(Flaw::new(tokens.expected(&format!("N, S, E or W for step {}", count + 1))))
        }
        _ => Ok(Some(route)),
    }
}

pub(super) fn check(
    case: &Case,
    claimed: &Option<Route>,
    best: &Option<Route>,
) -> Result<(), Box<Flaw>> {
    let Some(route) = claimed else {
        return Guard::length(best).map_or(Ok(()), |steps| {
            Err(Flaw::new(format!(
                "it prints -1, but a route of {} exists",
                counted(steps, "step")
            )))
        });
    };
    let reaches: Vec<(&Monitor, Cell)> = case
        .guards
        .iter()
        .map(|guard| (guard, case.sight(guard).last().unwrap_or(guard.cell)))
        .collect();
    let mut end = case.entrance();
    for (step, cell) in route.cells(case.entrance()).enumerate() {
        let watcher = reaches.iter().find(|&&(guard, last)| is_between(cell, guard.cell, last));
        let reason = match watcher {
            None if !case.is_wall(cell) => {
                end = cell;
                continue;
            }
            None if case.size().contains(cell) => {
                format!("step {step} enters the wall at {cell}")
            }
            None => format!("step {step} leaves the grid at {end}"),
            Some((guard, _)) if step == 0 => {
                format!("guard {} watches the entrance {cell}, so there is no route", guard.number)
            }
            Some((guard, _)) if guard.cell == cell => {
                format!("step {step} enters {cell}, where guard {} stands", guard.number)
            }
            Some((guard, _)) => {
                format!("step {step} enters {cell}, which guard {} watches", guard.number)
            }
        };
        let walked = route.steps()[..step.saturating_sub(1)].iter().copied().collect();
        return Err(Flaw::on_walk(reason, walked, Some(cell)));
    }
    if end != case.classroom() {
        let reason = format!("the walk ends at {end}, not at the classroom {}", case.classroom());
        return Err(Flaw::on_walk(reason, route.clone(), Some(end)));
    }
    match best {
        Some(_) => Ok(()),
        None => Err(Flaw::in_best(format!(
            "a legal walk of {} was missed",
            counted(route.steps().len(), "step")
        ))),
    }
}

/// Whether `cell` lies on the straight stretch from `a` to `b`.
fn is_between(cell: Cell, a: Cell, b: Cell) -> bool {
    (a.row.min(b.row)..=a.row.max(b.row)).contains(&cell.row)
        && (a.col.min(b.col)..=a.col.max(b.col)).contains(&cell.col)
}
