//! What the harness asks of a problem that can make its own cases.

use std::ops::Range;

use anyhow::{Result, anyhow, bail};

use super::size_limits::SizeLimits;
use super::steering::Guide;
use super::{Case, Problem, Scale};
use crate::grid::geometry::Size;
use crate::system::panics;

/// What `--family` takes for the generator program.
pub(crate) const GENERATOR_FAMILY: &str = "generator";

#[derive(Clone, Copy, Debug)]
pub(crate) struct FamilyInfo {
    pub name: &'static str,
    pub description: &'static str,
    pub scale: Scale,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Options {
    pub seed: u64,
    pub family: Option<String>,
    /// Every case has this size.
    pub size: Option<Size>,
    pub max_side: Option<usize>,
    pub loose: bool,
    /// The rest is for described problems only.
    pub max_cells: Option<usize>,
    pub size_limits: SizeLimits,
    /// Each case is to be used alone, so no block needs more than one.
    pub one_per_file: bool,
    /// Each case costs a run of a program before it is even used.
    pub is_costly: bool,
    /// A block may have several files, which a program can then run in one batch.
    pub groups_files: bool,
}

/// A stream of cases, each of which depends only on the options and on its place.
pub(crate) trait Generator: Send + Sync {
    /// The indices of the cases in block `number`. A block is the unit of work of a thread and of
    /// a shard, and only cases of one block share a file.
    fn block(&self, number: u64) -> Range<u64>;

    fn case(&self, index: u64) -> Case;

    /// How many different cases it can offer for one index, in case the first is not valid.
    fn attempts(&self) -> u32 {
        1
    }

    /// With a `guide`, the case depends on that too.
    fn attempt(&self, index: u64, _attempt: u32, _guide: Option<&Guide>) -> Case {
        self.case(index)
    }

    /// Whether it makes any use of a guide.
    fn is_steered(&self) -> bool {
        false
    }

    fn largest(&self) -> Size;
}

impl dyn Generator + '_ {
    /// A panic in the generator is an error.
    pub fn try_attempt(&self, index: u64, attempt: u32, guide: Option<&Guide>) -> Result<Case> {
        panics::catch(|| self.attempt(index, attempt, guide))
            .map_err(|panic| anyhow!("the generator of case {index} {panic}"))
    }
}

impl dyn Problem + '_ {
    pub fn has_family(&self, name: &str) -> bool {
        self.families().iter().any(|family| family.name == name)
    }

    /// The problem's own generator, or an error that says that it has none.
    pub fn own_generator(&self, options: &Options) -> Result<Box<dyn Generator>> {
        match self.generator(options)? {
            Some(generator) => Ok(generator),
            None => {
                bail!("{} has no families of cases; describe its input to get some", self.name())
            }
        }
    }
}

/// An error that lists the families if `options` names another.
pub(crate) fn check_family(
    problem: &str,
    families: &[FamilyInfo],
    options: &Options,
) -> Result<()> {
    let names: Vec<&str> = families.iter().map(|family| family.name).collect();
    match &options.family {
        Some(name) if !names.contains(&name.as_str()) => {
            bail!("{problem} has no family `{name}`; it has {}", names.join(", "))
        }
        _ => Ok(()),
    }
}
