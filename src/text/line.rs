//! One line of a file and the words in it.

use std::ops::RangeInclusive;

use super::{ParseError, quoted};

/// Spaces, tabs, and the no-break and ideographic spaces that a paste from a web page brings.
const SPACES: [&[u8]; 4] = [b" ", b"\t", "\u{A0}".as_bytes(), "\u{3000}".as_bytes()];

/// The length of the space that `text` starts with, or 0.
#[inline]
pub(super) fn space_length(text: &[u8]) -> usize {
    match text {
        [b' ' | b'\t', ..] => 1,
        [0x80..=0xFF, ..] => {
            SPACES.iter().find(|space| text.starts_with(space)).map_or(0, |space| space.len())
        }
        _ => 0,
    }
}

/// A line without its line end.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Line<'a> {
    pub number: usize,
    pub text: &'a [u8],
}

/// A stretch of a line between spaces.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Word<'a> {
    pub offset: usize,
    pub text: &'a [u8],
}

impl Word<'_> {
    /// The value of a word of digits; `usize::MAX` if it overflows, which every limit refuses.
    pub fn number(self) -> Option<usize> {
        self.text.iter().try_fold(0_usize, |value, byte| {
            byte.is_ascii_digit()
                .then(|| value.saturating_mul(10).saturating_add(usize::from(byte - b'0')))
        })
    }

    /// The value of a word of digits with perhaps a sign, if it fits.
    pub fn integer(self) -> Option<i64> {
        str::from_utf8(self.text).ok()?.parse().ok()
    }

    /// The byte of a one-byte word.
    pub fn single(self) -> Option<u8> {
        (self.text.len() == 1).then(|| self.text[0])
    }
}

impl<'a> Line<'a> {
    pub fn words(self) -> impl Iterator<Item = Word<'a>> {
        let mut at = 0;
        std::iter::from_fn(move || {
            while let length @ 1.. = space_length(&self.text[at..]) {
                at += length;
            }
            let offset = at;
            while at < self.text.len() && space_length(&self.text[at..]) == 0 {
                at += 1;
            }
            (at > offset).then(|| Word { offset, text: &self.text[offset..at] })
        })
    }

    /// The words of a line that has exactly `N`.
    pub fn exactly<const N: usize>(self) -> Option<[Word<'a>; N]> {
        let mut words = self.words();
        let mut found = [Word::default(); N];
        for slot in &mut found {
            *slot = words.next()?;
        }
        words.next().is_none().then_some(found)
    }

    /// The words of a line that must have exactly `N`, which together are `what`.
    pub fn fields<const N: usize>(self, what: &str) -> Result<[Word<'a>; N], ParseError> {
        self.exactly().ok_or_else(|| {
            let offset = self.words().nth(N).map_or(self.trimmed().offset, |extra| extra.offset);
            self.error(offset, format!("expected {what}, found {}", quoted(self.trimmed().text)))
        })
    }

    /// Everything from the first word to the last.
    pub fn trimmed(self) -> Word<'a> {
        let mut words = self.words();
        let Some(first) = words.next() else { return Word::default() };
        let last = words.last().unwrap_or(first);
        Word { offset: first.offset, text: &self.text[first.offset..last.offset + last.text.len()] }
    }

    pub fn is_blank(self) -> bool {
        let mut rest = self.text;
        while let length @ 1.. = space_length(rest) {
            rest = &rest[length..];
        }
        rest.is_empty()
    }

    pub fn error(self, offset: usize, message: impl Into<String>) -> ParseError {
        ParseError::new(self.number, self.text, offset, message.into())
    }

    /// An error for finding `word` where `what` belongs.
    pub fn expected(self, word: Word, what: &str) -> ParseError {
        self.error(word.offset, format!("expected {what}, found {}", quoted(word.text)))
    }

    /// An error for the character at `offset`, where `what` belongs.
    pub fn unknown_character(self, offset: usize, what: &str) -> ParseError {
        let rest = &self.text[offset..];
        let first = rest.utf8_chunks().next().and_then(|chunk| chunk.valid().chars().next());
        self.expected(Word { offset, text: &rest[..first.map_or(1, char::len_utf8)] }, what)
    }

    /// `word` as a number that must lie in `range`.
    pub fn number_in(
        self,
        word: Word,
        range: RangeInclusive<usize>,
        what: &str,
    ) -> Result<usize, ParseError> {
        word.number().filter(|value| range.contains(value)).ok_or_else(|| {
            self.expected(word, &format!("{what} from {} to {}", range.start(), range.end()))
        })
    }
}

/// What followed a line's text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LineEnd {
    Newline,
    /// CR, alone or before LF.
    Return,
    CtrlZ,
    EndOfFile,
}

/// A line kept after the reader has moved on.
#[derive(Clone, Debug)]
pub(crate) struct OwnedLine {
    pub number: usize,
    pub text: Vec<u8>,
    pub end: LineEnd,
}

impl OwnedLine {
    pub fn line(&self) -> Line<'_> {
        Line { number: self.number, text: &self.text }
    }
}
