//! A report of `bench` in words and tables.

use super::{line, ratio, row, table};
use crate::report::render::document::{
    Bar, Block, Chart, Text, Tone, duration, grouped, three_digits,
};
use crate::report::{Bench, BenchRow};
use crate::text::counted;

pub(super) fn describe(bench: &Bench) -> Vec<Block> {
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
