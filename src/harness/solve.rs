//! Solves one file as a stream, on one core or on many.
//!
//! To use many, workers take turns to read a buffer and cut it where the last case seems to start;
//! each then parses and solves its own. A worker sees the lines just past its cut, so it either
//! stops exactly there or meets the very error that reading straight through would.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::sync::{Condvar, Mutex};

use super::campaign::MAX_FILE_CELLS;
use super::lineup::Entrant;
use crate::puzzle::reader::Reader;
use crate::puzzle::{Rules, Solver};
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
pub(crate) fn solve<P: Rules>(
    input: Input,
    entrant: &Entrant<P>,
    workers: usize,
    out: &mut (dyn Write + Send),
) -> Result<Vec<ParseError>, SolveError> {
    let reader = Reader::<P>::new(input);
    if workers == 1 || P::TERMINATOR.is_none() {
        return panics::catch(|| solve_in_turn(reader, &mut *(entrant.make)(), out))
            .map_err(SolveError::Panic)?;
    }
    let shared = Shared {
        feed: Mutex::new(Feed { reader, next_piece: 0, exhausted: false }),
        drain: Mutex::new(Drain {
            out,
            next_piece: 0,
            waiting: BTreeMap::new(),
            lines: 0,
            outcome: Ok(Vec::new()),
        }),
        drained: Condvar::new(),
    };
    rayon::scope(|scope| {
        for _ in 0..workers {
            scope.spawn(|_| {
                // A worker that died in silence would leave the others waiting for its piece.
                if let Err(message) =
                    panics::catch(|| shared.work(&mut *(entrant.make)(), workers * PIECES_AHEAD))
                {
                    shared.drain.lock().expect(UNPOISONED).outcome =
                        Err(SolveError::Panic(message));
                    shared.drained.notify_all();
                }
            });
        }
    });
    shared.drain.into_inner().expect(UNPOISONED).outcome
}

const UNPOISONED: &str = "no solver runs under a lock";

fn solve_in_turn<P: Rules>(
    mut reader: Reader<P>,
    solver: &mut dyn Solver<P>,
    out: &mut dyn Write,
) -> Result<Vec<ParseError>, SolveError> {
    let (mut case, mut text) = (P::blank(), Vec::new());
    loop {
        let more = reader.next(&mut case);
        if more == Ok(true) {
            P::write_answer(&case, &solver.solve(&case), &mut text);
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
    warnings: Vec<ParseError>,
    error: Option<ParseError>,
}

struct Feed<'a, P> {
    reader: Reader<'a, P>,
    next_piece: usize,
    exhausted: bool,
}

struct Drain<'a> {
    out: &'a mut (dyn Write + Send),
    next_piece: usize,
    waiting: BTreeMap<usize, Piece>,
    lines: usize,
    outcome: Result<Vec<ParseError>, SolveError>,
}

struct Shared<'a, 'b, P> {
    feed: Mutex<Feed<'a, P>>,
    drain: Mutex<Drain<'b>>,
    drained: Condvar,
}

impl<P: Rules> Shared<'_, '_, P> {
    fn work(&self, solver: &mut dyn Solver<P>, most_waiting: usize) {
        let mut spare: Option<Buffer> = None;
        loop {
            let mut feed = self.feed.lock().expect(UNPOISONED);
            if feed.exhausted {
                return;
            }
            let number = feed.next_piece;
            feed.next_piece += 1;
            feed.reader.input.top_up(&mut spare);
            let lines_before = feed.reader.input.lines_read();
            let cut = last_case_start::<P>(feed.reader.input.window())
                .filter(|_| feed.reader.is_between_cases());
            let piece = match cut
                .and_then(|cut| Some((cut, feed.reader.input.hand_over(cut, &mut spare)?)))
            {
                Some((cut, text)) => {
                    drop(feed);
                    solve_up_to::<P>(text, cut, lines_before, solver)
                }
                None => {
                    let (cases, mut piece) = feed.parse_some();
                    drop(feed);
                    cases.iter().for_each(|case| {
                        P::write_answer(case, &solver.solve(case), &mut piece.answers)
                    });
                    piece
                }
            };

            let mut drain = self.drain.lock().expect(UNPOISONED);
            drain.accept(number, piece);
            self.drained.notify_all();
            let is_far_ahead =
                |drain: &mut Drain| drain.outcome.is_ok() && drain.waiting.len() >= most_waiting;
            if self.drained.wait_while(drain, is_far_ahead).expect(UNPOISONED).outcome.is_err() {
                return;
            }
        }
    }
}

impl<P: Rules> Feed<'_, P> {
    /// For where no cut can be made: the top and the end of the file, and cases larger than a read.
    fn parse_some(&mut self) -> (Vec<P::Case>, Piece) {
        let budget = if self.reader.input.window().is_empty() { 1 } else { MAX_FILE_CELLS };
        let (mut cases, mut piece, mut cells) = (Vec::new(), Piece::default(), 0);
        while cells < budget && !self.exhausted {
            let mut case = P::blank();
            match self.reader.next(&mut case) {
                Ok(true) => {
                    cells += P::size(&case).area().max(MAX_FILE_CELLS / 1000);
                    cases.push(case);
                }
                ending => (self.exhausted, piece.error) = (true, ending.err()),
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
fn last_case_start<P: Rules>(text: &[u8]) -> Option<usize> {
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
            if P::opens_case(&following) {
                return Some(newline + 1);
            }
        }
    }
    None
}

fn solve_up_to<P: Rules>(
    text: &[u8],
    cut: usize,
    lines_before: usize,
    solver: &mut dyn Solver<P>,
) -> Piece {
    let (mut reader, mut case) = (Reader::<P>::resuming(Input::from_text(text)), P::blank());
    let mut piece = Piece { answers: Vec::with_capacity(FLUSH_BYTES / 2), ..Piece::default() };
    loop {
        let left = text.get(text.len() - reader.input.window().len()..cut);
        if let Some(blank) = left.filter(|left| Tokens::forgiving(left).peek().is_none()) {
            piece.lines =
                lines_before + reader.input.lines_read() + Input::from_text(blank).count_lines();
            return piece;
        }
        let error = match reader.next(&mut case) {
            Ok(true) => {
                P::write_answer(&case, &solver.solve(&case), &mut piece.answers);
                continue;
            }
            Ok(false) => {
                reader.input.error_here("expected another puzzle here; try again with --jobs 1")
            }
            Err(error) => error,
        };
        return Piece { error: Some(error.moved_down(lines_before)), ..piece };
    }
}
