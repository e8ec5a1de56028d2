//! What the three benchmarks share.

use std::hint::black_box;

use criterion::{Criterion, Throughput};
use mazebench::Puzzle;
use mazebench::internals::benchmark_jobs;

/// Times parsing, each solver, text in to text out, and `peer` on `count` different random
/// solvable puzzles of the judge's size. `is_right` compares the peer's result with our answer.
pub fn benchmark<P: Puzzle, T>(
    criterion: &mut Criterion,
    count: usize,
    peer: fn(&P::Case) -> T,
    is_right: fn(T, P::Answer) -> bool,
) {
    let (files, jobs) = benchmark_jobs::<P>(count);
    let cases: Vec<P::Case> =
        files.iter().flat_map(|file| P::parse(file).expect("a valid file")).collect();
    let mut solver = P::solver();
    assert!(
        cases.iter().all(|case| is_right(peer(case), solver.solve(case))),
        "the peer disagrees"
    );

    let mut group = criterion.benchmark_group(P::NAME);
    group.throughput(Throughput::Elements(cases.len() as u64)).sample_size(10);
    for (name, mut job) in jobs {
        group.bench_function(name, |bencher| bencher.iter(&mut job));
    }
    group.bench_function("pathfinding", |bencher| {
        bencher.iter(|| cases.iter().for_each(|case| drop(black_box(peer(case)))))
    });
    group.finish();
}
