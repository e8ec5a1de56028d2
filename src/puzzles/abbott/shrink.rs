//! Simpler variants of a maze. They keep the order of whatever they leave.

use super::signs::{Listing, SignLine, Signs};
use super::{Abbott, Case, GRID};
use crate::grid::edits::{Band, Edit, stretches};
use crate::grid::geometry::Heading;
use crate::problem::Puzzle;

impl Case {
    fn lines(&self) -> Vec<SignLine> {
        match &self.listing {
            Listing::Lines(lines) => lines.clone(),
            _ => self.signs.iter().map(|(cell, sign)| SignLine::new(cell, sign)).collect(),
        }
    }

    fn with_lines(&self, change: impl FnOnce(&mut Vec<SignLine>)) -> Self {
        let mut lines = self.lines();
        change(&mut lines);
        let mut signs = Signs::NONE;
        lines.iter().for_each(|line| signs.add(line.cell, line.sign()));
        Self { name: self.name.clone(), signs, listing: Listing::Lines(lines), ..*self }
    }

    fn without(&self, band: &Band) -> Self {
        let rest = self.with_lines(|lines| {
            lines.retain(|line| !band.holds(line.cell));
            for line in lines.iter_mut() {
                let (before, after) = (line.cell, band.shift(line.cell));
                // An arrow that the shift would push off the grid goes too.
                let is_lost = |way: Heading| {
                    GRID.contains(before.step(way)) && !GRID.contains(after.step(way))
                };
                line.groups.retain_mut(|(heading, turns)| {
                    turns.retain(|turn| !is_lost(turn.apply(*heading)));
                    !turns.is_empty()
                });
                line.cell = after;
            }
            lines.retain(|line| !line.groups.is_empty());
        });
        Self { start: band.shift(self.start), goal: band.shift(self.goal), ..rest }
    }

    fn renamed(&self, name: Vec<u8>) -> Option<Self> {
        (!name.is_empty() && name != b"END").then(|| Self { name, ..self.clone() })
    }
}

pub(super) fn edits(case: &Case) -> Vec<Edit<'_, Case>> {
    let lines = case.lines();
    let mut edits: Vec<Edit<Case>> = vec![Box::new(|| case.renamed(b"A".to_vec()))];
    for range in stretches(lines.len()) {
        edits.push(Box::new(move || {
            Some(case.with_lines(|lines| drop(lines.drain(range.clone()))))
        }));
    }
    for band in Band::all(Abbott::size(case)) {
        edits.push(Box::new(move || Some(case.without(&band))));
    }
    for (index, line) in lines.iter().enumerate() {
        for (group, (heading, turns)) in line.groups.iter().enumerate() {
            edits.push(Box::new(move || {
                Some(case.with_lines(|lines| drop(lines[index].groups.remove(group))))
            }));
            for turn in (0..turns.len()).filter(|_| turns.len() > 1) {
                edits.push(Box::new(move || {
                    Some(case.with_lines(|lines| _ = lines[index].groups[group].1.remove(turn)))
                }));
            }
            // Move an end onto this sign, and drop the sign that it makes needless.
            let (cell, exits) = (line.cell, turns.iter().map(|turn| turn.apply(*heading)));
            for heading in exits.filter(|&way| GRID.contains(cell.step(way))) {
                let rest = move || case.with_lines(|lines| drop(lines.remove(index)));
                edits.push(Box::new(move || Some(Case { start: cell, heading, ..rest() })));
                edits.push(Box::new(move || Some(Case { goal: cell, ..rest() })));
            }
        }
    }
    for heading in Heading::ALL {
        let (start, goal) = (case.start.step(heading), case.goal.step(heading));
        edits.push(Box::new(move || GRID.contains(goal).then(|| Case { goal, ..case.clone() })));
        edits.push(Box::new(move || GRID.contains(start).then(|| Case { start, ..case.clone() })));
    }
    for range in stretches(case.name.len()) {
        edits.push(Box::new(move || {
            case.renamed([&case.name[..range.start], &case.name[range.end..]].concat())
        }));
    }
    edits
}

pub(super) fn clutter(case: &Case) -> usize {
    let letters =
        |line: &SignLine| 1 + line.groups.iter().map(|(_, turns)| 1 + turns.len()).sum::<usize>();
    let text = case.lines().iter().map(letters).sum::<usize>()
        + case.name.len()
        + usize::from(case.name != b"A");
    text * GRID.area() + case.start.row + case.start.col + case.goal.row + case.goal.col
}
