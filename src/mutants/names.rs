//! Which of a program's variables may have been meant in place of which.

use std::collections::{BTreeMap, BTreeSet};

use super::table::{COUNTERPARTS, DECLARING, KEYWORDS, Rarity};
use super::tokens::{Kind, Language, Token};
use crate::text::is_among;

/// A local variable is taken to be in scope within so many lines of another use of it.
const NEARBY_LINES: usize = 25;
/// Comparing every name with every other is quadratic.
const MAX_NAMES: usize = 400;

/// A variable or a field can only stand in for another that is used in the same way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Name<'a> {
    text: &'a str,
    is_member: bool,
}

#[derive(Default)]
struct Usage {
    lines: Vec<usize>,
    is_indexed: bool,
    /// A method or a field of it is named somewhere.
    has_members: bool,
    /// A loop runs up to it somewhere.
    is_bound: bool,
}

pub(super) struct Names<'a> {
    tokens: &'a [Token<'a>],
    language: Language,
    usages: BTreeMap<Name<'a>, Usage>,
    /// Those that stand side by side in a list, each pair both ways round.
    neighbours: BTreeSet<(&'a str, &'a str)>,
}

impl<'a> Names<'a> {
    pub fn of(tokens: &'a [Token<'a>], language: Language) -> Self {
        let mut names =
            Self { tokens, language, usages: BTreeMap::new(), neighbours: BTreeSet::new() };
        for (place, token) in tokens.iter().enumerate() {
            let Some(name) = names.at(place) else { continue };
            if names.usages.len() < MAX_NAMES || names.usages.contains_key(&name) {
                let is_indexed = names.text(place + 1) == "[";
                let has_members = matches!(names.text(place + 1), "." | "->");
                let before = [1, 2].map(|back| names.text(place.wrapping_sub(back)));
                let usage = names.usages.entry(name).or_default();
                usage.lines.push(token.line);
                usage.is_indexed |= is_indexed;
                usage.has_members |= has_members;
                usage.is_bound |= matches!(before, ["<" | "<=" | ">=" | "..", _] | ["(", "range"]);
            }
            if let Some(other) = names.at(place + 2).filter(|_| names.text(place + 1) == ",") {
                names.neighbours.extend([(name.text, other.text), (other.text, name.text)]);
            }
        }
        names
    }

    fn text(&self, place: usize) -> &'a str {
        self.tokens.get(place).map_or("", |token| token.text)
    }

    fn at(&self, place: usize) -> Option<Name<'a>> {
        let Token { kind, text, .. } = *self.tokens.get(place)?;
        let is_variable = kind == Kind::Word
            && !is_among(KEYWORDS, text)
            && !is_among(DECLARING, text)
            && !matches!(self.text(place + 1), "(" | "::" | "!")
            && self.tokens.get(place + 1).is_none_or(|next| next.kind != Kind::Angle);
        let is_member = matches!(self.text(place.wrapping_sub(1)), "." | "->");
        is_variable.then_some(Name { text, is_member })
    }

    pub fn is_variable(&self, place: usize) -> bool {
        self.at(place).is_some()
    }

    pub fn is_bound(&self, text: &'a str) -> bool {
        self.usages.get(&Name { text, is_member: false }).is_some_and(|usage| usage.is_bound)
    }

    /// Whether a short name stands only where it is declared and read in. A longer one may be a type.
    pub fn is_unused(&self, text: &'a str) -> bool {
        let most = if self.language == Language::Python { 1 } else { 2 };
        text.len() <= 2
            && self
                .usages
                .get(&Name { text, is_member: false })
                .is_some_and(|usage| usage.lines.len() <= most)
    }

    /// The variables that may hold a number at `place`, each with the lines to its nearest use.
    pub fn scalars_near(&self, place: usize) -> Vec<(&'a str, usize)> {
        let line = self.tokens[place].line;
        let near = |(name, usage): (&Name<'a>, &Usage)| {
            let is_scalar = !name.is_member && !usage.is_indexed && !usage.has_members;
            let distance = usage.lines.iter().map(|used| used.abs_diff(line)).min()?;
            let is_known = usage.lines[0] <= line
                && (distance <= NEARBY_LINES || usage.is_bound || self.is_unused(name.text));
            (is_scalar && is_known).then_some((name.text, distance))
        };
        self.usages.iter().filter_map(near).collect()
    }

    /// How unlikely it is that two names on one line were typed for each other.
    pub fn likeness(&self, one: &'a str, other: &'a str) -> Rarity {
        if are_counterparts(one, other) {
            Rarity::Common
        } else if differ_in_one_letter(one, other) || self.neighbours.contains(&(one, other)) {
            Rarity::Occasional
        } else {
            Rarity::Remote
        }
    }

    /// Whether the token at `place` is a variable that is being used, and not declared.
    pub fn is_use(&self, place: usize) -> bool {
        let follows_type =
            self.tokens.get(place.wrapping_sub(1)).is_some_and(|before| match before.kind {
                Kind::Word if self.language == Language::Python => is_among(DECLARING, before.text),
                Kind::Word => !is_among(KEYWORDS, before.text),
                kind => kind == Kind::Angle,
            });
        self.at(place).is_some() && !follows_type
    }

    /// The variables that may have been meant at `place`.
    pub fn others(&self, place: usize) -> Vec<(Rarity, &'a str)> {
        let Some(name) = self.at(place).filter(|_| self.is_use(place)) else { return Vec::new() };
        let Some(own) = self.usages.get(&name) else { return Vec::new() };
        let line = self.tokens[place].line;
        let rate = |(other, usage): (&Name<'a>, &Usage)| {
            // A field that a slip has left unused is still declared.
            let is_field =
                other.is_member || !self.usages.contains_key(&Name { is_member: true, ..*other });
            let fits = if name.is_member { is_field } else { !other.is_member };
            let is_declared = usage.lines[0] <= line || !self.language.has_preprocessor();
            if other.text == name.text
                || !fits
                || !is_declared
                || usage.is_indexed != own.is_indexed
            {
                return None;
            }
            let is_nearby = usage.lines.iter().any(|used| used.abs_diff(line) <= NEARBY_LINES);
            let rarity = if are_counterparts(name.text, other.text) {
                Rarity::Common
            } else if !is_nearby || name.is_member != other.is_member {
                return None;
            } else if differ_in_one_letter(name.text, other.text) {
                Rarity::Rare
            } else if self.neighbours.contains(&(name.text, other.text))
                || name.text.len().max(other.text.len()) == 1
            {
                Rarity::Remote
            } else {
                return None;
            };
            Some((rarity, other.text))
        };
        self.usages.iter().filter_map(rate).collect()
    }
}

/// Such as `nx` and `ny`, or `ROWS` and `COLS`.
fn are_counterparts(one: &str, other: &str) -> bool {
    let (one, other) = (one.to_lowercase(), other.to_lowercase());
    let turns_into = |from: &str, to: &str| {
        one.match_indices(from)
            .any(|(at, _)| [&one[..at], to, &one[at + from.len()..]].concat() == other)
    };
    COUNTERPARTS
        .iter()
        .any(|(first, second)| turns_into(first, second) || turns_into(second, first))
}

/// Such as `x` and `nx`, or `sx` and `gx`, but not two single letters.
fn differ_in_one_letter(one: &str, other: &str) -> bool {
    one.len().max(other.len()) > 1 && strsim::levenshtein(one, other) == 1
}
