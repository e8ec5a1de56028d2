//! Families of mazes.

use super::signs::{Listing, Sign, SignLine, Signs, Turn};
use super::{Case, GRID, MAX_JUDGE_NAME};
use crate::grid::geometry::{Cell, Heading, Size};
use crate::grid::layouts::enumerate;
use crate::grid::rng::Rng;
use crate::problem::{Family, Request, Scale};

pub(super) const FAMILIES: &[Family<Case>] = &[
    Family {
        name: "random",
        description: "35% to 65% of all possible arrows",
        scale: Scale::Plain,
        build: random,
    },
    Family { name: "tiny", description: "every 2x2 maze", scale: Scale::Exhaustive, build: tiny },
    Family {
        name: "sparse",
        description: "few arrows, whole signs missing, or no signs at all",
        scale: Scale::Any,
        build: sparse,
    },
    Family {
        name: "ties",
        description: "nearly every arrow, so that many routes are shortest",
        scale: Scale::Any,
        build: ties,
    },
    Family {
        name: "round-trip",
        description: "the goal is the start, or right beside it",
        scale: Scale::Any,
        build: round_trip,
    },
    Family {
        name: "trail",
        description: "one winding route of any length, with decoy arrows",
        scale: Scale::Any,
        build: trail,
    },
    Family {
        name: "tour",
        description: "the longest route: every street once in each direction",
        scale: Scale::Large,
        build: tour,
    },
    Family {
        name: "sealed",
        description: "every arrow but those into the goal: the most states",
        scale: Scale::Large,
        build: sealed,
    },
];

/// A maze being built inside a rectangle at the grid's north-west corner.
struct Sketch {
    size: Size,
    start: Cell,
    heading: Heading,
    goal: Cell,
    signs: Signs,
}

/// All arrows that leave an intersection along `leaving`.
const fn arrows_toward(leaving: Heading) -> u16 {
    Sign::arrow(leaving, Turn::Forward).0
        | Sign::arrow(leaving.right(), Turn::Left).0
        | Sign::arrow(leaving.left(), Turn::Right).0
}

/// All arrows at `cell` that lead to a cell which `fits`.
fn arrows_into(cell: Cell, fits: impl Fn(Cell) -> bool) -> u16 {
    Heading::ALL.into_iter().fold(0, |bits, leaving| {
        bits | (arrows_toward(leaving) * u16::from(fits(cell.step(leaving))))
    })
}

impl Sketch {
    fn new(rng: &mut Rng, size: Size) -> Self {
        let start = rng.cell(size);
        let mut heading = rng.heading();
        while !size.contains(start.step(heading)) {
            heading = rng.heading();
        }
        Self { size, start, heading, goal: rng.cell(size), signs: Signs::NONE }
    }

    /// Adds each arrow with a chance of `percent`. Only a loose maze gets any that lead outside.
    fn scatter(mut self, rng: &mut Rng, percent: usize, loose: bool) -> Self {
        let mut draw = 0;
        for (index, cell) in self.size.cells().enumerate() {
            draw = if index % 4 == 0 { rng.biased_bits(percent) } else { draw >> 16 };
            self.signs.add(
                cell,
                Sign(draw as u16 & arrows_into(cell, |next| loose || self.size.contains(next))),
            );
        }
        self
    }

    fn finish(self, rng: &mut Rng, loose: bool) -> Case {
        let Self { start, mut heading, goal, signs, .. } = self;
        let mut listing =
            if rng.percent(20) { Listing::Sorted } else { Listing::Shuffled(rng.bits()) };
        if loose && rng.percent(50) {
            listing = Listing::Lines(untidy_lines(rng, &signs, start));
        }
        if loose && rng.percent(10) {
            heading = rng.heading();
        }
        Case { name: name(rng, loose), start, heading, goal, signs, listing }
    }
}

/// Legal names that look like something else in the file.
pub(super) const CONFUSING_NAMES: [&str; 14] = [
    "ENDLESS", "END1", "THEEND", "end", "End", "EN", "E", "0", "00", "1", "816", "NLF", "No",
    "SAMPLE",
];

/// Mostly plain, but often of the greatest length or like something else in the file.
fn name(rng: &mut Rng, loose: bool) -> Vec<u8> {
    const LETTERS: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
    const LOOSE: [&str; 7] = [
        "Abbott's maze",
        "THE END",
        "END 2",
        "maze #1 *",
        "(1,1)",
        "Straße 迷宫",
        "a_name_well_over_twenty_characters",
    ];
    let length = match rng.below(10) {
        0 if loose => return rng.pick(&LOOSE).into(),
        1 => return rng.pick(&CONFUSING_NAMES).into(),
        2 | 3 => MAX_JUDGE_NAME,
        _ => rng.within(1..=MAX_JUDGE_NAME),
    };
    let name: Vec<u8> = (0..length).map(|_| rng.pick(LETTERS)).collect();
    if name == b"END" { b"ENDED".to_vec() } else { name }
}

/// The same signs with split and repeated lines, repeated arrows, and empty lines and groups.
fn untidy_lines(rng: &mut Rng, signs: &Signs, spare: Cell) -> Vec<SignLine> {
    let mut lines = vec![SignLine::new(spare, Sign(0))];
    for (cell, sign) in signs.iter() {
        let split = if rng.percent(20) { rng.bits() as u16 } else { 0 };
        let (mut line, rest) =
            (SignLine::new(cell, Sign(sign.0 & !split)), SignLine::new(cell, Sign(sign.0 & split)));
        match rng.below(10) {
            0 => line.groups.push((rng.heading(), Vec::new())),
            1 => line.groups.iter_mut().for_each(|(_, turns)| turns.push(turns[0])),
            _ => {}
        }
        if rng.percent(50) {
            line.groups.extend(rest.groups);
        } else if split != 0 {
            lines.push(rest);
        }
        lines.push(line);
    }
    rng.shuffle(&mut lines);
    lines
}

fn random(rng: &mut Rng, request: Request) -> Case {
    let percent = rng.within(35..=65);
    Sketch::new(rng, request.size).scatter(rng, percent, request.loose).finish(rng, request.loose)
}

fn ties(rng: &mut Rng, request: Request) -> Case {
    let percent = rng.pick(&[80, 90, 100]);
    Sketch::new(rng, request.size).scatter(rng, percent, request.loose).finish(rng, request.loose)
}

fn sparse(rng: &mut Rng, request: Request) -> Case {
    let (percent, kept) = rng.pick(&[(0, 0), (25, 100), (35, 100), (60, 70), (90, 60)]);
    let mut sketch = Sketch::new(rng, request.size).scatter(rng, percent, request.loose);
    let all = std::mem::replace(&mut sketch.signs, Signs::NONE);
    all.iter().filter(|_| rng.percent(kept)).for_each(|(cell, sign)| sketch.signs.add(cell, sign));
    sketch.finish(rng, request.loose)
}

fn round_trip(rng: &mut Rng, request: Request) -> Case {
    let percent = rng.within(35..=75);
    let mut sketch = Sketch::new(rng, request.size).scatter(rng, percent, request.loose);
    let beside = sketch.start.step(rng.heading());
    sketch.goal =
        if rng.percent(50) && sketch.size.contains(beside) { beside } else { sketch.start };
    sketch.finish(rng, request.loose)
}

fn sealed(rng: &mut Rng, request: Request) -> Case {
    let mut sketch = Sketch::new(rng, request.size);
    sketch.goal = if rng.percent(50) { rng.corner(sketch.size) } else { sketch.goal };
    for cell in sketch.size.cells() {
        sketch.signs.add(
            cell,
            Sign(arrows_into(cell, |next| sketch.size.contains(next) && next != sketch.goal)),
        );
    }
    if rng.percent(40) {
        // Open one way in, so that the search ends late and not in vain.
        let door = sketch.goal.step(rng.heading());
        if sketch.size.contains(door) {
            sketch.signs.add(door, Sign(arrows_into(door, |next| next == sketch.goal)));
        }
    }
    sketch.finish(rng, request.loose)
}

fn tiny(rng: &mut Rng, request: Request) -> Case {
    const SIZE: Size = Size::square(2);
    if request.size.rows < 2 || request.size.cols < 2 {
        return random(rng, request);
    }
    // Each intersection has two ways in, and each of those one way on.
    let ((), number) = enumerate(&[((), 4 * 2 * 4 * 256)], request.ordinal);
    let exits = |cell: Cell| {
        [[Heading::South, Heading::North][cell.row], [Heading::East, Heading::West][cell.col]]
    };
    let start = SIZE.cell(number % 4);
    let (heading, goal) = (exits(start)[number / 4 % 2], SIZE.cell(number / 8 % 4));
    let mut sketch = Sketch { size: SIZE, start, heading, goal, signs: Signs::NONE };
    for place in (0..8).filter(|place| (number / 32) >> place & 1 == 1) {
        let cell = SIZE.cell(place / 2);
        sketch.add_arrow(cell, exits(cell)[place % 2].back(), exits(cell)[1 - place % 2]);
    }
    sketch.finish(rng, false)
}

/// Arriving at a cell, travelling some way.
type State = (Cell, Heading);

fn number((cell, heading): State) -> usize {
    GRID.index(cell) * 4 + heading as usize
}

impl Sketch {
    fn add_arrow(&mut self, cell: Cell, arriving: Heading, leaving: Heading) {
        if let Some(turn) = Turn::between(arriving, leaving) {
            self.signs.add(cell, Sign::arrow(arriving, turn));
        }
    }

    /// A closed walk from a neighbour of the goal along as many streets as it can, each once in
    /// each direction, that never turns back and never touches the goal.
    ///
    /// Every intersection first sends each way in to the next way out, which splits the streets
    /// into loops. Swapping two exits of an intersection then joins the loops that they are on.
    fn circuit(&self, rng: &mut Rng) -> Vec<State> {
        let usable = |cell: Cell| self.size.contains(cell) && cell != self.goal;
        let mut exit: [Option<Heading>; GRID.area() * 4] = [None; _];
        let mut crossings = Vec::new();
        for cell in self.size.cells().filter(|&cell| usable(cell)) {
            let mut streets: smallvec::SmallVec<[Heading; 4]> =
                Heading::ALL.into_iter().filter(|&way| usable(cell.step(way))).collect();
            rng.shuffle(&mut streets);
            for (index, street) in streets.iter().enumerate().filter(|_| streets.len() > 1) {
                exit[number((cell, street.back()))] = Some(streets[(index + 1) % streets.len()]);
            }
            crossings.extend((streets.len() == 4).then_some(cell));
        }
        let onward = |exit: &[Option<Heading>], state: State| {
            exit[number(state)].map(|way| (state.0.step(way), way))
        };
        let doors =
            Heading::ALL.map(|way| self.goal.step(way)).into_iter().filter(|&door| usable(door));
        let mut openings = doors.flat_map(|door| Heading::ALL.map(|way| (door.step(way), way)));
        let Some(first) = openings.find(|&(cell, _)| usable(cell)) else { return Vec::new() };

        let mut joined = [false; GRID.area() * 4];
        let join = |joined: &mut [bool], exit: &[Option<Heading>], from: State| {
            let mut next = Some(from);
            while let Some(state) =
                next.filter(|&state| !std::mem::replace(&mut joined[number(state)], true))
            {
                next = onward(exit, state);
            }
        };
        join(&mut joined, &exit, first);
        for &cell in crossings.iter().chain(crossings.iter().rev()).chain(&crossings) {
            for (inside, outside) in
                Heading::ALL.into_iter().flat_map(|a| Heading::ALL.map(|b| (a, b)))
            {
                let (a, b) = (number((cell, inside)), number((cell, outside)));
                if joined[a]
                    && !joined[b]
                    && exit[b] != Some(inside.back())
                    && exit[a] != Some(outside.back())
                {
                    join(&mut joined, &exit, (cell, outside));
                    exit.swap(a, b);
                }
            }
        }
        std::iter::successors(Some(first), |&state| {
            onward(&exit, state).filter(|&next| next != first)
        })
        .collect()
    }

    /// Signs the last `length` states of a circuit, with a way to the goal from the very last.
    fn with_trail(mut self, rng: &mut Rng, length: usize, decoy_percent: usize) -> Self {
        let circuit = self.circuit(rng);
        let trail = &circuit[circuit.len().saturating_sub(length)..];
        let (Some(&(first, heading)), Some(&(door, arriving))) = (trail.first(), trail.last())
        else {
            return self;
        };
        (self.start, self.heading) = (first.step(heading.back()), heading);
        let mut passed = [false; GRID.area() * 4];
        for (index, &(cell, arriving)) in trail.iter().enumerate() {
            if let Some(&(_, leaving)) = trail.get(index + 1) {
                self.add_arrow(cell, arriving, leaving);
            }
            // An arrow back to an earlier state shortens nothing.
            let decoy = rng.heading();
            if rng.percent(decoy_percent)
                && GRID.contains(cell.step(decoy))
                && passed[number((cell.step(decoy), decoy))]
            {
                self.add_arrow(cell, arriving, decoy);
            }
            passed[number((cell, arriving))] = true;
        }
        if let Some(leaving) = door.heading_to(self.goal).filter(|_| rng.percent(85)) {
            self.add_arrow(door, arriving, leaving);
        }
        self
    }
}

fn trail(rng: &mut Rng, request: Request) -> Case {
    // Lengths around a multiple of ten test where lines break.
    let length = if rng.percent(50) {
        rng.within(1..=12) * 10 - rng.within(1..=3)
    } else {
        rng.within(1..=request.size.area() * 3)
    };
    Sketch::new(rng, request.size).with_trail(rng, length, 100).finish(rng, request.loose)
}

fn tour(rng: &mut Rng, request: Request) -> Case {
    let sketch = Sketch { goal: rng.corner(request.size), ..Sketch::new(rng, request.size) };
    let decoy_percent = rng.pick(&[0, 100]);
    sketch.with_trail(rng, usize::MAX, decoy_percent).finish(rng, request.loose)
}
