//! A file on disk, in a zip or in a pipe, and reading it.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use zip::ZipArchive;

use super::pipe::Pipe;
use crate::text::{Input, Mapping};

/// The most that is held in memory at once: a file in a zip, an answer file, an output.
pub(crate) const MAX_LOADED: u64 = 256 << 20;
/// The most for an input on disk that is judged or drawn.
const MAX_INPUT: u64 = 4 << 30;
/// Files up to this size are read in one go, which is quicker than setting up a stream.
const SMALL_FILE: usize = 32 << 10;

#[derive(Clone)]
pub(crate) enum Source {
    Pipe(Pipe),
    File(PathBuf),
    Zipped(Arc<Mutex<ZipArchive<File>>>, usize),
    Held(Arc<[u8]>),
}

/// A source that has been opened.
pub(crate) struct Opened {
    start: Vec<u8>,
    rest: Option<Box<dyn Read + Send>>,
    /// The whole file, in place of those two.
    mapping: Option<Mapping>,
}

fn within(limit: u64, length: u64) -> io::Result<()> {
    if length <= limit {
        return Ok(());
    }
    let message = format!("it is larger than the limit of {} MiB", limit >> 20);
    Err(io::Error::new(io::ErrorKind::FileTooLarge, message))
}

fn load(reader: impl Read, expected: u64, limit: u64) -> io::Result<Vec<u8>> {
    within(limit, expected)?;
    let mut bytes = Vec::with_capacity(expected as usize + 1);
    reader.take(limit + 1).read_to_end(&mut bytes)?;
    within(limit, bytes.len() as u64).map(|()| bytes)
}

impl Source {
    pub fn load(&self) -> io::Result<Vec<u8>> {
        match self {
            Self::Pipe(pipe) => {
                let bytes = pipe.start(MAX_LOADED + 1)?;
                within(MAX_LOADED, bytes.len() as u64).map(|()| bytes)
            }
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
            Self::Held(bytes) => Ok(bytes.to_vec()),
        }
    }

    /// As [`Self::load`], with more room for a file on disk.
    pub fn load_input(&self) -> io::Result<Vec<u8>> {
        match self {
            Self::File(path) => {
                let file = File::open(path)?;
                load(&file, file.metadata()?.len(), MAX_INPUT)
            }
            _ => self.load(),
        }
    }

    /// Lets a pipe be opened more than once.
    pub fn keep(&self) -> io::Result<()> {
        if self.is_pipe() { self.load().map(drop) } else { Ok(()) }
    }

    /// Zero if it is not known.
    pub fn length(&self) -> u64 {
        match self {
            Self::Pipe(_) => 0,
            Self::File(path) => path.metadata().map_or(0, |found| found.len()),
            Self::Zipped(archive, index) => {
                let mut archive = archive.lock().unwrap_or_else(PoisonError::into_inner);
                archive.by_index_raw(*index).map_or(0, |entry| entry.size())
            }
            Self::Held(bytes) => bytes.len() as u64,
        }
    }

    /// The same for all links to one file.
    pub(super) fn identity(&self) -> Option<(PathBuf, usize, usize)> {
        match self {
            Self::File(path) => Some((dunce::canonicalize(path).ok()?, 0, 0)),
            Self::Zipped(zip, index) => Some((PathBuf::new(), Arc::as_ptr(zip).addr(), *index)),
            Self::Pipe(_) | Self::Held(_) => None,
        }
    }

    pub fn is_pipe(&self) -> bool {
        matches!(self, Self::Pipe(_))
    }

    pub fn open(&self) -> io::Result<Opened> {
        let mut reader: Box<dyn Read + Send> = match self {
            Self::Pipe(pipe) => pipe.stream()?,
            Self::File(path) => {
                let file = File::open(path)?;
                if let Some(mapping) = Mapping::of(&file) {
                    return Ok(Opened { start: Vec::new(), rest: None, mapping: Some(mapping) });
                }
                Box::new(file)
            }
            Self::Zipped(..) | Self::Held(_) => {
                return Ok(Opened { start: self.load()?, rest: None, mapping: None });
            }
        };
        let mut start = Vec::with_capacity(SMALL_FILE);
        let is_whole =
            reader.by_ref().take(SMALL_FILE as u64).read_to_end(&mut start)? < SMALL_FILE;
        Ok(Opened { start, rest: (!is_whole).then_some(reader), mapping: None })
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
        if let Some(mapping) = &self.mapping {
            return Input::from_mapping(mapping);
        }
        match self.rest.take() {
            Some(rest) => Input::from_reader(Cursor::new(&self.start).chain(rest)),
            None => Input::from_file(&self.start),
        }
    }
}
