//! What the targets in `fuzz/` and `mazebench fuzz` share.

pub(crate) mod damage;
pub(crate) mod properties;
