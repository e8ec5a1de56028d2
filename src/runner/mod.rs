//! The campaign of seeded cases, and the search over it.

pub(crate) mod calibration;
pub(crate) mod campaign;
pub(crate) mod stream;
pub(crate) mod sweep;
pub(crate) mod tally;
pub(crate) mod time_budget;
