//! What a puzzle's parser reads from.

use std::ops::RangeInclusive;

use crate::text::{Input, ParseError, counted, printable, quoted};

/// The lines of a file. Blank lines, odd line ends and extra spaces are dealt with already, and
/// each error has the position of what is wrong.
pub struct Lines<'a, 'b> {
    pub(crate) input: &'a mut Input<'b>,
    first: usize,
}

impl<'a, 'b> Lines<'a, 'b> {
    pub(crate) fn new(input: &'a mut Input<'b>) -> Self {
        Self { first: input.next_line_number(), input }
    }

    /// A line of just `N` numbers, each within `range`. `what` names them for an error.
    ///
    /// # Errors
    ///
    /// If the next line is missing, or is anything else.
    pub fn numbers<const N: usize>(
        &mut self,
        what: &str,
        range: RangeInclusive<usize>,
    ) -> Result<[usize; N], ParseError> {
        let line = self.input.expect_line(|| what.to_owned())?;
        let mut numbers = [0; N];
        for (number, word) in numbers.iter_mut().zip(line.fields::<N>(what)?) {
            *number = line.number_in(word, range.clone(), "a number")?;
        }
        Ok(numbers)
    }

    /// A row of `width` cells, each of which is one of `symbols`.
    ///
    /// # Errors
    ///
    /// If the next line is missing, or is anything else.
    pub fn row(&mut self, width: usize, symbols: &[u8]) -> Result<Vec<u8>, ParseError> {
        let what = || format!("a row of {}", counted(width, "cell"));
        let line = self.input.expect_line(what)?;
        let mut cells = Vec::new();
        for word in line.words() {
            if let Some(at) = word.text.iter().position(|cell| !symbols.contains(cell)) {
                return Err(line
                    .unknown_character(word.offset + at, &format!("one of {}", quoted(symbols))));
            }
            cells.extend_from_slice(word.text);
        }
        if cells.len() != width {
            return Err(
                line.error(line.text.len(), format!("expected {}, found {}", what(), cells.len()))
            );
        }
        Ok(cells)
    }

    /// The words of the next line, for any other kind of line.
    ///
    /// # Errors
    ///
    /// If there is no next line.
    pub fn words(&mut self, what: &str) -> Result<Vec<String>, ParseError> {
        let line = self.input.expect_line(|| what.to_owned())?;
        Ok(line.words().map(|word| String::from_utf8_lossy(word.text).into_owned()).collect())
    }

    /// An error about the whole case, such as "expected one start".
    pub fn error(&self, message: &str) -> ParseError {
        ParseError::new(self.first, &[], 0, printable(message.as_bytes()))
    }
}
