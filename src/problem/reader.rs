//! Reads a whole file: titles, a count, cases, the terminator, and whatever follows it.

use super::Framing;
use crate::text::shapes::{MAX_TITLES, starts_with_number};
use crate::text::{Input, Line, ParseError, counted};

/// What a reader must know of a problem's files, besides how to parse one case.
pub(crate) trait Format: Send + Sync {
    fn framing(&self) -> Framing<'_>;

    /// Whether it can tell a valid file from any other.
    fn has_rules(&self) -> bool {
        true
    }

    /// Whether `line` is certainly no part of a file's data, as `Sample Input` is not.
    fn may_be_title(&self, line: Line) -> bool {
        self.framing() == Framing::Counted && !starts_with_number(line)
    }

    /// Whether a sound case starts at the first of `lines`, judged from at most three of them.
    /// A file may be cut there and its parts solved apart.
    fn opens_case(&self, _lines: &[Line]) -> bool {
        false
    }

    /// Whether the data, sound or broken, may start at the first of `lines`.
    fn opens_data(&self, lines: &[Line]) -> bool {
        lines.first().copied().is_some_and(starts_with_number)
    }

    /// Whether the line right after the last case is more data, and so cannot be ignored.
    fn continues_data(&self, line: Line) -> bool {
        !self.may_be_title(line)
    }

    /// Whether a case starts at the first of at most two `lines`, anywhere after the last case.
    fn is_stray_case(&self, _lines: &[Line]) -> bool {
        false
    }
}

impl Format for Framing<'static> {
    fn framing(&self) -> Framing<'_> {
        *self
    }
}

/// What a parser met where a case may start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Found {
    Case,
    /// The terminator, or the end of the file.
    End,
}

/// Parses one case into storage of its own.
pub(crate) type ReadCase<'a> = &'a mut dyn FnMut(&mut Input) -> Result<Found, ParseError>;

/// Streams the cases of one file.
pub(crate) struct Reader<'a> {
    pub input: Input<'a>,
    pub warnings: Vec<ParseError>,
    format: &'a dyn Format,
    progress: Progress,
    /// How many cases the file holds, where that is known before they are read.
    total: Option<usize>,
    read: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Progress {
    Top,
    BetweenCases,
    Ended,
}

impl<'a> Reader<'a> {
    pub fn new(format: &'a dyn Format, input: Input<'a>) -> Self {
        Self { input, warnings: Vec::new(), format, progress: Progress::Top, total: None, read: 0 }
    }

    /// For text that starts between two cases of a longer file.
    pub fn resuming(format: &'a dyn Format, input: Input<'a>) -> Self {
        Self { progress: Progress::BetweenCases, ..Self::new(format, input) }
    }

    /// Whether the rest of the file could be read by another reader that is [`Self::resuming`].
    pub fn can_be_cut(&self) -> bool {
        self.progress == Progress::BetweenCases && self.total.is_none()
    }

    /// Has `read_case` read the next case, or says that there is none and the file is sound.
    #[inline]
    pub fn next(&mut self, read_case: ReadCase) -> Result<bool, ParseError> {
        match self.progress {
            Progress::Top => self.read_top()?,
            Progress::BetweenCases => {}
            Progress::Ended => return Ok(false),
        }
        self.input.look_ahead();
        if self.total == Some(self.read) || read_case(&mut self.input)? == Found::End {
            self.read_trailer()?;
            return Ok(false);
        }
        self.read += 1;
        Ok(true)
    }

    fn read_top(&mut self) -> Result<(), ParseError> {
        self.skip_titles()?;
        self.progress = Progress::BetweenCases;
        self.total = match self.format.framing() {
            Framing::Single => Some(1),
            Framing::Counted => Some(self.read_count()?),
            Framing::Until(_) | Framing::UntilEof => None,
        };
        Ok(())
    }

    fn read_count(&mut self) -> Result<usize, ParseError> {
        const WHAT: &str = "the number of cases";
        let line = self.input.expect_line(|| WHAT.to_owned())?;
        let [word] = line.fields(WHAT)?;
        word.number().ok_or_else(|| line.expected(word, WHAT))
    }

    fn skip_titles(&mut self) -> Result<(), ParseError> {
        let format = self.format;
        let lines = self.input.peek(MAX_TITLES + 3);
        if lines.is_empty() {
            self.input.next_line()?;
            return Err(empty_file());
        }
        let candidates = lines.iter().take(MAX_TITLES);
        let most = candidates.take_while(|&&line| format.may_be_title(line)).count();
        let before_case = (0..=most).find(|&titles| format.opens_case(&lines[titles..]));
        // A broken header is still the header, so that the error is about it and not a title.
        let before_data = (0..=most).find(|&titles| format.opens_data(&lines[titles..]));
        for _ in 0..before_case.or(before_data).unwrap_or(0) {
            let line = self.input.expect_line(String::new)?;
            self.warnings.push(line.error(line.trimmed().offset, "ignored this title line"));
        }
        Ok(())
    }

    /// Reads to the end of the file. Text there is a warning, and a case there is an error.
    fn read_trailer(&mut self) -> Result<(), ParseError> {
        self.progress = Progress::Ended;
        let after = match self.format.framing() {
            Framing::Single => "the file's one case".to_owned(),
            Framing::Counted => format!("the file's {}", counted(self.read, "case")),
            Framing::Until(terminator) => format!("the closing `{terminator}`"),
            Framing::UntilEof => "the last case".to_owned(),
        };
        let mut warning = None;
        loop {
            let lines = self.input.peek(2);
            if let Some(&line) = lines.first() {
                let offset = line.trimmed().offset;
                if is_stray_case(self.format, &lines) {
                    let found = "another case; were two files joined?";
                    return Err(line
                        .error(offset, format!("expected nothing after {after}, found {found}")));
                }
                if warning.is_none() && self.format.continues_data(line) {
                    return Err(line.expected(line.trimmed(), &format!("nothing after {after}")));
                }
                warning.get_or_insert_with(|| {
                    line.error(offset, format!("ignored the text after {after}"))
                });
            }
            if self.input.next_line()?.is_none() {
                self.warnings.extend(warning);
                return Ok(());
            }
        }
    }
}

/// A joined file may bring a byte-order mark, a Ctrl-Z or UTF-16's zeros along, so those are
/// looked past.
fn is_stray_case(format: &dyn Format, lines: &[Line]) -> bool {
    let graphic_only = |line: &Line| -> Vec<u8> {
        let bytes = line.text.iter().filter(|&&byte| byte != 0);
        bytes.map(|&byte| if byte.is_ascii_graphic() { byte } else { b' ' }).collect()
    };
    let texts: Vec<Vec<u8>> = lines.iter().map(graphic_only).collect();
    let plain: Vec<Line> = texts.iter().map(|text| Line { number: 0, text }).collect();
    format.is_stray_case(&plain)
}

pub(crate) fn empty_file() -> ParseError {
    ParseError::new(1, &[], 0, "expected a case, found an empty file".to_owned())
}
