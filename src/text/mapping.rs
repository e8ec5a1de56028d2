//! A large file that is read where the system keeps it, since copying it takes a sixth of a `solve`.
#![allow(unsafe_code)]

use std::fs::File;

use memmap2::Mmap;

/// The system may map this much at once.
const LARGE_PAGE: usize = 2 << 20;

const LEAST_BYTES: u64 = 512 << 10;

pub(crate) struct Mapping(Mmap);

impl Mapping {
    /// None if a copy is as quick, or the file must be decoded. It is measured only on Linux.
    pub fn of(file: &File) -> Option<Self> {
        let is_large =
            file.metadata().is_ok_and(|found| found.is_file() && found.len() > LEAST_BYTES);
        if !is_large || !cfg!(target_os = "linux") {
            return None;
        }
        // SAFETY: the file is only read, through slices whose every index is checked. If another
        // program rewrites it meanwhile, the answers are as wrong as they would be from a copy, and
        // if that cuts it short `system/signals` ends this process with an error.
        let map = unsafe { Mmap::map(file) }.ok()?;
        map.first()?.is_ascii().then_some(Self(map))
    }

    #[inline(always)]
    pub fn bytes(&self) -> &[u8] {
        &self.0
    }

    /// Lets go of the pages before `end`, so that they do not count as this process's memory.
    pub fn release(&self, end: usize) {
        let length = end - end % LARGE_PAGE;
        #[cfg(target_os = "linux")]
        // SAFETY: the pages are the file's, so reading one again only maps it again.
        let _ =
            unsafe { self.0.unchecked_advise_range(memmap2::UncheckedAdvice::DontNeed, 0, length) };
        #[cfg(not(target_os = "linux"))]
        let _ = length;
    }
}
