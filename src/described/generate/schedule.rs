//! What each block of a campaign is for. After a prelude of small cases the pattern repeats, so a
//! block is found without a walk through those before it.

use std::ops::Range;

use crate::problem::size_limits::{SMALL_CELLS, SizeLimits};

/// The cases in the files of small cases, in turn. A leak needs two, and speed needs many.
const FILE_LENGTHS: [usize; 8] = [1, 2, 100, 3, 100, 10, 100, 100];
/// So many files come before those, with these lengths, so that even a short run tries many files.
const SHORT_FILES: usize = 24;
const FIRST_FILE_LENGTHS: [usize; 4] = [1, 2, 1, 3];
/// These stand for `FILE_LENGTHS` where each case costs a run of a validator.
const COSTLY_FILE_LENGTHS: [usize; 8] = [1, 2, 4, 1, 3, 8, 2, 4];
/// A quick program is started in the time that it takes to make and solve this many cells.
const CELLS_PER_QUICK_START: usize = 30_000;
const CELLS_PER_SLOW_START: usize = 300_000;
const LEAST_GAP: usize = 5;
const MOST_GAP: usize = 100;
/// A period has this many large blocks, and one crowded one.
const LARGE_PER_PERIOD: usize = 16;
/// Most bugs show on small cases, so this many files of them come before any slow one.
const PRELUDE: usize = 32;
/// The same where most later files are for the program alone.
const PRELUDE_BEFORE_EXPLORING: usize = 64;
/// Where every file is one quick case, the blocks are grouped from this one on. Steering learns
/// from whole blocks, and most of all from the early ones.
const FIRST_GROUP: u64 = 1024;
const BLOCKS_IN_A_GROUP: u64 = 16;
/// A case with more cells takes longer than the messages that a group saves.
const MOST_GROUPED_CELLS: usize = 10_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// Cases that the reference answers at once.
    Small,
    /// Cases of the next sizes up.
    Medium,
    /// One case at or near the limits. It has this place among the large blocks of its period.
    Large(usize),
    /// As many cases as a file may hold.
    Crowded,
}

pub(super) struct Needs {
    pub size_limits: SizeLimits,
    pub largest_cells: usize,
    /// The most cases in a file.
    pub most_cases: usize,
    pub is_costly: bool,
    pub groups_files: bool,
    pub has_prelude: bool,
}

pub(super) struct Schedule {
    kinds: Vec<Kind>,
    /// Where each block of the prelude and the first period starts, and then where that period ends.
    starts: Vec<u64>,
    /// In blocks.
    prelude: usize,
    is_grouped: bool,
}

/// A case's place in the schedule.
#[derive(Clone, Copy, Debug)]
pub(super) struct Slot {
    pub index: u64,
    pub kind: Kind,
    /// How many large blocks come before this one.
    pub large_before: u64,
    pub place: usize,
    pub length: usize,
}

impl Schedule {
    pub fn new(needs: &Needs) -> Self {
        // Large and small cases get about half of the time each.
        let per_start = if needs.size_limits.starts_slowly {
            CELLS_PER_SLOW_START
        } else {
            CELLS_PER_QUICK_START
        };
        let gap = (needs.largest_cells / per_start).clamp(LEAST_GAP, MOST_GAP);
        // The program alone is far quicker than a slow reference, so it explores the sizes that
        // the reference can manage now and then.
        let SizeLimits { routine_cells, most_cells, .. } = needs.size_limits;
        let explores =
            routine_cells < SMALL_CELLS.min(needs.largest_cells) && most_cells > routine_cells;
        let lengths = if needs.is_costly { COSTLY_FILE_LENGTHS } else { FILE_LENGTHS };

        let prelude = match (needs.has_prelude, explores) {
            (false, _) => 0,
            (true, false) => PRELUDE,
            (true, true) => PRELUDE_BEFORE_EXPLORING,
        };

        let is_quick = !needs.is_costly
            && !needs.size_limits.starts_slowly
            && needs.largest_cells <= MOST_GROUPED_CELLS.min(routine_cells);
        let is_grouped = needs.groups_files && needs.most_cases == 1 && is_quick;

        let mut schedule = Self { kinds: Vec::new(), starts: vec![0], prelude, is_grouped };
        let first = FIRST_FILE_LENGTHS.iter().cycle().take(SHORT_FILES);
        for &length in first.chain(lengths.iter().cycle()).take(prelude) {
            schedule.push(Kind::Small, length.min(needs.most_cases));
        }
        let mut others = 0;
        let mut smalls = 0;
        for large in 0..LARGE_PER_PERIOD {
            for _ in 0..gap {
                others += 1;
                let is_medium = if explores { others % 4 != 1 } else { others % 8 == 0 };
                if is_medium {
                    schedule.push(Kind::Medium, if explores { 1 } else { needs.most_cases.min(3) });
                } else {
                    schedule
                        .push(Kind::Small, lengths[smalls % lengths.len()].min(needs.most_cases));
                    smalls += 1;
                }
            }
            schedule.push(Kind::Large(large), 1);
            if large == 2 && needs.most_cases > 1 {
                schedule.push(Kind::Crowded, needs.most_cases);
            }
        }
        schedule
    }

    fn push(&mut self, kind: Kind, length: usize) {
        self.kinds.push(kind);
        self.starts.push(self.starts[self.kinds.len() - 1] + length as u64);
    }

    fn period(&self) -> u64 {
        self.starts[self.kinds.len()] - self.starts[self.prelude]
    }

    pub fn block(&self, number: u64) -> Range<u64> {
        if self.is_grouped && number >= FIRST_GROUP {
            let passed = (number - FIRST_GROUP).saturating_mul(BLOCKS_IN_A_GROUP);
            let start = passed.saturating_add(FIRST_GROUP);
            return start..start.saturating_add(BLOCKS_IN_A_GROUP);
        }
        let blocks = (self.kinds.len() - self.prelude) as u64;
        let periods = number.saturating_sub(self.prelude as u64) / blocks;
        let base = periods.saturating_mul(self.period());
        let within = (number - periods * blocks) as usize;
        base.saturating_add(self.starts[within])..base.saturating_add(self.starts[within + 1])
    }

    pub fn slot(&self, index: u64) -> Slot {
        let periods = index.saturating_sub(self.starts[self.prelude]) / self.period();
        let offset = index - periods * self.period();
        let within = self.starts.partition_point(|&start| start <= offset) - 1;
        let kind = self.kinds[within];
        let own = if let Kind::Large(place) = kind { place as u64 } else { 0 };
        Slot {
            index,
            kind,
            large_before: periods * LARGE_PER_PERIOD as u64 + own,
            place: (offset - self.starts[within]) as usize,
            length: (self.starts[within + 1] - self.starts[within]) as usize,
        }
    }
}
