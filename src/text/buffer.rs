//! The storage of a streaming reader: an area to read into, and room before it for whatever the
//! last read left unfinished.

use std::io::{self, Read};
use std::ops::Range;

const PAGE: usize = 4096;

pub(crate) struct Buffer {
    bytes: Vec<u8>,
    /// Starts on a page: the kernel's copy is several times slower at some other offsets.
    area: Range<usize>,
}

impl Buffer {
    pub fn new(read_size: usize) -> Self {
        Self::with_headroom(read_size / 8, read_size)
    }

    fn with_headroom(headroom: usize, read_size: usize) -> Self {
        let bytes = vec![0; headroom + PAGE + read_size];
        let start = headroom + (bytes.as_ptr().addr() + headroom).wrapping_neg() % PAGE;
        Self { bytes, area: start..start + read_size }
    }

    #[inline(always)]
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn read_size(&self) -> usize {
        self.area.len()
    }

    /// Puts `unread` just before the read area, and gives its place.
    pub fn start_with(&mut self, unread: &[u8]) -> Range<usize> {
        if unread.len() > self.area.start {
            *self = Self::with_headroom(2 * unread.len(), self.read_size());
        }
        let place = self.area.start - unread.len()..self.area.start;
        self.bytes[place.clone()].copy_from_slice(unread);
        place
    }

    /// Reads once onto the end of `unread`, which may move.
    pub fn read_after(
        &mut self,
        unread: &mut Range<usize>,
        source: &mut impl Read,
    ) -> io::Result<usize> {
        if unread.end == self.area.end {
            let carried = self.bytes[unread.clone()].to_vec();
            *unread = self.start_with(&carried);
        }
        let count = source.read(&mut self.bytes[unread.end..self.area.end])?;
        unread.end += count;
        Ok(count)
    }
}
