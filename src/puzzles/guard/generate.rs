//! Families of schools. A program gets one per run, so each must be likely to test something.

use super::packed::Packed;
use super::{Case, MAX_JUDGE_GUARDS, Monitor};
use crate::grid::BitGrid;
use crate::grid::geometry::{Cell, Heading, Route, Size};
use crate::grid::layouts::{self, Layout, enumerate, open_cell};
use crate::grid::rng::Rng;
use crate::problem::{Family, Request, Scale, Solver};
use crate::simd::Backend;

pub(super) const FAMILIES: &[Family<Case>] = &[
    Family {
        name: "random",
        description: "0% to 30% walls and 0 to 9 guards, who seldom see E or C",
        scale: Scale::Plain,
        build: random,
    },
    Family {
        name: "tiny",
        description: "every 2x2 grid, then every 3x3 one with one guard",
        scale: Scale::Exhaustive,
        build: tiny,
    },
    Family {
        name: "open",
        description: "no walls, and E and C in corners",
        scale: Scale::Any,
        build: open,
    },
    Family {
        name: "maze",
        description: "a perfect maze, or one with loops, with guards in its walls",
        scale: Scale::Any,
        build: maze,
    },
    Family {
        name: "fence",
        description: "a line of guards, sight and walls across the grid, whole or with one gap",
        scale: Scale::Any,
        build: fence,
    },
    Family {
        name: "last-straw",
        description: "guards added until the route is cut, with or without the last",
        scale: Scale::Any,
        build: last_straw,
    },
    Family {
        name: "watched-end",
        description: "a guard looks at E or C, past other guards or into a wall",
        scale: Scale::Any,
        build: watched_end,
    },
    Family {
        name: "snake",
        description: "one winding corridor: the longest routes, 106 steps at 13x13",
        scale: Scale::Large,
        build: snake,
    },
    Family {
        name: "sealed",
        description: "an open grid with the classroom walled in: the most cells searched",
        scale: Scale::Large,
        build: sealed,
    },
    Family {
        name: "corners",
        description: "25% walls and no guards, from corner to corner",
        scale: Scale::Large,
        build: corners,
    },
];

/// The longest shortest route that simulated annealing found in 13x13. A serpentine has 96 steps,
/// which would fit a program's array of 100.
#[rustfmt::skip]
const LONGEST: [&[u8; 13]; 13] = [
    b"...X..X.....X",
    b".X...X..XXX..",
    b"..X.X..X...X.",
    b"X.XX..X..X.X.",
    b"..X..X..X..X.",
    b".X..X..X..X..",
    b".X.X..X..X..X",
    b".X...X..X..X.",
    b"..XXX..X..X..",
    b"X.XX..X..XX.X",
    b"..X..X..X.X..",
    b".X...X.X...X.",
    b"...XX....X...",
];

impl Case {
    fn unguarded(layout: Layout) -> Self {
        Self { layout, guards: Vec::new() }
    }

    /// Puts a guard on `cell`, in place of a wall if there is one, unless it cannot stand there.
    fn post(&mut self, cell: Cell, heading: Heading) -> bool {
        let taken = self.layout.is_end(cell) || self.guards.iter().any(|guard| guard.cell == cell);
        let fits = !taken && self.size().contains(cell) && self.guards.len() < MAX_JUDGE_GUARDS;
        if fits {
            self.layout.floor.set(cell, true);
            self.guards.push(Monitor { number: self.guards.len() as u8 + 1, cell, heading });
        }
        fits
    }

    /// Posts a guard as [`Self::post`] does, unless some guard then sees a cell that `is_spared`.
    fn post_sparing(&mut self, cell: Cell, heading: Heading, is_spared: impl Fn(Cell) -> bool) {
        let was_open = !self.is_wall(cell);
        if !self.post(cell, heading) {
            return;
        }
        // Opening a wall lets the other guards see farther.
        let changed = if was_open { self.guards.len() - 1 } else { 0 };
        if self.guards[changed..].iter().any(|guard| self.sight(guard).any(&is_spared)) {
            self.guards.pop();
            self.layout.floor.set(cell, was_open);
        }
    }

    fn route(&self) -> Option<Route> {
        Packed::new(Backend::default()).solve(self)
    }

    /// Tries `attempts` guards that leave one route alone, so that they only guard shortcuts.
    fn ambush(mut self, rng: &mut Rng, attempts: usize) -> Self {
        let mut spared = BitGrid::closed(self.size());
        if attempts > 0 {
            self.route()
                .iter()
                .flat_map(|route| route.cells(self.entrance()))
                .for_each(|cell| spared.set(cell, true));
        }
        for _ in 0..attempts {
            self.post_sparing(rng.cell(self.size()), rng.heading(), |cell| spared.is_open(cell));
        }
        self
    }

    /// Turns the school, and mixes the guards' numbers and the order of their lines.
    fn finish(self, rng: &mut Rng, loose: bool) -> Self {
        let (size, symmetry) = (self.size(), rng.symmetry(self.size()));
        let mut numbers = [1, 2, 3, 4, 5, 6, 7, 8, 9, 0];
        rng.shuffle(&mut numbers[..if loose { 10 } else { self.guards.len() }]);
        let mut guards = self.guards;
        for (guard, number) in guards.iter_mut().zip(numbers) {
            *guard = Monitor {
                number,
                cell: symmetry.cell(size, guard.cell),
                heading: symmetry.heading(guard.heading),
            };
        }
        rng.shuffle(&mut guards);
        if rng.percent(30) {
            guards.sort_by_key(|guard| guard.number);
        }
        Self { layout: self.layout.transformed(symmetry), guards }
    }
}

fn scattered(rng: &mut Rng, size: Size, most_percent: usize) -> Case {
    let percent = rng.within(0..=most_percent);
    Case::unguarded(Layout::with_random_ends(layouts::scattered(rng, size, percent), rng))
}

fn random(rng: &mut Rng, request: Request) -> Case {
    let mut case = scattered(rng, request.size, 30);
    let (ends, spares_ends) = ([case.entrance(), case.classroom()], rng.percent(90));
    for _ in 0..rng.within(0..=MAX_JUDGE_GUARDS.min(request.size.rows)) {
        case.post_sparing(rng.cell(request.size), rng.heading(), |cell| {
            spares_ends && ends.contains(&cell)
        });
    }
    case.finish(rng, request.loose)
}

fn tiny(_: &mut Rng, request: Request) -> Case {
    // A guard is in one of the other cells, with a heading; it replaces a wall there.
    let class = |side: usize, guards: usize| {
        let spare = side * side - 2;
        let placings: usize = (0..guards).map(|placed| 4 * (spare - placed)).product();
        ((side, guards), (Layout::count_enumerated(Size::square(side)) >> guards) * placings)
    };
    let classes = [class(2, 0), class(2, 1), class(2, 2), class(3, 1)];
    let ((side, guards), mut number) =
        enumerate(&classes[..if request.size.rows < 3 { 3 } else { 4 }], request.ordinal);
    let mut digit = |base: usize| (number % base, number /= base).0;
    let size = Size::square(side);
    let mut case =
        Case::unguarded(Layout::enumerated(size, digit(size.area() * (size.area() - 1))));
    let mut spare: Vec<Cell> = size.cells().filter(|&cell| !case.layout.is_end(cell)).collect();
    for _ in 0..guards {
        case.post(spare.remove(digit(spare.len())), Heading::clockwise(digit(4)));
    }
    spare.into_iter().for_each(|cell| case.layout.floor.set(cell, digit(2) == 0));
    case
}

fn open(rng: &mut Rng, request: Request) -> Case {
    let layout = Layout::new(
        BitGrid::open(request.size),
        rng.corner(request.size),
        rng.corner(request.size),
    );
    let attempts = rng.pick(&[0, 3, 30]);
    Case::unguarded(layout).ambush(rng, attempts).finish(rng, request.loose)
}

fn corners(rng: &mut Rng, request: Request) -> Case {
    let (start, goal) = (Cell::default(), request.size.last_cell());
    let mut floor = layouts::scattered(rng, request.size, 25);
    // Clear the corners, which walls would often shut in.
    for cell in Size::square(request.size.rows.min(16) / 4).cells() {
        floor.set(cell, true);
        floor.set(Cell::new(goal.row - cell.row, goal.col - cell.col), true);
    }
    Case::unguarded(Layout::new(floor, start, goal)).finish(rng, request.loose)
}

fn maze(rng: &mut Rng, request: Request) -> Case {
    let carve = if rng.percent(60) { layouts::perfect_maze } else { layouts::braided_maze };
    let layout = Layout::with_varied_ends(carve(rng, request.size), rng);
    let attempts = rng.pick(&[0, 10, 40]);
    Case::unguarded(layout).ambush(rng, attempts).finish(rng, request.loose)
}

fn snake(rng: &mut Rng, request: Request) -> Case {
    let size = request.size;
    let mut layout = if size == Size::square(LONGEST.len()) && rng.percent(60) {
        let mut floor = BitGrid::closed(size);
        size.cells().for_each(|cell| floor.set(cell, LONGEST[cell.row][cell.col] == b'.'));
        Layout::with_far_goal(floor, Cell::new(7, 12))
    } else {
        let wind = rng.pick::<fn(Size) -> BitGrid>(&[
            layouts::serpentine,
            layouts::spiral,
            layouts::staircases,
        ]);
        Layout::with_far_goal(wind(size), Cell::default())
    };
    if rng.percent(50) {
        std::mem::swap(&mut layout.start, &mut layout.goal);
    }
    if rng.percent(15) {
        layout.seal_goal();
    }
    let attempts = rng.pick(&[0, 40]);
    Case::unguarded(layout).ambush(rng, attempts).finish(rng, request.loose)
}

fn sealed(rng: &mut Rng, request: Request) -> Case {
    let goal = if rng.percent(60) { rng.corner(request.size) } else { rng.cell(request.size) };
    // From the centre, the search's frontier is widest.
    let centre = Cell::new(request.size.rows / 2, request.size.cols / 2);
    let start = if rng.percent(40) { centre } else { rng.other_cell(request.size, goal) };
    let mut layout = Layout::new(BitGrid::open(request.size), start, goal);
    layout.seal_goal();
    if rng.percent(30) {
        layout.floor.set(goal.step(rng.heading()), true);
    }
    Case::unguarded(layout).finish(rng, request.loose)
}

/// One row parts the entrance from the classroom, so each of its cells decides the answer.
fn fence(rng: &mut Rng, request: Request) -> Case {
    let side = request.size.rows;
    if side < 3 {
        return random(rng, request);
    }
    let row = rng.within(1..=side - 2);
    let (above, below) = (
        Cell::new(rng.below(row), rng.below(side)),
        Cell::new(rng.within(row + 1..=side - 1), rng.below(side)),
    );
    let mut case = Case::unguarded(Layout::new(BitGrid::open(request.size), above, below));
    let spares_ends = |cell: Cell| cell == above || cell == below;
    let gap = rng.percent(45).then(|| rng.below(side));
    let mut col = 0;
    while col < side {
        // A stretch ends at a wall or the edge, and one guard at either end of it sees it all.
        let room =
            gap.filter(|&gap| gap >= col).map_or(side - col, |gap| (gap - col).saturating_sub(1));
        let length = if rng.percent(50) { room } else { rng.within(0..=room.min(4)) };
        if length > 0 {
            let (at, heading) =
                rng.pick(&[(col, Heading::East), (col + length - 1, Heading::West)]);
            case.post(
                Cell::new(row, at),
                if length == 1 && rng.percent(50) { heading.back() } else { heading },
            );
        }
        if Some(col + length) != gap {
            case.layout.close(Cell::new(row, col + length));
        } else if rng.percent(70) {
            case.layout.close(Cell::new(row, col + length + 1));
            col += 1;
        }
        col += length + 1;
    }
    // Other guards stand in the fence or look across it, which must not shorten anyone's sight.
    for _ in 0..rng.pick(&[0, 1, 2, 20]) {
        let cell = Cell::new(if rng.percent(50) { row } else { rng.below(side) }, rng.below(side));
        if !case.is_wall(cell) && Some(cell.col) != gap {
            case.post_sparing(cell, rng.heading(), |seen| {
                spares_ends(seen) || seen.row == row && Some(seen.col) == gap
            });
        }
    }
    case.finish(rng, request.loose)
}

fn last_straw(rng: &mut Rng, request: Request) -> Case {
    let mut case = scattered(rng, request.size, 25);
    let ends = [case.entrance(), case.classroom()];
    let mut solver = Packed::new(Backend::default());
    for _ in 0..MAX_JUDGE_GUARDS + 3 {
        let Some(route) = solver.solve(&case) else { break };
        // Look at some cell of the route from a little way off.
        let target = route.cells(ends[0]).nth(rng.below(route.steps().len())).unwrap_or(ends[0]);
        let (heading, distance) = (rng.heading(), rng.within(1..=request.size.rows));
        let stand = target
            .ray(heading.back())
            .take(distance)
            .take_while(|&cell| !case.is_wall(cell))
            .last();
        case.post_sparing(stand.unwrap_or(target), heading, |cell| ends.contains(&cell));
    }
    if rng.percent(50) {
        case.guards.pop();
    }
    case.finish(rng, request.loose)
}

fn watched_end(rng: &mut Rng, request: Request) -> Case {
    let mut case = scattered(rng, request.size, 10);
    if rng.percent(40) {
        case.layout =
            Layout::new(case.layout.floor, rng.corner(request.size), rng.corner(request.size));
    }
    let ends = [case.entrance(), case.classroom()];
    let (end, away) = (rng.pick(&ends), rng.heading());
    let behind = |heading: Heading| -> Vec<Cell> {
        end.ray(heading).take_while(|&cell| request.size.contains(cell)).collect()
    };
    let away = if behind(away).is_empty() { away.back() } else { away };
    let line = behind(away);
    let distance = if rng.percent(50) { line.len() - 1 } else { rng.below(line.len()) };
    line[..distance].iter().for_each(|&cell| case.layout.floor.set(cell, true));
    case.post(line[distance], if rng.percent(15) { away } else { away.back() });
    if distance > 0 {
        let between = rng.pick(&line[..distance]);
        match rng.below(4) {
            0 => case.layout.close(between),
            1 => drop(case.post(between, rng.pick(&[away, away.left(), away.right()]))),
            2 => drop(case.post(between.step(away.left()), away.right())),
            _ => {}
        }
    }
    if rng.percent(20) {
        let cell = open_cell(&case.layout.floor, rng, |_| true);
        case.post(cell, rng.heading());
    }
    case.finish(rng, request.loose)
}
