//! New small files, for where edits get stuck.

use crate::jury::Jury;
use crate::problem::Case;
use crate::problem::generator::Options;

/// Makes file number `index`, given the case that could be shrunk no further.
type MakeFile<'a> = Box<dyn Fn(&Case, u64) -> Option<Vec<Case>> + Sync + 'a>;

/// Newly generated files, to try where edits get stuck: a quite different small case may show the
/// same failure.
pub(crate) struct FreshFiles<'a> {
    pub make: MakeFile<'a>,
    /// How many to try without a gain before giving up.
    pub patience: usize,
    /// A result of this many cells is not worth more runs.
    pub small_enough: usize,
}

impl<'a> FreshFiles<'a> {
    /// The problem's own smallest cases.
    pub fn tiny(jury: &'a Jury) -> Option<Self> {
        if jury.problem.solvers().is_empty() {
            let make =
                |stuck: &Case, index: u64| Some(vec![jury.problem.smaller_variant(stuck, index)?]);
            return Some(Self { make: Box::new(make), patience: 500, small_enough: 4 });
        }
        let options = Options { max_side: Some(3), ..Options::default() };
        let generator = jury.problem.generator(&options).ok()??;
        let make = move |_: &Case, index: u64| Some(vec![generator.case(index)]);
        Some(Self { make: Box::new(make), patience: 600, small_enough: 9 })
    }
}
