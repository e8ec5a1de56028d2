//! Mutants: copies of a program's source with one small edit each.
//!
//! Those of a reference show the holes in a test set, and those of a wrong program may cure it.

mod blocks;
mod edits;
mod exam;
mod names;
mod schema;
mod source;
mod table;
mod tokens;

pub(crate) use self::edits::{Purpose, SourceEdit};
pub(crate) use self::exam::{Exam, Scale, draw_exams, first_failed};
pub(crate) use self::source::{Mutant, SourceCode};
