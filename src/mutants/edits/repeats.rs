//! One edit made in several places, as where a wrong line has been copied.

use std::collections::BTreeMap;
use std::ops::Range;

use super::{Editor, SourceEdit};
use crate::mutants::table::Rarity;

/// A slip is seldom copied more often.
const MAX_PLACES: usize = 8;

/// What the places of one slip have in common, besides their text.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Likeness<'a> {
    Anywhere,
    Line(usize),
    After(&'a str),
    Before(&'a str),
}

impl Editor<'_> {
    /// Joins the edits so far that change the same text into the same, in places that are alike.
    pub(super) fn repeat_edits(&mut self) {
        let singles = self.edits.clone();
        let mut groups: BTreeMap<(&str, &str, Likeness), Vec<&SourceEdit>> = BTreeMap::new();
        for edit in singles.iter().filter(|edit| edit.rarity <= Rarity::Rare) {
            let place_at = |byte: usize| self.tokens.partition_point(|token| token.start < byte);
            let (before, after) =
                (self.before(place_at(edit.span.start)), self.text(place_at(edit.span.end)));
            for likeness in [
                Likeness::Anywhere,
                Likeness::Line(edit.line),
                Likeness::After(before),
                Likeness::Before(after),
            ] {
                let group = groups
                    .entry((&self.text[edit.span.clone()], &edit.replacement, likeness))
                    .or_default();
                if group.last().is_none_or(|last| last.span.end <= edit.span.start) {
                    group.push(edit);
                }
            }
        }
        for group in groups.values().filter(|group| (2..=MAX_PLACES).contains(&group.len())) {
            let changes: Vec<(Range<usize>, &str)> =
                group.iter().map(|edit| (edit.span.clone(), edit.replacement.as_str())).collect();
            self.change(group[0].rarity.next(), group[0].line, &changes);
            self.edits.last_mut().expect("it was just added").needs_own_build =
                group[0].needs_own_build;
        }
    }
}
