//! The parts of a judge's exact format that all puzzles share.

use std::ops::RangeInclusive;

use super::{Line, LineEnd, OwnedLine, ParseError, Word, quoted};

/// Everything found wrong with a file so far.
#[derive(Default)]
pub(crate) struct Violations {
    pub found: Vec<ParseError>,
    /// A file with CRLF has it on every line, and once is enough to say so.
    told_of_returns: bool,
}

impl Violations {
    pub fn add(&mut self, violation: ParseError) {
        self.found.push(violation);
    }

    /// Single spaces between words, none at either end, and a plain newline.
    pub fn check_spacing(&mut self, owned: &OwnedLine) {
        let line = owned.line();
        if line.is_blank() {
            self.add(line.error(0, "expected no blank line"));
        } else {
            let mut end = 0;
            for word in line.words() {
                match &line.text[end..word.offset] {
                    [_, ..] if end == 0 => {
                        self.add(line.error(0, "expected no space at the start of the line"))
                    }
                    [] | [b' '] => {}
                    gap => {
                        self.add(line.expected(Word { offset: end, text: gap }, "one plain space"))
                    }
                }
                end = word.offset + word.text.len();
            }
            if end < line.text.len() {
                self.add(line.error(end, "expected no space at the end of the line"));
            }
        }
        let found = match owned.end {
            LineEnd::Newline => return,
            LineEnd::Return if std::mem::replace(&mut self.told_of_returns, true) => return,
            LineEnd::Return => "CR (reported once per file)",
            LineEnd::CtrlZ => "Ctrl-Z",
            LineEnd::EndOfFile => "the end of the file",
        };
        self.add(line.error(line.text.len(), format!("expected a newline (LF), found {found}")));
    }

    /// A number in `range`, with no leading zero.
    pub fn check_number(
        &mut self,
        line: Line,
        word: Word,
        range: RangeInclusive<usize>,
        what: &str,
    ) {
        if word.text.len() > 1 && word.text[0] == b'0' {
            self.add(line.expected(word, "a number with no leading zero"));
        }
        self.found.extend(line.number_in(word, range, what).err());
    }

    pub fn check_upper_case(&mut self, line: Line) {
        if let Some(offset) = line.text.iter().position(u8::is_ascii_lowercase) {
            self.add(line.unknown_character(offset, "an upper-case letter"));
        }
    }

    pub fn check_grid_row(&mut self, line: Line) {
        self.check_upper_case(line);
        if let Some(second) = line.words().nth(1) {
            self.add(line.error(second.offset, "expected no space between cells"));
        }
    }
}

/// Where `text` first leaves `proper`, the same cases as a judge would write them.
pub(crate) fn first_difference(text: &[u8], proper: &[u8]) -> Option<ParseError> {
    if text == proper {
        return None;
    }
    let at = text.iter().zip(proper).take_while(|(a, b)| a == b).count();
    let start = memchr::memrchr(b'\n', &text[..at]).map_or(0, |newline| newline + 1);
    let line_of = |text: &[u8]| {
        text[start..].split(|&byte| byte == b'\n').next().unwrap_or_default().to_vec()
    };
    let (found, wanted) = (line_of(text), line_of(proper));
    let message = match (text.get(at), proper.get(at)) {
        (Some(b'\r'), _) => "expected a newline (LF), found CR".to_owned(),
        (None, Some(b'\n')) => "expected a newline (LF), found the end of the file".to_owned(),
        (None, _) => format!("expected {}, found the end of the file", quoted(&wanted)),
        (_, Some(b'\n')) if wanted.is_empty() => "expected an empty line".to_owned(),
        _ if found.trim_ascii().is_empty() && !wanted.starts_with(b" ") => {
            "expected no blank line".to_owned()
        }
        (_, None) => format!("expected the end of the file, found {}", quoted(&found)),
        (Some(b' ' | b'\t'), _) => {
            "expected single spaces between words, and none elsewhere".to_owned()
        }
        _ => format!("expected {}, found {}", quoted(&wanted), quoted(&found)),
    };
    let number = memchr::memchr_iter(b'\n', &text[..start]).count() + 1;
    Some(ParseError::new(number, &found, at - start, message))
}
