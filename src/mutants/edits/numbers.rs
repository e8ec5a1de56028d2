//! Edits of numbers, and those that put a number and a variable in each other's place.

use super::{COMPARISONS, Editor};
use crate::mutants::table::Rarity;
use crate::text::is_among;

/// It serves for infinity in an `int`, and two of them can still be added.
const INFINITY: &str = "1000000000";
/// A sign after one of these belongs to the operand that follows.
const BEFORE_AN_OPERAND: &str = "( [ { , = += return ? : * == != < <= > >=";

impl Editor<'_> {
    pub(super) fn edit_number(&mut self, place: usize, follows_operand: bool) {
        let text = self.text(place);
        if self.is_repair() && self.before(place) != "." {
            self.enlarge(place);
            self.put_variables(place);
            self.negate(place, Rarity::Occasional);
        }
        let (digits, suffix) =
            text.split_at(text.find(|letter: char| !letter.is_ascii_digit()).unwrap_or(text.len()));
        let is_whole = suffix.is_empty() || suffix.starts_with(['l', 'L', 'u', 'U', 'i']);
        let Some(value) =
            digits.parse::<i64>().ok().filter(|_| is_whole && self.before(place) != ".")
        else {
            return;
        };
        let is_listed = matches!(self.before(place), "{" | "[" | "(" | ",")
            && matches!(self.text(place + 1), "," | "}" | "]" | ")")
            && (self.before(place) == "," || self.text(place + 1) == ",");
        let by_one = if value > 1 || is_listed { Rarity::Common } else { Rarity::Occasional };
        let mut others = vec![(by_one, value.saturating_add(1)), (by_one, value - 1)];
        if self.is_repair() {
            others.extend((value == 4).then_some((Rarity::Occasional, 8)));
            others.extend((value == 8).then_some((Rarity::Occasional, 4)));
            others.extend((value >= 10).then_some((Rarity::Rare, value.saturating_mul(2))));
            others.extend([0, 1, value.saturating_add(2)].map(|other| (Rarity::Rare, other)));
        }
        let may_be_negative = !follows_operand && !matches!(self.before(place), "-" | "+");
        others.extend((may_be_negative && value == 1).then_some((by_one, -1)));
        for (rarity, other) in others {
            if other != value && (other >= 0 || may_be_negative) {
                self.swap(rarity, place, format!("{other}{suffix}"));
            }
        }
    }

    /// A size gets the least that may do first, and what may stand for infinity gets the most.
    fn enlarge(&mut self, place: usize) {
        let (text, before) = (self.text(place), self.before(place));
        let power = text.split_once(['e', 'E']).filter(|(_, power)| power.parse::<u8>().is_ok());
        let whole = text.replace(['_', '\''], "");
        let whole = whole.trim_end_matches(['l', 'L']).parse::<u32>().ok();
        let larger = |powers: &[u32], own: u32| {
            Vec::from_iter(powers.iter().copied().filter(|&power| power > own))
        };
        let others: Vec<String> = match (before, whole, power) {
            ("<<", Some(own @ 2..), _) => {
                larger(&[29, 21, 60], own).iter().map(u32::to_string).collect()
            }
            ("**", Some(own @ 2..), _) => {
                larger(&[9, 6, 18, 30], own).iter().map(u32::to_string).collect()
            }
            (_, _, Some((mantissa, own))) => {
                let own = own.parse().unwrap_or(0);
                let powers = larger(&[9, own + 1, own + 2, 6, 18], own);
                powers.iter().map(|power| format!("{mantissa}e{power}")).collect()
            }
            _ if text.starts_with("0x") && text.len() < 10 => vec!["0x3f3f3f3f".to_owned()],
            (_, Some(own @ 9..1_000_000_000), _) if self.text(place + 1) != "**" => {
                let multiples =
                    [10, 100, 1000, 10_000].map(|factor| (u64::from(own) * factor).to_string());
                let infinity =
                    (before != "[" || self.text(place + 1) != "]" || self.is_list(place - 1))
                        .then(|| INFINITY.to_owned());
                infinity
                    .into_iter()
                    .chain(multiples.into_iter().filter(|each| each.len() < INFINITY.len()))
                    .collect()
            }
            _ => Vec::new(),
        };
        let first = self.edits.len();
        others.into_iter().for_each(|other| self.swap(Rarity::Common, place, other));
        let may_be_on_stack = self.language.has_preprocessor();
        self.edits[first..].iter_mut().for_each(|edit| edit.needs_own_build = may_be_on_stack);
    }

    /// Whether the `[` at `place` opens a list, and not an index or a size.
    fn is_list(&self, place: usize) -> bool {
        !self.ends_operand(place.wrapping_sub(1))
    }

    fn is_bound(&self, place: usize) -> bool {
        is_among(COMPARISONS, self.before(place))
            || self.before(place) == "(" && self.before(place - 1) == "range"
    }

    fn put_variables(&mut self, place: usize) {
        let is_plain = matches!(self.text(place), "0" | "1");
        let is_listed = self.before(place) == "," && self.text(place + 1) == ",";
        for (name, distance) in self.names.scalars_near(place) {
            let rarity = match (is_plain, distance) {
                _ if is_listed && is_plain => continue,
                (false, _) if self.is_bound(place) && self.names.is_bound(name) => Rarity::Common,
                // A variable that is read and then never used was meant to be.
                _ if self.names.is_unused(name) => Rarity::Common,
                (true, _) if self.is_bound(place) && self.names.is_bound(name) => {
                    Rarity::Occasional
                }
                (false, 0..=3) => Rarity::Occasional,
                (true, 0..=3) | (false, _) => Rarity::Rare,
                (true, _) => Rarity::Remote,
            };
            self.swap(rarity, place, name);
        }
    }

    fn negate(&mut self, place: usize, rarity: Rarity) {
        if is_among(BEFORE_AN_OPERAND, self.before(place)) && self.text(place) != "0" {
            self.swap(rarity, place, format!("-{}", self.text(place)));
        }
    }

    /// Puts a minus sign before a variable that is read, or a number in its place.
    pub(super) fn edit_variable(&mut self, place: usize) {
        let next = self.text(place + 1);
        if !self.names.is_use(place)
            || matches!(self.before(place), "." | "->")
            || is_among("= += -= ++ -- in", next)
        {
            return;
        }
        let is_index = self.before(place) == "[" && !self.is_list(place - 1);
        self.negate(place, if is_index { Rarity::Remote } else { Rarity::Rare });
        if matches!(next, "[" | "." | "->") {
            return;
        }
        if self.is_bound(place) {
            ["4", "8"].into_iter().for_each(|number| self.swap(Rarity::Rare, place, number));
        }
        let rarity =
            if is_among("+ - += =", self.before(place)) { Rarity::Rare } else { Rarity::Remote };
        ["1", "0", "2"].into_iter().for_each(|number| self.swap(rarity, place, number));
    }
}
