//! A file on disk, in a zip or on stdin, and reading it.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use zip::ZipArchive;

use crate::text::Input;

/// The most that is held in memory at once: a file in a zip, an answer file, an output.
pub(crate) const MAX_LOADED: u64 = 256 << 20;
/// The most for an input on disk that is judged or drawn.
const MAX_INPUT: u64 = 4 << 30;
/// Files up to this size are read in one go, which is quicker than setting up a stream.
const SMALL_FILE: usize = 32 << 10;

#[derive(Clone)]
pub(crate) enum Source {
    Stdin,
    File(PathBuf),
    Zipped(Arc<Mutex<ZipArchive<File>>>, usize),
    /// What came from a pipe, kept because it is needed twice.
    Kept(Arc<Vec<u8>>),
}

/// A source that has been opened.
pub(crate) struct Opened {
    start: Vec<u8>,
    rest: Option<Box<dyn Read + Send>>,
}

fn load(reader: impl Read, expected: u64, limit: u64) -> io::Result<Vec<u8>> {
    let too_large = || {
        let message = format!("it is larger than the limit of {} MiB", limit >> 20);
        io::Error::new(io::ErrorKind::FileTooLarge, message)
    };
    if expected > limit {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(expected as usize + 1);
    reader.take(limit + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit { Err(too_large()) } else { Ok(bytes) }
}

impl Source {
    pub fn load(&self) -> io::Result<Vec<u8>> {
        match self {
            Self::Stdin => load(io::stdin(), 0, MAX_LOADED),
            Self::File(path) => {
                let file = File::open(path)?;
                load(&file, file.metadata()?.len(), MAX_LOADED)
            }
            Self::Zipped(archive, index) => {
                let mut archive = archive.lock().unwrap_or_else(PoisonError::into_inner);
                let entry = archive.by_index(*index)?;
                let size = entry.size();
                load(entry, size, MAX_LOADED)
            }
            Self::Kept(bytes) => Ok(bytes.to_vec()),
        }
    }

    /// As [`Self::load`], with more room for a file on disk.
    pub fn load_input(&self) -> io::Result<Vec<u8>> {
        match self {
            Self::File(path) if path.is_file() => {
                let file = File::open(path)?;
                load(&file, file.metadata()?.len(), MAX_INPUT)
            }
            _ => self.load(),
        }
    }

    /// Makes a source that can be read only once into one that can be read again.
    pub fn keep(&mut self) -> io::Result<()> {
        if matches!(self, Self::Stdin) || self.path().is_some_and(|path| !path.is_file()) {
            *self = Self::Kept(Arc::new(self.load()?));
        }
        Ok(())
    }

    pub fn open(&self) -> io::Result<Opened> {
        let mut reader: Box<dyn Read + Send> = match self {
            Self::Stdin => Box::new(io::stdin()),
            Self::File(path) => Box::new(File::open(path)?),
            Self::Zipped(..) | Self::Kept(_) => {
                return Ok(Opened { start: self.load()?, rest: None });
            }
        };
        let mut start = Vec::with_capacity(SMALL_FILE);
        let is_whole =
            reader.by_ref().take(SMALL_FILE as u64).read_to_end(&mut start)? < SMALL_FILE;
        Ok(Opened { start, rest: (!is_whole).then_some(reader) })
    }

    pub fn path(&self) -> Option<&PathBuf> {
        if let Self::File(path) = self { Some(path) } else { None }
    }
}

impl Opened {
    pub fn has_byte_order_mark(&self) -> bool {
        matches!(self.start[..], [0xEF, 0xBB, 0xBF, ..] | [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..])
    }

    /// The text, from the top. It can be taken once.
    pub fn input(&mut self) -> Input<'_> {
        match self.rest.take() {
            Some(rest) => Input::from_reader(Cursor::new(&self.start).chain(rest)),
            None => Input::from_file(&self.start),
        }
    }
}
