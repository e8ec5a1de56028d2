//! Random changes to a maze.

use super::signs::{Listing, Sign, Signs};
use super::{Abbott, Case, GRID};
use crate::grid::geometry::Cell;
use crate::grid::rng::Rng;
use crate::grid::strokes::{Colour, Ink, Stroke};
use crate::problem::built_in::Mutate;

/// With none, a quarter, half, three quarters or all of the arrows.
fn sign_of(Colour(bits): Colour) -> Sign {
    let [one, other] = [bits >> 16, bits >> 32].map(|bits| bits as u16);
    Sign([0, one & other, one, one | other, !0][bits as usize % 5])
}

/// Without the arrows that would point off the grid from `cell`.
fn fitted(sign: Sign, cell: Cell) -> Sign {
    let stays =
        sign.arrows().filter(|&(heading, turn)| GRID.contains(cell.step(turn.apply(heading))));
    Sign(stays.fold(0, |bits, (heading, turn)| bits | Sign::arrow(heading, turn).0))
}

impl Mutate for Abbott {
    fn repainted(case: &Case, stroke: &Stroke) -> Case {
        let mut by_cell: Vec<Sign> = GRID.cells().map(|cell| case.signs.at(cell)).collect();
        for (cell, ink) in stroke.inks() {
            by_cell[GRID.index(cell)] = match ink {
                Ink::CopyOf(other) => case.signs.at(other),
                Ink::New(colour) => sign_of(colour),
            };
        }
        let mut signs = Signs::NONE;
        for (cell, sign) in GRID.cells().zip(by_cell) {
            signs.add(cell, fitted(sign, cell));
        }
        Case { signs, listing: Listing::Sorted, ..case.clone() }
    }

    fn nudged(case: &Case, rng: &mut Rng) -> Option<Case> {
        let mut case = case.clone();
        if rng.percent(50) {
            case.goal = rng.cell(GRID);
        } else {
            case.start = rng.cell(GRID);
            case.heading = rng.heading();
        }
        Some(case)
    }
}
