//! New small files, for where edits get stuck.

use crate::jury::Jury;
use crate::problem::Case;

/// Makes file number `index`, given the case that could be shrunk no further.
type MakeFile<'a> = Box<dyn Fn(&Case, u64) -> Option<Vec<Case>> + Sync + 'a>;

/// Newly generated files, to try where edits get stuck: a quite different small case may show the
/// same failure.
pub(crate) struct FreshFiles<'a> {
    pub make: MakeFile<'a>,
    /// So many are tried without a gain before giving up.
    pub patience: usize,
    /// A result of this many cells is not worth more runs.
    pub small_enough: usize,
}

impl<'a> FreshFiles<'a> {
    /// Takes the problem's own smallest cases.
    pub fn tiny(jury: &'a Jury) -> Option<Self> {
        let editing = jury.problem.editing()?;
        let make = |stuck: &Case, index: u64| Some(vec![editing.smaller_variant(stuck, index)?]);
        Some(Self { make: Box::new(make), patience: 600, small_enough: 4 })
    }
}
