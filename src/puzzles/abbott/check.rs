//! Replays a claimed route against the signs. Any shortest route is right.

use super::signs::Turn;
use super::{Abbott, Case, GRID, NO_SOLUTION};
use crate::grid::geometry::{Cell, Route};
use crate::problem::{Flaw, Puzzle};
use crate::text::{Line, Tokens, counted, quoted};

/// The cell that `(r,c)` names, which is off the grid if a digit is 0.
fn read_point(token: &[u8]) -> Option<Cell> {
    let &[b'(', row @ b'0'..=b'9', b',', col @ b'0'..=b'9', b')'] = token else { return None };
    Some(Cell::new(
        usize::from(row - b'0').wrapping_sub(1),
        usize::from(col - b'0').wrapping_sub(1),
    ))
}

pub(super) fn read_answer(
    case: &Case,
    next: Option<&Case>,
    tokens: &mut Tokens,
) -> Result<Option<Route>, Box<Flaw>> {
    if !tokens.take_words(&case.name, <[u8]>::eq) {
        return Err(Flaw::new(tokens.expected(&format!("the name {}", quoted(&case.name)))));
    }
    let rules = *tokens;
    let Some(first) = tokens.peek().and_then(read_point) else {
        if tokens.take_words(NO_SOLUTION, |token, word| rules.is(token, word)) {
            return Ok(None);
        }
        return Err(Flaw::new(tokens.expected("a route or `No Solution Possible`")));
    };
    if first != case.start {
        return Err(Flaw::on_walk(
            format!("the route starts at {first}, not at {}", case.start),
            Route::default(),
            Some(first),
        ));
    }
    tokens.next();

    // The next maze's name may look like a point.
    let next_name = next.and_then(|next| rules.of(&next.name).next());
    let (mut cell, mut steps) = (first, Vec::with_capacity(32));
    loop {
        let mut ahead = *tokens;
        let token = ahead.next();
        let arrived = cell == case.goal && !steps.is_empty();
        let Some(point) = token.and_then(read_point).filter(|_| !(arrived && token == next_name))
        else {
            if !arrived && token != next_name && token.is_some() {
                replay(case, &steps.iter().copied().collect())?;
                let reason = tokens.expected(&format!("the point after {cell}"));
                return Err(Flaw::on_walk(reason, steps.into_iter().collect(), Some(cell)));
            }
            return Ok(Some(steps.into_iter().collect()));
        };
        let Some(heading) = cell.heading_to(point) else {
            let walked = steps.iter().copied().collect();
            replay(case, &walked)?;
            let reason = format!("step {} jumps from {cell} to {point}", steps.len() + 1);
            return Err(Flaw::on_walk(reason, walked, Some(point)));
        };
        steps.push(heading);
        (cell, *tokens) = (point, ahead);
    }
}

pub(super) fn check(
    case: &Case,
    claimed: &Option<Route>,
    best: &Option<Route>,
) -> Result<(), Box<Flaw>> {
    let shortest = Abbott::length(best);
    let Some(route) = claimed else {
        return shortest.map_or(Ok(()), |steps| {
            Err(Flaw::new(format!(
                "it says there is no solution, but a route of {} exists",
                counted(steps, "step")
            )))
        });
    };
    let (end, steps) = (replay(case, route)?, route.steps().len());
    let reason = match shortest {
        _ if steps == 0 => "the route takes no step, but it must leave the start".to_owned(),
        _ if end != case.goal => {
            format!("the route ends at {end}, not at the goal {}", case.goal)
        }
        Some(shortest) if steps == shortest => return Ok(()),
        Some(shortest) if steps > shortest => {
            let reason = format!("the route takes {steps} steps, but {shortest} would do");
            return Err(Flaw::on_walk(reason, route.clone(), None));
        }
        _ => {
            return Err(Flaw::in_best(format!(
                "a legal route of {} was missed",
                counted(steps, "step")
            )));
        }
    };
    Err(Flaw::on_walk(reason, route.clone(), Some(end)))
}

pub(super) fn is_answer_phrase(line: Line) -> bool {
    Tokens::forgiving(line.text).take_words(NO_SOLUTION, <[u8]>::eq_ignore_ascii_case)
}

/// Where a route ends, if every step is legal.
fn replay(case: &Case, route: &Route) -> Result<Cell, Box<Flaw>> {
    let (mut cell, mut arriving) = (case.start, case.heading);
    for (index, &leaving) in route.steps().iter().enumerate() {
        let next = cell.step(leaving);
        let allowed =
            if index == 0 { leaving == case.heading } else { case.allows(cell, arriving, leaving) };
        if !allowed || !GRID.contains(next) {
            let (way, travel) = (leaving.name(), arriving.name());
            let what = match Turn::between(arriving, leaving) {
                _ if allowed => format!("leaves the grid at {cell}"),
                _ if index == 0 => format!("goes {way}, but the start is left heading {travel}"),
                None => format!("turns back at {cell}, which no sign allows"),
                Some(_) if case.signs.at(cell).group(arriving) == 0 => {
                    format!("goes on from {cell}, which has no sign for travelling {travel}")
                }
                Some(turn) => format!(
                    "goes {} at {cell}, which the sign for travelling {travel} forbids",
                    turn.name()
                ),
            };
            let walked = route.steps()[..index].iter().copied().collect();
            return Err(Flaw::on_walk(format!("step {} {what}", index + 1), walked, Some(next)));
        }
        (cell, arriving) = (next, leaving);
    }
    Ok(cell)
}
