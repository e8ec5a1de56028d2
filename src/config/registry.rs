//! The puzzles that `--puzzle` can name, and telling which of them a file is.

use std::any::Any;
use std::sync::Arc;

use crate::described::bare;
use crate::problem::built_in::problem;
use crate::problem::reader::empty_file;
use crate::problem::solver::{Author, Role};
use crate::problem::typed::{MakeSolver, Typed};
use crate::problem::{Problem, Puzzle};
use crate::puzzles::abbott::Abbott;
use crate::puzzles::guard::Guard;
use crate::puzzles::robot::Robot;
use crate::text::{Input, ParseError};

/// Enough for three titles, a header, and a grid small enough to leave its puzzle in doubt.
const GLIMPSE_LINES: usize = 16;

#[derive(Clone)]
pub(crate) struct Registry {
    puzzles: Vec<Arc<dyn Problem>>,
}

impl Default for Registry {
    fn default() -> Self {
        let puzzles: Vec<Arc<dyn Problem>> = vec![
            Arc::new(problem::<Abbott>()),
            Arc::new(problem::<Guard>()),
            Arc::new(problem::<Robot>()),
        ];
        Self { puzzles }
    }
}

impl Registry {
    pub fn all(&self) -> &[Arc<dyn Problem>] {
        &self.puzzles
    }

    pub fn names(&self) -> Vec<&str> {
        self.puzzles.iter().map(|puzzle| puzzle.name()).collect()
    }

    pub fn named(&self, name: &str) -> Option<&Arc<dyn Problem>> {
        self.puzzles.iter().rfind(|puzzle| puzzle.name().eq_ignore_ascii_case(name))
    }

    /// Adds `P` unless it is there. Call it before any puzzle has been handed out.
    pub fn add_puzzle<P: Puzzle>(&mut self) -> &mut Typed<P> {
        let is_own = |puzzle: &Arc<dyn Problem>| (&**puzzle as &dyn Any).is::<Typed<P>>();
        let place = self.puzzles.iter().position(is_own).unwrap_or_else(|| {
            self.puzzles.push(Arc::new(Typed::<P>::of_user()));
            self.puzzles.len() - 1
        });
        let puzzle: &mut dyn Any =
            Arc::get_mut(&mut self.puzzles[place]).expect("it has not been handed out");
        puzzle.downcast_mut().expect("it was found by its type")
    }

    pub fn add_solver<P: Puzzle>(&mut self, name: &str, make: MakeSolver<P>) {
        self.add_puzzle::<P>().add_solver(name, Role::Registered, Author::User, None, make);
    }

    /// Looks at the top of `input`, which stays to be read. What the user has `chosen` wins.
    pub fn recognise(
        &self,
        input: &mut Input,
        chosen: Option<&Arc<dyn Problem>>,
    ) -> Result<Recognised, ParseError> {
        if let Some(problem) = chosen.filter(|problem| problem.resemblance(&[]).is_none()) {
            return Ok(Recognised { problem: Arc::clone(problem), hint: None });
        }
        let lines = input.peek(GLIMPSE_LINES);
        let score = |problem: &Arc<dyn Problem>| problem.resemblance(&lines).unwrap_or(0);
        let likeliest = self.puzzles.iter().max_by_key(|puzzle| score(puzzle));
        let likeliest = likeliest.filter(|puzzle| score(puzzle) > 0);
        match (chosen, likeliest) {
            (Some(problem), _) => {
                let name = problem.name();
                let hint = match likeliest.filter(|other| score(other) > score(problem)) {
                    Some(other) => {
                        format!("this looks like a file of {}, not of {name}", other.name())
                    }
                    None => format!("read as {name}"),
                };
                Ok(Recognised { problem: Arc::clone(problem), hint: Some(hint) })
            }
            (None, Some(problem)) => {
                let hint = format!("read as {}; {}", problem.name(), other_problems());
                Ok(Recognised { problem: Arc::clone(problem), hint: Some(hint) })
            }
            (None, None) => {
                let Some(line) = input.next_line()? else { return Err(empty_file()) };
                let what = format!(
                    "the start of an input of a built-in puzzle ({})",
                    self.names().join(", ")
                );
                Err(line.expected(line.trimmed(), &what).with_hint(&other_problems()))
            }
        }
    }
}

fn other_problems() -> String {
    format!(
        "for another problem, give --puzzle its name or description, or `--puzzle {}` to go by \
         answer files or a --reference",
        bare::NAME
    )
}

/// The problem that a file is read as.
pub(crate) struct Recognised {
    pub problem: Arc<dyn Problem>,
    hint: Option<String>,
}

impl Recognised {
    /// Adds which puzzle the file was read as, and how to have it read as another.
    pub fn explain(&self, error: ParseError) -> ParseError {
        match &self.hint {
            Some(hint) => error.with_hint(hint),
            None => error,
        }
    }
}
