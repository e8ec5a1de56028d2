//! What a reference and a program can take, measured once and in coarse steps. It decides which
//! cases a described problem gets, so a replay is given it and does not measure again.

use std::fmt;
use std::str::FromStr;

/// Cases of up to this many cells are the small ones, on which most of a run is spent.
pub(crate) const SMALL_CELLS: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct SizeLimits {
    /// The reference answers grids of up to this many cells at once.
    pub routine_cells: usize,
    /// It answers these in a second or two.
    pub most_cells: usize,
    /// These are the same two for the numbers in a case, such as a count of queries or of seconds.
    pub routine_magnitude: u64,
    pub most_magnitude: u64,
    /// The program or the reference takes long to start, as Python and Java do.
    pub starts_slowly: bool,
}

impl Default for SizeLimits {
    fn default() -> Self {
        Self {
            routine_cells: usize::MAX,
            most_cells: usize::MAX,
            routine_magnitude: u64::MAX,
            most_magnitude: u64::MAX,
            starts_slowly: false,
        }
    }
}

/// Says whether the reference is run on a case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Checking {
    Always,
    /// Such cases are too many for it, so it gets those to which the program gives a new answer.
    IfNovel,
    Never,
}

impl SizeLimits {
    /// Makes limits on the numbers in a case that any reference can manage.
    pub fn with_tiny_numbers() -> Self {
        const TINY: u64 = 12;
        Self { routine_magnitude: TINY, most_magnitude: TINY, ..Self::default() }
    }

    /// Narrows the limits to the cases of at most so many `cells` that the reference answers at once.
    pub fn routine_up_to(self, cells: usize) -> Self {
        Self {
            most_cells: self.routine_cells.min(cells),
            most_magnitude: self.routine_magnitude,
            ..self
        }
    }

    pub fn checking(self, cells: usize, magnitude: u64) -> Checking {
        if cells > self.most_cells || magnitude > self.most_magnitude {
            Checking::Never
        } else if cells > self.routine_cells
            && cells <= SMALL_CELLS
            && magnitude <= self.routine_magnitude
        {
            Checking::IfNovel
        } else {
            Checking::Always
        }
    }
}

impl fmt::Display for SizeLimits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cells = [self.routine_cells, self.most_cells]
            .map(|cells| if cells == usize::MAX { u64::MAX } else { cells as u64 });
        for bound in cells.into_iter().chain([self.routine_magnitude, self.most_magnitude]) {
            match bound {
                u64::MAX => f.write_str("all,")?,
                bound => write!(f, "{bound},")?,
            }
        }
        f.write_str(if self.starts_slowly { "slow" } else { "quick" })
    }
}

impl FromStr for SizeLimits {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const EXPECTED: &str =
            "expected a pace as a report gives it, such as all,all,all,all,quick";
        let parts: Vec<&str> = text.split(',').collect();
        let [
            routine_cells,
            most_cells,
            routine_magnitude,
            most_magnitude,
            start @ ("quick" | "slow"),
        ] = parts[..]
        else {
            return Err(EXPECTED);
        };
        let bound = |text: &str| {
            if text == "all" { Ok(u64::MAX) } else { text.parse().map_err(|_| EXPECTED) }
        };
        let cells =
            |text: &str| bound(text).map(|cells| usize::try_from(cells).unwrap_or(usize::MAX));
        Ok(Self {
            routine_cells: cells(routine_cells)?,
            most_cells: cells(most_cells)?,
            routine_magnitude: bound(routine_magnitude)?,
            most_magnitude: bound(most_magnitude)?,
            starts_slowly: start == "slow",
        })
    }
}
