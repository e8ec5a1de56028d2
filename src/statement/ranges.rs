//! Reads bounds that are given in words, and finds what each is about.

use std::ops::Range;

use super::bounds::{self, Token, name_of, tokens};
use super::facts::{Fact, Reading, Subject};
use super::phrases::{self, Phrases, caught};

/// What a range is about stands at most so many tokens before it. Each CJK character is one.
const MAX_DISTANCE: usize = 20;

/// Each kind of phrase is read as this chain, with `{}` for its subject and `#` for each number.
static CHAINS: [(&Phrases, &str); 5] = [
    (&phrases::BETWEEN, "# <= {} <= #"),
    (&phrases::UP_TO, "{} <= #"),
    (&phrases::FROM, "# <= {}"),
    (&phrases::BELOW, "{} < #"),
    (&phrases::ABOVE, "# < {}"),
];
/// These are so common that one with no name near it is passed over.
static SIGNS: [(&Phrases, &str); 2] =
    [(&phrases::NOT_NEGATIVE, "0 <= {}"), (&phrases::POSITIVE, "1 <= {}")];

pub(super) fn read(reading: &mut Reading) {
    for (phrases, chain) in &CHAINS {
        let text = reading.rest.clone();
        for found in phrases.regex().captures_iter(&text) {
            let span = found.get(0).expect("it is the whole match").range();
            if phrases::AFTER_NUMBER.is_in(&text[span.end..]) {
                let in_figures = |number: &str| {
                    super::facts::count_of(number)
                        .map_or(number.to_owned(), |count| count.to_string())
                };
                let chain =
                    caught(&found).into_iter().fold((*chain).to_owned(), |chain, number| {
                        chain.replacen('#', &in_figures(number), 1)
                    });
                let chain =
                    match chain.strip_prefix("{} <= ").filter(|_| phrases::ABSOLUTE.is_in(&text)) {
                        Some(most) => format!("-{most} <= {chain}"),
                        None => chain,
                    };
                let facts = facts_of(&chain, subject_of(&text, &span), &text);
                reading.take(span, facts);
            }
        }
    }
    for (phrases, chain) in &SIGNS {
        let text = reading.rest.clone();
        for found in phrases.regex().find_iter(&text) {
            let subject = subject_of(&text, &found.range());
            reading.take_asides(found.range(), facts_of(chain, subject, &text));
        }
    }
}

fn facts_of(chain: &str, subject: Option<String>, sentence: &str) -> Vec<Fact> {
    let chain = chain.replace("{}", subject.as_deref().unwrap_or("X"));
    let bounds = bounds::chains(&chain).into_iter().flat_map(|(_, bounds)| bounds);
    if subject.is_some() {
        return bounds.map(Fact::Bound).collect();
    }
    let of = match sentence {
        _ if phrases::SIDES.is_in(sentence) => Subject::Sides,
        _ if phrases::CASES.is_in(sentence) => Subject::Cases,
        _ => Subject::Cells,
    };
    let unnamed = |bound: bounds::Bound| {
        let (_, is_upper, number) = bound.by_number()?;
        Some(Fact::Range { of, is_upper, number })
    };
    bounds.map(unnamed).collect::<Option<_>>().unwrap_or_default()
}

fn is_name(token: &Token) -> bool {
    name_of(token.text).is_some() && !["a", "I", "s"].contains(&token.text)
}

/// Gives the names or the sum that the phrase at `span` is about, as the terms of a chain.
fn subject_of(text: &str, span: &Range<usize>) -> Option<String> {
    let (before, after) = (&text[..span.start], &text[span.end..]);
    if let Some(sum) = phrases::SUM.regex().captures_iter(before).last() {
        return Some(format!("sum {}", caught(&sum)[0]));
    }
    let lead = phrases::BEFORE_NAMES.regex().find(after).map_or(0, |lead| lead.end());
    let following = &after[lead..];
    if phrases::NUMBER_NOUN.is_in(&text[span.start..span.end + lead])
        && let Some(names) = list_of(following, &tokens(following))
    {
        return Some(names);
    }
    let mut earlier = tokens(before);
    earlier.reverse();
    let nearest = earlier.iter().take(MAX_DISTANCE).position(is_name)?;
    list_of(before, &earlier[nearest..])
        .filter(|_| !phrases::COUNTER.is_in(&before[earlier[nearest].end()..]))
}

/// Gives the names at the start of `tokens`, which may run either way, as far as they make one list.
fn list_of(text: &str, tokens: &[Token]) -> Option<String> {
    let mut last = *tokens.first().filter(|first| is_name(first))?;
    let mut list = last.text.to_owned();
    for &token in tokens[1..].iter().filter(|token| is_name(token)) {
        let gap = &text[last.end().min(token.end())..last.start.max(token.start)];
        list += match gap.trim() {
            "*" => "*",
            _ if phrases::NAME_SEPARATOR.is_in(gap) => ",",
            _ => break,
        };
        list += token.text;
        last = token;
    }
    Some(list)
}
