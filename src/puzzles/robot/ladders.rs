//! Families of grids whose number of programs is built factor by factor.

use std::ops::Range;

use super::Case;
use super::generate::random;
use crate::grid::BitGrid;
use crate::grid::geometry::{Cell, Heading, Size, Symmetry};
use crate::grid::layouts::Layout;
use crate::grid::rng::Rng;
use crate::problem::Request;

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
    let pave = |floor: &mut BitGrid, band: usize, stretch: Range<usize>| {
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

pub(super) fn ladder(rng: &mut Rng, request: Request) -> Case {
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

pub(super) fn fork(rng: &mut Rng, request: Request) -> Case {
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
pub(super) fn trident(rng: &mut Rng, request: Request) -> Case {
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
