//! Whole files: titles, cases, the terminator, and whatever follows it.

use std::marker::PhantomData;

use crate::puzzle::{Found, Limits, Parse, Print, Validate};
use crate::text::frame::{MAX_TITLES, may_be_title, read_trailer, starts_with_two_numbers};
use crate::text::strict::Violations;
use crate::text::{Input, Line, ParseError};

/// Streams the cases of one file.
pub(crate) struct Reader<'a, P> {
    pub input: Input<'a>,
    pub warnings: Vec<ParseError>,
    progress: Progress,
    puzzle: PhantomData<fn() -> P>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Progress {
    Top,
    BetweenCases,
    Ended,
}

impl<'a, P: Parse + Limits> Reader<'a, P> {
    pub fn new(input: Input<'a>) -> Self {
        Self { input, warnings: Vec::new(), progress: Progress::Top, puzzle: PhantomData }
    }

    /// For text that starts between two cases of a longer file.
    pub fn resuming(input: Input<'a>) -> Self {
        Self { progress: Progress::BetweenCases, ..Self::new(input) }
    }

    pub fn is_between_cases(&self) -> bool {
        self.progress == Progress::BetweenCases
    }

    /// Reads the next case into `case`, or says that there is none and the file is sound.
    #[inline]
    pub fn next(&mut self, case: &mut P::Case) -> Result<bool, ParseError> {
        match self.progress {
            Progress::Top => self.skip_titles()?,
            Progress::BetweenCases if P::TERMINATOR.is_none() => return self.end(),
            Progress::BetweenCases => {}
            Progress::Ended => return Ok(false),
        }
        self.progress = Progress::BetweenCases;
        match P::read_case(&mut self.input, case)? {
            Found::Case => Ok(true),
            Found::End => self.end(),
        }
    }

    pub fn read_all(&mut self) -> Result<Vec<P::Case>, ParseError> {
        let (mut cases, mut case) = (Vec::new(), P::blank());
        while self.next(&mut case)? {
            cases.push(std::mem::replace(&mut case, P::blank()));
        }
        Ok(cases)
    }

    fn end(&mut self) -> Result<bool, ParseError> {
        self.progress = Progress::Ended;
        let after = P::TERMINATOR
            .map_or("the file's one puzzle".to_owned(), |line| format!("the closing `{line}`"));
        self.warnings.extend(read_trailer(&mut self.input, &after)?);
        Ok(false)
    }

    fn skip_titles(&mut self) -> Result<(), ParseError> {
        let lines = self.input.peek(MAX_TITLES + 3);
        if lines.is_empty() {
            self.input.next_line()?;
            return Err(empty_file());
        }
        let most = lines.iter().take(MAX_TITLES).take_while(|&&line| may_be_title(line)).count();
        // A broken header is still the header, so that the error is about it and not a title.
        let header_at = |titles: &usize| {
            lines.get(titles + P::LINES_ABOVE_HEADER).copied().is_some_and(starts_with_two_numbers)
        };
        let titles = (0..=most)
            .find(|&titles| P::opens_case(&lines[titles..]))
            .or_else(|| (0..=most).find(header_at));
        for _ in 0..titles.unwrap_or(0) {
            let line = self.input.expect_line(String::new)?;
            self.warnings.push(line.error(line.trimmed().offset, "ignored this title line"));
        }
        Ok(())
    }
}

pub(crate) fn empty_file() -> ParseError {
    ParseError::new(1, &[], 0, "expected a puzzle, found an empty file".to_owned())
}

pub(crate) fn parse_file<P: Parse + Limits>(file: &[u8]) -> Result<Vec<P::Case>, ParseError> {
    Reader::<P>::new(Input::from_file(file)).read_all()
}

/// `cases` as one judge file.
pub(crate) fn write_file<'a, P: Print + Limits>(
    cases: impl IntoIterator<Item = &'a P::Case>,
) -> Vec<u8> {
    let mut text = Vec::new();
    for case in cases {
        P::write_case(case, &mut text);
    }
    write_terminator::<P>(&mut text);
    text
}

pub(crate) fn write_terminator<P: Limits>(out: &mut Vec<u8>) {
    if let Some(line) = P::TERMINATOR {
        out.extend_from_slice(line.as_bytes());
        out.push(b'\n');
    }
}

/// The file as a judge would write it, with everything still in its order.
pub(crate) fn clean_copy<P: Parse + Print + Limits>(input: Input) -> Result<Vec<u8>, ParseError> {
    let (mut reader, mut case, mut text) =
        (Reader::<P>::new(input.recording()), P::blank(), Vec::new());
    while reader.next(&mut case)? {
        P::write_case(&case, &mut text);
    }
    write_terminator::<P>(&mut text);
    Ok(text)
}

pub(crate) fn is_judge_format<P: Parse + Limits + Validate>(text: &[u8]) -> bool {
    violations::<P>(Input::from_text(text)).is_empty()
}

/// A file so wrong that more would not help anyone.
pub(crate) const MAX_VIOLATIONS: usize = 1000;

/// Every way in which a file leaves the judge's exact format and limits, in file order. A
/// byte-order mark is gone before `input` sees it, so that is for the caller to report.
pub(crate) fn violations<P: Parse + Limits + Validate>(input: Input) -> Vec<ParseError> {
    let mut reader = Reader::<P>::new(input.recording());
    let (mut violations, mut case) = (Violations::default(), P::blank());
    // Lines that were peeked at are recorded ahead of the case that they belong to.
    let mut recorded = Vec::new();
    while violations.found.len() < MAX_VIOLATIONS {
        let outcome = reader.next(&mut case);
        recorded.extend(reader.input.take_recorded());
        let read = recorded
            .iter()
            .take_while(|line| line.number < reader.input.next_line_number())
            .count();
        let own: Vec<_> = recorded.drain(..read).collect();
        own.iter().for_each(|line| violations.check_spacing(line));

        let skipped = std::mem::take(&mut reader.warnings);
        let is_kept = |line: &Line| {
            !line.is_blank() && skipped.iter().all(|warning| warning.line() != line.number)
        };
        let lines: Vec<Line> = own.iter().map(|line| line.line()).filter(is_kept).collect();
        for warning in &skipped {
            violations.add(warning.clone().with_hint("a judge would not"));
        }
        match (outcome, P::TERMINATOR) {
            (Ok(true), _) => {
                P::validate(&case, &lines, &mut violations);
                continue;
            }
            (Err(error), _) => violations.add(error),
            (Ok(false), None) => {}
            (Ok(false), Some(terminator)) => match lines.first() {
                Some(line)
                    if line
                        .words()
                        .map(|word| word.text)
                        .eq(terminator.split(' ').map(str::as_bytes)) => {}
                Some(line) => {
                    violations.add(line.expected(line.trimmed(), &format!("`{terminator}`")))
                }
                None => violations.add(
                    reader
                        .input
                        .error_here(format!("expected `{terminator}`, found the end of the file")),
                ),
            },
        }
        break;
    }
    violations.found.sort_by_key(|violation| (violation.line(), violation.column()));
    violations.found
}
