//! Tests an outside program on many cases per process.
//!
//! A batch that passes a limit proves nothing, since the limits are for one judge file and nobody
//! knows how many cases that has. So such a batch is halved until one case alone is to blame.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anyhow::Result;

use super::subject::{Exam, Subject, Symptom, Watch};
use crate::exec::{Program, Run, Timing};
use crate::harness::campaign::{cases_per_file, total_cells};
use crate::harness::judge::rule_on_run;
use crate::harness::ruling::Solved;
use crate::puzzle::Rules;
use crate::puzzle::reader::{write_file, write_terminator};
use crate::report::Verdict;

/// What a batch gets beyond the program's start-up. Short, so that a hang is cornered quickly.
const TRIAL_TIME: Duration = Duration::from_millis(200);

pub(crate) struct Outside {
    name: String,
    program: Arc<Program>,
    lenient: bool,
    /// The quickest run so far, in microseconds: about what starting costs.
    quickest: AtomicU64,
    /// Batches of more cells than this have proved too slow to be worth a try.
    most_cells: AtomicUsize,
}

/// One batch being examined.
struct Batch<'a, P: Rules> {
    solved: Solved<'a, P>,
    text: &'a [u8],
    places: &'a [Range<usize>],
    watch: &'a Watch<'a>,
}

enum Outcome {
    Passed {
        took: Duration,
    },
    Failed(Range<usize>, Symptom),
    /// Time ran out; the cases before this one passed.
    Left(usize),
}

impl Outside {
    pub fn new(name: String, program: Arc<Program>, lenient: bool) -> Self {
        Self {
            name,
            program,
            lenient,
            quickest: AtomicU64::new(u64::MAX),
            most_cells: AtomicUsize::new(usize::MAX),
        }
    }

    fn trial_time(&self) -> Duration {
        let start_up =
            Some(self.quickest.load(Relaxed)).filter(|&micros| micros != u64::MAX).unwrap_or(0);
        (TRIAL_TIME + 4 * Duration::from_micros(start_up)).min(self.program.limits.time)
    }

    fn symptom<P: Rules>(&self, solved: &Solved<P>, run: Run) -> Option<Symptom> {
        let objection = rule_on_run(solved, &run, &self.program, self.lenient).err()?;
        let signal = run.mishap.and_then(|mishap| mishap.signal);
        let (verdict, reason, suspect) = (objection.verdict, objection.reason, objection.case);
        Some(Symptom {
            solver: self.name.clone(),
            verdict,
            signal,
            reason,
            suspect,
            output: run.output,
            took: run.wall,
        })
    }

    /// Runs the program on one file with all the time that it is allowed.
    pub fn try_in_full<P: Rules>(
        &self,
        cases: &[P::Case],
        cancelled: &dyn Fn() -> bool,
    ) -> Result<Option<Symptom>> {
        let run = self.program.run(&write_file::<P>(cases), Timing::Fair, cancelled)?;
        Ok(run.and_then(|run| self.symptom(&Solved::<P>::new(cases), run)))
    }

    fn run<P: Rules>(
        &self,
        batch: &Batch<P>,
        part: Range<usize>,
        timing: Timing,
    ) -> Result<Outcome> {
        let mut input =
            batch.text[batch.places[part.start].start..batch.places[part.end - 1].end].to_vec();
        write_terminator::<P>(&mut input);
        let Some(run) = self.program.run(&input, timing, batch.watch.cancelled)? else {
            return Ok(Outcome::Left(part.start));
        };
        let took = run.wall;
        if run.mishap.is_none() {
            self.quickest.fetch_min(took.as_micros() as u64, Relaxed);
        }
        let solved = Solved::<P>::with_answers(
            &batch.solved.cases[part.clone()],
            &batch.solved.answers[part.clone()],
        );
        Ok(self
            .symptom(&solved, run)
            .map_or(Outcome::Passed { took }, |symptom| Outcome::Failed(part, symptom)))
    }

    fn settle<P: Rules>(&self, batch: &Batch<P>, part: Range<usize>) -> Result<Outcome> {
        if part.len() == 1 {
            return self.run(batch, part, Timing::Fair);
        }
        let (trial, cells) =
            (self.trial_time(), total_cells::<P>(&batch.solved.cases[part.clone()]));
        let mut exceeded = None;
        if cells <= self.most_cells.load(Relaxed) {
            match self.run(batch, part.clone(), Timing::Trial(trial))? {
                Outcome::Failed(
                    _,
                    Symptom {
                        verdict:
                            verdict @ (Verdict::TimeLimit | Verdict::MemoryLimit | Verdict::OutputLimit),
                        ..
                    },
                ) => {
                    exceeded = Some(verdict);
                }
                outcome => return Ok(outcome),
            }
        }
        let (middle, mut total) = (part.start + part.len() / 2, Duration::ZERO);
        for half in [part.start..middle, middle..part.end] {
            // Past the deadline, go on only while the first half leaves the trouble unexplained.
            let explained = exceeded.is_none() || total * 4 >= trial;
            if explained && batch.watch.deadline.is_some_and(|deadline| Instant::now() >= deadline)
            {
                return Ok(Outcome::Left(half.start));
            }
            match self.settle(batch, half)? {
                Outcome::Passed { took } => total += took,
                outcome => return Ok(outcome),
            }
        }
        match exceeded {
            Some(Verdict::TimeLimit) if total * 4 >= trial => {
                self.most_cells.fetch_min(cells - 1, Relaxed);
            }
            // Both halves are quick, so the whole is not merely slow: one case may derail another.
            Some(Verdict::TimeLimit) => return self.run(batch, part, Timing::Alone),
            // The same goes for output far beyond what the answers take.
            Some(Verdict::OutputLimit) if self.program.limits.output > 1000 * cells as u64 => {
                return self.run(batch, part, Timing::Fair);
            }
            _ => {}
        }
        Ok(Outcome::Passed { took: total })
    }
}

impl<P: Rules> Subject<P> for Outside {
    fn names(&self) -> Vec<String> {
        vec![self.name.clone()]
    }

    fn batch_cases(&self) -> usize {
        cases_per_file::<P>()
    }

    fn times_judge_size(&self) -> bool {
        false
    }

    fn examine(
        &self,
        cases: &[P::Case],
        text: &[u8],
        places: &[Range<usize>],
        watch: &Watch,
    ) -> Result<Exam> {
        let batch = Batch { solved: Solved::<P>::new(cases), text, places, watch };
        let (passed, failure) = match self.settle(&batch, 0..cases.len())? {
            Outcome::Passed { .. } => (cases.len(), None),
            Outcome::Left(passed) => (passed, None),
            Outcome::Failed(part, symptom) => (part.start + symptom.suspect, Some((part, symptom))),
        };
        Ok(Exam {
            lengths: batch.solved.answers[..passed].iter().map(P::length).collect(),
            times: Vec::new(),
            failure,
        })
    }

    fn retry(
        &self,
        cases: &[P::Case],
        original: &Symptom,
        hasty: bool,
        cancelled: &dyn Fn() -> bool,
    ) -> Option<Symptom> {
        // Waiting out the whole limit on each candidate would leave time for only a few.
        let needed =
            if original.verdict == Verdict::TimeLimit { Duration::ZERO } else { 3 * original.took };
        let timing = if hasty {
            Timing::Trial((self.trial_time() + needed).min(self.program.limits.time))
        } else {
            Timing::Alone
        };
        let run = self.program.run(&write_file::<P>(cases), timing, cancelled).ok()??;
        self.symptom(&Solved::<P>::new(cases), run).filter(|symptom| symptom.is_like(original))
    }
}
