//! The way in for this repository's own benchmarks, fuzz targets and tests, which are separate
//! crates. It is no part of the public interface and may change in any release.

use std::hint::black_box;

use crate::grid::geometry::Size;
use crate::harness::bench::Workload;
use crate::harness::campaign::{Campaign, Options, cases_per_file, judge_size};
use crate::harness::fuzz::properties::{check_input, check_output, check_solvers};
use crate::harness::lineup::built_in;
use crate::harness::ruling::Solved;
use crate::harness::solve::solve;
use crate::problems::registry::{Kind, with_puzzle};
use crate::puzzle::reader::{Reader, parse_file, write_file};
use crate::puzzle::{Puzzle, Rules};
use crate::simd::Backend;
use crate::text::Input;

fn kind(puzzle: &str) -> Kind {
    Kind::named(puzzle).expect("the name of a puzzle")
}

fn uphold<T>(outcome: Result<T, String>) {
    if let Err(property) = outcome {
        panic!("{property}");
    }
}

/// Panics unless every fuzzing property holds for `bytes` read as `puzzle`.
pub fn check_properties(puzzle: &str, bytes: &[u8]) {
    uphold(with_puzzle!(kind(puzzle), P => check_input::<P>(bytes)));
}

/// Panics unless each puzzle's checker copes with `output` as the answer to each corpus file.
pub fn check_answers(output: &[u8]) {
    fn against_corpus<P: Rules>(output: &[u8]) {
        for file in P::CORPUS {
            let cases = parse_file::<P>(file).expect("the corpus parses");
            uphold(check_output(&Solved::<P>::new(&cases), output));
        }
    }
    Kind::ALL.iter().for_each(|&kind| with_puzzle!(kind, P => against_corpus::<P>(output)));
}

/// Panics unless all solvers agree on the case that `recipe` describes: a puzzle, a family, a size
/// and a seed, then any number of the shrinker's edits.
pub fn check_recipe(recipe: &[u8]) {
    fn cook<P: Rules>([family, rows, cols, seed]: [u8; 4], edits: &[u8]) {
        let sides = P::PRODUCT_SIDES;
        let side = |byte: u8| (usize::from(byte) % 140 % (sides.end() + 1)).max(*sides.start());
        let size = Size::new(side(rows), side(if P::ALWAYS_SQUARE { rows } else { cols }));
        let family = Some(P::FAMILIES[usize::from(family) % P::FAMILIES.len()].name.to_owned());
        let options =
            Options { seed: seed.into(), family, size: Some(size), loose: true, max_side: None };
        let Ok(campaign) = Campaign::<P>::new(&options) else { return };
        let mut cases = vec![campaign.case(seed.into())];
        for choice in edits.as_chunks().0.iter().take(4) {
            let edits = P::edits(&cases[cases.len() - 1]);
            let edited = edits
                .get(usize::from(u16::from_le_bytes(*choice)) % edits.len().max(1))
                .and_then(|edit| edit());
            drop(edits);
            cases.extend(edited);
        }
        // Large then small through one solver, which tests its scratch space too.
        uphold(check_solvers::<P>(&cases));
    }
    if let [puzzle, family, rows, cols, seed, ref edits @ ..] = *recipe {
        with_puzzle!(Kind::ALL[usize::from(puzzle) % Kind::ALL.len()], P => cook::<P>([family, rows, cols, seed], edits));
    }
}

/// One pass of a benchmark over a workload.
pub type Job = Box<dyn FnMut()>;

/// The first `count` of `bench`'s random solvable cases at the judge's size, as judge files, and
/// named jobs over them: parsing, each solver, and text in to text out.
pub fn benchmark_jobs<Z: Puzzle>(count: usize) -> (Vec<Vec<u8>>, Vec<(&'static str, Job)>) {
    fn jobs<P: Rules>(count: usize) -> (Vec<Vec<u8>>, Vec<(&'static str, Job)>) {
        let mut cases = Workload::<P>::new(1, P::FAMILIES[0].name, judge_size::<P>())
            .expect("a valid workload")
            .cases;
        cases.truncate(count);
        let files: Vec<Vec<u8>> =
            cases.chunks(cases_per_file::<P>()).map(write_file::<P>).collect();
        let (texts, mut case) = (files.clone(), P::blank());
        let parse = move || {
            for text in &texts {
                let mut reader = Reader::<P>::new(Input::from_text(text));
                while reader.next(black_box(&mut case)).expect("a valid file") {}
            }
        };
        let mut jobs: Vec<(&str, Job)> = vec![("parse", Box::new(parse))];
        for (name, make) in P::SOLVERS {
            let (mut solver, cases) = (make(Backend::default()), cases.clone());
            jobs.push((
                name,
                Box::new(move || cases.iter().for_each(|case| drop(black_box(solver.solve(case))))),
            ));
        }
        let (texts, packed) =
            (files.clone(), built_in::<P>(Backend::default()).pop().expect("a solver"));
        let end_to_end = move || {
            for text in &texts {
                solve(Input::from_text(text), &packed, 1, &mut std::io::sink())
                    .expect("a valid file");
            }
        };
        jobs.push(("end-to-end", Box::new(end_to_end)));
        (files, jobs)
    }
    with_puzzle!(kind(Z::NAME), P => jobs::<P>(count))
}
