//! Judges an output that ends in a string of moves, of which many may be right.

use super::instance::Instance;
use super::spec::{Spec, Walk};
use super::symbols::{Symbol, SymbolSet};
use crate::grid::geometry::{Cell, Route};
use crate::problem::JudgeError;
use crate::problem::words::WordRules;
use crate::problem::{Flaw, Rejection, Verdict};
use crate::text::{Tokens, counted, quoted};

pub(super) struct WalkChecker<'a> {
    pub spec: &'a Spec,
    pub walk: &'a Walk,
    pub case: &'a Instance,
    pub rules: WordRules,
}

/// The words of a text before its last, and that last word.
fn split_last_word(mut words: Tokens<'_>) -> (Vec<u8>, &[u8]) {
    let mut before = Vec::new();
    let mut last = words.next().unwrap_or_default();
    for word in words {
        before.extend_from_slice(last);
        before.push(b' ');
        last = word;
    }
    (before, last)
}

impl WalkChecker<'_> {
    pub fn start(&self) -> Cell {
        self.find(self.walk.from)
    }

    fn find(&self, symbol: Symbol) -> Cell {
        self.case.plane(&SymbolSet::of(symbol)).open_cells().next().unwrap_or_default()
    }

    /// None if no walk leads from the one symbol to the other.
    pub fn fewest_steps(&self) -> Option<usize> {
        let Self { spec, case, walk, .. } = self;
        case.stack(spec).steps_between(&case.floor(spec), self.start(), self.find(walk.to))
    }

    fn read_route(&self, word: &[u8]) -> Option<Route> {
        let heading = |letter: char| {
            let is_move = |known: &char| {
                *known == letter || self.rules.ignore_case && known.eq_ignore_ascii_case(&letter)
            };
            self.walk.moves.iter().position(is_move).map(|place| Walk::HEADINGS[place])
        };
        str::from_utf8(word).ok().filter(|word| !word.is_empty())?.chars().map(heading).collect()
    }

    /// The route that `text` ends with, if its last word is one.
    pub fn route_in(&self, text: Tokens) -> Option<Route> {
        self.read_route(text.last()?)
    }

    /// Checks that `route` leads from the one symbol to the other.
    pub fn replay(&self, route: &Route) -> Result<(), Box<Flaw>> {
        let (mut end, floor) = (self.start(), self.case.floor(self.spec));
        for (step, cell) in route.cells(end).enumerate().skip(1) {
            let reason = if !self.case.size.contains(cell) {
                format!("step {step} leaves the grid at {end}")
            } else if !floor.is_open(cell) {
                format!("step {step} enters the wall at {cell}")
            } else {
                end = cell;
                continue;
            };
            return Err(Flaw::on_walk(
                reason,
                route.steps()[..step - 1].iter().copied().collect(),
                Some(cell),
            ));
        }
        let goal = self.find(self.walk.to);
        if end != goal {
            let name = self.spec.spelling.name(self.walk.to);
            let reason = format!("the walk ends at {end}, and not on {name} at {goal}");
            return Err(Flaw::on_walk(reason, route.clone(), Some(end)));
        }
        Ok(())
    }

    pub fn check(&self, expected: &[u8], output: Tokens) -> Result<(), Rejection> {
        let Some(best) = self.route_in(Tokens::exact(expected)) else {
            return self.rules.compare(expected, output);
        };
        if let Err(flaw) = self.replay(&best) {
            return Err(Rejection::from(JudgeError::new(format!(
                "in the expected answer, {}; if the problem allows that, give a --checker",
                flaw.reason
            ))));
        }
        let wrong = |reason: String| Err(Rejection::new(Verdict::WrongAnswer, reason));
        let (words, last) = split_last_word(output);
        let Some(route) = self.read_route(last) else {
            self.rules.compare(expected, output)?;
            return wrong(format!("expected a string of moves, found {}", quoted(last)));
        };
        if let Err(flaw) = self.replay(&route) {
            return wrong(flaw.reason);
        }
        let (steps, wanted) = (route.steps().len(), best.steps().len());
        if steps != wanted {
            return wrong(format!(
                "the walk takes {}, and the reference's takes {wanted}",
                counted(steps, "step")
            ));
        }
        let (expected_words, _) = split_last_word(Tokens::exact(expected));
        self.rules.compare(&expected_words, Tokens::exact(&words))
    }
}
