//! Every time-out that is not one of the user's own limits.

use std::time::Duration;

use super::Jury;
use crate::exec::Program;
use crate::grid::geometry::Size;

/// A short run gets this long, so that noise seldom ends it.
const LEAST_SHORT_RUN: Duration = Duration::from_millis(100);
/// Beyond that it gets this many times its usual time.
const SLOWDOWN: u32 = 6;

/// A reference gets this long where its answer only explains or excuses a failure.
pub(crate) const REFERENCE_AS_EXPLANATION: Duration = Duration::from_secs(2);
/// A reference may never end on an input that breaks a true guess.
pub(crate) const REFERENCE_ON_DOUBTFUL_INPUT: Duration = Duration::from_secs(1);
/// A sanitizer takes a while to find the lines for its report.
pub(crate) const SANITIZER_REPORT: Duration = Duration::from_secs(10);
/// A sanitized build gets this long to explain a failure that is already known.
pub(crate) const SANITIZED_RUN: Duration = Duration::from_secs(5);
/// A package's program that must end in time, and needs more than this, is taken to hang.
pub(crate) const PACKAGE_PROGRAM: Duration = Duration::from_secs(30);

/// Gives the time for a run that should soon show a hang, on a file that takes the `usual` time.
pub(crate) fn short(program: &Program, usual: Duration) -> Duration {
    (LEAST_SHORT_RUN + SLOWDOWN * usual.max(program.start_time())).min(program.limits.time)
}

/// Gives the next longer time for a short run that took slow for endless, or None at the limit.
pub(crate) fn longer(program: &Program, short: Duration) -> Option<Duration> {
    (short < program.limits.time).then(|| (4 * short).min(program.limits.time))
}

/// Gives about the most that judges allow Python, where other languages get `limit`.
pub(crate) fn stretched_for_python(limit: Duration) -> Duration {
    limit.saturating_mul(3).saturating_add(Duration::from_secs(2))
}

/// Gives the limit for a mutant: the judge's, unless the reference itself comes near that.
pub(crate) fn of_mutant(limit: Duration, reference_time: Duration) -> Duration {
    limit.max(4 * reference_time)
}

/// Gives a limit which a program that is too slow should pass even on a faster machine.
pub(crate) fn with_safety_margin(limit: Duration) -> Duration {
    limit.saturating_mul(2)
}

/// Gives the time in which a reference must answer a small case, for its size to be used at all.
pub(crate) fn reference_on_small_case(limit: Duration) -> Duration {
    limit / 4
}

/// Gives the same for a large case, whose time varies more from one case to the next.
pub(crate) fn reference_on_large_case(limit: Duration) -> Duration {
    limit / 8
}

/// Gives the time of a case that a reference can be given routinely, alone in a file or among many.
pub(crate) fn reference_on_routine_case(
    limit: Duration,
    start: Duration,
    among_many: bool,
) -> Duration {
    let work = Duration::from_millis(if among_many { 30 } else { 100 });
    (2 * start + work).min(reference_on_small_case(limit))
}

/// Gives how long a solver in this process may stay on one case of `size`.
pub(crate) fn of_solver(jury: &Jury, size: Size) -> Duration {
    jury.time_per_case.saturating_mul(jury.problem.slowdown_at(size))
}
