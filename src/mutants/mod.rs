//! Mutants: copies of a program's source with one small edit each.
//!
//! Those of a reference show the holes in a test set, and those of a wrong program may repair it.

mod blocks;
mod edits;
mod names;
mod schema;
mod screen;
mod source;
mod table;
mod tokens;

pub(crate) use self::edits::{Purpose, SourceEdit, Vocabulary};
pub(crate) use self::screen::{first_failed, is_small};
pub(crate) use self::source::{Mutant, SourceCode};
