//! Chooses the cells for symbols and positions.

use std::collections::VecDeque;

use super::recipe::Spread;
use crate::grid::BitGrid;
use crate::grid::geometry::{Cell, Size};
use crate::grid::layers::Stack;
use crate::grid::rng::Rng;

const TRIES: usize = 12;
/// The most cells that searches of the whole grid may visit for one case, beyond a few searches.
const SEARCH_CELLS: usize = 200_000;
const FEW_SEARCHES: usize = 5;
/// The most words that scans for any cell that fits may read for one case.
const SCAN_WORDS: usize = 20_000_000;
/// The cells of a list after so many are chosen plainly, since it may have a million lines.
const MAX_ANCHORS: usize = 2000;

/// The cells that may be chosen are open.
type Fits<'a> = &'a BitGrid;

/// How many cells of one kind lie.
#[derive(Clone, Copy)]
pub(super) enum Crowd {
    /// Side by side, from the top.
    Block,
    EveryOtherRow,
    Scattered,
}

impl Crowd {
    /// Each stands here as often as it is wanted.
    pub const USUAL: [Self; 4] =
        [Self::Block, Self::EveryOtherRow, Self::Scattered, Self::Scattered];
}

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
            return if fits.is_open(cell) { Some(cell) } else { self.anywhere(rng, fits) };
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
                return Some(Cell::new((rows - 1) / 2, (cols - 1) / 2))
                    .filter(|&cell| fits.is_open(cell));
            }
            Spread::Far | Spread::Central if can_search => return self.farthest(rng, fits),
            Spread::DeadEnds if can_search => return self.dead_end(rng, fits),
            _ => {}
        }
        let suggested: [Cell; TRIES] =
            std::array::from_fn(|attempt| self.suggest(rng, spread, attempt));
        let mut fitting = suggested.into_iter().filter(|&cell| fits.is_open(cell));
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

    fn stack(&self) -> Stack {
        Stack { size: self.size(), height: self.layer_height }
    }

    fn farthest(&mut self, rng: &mut Rng, fits: Fits) -> Option<Cell> {
        self.searches += 1;
        let size = self.size();
        let starts = match &self.anchors[..] {
            [] => vec![self.anywhere(rng, &BitGrid::open(size))?],
            anchors => anchors.to_vec(),
        };
        if let Some((2.., cell)) = self.stack().farthest(&self.open, &starts, fits) {
            return Some(cell);
        }
        // In a plan with no routes, what is far is across the grid.
        let last = starts[starts.len() - 1];
        let across = |at: usize, length: usize| {
            if at * 2 < length { length - 1 - self.margin } else { self.margin }
        };
        Some(Cell::new(across(last.row, size.rows), across(last.col, size.cols)))
            .filter(|&cell| fits.is_open(cell))
    }

    fn at_other_end(&mut self, fits: Fits) -> Option<Cell> {
        let stack = self.stack();
        let Self { open, anchors, along_walk, .. } = self;
        let cells = along_walk.get_or_insert_with(|| {
            let first = Vec::from_iter(open.open_cells().take(1));
            let end = Vec::from_iter(stack.farthest(open, &first, open).map(|(_, cell)| cell));
            stack.by_distance(open, &end).into_iter().map(|(_, cell)| cell).collect()
        });
        let next = || if anchors.len() % 2 == 0 { cells.pop_front() } else { cells.pop_back() };
        std::iter::from_fn(next).find(|&cell| fits.is_open(cell))
    }

    fn dead_end(&mut self, rng: &mut Rng, fits: Fits) -> Option<Cell> {
        self.searches += 1;
        let ends = self.open.dead_ends() & fits;
        ends.open_cells().nth(rng.below(ends.count_open()))
    }

    /// An open cell if one fits, or else any that does.
    fn anywhere(&mut self, rng: &mut Rng, fits: Fits) -> Option<Cell> {
        let size = self.size();
        let tried = [(); TRIES].map(|()| rng.cell(size));
        let mut fitting = tried.into_iter().filter(|&cell| fits.is_open(cell));
        if let Some(cell) = fitting.clone().find(|&cell| self.open.is_open(cell)) {
            return Some(cell);
        }
        if self.scanned > SCAN_WORDS {
            let latest = self.anchors.iter().rev().take(TRIES).copied();
            return fitting.chain(latest).find(|&cell| fits.is_open(cell));
        }
        if !self.is_open_used_up {
            if let Some(cell) = fits.next_common(&self.open, tried[0], &mut self.scanned) {
                return Some(cell);
            }
            self.is_open_used_up = self.anchors.len() >= MAX_ANCHORS / 10;
        }
        fitting.next().or_else(|| fits.next_common(fits, tried[0], &mut self.scanned))
    }

    /// Up to `count` different cells that fit. Closed cells come after all the open ones.
    pub fn pick_many(&self, rng: &mut Rng, count: usize, crowd: Crowd, fits: Fits) -> Vec<Cell> {
        let mut picked = Vec::new();
        for pool in [self.open.clone() & fits, !&self.open & fits] {
            let wanted = (count - picked.len()).min(pool.count_open());
            let in_rows =
                |parity: usize| pool.open_cells().filter(move |cell| cell.row % 2 == parity);
            match crowd {
                Crowd::Block => picked.extend(pool.open_cells().take(wanted)),
                Crowd::EveryOtherRow => picked.extend(in_rows(0).chain(in_rows(1)).take(wanted)),
                Crowd::Scattered => picked.extend(sample(rng, &pool, wanted)),
            }
        }
        picked
    }
}

/// Draws so many of the open cells of `pool`, which has enough, in a random order.
fn sample(rng: &mut Rng, pool: &BitGrid, count: usize) -> Vec<Cell> {
    let (mut drawn, mut left) = (Vec::with_capacity(count), pool.count_open());
    for cell in pool.open_cells().take_while(|_| count > 0) {
        if rng.below(left) < count - drawn.len() {
            drawn.push(cell);
        }
        left -= 1;
    }
    rng.shuffle(&mut drawn);
    drawn
}
