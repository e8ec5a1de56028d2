//! Tests that cross modules. Most run for every puzzle in the registry.

mod checkers;
mod fuzzing;
mod generators;
mod reading;
mod solvers;
mod stressing;
mod validating;

use crate::grid::geometry::Size;
use crate::harness::campaign::{Campaign, Options};
use crate::problems::registry::{Kind, Recognised, with_puzzle};
use crate::puzzle::Rules;
use crate::text::{Input, ParseError};

/// Makes a test that calls a generic function once for each puzzle.
macro_rules! for_each_puzzle {
    ($($name:ident),+ $(,)?) => {
        mod every_puzzle {
            $(#[test]
            fn $name() {
                for &kind in crate::problems::registry::Kind::ALL {
                    crate::problems::registry::with_puzzle!(kind, P => super::$name::<P>());
                }
            })+
        }
    };
}
use for_each_puzzle;

fn mixed<P: Rules>(seed: u64) -> Campaign<P> {
    Campaign::new(&Options { seed, ..Options::default() }).unwrap()
}

/// None if the puzzle cannot have that size.
fn of_family<P: Rules>(family: &str, size: Size, loose: bool) -> Option<Campaign<P>> {
    Campaign::new(&Options {
        seed: 7,
        family: Some(family.to_owned()),
        size: Some(size),
        max_side: None,
        loose,
    })
    .ok()
}

/// What `solve` would print for a file, and how the file ended.
fn solve_text(file: &[u8], chosen: Option<Kind>) -> (String, Result<Vec<ParseError>, ParseError>) {
    use crate::harness::lineup::built_in;
    use crate::harness::solve::{SolveError, solve};

    let (mut input, mut out) = (Input::from_reader(file), Vec::new());
    let ending = Recognised::new(&mut input, chosen).and_then(|recognised| {
        match with_puzzle!(recognised.kind, P => solve(input, &built_in::<P>(Default::default())[2], 1, &mut out)) {
            Err(SolveError::Parse(error)) => Err(recognised.explain(error)),
            other => Ok(other.unwrap()),
        }
    });
    (String::from_utf8_lossy(&out).into_owned(), ending)
}
