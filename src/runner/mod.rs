//! The sources of inputs, and the three drivers that use them.
//!
//! A [`Source`] gives input files. [`first_failure`] tries a subject on them until it fails, a
//! [`Collector`] keeps them, and a [`Climb`] mutates them to maximise a score. All three run on
//! rayon's threads and take their results in order, so the number of threads changes nothing.

mod calibration;
mod campaign;
mod collect;
mod discards;

mod first_failure;
mod maximise;
mod rejection;
pub(crate) mod shares;
mod source;
mod splitting;
pub(crate) mod stream;
mod tally;
mod turn;

pub(crate) use self::calibration::{calibrate, calibrate_routine, starts_slowly};
pub(crate) use self::campaign::{Campaign, Packing, smallest_case};
pub(crate) use self::collect::{AnswerPolicy, Collected, Collector};
pub(crate) use self::discards::Discards;
pub(crate) use self::first_failure::{FirstFailure, first_failure};
pub(crate) use self::maximise::{Candidate, Climb, Objective, Score};
pub(crate) use self::rejection::first_rejection;
pub(crate) use self::source::{Block, DrawContext, InputFile, Seed, SeedKind, Source};
pub(crate) use self::splitting::FileTrial;
pub(crate) use self::tally::{Located, Tally, UncheckedCases};
pub(crate) use self::turn::Plan;
