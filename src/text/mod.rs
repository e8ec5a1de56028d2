//! Bytes, lines and positions: all that the parsers know of files as people save them.

mod buffer;
mod error;
pub(crate) mod frame;
pub(crate) mod grid;
mod input;
mod line;
pub(crate) mod strict;
mod tokens;

pub(crate) use buffer::Buffer;
pub use error::ParseError;
pub(crate) use error::{counted, printable, quoted};
pub(crate) use input::{Input, clean_line_end, decoded};
pub(crate) use line::{Line, LineEnd, OwnedLine, Word};
pub(crate) use tokens::{Tokens, first_layout_difference};
