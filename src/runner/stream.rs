//! Solves one file as a stream, on one core or on many.
//!
//! To use many, workers take turns to read a buffer and cut it where the last case seems to start;
//! each then parses and solves its own. A worker sees the lines just past its cut, so it either
//! stops exactly there or meets the very error that reading straight through would.

use std::collections::HashMap;
use std::io::{self, Write};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use rayon::prelude::*;

use crate::problem::file::FileLimits;
use crate::problem::reader::{Format, Reader};
use crate::problem::solver::{AnySolver, SolverEntry};
use crate::problem::{Case, Warnings};
use crate::system::panics;
use crate::text::{Buffer, Input, Line, ParseError, Tokens};

const FLUSH_BYTES: usize = 64 << 10;
/// How many pieces per worker may be done and waiting for an earlier one, which bounds memory.
const PIECES_AHEAD: usize = 4;

#[derive(Debug)]
pub(crate) enum SolveError {
    Parse(ParseError),
    Write(io::Error),
    Panic(String),
}

/// Writes the answers to `out`, up to an error if there is one, and gives the warnings.
pub(crate) fn solve(
    format: &dyn Format,
    input: Input,
    solver: &SolverEntry,
    workers: usize,
    out: &mut (dyn Write + Send),
) -> Result<Warnings, SolveError> {
    let reader = Reader::new(format, input);
    if workers == 1 || !format.framing().holds_many() {
        return panics::catch(|| solve_in_turn(reader, &mut *solver.start(), out))
            .map_err(SolveError::Panic)?;
    }
    let shared = Shared {
        format,
        feed: Mutex::new(Feed { reader, next_piece: 0, exhausted: false }),
        drain: Mutex::new(Drain {
            out,
            next_piece: 0,
            waiting: HashMap::new(),
            lines: 0,
            outcome: Ok(Vec::new()),
        }),
        drained: Condvar::new(),
    };
    (0..workers).par_bridge().for_each(|_| {
        let worked = panics::catch(|| shared.work(&mut *solver.start(), workers * PIECES_AHEAD));
        // A worker that died in silence would leave the others waiting for its piece.
        if let Err(message) = worked {
            locked(&shared.drain).outcome = Err(SolveError::Panic(message));
            shared.drained.notify_all();
        }
    });
    shared.drain.into_inner().unwrap_or_else(PoisonError::into_inner).outcome
}

/// A user's parser runs under a lock and may panic there, which ends the run in any case.
fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn solve_in_turn(
    mut reader: Reader,
    solver: &mut dyn AnySolver,
    out: &mut dyn Write,
) -> Result<Warnings, SolveError> {
    let mut text = Vec::new();
    loop {
        let more = reader.next(&mut |input| solver.read(input));
        if more == Ok(true) {
            solver.answer_last(&mut text);
        }
        if more != Ok(true) || text.len() >= FLUSH_BYTES {
            out.write_all(&text).map_err(SolveError::Write)?;
            text.clear();
        }
        if !more.map_err(SolveError::Parse)? {
            return Ok(reader.warnings);
        }
    }
}

/// The answers to a stretch of the file. Its line numbers count from the last cut.
#[derive(Default)]
struct Piece {
    answers: Vec<u8>,
    /// Lines from the last cut to this piece's own, if it has one.
    lines: usize,
    warnings: Warnings,
    error: Option<ParseError>,
}

struct Feed<'a> {
    reader: Reader<'a>,
    next_piece: usize,
    exhausted: bool,
}

struct Drain<'a> {
    out: &'a mut (dyn Write + Send),
    next_piece: usize,
    waiting: HashMap<usize, Piece>,
    lines: usize,
    outcome: Result<Warnings, SolveError>,
}

struct Shared<'a, 'b> {
    format: &'a dyn Format,
    feed: Mutex<Feed<'a>>,
    drain: Mutex<Drain<'b>>,
    drained: Condvar,
}

impl Shared<'_, '_> {
    fn work(&self, solver: &mut dyn AnySolver, most_waiting: usize) {
        let mut spare: Option<Buffer> = None;
        while let Some((number, piece)) = self.solve_piece(solver, &mut spare) {
            let mut drain = locked(&self.drain);
            drain.accept(number, piece);
            self.drained.notify_all();
            let is_far_ahead =
                |drain: &mut Drain| drain.outcome.is_ok() && drain.waiting.len() >= most_waiting;
            let drain = self.drained.wait_while(drain, is_far_ahead);
            if !drain.is_ok_and(|drain| drain.outcome.is_ok()) {
                return;
            }
        }
    }

    /// Takes the next stretch of the file, and solves it with the lock released.
    fn solve_piece(
        &self,
        solver: &mut dyn AnySolver,
        spare: &mut Option<Buffer>,
    ) -> Option<(usize, Piece)> {
        let mut feed = self.feed.lock().ok().filter(|feed| !feed.exhausted)?;
        let number = feed.next_piece;
        feed.next_piece += 1;
        feed.reader.input.top_up(spare);
        let lines_before = feed.reader.input.lines_read();
        if feed.reader.can_be_cut()
            && let Some(cut) = last_case_start(self.format, feed.reader.input.window())
            && let Some(text) = feed.reader.input.hand_over(cut, spare)
        {
            drop(feed);
            return Some((number, solve_up_to(self.format, text, cut, lines_before, solver)));
        }
        let (cases, mut piece) = feed.parse_some(solver);
        drop(feed);
        for case in &cases {
            solver.answer(case, &mut piece.answers);
        }
        Some((number, piece))
    }
}

impl Feed<'_> {
    /// For where no cut can be made: the top and the end of the file, cases larger than a read,
    /// and formats in which the start of a case cannot be told.
    fn parse_some(&mut self, parser: &mut dyn AnySolver) -> (Vec<Case>, Piece) {
        let limits = FileLimits::USUAL;
        // With nothing at hand, one case is enough to reach a place where a cut can be tried.
        let most = if self.reader.input.window().is_empty() { 1 } else { limits.cases };
        let mut cases = Vec::new();
        let mut piece = Piece::default();
        let mut cells = 0;
        while cases.len() < most && cells < limits.cells && !self.exhausted {
            match self.reader.next(&mut |input| parser.read(input)) {
                Ok(true) => {
                    let case = parser.last_read();
                    cells += case.cells();
                    cases.push(case);
                }
                ending => {
                    self.exhausted = true;
                    piece.error = ending.err();
                }
            }
        }
        piece.warnings = std::mem::take(&mut self.reader.warnings);
        (cases, piece)
    }
}

impl Drain<'_> {
    /// Writes every piece whose turn has come.
    fn accept(&mut self, number: usize, piece: Piece) {
        self.waiting.insert(number, piece);
        while let Ok(warnings) = &mut self.outcome
            && let Some(piece) = self.waiting.remove(&self.next_piece)
        {
            warnings
                .extend(piece.warnings.into_iter().map(|warning| warning.moved_down(self.lines)));
            if let Err(error) = self.out.write_all(&piece.answers) {
                self.outcome = Err(SolveError::Write(error));
            } else if let Some(error) = piece.error {
                self.outcome = Err(SolveError::Parse(error.moved_down(self.lines)));
            }
            self.lines += piece.lines;
            self.next_piece += 1;
        }
    }
}

/// Where the last case whose opening lines are all in `text` starts, unless that is the very top.
fn last_case_start(format: &dyn Format, text: &[u8]) -> Option<usize> {
    let mut following: Vec<Line> = Vec::with_capacity(4);
    let mut newlines = memchr::memrchr_iter(b'\n', text);
    let mut end = newlines.next()?;
    for newline in newlines {
        let line = &text[newline + 1..end];
        let line = Line { number: 0, text: line.strip_suffix(b"\r").unwrap_or(line) };
        end = newline;
        if line.text.contains(&b'\r') {
            following.clear();
        } else if !line.is_blank() {
            following.insert(0, line);
            following.truncate(3);
            if format.opens_case(&following) {
                return Some(newline + 1);
            }
        }
    }
    None
}

fn solve_up_to(
    format: &dyn Format,
    text: &[u8],
    cut: usize,
    lines_before: usize,
    solver: &mut dyn AnySolver,
) -> Piece {
    let mut reader = Reader::resuming(format, Input::from_text(text));
    let mut piece = Piece { answers: Vec::with_capacity(FLUSH_BYTES / 2), ..Piece::default() };
    loop {
        let left = text.get(text.len() - reader.input.window().len()..cut);
        if let Some(blank) = left.filter(|left| Tokens::forgiving(left).peek().is_none()) {
            piece.lines =
                lines_before + reader.input.lines_read() + Input::from_text(blank).count_lines();
            return piece;
        }
        let error = match reader.next(&mut |input| solver.read(input)) {
            Ok(true) => {
                solver.answer_last(&mut piece.answers);
                continue;
            }
            Ok(false) => {
                reader.input.error_here("expected another case here; try again with --jobs 1")
            }
            Err(error) => error,
        };
        return Piece { error: Some(error.moved_down(lines_before)), ..piece };
    }
}
