//! Edits of strings and characters. The right one may be nowhere in the source, so the problem's
//! inputs and answers are asked too.

use std::collections::BTreeSet;

use super::{Editor, Purpose};
use crate::mutants::table::Rarity;

/// No more are kept of each kind, since a problem of free text has no end of them.
const MAX_KNOWN: usize = 40;
const MAX_PHRASE_BYTES: usize = 80;
/// A string of up to so many symbols may be a table of them, such as "NESW".
const MAX_TABLE_BYTES: usize = 10;

/// What a problem's inputs and right answers are made of.
#[derive(Debug, Default)]
pub(crate) struct Vocabulary {
    symbols: BTreeSet<char>,
    /// The answers' words, and their stretches of text between numbers.
    phrases: BTreeSet<String>,
}

fn is_quotable(symbol: char) -> bool {
    symbol.is_ascii_graphic() && !"\"'\\".contains(symbol)
}

impl Vocabulary {
    pub fn learn(&mut self, input: &[u8], answer: &[u8]) {
        let (input, answer) = (String::from_utf8_lossy(input), String::from_utf8_lossy(answer));
        let is_walk =
            |word: &&str| word.len() == 1 || word.bytes().all(|byte| b"UDLRNESW".contains(&byte));
        let walks = answer.split_whitespace().filter(is_walk).flat_map(str::chars);
        for symbol in input
            .chars()
            .chain(walks)
            .filter(|symbol| is_quotable(*symbol) && !symbol.is_ascii_digit())
        {
            if self.symbols.len() < MAX_KNOWN {
                self.symbols.insert(symbol);
            }
        }
        let stretches =
            answer.lines().flat_map(|line| line.split(|letter: char| letter.is_ascii_digit()));
        for phrase in stretches.chain(answer.split_whitespace()) {
            let is_text = phrase.contains(char::is_alphabetic) && !is_walk(&phrase);
            let fits = phrase.len() <= MAX_PHRASE_BYTES
                && phrase.chars().all(|each| each == ' ' || is_quotable(each));
            if is_text && fits && self.phrases.len() < MAX_KNOWN {
                self.phrases.insert(phrase.to_owned());
            }
        }
    }
}

impl Editor<'_> {
    pub(super) fn edit_literal(&mut self, place: usize) {
        let text = self.text(place);
        if self.symbols.contains(text) {
            for other in self.symbols.clone().into_iter().filter(|&other| other != text) {
                self.swap(Rarity::Rare, place, other);
            }
        }
        if let Purpose::Repair(vocabulary) = self.purpose {
            self.put_symbols(place, vocabulary);
            self.put_phrases(place, vocabulary);
        }
        let word = text.trim_matches(['"', '\'']).trim_end_matches("\\n");
        if !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_alphabetic()) {
            let (upper, lower) = (word.to_ascii_uppercase(), word.to_ascii_lowercase());
            let capitalised = [&upper[..1], &lower[1..]].concat();
            for other in [upper, lower, capitalised].iter().filter(|&other| other != word) {
                self.swap(Rarity::Rare, place, text.replacen(word, other, 1));
            }
        }
    }

    /// A symbol that no input has is the likeliest to be wrong, and one that the source lacks to be right.
    fn put_symbols(&mut self, place: usize, vocabulary: &Vocabulary) {
        let text = self.text(place);
        let inside = text
            .get(1..text.len().saturating_sub(1))
            .filter(|inside| inside.len() <= MAX_TABLE_BYTES);
        let Some(inside) = inside.filter(|inside| inside.chars().all(is_quotable)) else { return };
        let strangers =
            inside.chars().filter(|symbol| !vocabulary.symbols.contains(symbol)).count();
        if strangers > 1 {
            return;
        }
        for (at, own) in inside.char_indices() {
            for &symbol in &vocabulary.symbols {
                let rarity = match (vocabulary.symbols.contains(&own), inside.len()) {
                    (false, _) => Rarity::Classic,
                    (true, 1) => Rarity::Occasional,
                    (true, _) => Rarity::Rare,
                };
                self.swap(rarity, place, format!("{}{symbol}{}", &text[..=at], &text[at + 2..]));
            }
            for later in at + 1..inside.len() {
                let mut symbols: Vec<char> = text.chars().collect();
                symbols.swap(at + 1, later + 1);
                self.swap(Rarity::Occasional, place, String::from_iter(symbols));
            }
        }
    }

    /// Puts each phrase that the source lacks in place of the whole text, and of each of its words.
    fn put_phrases(&mut self, place: usize, vocabulary: &Vocabulary) {
        let text = self.text(place);
        let inside = text.trim_matches(['"', '\'']).trim_end_matches("\\n");
        let words =
            inside.split(|letter: char| !letter.is_alphabetic()).filter(|word| word.len() > 1);
        let is_printed = |part: &str| vocabulary.phrases.iter().any(|phrase| phrase == part);
        for part in
            [inside].into_iter().chain(words).filter(|part| part.len() > 1 && !part.contains('\n'))
        {
            for phrase in &vocabulary.phrases {
                let is_alike =
                    strsim::normalized_levenshtein(&part.to_lowercase(), &phrase.to_lowercase())
                        >= 0.5;
                let is_lacking = !self.text.contains(phrase.as_str());
                let rarity = match (is_printed(part), is_lacking, is_alike) {
                    (false, _, true) => Rarity::Classic,
                    (false, true, false) if part == inside => Rarity::Common,
                    (_, true, false) if !phrase.contains(' ') => Rarity::Occasional,
                    (true, _, _) if part == inside => Rarity::Rare,
                    _ => continue,
                };
                self.swap(rarity, place, text.replacen(part, phrase, 1));
            }
        }
    }
}
