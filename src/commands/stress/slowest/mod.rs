//! `stress --slowest`: looks for the valid input on which a program takes the most CPU time.

mod families;
mod stopwatch;

use anyhow::{Result, bail};

use self::families::Families;
use self::stopwatch::Stopwatch;
use super::search::Search;
use crate::findings::saved::FailureFolder;
use crate::jury::{Check, Effort, Evaluation, Finding, Test, timeouts};
use crate::problem::{Case, file, largest_size};
use crate::report::{Evidence, SlowestInput};
use crate::runner::{Candidate, Climb, Objective, shares, smallest_case};
use crate::system::interrupt::{self, StopToken, unless_cancelled};
use crate::system::observer::Stage;
use crate::text::Name;

/// The climb starts with this many inputs of each family, unless they take too much of it.
const STARTS_PER_FAMILY: usize = 20;
const FINAL_RUNS: usize = 3;

/// An input as a judge would send it, with how the program did on it in new processes.
#[derive(Default)]
struct Timed {
    cases: Vec<Case>,
    /// This is the run of median time. It is None if the program failed or was interrupted.
    run: Option<Evaluation>,
    expected: Option<Vec<u8>>,
    is_checked: bool,
    finding: Option<Finding>,
}

pub(super) fn search(search: &mut Search) -> Result<()> {
    let Search { setup, request, subject, budget, .. } = *search;
    let jury = &search.jury.clone();
    let families = Families::new(jury, &search.options)?;
    let stopwatch = Stopwatch::new(subject, jury);
    // This shows what starting costs. If it fails, so will much else.
    if let Some(case) = smallest_case(jury, StopToken::INTERRUPT)? {
        stopwatch.score(&[case])?;
    }
    let stage = Stage::of_search(setup.observer, "slowest", request.cases, budget.left());
    let progress = |tried: u64| stage.show(tried, &format!("{tried} inputs"));
    let affordable =
        request.cases.map_or(usize::MAX, |cases| (cases as f64 * shares::climb::STARTS.0) as usize);
    let starts = families.count()..=affordable.min(families.count() * STARTS_PER_FAMILY);
    let mut climb = Climb::new(&families, jury, stopwatch, request.seed);
    unless_cancelled(climb.run(
        starts,
        request.cases,
        budget.up_to(shares::climb::SEARCH),
        &progress,
    ))?;
    unless_cancelled(climb.compare_finalists(budget.up_to(shares::climb::COMPARISON)))?;
    let (slowest, timed) = match (climb.failure.take(), climb.leaders.first()) {
        (Some((candidate, found)), _) => {
            let (cases, expected) = (found.cases.clone(), found.expected.clone());
            (candidate, Timed { cases, expected, finding: Some(found), ..Timed::default() })
        }
        (None, Some(leader)) => {
            let check = Check::Reference(Some(timeouts::REFERENCE_AS_EXPLANATION));
            (leader.clone(), time(search, stopwatch.judge_file(&leader.cases)?, check)?)
        }
        (None, None) if interrupt::requested() => return Ok(()),
        (None, None) => bail!("no valid input of {} could be made in time", jury.problem.name()),
    };
    let mut generated_ms = None;
    if let Some(start) = climb.best_start.filter(|_| slowest.changes > 0 && timed.run.is_some()) {
        let run = time(search, stopwatch.judge_file(&start.cases)?, Check::EndingAlone)?.run;
        generated_ms = run.as_ref().map(Evaluation::cpu_milliseconds);
    }
    drop(stage);
    search.totals.seconds = budget.spent().as_secs_f64();
    search.totals.cases = climb.tried;
    let input = SlowestInput {
        generated_ms,
        family: families.name_at(slowest.start).to_owned(),
        ..Default::default()
    };
    conclude(search, &slowest, timed, input)
}

/// Times a file in a few new processes, of which the first gets the `check`.
fn time(search: &Search, cases: Vec<Case>, check: Check) -> Result<Timed> {
    let input = file::write(&*search.jury.problem, &cases);
    let evaluate = |check: Check| {
        let test = Test::generated(&input, &cases, check);
        unless_cancelled(search.jury.evaluate(
            search.subject,
            test,
            Effort::Confirm,
            StopToken::INTERRUPT,
        ))
    };
    let mut timed = Timed { cases: cases.clone(), ..Timed::default() };
    let mut runs: Vec<Evaluation> = Vec::new();
    while (runs.is_empty() || runs.len() < FINAL_RUNS && !search.budget.is_spent())
        && let Some(run) = evaluate(if runs.is_empty() { check } else { Check::EndingAlone })?
    {
        timed.is_checked |= run.is_pass();
        timed.expected =
            timed.expected.or(run.expected.answers().map(|answers| answers.text.clone()));
        timed.finding = run.outcome.finding().cloned().or(timed.finding);
        if run.ending.is_some() || timed.finding.as_ref().is_some_and(|found| !found.may_be_right())
        {
            return Ok(timed);
        }
        runs.push(run);
    }
    runs.sort_by_key(|run| run.cpu);
    let middle = runs.len().saturating_sub(1) / 2;
    Ok(Timed { run: runs.into_iter().nth(middle), ..timed })
}

/// Saves the slowest input, and takes its finding if it has one.
fn conclude(
    search: &mut Search,
    slowest: &Candidate,
    timed: Timed,
    report: SlowestInput,
) -> Result<()> {
    let Search { setup, request, .. } = *search;
    let problem = &*search.jury.problem;
    let size = Some(largest_size(&timed.cases))
        .filter(|size| problem.largest().is_some() && size.area() > 0);
    let totals = &mut search.totals;
    (totals.most_rows, totals.most_columns) = size.map_or((0, 0), |size| (size.rows, size.cols));
    totals.largest = size.map(Into::into);
    if timed.finding.as_ref().is_none_or(|found| found.verdict().is_limit() || found.may_be_right())
    {
        let text = file::write(problem, &timed.cases);
        let name = format!("slowest-{}-{}", problem.name(), request.seed);
        let mut folder = FailureFolder::create(&request.shrinking.failures, &name);
        folder.save("slowest.in", &text);
        timed.expected.as_ref().inspect(|expected| folder.save("slowest.ans", expected));
        let folder = folder.finish(setup.observer);
        let replay = folder.as_ref().zip(request.exec.as_ref()).map(|(folder, exec)| {
            setup.replay_on_file("bench", problem, &folder.join("slowest.in"), exec)
        });
        totals.slowest_ms = timed.run.as_ref().map(Evaluation::cpu_milliseconds);
        totals.slowest_input = Some(SlowestInput {
            cpu_ms: totals.slowest_ms,
            memory_kib: timed.run.map(|run| run.memory >> 10),
            memory_limit_kib: search
                .subject
                .program()
                .map_or(0, |program| program.limits.memory >> 10),
            cases: timed.cases.len(),
            size: size.map(|size| size.to_string()),
            mutations: slowest.changes,
            checked: timed.is_checked,
            input: Evidence::new(&text, &[], &[]).input,
            folder: folder.as_ref().map(Name::spelled).unwrap_or_default(),
            replay: replay.unwrap_or_default(),
            ..report
        });
    }
    let tried = totals.cases;
    timed.finding.map_or(Ok(()), |finding| search.take(finding, tried))
}
