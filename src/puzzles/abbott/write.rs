//! Writes mazes and answers in the judge's format.

use super::signs::{Listing, SignLine, Signs, Turn};
use super::{Case, GRID, NO_SOLUTION, POINTS_PER_LINE};
use crate::grid::geometry::{Cell, Heading, Route};
use crate::grid::rng::Rng;

/// A cell off the grid, which only a wrong solver names, still gets one byte that is no coordinate.
fn digit(coordinate: usize) -> u8 {
    b'0' + coordinate.wrapping_add(1).min(10) as u8
}

pub(super) fn write_case(case: &Case, out: &mut Vec<u8>) {
    let Case { start, goal, .. } = *case;
    out.extend_from_slice(&case.name);
    out.extend([b'\n', digit(start.row), b' ', digit(start.col), b' ', case.heading.letter()]);
    out.extend([b' ', digit(goal.row), b' ', digit(goal.col), b'\n']);
    match &case.listing {
        Listing::Sorted => write_signs(&case.signs, None, out),
        Listing::Shuffled(seed) => {
            write_signs(&case.signs, Some(Rng::new(*seed, "listing", 0)), out)
        }
        Listing::Lines(lines) => lines.iter().for_each(|line| write_line(line, out)),
    }
    out.extend_from_slice(b"0\n");
}

pub(super) fn write_answer(case: &Case, answer: &Option<Route>, out: &mut Vec<u8>) {
    out.extend_from_slice(&case.name);
    match answer {
        Some(route) => {
            for (index, cell) in route.cells(case.start).enumerate() {
                if index % POINTS_PER_LINE == 0 {
                    out.extend_from_slice(b"\n ");
                }
                out.extend_from_slice(&[b' ', b'(', digit(cell.row), b',', digit(cell.col), b')']);
            }
        }
        None => {
            out.extend_from_slice(b"\n  ");
            out.extend_from_slice(NO_SOLUTION);
        }
    }
    out.push(b'\n');
}

fn write_line(line: &SignLine, out: &mut Vec<u8>) {
    out.extend([digit(line.cell.row), b' ', digit(line.cell.col)]);
    for (heading, turns) in &line.groups {
        out.extend([b' ', heading.letter()]);
        out.extend(turns.iter().map(|turn| turn.letter()));
    }
    out.extend_from_slice(b" *\n");
}

/// For each order of the three turns and each set of them: the letters, and the length of the
/// group with its space and heading. An empty group has none.
static GROUP_TEXTS: [[([u8; 3], u8); 8]; 6] = {
    let orders = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];
    let mut table = [[([0; 3], 0_u8); 8]; 6];
    let mut index = 0;
    while index < 6 * 8 * 3 {
        let (order, set) = (index / 24, index / 3 % 8);
        let turn = orders[order][index % 3];
        if set >> turn & 1 == 1 {
            let (letters, length) = &mut table[order][set];
            let written = (*length).saturating_sub(2);
            letters[written as usize] = Turn::ALL[turn].letter();
            *length = written + 3;
        }
        index += 1;
    }
    table
};

/// Writes each group whole from a table, with no branch on the arrows.
fn write_signs(signs: &Signs, mut rng: Option<Rng>, out: &mut Vec<u8>) {
    const LONGEST_LINE: usize = 32;
    let (mut cells, mut count) = ([Cell::default(); GRID.area() + 1], 0);
    for cell in GRID.cells() {
        cells[count] = cell;
        count += usize::from(signs.at(cell).0 != 0);
    }
    if let Some(rng) = &mut rng
        && rng.percent(50)
    {
        rng.shuffle(&mut cells[..count]);
    }
    let mut end = out.len();
    out.resize(end + count * LONGEST_LINE, 0);
    for &cell in &cells[..count] {
        let (sign, draw) =
            (signs.at(cell), rng.as_mut().map_or(0, Rng::bits).to_le_bytes().map(usize::from));
        // A start, a direction and a swap of the middle pair give every order of four.
        let places = [[0, 1, 2, 3], [0, 2, 1, 3], [0, 1, 3, 2]][(draw[4] * 3) >> 8];
        let line = &mut out[end..][..LONGEST_LINE];
        line[..3].copy_from_slice(&[digit(cell.row), b' ', digit(cell.col)]);
        let mut length = 3;
        for (place, order) in places.into_iter().zip(draw) {
            let heading = Heading::clockwise(draw[5] + place * (draw[6] | 1));
            let ([first, second, third], group_length) =
                GROUP_TEXTS[(order * 6) >> 8][sign.group(heading)];
            line[length..][..5].copy_from_slice(&[b' ', heading.letter(), first, second, third]);
            length += usize::from(group_length);
        }
        line[length..][..3].copy_from_slice(b" *\n");
        end += length + 3;
    }
    out.truncate(end);
}
