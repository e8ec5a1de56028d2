//! Solvers that run in this process, with their puzzle's type erased.

use std::any::Any;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail};

use super::reader::Found;
use super::{Case, Flaw, Problem};
use crate::grid::geometry::Size;
use crate::simd::Backend;
use crate::system::watchdog::Heartbeat;
use crate::text::{Input, ParseError};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// The plain solver that the others are checked against.
    Reference,
    /// A tuned solver that works a cell at a time.
    Scalar,
    /// The one that answers unless another is chosen.
    Fastest,
    /// One bit-packed search alone. It has a row in a table only when it is asked for.
    Kernel,
    /// Added with `App::solver`.
    Registered,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Author {
    /// It must give the reference's very answer.
    Mazebench,
    /// It may give any right answer, and may hang.
    User,
}

#[derive(Clone)]
pub(crate) struct SolverEntry {
    /// What `--solver` takes.
    pub name: String,
    /// What reports call it, which differs from `name` only if another solver has that name.
    pub label: String,
    pub role: Role,
    pub author: Author,
    pub max_side: Option<usize>,
    pub make: Arc<dyn Fn(Backend) -> Box<dyn AnySolver> + Send + Sync>,
}

impl SolverEntry {
    pub fn start(&self) -> Box<dyn AnySolver> {
        (self.make)(Backend::default())
    }

    pub fn supports(&self, size: Size) -> bool {
        self.max_side.is_none_or(|side| size.longer_side() <= side)
    }
}

/// Times one pass over a workload.
pub(crate) type Timer = Box<dyn FnMut(&Heartbeat) -> Duration>;

/// One solver with its scratch space. These methods are the loops that need static types.
pub(crate) trait AnySolver: Any {
    /// Reads one case into storage that is reused, so that a stream of cases allocates nothing.
    fn read(&mut self, input: &mut Input) -> Result<Found, ParseError>;

    /// A copy of the case last read.
    fn last_read(&self) -> Case;

    fn has_read(&self, case: &Case) -> bool;

    /// Appends the answer to the case last read, and gives its length.
    fn answer_last(&mut self, out: &mut Vec<u8>) -> Option<usize>;

    fn answer(&mut self, case: &Case, out: &mut Vec<u8>);

    /// Solves the cases at `places`, keeps the answers, and gives the time taken.
    fn solve_batch(&mut self, cases: &[Case], places: &[usize], heartbeat: &Heartbeat) -> Duration;

    /// The length of each answer kept.
    fn lengths(&self) -> Vec<Option<usize>>;

    /// Appends the kept answers to the cases before `end`.
    fn write_answers(&self, cases: &[Case], end: usize, out: &mut Vec<u8>);

    /// The place of the first kept answer that is not the same as the one in `trusted`, which
    /// has solved every case.
    fn first_difference(&self, trusted: &dyn AnySolver) -> Option<usize>;

    /// The first kept answer that is wrong once it has been written and read back.
    fn first_flaw(&self, cases: &[Case], trusted: &dyn AnySolver) -> Option<(usize, Box<Flaw>)>;

    fn into_timer(self: Box<Self>, cases: &[Case]) -> Timer;
}

impl dyn Problem + '_ {
    pub fn solver_in_role(&self, role: Role) -> Option<&SolverEntry> {
        self.solvers().iter().find(|solver| solver.role == role)
    }

    /// Gives the solver that answers unless another is chosen.
    pub fn own_solver(&self) -> Option<&SolverEntry> {
        self.solver_in_role(Role::Fastest)
    }

    /// Every solver that `--solver name` selects. A user's solver comes after ours.
    pub fn solvers_named(&self, name: &str) -> Result<Vec<&SolverEntry>> {
        let named: Vec<_> = self.solvers().iter().filter(|solver| solver.name == name).collect();
        if named.is_empty() {
            let names: Vec<&str> = self.solvers().iter().map(|solver| &*solver.name).collect();
            let known = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
            bail!("{} has no solver `{name}`; it has {known}", self.name());
        }
        Ok(named)
    }

    /// The solvers that can confirm an answer which `first` gave to a case of `size`. At least
    /// one of them shares no search with `first`, if there are any.
    pub fn second_opinions(&self, first: &str, size: Size) -> Vec<&SolverEntry> {
        let others = || self.solvers().iter().filter(|solver| solver.label != first);
        let in_role =
            |role: Role| others().find(|solver| solver.role == role && solver.max_side.is_none());
        let judge_side = self.largest().map_or(0, Size::longer_side);
        if size.longer_side() <= judge_side
            && let Some(reference) = in_role(Role::Reference)
        {
            return vec![reference];
        }
        // The reference can take minutes here. The fastest solver hands some grids to `scalar`
        // and others to a kernel, so both are asked.
        let both: Vec<_> = [Role::Scalar, Role::Kernel].into_iter().filter_map(in_role).collect();
        if both.is_empty() {
            return in_role(Role::Reference).or(in_role(Role::Fastest)).into_iter().collect();
        }
        both
    }

    /// How many times longer a solver may take on a case of `size` than on one of the judge's
    /// size. A reference's time may grow with the cube of the side.
    pub fn slowdown_at(&self, size: Size) -> u32 {
        let judge_side = self.largest().map_or(1, Size::longer_side).max(1);
        let ratio = size.longer_side().div_ceil(judge_side).max(1);
        u32::try_from(ratio).unwrap_or(u32::MAX).saturating_pow(3)
    }
}
