//! How each command divides its time. A [`Share`] is a part of the command's own budget.

use std::time::Duration;

use crate::system::budget::Share;

/// Gives the time of a search for one of so many `problems`. With a `count` of cases and no `time`,
/// there is no limit.
pub(crate) fn search_time(
    time: Option<Duration>,
    count: Option<u64>,
    problems: usize,
) -> Option<Duration> {
    const USUAL: Duration = Duration::from_secs(10);
    time.or(count.is_none().then_some(USUAL)).map(|time| Share::one_of(problems).of(time))
}

pub(crate) mod stress {
    use super::{Duration, Share};

    /// Tiny cases seldom show more than the first few of them do.
    pub const TINY_CASES: Share = Share(0.2);
    /// A slow reference must not crowd the campaign out, so measuring it takes at most this.
    pub const CALIBRATION: Share = Share(0.5);
    /// With less time than this, even a quick reference could be taken for a slow one.
    pub const LEAST_CALIBRATION: Duration = Duration::from_secs(2);
    /// This is kept back for cases that are too large for the reference to check them routinely.
    pub const LARGE_CASES: Share = Share(0.25);
    /// Where the answers are numbers, a climb gets this much of what the campaign would have.
    pub const GREATEST_ANSWER: Share = Share(0.125);
    /// This is kept back for inputs that break a guess, since about half the bugs need one.
    pub const RELAXED_GUESSES: Share = Share(0.5);
    /// Each guess gets this where the run is bounded by its cases alone.
    pub const MOST_PER_GUESS: Duration = Duration::from_secs(3);
    /// There may be several questions, and none is worth the shrinking that a verdict gets.
    pub const SHRINKING_A_QUESTION: Duration = Duration::from_secs(1);
    /// After a TLE or an MLE, smaller cases get this much of what is left.
    pub const PAST_A_LIMIT: Share = Share(0.5);
    /// They get this much of the whole even if the slow runs have left nothing.
    pub const LEAST_PAST_A_LIMIT: Share = Share(0.25);
    /// Drafting counts against the time, but leaves at least this much of it.
    pub const LEAST_AFTER_DRAFTING: Share = Share(0.25);
}

pub(crate) mod lanes {
    use super::{Duration, Share};

    /// However slow the opening cases are, the first large one comes after this much of the time.
    pub const OPENING: Share = Share(0.25);
    /// The first so many large cases show nearly every bug that needs a large one.
    pub const STRONGEST_CASES: u64 = 24;
    /// Large cases get this much of the time until those are done, and the second share after that.
    pub const STRONGEST: Share = Share(0.75);
    pub const LARGE: Share = Share(0.25);
    /// A turn of large cases lasts this part of the time so far, or the least turn if that is more.
    /// Threads wait for each other at its end, so it must not be short.
    pub const TURN: Share = Share(0.2);
    pub const LEAST_TURN: Duration = Duration::from_millis(300);
}

pub(crate) mod climb {
    use super::Share;

    /// After this much of a climb, most inputs are mutated and no longer generated.
    pub const STARTS: Share = Share(0.2);
    /// `--slowest` climbs for this long, and compares its best few up to the second share. The rest
    /// is for timing the slowest in new processes.
    pub const SEARCH: Share = Share(0.85);
    pub const COMPARISON: Share = Share(0.93);
}

pub(crate) mod fix {
    use super::{Duration, Share};

    /// Making the screening tests takes this, and so does timing the program on them.
    pub const TESTS: Share = Share(0.05);
    /// The reference may take this on one input that is known to matter.
    pub const ONE_ANSWER: Share = Share(0.1);
    /// An edit that passes the screening tests must survive a search of this length.
    pub const VERIFYING: Duration = Duration::from_secs(3);
}

pub(crate) mod mutants {
    use super::{Duration, Share};

    pub const USUAL: Duration = Duration::from_secs(40);
    /// Rough builds are made up to the first share of a pair, and run on the tests up to the second.
    pub const ROUGH: [Share; 2] = [Share(2.0 / 7.0), Share(3.0 / 7.0)];
    /// The same holds for optimised builds. The rest is for the search for holes.
    pub const OPTIMISED: [Share; 2] = [Share(4.0 / 7.0), Share(5.0 / 7.0)];
    /// There may be dozens of holes.
    pub const SHRINKING_A_HOLE: Duration = Duration::from_millis(500);

    /// Every survivor must run on what the reference answers, so that gets only its part.
    pub fn drawing(survivors: usize) -> Share {
        Share::one_of(survivors.clamp(2, 16))
    }
}

pub(crate) mod suite {
    use super::{Duration, Share};

    /// Only a slow reference makes the search for cases that much decides last this long.
    pub const DECISIVE_CASES: Duration = Duration::from_secs(12);
    /// The cases at hand may take this much of that, and a climb the second share of what is left.
    pub const SURVEY: Share = Share(0.5);
    pub const ONE_CLIMB: Share = Share(0.25);
    /// A program that is already rejected as too slow is searched for this part of its time.
    pub const ALREADY_REJECTED: Share = Share(0.1);
}

pub(crate) mod bench {
    use super::{Duration, Share};

    /// A run with programs aims for this without `--time`, in all and for each workload.
    pub const USUAL: Duration = Duration::from_secs(30);
    pub const USUAL_PER_WORKLOAD: Duration = Duration::from_secs(10);
    /// The solvers alone take far less than this for a workload, so it never holds them back.
    pub const AMPLE_PER_WORKLOAD: Duration = Duration::from_secs(3600);
    /// Building the programs counts against `--time` up to this.
    pub const BUILDING: Share = Share(0.5);
    /// What must be done once, such as the reference's answer, may take this much of the whole
    /// run, or the second share of its workload's time if that is more.
    pub const ONCE: [Share; 2] = [Share(1.0 / 3.0), Share(0.5)];
    /// Measuring what the programs take to start gets this part of that.
    pub const START_UP: Share = Share(0.2);
    /// The reference gets this part of a workload's time at a size that it has been too slow for.
    pub const SLOW_REFERENCE: Share = Share(0.25);
    /// Beside programs, the solvers get this part of a workload's time.
    pub const SOLVERS: Share = Share(0.125);
}

pub(crate) mod diagnosis {
    use super::Duration;

    /// No further run to see whether a failure recurs starts after this long.
    pub const REPEATS: Duration = Duration::from_millis(300);
    /// A crash does not say which case it was on, so each is tried alone, for up to this long.
    pub const CASES_ALONE: Duration = Duration::from_secs(5);
}
