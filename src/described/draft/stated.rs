//! Matches a statement's names with the fields of a layout, and keeps account of the facts that are used.

use std::cell::RefCell;
use std::collections::BTreeSet;

use super::layout::{GridPart, Layout, Part, Side, Spacing, fields_by_part};
use crate::described::spec::Cases;
use crate::statement::{Bound, Fact, Statement, Subject, Term};

/// These stand for what a statement bounds without naming it.
const UNNAMED_CASES: &str = "cases";
const UNNAMED_CELLS: &str = "cell_ij";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Slot {
    Lone(usize),
    Listed(usize),
    /// It is the cells of a grid of numbers.
    Cells,
}

pub(super) struct Stated<'a> {
    pub statement: &'a Statement,
    fields: Vec<(usize, String)>,
    /// This is the name of the number of cases.
    pub case_count: Option<String>,
    /// These are the names of the numbers in the grids.
    pub cells: Vec<String>,
    /// These have the names that are matched, each with the fact that it comes from.
    bounds: Vec<(Bound, &'a Fact)>,
    used: RefCell<Vec<Fact>>,
}

fn is_indexed(name: &str) -> bool {
    name.ends_with("_i") || name.ends_with("_ij")
}

/// Whether it has grids, and they hold only numbers.
fn has_numbers(layout: &Layout) -> bool {
    let mut grids = layout.cases().flat_map(|case| &case.grids).peekable();
    grids.peek().is_some() && grids.all(|grid| grid.is_of_numbers())
}

fn slots(layout: &Layout) -> Vec<Slot> {
    let mut slots = Vec::new();
    for (part, own) in layout.parts.iter().zip(fields_by_part(&layout.parts)) {
        match part {
            Part::Fields { .. } => slots.extend(own.map(Slot::Lone)),
            Part::List { .. } => slots.extend(own.map(Slot::Listed)),
            Part::Grid(grid) if has_numbers(layout) && grid.spacing != Spacing::WithSpaces => {
                slots.push(Slot::Cells)
            }
            Part::Grid(_) => {}
        }
    }
    slots
}

impl<'a> Stated<'a> {
    pub fn new(statement: &'a Statement, layout: &Layout) -> Self {
        let (fields, case_count, cells, bounds, used) = Default::default();
        let mut stated = Self { statement, fields, case_count, cells, bounds, used };
        let is_name = |name: &str| statement.names.iter().any(|own| own.eq_ignore_ascii_case(name));
        // Some statements spell a name in either case.
        let respelt = |name: &str| {
            let own = statement.names.iter().find(|own| own.eq_ignore_ascii_case(name));
            own.filter(|_| !statement.names.iter().any(|own| own == name))
                .map_or(name, |own| own)
                .to_owned()
        };
        for (fact, _) in stated.facts() {
            stated.bounds.extend(
                fact.bound().map(|bound| (bound.with_products(&is_name).renamed(&respelt), fact)),
            );
        }
        stated.match_names(layout);
        for (fact, _) in stated.facts() {
            stated.name_range(fact, layout);
        }
        stated
    }

    fn match_names(&mut self, layout: &Layout) {
        let bounded: BTreeSet<&str> =
            self.bounds.iter().flat_map(|(bound, _)| bound.names()).collect();
        let grids = || layout.cases().flat_map(|case| &case.grids);
        let symbols: BTreeSet<&str> = grids().flat_map(|grid| grid.symbols()).collect();
        let mut names: Vec<&str> = self.statement.names.iter().map(String::as_str).collect();
        names.retain(|name| bounded.contains(name) || !symbols.contains(name));
        let slots = slots(layout);
        let plain_names =
            names.iter().filter(|name| bounded.contains(*name) && !is_indexed(name)).count();
        let lone = slots.iter().filter(|slot| matches!(slot, Slot::Lone(_))).count();
        let is_one_too_many =
            plain_names > slots.iter().filter(|slot| **slot != Slot::Cells).count();
        let is_usual = |name: &&str| ["t", "tc", "z"].contains(&&*name.to_lowercase());
        if layout.framing == Cases::Counted
            && names.first().is_some_and(|name| is_one_too_many || is_usual(name))
        {
            self.case_count = Some(names.remove(0).to_owned());
        } else if plain_names == lone && slots.iter().all(|slot| !matches!(slot, Slot::Listed(_))) {
            names.retain(|name| bounded.contains(name) || is_indexed(name));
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
            let Some(place) = rest.iter().position(suits) else { continue };
            match slot {
                Slot::Cells if !is_indexed(rest[place]) => continue,
                Slot::Cells => self.cells.push(rest[place].to_owned()),
                Slot::Lone(field) | Slot::Listed(field) => {
                    self.fields.push((field, rest[place].to_owned()))
                }
            }
            rest = &rest[place + 1..];
        }
        if has_numbers(layout) {
            let others = bounded
                .iter()
                .filter(|name| name.ends_with("_ij") && !self.cells.iter().any(|own| own == *name));
            self.cells.extend(Vec::from_iter(others.map(|&name| name.to_owned())));
        }
    }

    /// Makes bounds of a range whose subject has no name. It is about sides only if they lack such a bound.
    fn name_range(&mut self, fact: &'a Fact, layout: &Layout) {
        let &Fact::Range { of, is_upper, number } = fact else { return };
        let is_open = |field: &usize| {
            self.name_of(*field)
                .is_none_or(|name| self.range_of(name)[usize::from(is_upper)].is_none())
        };
        let sides: BTreeSet<usize> =
            layout.grid_parts().flat_map(GridPart::fields).filter(is_open).collect();
        let names: Vec<String> = match of {
            Subject::Cases if layout.framing == Cases::Single => Vec::new(),
            Subject::Cases => vec![self.case_count.get_or_insert(UNNAMED_CASES.to_owned()).clone()],
            Subject::Sides | Subject::Cells
                if !sides.is_empty() && (of == Subject::Sides || !has_numbers(layout)) =>
            {
                sides.into_iter().map(|field| self.name_side(field, layout)).collect()
            }
            Subject::Sides | Subject::Cells if has_numbers(layout) => {
                self.cells.extend(self.cells.is_empty().then(|| UNNAMED_CELLS.to_owned()));
                self.cells.clone()
            }
            Subject::Sides | Subject::Cells => Vec::new(),
        };
        for name in names {
            let (name, number) = (Term::Name(name), Term::Number(number));
            let (left, right) = if is_upper { (name, number) } else { (number, name) };
            self.bounds.push((Bound { left, is_strict: false, right }, fact));
        }
    }

    fn name_side(&mut self, field: usize, layout: &Layout) -> String {
        if let Some(name) = self.name_of(field) {
            return name.to_owned();
        }
        let is_rows = layout.grid_parts().any(|grid| grid.rows == Side::Field(field));
        let mut name = if is_rows { "H" } else { "W" }.to_owned();
        while self.field_named(&name).is_some() {
            name.push('_');
        }
        self.fields.push((field, name.clone()));
        name
    }

    /// Gives every fact, with whether its sentence is about the input.
    pub fn facts(&self) -> impl Iterator<Item = (&'a Fact, bool)> + use<'a> {
        let sentences = self.statement.sentences.iter();
        sentences.flat_map(|each| {
            each.facts.iter().chain(&each.asides).map(|fact| (fact, each.is_binding))
        })
    }

    /// Whether the statement has `fact` anywhere.
    pub fn mentions(&self, fact: &Fact) -> bool {
        self.facts().any(|(own, _)| own == fact)
    }

    /// Whether it has `fact` as a rule of the input.
    pub fn requires(&self, fact: &Fact) -> bool {
        self.facts().any(|(own, is_binding)| is_binding && own == fact)
    }

    /// Whether what the samples show may be an accident, since the statement would have said so.
    pub fn is_thorough(&self) -> bool {
        self.statement.describes_input
    }

    pub fn bounds(&self) -> impl Iterator<Item = &Bound> {
        self.bounds.iter().map(|(bound, _)| bound)
    }

    /// Notes that the draft keeps `fact`.
    pub fn note_used(&self, fact: Fact) {
        self.used.borrow_mut().push(fact);
    }

    /// Notes that the draft keeps every bound by a number on the thing called `name`.
    pub fn note_range_used(&self, name: &str) {
        let own = self.bounds().filter(|bound| {
            bound.by_number().is_some_and(|(term, ..)| *term == Term::Name(name.to_owned()))
        });
        own.for_each(|bound| self.note_used(Fact::Bound(bound.clone())));
    }

    /// Gives the sentences that may restrict the input in a way that the draft does not keep.
    pub fn unread(&self) -> Vec<&'a str> {
        let used = self.used.borrow();
        let is_used = |fact: &Fact| {
            let mut own = self.bounds.iter().filter(|(_, origin)| *origin == fact).peekable();
            match own.peek() {
                Some(_) => {
                    own.all(|(bound, _)| used.iter().any(|other| other.bound() == Some(bound)))
                }
                None => used.contains(fact),
            }
        };
        let binding = self.statement.sentences.iter().filter(|sentence| sentence.is_binding);
        let mut unread = Vec::new();
        for sentence in binding.filter(|each| each.says_more || !each.facts.iter().all(is_used)) {
            unread.extend(Some(sentence.text.as_str()).filter(|text| !unread.contains(text)));
        }
        unread
    }

    /// Says which of two fields the statement takes for the number of rows, if it says.
    pub fn rows_among(&self, sides: [usize; 2]) -> Option<usize> {
        self.statement
            .row_counts
            .iter()
            .filter_map(|name| self.field_named(name))
            .find(|field| sides.contains(field))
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
        for bound in self.bounds() {
            match (&bound.left, &bound.right) {
                (Term::Number(low), Term::Name(own)) if own == name => {
                    range[0] = range[0].max(Some(*low))
                }
                (Term::Name(own), Term::Number(high)) if own == name => {
                    range[1] = range[1].into_iter().chain([*high]).min();
                }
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
            let mut own = self.bounds().filter(|bound| bound.left.names() == [name]);
            own.any(|bound| side.is_some_and(|side| bound.right.names() == [side]))
        };
        let [low, high] = self.range_of(name);
        let longest_side = side.and_then(|side| self.range_of(self.name_of(side)?)[1]);
        low.is_none_or(|low| low >= from.into() && (low > 1 || low == from.into()))
            && (is_below(side) || !is_below(other))
            && high.zip(longest_side).is_none_or(|(high, longest)| high <= longest)
    }
}
