//! Bytes, lines and positions: all that the parsers know of files as people save them.

mod buffer;
mod error;
pub(crate) mod grid;
mod input;
mod line;
mod mapping;
mod names;
mod pasted;
pub(crate) mod shapes;
pub(crate) mod strict;
mod tokens;
pub(crate) mod units;
mod whitespace;
mod word_list;

pub(crate) use self::pasted::{
    Heading, is_copy_button, is_invisible, unpasted, with_plain_spaces, without_sample_heading,
};
pub(crate) use self::word_list::{is_among, rank_among};
pub(crate) use buffer::Buffer;
pub use error::ParseError;
pub(crate) use error::{counted, kind_of_message, printable, printable_lines, quoted};
pub(crate) use input::{Input, clean_line_end, decoded, tidied};
pub(crate) use line::{Line, LineEnd, OwnedLine, Word};
pub(crate) use mapping::Mapping;
pub(crate) use names::{Name, name_from_bytes};
pub use tokens::Tokens;
pub(crate) use tokens::{contrasted, first_layout_difference};
pub(crate) use whitespace::WhitespaceVariant;
