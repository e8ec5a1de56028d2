//! Keeps a program's stderr without making the launcher large.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use super::protocol::Captured;

const MAX_IN_FILE: u64 = 16 << 20;
/// A crash report comes last, so this much of the end is always kept.
const END_BYTES: usize = 16 << 10;

pub(super) struct Capture<'a> {
    path: &'a Path,
    file: Option<File>,
    captured: Captured,
}

impl<'a> Capture<'a> {
    pub fn new(path: &'a Path) -> Self {
        Self { path, file: None, captured: Captured::default() }
    }

    pub fn add(&mut self, bytes: &[u8]) {
        self.captured.end.extend_from_slice(bytes);
        if self.captured.end.len() < 2 * END_BYTES {
            return;
        }
        let length = self.captured.end.len() - END_BYTES;
        let has_room = self.captured.left_out == 0 && self.captured.in_file < MAX_IN_FILE;
        if has_room && self.save(length).is_ok() {
            self.captured.in_file += length as u64;
        } else {
            self.captured.left_out += length as u64;
        }
        self.captured.end.drain(..length);
    }

    fn save(&mut self, length: usize) -> io::Result<()> {
        let file = match &mut self.file {
            Some(file) => file,
            None => self.file.insert(File::create(self.path)?),
        };
        file.write_all(&self.captured.end[..length])
    }

    pub fn finish(self) -> Captured {
        self.captured
    }
}

impl Captured {
    /// All that was kept, given the file of the [`Capture`], which is then removed.
    pub fn text(&self, path: &Path) -> io::Result<Vec<u8>> {
        let mut text = Vec::new();
        if self.in_file > 0 {
            File::open(path)?.take(self.in_file).read_to_end(&mut text)?;
            std::fs::remove_file(path)?;
        }
        if self.left_out > 0 {
            write!(text, "\n[{} bytes are left out here]\n", self.left_out)?;
        }
        text.extend_from_slice(&self.end);
        Ok(text)
    }
}
