//! The rules that a draft has guessed, and the problem with each of them relaxed in turn.
//!
//! A guess is a line of the description, so a saved draft gives the same questions as a new one.

use std::sync::{Arc, LazyLock};

use super::expr::{Expr, Variable};
use super::instance::Instance;
use super::load::narrow_bounds;
use super::spec::{Constraint, Count, SourceLine, Spec};
use super::symbols::Symbol;
use super::{Described, Description, rules};
use crate::problem::guesses::{Guess, GuessedRules, Guesses, Relaxed, Topic};
use crate::problem::loose_comparison::LooseComparison;
use crate::problem::words::WordRules;
use crate::problem::{Case, Problem};

/// A comment that starts so marks the next line as a guess that nobody has confirmed.
pub(super) const GUESS: &str = "# Guess: ";
/// A draft lets a printed side grow to this, though only the samples' sides are sure to be legal.
pub(super) const GROWN_SIDE: i128 = 8;
const RELAXED_CASES: usize = 100;

/// A comment that marks a line as a guess.
#[derive(Clone, Debug)]
pub(super) struct Marker {
    pub text: String,
    /// The marked line is the one below the comment.
    pub line: SourceLine,
}

impl Marker {
    pub fn all_in(description: &str) -> Vec<Self> {
        let marker = |(index, line): (usize, &str)| {
            Some(Self {
                text: line.trim().strip_prefix(GUESS)?.to_owned(),
                line: SourceLine(index + 2),
            })
        };
        description.lines().enumerate().filter_map(marker).collect()
    }
}

/// What a description leaves open.
#[derive(Clone, Default)]
pub(super) struct Open {
    pub markers: Vec<Marker>,
    /// The key `max_cases` stands on this line.
    pub max_cases: Option<SourceLine>,
    pub answers: Option<(Guess, LooseComparison)>,
    pub unread: Vec<String>,
}

/// A change to the rules, with what an input may then have, as in "has no wall around it".
type Relaxation = (String, Spec);

/// Gives the ways to relax the rules that stand on one line.
type Relax<'a> = &'a dyn Fn(&Spec, SourceLine) -> Vec<Relaxation>;

fn changed(spec: &Spec, breach: impl Into<String>, change: impl FnOnce(&mut Spec)) -> Relaxation {
    let mut spec = spec.clone();
    change(&mut spec);
    (breach.into(), spec)
}

/// The field that `limit` bounds by a number, with that number, and whether it is from above.
fn as_bound(spec: &Spec, limit: &Constraint) -> Option<(Variable, i128, bool)> {
    match (&limit.left, &limit.right) {
        (Expr::Variable(field), high) if high.variables().is_empty() => {
            Some((*field, high.value(&[]), true))
        }
        (low, Expr::Variable(field)) if low.variables().is_empty() => {
            Some((*field, low.value(&[]), false))
        }
        _ => None,
    }
    .filter(|(field, ..)| field.0 < spec.fields.len())
}

/// Gives new numbers to the bounds on `line` from above, or from below.
fn rebound(
    spec: &mut Spec,
    line: SourceLine,
    is_upper: bool,
    new: impl Fn(&Spec, Variable, i128) -> i128,
) {
    for place in 0..spec.constraints.len() {
        let limit = &spec.constraints[place];
        let bound = as_bound(spec, limit)
            .filter(|bound| bound.2 == is_upper && limit.line == line && !limit.is_hint);
        let Some(number) = bound.map(|(field, old, _)| Expr::Number(new(spec, field, old))) else {
            continue;
        };
        let limit = &mut spec.constraints[place];
        *if is_upper { &mut limit.right } else { &mut limit.left } = number;
    }
}

fn of_limits(spec: &Spec, line: SourceLine) -> Vec<Relaxation> {
    let own = || spec.constraints.iter().filter(|limit| limit.line == line && !limit.is_hint);
    if own().next().is_none() || spec.positions.iter().any(|position| position.line == line) {
        return Vec::new();
    }
    let is_range = |limit: &Constraint| {
        as_bound(spec, limit).is_some_and(|(field, ..)| spec.position_of(field).is_none())
    };
    if !own().all(is_range) {
        let texts: Vec<&str> = own().map(|limit| limit.text.as_str()).collect();
        let is_kept = |limit: &Constraint| limit.line != line;
        return vec![changed(
            spec,
            format!("breaks `{}`", texts[0]) + if texts.len() > 1 { " or the like" } else { "" },
            |spec| spec.constraints.retain(is_kept),
        )];
    }
    // A program that is told no size may rely on the only one that there is.
    let is_promised = |spec: &Spec, field: Variable| {
        !spec.field(field).is_printed && spec.bounds[field.0].low == spec.bounds[field.0].high
    };
    let is_of_sides = own().all(|limit| spec.is_side(limit.variables[0]));
    let [less, more] = match is_of_sides {
        true => ["is smaller than the samples", "is larger than the samples"],
        false => [
            "has a smaller number or length than the samples",
            "has a greater number or length than the samples",
        ],
    };
    let lower = |spec: &Spec, field: Variable, old: i128| {
        if is_promised(spec, field) { old } else { old.min(1) }
    };
    let higher = |spec: &Spec, field: Variable, old: i128| {
        if is_promised(spec, field) {
            old
        } else {
            old.saturating_mul(2).max(old + 12).min(i64::MAX.into())
        }
    };
    let mut both = vec![
        changed(spec, less, |spec| rebound(spec, line, false, lower)),
        changed(spec, more, |spec| rebound(spec, line, true, higher)),
    ];
    let terms = |spec: &Spec| -> Vec<[Expr; 2]> {
        spec.constraints.iter().map(|limit| [limit.left.clone(), limit.right.clone()]).collect()
    };
    both.retain(|(_, relaxed)| terms(relaxed) != terms(spec));
    both
}

fn of_symbols(spec: &Spec, line: SourceLine) -> Vec<Relaxation> {
    let is_an_end = |symbol: Symbol| {
        spec.walk.as_ref().is_some_and(|walk| [walk.from, walk.to].contains(&symbol))
            || ['S', 's', '@'].map(Symbol::character).contains(&symbol)
    };
    let mut all = Vec::new();
    for (place, group) in spec.groups.iter().enumerate().filter(|(_, group)| group.line == line) {
        let Count::Between { least, most } = group.count else { continue };
        let name = spec.spelling.set_name(&group.set);
        let mut add = |word: &str, count: Count| {
            all.push(changed(spec, format!("has {word} of `{name}` than the samples"), |spec| {
                spec.groups[place].count = count
            }));
        };
        if most < usize::MAX
            && !(least == 1 && most == 1 && (group.set.len() > 1 || is_an_end(group.set.nth(0))))
        {
            add("more", Count::Between { least, most: usize::MAX });
        }
        if least > 1 || least == 1 && most > 1 {
            add("fewer", Count::Between { least: 0, most });
        }
    }
    all
}

fn of_places(spec: &Spec, line: SourceLine) -> Vec<Relaxation> {
    let mut all = Vec::new();
    if let Some((border, _)) = spec.border.as_ref().filter(|border| border.1 == line) {
        let is_walled = border.intersection(&spec.floor).is_empty();
        let breach = if is_walled { "has no wall around it" } else { "has a wall on its edge" };
        all.push(changed(spec, breach, |spec| spec.border = None));
    }
    if let Some((on_edge, _)) = spec.on_edge.as_ref().filter(|on_edge| on_edge.1 == line) {
        let breach = format!("has `{}` away from the edge", spec.spelling.set_name(on_edge));
        all.push(changed(spec, breach, |spec| spec.on_edge = None));
    }
    if spec.joined.as_ref().is_some_and(|joined| joined.1 == line) {
        all.push(changed(spec, "has cells that are cut off from each other", |spec| {
            spec.joined = None
        }));
    }
    if spec.fixed.iter().any(|fixed| fixed.line == line) {
        all.push(changed(spec, "has a corner unlike those of the samples", |spec| {
            spec.fixed.clear()
        }));
    }
    let own = || spec.positions.iter().filter(|position| position.line == line);
    let together = |spec: &mut Spec| {
        spec.positions.iter_mut().for_each(|position| position.is_distinct = false)
    };
    if own().any(|position| position.is_distinct) {
        all.push(changed(spec, "has two positions on one cell", together));
    }
    for (place, position) in spec
        .positions
        .iter()
        .enumerate()
        .filter(|(_, position)| position.line == line && position.on.is_some())
    {
        let [row, col] = [position.row, position.col].map(|field| &spec.field(field).name);
        all.push(changed(
            spec,
            format!("has `{row} {col}` on another symbol than the samples, or on another position"),
            |spec| {
                together(spec);
                spec.positions[place].on = None;
            },
        ));
    }
    all
}

impl Description {
    /// `read_samples` is called only if the guessed rules are needed.
    pub fn guesses(
        &self,
        name: &str,
        word_rules: WordRules,
        read_samples: impl FnOnce() -> Vec<Case> + Send + 'static,
    ) -> Guesses {
        let is_draft = !self.open.markers.is_empty();
        let spec = self.input.as_ref().filter(|_| is_draft).map(|(spec, _)| spec.clone());
        let (name, open) = (name.to_owned(), self.open.clone());
        let rules = move || {
            let with_rules = |spec: Spec| problem_with(&name, spec, word_rules);
            guessed_rules(spec?, &open, read_samples(), &with_rules)
        };
        Guesses {
            is_draft,
            answers: self.open.answers.clone(),
            unread: self.open.unread.clone(),
            rules: LazyLock::new(Box::new(rules)),
        }
    }
}

/// Gives None if no case can meet the rules.
fn problem_with(name: &str, mut spec: Spec, word_rules: WordRules) -> Option<Arc<dyn Problem>> {
    narrow_bounds(&mut spec).ok()?;
    spec.share_with_later_grids();
    let smallest = super::generate::smallest_case(&spec).ok()?;
    Some(Arc::new(Described::new(name.to_owned(), spec, smallest, word_rules)))
}

fn guessed_rules(
    mut sure: Spec,
    open: &Open,
    samples: Vec<Case>,
    with_rules: &dyn Fn(Spec) -> Option<Arc<dyn Problem>>,
) -> Option<GuessedRules> {
    let as_in_samples = |spec: &Spec, field: Variable, old: i128| {
        let seen = samples
            .iter()
            .filter(|_| spec.is_side(field))
            .map(|case| i128::from(case.content::<Instance>().value(field)));
        // A bound that the user has changed is theirs, even under the comment.
        seen.max().filter(|&seen| old == seen.max(GROWN_SIDE)).unwrap_or(old)
    };
    open.markers.iter().for_each(|marker| rebound(&mut sure, marker.line, true, as_in_samples));
    narrow_bounds(&mut sure).ok()?;
    let of_case_count = |spec: &Spec, line: SourceLine| {
        let more = |spec: &mut Spec| spec.max_cases = spec.max_cases.max(Some(RELAXED_CASES));
        let is_marked = open.max_cases == Some(line);
        Vec::from_iter(is_marked.then(|| changed(spec, "has more cases than the samples", more)))
    };
    let kinds: [Relax; 4] = [&of_places, &of_symbols, &of_limits, &of_case_count];
    let mut relaxed = Vec::new();
    for relax in kinds {
        for marker in &open.markers {
            let with_guess = |(breach, spec): Relaxation| {
                let guess = Guess { text: marker.text.clone(), topic: Topic::Input(breach) };
                Some(Relaxed { guess, problem: with_rules(spec)? })
            };
            relaxed.extend(relax(&sure, marker.line).into_iter().filter_map(with_guess));
        }
    }
    let keeps_known_rules = Box::new(known_rules(sure.clone(), &open.markers));
    Some(GuessedRules { sure: with_rules(sure)?, relaxed, samples, keeps_known_rules })
}

fn known_rules(mut spec: Spec, markers: &[Marker]) -> impl Fn(&Case) -> bool + use<> {
    let guessed: Vec<SourceLine> = markers.iter().map(|marker| marker.line).collect();
    spec.constraints.retain(|limit| !guessed.contains(&limit.line));
    move |case| {
        let breach = rules::check(&spec, case.content::<Instance>()).err();
        breach.is_none_or(|breach| guessed.contains(&breach.rule))
    }
}
