//! The limits of a description, and how near a file comes to each.

use std::ops::RangeInclusive;

use super::expr::{Expr, Operator, Variable};
use super::instance::Instance;
use super::spec::{Constraint, Count, Spec};
use super::symbols::{Symbol, SymbolSet};
use crate::grid::geometry::{Cell, Heading};
use crate::problem::coverage::Boundary;

/// Of a field with more words, only so many are looked for.
const MAX_WORDS: usize = 12;
pub(super) const SEVERAL: RangeInclusive<usize> = 2..=6;

#[derive(Clone)]
pub(super) struct Limit {
    name: String,
    pub target: Target,
}

#[derive(Clone, PartialEq, Eq)]
pub(super) enum Target {
    /// An expression has this value, on some line of the list if it has a field of one.
    Value {
        term: Expr,
        list: Option<usize>,
        value: i128,
        is_upper: bool,
    },
    /// So many cells hold a symbol of the group at this place.
    Count {
        group: usize,
        cells: usize,
    },
    Symbol(Symbol),
    /// A few cells hold a symbol of the group at this place, in a grid that is mostly others.
    Several(usize),
    /// A symbol of that group is on the edge that lies this way.
    OnEdge(usize, Heading),
    Cases(usize),
    /// The sum at this place.
    Sum(usize),
}

pub(super) fn limits(spec: &Spec) -> Vec<Limit> {
    let stated = spec.constraints.iter().filter(|constraint| !constraint.is_hint);
    let mut all: Vec<Limit> =
        stated.filter_map(|constraint| of_constraint(spec, constraint)).collect();
    all.extend(spec.field_variables().flat_map(|field| of_words(spec, field)));
    all.extend((0..spec.groups.len()).flat_map(|group| of_group(spec, group)));
    let sets = spec.groups.iter().map(|group| &group.set).chain([&spec.floor, &spec.wall]);
    all.extend(sets.flat_map(|set| of_symbols(spec, set)));
    if let Some(most) = spec.max_cases.filter(|_| spec.framing().holds_many()) {
        all.push(Limit { name: "cases in a file".to_owned(), target: Target::Cases(most) });
    }
    for (place, sum) in spec.sums.iter().enumerate().filter(|(_, sum)| sum.allowed.high < i128::MAX)
    {
        let name = sides(&sum.text).map_or(sum.text.as_str(), |[left, _]| left);
        all.push(Limit { name: name.to_owned(), target: Target::Sum(place) });
    }
    let mut distinct: Vec<Limit> = Vec::new();
    for limit in all {
        if distinct.iter().all(|earlier| earlier.target != limit.target) {
            distinct.push(limit);
        }
    }
    distinct
}

fn sides(limit: &str) -> Option<[&str; 2]> {
    limit.split_once(" <= ").or(limit.split_once(" < ")).map(<[&str; 2]>::from)
}

/// None if every case meets it exactly, or none can.
fn of_constraint(spec: &Spec, constraint: &Constraint) -> Option<Limit> {
    let Constraint { left, gap, right, list, text, .. } = constraint.clone();
    if text.contains("==") {
        return None;
    }
    // A position's limits have no text of the user's.
    let stated = sides(&text);
    let field_name = |side: &Expr| Some(spec.fields.get(side.variables().first()?.0)?.name.clone());
    let name_of = |place: usize, side: &Expr| {
        stated.map(|texts| texts[place].to_owned()).or_else(|| field_name(side))
    };
    let (name, term, value, is_upper) =
        match (left.variables().is_empty(), right.variables().is_empty()) {
            (true, true) => return None,
            (false, true) => {
                let value = left.range(&spec.bounds).clamp(right.value(&[]) - gap);
                let name = name_of(0, &left)?;
                (if value > 0 { name } else { format!("{name} = {value}") }, left, value, value > 0)
            }
            (true, false) => {
                let value = right.range(&spec.bounds).clamp(left.value(&[]) + gap);
                (format!("{} = {value}", name_of(1, &right)?), right, value, false)
            }
            (false, false) => {
                let name = match (stated, gap) {
                    (Some([left, right]), 0) => format!("{left} = {right}"),
                    (Some([left, right]), _) => format!("{left} = {right} - {gap}"),
                    (None, _) => format!("{} at the far edge of the grid", field_name(&left)?),
                };
                let slack = right.combined(Operator::Subtract, left);
                if slack.range(&spec.bounds).low > gap {
                    return None;
                }
                (name, slack, gap, false)
            }
        };
    let range = term.range(&spec.bounds);
    (range.low < range.high)
        .then_some(Limit { name, target: Target::Value { term, list, value, is_upper } })
}

fn of_words(spec: &Spec, variable: Variable) -> impl Iterator<Item = Limit> {
    let field = spec.field(variable);
    field.words.iter().take(MAX_WORDS).zip(0..).map(move |(word, value)| Limit {
        name: format!("{} = {word}", field.name),
        target: Target::Value {
            term: Expr::Variable(variable),
            list: field.list,
            value,
            is_upper: false,
        },
    })
}

fn of_group(spec: &Spec, group: usize) -> Vec<Limit> {
    let set = &spec.groups[group].set;
    let counts = match spec.groups[group].count {
        Count::Between { least, most } if least == most => Vec::new(),
        Count::Between { least, most: usize::MAX } => vec![least],
        Count::Between { least, most } => vec![least, most],
        Count::Pairs => vec![0, 2 * set.len()],
    };
    let limit = |cells: usize| Limit {
        name: format!("count({}) = {cells}", spec.spelling.set_name(set)),
        target: Target::Count { group, cells },
    };
    let mut limits: Vec<Limit> = counts.into_iter().map(limit).collect();
    let name = spec.spelling.set_name(set);
    if matches!(spec.groups[group].count, Count::Between { least, most } if least < *SEVERAL.start() && most > *SEVERAL.start())
    {
        limits.push(Limit { name: format!("several of `{name}`"), target: Target::Several(group) });
    }
    let may_be_on_edge =
        spec.border.as_ref().is_none_or(|(border, _)| !border.intersection(set).is_empty());
    let is_fixed = spec.fixed.iter().any(|fixed| !fixed.set.intersection(set).is_empty());
    let may_occur = !matches!(spec.groups[group].count, Count::Between { most: 0, .. });
    if may_be_on_edge && may_occur && !is_fixed && spec.lattice.is_none() && spec.layers().is_none()
    {
        let sides = Heading::ALL.into_iter().zip(["top", "right", "bottom", "left"]);
        let on_edge = |(heading, side)| Limit {
            name: format!("`{name}` on the {side} edge"),
            target: Target::OnEdge(group, heading),
        };
        limits.extend(sides.map(on_edge));
    }
    limits
}

/// All of a small set, and the two ends of a large one.
fn of_symbols(spec: &Spec, set: &SymbolSet) -> Vec<Limit> {
    const SMALL_SET: usize = 6;
    let is_certain = |symbol: Symbol| match spec.group_of(symbol).map(|group| group.count) {
        Some(Count::Between { most: 0, .. }) => true,
        Some(Count::Between { least: 1.., .. }) => set.len() == 1,
        _ => false,
    };
    let ranks =
        if set.len() <= SMALL_SET { (0..set.len()).collect() } else { vec![0, set.len() - 1] };
    let symbols = ranks.into_iter().map(|rank| set.nth(rank)).filter(|&symbol| !is_certain(symbol));
    let limit = |symbol: Symbol| Limit {
        name: format!("the symbol `{}`", spec.spelling.name(symbol)),
        target: Target::Symbol(symbol),
    };
    symbols.map(limit).collect()
}

fn clamped(value: i128) -> usize {
    usize::try_from(value.max(0)).unwrap_or(usize::MAX)
}

impl Limit {
    pub fn boundary(&self, spec: &Spec, file: &[&Instance]) -> Boundary {
        let name = self.name.clone();
        match &self.target {
            Target::Value { term, list, value: wanted, is_upper } => {
                let mut highest = 0;
                let is_reached = file.iter().any(|case| {
                    let found = case.for_each_line(
                        spec,
                        *list,
                        &mut case.variables(spec),
                        |_, variables| {
                            let value = term.value(variables);
                            highest = highest.max(value);
                            (value == *wanted).then_some(())
                        },
                    );
                    found.is_some()
                });
                match is_upper {
                    true => Boundary::new(name, clamped(highest), clamped(*wanted)),
                    false => Boundary::whether(name, is_reached),
                }
            }
            Target::Count { group, cells } => {
                let set = &spec.groups[*group].set;
                let count = |case: &&Instance| case.cells.count(set);
                Boundary::whether(name, file.iter().any(|case| count(case) == *cells))
            }
            Target::Symbol(symbol) => {
                Boundary::whether(name, file.iter().any(|case| case.cells.contains(*symbol)))
            }
            Target::Several(group) => {
                let set = &spec.groups[*group].set;
                let has_several = |case: &&Instance| {
                    let count = case.cells.count(set);
                    SEVERAL.contains(&count) && 3 * count <= case.cells.len()
                };
                Boundary::whether(name, file.iter().any(has_several))
            }
            Target::OnEdge(group, heading) => {
                // In a single row or column, it would be on two edges and test neither.
                let is_there = |case: &&Instance| {
                    let is_inside =
                        |cell: Cell, heading: Heading| case.size.contains(cell.step(heading));
                    let cells = case.cells_of(&spec.groups[*group].set);
                    cells
                        .into_iter()
                        .any(|cell| !is_inside(cell, *heading) && is_inside(cell, heading.back()))
                };
                Boundary::whether(name, file.iter().any(is_there))
            }
            Target::Cases(most) => Boundary::new(name, file.len(), *most),
            Target::Sum(place) => {
                let terms = file.iter().map(|case| case.sum_terms(spec)[*place]);
                let total = terms.fold(0, i128::saturating_add);
                Boundary::new(name, clamped(total), clamped(spec.sums[*place].allowed.high))
            }
        }
    }
}
