//! Writes schools and answers in the judge's format.

use super::{Case, NO_ROUTE};
use crate::grid::geometry::Route;
use crate::text::grid::{write_pair, write_rows};

pub(super) fn write_case(case: &Case, out: &mut Vec<u8>) {
    write_pair(case.size().rows, case.guards.len(), out);
    let digits = case.guards.iter().map(|guard| (guard.cell, b'0' + guard.number));
    write_rows(
        &case.layout.floor,
        b'X',
        digits.chain([(case.entrance(), b'E'), (case.classroom(), b'C')]),
        out,
    );
    for guard in &case.guards {
        out.extend([b'0' + guard.number, b' ', guard.heading.letter(), b'\n']);
    }
}

pub(super) fn write_answer(_: &Case, answer: &Option<Route>, out: &mut Vec<u8>) {
    match answer {
        Some(route) => out.extend(route.steps().iter().flat_map(|step| [step.letter(), b'\n'])),
        None => out.extend(NO_ROUTE.iter().chain(b"\n")),
    }
}
