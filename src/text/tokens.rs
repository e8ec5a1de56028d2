//! Answers as a stream of words, and their layout.

use super::line::space_length;
use super::quoted;

/// The words of a program's output or of an answer file.
#[derive(Clone, Copy)]
pub struct Tokens<'a> {
    rest: &'a [u8],
    /// Answer files are saved by people: either case, and pasted spaces, are fine in them.
    forgiving: bool,
}

impl<'a> Tokens<'a> {
    /// Reads as a judge reads a program's output.
    pub(crate) fn exact(text: &'a [u8]) -> Self {
        Self { rest: text, forgiving: false }
    }

    pub(crate) fn forgiving(text: &'a [u8]) -> Self {
        Self { rest: text, forgiving: true }
    }

    /// How many bytes are left.
    pub(crate) fn remaining(self) -> usize {
        self.rest.len()
    }

    /// Splits other text by the same rules.
    pub(crate) fn of<'b>(self, text: &'b [u8]) -> Tokens<'b> {
        Tokens { rest: text, forgiving: self.forgiving }
    }

    pub(crate) fn peek(mut self) -> Option<&'a [u8]> {
        self.next()
    }

    /// Whether `token` is the fixed `word` of the format.
    pub(crate) fn is(self, token: &[u8], word: &[u8]) -> bool {
        token == word || self.forgiving && token.eq_ignore_ascii_case(word)
    }

    /// Takes `expected`, word for word, or leaves the stream at the first that differs.
    pub(crate) fn take_words(
        &mut self,
        expected: &[u8],
        same: impl Fn(&[u8], &[u8]) -> bool,
    ) -> bool {
        self.of(expected)
            .all(|word| self.peek().is_some_and(|token| same(token, word)) && self.next().is_some())
    }

    /// "expected `what`, found" the next token.
    pub(crate) fn expected(self, what: &str) -> String {
        format!(
            "expected {what}, found {}",
            self.peek().map_or("the end of the output".to_owned(), quoted)
        )
    }

    #[inline]
    fn separator_length(self, at: usize) -> usize {
        match self.rest.get(at) {
            Some(b' ' | b'\t'..=b'\r') => 1,
            Some(0x80..) if self.forgiving => space_length(&self.rest[at..]),
            _ => 0,
        }
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = &'a [u8];

    #[inline]
    fn next(&mut self) -> Option<&'a [u8]> {
        while let length @ 1.. = self.separator_length(0) {
            self.rest = &self.rest[length..];
        }
        let length = (0..self.rest.len())
            .find(|&at| self.separator_length(at) > 0)
            .unwrap_or(self.rest.len());
        let (token, rest) = self.rest.split_at(length);
        self.rest = rest;
        (length > 0).then_some(token)
    }
}

/// Lines without their trailing spaces, whatever ends them.
fn trimmed_lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let lines = text.trim_ascii_end().split(|&byte| byte == b'\n');
    lines
        .flat_map(|line| line.trim_ascii_end().split(|&byte| byte == b'\r'))
        .map(<[u8]>::trim_ascii_end)
}

/// The index and a description of the first line where two texts with the same words are laid out differently.
pub(crate) fn first_layout_difference(actual: &[u8], proper: &[u8]) -> Option<(usize, String)> {
    let mut pairs = trimmed_lines(actual).zip(trimmed_lines(proper)).enumerate();
    let (index, (found, wanted)) = pairs.find(|(_, (found, wanted))| found != wanted)?;
    let (found_text, wanted_text) = contrasted(found, wanted);
    let words = |line: &[u8]| Tokens::exact(line).count();
    let counts = match (words(found), words(wanted)) {
        (found, wanted) if found != wanted && found > 0 => {
            format!(" ({found} words, not {wanted})")
        }
        _ => String::new(),
    };
    Some((
        index,
        format!("line {} is {found_text}, and should be {wanted_text}{counts}", index + 1),
    ))
}

/// Two lines in quotes, from shortly before the place where they differ.
pub(crate) fn contrasted(one: &[u8], other: &[u8]) -> (String, String) {
    const CONTEXT: usize = 16;
    let alike = one.iter().zip(other).take_while(|(one, other)| one == other).count();
    let start = if alike < 2 * CONTEXT { 0 } else { alike - CONTEXT };
    let shown = |line: &[u8]| match start {
        0 if line.is_empty() => "blank".to_owned(),
        0 => quoted(line),
        _ => quoted(&[b"...", &line[start..]].concat()),
    };
    (shown(one), shown(other))
}
