//! Guesses how outputs are compared, from the right answers to many inputs.

use std::path::Path;

use super::{Draft, Sample, quote};
use crate::described::instance::Instance;
use crate::described::spec::{Cases, Count, Spec, Walk};
use crate::described::symbols::Symbol;
use crate::described::walk::WalkChecker;
use crate::described::{Description, parse};
use crate::problem::loose_comparison::{MOVES, has_route};
use crate::problem::words::WordRules;
use crate::statement::Statement;
use crate::text::{Input, Tokens};

const ONE_ANSWER: &str =
    "each input has just one right answer. If it may have more, add a `checker`.";
const SEVERAL_ANSWERS: &str = "an input may have several right answers. Only a `checker` can tell, so without one a difference may be just a question.";

/// The keys to add to `draft`. `answered` has the samples, and cases that a reference has answered.
pub(crate) fn comparison(draft: &str, answered: &[Sample], statement: &Statement) -> String {
    let mut keys = Draft::default();
    let answers = || answered.iter().filter_map(|each| each.answer.as_deref());
    let words = || answers().flat_map(str::split_whitespace);
    let spec =
        Description::parse(draft, Path::new("")).ok().and_then(|description| description.input);
    match spec.and_then(|(spec, _)| Some((find_walk(&spec, answered)?, spec))) {
        Some((walk, spec)) => write_walk(&mut keys, &spec, &walk),
        None if statement.allows_several_answers || answers().any(has_route) => {
            keys.guess(SEVERAL_ANSWERS, "answers = \"several\"")
        }
        None => keys.guess(ONE_ANSWER, "answers = \"one\""),
    }
    if words().any(|word| ["yes", "no"].contains(&&*word.to_ascii_lowercase())) {
        keys.guess("letter case does not matter in an answer.", "ignore_case = true");
    }
    let decimals = |word: &str| Some(word.parse::<f64>().ok().and(word.split_once('.'))?.1.len());
    match (statement.tolerance, words().filter_map(decimals).max()) {
        (Some(tolerance), _) => keys.line(&format!("tolerance = {tolerance:e}")),
        (None, Some(1..)) => {
            keys.guess("numbers may differ in their last digits.", "tolerance = 1e-6")
        }
        (None, _) => {}
    }
    keys.0
}

/// A walk between two symbols that every answer with moves fits, and is a shortest one of.
fn find_walk(spec: &Spec, answered: &[Sample]) -> Option<Walk> {
    if spec.cases != Cases::Single || spec.grid.is_none() || spec.layers().is_some() {
        return None;
    }
    let mut cases: Vec<(Instance, &str)> = Vec::new();
    for Sample { input, answer, .. } in answered {
        let mut keep = |case: Instance, _: &[usize]| {
            cases.extend(answer.as_deref().map(|answer| (case, answer)))
        };
        parse::read_cases(spec, Input::from_text(input.as_bytes()), &mut keep).ok()?;
    }
    let lone = spec.groups.iter().filter(|group| {
        group.set.len() == 1 && group.count == Count::Between { least: 1, most: 1 }
    });
    let lone: Vec<Symbol> = lone.map(|group| group.set.nth(0)).collect();
    let ends = lone
        .iter()
        .flat_map(|&from| lone.iter().map(move |&to| (from, to)))
        .filter(|(from, to)| from != to);
    let mut walks = ends.flat_map(|(from, to)| MOVES.map(|moves| Walk { from, to, moves }));
    walks.find(|walk| {
        let fits = |(case, answer): &(Instance, &str)| {
            let checker = WalkChecker { spec, walk, case, rules: WordRules::default() };
            let route = checker.route_in(Tokens::exact(answer.as_bytes()))?;
            Some(
                checker.replay(&route).is_ok()
                    && Some(route.steps().len()) == checker.fewest_steps(),
            )
        };
        let verdicts: Vec<bool> = cases.iter().filter_map(fits).collect();
        !verdicts.is_empty() && verdicts.into_iter().all(|fits| fits)
    })
}

fn write_walk(keys: &mut Draft, spec: &Spec, walk: &Walk) {
    let mut guess = "the answer ends with a walk. Any walk is accepted that enters no wall and has as many steps as the reference's.".to_owned();
    let others = spec
        .groups
        .iter()
        .filter(|group| !group.set.contains(walk.from) && !group.set.contains(walk.to));
    let others: Vec<String> = others.map(|group| spec.spelling.set_name(&group.set)).collect();
    if !others.is_empty() {
        guess += &format!(
            " If {} can forbid a step, only a `checker` in place of `walk` will see that.",
            quote(&others.join(" "))
        );
    }
    let [from, to] = [walk.from, walk.to].map(|symbol| quote(&spec.spelling.name(symbol)));
    let moves = quote(&walk.moves.map(String::from).join(" "));
    keys.guess(&guess, &format!("walk = {{ from = {from}, to = {to}, moves = {moves} }}"));
}
