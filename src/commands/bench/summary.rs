//! From the timings of every workload to a report's rows, ranking and growth.

use super::ranking::{Record, rank};
use super::timings::{Measured, Timings, Title};
use super::{Request, growth};
use crate::report::{Bench, BenchRow, Growth, Rank, YARDSTICK};

/// One workload's results.
pub(super) struct Heat {
    pub title: Title,
    pub measured: Measured,
}

impl Heat {
    fn timings_of(&self, other: &Timings) -> Option<&Timings> {
        self.measured.timings.iter().find(|timings| timings.is_by_same(other))
    }

    pub fn rows(&self, request: &Request) -> Vec<BenchRow> {
        let timings = &self.measured.timings;
        let mut rows: Vec<BenchRow> = timings.iter().map(|each| each.row(&self.title)).collect();
        rows.iter_mut().for_each(|row| request.compare(row));
        let ranked: Vec<usize> =
            (0..timings.len()).filter(|&index| is_ranked(request, &timings[index])).collect();
        let records: Vec<Record> = ranked.iter().map(|&index| vec![&timings[index]]).collect();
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

/// The first timings of each contender.
fn contenders<'a>(heats: &[&'a Heat]) -> Vec<&'a Timings> {
    let mut firsts: Vec<&Timings> = Vec::new();
    for timings in heats.iter().flat_map(|heat| &heat.measured.timings) {
        if !firsts.iter().any(|first| first.is_by_same(timings)) {
            firsts.push(timings);
        }
    }
    firsts
}

/// The heats that have each value of a key, in the order of their first.
fn grouped<'a>(heats: &[&'a Heat], key: fn(&Title) -> &str) -> Vec<Vec<&'a Heat>> {
    let mut groups: Vec<Vec<&Heat>> = Vec::new();
    for &heat in heats {
        match groups.iter_mut().find(|group| key(&group[0].title) == key(&heat.title)) {
            Some(group) => group.push(heat),
            None => groups.push(vec![heat]),
        }
    }
    groups
}

pub(super) fn summarise(heats: &[Heat], request: &Request, report: &mut Bench) {
    let heats: Vec<&Heat> = heats.iter().collect();
    for puzzle in grouped(&heats, |title| &title.puzzle) {
        for heat in &puzzle {
            report.rows.extend(heat.rows(request));
            for failed in &heat.measured.disqualified {
                let failure = format!("{} on {}: {}", failed.solver, heat.title, failed.rejection);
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
fn ranking(heats: &[&Heat], request: &Request) -> Vec<Rank> {
    let has_failed = |timings: &Timings| {
        let mut failures = heats.iter().flat_map(|heat| &heat.measured.disqualified);
        failures.any(|failed| failed.solver == timings.solver)
    };
    let mut entrants = contenders(heats);
    entrants.retain(|timings| is_ranked(request, timings) && !has_failed(timings));
    let has_all = |heat: &&&Heat| entrants.iter().all(|each| heat.timings_of(each).is_some());
    let common: Vec<&&Heat> = heats.iter().filter(has_all).collect();
    if common.is_empty() {
        return Vec::new();
    }
    let record = |each: &&Timings| common.iter().filter_map(|heat| heat.timings_of(each)).collect();
    let records: Vec<Record> = entrants.iter().map(record).collect();
    let named = |(index, standing): (usize, _)| Rank {
        puzzle: heats[0].title.puzzle.clone(),
        solver: entrants[index].solver.clone(),
        standing,
    };
    rank(&records).into_iter().map(named).collect()
}

/// `heats` are one family's.
fn growth_in(heats: &[&Heat]) -> Vec<Growth> {
    if heats.len() < Growth::MIN_SIZES {
        return Vec::new();
    }
    let Title { puzzle, family, .. } = &heats[0].title;
    let of_contender = |contender: &Timings| {
        let point =
            |heat: &&Heat| growth::point(heat.title.size.area(), heat.timings_of(contender)?);
        let points: Vec<_> = heats.iter().filter_map(point).collect();
        Some(Growth {
            puzzle: puzzle.clone(),
            family: family.clone(),
            solver: contender.solver.clone(),
            exponent: growth::exponent(&points)?,
            points,
        })
    };
    contenders(heats).into_iter().filter_map(of_contender).collect()
}
