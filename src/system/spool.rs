//! Texts that are needed many times, and are too many to hold in memory.

use std::borrow::Cow;
use std::fs;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use anyhow::{Context, Result};

use super::temporary::Temporary;

const MEMORY_BYTES: usize = 2 << 20;

pub(crate) struct Spool {
    /// None if everything stays in memory.
    folder: Option<Temporary>,
    bytes: AtomicUsize,
    files: AtomicUsize,
}

/// It must not outlive its spool.
#[derive(Clone)]
pub(crate) enum Kept {
    InMemory(Vec<u8>),
    OnDisk(PathBuf),
}

impl Spool {
    /// For texts that are used once.
    pub const fn in_memory() -> Self {
        Self { folder: None, bytes: AtomicUsize::new(0), files: AtomicUsize::new(0) }
    }

    pub fn new() -> Result<Self> {
        Ok(Self { folder: Some(Temporary::folder()?), ..Self::in_memory() })
    }

    pub fn keep(&self, text: Vec<u8>) -> Result<Kept> {
        let total = self.bytes.fetch_add(text.len(), Relaxed) + text.len();
        let Some(folder) = self.folder.as_ref().filter(|_| total > MEMORY_BYTES) else {
            return Ok(Kept::InMemory(text));
        };
        let path = folder.path().join(self.files.fetch_add(1, Relaxed).to_string());
        fs::write(&path, text).context("cannot write a temporary copy of a test")?;
        Ok(Kept::OnDisk(path))
    }
}

impl Kept {
    pub fn load(&self) -> Result<Cow<'_, [u8]>> {
        Ok(match self {
            Self::InMemory(text) => Cow::Borrowed(text),
            Self::OnDisk(path) => {
                Cow::Owned(fs::read(path).context("cannot read a temporary copy of a test")?)
            }
        })
    }
}
