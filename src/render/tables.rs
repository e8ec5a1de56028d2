//! Puts each kind of report into words and tables.

use std::collections::BTreeMap;

use super::document::{
    Bar, Block, Chart, Illustrate, Table, Text, Tone, duration, grouped, three_digits,
};
use crate::report::{
    Audit, Bench, BenchRow, Body, Evidence, Failure, Fuzz, Judge, JudgedFile, Report, Stress,
    StressedPuzzle, Verdict,
};
use crate::text::counted;

/// Failures of `judge` that get a picture on a page.
const MAX_PICTURES: usize = 20;

macro_rules! row {
    ($($cell:expr),+ $(,)?) => { vec![$(Text::from($cell)),+] };
}

pub(crate) fn describe(report: &Report, illustrate: Illustrate) -> Vec<Block> {
    let mut blocks = match &report.body {
        Body::Stress(body) => stress(body, illustrate),
        Body::Judge(body) => judge(body, illustrate),
        Body::Bench(body) => bench(body),
        Body::Fuzz(body) => fuzz(body),
        Body::Audit(body) => audit(body),
        Body::Shrink(body) => match &body.failure {
            Some(found) => failure(&body.puzzle, found, illustrate),
            None if report.interrupted => Vec::new(),
            None => vec![line(
                format!("The program is right on {}, so there is nothing to shrink.", body.file),
                Tone::Good,
            )],
        },
    };
    if report.interrupted {
        blocks.push(line("Interrupted: this is what was known by then.", Tone::Bad));
    }
    blocks
}

fn line(text: impl Into<String>, tone: Tone) -> Block {
    Block::Line(Text(text.into(), tone))
}

fn table(titles: &[&'static str], rows: impl Iterator<Item = Vec<Text>>) -> Option<Block> {
    let rows: Vec<_> = rows.collect();
    (!rows.is_empty()).then(|| Block::Table(Table { titles: titles.to_vec(), rows }))
}

fn percent(part: u64, whole: u64) -> String {
    format!("{:.0}%", 100.0 * part as f64 / whole.max(1) as f64)
}

fn ratio(slow: f64, fast: f64) -> String {
    if fast > 0.0 { format!("{}x", three_digits(slow / fast)) } else { "-".to_owned() }
}

fn evidence(puzzle: &str, evidence: &Evidence, illustrate: Illustrate) -> Vec<Block> {
    let Evidence { input, expected, actual } = evidence.clone();
    let listings =
        Block::Listings(vec![("input", input), ("expected", expected), ("actual", actual)]);
    [listings].into_iter().chain(illustrate(puzzle, evidence).map(Block::Picture)).collect()
}

fn stress(stress: &Stress, illustrate: Illustrate) -> Vec<Block> {
    let shard = stress
        .shard
        .map_or(String::new(), |shard| format!(", shard {}/{}", shard.index, shard.count));
    let subject = stress.exec.as_ref().map_or(String::new(), |exec| format!(" of {exec}"));
    let mut blocks = vec![Block::Heading(format!("stress{subject}, seed {}{shard}", stress.seed))];
    let reach = |each: &StressedPuzzle| {
        let failed = Text(
            usize::from(each.failure.is_some()).to_string(),
            Tone::good_if(each.failure.is_none()),
        );
        let rate = grouped((each.cases as f64 / each.seconds.max(1e-6)) as u64);
        let largest = if each.most_rows == 0 {
            "-".to_owned()
        } else {
            format!("{}x{}", each.most_rows, each.most_columns)
        };
        row![
            &each.puzzle,
            grouped(each.cases),
            percent(each.solvable, each.cases),
            failed,
            largest,
            grouped(each.longest_answer as u64),
            rate
        ]
    };
    let titles = [
        "puzzle",
        ">cases",
        ">solvable",
        ">disagreements",
        ">largest",
        ">longest answer",
        ">cases/s",
    ];
    blocks.extend(table(&titles, stress.puzzles.iter().map(reach)));
    let times = stress.puzzles.iter().flat_map(|each| {
        each.solvers.iter().map(move |time| {
            let mean = |total: u64, cases: u64| {
                if cases == 0 { "-".to_owned() } else { duration(total as f64 / cases as f64) }
            };
            let (all, full, slowest) = (
                mean(time.total_ns, each.cases),
                mean(time.judge_size_ns, each.judge_size_cases),
                &each.solvers[0],
            );
            let full_ratio = ratio(
                slowest.judge_size_ns as f64,
                if each.judge_size_cases == 0 { 0.0 } else { time.judge_size_ns as f64 },
            );
            row![
                &each.puzzle,
                &time.solver,
                all,
                ratio(slowest.total_ns as f64, time.total_ns as f64),
                full,
                full_ratio
            ]
        })
    });
    blocks.extend(table(
        &["puzzle", "solver", ">per case", ">speed-up", ">at judge size", ">speed-up"],
        times,
    ));
    for each in &stress.puzzles {
        blocks
            .extend(each.failure.iter().flat_map(|found| failure(&each.puzzle, found, illustrate)));
    }
    if stress.puzzles.iter().all(|each| each.failure.is_none()) {
        let cases = stress.puzzles.iter().fold(0, |sum: u64, each| sum.saturating_add(each.cases));
        blocks
            .push(line(format!("No failure in {}.", counted(grouped(cases), "case")), Tone::Good));
    }
    blocks
}

fn failure(puzzle: &str, failure: &Failure, illustrate: Illustrate) -> Vec<Block> {
    let mut blocks = vec![line(
        format!("{} from {} on {puzzle}: {}", failure.verdict, failure.solver, failure.reason),
        Tone::Bad,
    )];
    if failure.verdict != Verdict::CompileError {
        if failure.minimal_cells < failure.original_cells {
            let [before, after] =
                [failure.original_cells, failure.minimal_cells].map(|cells| grouped(cells as u64));
            blocks.push(line(format!("Shrunk from {before} cells to {after}."), Tone::Plain));
        }
        blocks.extend(evidence(puzzle, &failure.evidence, illustrate));
        blocks.extend([
            Block::Command("saved in", failure.folder.clone()),
            Block::Command("replay", failure.replay.clone()),
        ]);
    }
    blocks
}

fn judge(judge: &Judge, illustrate: Illustrate) -> Vec<Block> {
    let mut blocks = vec![Block::Heading(format!(
        "judge of {}",
        judge.exec.as_deref().unwrap_or("the answer files")
    ))];
    let cells = |file: &JudgedFile| {
        let mut cells = row![
            &file.name,
            Text(file.verdict.to_string(), Tone::good_if(file.verdict == Verdict::Accepted))
        ];
        if judge.exec.is_some() {
            cells.push(file.cpu_ms.map_or("-".to_owned(), |ms| format!("{ms:.0} ms")).into());
            cells.push(
                file.memory_kib
                    .map_or("-".to_owned(), |kib| format!("{:.1} MiB", kib as f64 / 1024.0))
                    .into(),
            );
            cells.push(
                if file.answer_file_missing {
                    "no answer file: judged against our solver"
                } else {
                    ""
                }
                .into(),
            );
        }
        cells
    };
    let titles = ["file", "verdict", ">time", ">memory", ""];
    blocks.extend(table(
        &titles[..if judge.exec.is_some() { 5 } else { 2 }],
        judge.files.iter().map(cells),
    ));
    blocks.extend(judge.unpaired.iter().map(|note| line(format!("note: {note}"), Tone::Plain)));

    let (mut tally, mut pictures) = (BTreeMap::new(), 0);
    for file in &judge.files {
        *tally.entry(file.verdict).or_insert(0) += 1;
        if let Some(reason) = &file.reason {
            blocks.push(line(format!("{}: {}: {reason}", file.name, file.verdict), Tone::Bad));
        }
        if let (Some(puzzle), Some(found), true) =
            (&file.puzzle, &file.evidence, pictures < MAX_PICTURES)
        {
            blocks.push(Block::Folded(
                format!("{} in detail", file.name),
                evidence(puzzle, found, illustrate),
            ));
            pictures += 1;
        }
    }
    let counts: Vec<String> =
        tally.iter().map(|(verdict, count)| format!("{count} {verdict}")).collect();
    let all_accepted = tally.keys().all(|&verdict| verdict == Verdict::Accepted);
    blocks.push(line(
        format!(
            "{}: {}",
            counted(judge.files.len(), "file"),
            if counts.is_empty() { "no verdict".to_owned() } else { counts.join(", ") }
        ),
        Tone::good_if(all_accepted),
    ));
    blocks
}

fn bench(bench: &Bench) -> Vec<Block> {
    let mut blocks = vec![Block::Heading(format!("bench, seed {}, {}", bench.seed, bench.simd))];
    let has_baseline = bench.rows.iter().any(|row| row.baseline_ns.is_some());
    let size = |row: &BenchRow| {
        if row.rows == row.columns {
            row.size.to_string()
        } else {
            format!("{}x{}", row.rows, row.columns)
        }
    };
    let titles = [
        "puzzle",
        "family",
        ">size",
        "solver",
        ">median",
        ">spread",
        ">puzzles/s",
        ">vs first",
        ">vs above",
        ">vs baseline",
    ];
    for puzzle in bench.rows.chunk_by(|a, b| a.puzzle == b.puzzle) {
        let workloads = || puzzle.chunk_by(BenchRow::shares_workload);
        let bars = |rows: &[BenchRow]| {
            rows.iter()
                .map(|row| Bar { name: row.solver.clone(), nanoseconds: row.median_ns })
                .collect()
        };
        let groups = workloads()
            .map(|rows| (format!("{} {}", rows[0].family, size(&rows[0])), bars(rows)))
            .collect();
        blocks.push(Block::Chart(Chart {
            title: format!("{}: time per puzzle", puzzle[0].puzzle),
            groups,
        }));
        let rows = workloads().flat_map(|rows| {
            rows.iter().enumerate().map(move |(index, row)| {
                let above = index
                    .checked_sub(1)
                    .map_or(String::new(), |above| ratio(rows[above].median_ns, row.median_ns));
                let (median, spread) =
                    (duration(row.median_ns), format!("{:.0}%", row.spread * 100.0));
                let rate = match 1e9 / row.median_ns {
                    rate if rate < 100.0 => three_digits(rate),
                    rate => grouped(rate as u64),
                };
                let mut cells = row![
                    &row.puzzle,
                    &row.family,
                    size(row),
                    &row.solver,
                    median,
                    spread,
                    rate,
                    ratio(rows[0].median_ns, row.median_ns),
                    above
                ];
                let change = row.baseline_ns.map_or("-".to_owned(), |old| {
                    format!("{:+.0}%", (row.median_ns / old - 1.0) * 100.0)
                });
                cells.extend(has_baseline.then(|| {
                    if row.regressed {
                        Text(format!("{change} regressed"), Tone::Bad)
                    } else {
                        change.into()
                    }
                }));
                cells
            })
        });
        blocks.extend(table(&titles[..titles.len() - usize::from(!has_baseline)], rows));
    }
    blocks.extend(bench.failures.iter().map(|failure| line(failure, Tone::Bad)));
    if has_baseline {
        let regressed = bench.rows.iter().filter(|row| row.regressed).count();
        blocks.push(line(
            format!("{} beyond the noise.", counted(regressed, "regression")),
            Tone::good_if(regressed == 0),
        ));
    }
    blocks
}

fn fuzz(fuzz: &Fuzz) -> Vec<Block> {
    let mut blocks = vec![Block::Heading(format!("fuzz, seed {}", fuzz.seed))];
    let rows = fuzz.puzzles.iter().map(|each| {
        let findings = Text(
            usize::from(each.finding.is_some()).to_string(),
            Tone::good_if(each.finding.is_none()),
        );
        row![
            &each.puzzle,
            grouped(each.inputs),
            percent(each.rejected, each.inputs),
            each.error_kinds.len(),
            findings
        ]
    });
    blocks.extend(table(&["puzzle", ">inputs", ">rejected", ">error kinds", ">findings"], rows));
    for each in &fuzz.puzzles {
        let kinds = table(
            &[">times", "error"],
            each.error_kinds.iter().map(|(kind, &count)| row![grouped(count), kind]),
        );
        blocks.push(Block::Folded(
            format!("error kinds reached in {}", each.puzzle),
            kinds.into_iter().collect(),
        ));
        if let Some(finding) = &each.finding {
            blocks.push(line(
                format!("{}, input {}: {}", each.puzzle, finding.index, finding.reason),
                Tone::Bad,
            ));
            blocks.push(Block::Listings(vec![("input, escaped", finding.input.clone())]));
            blocks.extend([
                Block::Command("saved in", finding.folder.clone()),
                Block::Command("replay", finding.replay.clone()),
            ]);
        }
    }
    blocks.push(line(
        format!(
            "{} in {}.",
            counted(fuzz.findings, "finding"),
            counted(grouped(fuzz.inputs), "input")
        ),
        Tone::good_if(fuzz.findings == 0),
    ));
    blocks
}

fn audit(audit: &Audit) -> Vec<Block> {
    let mut blocks = Vec::new();
    for each in &audit.puzzles {
        blocks.push(Block::Heading(format!(
            "audit of {}: {}, {}",
            each.puzzle,
            counted(each.files, "file"),
            counted(each.cases, "puzzle")
        )));
        let unsolvable = each.cases.saturating_sub(each.solvable);
        let (remark, tone) = match (each.solvable, unsolvable) {
            (0, _) => {
                (" A program that always says there is no solution passes them all.", Tone::Bad)
            }
            (_, 0) => (" Nothing tests the answer for no solution.", Tone::Bad),
            _ => ("", Tone::Plain),
        };
        blocks.push(line(
            format!("Outcomes: {} solvable, {unsolvable} unsolvable.{remark}", each.solvable),
            tone,
        ));
        let survivors = || each.faults.iter().filter(|fault| fault.caught_by.is_none());
        blocks.extend(table(
            &["surviving fault", "a program that"],
            survivors().map(|fault| row![Text(fault.name.clone(), Tone::Bad), &fault.description]),
        ));
        let unreached = || each.limits.iter().filter(|limit| limit.reached < limit.limit);
        blocks.extend(table(
            &["limit never reached", ">reached", ">of"],
            unreached().map(|limit| row![&limit.name, limit.reached, limit.limit]),
        ));
        let caught = each.faults.iter().filter_map(|fault| {
            Some(row![&fault.name, &fault.description, fault.caught_by.as_ref()?])
        });
        blocks.push(Block::Folded(
            "faults caught".to_owned(),
            table(&["fault", "a program that", "first caught by"], caught).into_iter().collect(),
        ));
        let (faults, limits) = (each.faults.len(), each.limits.len());
        let score = format!(
            "Caught {} of {faults} faults, and reached {} of {limits} limits.",
            faults - survivors().count(),
            limits - unreached().count()
        );
        blocks.push(line(score, Tone::good_if(each.remedy.is_none())));
        blocks
            .extend(each.remedy.clone().map(|command| Block::Command("to close the gap", command)));
    }
    blocks
}
