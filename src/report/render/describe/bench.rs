//! A report of `bench` in words and tables.

use std::collections::HashSet;

use super::{aside, line, ratio, row, table};
use crate::report::render::document::{
    Bar, Block, Chart, Curve, Plot, Table, Text, Tone, duration, grouped, memory, three_digits,
};
use crate::report::{Bench, BenchRow, Growth, Rank, Standing, YARDSTICK};
use crate::text::counted;

/// A longer list is cut short.
const MAX_LISTED: usize = 5;
const SPREAD: &str = "A time is the median of all rounds, and its spread says how much the middle half of them differ.";
const SPEED_UPS: &str = "The total speed-up compares a solver with the first of its family, and the step speed-up with the row above.";

pub(super) fn describe(bench: &Bench) -> Vec<Block> {
    let mut blocks = vec![Block::Heading(format!("bench, seed {}, {}", bench.seed, bench.simd))];
    for rows in bench.rows.chunk_by(|a, b| a.puzzle == b.puzzle) {
        blocks.extend(of_puzzle(bench, rows));
    }
    blocks.extend(bench.failures.iter().map(|failure| line(failure, Tone::Bad)));
    if !bench.skipped.is_empty() {
        let lead = format!("warning: left out {}", counted(bench.skipped.len(), "workload"));
        blocks.push(listed(&lead, &bench.skipped));
    }
    blocks.extend(against_baseline(bench));
    blocks
}

fn of_puzzle(bench: &Bench, rows: &[BenchRow]) -> Vec<Block> {
    let puzzle = &rows[0].puzzle;
    let (programs, solvers): (Vec<&BenchRow>, Vec<&BenchRow>) =
        rows.iter().partition(|row| row.is_program);
    let is_shown = |row: &BenchRow| {
        let is_ours = !row.is_program || row.solver == YARDSTICK && row.standing.is_none();
        !is_ours || programs.is_empty() || bench.names_solvers || row.regressed
    };
    let ranking: Vec<&Rank> = bench.ranking.iter().filter(|rank| rank.puzzle == *puzzle).collect();
    let shown: Vec<&BenchRow> = programs.iter().copied().filter(|row| is_shown(row)).collect();

    let mut blocks = Vec::new();
    let legend = line(format!("{SPREAD}\n{SPEED_UPS}"), Tone::Plain);
    let all_figures = solver_table(&solvers)
        .map(|table| Block::Folded("all figures".to_owned(), vec![table, legend]));
    let of_solvers = [chart(&solvers), side_by_side(&solvers), all_figures].into_iter().flatten();
    if solvers.iter().any(|row| is_shown(row)) {
        blocks.extend(of_solvers);
    } else if !solvers.is_empty() {
        blocks.push(Block::Folded("the built-in solvers".to_owned(), of_solvers.collect()));
    }
    let legend = (!shown.is_empty()).then(|| aside(SPREAD));
    blocks.extend([chart(&shown), program_table(&shown), legend].into_iter().flatten());
    let has_shown_rows = |growth: &&Growth| {
        growth.puzzle == *puzzle
            && rows.iter().any(|row| row.solver == growth.solver && is_shown(row))
    };
    blocks.extend(growth(&bench.growth.iter().filter(has_shown_rows).collect::<Vec<_>>()));
    if ranking.len() > 1 {
        let table = ranking_table(&ranking, rows).into_iter().collect();
        if programs.is_empty() { blocks.push(Block::Aside(table)) } else { blocks.extend(table) }
    }
    blocks.extend(remarks(&shown, &bench.growth));
    blocks
}

fn workloads<'a>(rows: &'a [&'a BenchRow]) -> impl Iterator<Item = &'a [&'a BenchRow]> {
    rows.chunk_by(|a, b| a.shares_workload(b))
}

fn chart(rows: &[&BenchRow]) -> Option<Block> {
    let bar = |row: &&BenchRow| Bar { name: row.solver.clone(), nanoseconds: row.median_ns };
    let group = |rows: &[&BenchRow]| {
        (format!("{} {}", rows[0].family, rows[0].shown_size()), rows.iter().map(bar).collect())
    };
    let title = format!("{}: time per case", rows.first()?.puzzle);
    Some(Block::Chart(Chart { title, groups: workloads(rows).map(group).collect() }))
}

fn cpu(row: &BenchRow) -> String {
    row.cpu_ns.map_or("-".to_owned(), duration)
}

fn spread(row: &BenchRow) -> String {
    if row.rounds == 1 { "-".to_owned() } else { format!("{:.0}%", row.spread * 100.0) }
}

fn change(row: &BenchRow) -> Text {
    let percent = |old: f64| format!("{:+.0}%", (row.median_ns / old - 1.0) * 100.0);
    let change = row.baseline_ns.map_or("-".to_owned(), percent);
    if row.regressed { Text(format!("{change} regressed"), Tone::Bad) } else { change.into() }
}

/// Adds the column `change since baseline` if any of `rows` has one.
fn table_of(titles: &[&str], rows: &[&BenchRow], cells: Vec<Vec<Text>>) -> Option<Block> {
    let mut table = Table { minor: &["CPU", "spread", "memory"], ..Table::new(titles, cells) };
    if rows.iter().any(|row| row.baseline_ns.is_some()) {
        table.titles.push(">change since baseline".to_owned());
        table.rows.iter_mut().zip(rows).for_each(|(cells, row)| cells.push(change(row)));
    }
    (!rows.is_empty()).then_some(Block::Table(table))
}

fn solver_names<'a>(rows: &[&'a BenchRow]) -> Vec<&'a str> {
    let mut seen = HashSet::new();
    rows.iter().map(|row| row.solver.as_str()).filter(|name| seen.insert(*name)).collect()
}

/// A row for each workload of one puzzle, and a column of times for each solver.
fn side_by_side(rows: &[&BenchRow]) -> Option<Block> {
    let names = solver_names(rows);
    let cells = |rows: &[&BenchRow]| {
        let of = |name: &str| rows.iter().find(|row| row.solver == name);
        let time = |name: &&str| match of(name) {
            None => Text::from("-"),
            Some(row) if row.baseline_ns.is_none() => duration(row.median_ns).into(),
            Some(row) => {
                Text(format!("{} ({})", duration(row.median_ns), change(row).0), change(row).1)
            }
        };
        let ends = of(names[0]).zip(of(names[names.len() - 1])).filter(|_| names.len() > 1);
        let speed_up = ends.map(|(first, last)| ratio(first.median_ns, last.median_ns));
        let mut cells = row![&rows[0].family, rows[0].shown_size()];
        cells.extend(names.iter().map(time).chain([speed_up.unwrap_or_default().into()]));
        cells
    };
    let mut table =
        Table::new(&[&rows.first()?.puzzle, ">size"], workloads(rows).map(cells).collect());
    table.titles.extend(names.iter().chain(&["speed-up"]).map(|name| format!(">{name}")));
    Some(Block::Table(Table { minor: &["speed-up"], ..table }))
}

/// A sentence for each puzzle on which there was a contest.
pub(super) fn winners(bench: &Bench) -> Vec<String> {
    let sentence = |rows: &[BenchRow]| {
        let ranking: Vec<&Rank> =
            bench.ranking.iter().filter(|rank| rank.puzzle == rows[0].puzzle).collect();
        let has_several = bench.rows.iter().any(|row| row.puzzle != rows[0].puzzle);
        let place = if has_several { format!("{}: ", rows[0].puzzle) } else { String::new() };
        (ranking.len() > 1).then(|| place + &winner(&ranking))
    };
    bench.rows.chunk_by(|a, b| a.puzzle == b.puzzle).filter_map(sentence).collect()
}

fn solver_table(rows: &[&BenchRow]) -> Option<Block> {
    let mut cells = Vec::new();
    for rows in workloads(rows) {
        for (index, row) in rows.iter().enumerate() {
            let speed_up = |other: &BenchRow| ratio(other.median_ns, row.median_ns);
            let above = index.checked_sub(1).map(|above| speed_up(rows[above]));
            let rate = match 1e9 / row.median_ns {
                rate if rate < 100.0 => three_digits(rate),
                rate => grouped(rate as u64),
            };
            cells.push(row![
                &row.puzzle,
                &row.family,
                row.shown_size(),
                &row.solver,
                duration(row.median_ns),
                cpu(row),
                spread(row),
                rate,
                speed_up(rows[0]),
                above.unwrap_or_default()
            ]);
        }
    }
    #[rustfmt::skip]
    let titles = [
        "problem", "family", ">size", "solver", ">per case", ">CPU", ">spread", ">cases/s", ">total speed-up", ">step speed-up",
    ];
    table_of(&titles, rows, cells)
}

fn interval(standing: Standing) -> String {
    match standing.low.zip(standing.high) {
        Some((low, high)) => format!("{} to {}", three_digits(low), three_digits(high)),
        None => "measured once".to_owned(),
    }
}

fn program_table(rows: &[&BenchRow]) -> Option<Block> {
    let mut cells = Vec::new();
    for rows in workloads(rows) {
        let standings = || rows.iter().filter_map(|row| row.standing);
        let has_winner = standings().filter(|standing| standing.place == 1).count() == 1;
        for row in rows {
            let result = match row.standing.filter(|_| standings().count() > 1) {
                None => Text::from(""),
                Some(Standing { place: 1, .. }) if has_winner => {
                    Text("fastest".to_owned(), Tone::Good)
                }
                Some(Standing { place: 1, .. }) => "cannot tell".into(),
                Some(standing) => {
                    format!("{}x ({})", three_digits(standing.ratio), interval(standing)).into()
                }
            };
            let memory = row.memory_kib.map(memory).unwrap_or_default();
            let median = duration(row.median_ns);
            cells.push(row![
                &row.family,
                row.shown_size(),
                &row.solver,
                median,
                cpu(row),
                spread(row),
                memory,
                result
            ]);
        }
    }
    let titles = [
        "workload",
        ">size",
        "program",
        ">per case",
        ">CPU",
        ">spread",
        ">memory",
        "relative time (95%)",
    ];
    table_of(&titles, rows, cells)
}

fn ranking_table(ranking: &[&Rank], rows: &[BenchRow]) -> Option<Block> {
    let cells = |(index, rank): (usize, &&Rank)| {
        let own = rows.iter().filter(|row| row.solver == rank.solver);
        let peak = own.filter_map(|row| row.memory_kib).max().map_or("-".to_owned(), memory);
        let interval = if index == 0 { String::new() } else { interval(rank.standing) };
        let ratio = format!("{}x", three_digits(rank.standing.ratio));
        row![rank.standing.place, &rank.solver, ratio, interval, peak]
    };
    let titles = [">place", "over all workloads", ">relative time", "95% interval", ">most memory"];
    table(&titles, ranking.iter().enumerate().map(cells))
}

/// `ranking` has at least two.
fn winner(ranking: &[&Rank]) -> String {
    let firsts = ranking.iter().filter(|rank| rank.standing.place == 1);
    let firsts: Vec<&str> = firsts.map(|rank| rank.solver.as_str()).collect();
    let second = ranking[1];
    match firsts[..] {
        [only] => format!(
            "{only} is the fastest: {} takes {} times as long.",
            second.solver,
            three_digits(second.standing.ratio)
        ),
        _ => format!(
            "It is a tie: this run cannot tell {} apart. A longer --time narrows the interval.",
            firsts.join(" and ")
        ),
    }
}

fn growth(growth: &[&Growth]) -> Vec<Block> {
    let cells = |each: &&Growth| {
        let cells = || each.points.iter().map(|point| point.cells as u64);
        let [least, most] = [cells().min(), cells().max()].map(|cells| grouped(cells.unwrap_or(0)));
        let power = format!("cells^{:.2}", each.exponent);
        row![&each.family, &each.solver, power, format!("{least} to {most}")]
    };
    let titles = ["family", "program or solver", "time grows as", ">cells measured"];
    let mut blocks: Vec<Block> = table(&titles, growth.iter().map(cells)).into_iter().collect();
    for family in growth.chunk_by(|a, b| a.family == b.family) {
        let curve = |each: &&Growth| Curve {
            name: format!("{}: cells^{:.2}", each.solver, each.exponent),
            points: each.points.clone(),
        };
        let title = format!("{}: time per case, without start-up", family[0].family);
        blocks.push(Block::Plot(Plot { title, curves: family.iter().map(curve).collect() }));
    }
    blocks
}

/// Whether starting takes so much of the time of the program in `row` that its figures say little.
fn is_mostly_start_up(row: &BenchRow, rows: &[&BenchRow], growth: &[Growth]) -> bool {
    let own = || rows.iter().filter(|other| other.solver == row.solver);
    let sizes = own().filter(|other| other.family == row.family).count();
    let has_growth = growth.iter().any(|each| each.solver == row.solver);
    let lacks_growth = sizes >= Growth::MIN_SIZES && !has_growth;
    lacks_growth || own().all(|row| row.start_up_ns > Some(row.median_ns * 0.8))
}

/// What makes the programs' figures mean less than they seem to.
fn remarks(rows: &[&BenchRow], growth: &[Growth]) -> Vec<Block> {
    let mut blocks = Vec::new();
    let unchecked = workloads(rows).filter(|rows| rows[0].unchecked).count();
    if unchecked > 0 {
        let text = format!(
            "No right answer is known for {}, so there the programs were only checked against each other.",
            counted(unchecked, "workload")
        );
        blocks.push(line(text, Tone::Plain));
    }
    let mut names: Vec<&str> = Vec::new();
    for row in rows.iter().filter(|row| row.solver != YARDSTICK) {
        if !names.contains(&row.solver.as_str()) && is_mostly_start_up(row, rows, growth) {
            names.push(&row.solver);
        }
    }
    if !names.is_empty() {
        let text = format!(
            "Most of the time of {} goes on starting, which hides how the time grows. Try larger inputs.",
            names.join(" and ")
        );
        blocks.push(line(text, Tone::Plain));
    }
    blocks
}

fn listed(lead: &str, items: &[String]) -> Block {
    let mut text = format!("{lead}:");
    text.extend(items.iter().take(MAX_LISTED).map(|item| format!("\n{item}")));
    if items.len() > MAX_LISTED {
        text += &format!("\nand {} more", items.len() - MAX_LISTED);
    }
    line(text, Tone::Bad)
}

fn against_baseline(bench: &Bench) -> Vec<Block> {
    let mut blocks = Vec::new();
    if bench.left_out > 0 {
        let rows = counted(bench.left_out, "row");
        blocks.push(line(format!("The options leave out {rows} of the baseline."), Tone::Plain));
    }
    let regressed = bench.rows.iter().filter(|row| row.regressed).count();
    let is_complete = bench.not_repeated.is_empty();
    if regressed > 0 || is_complete && bench.rows.iter().any(|row| row.baseline_ns.is_some()) {
        let bound = bench
            .threshold
            .map_or("the noise".to_owned(), |share| format!("{}%", (share * 1e4).round() / 1e2));
        let text = format!("{} beyond {bound}.", counted(regressed, "regression"));
        blocks.push(line(text, Tone::good_if(regressed == 0)));
    }
    if !is_complete {
        let advice = if bench.execs.is_empty() { "; name a program with --exec" } else { "" };
        let rows = counted(bench.not_repeated.len(), "row");
        let lead = format!("error: {rows} of the baseline could not be measured again{advice}");
        blocks.push(listed(&lead, &bench.not_repeated));
    }
    blocks
}
