//! A streaming reader with two faces: a window of raw bytes for the parsers' fast paths, and
//! whole lines, with every kind of line end and no blank ones, for their general paths.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::io::{self, BufReader, Read};
use std::ops::Range;

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::{Buffer, Line, LineEnd, Mapping, OwnedLine, ParseError};
use crate::simd::Backend;

/// The longest line accepted, which bounds the reader's memory.
const MAX_LINE: usize = 1 << 20;
/// Small enough to stay in the second-level cache between the read and the parse.
const READ_BYTES: usize = 128 << 10;
/// The step in which a mapped file is read.
const MAPPED_BYTES: usize = 256 << 10;
/// The most that [`Input::read_to_end`] takes.
const MAX_WHOLE: usize = 1 << 30;
const CTRL_Z: u8 = 0x1A;
/// How far from the end of the file a Ctrl-Z may be, with only line ends after it.
const CTRL_Z_REACH: usize = 16;
/// More lines than any puzzle within the product limits needs, repeats aside.
const MAX_RECORDED: usize = 5000;

/// Turns UTF-16 with a byte-order mark into UTF-8, drops any mark, and passes other bytes through.
fn decoding<R: Read>(source: R) -> impl Read {
    let decoder = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source);
    // The decoder can lose its last bytes to a read of fewer than four. Large reads pass this by.
    BufReader::with_capacity(16, decoder)
}

/// A whole file from memory, decoded as a stream of it would be.
pub(crate) fn decoded(file: &[u8]) -> Vec<u8> {
    let mut text = Vec::with_capacity(file.len());
    // Reading from memory cannot fail.
    let _ = decoding(file).read_to_end(&mut text);
    text
}

/// Decoded text with LF after every line, and without a Ctrl-Z at its end. Spaces and blank lines
/// stay, since in a format that we do not know they may be data.
pub(crate) fn tidied(text: &[u8]) -> Vec<u8> {
    let content = text.iter().rposition(|byte| !b"\r\n".contains(byte)).map_or(0, |last| last + 1);
    let mut rest = text[..content].strip_suffix(&[CTRL_Z]).unwrap_or(text);
    let mut tidy = Vec::with_capacity(rest.len() + 1);
    while let Some(at) = memchr::memchr(b'\r', rest) {
        tidy.extend_from_slice(&rest[..at]);
        tidy.push(b'\n');
        rest = &rest[at + clean_line_end(&rest[at..]).unwrap_or(1)..];
    }
    tidy.extend_from_slice(rest);
    if tidy.last().is_some_and(|&last| last != b'\n') {
        tidy.push(b'\n');
    }
    tidy
}

/// For fast paths: the length of the LF or CRLF that `rest` starts with, and of any spaces before it.
#[inline(always)]
pub(crate) fn clean_line_end(rest: &[u8]) -> Option<usize> {
    match rest {
        [b'\n', ..] => Some(1),
        [b'\r', b'\n', ..] | [b' ', b'\n', ..] => Some(2),
        [b' ' | b'\t', ..] => line_end_after_spaces(rest),
        _ => None,
    }
}

#[inline(never)]
fn line_end_after_spaces(rest: &[u8]) -> Option<usize> {
    let spaces = rest.iter().position(|byte| !matches!(byte, b' ' | b'\t'))?;
    Some(spaces + clean_line_end(&rest[spaces..])?)
}

enum Store<'a> {
    Whole(&'a [u8]),
    /// Its window is widened as a stream's is, so that what lies before it can be let go.
    Mapped(&'a Mapping),
    Stream {
        buffer: Buffer,
        source: Box<dyn Read + Send + 'a>,
        state: Flow,
    },
}

enum Flow {
    Open,
    Ended,
    /// Remembered, because a source may report a failure once and then look like a whole file.
    Failed(String),
}

pub(crate) struct Input<'a> {
    /// What the fast paths run on.
    pub backend: Backend,
    store: Store<'a>,
    unread: Range<usize>,
    lines_read: usize,
    /// Lines read ahead by `peek`, and the last of them handed out.
    peeked: VecDeque<OwnedLine>,
    current: Option<OwnedLine>,
    recorded: Option<Vec<OwnedLine>>,
    keeps_lines_of_spaces: bool,
    has_fast_paths: bool,
}

impl<'a> Input<'a> {
    /// Reads text that is already in memory and has no byte-order mark.
    pub fn from_text(text: &'a [u8]) -> Self {
        Self::new(Store::Whole(text), 0..text.len())
    }

    /// Reads a whole file from memory, as [`Self::from_reader`] would.
    pub fn from_file(bytes: &'a [u8]) -> Self {
        // No mark starts with an ASCII byte, and small files should not pay for a buffer.
        if bytes.first().is_none_or(u8::is_ascii) {
            Self::from_text(bytes)
        } else {
            Self::from_reader(bytes)
        }
    }

    pub fn from_mapping(mapping: &'a Mapping) -> Self {
        Self::new(Store::Mapped(mapping), 0..0)
    }

    pub fn from_reader(source: impl Read + Send + 'a) -> Self {
        Self::in_reads_of(READ_BYTES, source)
    }

    pub fn in_reads_of(bytes: usize, source: impl Read + Send + 'a) -> Self {
        let mut buffer = Buffer::new(bytes);
        let unread = buffer.start_with(&[]);
        Self::new(
            Store::Stream { buffer, source: Box::new(decoding(source)), state: Flow::Open },
            unread,
        )
    }

    fn new(store: Store<'a>, unread: Range<usize>) -> Self {
        Self {
            backend: Backend::default(),
            store,
            unread,
            lines_read: 0,
            peeked: VecDeque::new(),
            current: None,
            recorded: None,
            keeps_lines_of_spaces: false,
            has_fast_paths: true,
        }
    }

    /// Keeps every line for [`Self::take_recorded`], which turns the fast paths off.
    pub fn recording(mut self) -> Self {
        self.recorded.get_or_insert_default();
        self
    }

    /// Turns the validators' fast paths off too, so that they can be checked.
    pub fn without_fast_paths(self) -> Self {
        Self { has_fast_paths: false, ..self.recording() }
    }

    /// For a grid in which the space is a symbol: only an empty line is blank.
    pub fn keeping_lines_of_spaces(self) -> Self {
        Self { keeps_lines_of_spaces: true, ..self }
    }

    pub fn keeps_lines_of_spaces(&self) -> bool {
        self.keeps_lines_of_spaces
    }

    pub fn is_recording(&self) -> bool {
        self.recorded.is_some()
    }

    pub fn take_recorded(&mut self) -> Vec<OwnedLine> {
        self.recorded.as_mut().map(std::mem::take).unwrap_or_default()
    }

    /// Lines passed so far, blank and peeked ones included.
    pub fn lines_read(&self) -> usize {
        self.lines_read
    }

    /// The number of the first line not yet handed out.
    pub fn next_line_number(&self) -> usize {
        self.peeked.front().map_or(self.lines_read + 1, |line| line.number)
    }

    #[inline(always)]
    fn bytes(&self) -> &[u8] {
        match &self.store {
            Store::Whole(text) => text,
            Store::Mapped(mapping) => mapping.bytes(),
            Store::Stream { buffer, .. } => buffer.bytes(),
        }
    }

    /// The bytes at hand, from the start of the next line. They may stop anywhere or be none, and
    /// a fast path that finds too few leaves the line to [`Self::next_line`].
    #[inline(always)]
    pub fn window(&self) -> &[u8] {
        if self.peeked.is_empty() && self.recorded.is_none() {
            &self.bytes()[self.unread.clone()]
        } else {
            &[]
        }
    }

    /// The same even while recording, for a reader that has no use for lines which it can take.
    pub fn unrecorded_window(&self) -> &[u8] {
        if self.peeked.is_empty() && self.has_fast_paths {
            &self.bytes()[self.unread.clone()]
        } else {
            &[]
        }
    }

    /// Passes over `bytes` of the window, which hold `lines` whole lines.
    #[inline(always)]
    pub fn advance(&mut self, bytes: usize, lines: usize) {
        self.unread.start += bytes;
        self.lines_read += lines;
    }

    /// Reads once more, and says whether that brought anything.
    fn refill(&mut self) -> Result<bool, ParseError> {
        if let Store::Mapped(mapping) = self.store {
            let end = mapping.bytes().len().min(self.unread.end + MAPPED_BYTES);
            mapping.release(self.unread.start);
            return Ok(std::mem::replace(&mut self.unread.end, end) < end);
        }
        let Store::Stream { buffer, source, state } = &mut self.store else { return Ok(false) };
        while let Flow::Open = state {
            match buffer.read_after(&mut self.unread, source) {
                Ok(0) => *state = Flow::Ended,
                Ok(_) => return Ok(true),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => *state = Flow::Failed(format!("cannot read: {error}")),
            }
        }
        match state {
            Flow::Failed(message) => {
                Err(ParseError::new(self.lines_read + 1, &[], 0, message.clone()))
            }
            _ => Ok(false),
        }
    }

    /// Keeps the next case whole in the window, where that takes no copy and no wait.
    #[inline(always)]
    pub fn look_ahead(&mut self) {
        if self.unread.len() < MAPPED_BYTES / 8 && matches!(self.store, Store::Mapped(_)) {
            // A mapping cannot fail.
            let _ = self.refill();
        }
    }

    /// For a fast path that has found too few bytes. Says whether there are more now.
    pub fn widen_window(&mut self) -> bool {
        // A whole line may be all that a pipe will bring until it is answered.
        let has_line = memchr::memchr2(b'\n', b'\r', self.window()).is_some();
        self.peeked.is_empty() && !self.is_recording() && !has_line && self.refill() == Ok(true)
    }

    /// Reads more if little is at hand, into `spare` in trade for the present buffer: a thread's
    /// own buffer is in its own cache. A failure shows when the next line is asked for.
    /// Says whether more came.
    pub fn top_up(&mut self, spare: &mut Option<Buffer>) -> bool {
        let step = match &self.store {
            Store::Stream { buffer, state: Flow::Open, .. } => buffer.read_size(),
            Store::Mapped(_) => MAPPED_BYTES,
            _ => return false,
        };
        if self.unread.len() >= step / 2 {
            return false;
        }
        self.trade(0, spare);
        self.refill() == Ok(true)
    }

    /// Passes over `length` bytes of the window by trading buffers, and gives the whole window,
    /// now in `spare`. Lines are counted from 0 again. Text held whole has nothing to trade.
    pub fn hand_over<'b>(
        &mut self,
        length: usize,
        spare: &'b mut Option<Buffer>,
    ) -> Option<&'b [u8]>
    where
        'a: 'b,
    {
        let window = match self.store {
            Store::Mapped(mapping) => {
                let window = &mapping.bytes()[self.unread.clone()];
                self.unread.start += length;
                window
            }
            _ => self.trade(length, spare)?,
        };
        self.lines_read = 0;
        Some(window)
    }

    fn trade<'b>(&mut self, passed: usize, spare: &'b mut Option<Buffer>) -> Option<&'b [u8]> {
        let Store::Stream { buffer, .. } = &mut self.store else { return None };
        let spare = spare.get_or_insert_with(|| Buffer::new(buffer.read_size()));
        let unread = self.unread.clone();
        self.unread = spare.start_with(&buffer.bytes()[unread.start + passed..unread.end]);
        std::mem::swap(buffer, spare);
        Some(&spare.bytes()[unread])
    }

    /// Finds the next line's end, reading as needed: the text's length, the end, the end's length.
    fn find_line_end(&mut self) -> Result<(usize, LineEnd, usize), ParseError> {
        let mut searched = 0;
        loop {
            let unread = &self.bytes()[self.unread.clone()];
            let found = memchr::memchr2(b'\n', b'\r', &unread[searched..]).map(|at| searched + at);
            searched = found.unwrap_or(unread.len());
            if searched > MAX_LINE {
                let message = "expected a line of at most 1 MiB; this one is longer".to_owned();
                return Err(ParseError::new(self.lines_read + 1, &unread[..MAX_LINE], 0, message));
            }
            let (text, after) = unread.split_at(searched);
            let may_end_file = text.last() == Some(&CTRL_Z)
                && after.len() <= CTRL_Z_REACH
                && after.iter().all(|byte| b"\r\n".contains(byte));
            let (end, end_length) = match after {
                _ if may_end_file => (LineEnd::CtrlZ, after.len() + 1),
                [b'\n', ..] => return Ok((searched, LineEnd::Newline, 1)),
                [b'\r', b'\n', ..] => return Ok((searched, LineEnd::Return, 2)),
                [b'\r', _, ..] => return Ok((searched, LineEnd::Return, 1)),
                [_, ..] => (LineEnd::Return, 1),
                [] => (LineEnd::EndOfFile, 0),
            };
            if !self.refill()? {
                return Ok((searched - usize::from(may_end_file), end, end_length));
            }
        }
    }

    /// Passes over the next line that is not blank, and gives its place in the store.
    fn read_line(&mut self) -> Result<Option<Range<usize>>, ParseError> {
        loop {
            let (length, end, end_length) = self.find_line_end()?;
            if length + end_length == 0 {
                return Ok(None);
            }
            let place = self.unread.start..self.unread.start + length;
            self.advance(length + end_length, 1);
            let line = Line { number: self.lines_read, text: &self.bytes()[place.clone()] };
            let blank =
                if self.keeps_lines_of_spaces { line.text.is_empty() } else { line.is_blank() };
            if self.recorded.as_ref().is_some_and(|lines| lines.len() < MAX_RECORDED) {
                let copy = OwnedLine { number: line.number, text: line.text.to_vec(), end };
                self.recorded.get_or_insert_default().push(copy);
            }
            if !blank {
                return Ok(Some(place));
            }
        }
    }

    /// The next line that is not blank.
    pub fn next_line(&mut self) -> Result<Option<Line<'_>>, ParseError> {
        self.current = self.peeked.pop_front();
        if self.current.is_some() {
            return Ok(self.current.as_ref().map(OwnedLine::line));
        }
        let place = self.read_line()?;
        Ok(place.map(|place| Line { number: self.lines_read, text: &self.bytes()[place] }))
    }

    /// The next line, which must be there and hold what `what` describes.
    pub fn expect_line(&mut self, what: impl FnOnce() -> String) -> Result<Line<'_>, ParseError> {
        if !self.peeked.is_empty() {
            return Ok(self.next_line()?.expect("a line was peeked"));
        }
        match self.read_line()? {
            Some(place) => Ok(Line { number: self.lines_read, text: &self.bytes()[place] }),
            None => Err(self.error_here(format!("expected {}, found the end of the file", what()))),
        }
    }

    /// Up to `count` coming lines, which stay to be read. A failure shows when its line is read.
    pub fn peek(&mut self, count: usize) -> Vec<Line<'_>> {
        while self.peeked.len() < count
            && let Ok(Some(place)) = self.read_line()
        {
            let text = self.bytes()[place].to_vec();
            self.peeked.push_back(OwnedLine {
                number: self.lines_read,
                text,
                end: LineEnd::Newline,
            });
        }
        self.peeked.iter().take(count).map(OwnedLine::line).collect()
    }

    /// Every byte not yet read, for a reader that needs the text whole. Lines that were
    /// peeked at are among them only if they were recorded.
    pub fn read_to_end(mut self) -> Result<Cow<'a, [u8]>, ParseError> {
        let mut text = Vec::new();
        for line in self.take_recorded() {
            text.extend(line.text);
            text.extend_from_slice(match line.end {
                LineEnd::Newline => b"\n",
                LineEnd::Return => b"\r\n",
                LineEnd::CtrlZ => &[CTRL_Z],
                LineEnd::EndOfFile => b"",
            });
        }
        if let Store::Mapped(mapping) = self.store
            && mapping.bytes().len() <= MAX_WHOLE
            && mapping.bytes()[..self.unread.start] == text
        {
            return Ok(mapping.bytes().into());
        }
        loop {
            text.extend_from_slice(&self.bytes()[self.unread.clone()]);
            self.unread.start = self.unread.end;
            if text.len() > MAX_WHOLE {
                let limit = MAX_WHOLE >> 20;
                return Err(self.error_here(format!("expected a file of at most {limit} MiB")));
            }
            if !self.refill()? {
                return Ok(text.into());
            }
        }
    }

    pub fn count_lines(mut self) -> usize {
        while let Ok(Some(_)) = self.read_line() {}
        self.lines_read
    }

    /// An error at the start of the line after the last one read.
    pub fn error_here(&self, message: impl Into<String>) -> ParseError {
        ParseError::new(self.lines_read + 1, &[], 0, message.into())
    }
}
