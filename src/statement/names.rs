//! Finds the names of the input's fields, in the order of the input.

use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

use super::bounds::{name_of, tokens};
use super::examples::is_sentence;
use super::phrases::{self, caught, regex};
use super::prose;
use super::sections::Topic;

/// No input has more fields.
const MAX_NAMES: usize = 100;
/// These are words or indices far more often than fields, so they count only if they are bounded.
const UNLIKELY: [&str; 4] = ["a", "A", "I", "s"];
const INDICES: [&str; 2] = ["i", "j"];

/// Renames a pair such as `S_i S_j`, which is a row and a column, and no two items of a list.
pub(super) fn with_pairs_apart(mut passages: Vec<(Topic, String)>) -> Vec<(Topic, String)> {
    static PAIR: LazyLock<Regex> = LazyLock::new(|| regex(r"(?m)^ ?([A-Za-z])_i +([A-Za-z])_j\b"));
    static INDEXED: LazyLock<Regex> = LazyLock::new(|| regex(r"\b([A-Za-z])_([ij])\b"));
    let on_input = passages.iter().filter(|(topic, _)| *topic == Topic::Input);
    let pairs = on_input.flat_map(|(_, text)| PAIR.captures_iter(text));
    let bases: String = pairs
        .filter(|pair| pair[1] == pair[2])
        .map(|pair| pair[1].to_owned())
        .take(MAX_NAMES)
        .collect();
    let renamed =
        |found: &Captures| found[0].replace('_', if bases.contains(&found[1]) { "" } else { "_" });
    for (_, text) in &mut passages {
        *text = INDEXED.replace_all(text, renamed).into_owned();
    }
    passages
}

/// Takes the names from the block that shows the format, or else from where the prose starts on the lines.
pub(super) fn in_order(on_input: &str, bounded: &[&str]) -> Vec<String> {
    let is_format = |line: &&str| !is_sentence(line) && !line.contains(['<', '=', ':']);
    let format: Vec<&str> = on_input.lines().filter(is_format).collect();
    let shown = in_text(&format.join("\n"), bounded, &|_| true);
    if shown.iter().any(|name| bounded.contains(&name.as_str())) && shown.len() > 1 {
        return shown;
    }
    let paragraphs = prose::paragraphs(on_input);
    let mut sentences: Vec<&str> =
        paragraphs.iter().flat_map(|each| prose::sentences(each)).collect();
    let start = sentences
        .iter()
        .position(|sentence| phrases::FIRST_LINE.is_in(sentence) || phrases::CASES.is_in(sentence));
    sentences.rotate_left(start.unwrap_or(0));
    // Two letters may be a word.
    in_text(&sentences.join("\n"), bounded, &|name| {
        name.len() == 1 || !name.chars().all(char::is_alphabetic)
    })
}

fn in_text(text: &str, bounded: &[&str], may_be_name: &dyn Fn(&str) -> bool) -> Vec<String> {
    let mut all: Vec<String> = Vec::new();
    for name in tokens(text).iter().filter_map(|token| name_of(token.text)) {
        let is_likely = !UNLIKELY.contains(&&*name) && may_be_name(&name);
        if all.len() < MAX_NAMES
            && (is_likely || bounded.contains(&&*name))
            && !INDICES.contains(&&*name)
            && !all.contains(&name)
        {
            all.push(name);
        }
    }
    let is_product = |name: &&String| {
        name.len() == 2
            && [&name[..1], &name[1..]].iter().all(|factor| all.iter().any(|own| own == factor))
    };
    let mut names = Vec::new();
    for name in all.iter().filter(|name| !is_product(name)) {
        // A block shows a list by its first lines, as `x_1` and `x_2`, and its last.
        let base = name.trim_end_matches(|last: char| last.is_ascii_digit());
        let is_known = |name: &String| all.contains(name) || bounded.contains(&name.as_str());
        let of_list = [format!("{base}_i"), format!("{base}_ij")].into_iter().find(is_known);
        let name = of_list
            .filter(|_| base != name && !bounded.contains(&name.as_str()))
            .unwrap_or_else(|| name.clone());
        if !names.contains(&name) {
            names.push(name);
        }
    }
    names
}

pub(super) fn of_row_counts(text: &str) -> Vec<String> {
    let found = phrases::ROWS.regex().captures_iter(text).take(MAX_NAMES);
    found.map(|found| caught(&found)[0].to_owned()).collect()
}
