//! The few forms that a problem's answers take, such as `NO`, `-1`, `0` or a positive number.

use crate::text::Tokens;

const WORDS_COMPARED: usize = 6;
/// A longer word is taken for a route or the like.
const LONG_WORD: usize = 12;

/// One line of an answer, without its label and without what varies from case to case.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct AnswerKind(Vec<Word>);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Word {
    Positive,
    Zero,
    MinusOne,
    Negative,
    Varying,
    Text(Vec<u8>),
}

impl Word {
    fn of(word: &[u8]) -> Self {
        let number = str::from_utf8(word).ok().and_then(|word| word.parse::<f64>().ok());
        match number.filter(|number| number.is_finite()) {
            Some(0.0) => Self::Zero,
            Some(-1.0) => Self::MinusOne,
            Some(..0.0) => Self::Negative,
            Some(_) => Self::Positive,
            None if word.len() > LONG_WORD || word.iter().any(u8::is_ascii_digit) => Self::Varying,
            None => Self::Text(word.to_ascii_lowercase()),
        }
    }
}

/// The words of a line after any label such as `Case #3:`.
fn unlabelled(line: &[u8]) -> Vec<&[u8]> {
    let mut words: Vec<&[u8]> = Tokens::exact(line).take(2 * WORDS_COMPARED).collect();
    let ends_label = |word: &&[u8]| {
        let is_marked = word.contains(&b'#') || word.ends_with(b":");
        word.iter().any(u8::is_ascii_digit) && (is_marked || words[0].eq_ignore_ascii_case(b"case"))
    };
    if let Some(end) = words.iter().take(3).position(ends_label) {
        words.drain(..=end);
    }
    words.truncate(WORDS_COMPARED);
    words
}

impl AnswerKind {
    /// For each line that is more than a label, its kind and its first words.
    pub fn of_lines(answer: &[u8]) -> impl Iterator<Item = (Self, Vec<&[u8]>)> {
        let lines = answer.split(|&byte| byte == b'\n').map(unlabelled);
        lines.filter(|words| !words.is_empty()).map(|words| {
            let mut kind: Vec<Word> = words.iter().copied().map(Word::of).collect();
            // A list is of one kind, however long it is.
            kind.dedup();
            (Self(kind), words)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_and_the_size_of_a_number_make_no_new_kind() {
        let answer = b"Case #1: 5\nCase 2:\n70 8\nCase 3: 0\n-1\nNO\nno\n";
        let kinds: Vec<AnswerKind> = AnswerKind::of_lines(answer).map(|(kind, _)| kind).collect();
        let alike: Vec<bool> = kinds.windows(2).map(|pair| pair[0] == pair[1]).collect();
        assert_eq!(alike, [true, false, false, false, true]);
    }
}
