//! Guesses that an answer is a walk, of which many may be right.

use super::grid::{GridRules, at, cells_of, set, size};
use super::layout::Observed;
use super::{Draft, quote};
use crate::described::spec::Walk;
use crate::grid::geometry::{Cell, Route};

/// Each has a letter for each of [`Walk::HEADINGS`].
const USUAL_MOVES: [&str; 5] = ["UDLR", "NSWE", "udlr", "nswe", "^v<>"];

pub(super) struct SampleWalk<'a> {
    from: &'a str,
    to: &'a str,
    moves: &'static str,
    crosses_a_wall: bool,
    /// Symbols, such as doors, whose meaning for a walk no sample can show.
    unknown_symbols: Vec<&'a str>,
}

impl<'a> SampleWalk<'a> {
    /// Some if `answer` ends with moves that lead from one symbol of `case` to another.
    pub fn find(grid: &GridRules<'a>, case: &Observed<'a>, answer: &str) -> Option<Self> {
        let word = answer.split_whitespace().next_back()?;
        let spells_word = |moves: &&str| word.chars().all(|letter| moves.contains(letter));
        let moves = USUAL_MOVES.into_iter().find(spells_word)?;
        let heading = |letter: char| Some(Walk::HEADINGS[moves.find(letter)?]);
        let route: Route = word.chars().filter_map(heading).collect();
        let ends = grid.lone_symbols();
        ends.iter().find_map(|&from| {
            let symbol = |cell: Cell| size(case).contains(cell).then(|| at(case, cell));
            let start = cells_of(case, &[from])[0];
            let walked: Vec<&str> = route.cells(start).map(symbol).collect::<Option<_>>()?;
            let to = walked.last().copied().filter(|to| *to != from && ends.contains(to))?;
            let crosses_a_wall = grid.wall().is_some_and(|wall| walked.contains(&wall));
            let unknown_symbols =
                grid.special_symbols().filter(|symbol| ![from, to].contains(symbol)).collect();
            Some(Self { from, to, moves, crosses_a_wall, unknown_symbols })
        })
    }

    pub fn write(&self, draft: &mut Draft) {
        let mut guess = "the answer ends with a walk. Any walk is accepted that enters no wall and has as many steps as the reference's.".to_owned();
        if self.crosses_a_wall {
            guess += " The sample's own walk enters a wall, so this problem needs a `checker` in place of `walk`.";
        } else if !self.unknown_symbols.is_empty() {
            guess += &format!(
                " If {} can forbid a step, only a `checker` in place of `walk` will see that.",
                set(&self.unknown_symbols)
            );
        }
        draft.guess(&guess);
        let moves: Vec<String> = self.moves.chars().map(String::from).collect();
        draft.line(&format!(
            "walk = {{ from = {}, to = {}, moves = {} }}",
            set(&[self.from]),
            set(&[self.to]),
            quote(&moves.join(" "))
        ));
    }
}
