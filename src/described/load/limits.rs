//! Reads `limits`, adds the limits that other keys imply, and works out each variable's bounds.

use super::expression::Scanner;
use super::value::{Mistake, Value};
use crate::described::expr::{Expr, Interval, Operator, Variable};
use crate::described::ranges::narrowed;
use crate::described::spec::{Constraint, Count, Counted, SourceLine, Spec, Sum};

/// Stands for no bound while the bounds are worked out.
const FAR: i128 = 1 << 110;
/// Limits that narrow one another a little at a time are given up after this many passes.
const MAX_PASSES: usize = 64;

/// One of the expressions in a chain.
#[derive(Clone)]
struct Term {
    expr: Expr,
    is_sum: bool,
    text: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Sign {
    AtMost,
    Below,
    Equal,
}

impl Sign {
    const ALL: [(Self, &str); 3] = [(Self::AtMost, "<="), (Self::Below, "<"), (Self::Equal, "==")];
}

pub(super) fn read_limits(spec: &mut Spec, value: &Value) -> Result<(), Mistake> {
    for limit in value.items() {
        let text = limit.text("1 <= H, W <= 100")?;
        read_chain(spec, text, limit.line)
            .map_err(|why| limit.line.mistake(format!("in the limit `{text}`: {why}")))?;
    }
    Ok(())
}

fn read_terms(scanner: &mut Scanner) -> Result<Vec<Term>, String> {
    let mut terms = Vec::new();
    loop {
        let start = scanner.rest;
        let is_sum = scanner.take_call("sum");
        let expr = scanner.expression()?;
        if is_sum {
            scanner.close_bracket()?;
        }
        let text = start[..start.len() - scanner.rest.len()].trim().to_owned();
        terms.push(Term { expr, is_sum, text });
        if !scanner.take(",") {
            return Ok(terms);
        }
    }
}

fn read_chain(spec: &mut Spec, text: &str, line: SourceLine) -> Result<(), String> {
    let mut scanner = Scanner::new(spec, text);
    let mut lefts = read_terms(&mut scanner)?;
    loop {
        let found = Sign::ALL.into_iter().find(|(_, sign)| scanner.take(sign));
        let (relation, sign) = found.ok_or_else(|| scanner.unexpected("`<=`, `<` or `==`"))?;
        let rights = read_terms(&mut scanner)?;
        for left in &lefts {
            for right in &rights {
                let text = format!("{} {sign} {}", left.text, right.text);
                add(scanner.spec, left, i128::from(relation == Sign::Below), right, &text, line)?;
                if relation == Sign::Equal {
                    add(scanner.spec, right, 0, left, &text, line)?;
                }
            }
        }
        if scanner.is_at_end() {
            return Ok(());
        }
        lefts = rights;
    }
}

/// The list whose fields are among `variables`.
pub(super) fn list_of(spec: &Spec, variables: &[Variable]) -> Result<Option<usize>, String> {
    let mut lists = variables.iter().filter_map(|variable| spec.fields.get(variable.0)?.list);
    let first = lists.next();
    if lists.any(|other| Some(other) != first) {
        return Err("it mixes the fields of two lists".to_owned());
    }
    Ok(first)
}

fn constraint(
    spec: &Spec,
    left: Expr,
    gap: i128,
    right: Expr,
    text: &str,
    line: SourceLine,
) -> Result<Constraint, String> {
    let mut variables = [left.variables(), right.variables()].concat();
    variables.sort_by_key(|variable| variable.0);
    variables.dedup();
    let list = list_of(spec, &variables)?;
    Ok(Constraint {
        left,
        gap,
        right,
        variables,
        list,
        is_hint: false,
        text: text.to_owned(),
        line,
    })
}

fn add(
    spec: &mut Spec,
    left: &Term,
    gap: i128,
    right: &Term,
    text: &str,
    line: SourceLine,
) -> Result<(), String> {
    let mut constraint = constraint(spec, left.expr.clone(), gap, right.expr.clone(), text, line)?;
    if left.is_sum || right.is_sum {
        let (term, bound) = if left.is_sum { (left, right) } else { (right, left) };
        if bound.is_sum || !bound.expr.variables().is_empty() {
            return Err("a sum can be compared only with a number".to_owned());
        }
        let bound = bound.expr.value(&[]);
        let allowed = if left.is_sum {
            Interval::new(i128::MIN, bound.saturating_sub(gap))
        } else {
            Interval::new(bound.saturating_add(gap), i128::MAX)
        };
        spec.sums.push(Sum {
            term: term.expr.clone(),
            list: constraint.list,
            allowed,
            text: text.to_owned(),
        });
        constraint.is_hint = true;
    }
    spec.constraints.push(constraint);
    Ok(())
}

/// `low <= variable <= high`.
fn imply(
    spec: &mut Spec,
    variable: Variable,
    [low, high]: [Expr; 2],
    text: &str,
    line: SourceLine,
) {
    for (left, right) in [(low, Expr::Variable(variable)), (Expr::Variable(variable), high)] {
        spec.constraints
            .push(constraint(spec, left, 0, right, text, line).expect("sides are in no list"));
    }
}

fn add_implied(spec: &mut Spec) {
    let Some(grid) = spec.grid.clone().or_else(|| spec.board.clone()) else { return };
    let layers = grid.layers.iter().flat_map(|layers| [&layers.count, &layers.height]);
    let later = spec.later.iter().flat_map(|own| &own.grid).flat_map(|own| [&own.rows, &own.cols]);
    let sides: Vec<Expr> =
        [&grid.rows, &grid.cols].into_iter().chain(layers).chain(later).cloned().collect();
    for side in sides {
        let limit = constraint(spec, Expr::Number(1), 0, side, "a side of at least 1", grid.line);
        spec.constraints.push(Constraint { is_hint: true, ..limit.expect("sides are in no list") });
    }
    for position in spec.positions.clone() {
        for (field, side) in [(position.row, &grid.rows), (position.col, &grid.cols)] {
            let first = i128::from(position.from);
            let last = side.clone().combined(Operator::Add, Expr::Number(first - 1));
            let text = format!("{} to be in the grid", spec.field(field).name);
            imply(spec, field, [Expr::Number(first), last], &text, position.line);
        }
    }
    let area = grid.rows.combined(Operator::Multiply, grid.cols);
    for place in 0..spec.counted.len() {
        let Counted { set, is_of_edge } = &spec.counted[place];
        let mut least = 0;
        for group in spec.groups.iter().filter(|group| !is_of_edge && group.set.is_within(set)) {
            if let Count::Between { least: own, .. } = group.count {
                least += own as i128;
            }
        }
        let text = format!("a possible number of `{}`", spec.spelling.set_name(set));
        let first = spec.constraints.len();
        imply(
            spec,
            spec.count_variable(place),
            [Expr::Number(least), area.clone()],
            &text,
            grid.line,
        );
        spec.constraints[first..].iter_mut().for_each(|constraint| constraint.is_hint = true);
    }
}

/// Sets `spec.bounds`, once every key that has an expression has been read.
pub(super) fn work_out_bounds(spec: &mut Spec) -> Result<(), Mistake> {
    add_implied(spec);
    narrow_bounds(spec)
}

/// Sets `spec.bounds` from the limits as they stand.
pub(in crate::described) fn narrow_bounds(spec: &mut Spec) -> Result<(), Mistake> {
    let mut bounds = vec![Interval::new(-FAR, FAR); spec.fields.len() + spec.counted.len()];
    for field in spec.field_variables() {
        check_is_bounded(spec, field)?;
        let words = spec.field(field).words.len() as i128;
        if words > 0 {
            bounds[field.0] = Interval::new(0, words - 1);
        } else if spec.field(field).is_string() {
            bounds[field.0].low = 1;
        } else if spec.is_list_count(field) {
            bounds[field.0].low = 0;
        }
    }
    for _ in 0..MAX_PASSES {
        let before = bounds.clone();
        for constraint in &spec.constraints {
            let impossible = || {
                constraint.line.mistake(format!(
                    "no input can meet `{}` together with the other limits",
                    constraint.text
                ))
            };
            if !constraint.can_hold(&bounds) {
                return Err(impossible());
            }
            let is_narrowed = |variable: &&Variable| {
                spec.fields.get(variable.0).and_then(|field| field.list) == constraint.list
            };
            for &variable in constraint.variables.iter().filter(is_narrowed) {
                bounds[variable.0] =
                    narrowed(constraint, variable, &mut bounds).ok_or_else(impossible)?;
            }
        }
        if bounds == before {
            break;
        }
    }
    for (field, bound) in spec.fields.iter().zip(&bounds) {
        if i64::try_from(bound.low).is_err() || i64::try_from(bound.high).is_err() {
            let name = &field.name;
            return Err(field.line.mistake(format!("the limits do not keep `{name}` within 64 bits; bound it by numbers, as in \"1 <= {name} <= 100\"")));
        }
    }
    for grid in spec.grid.iter().filter(|_| spec.lattice.is_some()) {
        for side in [&grid.rows, &grid.cols] {
            if let Expr::Variable(field) = side {
                let Interval { low, high } = bounds[field.0];
                bounds[field.0] = Interval::new(low | 1, ((high - 1) | 1).max(low | 1));
            }
        }
    }
    spec.bounds = bounds;
    Ok(())
}

fn check_is_bounded(spec: &Spec, variable: Variable) -> Result<(), Mistake> {
    let field = spec.field(variable);
    let alone = Expr::Variable(variable);
    let stated = || spec.constraints.iter().filter(|constraint| !constraint.is_hint);
    let missing =
        match (stated().any(|each| each.right == alone), stated().any(|each| each.left == alone)) {
            _ if !field.words.is_empty() => return Ok(()),
            (true, true) => return Ok(()),
            (false, true) if field.is_string() => return Ok(()),
            (true, false) => "upper bound",
            (false, true) => "lower bound",
            (false, false) => "bounds",
        };
    let name = &field.name;
    let term = if field.is_string() { format!("len({name})") } else { name.clone() };
    Err(field.line.mistake(format!(
        "the field `{name}` has no {missing}; add one such as \"1 <= {term} <= 100\" to `limits`"
    )))
}
