//! How a file holds its cases.

use crate::text::{Input, Line, ParseError};

/// How a file holds its cases.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Framing<'a> {
    /// A file is one case.
    Single,
    /// A line with the number of cases comes first.
    Counted,
    /// This line, such as `0 0`, comes after the last case.
    Until(&'a str),
    /// Cases go on to the end of the file.
    UntilEof,
}

impl Framing<'_> {
    pub(crate) fn holds_many(self) -> bool {
        self != Self::Single
    }

    /// Writes what comes before `count` cases.
    pub(crate) fn write_header(self, count: u64, out: &mut Vec<u8>) {
        if self == Self::Counted {
            out.extend_from_slice(itoa::Buffer::new().format(count).as_bytes());
            out.push(b'\n');
        }
    }

    /// Writes what comes after the last case.
    pub(crate) fn write_footer(self, out: &mut Vec<u8>) {
        if let Self::Until(terminator) = self {
            out.extend_from_slice(terminator.as_bytes());
            out.push(b'\n');
        }
    }

    /// A whole file around the text of `count` cases.
    pub(crate) fn frame(self, count: usize, cases: &[u8]) -> Vec<u8> {
        let mut file = Vec::with_capacity(cases.len() + 16);
        self.write_header(count as u64, &mut file);
        file.extend_from_slice(cases);
        self.write_footer(&mut file);
        file
    }

    pub(crate) fn is_terminator(self, line: Line) -> bool {
        let Self::Until(terminator) = self else { return false };
        line.words().map(|word| word.text).eq(terminator.split(' ').map(str::as_bytes))
    }

    /// Whether the cases end at the next line. If that is the terminator, it is passed over.
    pub(crate) fn take_end(self, input: &mut Input) -> Result<bool, ParseError> {
        if matches!(self, Self::Single | Self::Counted) {
            return Ok(false);
        }
        let is_end = input.peek(1).first().is_none_or(|&line| self.is_terminator(line));
        if is_end {
            // This also reports a line that could not be read.
            input.next_line()?;
        }
        Ok(is_end)
    }
}
