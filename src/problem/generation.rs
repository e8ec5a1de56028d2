//! The part of a problem that makes cases.

use std::ops::Range;

use anyhow::{Context, Result, anyhow, bail};

use super::size_limits::SizeLimits;
use super::steering::Guide;
use super::{Case, Problem, Scale};
use crate::grid::geometry::Size;
use crate::system::panics;

/// What `--family` takes for the generator program.
pub(crate) const GENERATOR_FAMILY: &str = "generator";

pub(crate) trait Generation: Sync {
    /// Gives the size of the largest case that a judge may send.
    fn largest(&self) -> Size;

    fn families(&self) -> Vec<FamilyInfo>;

    /// Says, as an error, why no case can have `size`.
    fn check_size(&self, size: Size) -> Result<()>;

    fn generator(&self, options: &Options) -> Result<Box<dyn Generator>>;

    /// Gives a case's part of each of the sums in [`Problem::file_limits`].
    fn sum_terms(&self, _case: &Case) -> Vec<i128> {
        Vec::new()
    }

    /// Lists the problem's own files: the statement's sample first, then others worth damaging.
    fn corpus(&self) -> &[&'static [u8]] {
        &[]
    }

    /// Gives None unless its generators keep to the reference's [`SizeLimits`].
    fn probes(&self) -> Option<&dyn Probes> {
        None
    }
}

/// Makes the cases on which a reference's [`SizeLimits`] are measured.
pub(crate) trait Probes: Sync {
    fn fewest_cells(&self) -> usize;

    /// Makes a few cases of about so many `cells`, which are hard for a brute force.
    fn cases(&self, cells: usize, magnitude: u64) -> Vec<Case>;

    /// Says how large the numbers in a case are, which may cost a brute force as much as cells do.
    fn magnitude(&self, case: &Case) -> u64;
}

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
    /// The driver gives each [`Lane`] its share of the time, so large cases may be far apart.
    pub has_lanes: bool,
}

/// Cases whose costs may differ a thousandfold are tried in separate queues.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Lane {
    Small,
    Large,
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

    /// So many cases at its start depend only on the routine part of the [`SizeLimits`].
    fn opening(&self) -> u64 {
        0
    }

    fn has_large_lane(&self) -> bool {
        false
    }

    fn lane(&self, _index: u64) -> Lane {
        Lane::Small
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

    /// Gives the size of the largest case that a judge may send, or None if cases have no size.
    pub fn largest(&self) -> Option<Size> {
        Some(self.generation()?.largest())
    }

    pub fn families(&self) -> Vec<FamilyInfo> {
        self.generation().map_or(Vec::new(), Generation::families)
    }

    pub fn corpus(&self) -> &[&'static [u8]] {
        self.generation().map_or(&[], Generation::corpus)
    }

    pub fn probes(&self) -> Option<&dyn Probes> {
        self.generation()?.probes()
    }

    pub fn check_size(&self, size: Size) -> Result<()> {
        let advice = || {
            format!(
                "the cases of {} have no known size; describe its input to choose one",
                self.name()
            )
        };
        self.generation().with_context(advice)?.check_size(size)
    }

    /// Whether it can make cases that are larger than the judge's, as `--loose` asks.
    pub fn can_exceed_limits(&self) -> bool {
        let larger = |size: Size| Size::square(size.longer_side() + 1);
        self.largest().is_some_and(|size| self.check_size(larger(size)).is_ok())
    }

    /// Gives the problem's own generator, or an error that says that it has none.
    pub fn own_generator(&self, options: &Options) -> Result<Box<dyn Generator>> {
        let advice =
            || format!("{} has no families of cases; describe its input to get some", self.name());
        self.generation().with_context(advice)?.generator(options)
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
