//! Reads what a description leaves open: its guesses, the sentences that were not read, and how many right answers an input has.

use super::value::{Mistake, Table};
use crate::described::guesses::{Marker, Open};
use crate::problem::guesses::{Guess, Topic};
use crate::problem::loose_comparison::LooseComparison;

/// Drafts of release 0.1.0 have no key `answers`, and say it by the start of a comment alone.
const STORED_COMMENTS: [(&str, LooseComparison); 2] = [
    ("an input may have several right answers.", LooseComparison::AnyConstruction),
    ("each input has just one right answer.", LooseComparison::Details),
];

pub(super) fn read_open(table: &mut Table, text: &str) -> Result<Open, Mistake> {
    let markers = Marker::all_in(text);
    let answers = match table.take("answers") {
        Some(value) => {
            let marked = markers.iter().find(|marker| marker.line == value.line);
            let marked = marked.map(|marker| marker.text.as_str());
            match value.text("several")? {
                "one" => marked.map(|text| (text, LooseComparison::Details)),
                "several" => Some((
                    marked
                        .unwrap_or("another output may be right, which only a `checker` can tell."),
                    LooseComparison::AnyConstruction,
                )),
                _ => return Err(value.expected("\"one\" or \"several\"")),
            }
        }
        None => STORED_COMMENTS.into_iter().find_map(|(start, comparison)| {
            let marker = markers.iter().find(|marker| marker.text.starts_with(start))?;
            Some((marker.text.as_str(), comparison))
        }),
    };
    let guess = |text: &str| Guess { text: text.to_owned(), topic: Topic::Answers };
    let unread = table.take("unread").map_or(Ok(Vec::new()), |list| {
        list.items()
            .iter()
            .map(|item| Ok(item.text("All walls are connected.")?.to_owned()))
            .collect()
    })?;
    Ok(Open {
        unread,
        max_cases: table.0.iter().find(|value| value.key == "max_cases").map(|value| value.line),
        answers: answers.map(|(text, comparison)| (guess(text), comparison)),
        markers,
    })
}
