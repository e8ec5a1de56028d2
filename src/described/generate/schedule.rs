//! What each block of a campaign is for. After a prelude of small cases the pattern repeats, so a
//! block is found without a walk through those before it.

use std::ops::Range;

use super::MEDIUM_CELLS;
use crate::problem::size_limits::{SMALL_CELLS, SizeLimits};

/// The cases in the files of small cases, in turn. A leak needs two, and speed needs many.
const FILE_LENGTHS: [usize; 8] = [1, 2, 100, 3, 100, 10, 100, 100];
/// So many files come before those, with these lengths, so that even a short run tries many files.
const SHORT_FILES: usize = 24;
const FIRST_FILE_LENGTHS: [usize; 4] = [1, 2, 1, 3];
/// These stand for `FILE_LENGTHS` where each case costs a run of a validator.
const COSTLY_FILE_LENGTHS: [usize; 8] = [1, 2, 4, 1, 3, 8, 2, 4];
/// Between two large cases there is a small file for each so many of their cells.
const CELLS_PER_FILE: usize = 30_000;
const LEAST_GAP: usize = 5;
const MOST_GAP: usize = 100;
/// With lanes there is a small case for each so many, which takes about as long from a warm start.
const CELLS_PER_CASE: usize = 2000;
const MOST_CASES_IN_A_GAP: usize = 500;
/// A period has this many large blocks, and one crowded one.
const LARGE_PER_PERIOD: usize = 16;
/// Most bugs show on small cases, so this many files of them come before any slow one.
const PRELUDE: usize = 32;
/// The same where the reference is slow, and most later files may be for the program alone.
const PRELUDE_BEFORE_EXPLORING: usize = 64;
/// With lanes and a quick reference, the prelude also has at least so many cases.
const PRELUDE_CASES: u64 = 256;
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
    pub has_lanes: bool,
    /// One family has few small cases that differ much, so its large ones come soon.
    pub is_one_family: bool,
}

pub(super) struct Schedule {
    kinds: Vec<Kind>,
    /// Where each block of the prelude and the first period starts, and then where that period ends.
    starts: Vec<u64>,
    /// In blocks.
    prelude: usize,
    is_grouped: bool,
    pub has_large_lane: bool,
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
        let SizeLimits { routine_cells, most_cells, .. } = needs.size_limits;
        let has_slow_reference = routine_cells < SMALL_CELLS.min(needs.largest_cells);
        let has_large_lane = needs.has_lanes && needs.largest_cells > MEDIUM_CELLS;
        let most_grouped = if has_large_lane { usize::MAX } else { MOST_GROUPED_CELLS };
        let is_quick = !needs.is_costly && needs.largest_cells <= most_grouped.min(routine_cells);
        let is_grouped = needs.groups_files && needs.most_cases == 1 && is_quick;
        let (kinds, starts) = (Vec::new(), vec![0]);
        let mut schedule = Self { kinds, starts, prelude: 0, is_grouped, has_large_lane };

        let lengths = if needs.is_costly { COSTLY_FILE_LENGTHS } else { FILE_LENGTHS };
        let (files, cases) = match (needs.has_prelude, has_slow_reference) {
            (false, _) => (0, 0),
            (true, true) => (PRELUDE_BEFORE_EXPLORING, 0),
            (true, false) if has_large_lane && !needs.is_one_family => (PRELUDE, PRELUDE_CASES),
            (true, false) => (PRELUDE, 0),
        };
        let first = FIRST_FILE_LENGTHS.iter().cycle().take(SHORT_FILES);
        for &length in first.chain(lengths.iter().cycle()) {
            if schedule.kinds.len() >= files && schedule.end() >= cases {
                break;
            }
            schedule.push(Kind::Small, length.min(needs.most_cases));
        }
        schedule.prelude = schedule.kinds.len();

        let (files, cases) = match has_large_lane {
            true => (LEAST_GAP, (needs.largest_cells / CELLS_PER_CASE).min(MOST_CASES_IN_A_GAP)),
            false => ((needs.largest_cells / CELLS_PER_FILE).clamp(LEAST_GAP, MOST_GAP), 0),
        };
        // The program alone is far quicker than a slow reference, so it explores the sizes that
        // the reference can manage now and then.
        let explores = has_slow_reference && most_cells > routine_cells;
        let (mut others, mut small_lengths) = (0, lengths.into_iter().cycle());
        for large in 0..LARGE_PER_PERIOD {
            // Without lanes the first large case waits for a gap, which may be all the prelude there is.
            if has_large_lane {
                schedule.push_large(large, needs.most_cases);
            }
            let (last, end) = (schedule.kinds.len() + files, schedule.end() + cases as u64);
            while schedule.kinds.len() < last || schedule.end() < end {
                others += 1;
                let (kind, length) = match (explores, others) {
                    (true, _) if others % 4 != 1 => (Kind::Medium, 1),
                    (false, _) if others % 8 == 0 => (Kind::Medium, 3),
                    _ => (Kind::Small, small_lengths.next().expect("they go round")),
                };
                schedule.push(kind, length.min(needs.most_cases));
            }
            if !has_large_lane {
                schedule.push_large(large, needs.most_cases);
            }
        }
        schedule
    }

    fn push_large(&mut self, place: usize, most_cases: usize) {
        self.push(Kind::Large(place), 1);
        if place == 2 && most_cases > 1 {
            self.push(Kind::Crowded, most_cases);
        }
    }

    fn end(&self) -> u64 {
        self.starts[self.kinds.len()]
    }

    pub fn prelude_cases(&self) -> u64 {
        self.starts[self.prelude]
    }

    fn push(&mut self, kind: Kind, length: usize) {
        self.kinds.push(kind);
        self.starts.push(self.starts[self.kinds.len() - 1] + length as u64);
    }

    fn period(&self) -> u64 {
        self.end() - self.prelude_cases()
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
