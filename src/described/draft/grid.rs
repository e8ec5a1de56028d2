//! One grid of a sample. Most layouts are dropped for their sizes alone, so its cells are read only
//! when they are asked for.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use super::layout::{Lines, Spacing, is_number};
use crate::grid::BitGrid;
use crate::grid::geometry::{Cell, Size};
use crate::grid::layers::Stack;
use crate::grid::planes::BitPlanes;

/// Any layers are kept one below the other.
#[derive(Clone, Debug)]
pub(super) struct SampleGrid<'a> {
    pub size: Size,
    pub layer_height: usize,
    /// A row that is too short ends in spaces.
    rows: Lines<'a>,
    spacing: Spacing,
    contents: Rc<OnceCell<Contents>>,
}

#[derive(Debug)]
struct Contents {
    /// An ASCII character's code is its own, and the other symbols follow.
    codes: BitPlanes,
    /// Each of the others first occurs in this row, at these bytes.
    others: Vec<(usize, Range<usize>)>,
    /// So many cells have each code.
    counts: Vec<usize>,
}

const ASCII_SYMBOLS: usize = 128;
static ASCII: &str = {
    const BYTES: [u8; ASCII_SYMBOLS] = {
        let (mut bytes, mut code) = ([0; ASCII_SYMBOLS], 0);
        while code < ASCII_SYMBOLS {
            bytes[code] = code as u8;
            code += 1;
        }
        bytes
    };
    match str::from_utf8(&BYTES) {
        Ok(text) => text,
        Err(_) => unreachable!(),
    }
};

impl Contents {
    fn read(rows: Lines, spacing: Spacing, width: usize) -> Self {
        let (mut others, mut counts) = (Vec::new(), vec![0; ASCII_SYMBOLS]);
        let (mut codes, mut known) = (BitPlanes::default(), HashMap::new());
        for (number, row) in rows.iter().enumerate() {
            let text = if spacing == Spacing::WithSpaces { row.text } else { row.text.trim() };
            if spacing != Spacing::Spaced && text.is_ascii() && text.len() == width {
                codes.extend_from_bytes(text.as_bytes());
                text.bytes().for_each(|byte| counts[usize::from(byte)] += 1);
                continue;
            }
            let cells: Vec<&str> = match spacing {
                Spacing::Spaced => text.split_whitespace().collect(),
                _ => text.split_inclusive(|_| true).collect(),
            };
            codes.extend(cells.into_iter().chain(std::iter::repeat(" ")).take(width).map(|cell| {
                let code = match cell.as_bytes() {
                    &[byte] => usize::from(byte),
                    _ => *known.entry(cell).or_insert_with(|| {
                        let start = cell.as_ptr().addr() - row.text.as_ptr().addr();
                        others.push((number, start..start + cell.len()));
                        counts.push(0);
                        counts.len() - 1
                    }),
                };
                counts[code] += 1;
                code as u32
            }));
        }
        Self { codes, others, counts }
    }
}

impl<'a> SampleGrid<'a> {
    pub fn new(rows: Lines<'a>, spacing: Spacing, width: usize, layer_height: usize) -> Self {
        let size = Size::new(rows.len(), width);
        Self { size, layer_height, rows, spacing, contents: Rc::default() }
    }

    fn contents(&self) -> &Contents {
        self.contents.get_or_init(|| Contents::read(self.rows, self.spacing, self.size.cols))
    }

    fn symbol(&self, code: usize) -> &'a str {
        let Some(other) = code.checked_sub(ASCII_SYMBOLS) else { return &ASCII[code..=code] };
        let (row, bytes) = self.contents().others[other].clone();
        &self.rows[row].text[bytes]
    }

    pub fn at(&self, cell: Cell) -> &'a str {
        self.symbol(self.contents().codes.get(self.size.index(cell)) as usize)
    }

    /// Gives the symbol of each cell, in reading order.
    pub fn cells(&self) -> impl Iterator<Item = &'a str> {
        self.contents().codes.iter().map(|code| self.symbol(code as usize))
    }

    fn codes_in_use(&self) -> impl Iterator<Item = (usize, usize)> {
        self.contents().counts.iter().copied().enumerate().filter(|&(_, count)| count > 0)
    }

    /// Gives each symbol that occurs, with the number of its cells.
    pub fn counts(&self) -> impl Iterator<Item = (&'a str, usize)> {
        self.codes_in_use().map(|(code, count)| (self.symbol(code), count))
    }

    pub fn symbols(&self) -> impl Iterator<Item = &'a str> {
        self.counts().map(|(symbol, _)| symbol)
    }

    pub fn count(&self, symbols: &[&str]) -> usize {
        self.counts().filter(|(symbol, _)| symbols.contains(symbol)).map(|(_, count)| count).sum()
    }

    pub fn is_of_numbers(&self) -> bool {
        self.symbols().all(is_number)
    }

    pub fn has_space(&self) -> bool {
        let has_space = |text: &str| text.contains(' ') || text.len() < self.size.cols;
        self.spacing == Spacing::WithSpaces && self.rows.iter().any(|row| has_space(row.text))
    }

    /// The cells that hold one of `symbols` are open.
    pub fn plane(&self, symbols: &[&str]) -> BitGrid {
        let codes = self.codes_in_use().filter(|&(code, _)| symbols.contains(&self.symbol(code)));
        let ranges = codes.map(|(code, _)| code as u32..=code as u32);
        BitGrid::from_mask(self.size, &self.contents().codes.within(ranges))
    }

    /// Whether the open cells of `cells`, of which there is one at least, are linked through `floor`.
    pub fn links(&self, floor: &BitGrid, cells: &BitGrid) -> bool {
        let stack = Stack { size: self.size, height: self.layer_height };
        let links_all = |first| (!&stack.reachable(floor, first) & cells).count_open() == 0;
        cells.open_cells().next().is_some_and(links_all)
    }

    /// Gives the symbol of each cell on the edge.
    pub fn edge(&self) -> impl Iterator<Item = &'a str> {
        Vec::from_iter(BitGrid::edge(self.size).open_cells()).into_iter().map(|cell| self.at(cell))
    }
}
