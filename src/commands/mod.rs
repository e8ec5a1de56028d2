//! The work behind each command. Nothing here prints, starts a program under test, makes a verdict
//! or knows one problem from another.

pub(crate) mod audit;
pub(crate) mod bench;
pub(crate) mod check;
pub(crate) mod fuzz;
pub(crate) mod generate;
pub(crate) mod greatest;
pub(crate) mod init;
pub(crate) mod judge;
mod matrix;
pub(crate) mod postmortem;
pub(crate) mod report;
mod searcher;
pub(crate) mod shrink;
pub(crate) mod solve;
pub(crate) mod stress;
pub(crate) mod suite;
mod survey;
pub(crate) mod validate;
