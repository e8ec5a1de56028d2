//! The folders under `--failures`: writing one, and knowing later which problem it is of.

mod folder;
mod origin;
mod selection;
mod terms;

pub(crate) use self::folder::{FailureFolder, Record, SavedFailure};
pub(crate) use self::origin::Origin;
pub(crate) use self::selection::{SavedAnswer, select_for_judging};
