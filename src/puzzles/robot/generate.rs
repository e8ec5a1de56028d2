//! Families of grids.

use super::Case;
use super::ladders::{fork, ladder, trident};
use crate::grid::geometry::{Cell, Heading, Size};
use crate::grid::layouts::{self, Layout, enumerate};
use crate::grid::rng::Rng;
use crate::grid::{BitGrid, low_bits};
use crate::problem::{Family, Request, Scale};

pub(super) const FAMILIES: &[Family<Case>] = &[
    Family { name: "random", description: "0% to 30% craters", scale: Scale::Plain, build: random },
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
        description: "one corridor that turns at every cell: the most commands",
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
        description: "counts of routes that are huge, or multiples of 1,000,000 or 2^64",
        scale: Scale::Large,
        build: ladder,
    },
    Family {
        name: "fork",
        description: "two groups of routes meet at X, and their counts add up to the modulus or more",
        scale: Scale::Large,
        build: fork,
    },
    Family {
        name: "trident",
        description: "three groups of equally short routes reach X, each in another heading",
        scale: Scale::Large,
        build: trident,
    },
];

fn facing_anywhere(layout: Layout, rng: &mut Rng) -> Case {
    Case { layout, heading: rng.heading() }
}

fn with_craters(rng: &mut Rng, size: Size, percent: usize) -> Case {
    facing_anywhere(Layout::with_random_ends(layouts::scattered(rng, size, percent), rng), rng)
}

pub(super) fn random(rng: &mut Rng, request: Request) -> Case {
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
    let wind = rng.pick::<fn(Size) -> BitGrid>(&[layouts::serpentine, layouts::spiral]);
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
