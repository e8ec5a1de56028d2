//! The way in for this repository's own benchmarks, fuzz targets and tests, which are separate
//! crates. It is no part of the public interface and may change in any release.

use std::hint::black_box;
use std::sync::{Arc, LazyLock};

use crate::grid::geometry::Size;
use crate::harness::bench::workload::Workload;
use crate::harness::fuzz::properties::{check_input, check_output, check_solvers};
use crate::harness::jury::Jury;
use crate::harness::solve::stream::solve;
use crate::problems::checker::TestText;
use crate::problems::generator::Options;
use crate::problems::registry::Registry;
use crate::problems::solver::Role;
use crate::problems::{Case, Problem, file};
use crate::puzzle::reader::Reader;
use crate::puzzle::{Puzzle, Scale};
use crate::system::watchdog::Heartbeat;
use crate::text::Input;

static REGISTRY: LazyLock<Registry> = LazyLock::new(Registry::default);

fn problem(puzzle: &str) -> &'static Arc<dyn Problem> {
    REGISTRY.named(puzzle).expect("the name of a puzzle")
}

fn uphold<T>(outcome: Result<T, String>) {
    if let Err(property) = outcome {
        panic!("{property}");
    }
}

/// Panics unless every fuzzing property holds for `bytes` read as `puzzle`.
pub fn check_properties(puzzle: &str, bytes: &[u8]) {
    uphold(check_input(problem(puzzle), bytes));
}

/// Panics unless each puzzle's checker copes with `output` as the answer to each corpus file.
pub fn check_answers(output: &[u8]) {
    for problem in REGISTRY.all() {
        let jury = Jury::plain(problem);
        for input in problem.corpus() {
            let expected = jury.solve(input).expect("the corpus parses").text;
            uphold(check_output(&jury, TestText { input, expected: &expected }, output));
        }
    }
}

/// Panics unless all solvers agree on the case that `recipe` describes: a puzzle, a family, a size
/// and a seed, then any number of the shrinker's edits.
pub fn check_recipe(recipe: &[u8]) {
    const SIDES: usize = 140;
    let [puzzle, family, rows, cols, seed, ref edits @ ..] = *recipe else { return };
    let problem = &REGISTRY.all()[usize::from(puzzle) % REGISTRY.all().len()];
    let families = problem.families();
    let family = families[usize::from(family) % families.len()];
    let within =
        |sides: usize| Size::new(usize::from(rows) % sides + 1, usize::from(cols) % sides + 1);
    let judge_side = problem.largest().map_or(SIDES, Size::longer_side);
    let sizes = [within(SIDES), Size::square(within(SIDES).rows), within(judge_side)];
    let Some(size) = sizes.into_iter().find(|&size| problem.check_size(size).is_ok()) else {
        return;
    };
    let family = Some(family.name.to_owned());
    let options =
        Options { seed: seed.into(), family, size: Some(size), loose: true, ..Options::default() };
    let generator = problem.own_generator(&options).expect("the size was checked");

    let mut cases = vec![generator.case(seed.into())];
    for choice in edits.as_chunks().0.iter().take(4) {
        let last = cases[cases.len() - 1].clone();
        let edits = problem.edits(&last);
        let chosen = edits.get(usize::from(u16::from_le_bytes(*choice)) % edits.len().max(1));
        cases.extend(chosen.and_then(|edit| edit()));
    }
    // Large then small through one solver, which tests its scratch space too.
    uphold(check_solvers(problem, &cases));
}

/// One pass of a benchmark over a workload.
pub type Job = Box<dyn FnMut()>;

/// The first `count` of `bench`'s random solvable cases at the judge's size, as judge files, and
/// named jobs over them: parsing, each solver, and text in to text out.
pub fn benchmark_jobs<P: Puzzle>(count: usize) -> (Vec<Vec<u8>>, Vec<(&'static str, Job)>) {
    let problem = problem(P::NAME);
    let plain = problem.families().into_iter().find(|family| family.scale == Scale::Plain);
    let size = problem.largest().expect("a puzzle has a size");
    let workload =
        Workload::new(&Arc::new(Jury::plain(problem)), 1, plain.expect("a plain family"), size);
    let mut cases: Vec<Case> = workload.expect("a valid workload").cases;
    cases.truncate(count);
    let files: Vec<Vec<u8>> = cases
        .chunks(problem.file_limits().cases)
        .map(|cases| file::write(&**problem, cases))
        .collect();
    let fastest = problem.solver_in_role(Role::Fastest).expect("a puzzle has a solver");

    let texts = files.clone();
    let mut parser = fastest.start();
    let parse = move || {
        for text in &texts {
            let mut reader = Reader::new(problem.format(), Input::from_text(black_box(text)));
            while reader.next(&mut |input| parser.read(input)).expect("a valid file") {}
        }
    };
    let mut jobs: Vec<(&str, Job)> = vec![("parse", Box::new(parse))];
    for solver in problem.solvers().iter().filter(|solver| solver.role != Role::Kernel) {
        let mut timer = solver.start().into_timer(&cases);
        jobs.push((&solver.name, Box::new(move || _ = timer(&Heartbeat::default()))));
    }
    let texts = files.clone();
    let end_to_end = move || {
        for text in &texts {
            let input = Input::from_text(text);
            solve(problem.format(), input, fastest, 1, &mut std::io::sink()).expect("a valid file");
        }
    };
    jobs.push(("end-to-end", Box::new(end_to_end)));
    (files, jobs)
}
