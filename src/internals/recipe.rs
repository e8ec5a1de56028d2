//! Turns any bytes into valid puzzles, in such a way that a small change to the bytes is a small
//! change to a puzzle. That is what lets coverage steer a fuzzer.
//!
//! Twelve bytes choose a puzzle, a family, a size and a seed. Each four after them are a stroke,
//! which draws a line of walls or floor, moves a mark, or replaces one of a maze's signs.

use std::sync::Arc;

use super::REGISTRY;
use crate::grid::geometry::{Cell, Heading, Size};
use crate::problem::generation::Options;
use crate::problem::{Case, Problem, file};
use crate::text::Input;

/// Past two words, and past the largest grid that the robot's rows take.
const MAX_SIDE: usize = 140;

/// A row, a column, and two bytes that say what to do there.
type Stroke = [u8; 4];
type Lines = Vec<Vec<u8>>;

/// The case after the strokes, and a small one that then meets the same solver's scratch space.
pub(super) fn cases(bytes: &[u8]) -> Option<(&'static Arc<dyn Problem>, Vec<Case>)> {
    let (&[puzzle, family, rows, cols], rest) = bytes.split_first_chunk()?;
    let (&seed, strokes) = rest.split_first_chunk()?;
    let problem = &REGISTRY.all()[usize::from(puzzle) % REGISTRY.all().len()];
    let families = problem.families();
    let family = families[usize::from(family) % families.len()].name;
    let seed = u64::from_le_bytes(seed);
    let draw = |most: usize| {
        let within =
            |most: usize| Size::new(usize::from(rows) % most + 1, usize::from(cols) % most + 1);
        let sizes =
            [within(most), Size::square(within(most).rows), within(problem.largest()?.rows)];
        let size = sizes.into_iter().find(|&size| problem.check_size(size).is_ok());
        let options = Options {
            seed,
            family: Some(family.to_owned()),
            size,
            loose: true,
            ..Options::default()
        };
        Some(problem.own_generator(&options).ok()?.case(seed >> 32))
    };
    let base = draw(MAX_SIDE)?;
    let text = file::write_one(&**problem, &base);
    let mut lines: Lines = text.split(|&byte| byte == b'\n').map(<[u8]>::to_vec).collect();
    for &stroke in strokes.as_chunks().0 {
        match problem.name() {
            "abbott" => replace_sign(&mut lines, stroke),
            "guard" => paint(&mut lines[1..], base.size(), b'X', stroke),
            _ => paint(&mut lines[1..], base.size(), b'*', stroke),
        }
    }
    let mut cases = file::read(&**problem, Input::from_text(&lines.join(&b'\n')))
        .expect("strokes keep a file sound");
    cases.extend(draw(MAX_SIDE / 4));
    Some((problem, cases))
}

fn replace_sign(lines: &mut Lines, [row, col, low, high]: Stroke) {
    const ABOVE_SIGNS: usize = 2;
    let mut line = vec![b'1' + row % 9, b' ', b'1' + col % 9, b' '];
    let mut signs = lines.split_off(ABOVE_SIGNS);
    signs.retain(|sign| !sign.starts_with(&line));
    for (heading, arrows) in Heading::ALL.into_iter().zip([low, low >> 4, high, high >> 4]) {
        if arrows % 8 != 0 {
            line.push(heading.letter());
            line.extend((0..3).filter(|turn| arrows >> turn & 1 == 1).map(|turn| b"FLR"[turn]));
            line.push(b' ');
        }
    }
    line.push(b'*');
    lines.push(line);
    lines.extend(signs);
}

/// `kind` has a heading in its lowest two bits, another in the next two, and then what to do.
/// A line takes the two headings by turns, so it is straight or a staircase.
fn paint(rows: &mut [Vec<u8>], size: Size, wall: u8, [row, col, kind, length]: Stroke) {
    let mut cell = Cell::new(usize::from(row) % size.rows, usize::from(col) % size.cols);
    let is_mark = |byte: u8| byte != wall && byte != b'.';
    let colour = match kind / 16 % 3 {
        0 => wall,
        1 => b'.',
        _ => {
            let marks: Vec<Cell> =
                size.cells().filter(|cell| is_mark(rows[cell.row][cell.col])).collect();
            let from = marks[usize::from(length) % marks.len()];
            let mark = rows[from.row][from.col];
            rows[from.row][from.col] = std::mem::replace(&mut rows[cell.row][cell.col], mark);
            return;
        }
    };
    let headings = [kind, kind / 4].map(|bits| Heading::clockwise(bits.into()));
    for heading in headings.into_iter().cycle().take(usize::from(length) + 1) {
        if !size.contains(cell) {
            break;
        }
        if !is_mark(rows[cell.row][cell.col]) {
            rows[cell.row][cell.col] = colour;
        }
        cell = cell.step(heading);
    }
}
