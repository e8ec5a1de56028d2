//! From the timings of every workload to a report's rows, ranking and growth.

use super::ranking::{History, rank};
use super::timings::{Measured, Timings, Title};
use super::{Request, growth};
use crate::report::{Bench, BenchRow, Growth, Question, Rank, YARDSTICK};

/// One workload's results.
pub(super) struct Measurement {
    pub title: Title,
    pub measured: Measured,
}

impl Measurement {
    fn timings_of(&self, other: &Timings) -> Option<&Timings> {
        self.measured.timings.iter().find(|timings| timings.is_by_same(other))
    }

    pub fn rows(&self, request: &Request) -> Vec<BenchRow> {
        let timings = &self.measured.timings;
        let mut rows: Vec<BenchRow> = timings.iter().map(|each| each.row(&self.title)).collect();
        rows.iter_mut().for_each(|row| request.compare(row));
        let ranked: Vec<usize> =
            (0..timings.len()).filter(|&index| is_ranked(request, &timings[index])).collect();
        let records: Vec<History> = ranked.iter().map(|&index| vec![&timings[index]]).collect();
        for (index, standing) in rank(&records) {
            rows[ranked[index]].standing = Some(standing);
        }
        rows
    }
}

impl Timings {
    fn is_by_same(&self, other: &Self) -> bool {
        self.solver == other.solver && self.is_program == other.is_program
    }
}

/// A whole process cannot be compared with a solver that is handed a parsed case. Our own `solve`
/// is ranked only beside a program that has no other rival.
fn is_ranked(request: &Request, timings: &Timings) -> bool {
    match request.execs.len() {
        0 => true,
        1 => timings.is_program,
        _ => timings.is_program && timings.solver != YARDSTICK,
    }
}

/// The first timings of each solver or program.
fn distinct_solvers<'a>(measurements: &[&'a Measurement]) -> Vec<&'a Timings> {
    let mut firsts: Vec<&Timings> = Vec::new();
    for timings in measurements.iter().flat_map(|measurement| &measurement.measured.timings) {
        if !firsts.iter().any(|first| first.is_by_same(timings)) {
            firsts.push(timings);
        }
    }
    firsts
}

/// The heats that have each value of a key, in the order of their first.
fn grouped<'a>(
    measurements: &[&'a Measurement],
    key: fn(&Title) -> &str,
) -> Vec<Vec<&'a Measurement>> {
    let mut groups: Vec<Vec<&Measurement>> = Vec::new();
    for &measurement in measurements {
        match groups.iter_mut().find(|group| key(&group[0].title) == key(&measurement.title)) {
            Some(group) => group.push(measurement),
            None => groups.push(vec![measurement]),
        }
    }
    groups
}

pub(super) fn summarise(measurements: &[Measurement], request: &Request, report: &mut Bench) {
    let measurements: Vec<&Measurement> = measurements.iter().collect();
    for puzzle in grouped(&measurements, |title| &title.puzzle) {
        for measurement in &puzzle {
            report.rows.extend(measurement.rows(request));
            for question in &measurement.measured.questions {
                let is_alike = |other: &Question| {
                    other.solver == question.solver && other.guess == question.guess
                };
                if !report.questions.iter().any(is_alike) {
                    report.questions.push(question.clone());
                }
            }
            for failed in &measurement.measured.disqualified {
                let failure =
                    format!("{} on {}: {}", failed.solver, measurement.title, failed.rejection);
                report.failures.push(failure);
            }
        }
        report.ranking.extend(ranking(&puzzle, request));
        for family in grouped(&puzzle, |title| &title.family) {
            report.growth.extend(growth_in(&family));
        }
    }
}

/// Ranks those that never failed, on the workloads that all of them did.
fn ranking(measurements: &[&Measurement], request: &Request) -> Vec<Rank> {
    let has_failed = |timings: &Timings| {
        let mut failures =
            measurements.iter().flat_map(|measurement| &measurement.measured.disqualified);
        failures.any(|failed| failed.solver == timings.solver)
    };
    let mut ranked = distinct_solvers(measurements);
    ranked.retain(|timings| is_ranked(request, timings) && !has_failed(timings));
    let has_all = |measurement: &&&Measurement| {
        ranked.iter().all(|each| measurement.timings_of(each).is_some())
    };
    let common: Vec<&&Measurement> = measurements.iter().filter(has_all).collect();
    if common.is_empty() {
        return Vec::new();
    }
    let record = |each: &&Timings| {
        common.iter().filter_map(|measurement| measurement.timings_of(each)).collect()
    };
    let records: Vec<History> = ranked.iter().map(record).collect();
    let named = |(index, standing): (usize, _)| Rank {
        puzzle: measurements[0].title.puzzle.clone(),
        solver: ranked[index].solver.clone(),
        standing,
    };
    rank(&records).into_iter().map(named).collect()
}

/// `measurements` are one family's.
fn growth_in(measurements: &[&Measurement]) -> Vec<Growth> {
    if measurements.len() < Growth::MIN_SIZES {
        return Vec::new();
    }
    let Title { puzzle, family, .. } = &measurements[0].title;
    let of_solver = |own: &Timings| {
        let point = |measurement: &&Measurement| {
            growth::point(measurement.title.size.area(), measurement.timings_of(own)?)
        };
        let points: Vec<_> = measurements.iter().filter_map(point).collect();
        Some(Growth {
            puzzle: puzzle.clone(),
            family: family.clone(),
            solver: own.solver.clone(),
            exponent: growth::exponent(&points)?,
            points,
        })
    };
    distinct_solvers(measurements).into_iter().filter_map(of_solver).collect()
}
