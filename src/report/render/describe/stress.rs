//! A report of `stress` in words and tables.

use super::{failure, line, percent, ratio, row, table};
use crate::report::render::document::{Block, Illustrate, Text, Tone, duration, grouped, share};
use crate::report::{ProblemRecord, SolverTime, Stress, StressedPuzzle};
use crate::text::counted;

/// A pass on fewer cases than this carries a warning.
const FEW_CASES: u64 = 1000;

pub(super) fn describe(
    stress: &Stress,
    problem: Option<&ProblemRecord>,
    is_guessed: bool,
    illustrate: Illustrate,
) -> Vec<Block> {
    let mut blocks = vec![Block::Heading(heading(stress, problem))];
    for each in &stress.puzzles {
        for found in each.failure.iter().chain(&each.other_failures) {
            blocks.extend(failure::describe(&each.puzzle, found, is_guessed, illustrate));
        }
    }
    let has_failure = blocks.len() > 1;
    let questions = stress.puzzles.iter().flat_map(|each| {
        each.questions
            .iter()
            .flat_map(|question| failure::question(&each.puzzle, question, illustrate))
    });
    let questions: Vec<Block> = questions.collect();
    let mut search = tables(stress, problem);
    search.extend(stress.puzzles.iter().flat_map(saved_inputs));
    if !has_failure {
        search.extend(summary_of_search(stress));
    }
    // Beside an input to look at, it matters little how the search went.
    if has_failure || !questions.is_empty() {
        blocks.extend(questions.into_iter().chain([Block::Aside(search)]));
    } else {
        blocks.extend(search);
    }
    blocks
}

fn tables(stress: &Stress, problem: Option<&ProblemRecord>) -> Vec<Block> {
    let mut blocks = Vec::new();
    // Only the seeded cases are counted, so a failure before them would leave a table of zeros.
    let has_counts = stress
        .puzzles
        .iter()
        .any(|each| each.cases > 0 || each.failure.is_none() || each.discarded > 0);
    blocks.extend(match problem {
        _ if !has_counts => None,
        Some(_) => counts_table(stress),
        None => reach_table(stress),
    });
    if let Some(times) = times_table(stress) {
        let legend = "A speed-up is how many times as fast as the problem's first solver.";
        blocks.extend([times, line(legend, Tone::Plain)]);
    }
    blocks
}

fn heading(stress: &Stress, problem: Option<&ProblemRecord>) -> String {
    let mut heading = "stress".to_owned();
    if let Some(exec) = &stress.exec {
        heading += &format!(" of {exec}");
    }
    if let Some(reference) = problem.and_then(|problem| problem.reference.as_ref()) {
        heading += &format!(" against {reference}");
    }
    heading += &format!(", seed {}", stress.seed);
    if let Some(shard) = stress.shard {
        heading += &format!(", shard {}/{}", shard.index, shard.count);
    }
    heading
}

fn failures(each: &StressedPuzzle) -> Text {
    Text(usize::from(each.failure.is_some()).to_string(), Tone::good_if(each.failure.is_none()))
}

fn largest(each: &StressedPuzzle) -> String {
    each.largest.map_or("-".to_owned(), |size| format!("{}x{}", size.rows, size.columns))
}

fn rate(each: &StressedPuzzle) -> String {
    grouped((each.cases as f64 / each.seconds.max(1e-6)) as u64)
}

/// For puzzles with a solver of their own, which knows what each answer means.
fn reach_table(stress: &Stress) -> Option<Block> {
    let cells = |each: &StressedPuzzle| {
        let solvable = percent(each.solvable, each.cases);
        let longest = grouped(each.longest_answer as u64);
        row![
            &each.puzzle,
            grouped(each.cases),
            solvable,
            failures(each),
            largest(each),
            longest,
            rate(each)
        ]
    };
    let titles =
        ["problem", ">cases", ">solvable", ">failures", ">largest", ">longest answer", ">cases/s"];
    table(&titles, stress.puzzles.iter().map(cells))
}

fn counts_table(stress: &Stress) -> Option<Block> {
    let cells = |each: &StressedPuzzle| {
        let checked = grouped(each.cases.saturating_sub(each.unchecked));
        let [unchecked, discarded] = [each.unchecked, each.discarded].map(grouped);
        row![&each.puzzle, checked, unchecked, discarded, failures(each), largest(each), rate(each)]
    };
    let titles =
        ["problem", ">checked", ">unchecked", ">discarded", ">failures", ">largest", ">cases/s"];
    table(&titles, stress.puzzles.iter().map(cells))
}

fn times_table(stress: &Stress) -> Option<Block> {
    let rows = stress
        .puzzles
        .iter()
        .flat_map(|each| each.solvers.iter().map(move |time| time_row(each, time)));
    table(&["problem", "solver", ">per case", ">speed-up", ">per largest case", ">speed-up"], rows)
}

fn time_row(each: &StressedPuzzle, time: &SolverTime) -> Vec<Text> {
    let mean = |total: u64, cases: u64| {
        if cases == 0 { "-".to_owned() } else { duration(total as f64 / cases as f64) }
    };
    let reference = &each.solvers[0];
    let full_size_ns = if each.judge_size_cases == 0 { 0.0 } else { time.judge_size_ns as f64 };
    row![
        &each.puzzle,
        &time.solver,
        mean(time.total_ns, each.cases),
        ratio(reference.total_ns as f64, time.total_ns as f64),
        mean(time.judge_size_ns, each.judge_size_cases),
        ratio(reference.judge_size_ns as f64, full_size_ns)
    ]
}

fn saved_inputs(each: &StressedPuzzle) -> Vec<Block> {
    let mut blocks = Vec::new();
    if each.saved_passed > 0 {
        let verb = if each.saved_passed == 1 { "passes" } else { "pass" };
        let inputs = counted(each.saved_passed, "saved input");
        blocks.push(line(
            format!("{inputs} from earlier failures{} now {verb}.", failure::place(&each.puzzle)),
            Tone::Good,
        ));
    }
    if each.saved_not_run > 0 {
        let inputs = counted(each.saved_not_run, "saved input");
        blocks
            .push(line(format!("warning: the time ran out with {inputs} still to try"), Tone::Bad));
    }
    blocks
}

fn slowest(each: &StressedPuzzle, limit_ms: f64) -> Option<Block> {
    let (ms, run) = each.slowest_ms.zip(each.slowest.as_ref())?;
    let file = match (&run.origin, run.cases) {
        (Some(origin), _) => origin.clone(),
        (None, 1) => format!("case {}", run.index),
        (None, count) => {
            format!("the file of {} that starts with case {}", counted(count, "case"), run.index)
        }
    };
    let up_to = if run.cases > 1 { "up to " } else { "" };
    let size = run.size.as_ref().map(|size| format!(" ({up_to}{size})")).unwrap_or_default();
    let (time, share) = (duration(ms * 1e6), share(ms, limit_ms));
    let text = format!("The slowest was {file}{size}: {time}, or {share} of the time limit.");
    Some(line(text, Tone::Plain))
}

fn summary_of_search(stress: &Stress) -> Vec<Block> {
    let total = |count: fn(&StressedPuzzle) -> u64| {
        stress.puzzles.iter().map(count).fold(0, u64::saturating_add)
    };
    let cases = total(|each| each.cases);
    let unchecked = total(|each| each.unchecked);
    let mut blocks = Vec::new();
    for each in &stress.puzzles {
        if let Some(distinct) = each.distinct {
            let inputs = counted(grouped(distinct), "distinct input");
            blocks.push(line(format!("The generator gave {inputs}."), Tone::Plain));
        }
        if let Some(why) = &each.why_discarded {
            let discarded = counted(grouped(each.discarded), "case");
            blocks.push(line(format!("Discarded {discarded}. For the first, {why}"), Tone::Plain));
        }
    }
    if unchecked > 0 {
        let count = counted(grouped(unchecked), "case");
        let remark = format!(
            "No reference checked the answers to {count}; those could show only crashes, limits and contradictions."
        );
        blocks.push(line(remark, Tone::Plain));
    }
    blocks.extend(stress.puzzles.iter().filter_map(|each| slowest(each, stress.time_limit_ms?)));
    // With no reference, a longer search would check no more answers, so every case counts.
    let searched = if unchecked == cases { cases } else { cases.saturating_sub(unchecked) };
    let checked = searched.saturating_add(total(|each| each.opening_cases));
    if stress.exec.is_some() && checked < FEW_CASES {
        let warning = format!(
            "warning: fewer than {} cases were checked, and a bug can hide from so few; search for longer with --time or --cases",
            grouped(FEW_CASES)
        );
        blocks.push(line(warning, Tone::Bad));
    }
    blocks
}

pub(super) fn pass(stress: &Stress) -> String {
    let cases = stress.puzzles.iter().map(|each| each.cases).fold(0, u64::saturating_add);
    let but =
        match stress.puzzles.iter().map(|each| each.samples_passed).fold(0, u64::saturating_add) {
            0 => String::new(),
            1 => ", but only the answer to 1 sample was checked".to_owned(),
            samples => format!(", but only the answers to {samples} samples were checked"),
        };
    format!("No failure in {}{but}.", counted(grouped(cases), "case"))
}
