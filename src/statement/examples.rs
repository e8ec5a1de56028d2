//! Finds where a sample's input and its answer end, which a copy of a page seldom shows.

use crate::text::{Heading, is_copy_button, is_invisible, unpasted};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Example {
    pub input: String,
    /// This is None if the copy has none, or does not show where it ends.
    pub answer: Option<String>,
}

/// What stands under the headings of a sample.
pub(super) struct Pasted<'a> {
    pub examples: Vec<Example>,
    pub remarks: &'a [&'a str],
}

fn is_blank(line: &str) -> bool {
    line.chars().all(|character| character.is_whitespace() || is_invisible(character))
}

/// Whether it is a remark in any language, and not a line of numbers, symbols or a word or two.
pub(super) fn is_sentence(line: &str) -> bool {
    let is_word = |word: &&str| {
        !word.contains('_') && word.chars().filter(char::is_ascii_lowercase).count() >= 2
    };
    line.split_whitespace().filter(is_word).nth(2).is_some() || is_foreign(line)
}

fn is_foreign(line: &str) -> bool {
    line.chars()
        .filter(|character| character.is_alphabetic() && !character.is_ascii())
        .nth(1)
        .is_some()
}

pub(super) fn trimmed<'a>(lines: &'a [&'a str]) -> &'a [&'a str] {
    let is_data = |line: &&str| !is_blank(line) && !is_copy_button(line);
    let start = lines.iter().position(is_data).unwrap_or(lines.len());
    &lines[start..lines.iter().rposition(is_data).map_or(start, |last| last + 1)]
}

fn text_of(lines: &[&str]) -> String {
    unpasted(&trimmed(lines).join("\n"))
}

fn from_first_sentence<'a>(lines: &'a [&'a str]) -> &'a [&'a str] {
    &lines[lines.iter().position(|line| is_sentence(line)).unwrap_or(lines.len())..]
}

impl<'a> Pasted<'a> {
    /// Takes blocks of code that are inputs and answers by turns, among these `lines`.
    pub fn of_code(blocks: &[&str], lines: &'a [&'a str]) -> Self {
        let text = |code: &str| text_of(&Vec::from_iter(code.lines()));
        let example = |[input, answer]: &[&str; 2]| Example {
            input: text(input),
            answer: Some(text(answer)),
        };
        Self {
            examples: blocks.as_chunks().0.iter().map(example).collect(),
            remarks: from_first_sentence(lines),
        }
    }

    /// The two cells of a copied table can be told apart only if just one blank line lies in their
    /// data, or if the statement says that an answer `is_one_line`.
    pub fn of_table(lines: &'a [&'a str], is_one_line: bool) -> Self {
        let parts = lines.split(|line| is_blank(line)).filter(|part| !part.is_empty());
        let examples = match Vec::from_iter(parts.take_while(|part| !is_sentence(part[0])))[..] {
            [input, answer]
                if answer.len() < input.len() && from_first_sentence(answer).is_empty() =>
            {
                vec![Example { input: text_of(input), answer: Some(text_of(answer)) }]
            }
            [[input @ .., answer]]
                if is_one_line && !input.is_empty() && from_first_sentence(input).is_empty() =>
            {
                vec![Example { input: text_of(input), answer: Some(text_of(&[answer])) }]
            }
            _ => Vec::new(),
        };
        Self { examples, remarks: from_first_sentence(lines) }
    }

    /// An answer may read as prose, but then the section on the output has quoted it.
    pub fn of_text(
        input: &'a [&'a str],
        after: &'a [&'a str],
        is_quoted: &dyn Fn(&str) -> bool,
    ) -> Self {
        let (input, after) = (trimmed(input), trimmed(after));
        let starts_prose = |pair: &[&str]| is_blank(pair[0]) && is_sentence(pair[1]);
        let runs_on = input.windows(2).position(starts_prose).filter(|_| after.is_empty());
        let is_remark =
            |line: &&str| is_sentence(line) && !is_quoted(line.trim().trim_end_matches('.'));
        let end = after.iter().skip(1).position(is_remark).map_or(after.len(), |place| place + 1);
        let (answer, remarks) = after.split_at(end);
        let has_clear_end = match remarks.first() {
            Some(remark) => {
                let is_labelled = remark
                    .split_once([':', '：'])
                    .is_some_and(|(label, _)| Heading::of(label).is_some());
                is_labelled
                    || is_foreign(remark) && !is_foreign(answer[0])
                    || is_blank(answer[end - 1]) && !is_sentence(answer[0])
            }
            None => !answer.is_empty(),
        };
        let input = text_of(&input[..runs_on.unwrap_or(input.len())]);
        let example = Example { input, answer: has_clear_end.then(|| text_of(answer)) };
        Self {
            examples: Vec::from_iter(Some(example).filter(|example| !example.input.is_empty())),
            remarks,
        }
    }
}
