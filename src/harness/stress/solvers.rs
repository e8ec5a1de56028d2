//! Cross-checks and times solvers in this process.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use anyhow::Result;

use super::subject::{Exam, Pulse, Subject, Symptom, Watch};
use crate::harness::campaign::judge_size;
use crate::harness::lineup::Entrant;
use crate::harness::ruling::Solved;
use crate::puzzle::reader::write_file;
use crate::puzzle::{Found, Rules};
use crate::report::{SolverTime, Verdict};
use crate::system::panics::catch;
use crate::text::{Input, Tokens};

/// Few enough to stay in cache, and enough to time.
const BATCH_CASES: usize = 256;

/// The reference first.
pub(crate) struct Solvers<P>(pub Vec<Entrant<P>>);

/// Reads each case back from its text, which must give the very same case.
fn read_back<'a, P: Rules>(
    cases: impl Iterator<Item = (&'a P::Case, &'a [u8])>,
) -> Result<(), Symptom> {
    let mut parsed = P::blank();
    for (index, (case, text)) in cases.enumerate() {
        let reason = match catch(|| P::read_case(&mut Input::from_text(text), &mut parsed)) {
            Ok(Ok(Found::Case)) if parsed == *case => continue,
            Ok(Ok(_)) => "the case reads back as another".to_owned(),
            Ok(Err(error)) => format!("the case does not read back: {}", error.message()),
            Err(panic) => panic,
        };
        return Err(Symptom::new(
            "writer and parser",
            Verdict::JudgeError,
            reason,
            index,
            Vec::new(),
        ));
    }
    Ok(())
}

impl<P: Rules> Solvers<P> {
    /// Gives the reference's answers and each solver's time. The first `full_size` cases are
    /// timed apart.
    fn cross_check(
        &self,
        cases: &[P::Case],
        full_size: usize,
        pulse: &Pulse,
    ) -> Result<(Vec<P::Answer>, Vec<SolverTime>), Symptom> {
        let (mut best, mut times) = (Vec::new(), Vec::new());
        for (number, entrant) in self.0.iter().enumerate() {
            let mut answers = Vec::with_capacity(cases.len());
            pulse.solver.store(number + 1, Relaxed);
            // A new solver for each batch, so that a leak shows the same on any thread.
            let timed = catch(|| {
                let mut solver = (entrant.make)();
                [&cases[..full_size], &cases[full_size..]].map(|group| {
                    let started = Instant::now();
                    for case in group {
                        pulse.case.store(answers.len(), Relaxed);
                        answers.push(solver.solve(case));
                    }
                    started.elapsed().as_nanos() as u64
                })
            });
            pulse.solver.store(0, Relaxed);
            let solved = &cases[..answers.len()];
            if number == 0 {
                self.check(entrant, solved, &answers, &answers)?;
            } else if answers != best[..answers.len()] {
                self.check(entrant, solved, &answers, &best[..answers.len()])?;
            }
            let [judge_size_ns, other_ns] = timed.map_err(|panic| {
                Symptom::new(
                    &entrant.name,
                    Verdict::RuntimeError,
                    panic,
                    answers.len(),
                    Solved::<P>::with_answers(solved, &answers).expected(),
                )
            })?;
            times.push(SolverTime {
                solver: entrant.name.clone(),
                total_ns: judge_size_ns + other_ns,
                judge_size_ns,
            });
            if number == 0 {
                best = answers;
            }
        }
        Ok((best, times))
    }

    /// Sends `answers` through the writer and the checker, each as a file of its own.
    fn check(
        &self,
        entrant: &Entrant<P>,
        cases: &[P::Case],
        answers: &[P::Answer],
        best: &[P::Answer],
    ) -> Result<(), Symptom> {
        let mut text = Vec::new();
        for (index, case) in cases.iter().enumerate() {
            text.clear();
            P::write_answer(case, &answers[index], &mut text);
            let mut tokens = Tokens::exact(&text);
            let checked = P::read_answer(case, None, &mut tokens)
                .and_then(|claimed| P::check(case, &claimed, &best[index]));
            let (solver, verdict, reason) = match checked {
                Err(flaw) if flaw.refutes_best => {
                    (&self.0[0].name, Verdict::JudgeError, flaw.reason)
                }
                Err(flaw) => (&entrant.name, Verdict::WrongAnswer, flaw.reason),
                Ok(()) if entrant.built_in && answers[index] != best[index] => (
                    &entrant.name,
                    Verdict::WrongAnswer,
                    "the answer is right, but not the one that the reference prefers".to_owned(),
                ),
                Ok(()) => continue,
            };
            return Err(Symptom::new(
                solver,
                verdict,
                reason,
                index,
                Solved::<P>::with_answers(&cases[..=index], answers).expected(),
            ));
        }
        Ok(())
    }
}

impl<P: Rules> Subject<P> for Solvers<P> {
    fn names(&self) -> Vec<String> {
        self.0.iter().map(|entrant| entrant.name.clone()).collect()
    }

    fn batch_cases(&self) -> usize {
        BATCH_CASES
    }

    fn times_judge_size(&self) -> bool {
        true
    }

    fn examine(
        &self,
        cases: &[P::Case],
        text: &[u8],
        places: &[Range<usize>],
        watch: &Watch,
    ) -> Result<Exam> {
        // Fast paths look ahead, so a case has the next ones after it wherever a file could.
        let from = |place: &Range<usize>| {
            &text[place.start..if P::TERMINATOR.is_some() { text.len() } else { place.end }]
        };
        if let Err(symptom) = read_back::<P>(cases.iter().zip(places.iter().map(from))) {
            return Ok(Exam {
                failure: Some((
                    symptom.suspect..symptom.suspect + 1,
                    Symptom { suspect: 0, ..symptom },
                )),
                ..Exam::default()
            });
        }
        let full_size = cases.iter().take_while(|case| P::size(case) == judge_size::<P>()).count();
        Ok(match self.cross_check(cases, full_size, watch.pulse) {
            Ok((answers, times)) => {
                Exam { lengths: answers.iter().map(P::length).collect(), times, failure: None }
            }
            Err(symptom) => {
                Exam { failure: Some((0..symptom.suspect + 1, symptom)), ..Exam::default() }
            }
        })
    }

    fn retry(
        &self,
        cases: &[P::Case],
        original: &Symptom,
        _: bool,
        _: &dyn Fn() -> bool,
    ) -> Option<Symptom> {
        let texts: Vec<Vec<u8>> = cases.iter().map(|case| write_file::<P>([case])).collect();
        let outcome = read_back::<P>(cases.iter().zip(texts.iter().map(Vec::as_slice)));
        outcome
            .and_then(|()| self.cross_check(cases, 0, &Pulse::default()))
            .err()
            .filter(|symptom| symptom.is_like(original))
    }
}
