//! A fourth puzzle behind the whole command line: the fewest knight's moves from `S` to `G` that
//! land on no `#`, or -1. A file has the number of cases, then for each `ROWS COLUMNS` and a grid.
//!
//! ```text
//! cargo run --release --example custom_puzzle -- stress --puzzle knight
//! cargo run --release --example custom_puzzle -- bench --puzzle knight
//! ```

use std::collections::{HashMap, VecDeque};
use std::ops::RangeInclusive;
use std::process::ExitCode;

use mazebench::{
    App, Cell, Edit, Family, Framing, Lines, ParseError, Puzzle, Request, Rng, Size, Solver,
};

struct Knight;

#[derive(Clone, Debug, PartialEq)]
struct Board {
    size: Size,
    /// One word per row, with a bit set for each cell that is no wall.
    open: Vec<u64>,
    start: Cell,
    goal: Cell,
}

impl Board {
    /// None unless the grid has one `S` and one `G`.
    fn new(rows: &[Vec<u8>]) -> Option<Self> {
        let size = Size { rows: rows.len(), cols: rows.first()?.len() };
        let only = |symbol: u8| {
            let cells =
                (0..size.rows).flat_map(|row| (0..size.cols).map(move |col| Cell::new(row, col)));
            let mut found = cells.filter(|cell| rows[cell.row][cell.col] == symbol);
            found.next().filter(|_| found.next().is_none())
        };
        let bits = |row: &Vec<u8>| {
            row.iter().rev().fold(0, |word, &cell| word << 1 | u64::from(cell != b'#'))
        };
        Some(Self {
            size,
            open: rows.iter().map(bits).collect(),
            start: only(b'S')?,
            goal: only(b'G')?,
        })
    }

    fn is_open(&self, cell: Cell) -> bool {
        self.size.contains(cell) && self.open[cell.row] >> cell.col & 1 == 1
    }

    fn rows(&self) -> Vec<Vec<u8>> {
        let symbol = |cell: Cell| match self.is_open(cell) {
            _ if cell == self.start => b'S',
            _ if cell == self.goal => b'G',
            true => b'.',
            false => b'#',
        };
        (0..self.size.rows)
            .map(|row| (0..self.size.cols).map(|col| symbol(Cell::new(row, col))).collect())
            .collect()
    }

    fn random(rng: &mut Rng, size: Size, wall_percent: usize) -> Self {
        let mut cell = || if rng.percent(wall_percent) { b'#' } else { b'.' };
        let mut cells: Vec<u8> = (2..size.rows * size.cols).map(|_| cell()).chain(*b"SG").collect();
        rng.shuffle(&mut cells);
        let rows: Vec<Vec<u8>> = cells.chunks(size.cols).map(<[u8]>::to_vec).collect();
        Self::new(&rows).expect("it has both ends")
    }

    fn edited<'a>(
        &'a self,
        change: impl Fn(&mut Vec<Vec<u8>>) + Send + Sync + 'a,
    ) -> Edit<'a, Self> {
        Box::new(move || {
            let mut rows = self.rows();
            change(&mut rows);
            Self::new(&rows)
        })
    }
}

impl Puzzle for Knight {
    const NAME: &'static str = "knight";
    const FRAMING: Framing<'static> = Framing::Counted;
    const JUDGE_SIDES: RangeInclusive<usize> = 1..=64;
    const FAMILIES: &'static [Family<Board>] = &[
        Family::new("sparse", "20% walls", |rng, Request { size, .. }| {
            Board::random(rng, size, 20)
        }),
        Family::new("dense", "60% walls", |rng, Request { size, .. }| Board::random(rng, size, 60)),
    ];

    type Case = Board;
    type Answer = Option<usize>;

    fn read_case(lines: &mut Lines) -> Result<Board, ParseError> {
        let [rows, cols] = lines.numbers("the numbers of rows and columns", Self::JUDGE_SIDES)?;
        let grid = (0..rows).map(|_| lines.row(cols, b".#SG")).collect::<Result<Vec<_>, _>>()?;
        Board::new(&grid).ok_or_else(|| lines.error("expected one S and one G"))
    }

    fn write_case(board: &Board, out: &mut Vec<u8>) {
        out.extend(format!("{} {}\n", board.size.rows, board.size.cols).bytes());
        out.extend(board.rows().join(&b'\n'));
        out.push(b'\n');
    }

    fn write_answer(_: &Board, moves: &Option<usize>, out: &mut Vec<u8>) {
        out.extend(moves.map_or("-1\n".to_owned(), |moves| format!("{moves}\n")).bytes());
    }

    fn size(board: &Board) -> Size {
        board.size
    }

    fn solver() -> Box<dyn Solver<Self>> {
        Box::new(Packed)
    }

    fn reference() -> Option<Box<dyn Solver<Self>>> {
        Some(Box::new(Reference))
    }

    fn length(moves: &Option<usize>) -> Option<usize> {
        *moves
    }

    fn edits(board: &Board) -> Vec<Edit<'_, Board>> {
        let without_row = |row| board.edited(move |rows| _ = rows.remove(row));
        let without_col =
            |col| board.edited(move |rows| rows.iter_mut().for_each(|row| _ = row.remove(col)));
        (0..board.size.rows).map(without_row).chain((0..board.size.cols).map(without_col)).collect()
    }
}

/// The textbook breadth-first search.
struct Reference;

impl Solver<Knight> for Reference {
    fn solve(&mut self, board: &Board) -> Option<usize> {
        let mut moves = HashMap::from([(board.start, 0)]);
        let mut queue = VecDeque::from([board.start]);
        while let Some(cell) = queue.pop_front().filter(|&cell| cell != board.goal) {
            for (down, across) in
                [(1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1), (-2, 1), (-1, 2)]
            {
                let next = Cell::new(
                    cell.row.wrapping_add_signed(down),
                    cell.col.wrapping_add_signed(across),
                );
                if board.is_open(next) && !moves.contains_key(&next) {
                    moves.insert(next, moves[&cell] + 1);
                    queue.push_back(next);
                }
            }
        }
        moves.get(&board.goal).copied()
    }
}

/// Every cell reached so far leaps at once, since a leap is a shift of a nearby row:
///
/// ```text
/// two rows away   . x . x .     shifted by one
/// one row away    x . . . x     shifted by two
/// this row        . . o . .
/// ```
struct Packed;

impl Solver<Knight> for Packed {
    fn solve(&mut self, board: &Board) -> Option<usize> {
        // Two empty rows above the board and two below it save any test for the edge.
        let mut reached = [0_u64; 68];
        reached[board.start.row + 2] = 1 << board.start.col;
        let mut moves = 0;
        while reached[board.goal.row + 2] >> board.goal.col & 1 == 0 {
            let before = reached;
            for (row, open) in board.open.iter().enumerate() {
                let near = before[row + 1] | before[row + 3];
                let far = before[row] | before[row + 4];
                reached[row + 2] |= (near << 2 | near >> 2 | far << 1 | far >> 1) & open;
            }
            if reached == before {
                return None;
            }
            moves += 1;
        }
        Some(moves)
    }
}

fn main() -> ExitCode {
    App::new().puzzle::<Knight>().run()
}
