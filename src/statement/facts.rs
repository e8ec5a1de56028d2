//! Reads each sentence for facts about the input, and says whether it has more to say.
//!
//! Each reader takes its phrases out of the sentence. What is left then shows whether the sentence
//! only describes the layout, or is unread.

use std::ops::Range;

use super::bounds::{self, Bound, Term, name_of, tokens};
use super::phrases::{self, NUMBER_WORDS, Phrases, caught};
use super::prose::{self, symbol_of};
use super::ranges;
use super::sections::Topic;

/// This stands where a fact has been taken out.
const TAKEN: char = '\u{1}';
/// A clause of up to so many words, such as "and they", says nothing by itself.
const IDLE_WORDS: usize = 2;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Fact {
    Bound(Bound),
    /// It is a bound on something that has no name.
    Range {
        of: Subject,
        is_upper: bool,
        number: i128,
    },
    /// Each of these symbols that the samples bear out is there so often. With none, the sentence
    /// calls it by a word.
    Count {
        symbols: Vec<String>,
        least: usize,
        most: Option<usize>,
    },
    /// These symbols are named together, or one of them is explained.
    Symbols(Vec<String>),
    /// Any of these letters or digits may occur.
    Class(Vec<String>),
    /// The given positions, or else the first and the last corner, are on no wall.
    OnFloor,
    /// The edge of the grid is all wall.
    Border,
    /// The given positions differ.
    Distinct,
    /// The marked cells are likely to be connected.
    Linked,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Subject {
    Cases,
    Sides,
    Cells,
}

impl Fact {
    pub fn bound(&self) -> Option<&Bound> {
        if let Self::Bound(bound) = self { Some(bound) } else { None }
    }
}

/// A sentence that is being read.
pub(super) struct Reading {
    /// This is as long as the sentence, with what has been read blanked out.
    pub rest: String,
    pub facts: Vec<Fact>,
    pub asides: Vec<Fact>,
}

impl Reading {
    fn blank(&mut self, span: Range<usize>) {
        let blank = format!("{TAKEN:<0$}", span.len());
        self.rest.replace_range(span, &blank);
    }

    /// Takes out words that say nothing, and so leaves no sign that anything has been read.
    fn skip(&mut self, span: Range<usize>) {
        self.rest.replace_range(span.clone(), &" ".repeat(span.len()));
    }

    /// Leaves the phrase where it is if it gives no fact.
    pub fn take(&mut self, span: Range<usize>, facts: Vec<Fact>) {
        if !facts.is_empty() {
            self.facts.extend(facts);
            self.blank(span);
        }
    }

    pub fn take_asides(&mut self, span: Range<usize>, asides: Vec<Fact>) {
        self.asides.extend(asides);
        self.skip(span);
    }

    fn spans_of(&self, phrases: &Phrases) -> Vec<Range<usize>> {
        phrases.regex().find_iter(&self.rest).map(|found| found.range()).collect()
    }

    /// `legend` has the symbols that the sentence's paragraph explains.
    pub fn of(sentence: &str, legend: &[String]) -> Self {
        let mut reading = Self { rest: sentence.to_owned(), facts: Vec::new(), asides: Vec::new() };
        for span in reading.spans_of(&phrases::DISTINCT) {
            reading.take(span, vec![Fact::Distinct]);
        }
        for (span, bounds) in bounds::chains(&reading.rest) {
            let is_of_index = |bound: &Bound| {
                let names = bound.names();
                names.iter().any(|name| ["i", "j"].contains(name))
                    && !names.iter().any(|name| name.ends_with("_ij"))
            };
            let has_index = bounds.iter().any(is_of_index);
            reading.skip(span.clone());
            // `1 <= i <= n` says nothing of `n` that is not said elsewhere.
            let is_of_field = |bound: &Bound| {
                !(is_of_index(bound) || has_index && matches!(bound.left, Term::Number(_)))
            };
            reading.take(span, bounds.into_iter().filter(is_of_field).map(Fact::Bound).collect());
        }
        for span in reading.spans_of(&phrases::HARMLESS) {
            reading.skip(span);
        }
        for span in reading.spans_of(&phrases::EMPTY_PROMISE) {
            reading.blank(span);
        }
        reading.read_counts(legend);
        for (phrases, fact) in
            [(&phrases::BORDER, Fact::Border), (&phrases::ON_FLOOR, Fact::OnFloor)]
        {
            for span in reading.spans_of(phrases) {
                // A phrase may be long, and must not swallow another rule.
                let inside =
                    phrases::CERTAINTY.regex().replace_all(&reading.rest[span.clone()], "");
                if !phrases::RESTRICTION.is_in(&inside) {
                    reading.take(span, vec![fact.clone()]);
                }
            }
        }
        ranges::read(&mut reading);
        reading.read_symbols(sentence);
        for span in reading.spans_of(&phrases::EXPLANATION) {
            reading.skip(span);
        }
        reading
    }

    fn read_counts(&mut self, legend: &[String]) {
        type Ends = fn(usize) -> (usize, Option<usize>);
        let kinds: [(&Phrases, Ends); 4] = [
            (&phrases::AT_LEAST, |count| (count, None)),
            (&phrases::AT_MOST, |count| (0, Some(count))),
            (&phrases::EXACTLY, |count| (count, Some(count))),
            (&phrases::ANY_NUMBER, |_| (0, None)),
        ];
        let text = self.rest.clone();
        let mut counts = Vec::new();
        for (phrases, ends) in kinds {
            let rest = self.rest.clone();
            for found in phrases.regex().captures_iter(&rest) {
                let span = found.get(0).expect("it is the whole match").range();
                counts.push((
                    span.clone(),
                    ends(caught(&found).first().and_then(|word| count_of(word)).unwrap_or(1)),
                ));
                self.blank(span);
            }
        }
        counts.sort_by_key(|(span, _)| span.start);
        // Counts stand before their symbols or after them, and the last one shows which.
        let first = counts.first().map_or(0, |(span, _)| span.start);
        let follow =
            counts.last().is_some_and(|(span, _)| !symbols_in(&text[span.start..]).is_empty());
        for (place, (span, (least, most))) in counts.iter().cloned().enumerate() {
            let next = counts.get(place + 1).map_or(text.len(), |(next, _)| next.start);
            let previous = place.checked_sub(1).map_or(0, |previous| counts[previous].0.end);
            let mut symbols =
                symbols_in(&text[if follow { span.start..next } else { previous..span.start }]);
            if symbols.is_empty() && symbols_in(&text[..first]).is_empty() {
                symbols = legend.to_vec();
            }
            self.facts.push(Fact::Count { symbols, least, most });
        }
    }

    fn read_symbols(&mut self, sentence: &str) {
        let class =
            |first: char, last: char| Fact::Class((first..=last).map(String::from).collect());
        let classes = [
            (&phrases::LOWERCASE, 'a', 'z'),
            (&phrases::UPPERCASE, 'A', 'Z'),
            (&phrases::DIGITS, '0', '9'),
        ];
        for (phrases, first, last) in classes {
            for span in self.spans_of(phrases) {
                self.asides.push(class(first, last));
                self.blank(span);
            }
        }
        for found in phrases::SYMBOL_RANGE.regex().captures_iter(sentence) {
            if let [first, last] = quoted_in(&caught(&found).concat())[..]
                && first.is_ascii_alphanumeric()
                && last.is_ascii_alphanumeric()
            {
                self.asides.push(class(first, last));
            }
        }
        let quoted = Vec::from_iter(quoted_in(sentence).into_iter().map(String::from));
        let explained = legend_of(sentence);
        self.asides.extend(
            [quoted, explained]
                .into_iter()
                .filter(|symbols| !symbols.is_empty())
                .map(Fact::Symbols),
        );
        for span in self.spans_of(&phrases::ALPHABET) {
            // What stands between two symbols is still to be read.
            if !phrases::RESTRICTION
                .is_in(&phrases::ONLY.regex().replace_all(&self.rest[span.clone()], ""))
            {
                self.blank(span);
            }
        }
    }

    /// Whether what is left may restrict the input.
    pub fn says_more(&self, sentence: &str, topic: Topic) -> bool {
        let is_promise = phrases::PROMISE.is_in(sentence);
        let mut rest = phrases::PROMISE.regex().replace_all(&self.rest, "").into_owned();
        if !self.facts.is_empty() {
            rest = phrases::CERTAINTY.regex().replace_all(&rest, "").into_owned();
        }
        let is_unread_clause = |clause: &str| {
            !clause.contains(TAKEN)
                && (clause.split_whitespace().count() > IDLE_WORDS || has_foreign_word(clause))
        };
        let has_words = |text: &str| {
            has_foreign_word(text)
                || tokens(text).iter().any(|token| {
                    token.text.starts_with(char::is_alphabetic) && name_of(token.text).is_none()
                })
        };
        // A count goes on to say in its own words what is counted.
        let has_count = self.facts.iter().any(|fact| matches!(fact, Fact::Count { .. }));
        if has_count && phrases::PER_LINE.is_in(sentence) {
            return true;
        }
        if topic == Topic::Constraints && !is_promise && !has_count {
            let rest = phrases::FILLER.regex().replace_all(&rest, " ");
            return has_words(&rest)
                || rest.contains(['<', '>', '='])
                || !quoted_in(&rest).is_empty();
        }
        phrases::RESTRICTION.is_in(&rest)
            || is_promise
                && (!rest.contains(TAKEN)
                    || phrases::CLAUSE_BREAK.regex().split(&rest).any(is_unread_clause))
            || !rest.contains(TAKEN)
                && super::examples::is_sentence(sentence)
                && !phrases::LAYOUT.is_in(sentence)
    }
}

fn has_foreign_word(text: &str) -> bool {
    text.chars().any(|each| each.is_alphabetic() && !each.is_ascii())
}

pub(super) fn count_of(word: &str) -> Option<usize> {
    let is_it = |(words, _): &&(&str, usize)| {
        words.split(',').any(|known| word.to_lowercase().starts_with(known))
    };
    word.parse().ok().or_else(|| Some(NUMBER_WORDS.iter().find(is_it)?.1))
}

fn quoted_in(text: &str) -> Vec<char> {
    text.chars().filter_map(symbol_of).collect()
}

/// Gives the quoted symbols, and the capitals and marks that may be symbols without quotes.
fn symbols_in(text: &str) -> Vec<String> {
    let quoted = quoted_in(text);
    if !quoted.is_empty() {
        return quoted.into_iter().map(String::from).collect();
    }
    let may_be_symbol = |word: &&str| {
        word.len() == 1
            && word.starts_with(|each: char| each.is_ascii_uppercase() || "#@*".contains(each))
    };
    tokens(text).iter().map(|token| token.text).filter(may_be_symbol).map(str::to_owned).collect()
}

/// Gives the symbols of a line such as "`S`: the start", which explains them.
pub(super) fn legend_of(line: &str) -> Vec<String> {
    let head = line
        .split_once([':', '—'])
        .or_else(|| line.split_once(" - "))
        .map_or("", |(head, _)| head.trim());
    match quoted_in(head) {
        _ if head.len() == 1 => vec![head.to_owned()],
        quoted if !head.contains(char::is_alphabetic) => {
            quoted.into_iter().map(String::from).collect()
        }
        _ => Vec::new(),
    }
}

/// Gives the symbols that the prose calls the start or the goal.
pub(super) fn ends(text: &str) -> Vec<String> {
    // A table has the symbol in one cell, and its meaning in the next.
    let rows = text
        .lines()
        .zip(text.lines().skip(1))
        .filter(|(cell, next)| cell.chars().count() == 1 && phrases::END.is_in(next));
    let lines =
        text.lines().flat_map(prose::sentences).filter(|sentence| phrases::END.is_in(sentence));
    // A sentence with more symbols than a start and a goal does not show which these are.
    let mut ends: Vec<String> =
        lines.map(symbols_in).filter(|symbols| symbols.len() <= 2).flatten().collect();
    ends.extend(
        rows.map(|(cell, _)| cell.chars().map(|each| symbol_of(each).unwrap_or(each)).collect()),
    );
    ends.sort();
    ends.dedup();
    ends
}
