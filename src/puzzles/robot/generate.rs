//! Families of grids.

use super::{Case, Robot};
use crate::bits::{BitGrid, low_bits};
use crate::geometry::{Cell, Heading, Size, Symmetry};
use crate::layouts::{self, Layout, enumerate};
use crate::puzzle::{Family, Generate, Request, Scale};
use crate::rng::Rng;

impl Generate for Robot {
    const FAMILIES: &'static [Family<Case>] = &[
        Family {
            name: "random",
            description: "0% to 30% craters",
            scale: Scale::Any,
            build: random,
        },
        Family {
            name: "tiny",
            description: "every grid of 2x2, 2x3, 3x2 and 3x3",
            scale: Scale::Exhaustive,
            build: tiny,
        },
        Family {
            name: "dense",
            description: "30% to 50% craters, where routes wind and often fail",
            scale: Scale::Any,
            build: dense,
        },
        Family {
            name: "open",
            description: "next to no craters, and the ends in corners: the longest moves",
            scale: Scale::Any,
            build: open,
        },
        Family { name: "maze", description: "a perfect maze", scale: Scale::Any, build: maze },
        Family {
            name: "loops",
            description: "a maze with walls knocked out, or a lattice of pillars",
            scale: Scale::Any,
            build: loops,
        },
        Family {
            name: "snake",
            description: "one serpentine or spiral corridor",
            scale: Scale::Large,
            build: snake,
        },
        Family {
            name: "staircase",
            description: "one corridor that turns at every cell: the longest programs",
            scale: Scale::Large,
            build: staircase,
        },
        Family {
            name: "sealed",
            description: "open ground with X walled in: the most states searched",
            scale: Scale::Large,
            build: sealed,
        },
        Family {
            name: "diagonal",
            description: "a narrow diagonal band: counts past 32 and 64 bits",
            scale: Scale::Large,
            build: diagonal,
        },
        Family {
            name: "ladder",
            description: "counts built factor by factor: huge, or multiples of 1,000,000 or 2^64",
            scale: Scale::Large,
            build: ladder,
        },
        Family {
            name: "fork",
            description: "two ladders meet at X, so their counts add up to the modulus or past it",
            scale: Scale::Large,
            build: fork,
        },
        Family {
            name: "trident",
            description: "three ladders of one length reach X in three headings",
            scale: Scale::Large,
            build: trident,
        },
    ];
}

fn facing_anywhere(layout: Layout, rng: &mut Rng) -> Case {
    Case { layout, heading: rng.heading() }
}

fn with_craters(rng: &mut Rng, size: Size, percent: usize) -> Case {
    facing_anywhere(Layout::with_random_ends(layouts::scattered(rng, size, percent), rng), rng)
}

fn random(rng: &mut Rng, request: Request) -> Case {
    let percent = rng.within(0..=30);
    with_craters(rng, request.size, percent)
}

fn dense(rng: &mut Rng, request: Request) -> Case {
    let percent = rng.within(30..=50);
    with_craters(rng, request.size, percent)
}

fn tiny(rng: &mut Rng, request: Request) -> Case {
    let sizes = [(2, 2), (2, 3), (3, 2), (3, 3)].map(|(rows, cols)| Size::new(rows, cols));
    let fitting = sizes.into_iter().filter(|size| request.size.contains(size.last_cell()));
    let classes: Vec<_> = fitting.map(|size| (size, 4 * Layout::count_enumerated(size))).collect();
    if classes.is_empty() {
        return random(rng, request);
    }
    let (size, number) = enumerate(&classes, request.ordinal);
    Case { layout: Layout::enumerated(size, number / 4), heading: Heading::clockwise(number) }
}

fn open(rng: &mut Rng, request: Request) -> Case {
    let mut layout = Layout::new(
        BitGrid::open(request.size),
        rng.corner(request.size),
        rng.corner(request.size),
    );
    let craters = rng.pick(&[0, 2, request.size.longer_side()]);
    layout.disturb(rng, craters);
    facing_anywhere(layout, rng)
}

fn maze(rng: &mut Rng, request: Request) -> Case {
    facing_anywhere(Layout::with_random_ends(layouts::perfect_maze(rng, request.size), rng), rng)
}

fn loops(rng: &mut Rng, request: Request) -> Case {
    const PILLARS: u64 = 0x5555_5555_5555_5555;
    let floor = if rng.percent(70) {
        layouts::braided_maze(rng, request.size)
    } else {
        BitGrid::from_words(request.size, |row, _| {
            (if row % 2 == 0 { !0 } else { PILLARS }) & !rng.biased_bits(10)
        })
    };
    facing_anywhere(Layout::with_random_ends(floor, rng), rng)
}

/// From one end of a corridor to the other, or to just short of it.
fn along(rng: &mut Rng, size: Size, wind: fn(Size) -> BitGrid) -> Case {
    let layout = Layout::in_any_orientation(rng, size, |rng, size| {
        let mut layout = Layout::with_far_goal(wind(size), Cell::default());
        match rng.below(8) {
            0 => layout.seal_goal(),
            1 => layout.disturb(rng, 3),
            2..5 => std::mem::swap(&mut layout.start, &mut layout.goal),
            _ => {}
        }
        layout
    });
    facing_anywhere(layout, rng)
}

fn snake(rng: &mut Rng, request: Request) -> Case {
    let wind = rng.pick(&[layouts::serpentine, layouts::spiral]);
    along(rng, request.size, wind)
}

fn staircase(rng: &mut Rng, request: Request) -> Case {
    along(rng, request.size, layouts::staircases)
}

fn sealed(rng: &mut Rng, request: Request) -> Case {
    let (size, percent) = (request.size, rng.pick(&[0, 0, 3]));
    let goal = if rng.percent(60) { rng.corner(size) } else { rng.cell(size) };
    let mut layout =
        Layout::new(layouts::scattered(rng, size, percent), rng.other_cell(size, goal), goal);
    layout.seal_goal();
    if rng.percent(40) {
        // A door behind a screen, so that the search ends late and not in vain.
        let side = rng.heading();
        layout.floor.set(goal.step(side), true);
        layout.close(goal.step(side).step(side));
    }
    facing_anywhere(layout, rng)
}

fn diagonal(rng: &mut Rng, request: Request) -> Case {
    let layout = Layout::in_any_orientation(rng, request.size, |rng, size| {
        let (reach, percent) = (rng.within(1..=4), rng.pick(&[0, 2, 10]));
        let floor = BitGrid::from_words(size, |row, col| {
            let (first, end) = (
                (row * size.cols / size.rows).saturating_sub(reach),
                (row + 1) * size.cols / size.rows + reach,
            );
            low_bits(end.saturating_sub(col))
                & !low_bits(first.saturating_sub(col))
                & !rng.biased_bits(percent)
        });
        let short_by = |rng: &mut Rng, side: usize| side - 1 - rng.below(side.min(3));
        Layout::new(
            floor,
            Cell::default(),
            Cell::new(short_by(rng, size.rows), short_by(rng, size.cols)),
        )
    });
    facing_anywhere(layout, rng)
}

/// Lays a road two lanes wide, to and fro in bands, with craters in alternate lanes. The robot
/// must change lanes between two craters, and `gap` columns there are `gap` ways to do it:
///
/// ```text
/// E....*.....X      4 * 5 programs
/// *..........*
/// ```
///
/// Takes gaps while they fit in `bands` bands, and gives where the road ends.
fn lay_ladder(floor: &mut BitGrid, bands: usize, gaps: impl Iterator<Item = usize>) -> Cell {
    let cols = floor.size().cols;
    let at = |band: usize, lane: usize, along: usize| {
        Cell::new(3 * band + lane, if band.is_multiple_of(2) { along } else { cols - 1 - along })
    };
    let pave = |floor: &mut BitGrid, band: usize, stretch: std::ops::Range<usize>| {
        stretch.for_each(|along| (0..2).for_each(|lane| floor.set(at(band, lane, along), true)));
    };
    let (mut band, mut lane, mut along) = (0, 0, 0);
    floor.set(at(0, 0, 0), true);
    for gap in gaps {
        // The last column stays clear for the way down to the next band.
        if along + gap + 2 >= cols {
            if band + 1 == bands || gap + 3 >= cols {
                break;
            }
            pave(floor, band, along + 1..cols);
            floor.set(at(band, 2, cols - 1), true);
            (band, lane, along) = (band + 1, 0, 1);
            (0..2).for_each(|along| floor.set(at(band, 0, along), true));
        }
        pave(floor, band, along + 1..along + gap + 1);
        (lane, along) = (1 - lane, along + gap + 1);
        floor.set(at(band, lane, along), true);
    }
    at(band, lane, along)
}

/// Mirrors a ladder at random. Its robot starts along the road, which keeps the count as built.
fn mirrored(rng: &mut Rng, size: Size, build: impl FnOnce(&mut Rng, Size) -> Layout) -> Case {
    let symmetry = Symmetry {
        transpose: size.rows > size.cols || size.rows == size.cols && rng.percent(50),
        ..rng.symmetry(size)
    };
    let layout = build(rng, if symmetry.transpose { size.transposed() } else { size });
    Case { layout: layout.transformed(symmetry), heading: symmetry.heading(Heading::East) }
}

fn ladder(rng: &mut Rng, request: Request) -> Case {
    if request.size.rows.min(request.size.cols) < 2 {
        return random(rng, request);
    }
    mirrored(rng, request.size, |rng, size| {
        let mut million = vec![4, 4, 4, 5, 5, 5, 5, 5, 5];
        rng.shuffle(&mut million);
        let (first, choices, more): (Vec<usize>, &[usize], usize) = match rng.below(6) {
            0 => (million, &[1], rng.below(3)),
            1 => (million, &[1, 2, 3, 7], rng.within(1..=60)),
            2 => (Vec::new(), &[2, 4], rng.within(16..=80)),
            3 => (Vec::new(), &[2, 3, 7], rng.within(8..=24)),
            // With no factor 2 or 5, the last six digits depend on all the others.
            _ => (Vec::new(), &[1, 3, 3, 7], rng.pick(&[30, 90, size.area()])),
        };
        let mut floor = BitGrid::closed(size);
        let goal = lay_ladder(
            &mut floor,
            (size.rows + 1) / 3,
            first.into_iter().chain((0..more).map(|_| rng.pick(choices))),
        );
        Layout::new(floor, Cell::default(), goal)
    })
}

fn fork(rng: &mut Rng, request: Request) -> Case {
    if request.size.rows.min(request.size.cols) < 5 {
        return ladder(rng, request);
    }
    mirrored(rng, request.size, |rng, size| {
        let mut gaps = if rng.percent(30) {
            vec![2, 4, 4, 5, 5, 5, 5, 5, 5]
        } else {
            (0..rng.within(9..=24)).map(|_| rng.pick(&[2, 3, 3, 7])).collect()
        };
        rng.shuffle(&mut gaps);
        // One column of the first gap goes to the crater below.
        gaps[0] += 1;
        let mut half = BitGrid::closed(size);
        let end = lay_ladder(&mut half, 1, gaps.into_iter());
        // Both roads lead down to the middle row, where the robot and X are.
        (0..=2).for_each(|row| half.set(Cell::new(row, 0), true));
        (end.row..=2).for_each(|row| half.set(Cell::new(row, end.col + 1), true));
        let floor = BitGrid::from_words(size, |row, col| {
            if row < 5 { half.row(row.min(4 - row))[col / 64] } else { 0 }
        });
        let mut layout = Layout::new(floor, Cell::new(2, 0), Cell::new(2, end.col + 1));
        // The crater that opens each ladder moves one column on, to clear the way up.
        [1, 3].into_iter().for_each(|row| layout.close(Cell::new(row, 1)));
        layout
    })
}

/// Only a program that first turns about can tie with the others and arrive at a right angle to
/// them. Each `=` is a ladder, and all three have the same number of gaps:
///
/// ```text
/// ...===..
/// .******.
/// .*.===.X
/// .W.****.
/// .******.
/// ...===..
/// ```
fn trident(rng: &mut Rng, request: Request) -> Case {
    const LEAD_IN: usize = 3;
    let [top, middle, robot, bottom] = [0, 3, 6, 8];
    if request.size.rows.min(request.size.cols) < bottom + 2 {
        return fork(rng, request);
    }
    let case = mirrored(rng, request.size, |rng, size| {
        let (mut floor, last) = (BitGrid::closed(size), size.cols - 1);
        let gaps = (size.cols - LEAD_IN - 3) / 16 * 2;
        for (row, entry) in [(top, 0), (middle, 2), (bottom, 0)] {
            let mut road = BitGrid::closed(Size::new(2, size.cols));
            let end = lay_ladder(&mut road, 1, (0..gaps).map(|_| rng.pick(&[3, 5, 7, 7])));
            road.open_cells()
                .for_each(|cell| floor.set(Cell::new(row + cell.row, LEAD_IN + cell.col), true));
            (entry..LEAD_IN)
                .chain(LEAD_IN + end.col..=last)
                .for_each(|col| floor.set(Cell::new(row, col), true));
        }
        for (col, rows) in [(0, top..=bottom), (2, middle..=robot), (last, top..=bottom)] {
            rows.for_each(|row| floor.set(Cell::new(row, col), true));
        }
        Layout::new(floor, Cell::new(robot, 1), Cell::new(middle, last))
    });
    Case { heading: case.heading.back(), ..case }
}
