//! Chooses the cells for symbols and positions.

use std::collections::VecDeque;

use super::recipe::Spread;
use crate::grid::BitGrid;
use crate::grid::flood::UNREACHED;
use crate::grid::geometry::{Cell, Heading, Size};
use crate::grid::layers::Stack;
use crate::grid::rng::Rng;

const TRIES: usize = 12;
/// The most cells that searches of the whole grid may visit for one case, beyond a few searches.
const SEARCH_CELLS: usize = 200_000;
const FEW_SEARCHES: usize = 5;
/// The same for scans that look for any cell that fits.
const SCAN_CELLS: usize = 10_000_000;
/// The cells of a list after so many are chosen plainly, since it may have a million lines.
const MAX_ANCHORS: usize = 2000;

type Fits<'a> = &'a dyn Fn(Cell) -> bool;

pub(super) struct Placer {
    /// Cells that the plan leaves open are preferred.
    pub open: BitGrid,
    pub margin: usize,
    pub layer_height: usize,
    pub spread: Spread,
    /// The cells chosen so far.
    pub anchors: Vec<Cell>,
    /// The open cells in the order of the longest walk, once they have been needed.
    along_walk: Option<VecDeque<Cell>>,
    searches: usize,
    scanned: usize,
    /// A scan has found no open cell that fits, so later ones do not look for one.
    is_open_used_up: bool,
}

impl Placer {
    pub fn new(open: BitGrid, margin: usize, spread: Spread) -> Self {
        Self {
            layer_height: open.size().rows,
            open,
            margin,
            spread,
            anchors: Vec::new(),
            along_walk: None,
            searches: 0,
            scanned: 0,
            is_open_used_up: false,
        }
    }

    fn size(&self) -> Size {
        self.open.size()
    }

    /// One cell that `fits`, if there is any.
    pub fn pick(&mut self, rng: &mut Rng, fits: Fits) -> Option<Cell> {
        if self.anchors.len() >= MAX_ANCHORS {
            let cell = rng.cell(self.size());
            return if fits(cell) { Some(cell) } else { self.anywhere(rng, fits) };
        }
        let spread =
            if self.spread == Spread::Varied { Spread::pick_one(rng) } else { self.spread };
        let cell = self.by_spread(rng, spread, fits).or_else(|| self.anywhere(rng, fits))?;
        self.anchors.push(cell);
        Some(cell)
    }

    fn by_spread(&mut self, rng: &mut Rng, spread: Spread, fits: Fits) -> Option<Cell> {
        let each_visits = self.size().area() + self.anchors.len();
        let can_search = self.searches < FEW_SEARCHES || self.searches * each_visits < SEARCH_CELLS;
        match spread {
            Spread::Alternating => return self.at_other_end(fits),
            Spread::Central if self.anchors.is_empty() => {
                let Size { rows, cols } = self.size();
                return Some(Cell::new((rows - 1) / 2, (cols - 1) / 2)).filter(|&cell| fits(cell));
            }
            Spread::Far | Spread::Central if can_search => return self.farthest(rng, fits),
            Spread::DeadEnds if can_search => return self.dead_end(rng, fits),
            _ => {}
        }
        let suggested: Vec<Cell> =
            (0..TRIES).map(|attempt| self.suggest(rng, spread, attempt)).collect();
        let mut fitting =
            suggested.into_iter().filter(|&cell| self.size().contains(cell) && fits(cell));
        let open = fitting.clone().find(|&cell| self.open.is_open(cell));
        // A symbol may take a wall's place, and a position may be on one.
        let takes_any = spread == Spread::Aliased || spread != Spread::Anywhere && open.is_none();
        if takes_any || rng.percent(10) { fitting.next() } else { open }
    }

    /// It may be off the grid.
    fn suggest(&self, rng: &mut Rng, spread: Spread, attempt: usize) -> Cell {
        let size = self.size();
        let anywhere = rng.cell(size);
        let margin = self.margin * rng.below(4).min(1);
        let corner = Cell::new(
            rng.pick(&[margin, size.rows - 1 - margin]),
            rng.pick(&[margin, size.cols - 1 - margin]),
        );
        let in_line_with = |rng: &mut Rng, cell: Cell| {
            rng.pick(&[Cell::new(cell.row, anywhere.col), Cell::new(anywhere.row, cell.col)])
        };
        match (spread, self.anchors.last().copied()) {
            (Spread::Corners, _) => corner,
            // Once whole searches cost too much, the ends of the grid are the next best.
            (Spread::Far, _) => rng.pick(&[corner, anywhere]),
            (Spread::Edges, _) => in_line_with(rng, corner),
            (Spread::Equal, Some(last)) if attempt == 0 => last,
            (Spread::Adjacent | Spread::Equal, Some(last)) => last.step(rng.heading()),
            (Spread::InLine, Some(last)) => in_line_with(rng, last),
            (Spread::Aliased, Some(last)) => {
                let offset = rng.pick(&[1 << 16, 1 << 16, 1 << 8, 1, size.cols]);
                let index = size.index(last);
                size.cell(rng.pick(&[index + offset, index.saturating_sub(offset)]))
            }
            _ => anywhere,
        }
    }

    fn farthest(&mut self, rng: &mut Rng, fits: Fits) -> Option<Cell> {
        self.searches += 1;
        let size = self.size();
        let starts = match &self.anchors[..] {
            [] => vec![self.anywhere(rng, &|_| true)?],
            anchors => anchors.to_vec(),
        };
        let steps = Stack { size, height: self.layer_height }.distances(&self.open, &starts);
        let mut best: Option<((bool, u32), Cell)> = None;
        for (cell, &steps) in size.cells().zip(&steps) {
            let rank = (self.open.is_open(cell), steps);
            if steps != UNREACHED && best.is_none_or(|(best, _)| rank >= best) && fits(cell) {
                best = Some((rank, cell));
            }
        }
        match best {
            // In a plan with no routes, what is far is across the grid.
            Some(((_, 0..=1), _)) | None => {
                let last = starts[starts.len() - 1];
                let across = |at: usize, length: usize| {
                    if at * 2 < length { length - 1 - self.margin } else { self.margin }
                };
                Some(Cell::new(across(last.row, size.rows), across(last.col, size.cols)))
                    .filter(|&cell| fits(cell))
            }
            Some((_, cell)) => Some(cell),
        }
    }

    fn at_other_end(&mut self, fits: Fits) -> Option<Cell> {
        let Self { open, layer_height, anchors, along_walk, .. } = self;
        let cells = along_walk.get_or_insert_with(|| {
            let stack = Stack { size: open.size(), height: *layer_height };
            let by_distance = |start: Cell| {
                let steps = stack.distances(open, &[start]);
                let mut cells: Vec<Cell> = open
                    .open_cells()
                    .filter(|&cell| steps[stack.size.index(cell)] != UNREACHED)
                    .collect();
                cells.sort_by_key(|&cell| steps[stack.size.index(cell)]);
                cells
            };
            let end = open.open_cells().next().and_then(|start| by_distance(start).pop());
            end.map(by_distance).unwrap_or_default().into()
        });
        let next = || if anchors.len() % 2 == 0 { cells.pop_front() } else { cells.pop_back() };
        std::iter::from_fn(next).find(|&cell| fits(cell))
    }

    fn dead_end(&mut self, rng: &mut Rng, fits: Fits) -> Option<Cell> {
        self.searches += 1;
        let exits = |cell: Cell| {
            Heading::ALL.iter().filter(|&&heading| self.open.is_open(cell.step(heading))).count()
        };
        let ends: Vec<Cell> =
            self.open.open_cells().filter(|&cell| exits(cell) <= 1 && fits(cell)).collect();
        (!ends.is_empty()).then(|| rng.pick(&ends))
    }

    /// An open cell if one fits, or else any that does.
    fn anywhere(&mut self, rng: &mut Rng, fits: Fits) -> Option<Cell> {
        let size = self.size();
        let tried: Vec<Cell> =
            (0..TRIES).map(|_| rng.cell(size)).filter(|&cell| fits(cell)).collect();
        if let Some(&cell) = tried.iter().find(|&&cell| self.open.is_open(cell)) {
            return Some(cell);
        }
        let mut closed = tried.first().copied();
        if self.is_open_used_up && closed.is_some() {
            return closed;
        }
        let start = rng.below(size.area());
        for cell in (start..size.area()).chain(0..start).map(|index| size.cell(index)) {
            self.scanned += 1;
            if self.scanned > SCAN_CELLS {
                return closed.or_else(|| {
                    self.anchors.iter().rev().take(TRIES).copied().find(|&cell| fits(cell))
                });
            }
            if fits(cell) {
                if self.open.is_open(cell) || self.is_open_used_up {
                    return Some(cell);
                }
                closed.get_or_insert(cell);
            }
        }
        self.is_open_used_up = self.anchors.len() >= MAX_ANCHORS / 10;
        closed
    }

    /// Up to `count` different cells that fit, for a crowd: scattered, or packed from the top, or
    /// on every other row.
    pub fn pick_many(&self, rng: &mut Rng, count: usize, fits: Fits) -> Vec<Cell> {
        let mut cells: Vec<Cell> = self.size().cells().filter(|&cell| fits(cell)).collect();
        match rng.below(4) {
            0 => {}
            1 => cells.sort_by_key(|cell| cell.row % 2),
            _ => rng.shuffle(&mut cells),
        }
        let (mut open, closed): (Vec<Cell>, Vec<Cell>) =
            cells.into_iter().partition(|&cell| self.open.is_open(cell));
        open.extend(closed);
        open.truncate(count);
        open
    }
}
