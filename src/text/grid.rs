//! Reading and writing grids of one character per cell: `.`, a wall, or one of a few marks.

use super::{Input, Line, ParseError, clean_line_end, counted};
use crate::grid::geometry::Cell;
use crate::grid::{BitGrid, low_bits, ones};
use crate::simd::{Simd, with_simd};

/// A mapped file comes from main memory, and the next case can be on its way while this one is solved.
const PREFETCH_BYTES: usize = 12 << 10;

/// Why a character cannot stand in a cell.
pub(crate) enum Rejected {
    Unknown,
    /// There may be only one of the named thing, and it is in this other cell.
    Second(&'static str, Cell),
}

/// Collects the cells that are neither plain floor nor wall.
pub(crate) trait Marks {
    const WALL: u8;
    /// The characters allowed, for messages.
    const ALPHABET: &'static str;

    /// Notes an upper-case `mark`. A row may be read twice, so a repeat in the same cell is fine.
    fn place(&mut self, mark: u8, cell: Cell) -> Result<(), Rejected>;
}

/// Records `cell` as the place of the only `what`.
pub(crate) fn place_once(
    slot: &mut Option<Cell>,
    cell: Cell,
    what: &'static str,
) -> Result<(), Rejected> {
    match *slot.get_or_insert(cell) {
        first if first == cell => Ok(()),
        first => Err(Rejected::Second(what, first)),
    }
}

/// Reads every row of `grid`, which is closed and has its size. Marked cells are open.
pub(crate) fn read_rows<M: Marks>(
    input: &mut Input,
    grid: &mut BitGrid,
    marks: &mut M,
) -> Result<(), ParseError> {
    let rows = grid.size().rows;
    let mut row = 0;
    loop {
        let (bytes, next_row) = with_simd!(input.backend, simd => read_clean_rows(simd, input.window(), row, grid, marks));
        input.advance(bytes, next_row - row);
        if next_row == rows {
            return Ok(());
        }
        row = next_row;
        if input.window().len() < grid.stride() * 64 + 2 && input.widen_window() {
            continue;
        }
        let line = input.expect_line(|| format!("row {} of {rows}", next_row + 1))?;
        read_any_row(line, next_row, grid, marks)?;
        row += 1;
    }
}

/// Takes rows, 64 cells at a time, while they are exactly as a judge writes them. Gives the bytes
/// taken and the first row not taken.
#[inline(always)]
fn read_clean_rows<S: Simd, M: Marks>(
    simd: S,
    window: &[u8],
    first_row: usize,
    grid: &mut BitGrid,
    marks: &mut M,
) -> (usize, usize) {
    // The judges' rows take one word or two, and a loop of a known length costs nothing.
    match grid.stride() {
        1 => read_rows_of_stride(simd, window, first_row, grid, 1, marks),
        2 => read_rows_of_stride(simd, window, first_row, grid, 2, marks),
        stride => read_rows_of_stride(simd, window, first_row, grid, stride, marks),
    }
}

#[inline(always)]
fn read_rows_of_stride<S: Simd, M: Marks>(
    simd: S,
    window: &[u8],
    first_row: usize,
    grid: &mut BitGrid,
    stride: usize,
    marks: &mut M,
) -> (usize, usize) {
    let size = grid.size();
    let last_cells = low_bits(size.cols - (stride - 1) * 64);
    let mut rest = window;
    let mut row = first_row;
    for words in grid.rows_mut(first_row).chunks_exact_mut(stride) {
        let Some(text) = rest.get(..stride * 64 + 2) else { break };
        let Some(line_end) = clean_line_end(&rest[size.cols..]) else { break };
        let blocks = text.as_chunks::<64>().0;
        let mut any_marks = 0;
        let mut marks_of_last = 0;
        for (word, cells) in words.iter_mut().zip(blocks) {
            simd.prefetch(cells.as_ptr().wrapping_add(PREFETCH_BYTES));
            any_marks |= marks_of_last;
            *word = !simd.equal_bits(cells, M::WALL);
            marks_of_last = *word & !simd.equal_bits(cells, b'.');
        }
        words[stride - 1] &= last_cells;
        if any_marks | (marks_of_last & last_cells) != 0
            && !place_marks(simd, blocks, words, row, marks)
        {
            break;
        }
        rest = &rest[size.cols + line_end..];
        row += 1;
    }
    (window.len() - rest.len(), row)
}

/// Says whether every mark among a row's open cells could be placed.
#[inline(always)]
fn place_marks<S: Simd>(
    simd: S,
    blocks: &[[u8; 64]],
    open: &[u64],
    row: usize,
    marks: &mut impl Marks,
) -> bool {
    for (index, (word, cells)) in open.iter().zip(blocks).enumerate() {
        for bit in ones(word & !simd.equal_bits(cells, b'.')) {
            if marks.place(cells[bit], Cell::new(row, index * 64 + bit)).is_err() {
                return false;
            }
        }
    }
    true
}

fn read_any_row<M: Marks>(
    line: Line,
    row: usize,
    grid: &mut BitGrid,
    marks: &mut M,
) -> Result<(), ParseError> {
    let size = grid.size();
    let wanted = || format!("row {} of {} with {}", row + 1, size.rows, counted(size.cols, "cell"));
    let words = grid.row_mut(row);
    words.fill(0);
    let (mut col, mut end) = (0, 0);
    for word in line.words() {
        for (offset, byte) in (word.offset..).zip(word.text.iter().map(u8::to_ascii_uppercase)) {
            let placed = if byte == b'.' || byte == M::WALL {
                Ok(())
            } else {
                marks.place(byte, Cell::new(row, col))
            };
            match placed {
                // What follows a grid starts with a number, so here it means that rows are missing.
                Err(_) if line.exactly().is_some_and(|[first, _]| first.number().is_some()) => {
                    return Err(line.expected(line.trimmed(), &wanted()));
                }
                Err(Rejected::Unknown) => return Err(line.unknown_character(offset, M::ALPHABET)),
                _ if col == size.cols => {
                    return Err(line.error(offset, format!("expected {}, found more", wanted())));
                }
                Err(Rejected::Second(what, first)) => {
                    return Err(line.error(
                        offset,
                        format!("expected one {what}, found a second; the first is at {first}"),
                    ));
                }
                Ok(()) => words[col / 64] |= u64::from(byte != M::WALL) << (col % 64),
            }
            (col, end) = (col + 1, offset + 1);
        }
    }
    if col < size.cols {
        return Err(line.error(end, format!("expected {}, found {col}", wanted())));
    }
    Ok(())
}

/// Writes a line of two numbers.
pub(crate) fn write_pair(first: usize, second: usize, out: &mut Vec<u8>) {
    let mut digits = itoa::Buffer::new();
    out.extend_from_slice(digits.format(first).as_bytes());
    out.push(b' ');
    out.extend_from_slice(digits.format(second).as_bytes());
    out.push(b'\n');
}

pub(crate) fn write_rows(
    grid: &BitGrid,
    wall: u8,
    marks: impl IntoIterator<Item = (Cell, u8)>,
    out: &mut Vec<u8>,
) {
    let (size, start) = (grid.size(), out.len());
    let width = size.cols + 1;
    // Rows are written eight cells at a time, so the last needs room to run over.
    out.resize(start + size.rows * width + 8, 0);
    let text = &mut out[start..];
    for row in 0..size.rows {
        grid.spread_row(row, &mut text[row * width..], b'.', wall);
        text[row * width + size.cols] = b'\n';
    }
    for (cell, mark) in marks {
        text[cell.row * width + cell.col] = mark;
    }
    out.truncate(start + size.rows * width);
}

/// The header's numbers and the rows below it, in upper case and without spaces, for telling one
/// grid puzzle from another.
pub(crate) fn glimpse(lines: &[Line]) -> Option<(Vec<usize>, Vec<Vec<u8>>)> {
    let header = lines.iter().position(|&line| super::shapes::starts_with_two_numbers(line))?;
    let numbers: Vec<usize> =
        lines[header].words().map(|word| word.number()).collect::<Option<_>>()?;
    let cells =
        |line: &Line| line.words().flat_map(|word| word.text).map(u8::to_ascii_uppercase).collect();
    let rows = lines[header + 1..].iter().take(numbers[0]).map(cells).collect();
    Some((numbers, rows))
}
