//! Random changes to a described case of any size.

use super::generate::Mutator;
use super::instance::Instance;
use super::{Described, repair};
use crate::grid::BitGrid;
use crate::grid::rng::Rng;
use crate::grid::strokes::{Ink, Stroke};
use crate::problem::Case;
use crate::problem::editing::Mutation;

impl Mutation for Described {
    fn repainted(&self, case: &Case, stroke: &Stroke, rng: &mut Rng) -> Option<Case> {
        let spec = &*self.spec;
        let old: &Instance = case.content();
        let palette = repair::plentiful_symbols(spec);
        if palette.is_empty() || spec.grid.is_none() {
            return None;
        }
        let mut pinned = BitGrid::closed(old.size);
        for spot in old.spots(spec).into_iter().filter(|spot| spot.position.on.is_some()) {
            pinned.set(old.cell_of(spot), true);
        }
        let mut new = old.clone();
        for (cell, ink) in stroke.inks() {
            let symbol = match ink {
                Ink::CopyOf(other) if palette.contains(old.at(other)) => old.at(other),
                Ink::CopyOf(_) => spec.floor.first().unwrap_or(palette.nth(0)),
                Ink::New(colour) => palette.nth(colour.0 as usize % palette.len()),
            };
            if palette.contains(old.at(cell)) && !pinned.is_open(cell) {
                new.put(cell, symbol);
            }
        }
        repair::mend(spec, &mut new, rng);
        Some(new.into_case(spec))
    }

    fn nudged(&self, case: &Case, rng: &mut Rng) -> Option<Case> {
        let mut mutator = Mutator { spec: &self.spec, rng, magnitude: u64::MAX };
        Some(mutator.mutate(case.content())?.into_case(&self.spec))
    }
}
