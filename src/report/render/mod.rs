//! Reports and pictures for people and for other programs. Every renderer passes each text through
//! `printable`, so a name or an output can never be markup or a terminal code.

pub(crate) mod csv;
mod describe;
pub(crate) mod document;
pub(crate) mod html;
pub(crate) mod junit;
pub(crate) mod markdown;
pub(crate) mod picture;
mod plot;
pub(crate) mod svg;
pub(crate) mod terminal;

pub(crate) use describe::{afterword, describe, section};
