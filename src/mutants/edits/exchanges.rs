//! Edits that let two operands, or two names on a line, change places.

use std::collections::BTreeSet;
use std::ops::Range;

use super::Editor;
use crate::mutants::table::{self, Rarity};
use crate::mutants::tokens::{Kind, Token};
use crate::text::is_among;

/// An argument or an index that is exchanged has no more tokens.
const MAX_OPERAND_TOKENS: usize = 16;
/// A line with more names is a table or a template.
const MAX_NAMES_ON_A_LINE: usize = 12;
/// These end an item of a list.
const AROUND_AN_ITEM: &str = ", ; : = { } return for in if else and or";

impl Editor<'_> {
    pub(super) fn exchange_operands(&mut self) {
        for place in 1..self.tokens.len() {
            let Token { kind, text, .. } = self.tokens[place];
            let (rarity, right, is_item) = match text {
                _ if kind != Kind::Sign || !self.ends_operand(place - 1) => continue,
                "-" | "/" | "//" | "%" | "<<" | ">>" => (Rarity::Occasional, place + 1, false),
                "," => (Rarity::Occasional, place + 1, true),
                "]" if self.text(place + 1) == "[" => (Rarity::Common, place + 2, true),
                _ => continue,
            };
            let left = place - self.extent((0..place).rev(), ")]", is_item)..place;
            let right = right..right + self.extent(right..self.tokens.len(), "([", is_item);
            if left.is_empty()
                || right.is_empty()
                || self.tokens[left.start].line < self.tokens[right.end - 1].line
            {
                continue;
            }
            let line = self.tokens[place].line;
            let (left, right, text) = (self.span(left), self.span(right), self.text);
            if !text[left.start..right.end].contains('\n') {
                self.change(
                    rarity,
                    line,
                    &[(left.clone(), &text[right.clone()]), (right, &text[left])],
                );
            }
        }
    }

    /// Counts the tokens of one operand, or of one item of a list, along `places`. Brackets open with `opening`.
    fn extent(&self, places: impl Iterator<Item = usize>, opening: &str, is_item: bool) -> usize {
        let (mut depth, mut line) = (0, None);
        let belongs = |place: &usize| {
            let token = self.tokens[*place];
            let is_bracket = is_among("( ) [ ]", token.text);
            depth += if !is_bracket {
                0
            } else if opening.contains(token.text) {
                1
            } else {
                -1
            };
            let goes_on = match token.kind {
                _ if is_bracket || depth > 0 => depth >= 0,
                _ if is_item => {
                    !is_among(AROUND_AN_ITEM, token.text) && !is_among(table::DECLARING, token.text)
                }
                Kind::Sign | Kind::Angle => matches!(token.text, "." | "->"),
                _ => self.ends_operand(*place),
            };
            goes_on && *line.get_or_insert(token.line) == token.line
        };
        let count = places.take_while(belongs).take(MAX_OPERAND_TOKENS + 1).count();
        if count > MAX_OPERAND_TOKENS { 0 } else { count }
    }

    /// Exchanges two of a kind throughout a line, or in one place each.
    pub(super) fn exchange_names(&mut self) {
        let places: Vec<usize> =
            (0..self.tokens.len()).filter(|&place| self.names.is_variable(place)).collect();
        let tokens = self.tokens;
        for line in places.chunk_by(|&a, &b| tokens[a].line == tokens[b].line) {
            let names: BTreeSet<&str> = line.iter().map(|&place| tokens[place].text).collect();
            if names.len() > MAX_NAMES_ON_A_LINE {
                continue;
            }
            for (one, other) in
                names.iter().flat_map(|&one| names.range(..one).map(move |&other| (one, other)))
            {
                let rarity = self.names.likeness(one, other);
                let exchanged = |&place: &usize| match tokens[place].text {
                    text if text == one => Some((tokens[place].span(), other)),
                    text => (text == other).then(|| (tokens[place].span(), one)),
                };
                let changes: Vec<(Range<usize>, &str)> =
                    line.iter().filter_map(exchanged).collect();
                self.change(rarity, tokens[line[0]].line, &changes);
                for pair in changes
                    .windows(2)
                    .filter(|pair| pair[0].1 != pair[1].1 && rarity < Rarity::Remote)
                {
                    self.change(rarity.next(), tokens[line[0]].line, pair);
                }
            }
        }
    }
}
