//! Fills a suite from a pool of single cases, taking first those that cover most.

use anyhow::Result;

use super::candidates::{Stock, hard_goal};
use super::decisive::{Decided, decisive_cases};
use super::selection::{Candidate, MAX_FILES, Selection};
use crate::commands::matrix::Goal;
use crate::problem::generation::Options;
use crate::problem::size_limits::SMALL_CELLS;
use crate::problem::{Case, file};
use crate::runner::{AnswerPolicy, Campaign, Collected, Collector};
use crate::system::interrupt::StopToken;
use crate::system::ordered::{self, break_if};

/// The cases that are drawn against the faults add up to about this many cells.
const FAULT_CELLS: usize = 2_000_000;
/// A case counts as at least so many of those.
const LEAST_COST: usize = 64;

/// More cases than this would make a suite large, and no stronger.
const MAX_CASES: usize = 6000;

/// A case, or a generator program's file, with its row of the matrix.
type Pooled = (Vec<Case>, Vec<Goal>);

pub(super) fn best_of_pool(selection: &mut Selection, stock: &Stock) -> Result<()> {
    let row = |cases: &[Case], answer: &[u8]| {
        selection.matrix.row(cases, Some(answer), &|fault| selection.wants(fault))
    };
    let mut pool: Vec<Pooled> = ordered::map(stock.small, |each| {
        Ok((each.cases.clone(), row(&each.cases, &each.answer)?))
    })?;
    for Decided { case, answer, mut goals } in decisive_cases(selection, stock)? {
        goals.extend(row(std::slice::from_ref(&case), &answer)?);
        pool.push((vec![case], goals));
    }
    pool.extend(against_faults(selection, stock.seed)?);
    stock.rng("pool", 0).shuffle(&mut pool);

    let problem = &*selection.searcher.jury.problem;
    let order =
        selection.covered.clone().greedy_order(pool.iter().map(|(_, row)| &row[..]).collect());
    let mut cases = order.flat_map(|place| pool[place].0.clone()).take(MAX_CASES);
    let limits = problem.file_limits();
    let files: Vec<Vec<Case>> =
        file::in_files(problem, &mut cases, &limits).take(MAX_FILES).collect();
    let mut covered = selection.covered.clone();
    let candidates = files.into_iter().map(|cases| {
        let own = pool.iter().find(|(pooled, _)| *pooled == cases).map_or(&[][..], |(_, row)| row);
        let mut file = described(selection, cases, own.iter().filter(|goal| !covered.has(goal)));
        covered.add(own);
        let is_kept = |goal: &&Goal| matches!(goal, Goal::Sort(..) | Goal::Decides(_));
        file.goals.extend(own.iter().filter(is_kept).cloned());
        file
    });
    let tests = ordered::map(Vec::from_iter(candidates), |file| selection.answer(file))?;
    tests
        .into_iter()
        .filter_map(|answered| answered.test())
        .for_each(|test| _ = selection.add(test));
    Ok(())
}

/// Names a file by one of the goals that it is the first to meet.
fn described<'a>(
    selection: &Selection,
    cases: Vec<Case>,
    mut new: impl Iterator<Item = &'a Goal>,
) -> Candidate {
    let matrix = selection.matrix;
    let size = if cases.iter().all(|case| case.cells() <= SMALL_CELLS) { "small" } else { "mixed" };
    let named = |goal: &Goal| match goal {
        Goal::Boundary(index) => {
            Some(("limits", format!("reaches the limit {}", matrix.boundaries(&[])[*index].name)))
        }
        Goal::KindOfAnswer(index) => Some((size, matrix.kinds[*index].name.clone())),
        _ => None,
    };
    let (label, purpose) = new
        .find_map(named)
        .unwrap_or((size, "chosen so that many things decide the answer".to_owned()));
    Candidate::new(label, purpose, selection.plain(cases))
}

/// Draws cases of every family, half of them by cells at the judge's size. That many are of use only
/// where there are faults to tell the strong ones by.
fn against_faults(selection: &Selection, seed: u64) -> Result<Vec<Pooled>> {
    let (matrix, jury) = (selection.matrix, &selection.matrix.own_jury);
    let hard_families =
        jury.problem.coverage().map(|coverage| coverage.hard_families()).unwrap_or_default();
    let families = if matrix.faults.is_empty() { Vec::new() } else { jury.problem.families() };
    let mut pool = Vec::new();
    for (family, size) in
        families.iter().flat_map(|family| [(family, jury.problem.largest()), (family, None)])
    {
        let campaign = Campaign::singly(
            jury,
            &Options { seed, family: Some(family.name.to_owned()), size, ..Options::default() },
        )?;
        let hard =
            hard_families.iter().position(|name| *name == family.name).filter(|_| size.is_some());
        let with_row = |made: Collected, _: StopToken| {
            let answer = made.expected.answers().map(|answers| &answers.text[..]);
            let mut row = matrix.row(&made.file.cases, answer, &|fault| selection.wants(fault))?;
            row.extend(hard.map(hard_goal));
            Ok((made.file.cases, row))
        };
        let mut cells = 0;
        let collector = Collector {
            answering: AnswerPolicy::Quickly,
            ..Collector::new(&campaign, jury, u64::MAX)
        };
        collector.run(with_row, |pooled: Pooled| {
            cells += pooled.0[0].cells().max(LEAST_COST);
            pool.push(pooled);
            break_if(cells > FAULT_CELLS / families.len() / 2)
        })?;
    }
    Ok(pool)
}
