//! stdin and other pipes. What has been read from one is kept, so that it can be read again as a
//! file can. Only a stream, which may be larger than memory, is not kept.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

type Reader = Box<dyn Read + Send>;

/// Each under its path, or under none for stdin.
static PIPES: Mutex<Vec<(Option<PathBuf>, Pipe)>> = Mutex::new(Vec::new());

#[derive(Clone)]
pub(crate) struct Pipe(Arc<Mutex<State>>);

struct State {
    path: Option<PathBuf>,
    kept: Vec<u8>,
    /// It is opened when first read, since opening a FIFO waits for its writer.
    rest: Option<Reader>,
}

impl Pipe {
    pub fn at(path: Option<&Path>) -> Self {
        let path = path.map(Path::to_owned);
        let mut pipes = PIPES.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, pipe)) = pipes.iter().find(|(known, _)| *known == path) {
            return pipe.clone();
        }
        let pipe =
            Self(Arc::new(Mutex::new(State { path: path.clone(), kept: Vec::new(), rest: None })));
        pipes.push((path, pipe.clone()));
        pipe
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Its first `length` bytes, or all if it has fewer.
    pub fn start(&self, length: u64) -> io::Result<Vec<u8>> {
        let state = &mut *self.state();
        let mut rest = state.take_rest()?;
        let missing = length.saturating_sub(state.kept.len() as u64);
        let count = rest.by_ref().take(missing).read_to_end(&mut state.kept)?;
        let has_ended = (count as u64) < missing;
        state.rest = Some(if has_ended { Box::new(io::empty()) } else { rest });
        Ok(state.kept[..state.kept.len().min(length as usize)].to_vec())
    }

    /// All of it. What had not been read before cannot be read again.
    pub fn stream(&self) -> io::Result<Reader> {
        let mut state = self.state();
        let rest = state.take_rest()?;
        state.rest = Some(Box::new(io::empty()));
        Ok(Box::new(Cursor::new(state.kept.clone()).chain(rest)))
    }
}

impl State {
    fn take_rest(&mut self) -> io::Result<Reader> {
        Ok(match (self.rest.take(), &self.path) {
            (Some(rest), _) => rest,
            (None, Some(path)) => Box::new(File::open(path)?),
            (None, None) => Box::new(io::stdin()),
        })
    }
}
