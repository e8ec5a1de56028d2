//! Places the symbols whose number is bounded.

use std::ops::RangeInclusive;

use super::build::Builder;
use super::place::Crowd;
use super::recipe::{Amount, Spread};
use crate::described::ranges::Ranges;
use crate::described::spec::{Count, Counted, Group};
use crate::described::symbols::Symbol;
use crate::grid::geometry::Cell;
use crate::grid::rng::Rng;

/// So many cells of one group are placed one by one, and any more as a crowd.
const PLACED_WITH_CARE: usize = 12;
const MOST_BY_TURNS: usize = 1000;

/// Every group gets the cells that it must have before any gets more.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Pass {
    Required,
    Optional,
}

/// Which of a group's symbols are used.
#[derive(Clone, Copy)]
enum Rank {
    First,
    Last,
    Nth(usize),
    InOrder,
    Any,
}

impl Rank {
    /// For the group's cell number `place`.
    fn of(self, rng: &mut Rng, group: &Group, place: usize) -> usize {
        match self {
            Self::First => 0,
            Self::Last => group.set.len() - 1,
            Self::Nth(rank) => rank,
            Self::InOrder => place,
            Self::Any => rng.below(group.set.len()),
        }
    }
}

impl Builder<'_> {
    pub fn place_groups(&mut self) {
        let spec = self.spec;
        // Single symbols are the ends of routes, so they get the pick of the cells.
        let mut groups: Vec<&Group> = spec.groups.iter().collect();
        // Symbols that must be visited in their order are then the farthest apart.
        if self.recipe.spread != Spread::Alternating {
            self.rng.shuffle(&mut groups);
        }
        groups.sort_by_key(|group| {
            usize::from(!matches!(group.count, Count::Between { least: 1.., .. }))
        });
        // Sets such as keys and doors go together rank by rank, so they share a favourite.
        let any_rank = self.rng.below(1 << 16);
        let favourite = self.rng.pick(&[
            Rank::First,
            Rank::Last,
            Rank::Nth(any_rank),
            Rank::InOrder,
            Rank::Any,
            Rank::Any,
        ]);
        for group in &groups {
            self.place_group(group, favourite, Pass::Required);
        }
        for group in &groups {
            self.place_group(group, favourite, Pass::Optional);
        }
    }

    fn place_group(&mut self, group: &Group, favourite: Rank, pass: Pass) {
        let present = self.case.cells.count(&group.set);
        let allowed = self.allowed_count(group);
        let symbols: Vec<Symbol> = match (group.count, pass) {
            (Count::Pairs, Pass::Required) => return,
            (Count::Pairs, Pass::Optional) => self.pairs(group, favourite, allowed),
            (Count::Between { .. }, _) => {
                let least = *allowed.start();
                let wanted = match (pass, self.recipe.keeps_route) {
                    (Pass::Optional, false) => self.count(allowed),
                    (Pass::Optional, true) if least == 0 => {
                        let room = self.takers(group.set.nth(0)) & &self.placer.open;
                        self.count(allowed).min(present + room.count_open())
                    }
                    _ => least,
                };
                (present..wanted)
                    .map(|place| group.set.nth(favourite.of(self.rng, group, place)))
                    .collect()
            }
        };
        let Some(&first) = symbols.first() else { return };
        let is_each_placed =
            self.recipe.spread == Spread::Alternating && symbols.len() <= MOST_BY_TURNS;
        let careful =
            if is_each_placed { symbols.len() } else { symbols.len().min(PLACED_WITH_CARE) };
        for alike in symbols[..careful].chunk_by(Symbol::eq) {
            let mut takers = self.takers(alike[0]);
            for &symbol in alike {
                if let Some(cell) = self.placer.pick(self.rng, &takers) {
                    self.put(cell, symbol);
                    takers.set(cell, false);
                }
            }
        }
        if careful < symbols.len() {
            let takers = self.takers(first);
            let crowd = match self.recipe.symbols {
                Amount::Block => Crowd::Block,
                _ => self.rng.pick(&Crowd::USUAL),
            };
            let cells = self.placer.pick_many(self.rng, symbols.len() - careful, crowd, &takers);
            for (cell, &symbol) in cells.into_iter().zip(&symbols[careful..]) {
                self.case.put(cell, symbol);
            }
        }
    }

    fn put(&mut self, cell: Cell, symbol: Symbol) {
        self.case.put(cell, symbol);
        self.locked.set(cell, true);
        self.placer.open.set(cell, true);
    }

    /// What the group's own count and the limits on counts leave.
    fn allowed_count(&self, group: &Group) -> RangeInclusive<usize> {
        let (mut least, mut most) = match group.count {
            Count::Between { least, most } => (least, most),
            Count::Pairs => (0, group.set.len().saturating_mul(2)),
        };
        let Some(mut ranges) = Ranges::with_size(self.spec, self.case.size) else {
            return least..=least;
        };
        for (place, Counted { set, is_of_edge }) in self.spec.counted.iter().enumerate() {
            let Some(range) = ranges.of(self.spec.count_variable(place)) else { continue };
            if !is_of_edge && group.set.is_within(set) {
                most = most.min(range.high as usize);
            }
            if set.is_within(&group.set) {
                least = least.max(range.low as usize);
            }
        }
        least..=most.min(self.case.size.area()).max(least)
    }

    fn count(&mut self, allowed: RangeInclusive<usize>) -> usize {
        let (least, most) = allowed.into_inner();
        let size = self.case.size;
        let crowd = self.rng.pick(&[size.cols, size.area() / 10, size.area() / 2]);
        let count = match (self.recipe.symbols, self.rng.below(100)) {
            (Amount::Least, _) | (Amount::Varied, 0..22) => least,
            (Amount::Most, _) | (Amount::Varied, 22..27) => most,
            (Amount::Many, _) => crowd.max(least + 2),
            (Amount::Block, _) => (size.area() / 10).max(least + 2),
            (_, 27..70) => least + self.rng.within(1..=2),
            (_, 70..85) => least + self.rng.within(1..=5),
            _ => self.rng.within(least..=most.min(size.area() / 2)),
        };
        count.min(most)
    }

    /// Each symbol twice, and no more of them than there is room for.
    fn pairs(
        &mut self,
        group: &Group,
        favourite: Rank,
        allowed: RangeInclusive<usize>,
    ) -> Vec<Symbol> {
        let room = self.case.cells.count(&self.spec.plain());
        let (least, most) = (allowed.start().div_ceil(2), (*allowed.end()).min(room) / 2);
        let first = favourite.of(self.rng, group, 0);
        let pairs = self.count(least..=most.max(least));
        (first..first + pairs).flat_map(|rank| [group.set.nth(rank); 2]).collect()
    }
}
