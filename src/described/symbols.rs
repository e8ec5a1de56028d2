//! The symbols of a grid, and sets of them.

use std::ops::RangeInclusive;

use super::expr::Interval;

/// What a cell holds. In a spaced grid a whole number stands for itself, so that a range of a
/// billion heights needs no table. Characters and other words are numbered below all of those.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Symbol(i32);

const MAX_NUMBER: i32 = 2_000_000_000;
const FIRST_CHARACTER: i32 = i32::MIN;
const FIRST_WORD: i32 = FIRST_CHARACTER + char::MAX as i32 + 1;

impl Symbol {
    pub const SPACE: Self = Self::character(' ');

    pub const fn character(character: char) -> Self {
        Self(FIRST_CHARACTER + character as i32)
    }

    pub fn as_character(self) -> Option<char> {
        char::from_u32(self.code())
    }

    /// Codes are in the order of the symbols, and a character's is its own.
    #[inline]
    pub fn code(self) -> u32 {
        self.0.abs_diff(FIRST_CHARACTER)
    }

    #[inline]
    pub fn of_code(code: u32) -> Self {
        Self(FIRST_CHARACTER.wrapping_add_unsigned(code))
    }

    /// For a value from [`SymbolSet::numbers`].
    pub fn of_number(value: i128) -> Self {
        Self(value as i32)
    }

    /// Only a number in its plain decimal form is one.
    fn number(word: &str) -> Option<Self> {
        let digits = word.strip_prefix('-').unwrap_or(word);
        let is_plain =
            word == "0" || digits.starts_with(|first: char| ('1'..='9').contains(&first));
        let value: i32 = word.parse().ok().filter(|_| is_plain)?;
        (-MAX_NUMBER..=MAX_NUMBER).contains(&value).then_some(Self(value))
    }
}

/// How symbols are written.
#[derive(Clone, Debug, Default)]
pub(super) struct Spelling {
    pub is_spaced: bool,
    /// The symbols that are neither a number nor one character.
    words: Vec<String>,
}

fn only_character(word: &str) -> Option<char> {
    let mut characters = word.chars();
    characters.next().filter(|_| characters.next().is_none())
}

impl Spelling {
    pub fn read(&self, word: &str) -> Option<Symbol> {
        let number = Symbol::number(word).filter(|_| self.is_spaced);
        let known = || self.words.iter().position(|known| known == word);
        number
            .or_else(|| only_character(word).map(Symbol::character))
            .or_else(|| known().map(|index| Symbol(FIRST_WORD + index as i32)))
    }

    #[inline]
    pub fn write(&self, symbol: Symbol, out: &mut Vec<u8>) {
        match symbol.as_character() {
            Some(character) if character.is_ascii() => out.push(character as u8),
            Some(character) => out.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes()),
            None if symbol.0 < -MAX_NUMBER => {
                out.extend_from_slice(self.words[(symbol.0 - FIRST_WORD) as usize].as_bytes());
            }
            None => out.extend_from_slice(itoa::Buffer::new().format(symbol.0).as_bytes()),
        }
    }

    pub fn text(&self, symbol: Symbol) -> String {
        let mut bytes = Vec::new();
        self.write(symbol, &mut bytes);
        String::from_utf8_lossy(&bytes).into_owned()
    }

    /// As a description writes it.
    pub fn name(&self, symbol: Symbol) -> String {
        if symbol == Symbol::SPACE { "space".to_owned() } else { self.text(symbol) }
    }

    pub fn set_name(&self, set: &SymbolSet) -> String {
        let range_name = |range: &RangeInclusive<Symbol>| match range.start() == range.end() {
            true => self.name(*range.start()),
            false => format!("{}-{}", self.text(*range.start()), self.text(*range.end())),
        };
        set.ranges.iter().map(range_name).collect::<Vec<_>>().join(" ")
    }

    /// Reads a set as a description writes it. The error says what to write instead.
    pub fn parse_set(&mut self, text: &str) -> Result<SymbolSet, String> {
        let mut set = SymbolSet::default();
        for word in text.split_whitespace() {
            let range = self.parse_range(word)?;
            if range.is_empty() {
                return Err(format!("the range `{word}` is empty; write its lower end first"));
            }
            set = set.union(&SymbolSet { ranges: vec![range] });
        }
        if set.is_empty() {
            return Err(
                "expected symbols a space apart; the space character is written `space`".to_owned()
            );
        }
        Ok(set)
    }

    fn parse_range(&mut self, word: &str) -> Result<RangeInclusive<Symbol>, String> {
        if word == "space" {
            if self.is_spaced {
                return Err("`space` cannot be a symbol of a spaced grid".to_owned());
            }
            return Ok(Symbol::SPACE..=Symbol::SPACE);
        }
        let is_whole = |text: &str| text.parse::<i128>().is_ok();
        let mut splits = word.match_indices('-').map(|(at, _)| (&word[..at], &word[at + 1..]));
        if self.is_spaced
            && let Some((low, high)) = splits.find(|(low, high)| is_whole(low) && is_whole(high))
        {
            return match (Symbol::number(low), Symbol::number(high)) {
                (Some(low), Some(high)) => Ok(low..=high),
                _ => Err(format!(
                    "the ends of `{word}` must be plain numbers within 2,000,000,000 of 0"
                )),
            };
        }
        let is_end =
            |text: &str| is_whole(text) || only_character(text).is_some_and(char::is_alphabetic);
        if let Some((low, high)) = word.split_once("..")
            && is_end(low)
            && is_end(high)
        {
            return Err(format!("write a range of symbols as `{low}-{high}`, and not `{word}`"));
        }
        if word.chars().any(char::is_control) {
            return Err("a control character cannot be a symbol".to_owned());
        }
        if let [low, '-', high] = word.chars().collect::<Vec<_>>()[..] {
            let is_ascii = low.is_ascii() && high.is_ascii();
            let has_digit = (low..=high).any(|character| character.is_ascii_digit());
            if !is_ascii && (high as u32).saturating_sub(low as u32) > 200
                || self.is_spaced && has_digit
            {
                return Err(format!(
                    "the range `{word}` mixes kinds of characters; write it in parts"
                ));
            }
            return Ok(Symbol::character(low)..=Symbol::character(high));
        }
        if !self.is_spaced && only_character(word).is_none() {
            let apart: Vec<String> = word.chars().take(4).map(String::from).collect();
            return Err(format!(
                "`{word}` is not one character; write symbols a space apart, as in \"{}\", or call the grid `spaced`",
                apart.join(" ")
            ));
        }
        if self.read(word).is_none() {
            self.words.push(word.to_owned());
        }
        let symbol = self.read(word).expect("the word is known now");
        Ok(symbol..=symbol)
    }
}

/// Ranges that do not overlap, in the order in which the description gives them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct SymbolSet {
    ranges: Vec<RangeInclusive<Symbol>>,
}

fn range_length(range: &RangeInclusive<Symbol>) -> usize {
    range.end().0.abs_diff(range.start().0) as usize + 1
}

impl SymbolSet {
    pub fn of(symbol: Symbol) -> Self {
        Self { ranges: vec![symbol..=symbol] }
    }

    pub fn is_empty(&self) -> bool {
        self.ranges.is_empty()
    }

    pub fn len(&self) -> usize {
        self.ranges.iter().map(range_length).sum()
    }

    #[inline]
    pub fn contains(&self, symbol: Symbol) -> bool {
        self.ranges.iter().any(|range| range.contains(&symbol))
    }

    pub fn codes(&self) -> impl Iterator<Item = RangeInclusive<u32>> {
        self.ranges.iter().map(|range| range.start().code()..=range.end().code())
    }

    /// Its range, if it is one range of the numbers of a spaced grid.
    pub fn numbers(&self) -> Option<Interval> {
        let [range] = &self.ranges[..] else { return None };
        (range.start().0 >= -MAX_NUMBER)
            .then(|| Interval::new(range.start().0.into(), range.end().0.into()))
    }

    pub fn first(&self) -> Option<Symbol> {
        self.ranges.first().map(|range| *range.start())
    }

    /// The symbol at `rank`, counting round and round. The set must not be empty.
    #[inline]
    pub fn nth(&self, rank: usize) -> Symbol {
        let mut rest = rank % self.len();
        for range in &self.ranges {
            match rest.checked_sub(range_length(range)) {
                Some(beyond) => rest = beyond,
                None => return Symbol((i64::from(range.start().0) + rest as i64) as i32),
            }
        }
        unreachable!("the rank was reduced below the length")
    }

    pub fn rank(&self, symbol: Symbol) -> Option<usize> {
        let place = self.ranges.iter().position(|range| range.contains(&symbol))?;
        let before: usize = self.ranges[..place].iter().map(range_length).sum();
        Some(before + symbol.0.abs_diff(self.ranges[place].start().0) as usize)
    }

    pub fn without(&self, other: &Self) -> Self {
        let mut ranges = self.ranges.clone();
        for cut in &other.ranges {
            let remains = |range: &RangeInclusive<Symbol>| {
                let below =
                    *range.start()..=Symbol(cut.start().0.saturating_sub(1)).min(*range.end());
                let above = Symbol(cut.end().0 + 1).max(*range.start())..=*range.end();
                [below, above].into_iter().filter(|part| !part.is_empty())
            };
            ranges = ranges.iter().flat_map(remains).collect();
        }
        Self { ranges }
    }

    pub fn intersection(&self, other: &Self) -> Self {
        self.without(&self.without(other))
    }

    pub fn union(&self, other: &Self) -> Self {
        Self { ranges: [self.ranges.clone(), other.without(self).ranges].concat() }
    }

    pub fn is_within(&self, other: &Self) -> bool {
        self.without(other).is_empty()
    }
}
