//! Matches the names in a statement with the fields of a layout.

use std::collections::BTreeSet;

use super::layout::{Layout, Part, Spacing, fields_by_part, is_number};
use crate::described::spec::Cases;
use crate::statement::{Bound, Statement, Term};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Slot {
    Lone(usize),
    Listed(usize),
    /// The cells of a grid of numbers.
    Cells,
}

#[derive(Default)]
pub(super) struct Stated {
    fields: Vec<(usize, String)>,
    /// The name of the number of cases.
    pub case_count: Option<String>,
    /// The names of the numbers in the grids.
    pub cells: Vec<String>,
    pub bounds: Vec<Bound>,
}

fn is_indexed(name: &str) -> bool {
    name.ends_with("_i") || name.ends_with("_ij")
}

fn slots(layout: &Layout) -> Vec<Slot> {
    let mut slots = Vec::new();
    let has_numbers = layout
        .cases()
        .flat_map(|case| &case.grids)
        .all(|grid| grid.cells.iter().all(|cell| is_number(cell)));
    for (part, own) in layout.parts.iter().zip(fields_by_part(&layout.parts)) {
        match part {
            Part::Fields { .. } => slots.extend(own.map(Slot::Lone)),
            Part::List { .. } => slots.extend(own.map(Slot::Listed)),
            Part::Grid(grid) if has_numbers && grid.spacing != Spacing::WithSpaces => {
                slots.push(Slot::Cells)
            }
            Part::Grid(_) => {}
        }
    }
    slots
}

impl Stated {
    pub fn new(statement: &Statement, layout: &Layout) -> Self {
        let bounded: BTreeSet<&str> = statement.bounds.iter().flat_map(Bound::names).collect();
        let symbols: BTreeSet<&str> = layout
            .cases()
            .flat_map(|case| &case.grids)
            .flat_map(|grid| grid.cells.iter().copied())
            .collect();
        let mut names: Vec<&str> = statement.names.iter().map(String::as_str).collect();
        names.retain(|name| bounded.contains(name) || !symbols.contains(name));
        let slots = slots(layout);
        let mut stated = Self { bounds: statement.bounds.clone(), ..Self::default() };
        let plain_names =
            names.iter().filter(|name| bounded.contains(*name) && !is_indexed(name)).count();
        let is_one_too_many =
            plain_names > slots.iter().filter(|slot| **slot != Slot::Cells).count();
        if layout.framing == Cases::Counted
            && names.first().is_some_and(|name| {
                is_one_too_many || ["t", "tc", "z"].contains(&&*name.to_lowercase())
            })
        {
            stated.case_count = Some(names.remove(0).to_owned());
        }
        let mut rest = &names[..];
        for slot in slots {
            // The rows of a grid of symbols have names too, and no slot.
            let suits = |name: &&str| match slot {
                Slot::Lone(_) => !is_indexed(name),
                Slot::Listed(_) => {
                    !name.ends_with("_ij")
                        && (bounded.contains(name) || !name.to_lowercase().starts_with("s_"))
                }
                Slot::Cells => true,
            };
            let Some(place) = rest.iter().position(suits) else { break };
            match slot {
                Slot::Cells if !is_indexed(rest[place]) => continue,
                Slot::Cells => stated.cells.push(rest[place].to_owned()),
                Slot::Lone(field) | Slot::Listed(field) => {
                    stated.fields.push((field, rest[place].to_owned()))
                }
            }
            rest = &rest[place + 1..];
        }
        stated
    }

    pub fn name_of(&self, field: usize) -> Option<&str> {
        self.fields.iter().find(|(own, _)| *own == field).map(|(_, name)| name.as_str())
    }

    pub fn field_named(&self, name: &str) -> Option<usize> {
        self.fields.iter().find(|(_, own)| own == name).map(|(field, _)| *field)
    }

    /// The numbers that bound the thing called `name` from below and from above.
    pub fn range_of(&self, name: &str) -> [Option<i128>; 2] {
        let mut range = [None; 2];
        for bound in &self.bounds {
            match (&bound.left, &bound.right) {
                (Term::Number(low), Term::Name(own)) if own == name => range[0] = Some(*low),
                (Term::Name(own), Term::Number(high)) if own == name => range[1] = Some(*high),
                _ => {}
            }
        }
        range
    }

    /// Whether the bounds let `field` count along `side` from `from`, and not along the `other`.
    pub fn allows_coordinate(
        &self,
        field: usize,
        from: i64,
        side: Option<usize>,
        other: Option<usize>,
    ) -> bool {
        let Some(name) = self.name_of(field) else { return true };
        let is_below = |side: Option<usize>| {
            let side = side.and_then(|side| self.name_of(side));
            let mut own = self.bounds.iter().filter(|bound| bound.left.names() == [name]);
            own.any(|bound| side.is_some_and(|side| bound.right.names() == [side]))
        };
        let [low, high] = self.range_of(name);
        let longest_side = side.and_then(|side| self.range_of(self.name_of(side)?)[1]);
        low.is_none_or(|low| low >= from.into() && (low > 1 || low == from.into()))
            && (is_below(side) || !is_below(other))
            && high.zip(longest_side).is_none_or(|(high, longest)| high <= longest)
    }
}
