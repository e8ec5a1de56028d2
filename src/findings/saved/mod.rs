//! The folders under `--failures`: writing one, and knowing later which problem it is of.

mod folder;
mod identity;
pub(crate) mod replays;
mod run_options;
mod selection;

pub(crate) use self::folder::{CLEAN_FILE, FailureFolder, MINIMAL_FILE, Record, SavedFailure};
pub(crate) use self::identity::ProblemIdentity;
pub(crate) use self::selection::{SavedAnswer, select_for_judging};
