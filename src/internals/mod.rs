//! The way in for this repository's own benchmarks, fuzz targets and tests, which are separate
//! crates. It is no part of the public interface and may change in any release.

mod recipe;
mod targets;

use std::hint::black_box;
use std::sync::{Arc, LazyLock};

pub use self::targets::{
    check_answers, check_described, check_description, check_properties, check_recipe,
    check_statement,
};
use crate::commands::bench::workload::Workload;
use crate::config::registry::Registry;
use crate::jury::Jury;
use crate::problem::reader::Reader;
use crate::problem::solver::Role;
use crate::problem::{Case, Problem, Puzzle, Scale, file};
use crate::runner::stream::solve;
use crate::system::interrupt::StopToken;
use crate::system::watchdog::Heartbeat;
use crate::text::Input;

static REGISTRY: LazyLock<Registry> = LazyLock::new(Registry::default);

fn problem(puzzle: &str) -> &'static Arc<dyn Problem> {
    REGISTRY.named(puzzle).expect("the name of a puzzle")
}

/// One pass of a benchmark over a workload.
pub type Job = Box<dyn FnMut()>;

/// The first `count` of `bench`'s random solvable cases at the judge's size, as judge files, and
/// named jobs over them: parsing, each solver, and text in to text out.
pub fn benchmark_jobs<P: Puzzle>(count: usize) -> (Vec<Vec<u8>>, Vec<(&'static str, Job)>) {
    let problem = problem(P::NAME);
    let plain = problem.families().into_iter().find(|family| family.scale == Scale::Plain);
    let size = problem.largest().expect("a puzzle has a size");
    let jury = Jury::plain(problem);
    let family = plain.expect("a plain family");
    let workload = Workload { jury: &jury, seed: 1, family, size };
    let count = count.min(workload.full_count());
    let cases: Vec<Case> = workload.cases(count, StopToken::INTERRUPT).expect("a valid workload");
    let files: Vec<Vec<u8>> = cases
        .chunks(problem.file_limits().cases)
        .map(|cases| file::write(&**problem, cases))
        .collect();
    let fastest = problem.own_solver().expect("a puzzle has a solver");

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
