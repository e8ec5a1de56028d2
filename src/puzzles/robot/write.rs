//! Writes grids and answers in the judge's format.

use super::{Case, Programs};
use crate::text::grid::{write_pair, write_rows};

pub(super) fn write_case(case: &Case, out: &mut Vec<u8>) {
    write_pair(case.size().rows, case.size().cols, out);
    write_rows(
        &case.layout.floor,
        b'*',
        [(case.start(), case.heading.letter()), (case.destination(), b'X')],
        out,
    );
}

pub(super) fn write_answer(_: &Case, answer: &Option<Programs>, out: &mut Vec<u8>) {
    let (length, count) = answer.map_or((0, 0), |programs| (programs.length, programs.count));
    write_pair(length as usize, count as usize, out);
}
