//! Tests that cross modules. Most run for every puzzle in the registry.

mod checkers;
mod descriptions;
mod families;
mod fuzzing;
mod generators;
mod reading;
pub(crate) mod scripts;
mod situations;
mod solvers;
mod stressing;
mod validating;

use std::sync::Arc;

use crate::config::registry::Registry;
use crate::grid::geometry::Size;
use crate::problem::generation::{Generator, Options};
use crate::problem::{Case, Problem, Warnings, file};
use crate::runner::stream::{SolveError, solve};
use crate::text::{Input, ParseError};

type Puzzle = Arc<dyn Problem>;

/// Makes a test that calls a function once for each puzzle.
macro_rules! for_each_puzzle {
    ($($name:ident),+ $(,)?) => {
        mod every_puzzle {
            $(#[test]
            fn $name() {
                crate::config::registry::Registry::default().all().iter().for_each(super::$name);
            })+
        }
    };
}
use for_each_puzzle;

fn named(name: &str) -> Puzzle {
    Arc::clone(Registry::default().named(name).unwrap())
}

fn parse(puzzle: &Puzzle, file: &[u8]) -> Vec<Case> {
    file::read(&**puzzle, Input::from_file(file)).unwrap()
}

fn mixed(puzzle: &Puzzle, seed: u64) -> Box<dyn Generator> {
    puzzle.own_generator(&Options { seed, ..Options::default() }).unwrap()
}

/// None if the puzzle cannot have that size.
fn of_family(puzzle: &Puzzle, family: &str, size: Size, loose: bool) -> Option<Box<dyn Generator>> {
    puzzle.check_size(size).ok()?;
    let family = Some(family.to_owned());
    let options = Options { seed: 7, family, size: Some(size), loose, ..Options::default() };
    Some(puzzle.own_generator(&options).unwrap())
}

fn first_cases(generator: &dyn Generator, count: u64) -> Vec<Case> {
    (0..count).map(|index| generator.case(index)).collect()
}

/// What `solve` would print for a file, and how the file ended.
fn solve_text(file: &[u8], chosen: Option<&Puzzle>) -> (String, Result<Warnings, ParseError>) {
    let mut input = Input::from_reader(file);
    let mut out = Vec::new();
    let ending = Registry::default().recognise(&mut input, chosen).and_then(|recognised| {
        let problem = &recognised.problem;
        let solver = problem.own_solver().unwrap();
        match solve(problem.format(), input, solver, 1, &mut out) {
            Err(SolveError::Parse(error)) => Err(recognised.explain(error)),
            other => Ok(other.unwrap()),
        }
    });
    (String::from_utf8_lossy(&out).into_owned(), ending)
}
