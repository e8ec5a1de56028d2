//! The work behind each command. Nothing here prints, or knows one problem from another.

pub(crate) mod audit;
pub(crate) mod bench;
pub(crate) mod campaign;
pub(crate) mod catalogue;
pub(crate) mod check;
pub(crate) mod command_line;
pub(crate) mod counterexample;
pub(crate) mod failure;
pub(crate) mod fuzz;
pub(crate) mod generate;
pub(crate) mod illustration;
pub(crate) mod init;
pub(crate) mod inputs;
pub(crate) mod judge;
pub(crate) mod jury;
pub(crate) mod observer;
pub(crate) mod reports;
pub(crate) mod setup;
pub(crate) mod shrink;
pub(crate) mod shrinker;
pub(crate) mod solve;
pub(crate) mod stress;
pub(crate) mod subject;
pub(crate) mod suite;
mod time_budget;
pub(crate) mod validate;
