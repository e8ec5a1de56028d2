//! Checks a case against every rule of its description. Generated, mutated and shrunk cases all
//! pass through here, so the code that makes them only has to try.

use std::collections::{BTreeMap, HashSet};

use super::expr::{Interval, Variable};
use super::instance::Instance;
use super::spec::{Cases, Constraint, Count, Counted, Group, InputLine, Joined, SourceLine, Spec};
use super::write::write_fields;
use crate::grid::BitGrid;
use crate::grid::geometry::Cell;
use crate::text::counted;

/// A rule that a case breaks.
#[derive(Clone, Debug)]
pub(super) struct Breach {
    pub rule: SourceLine,
    pub place: Place,
    pub message: String,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Place {
    Case,
    Field {
        field: Variable,
        line: usize,
    },
    Cell(Cell),
    /// In the grid at this place among all.
    LaterCell(usize, Cell),
}

fn breach<T>(rule: SourceLine, place: Place, message: String) -> Result<T, Breach> {
    Err(Breach { rule, place, message })
}

pub(super) fn check(spec: &Spec, case: &Instance) -> Result<(), Breach> {
    let mut variables = case.variables(spec);
    check_limits(spec, case, &mut variables)?;
    check_positions(spec, case)?;
    check_texts(spec, case)?;
    check_first_line(spec, case)?;
    for (later, own) in spec.later.iter().enumerate() {
        check(own, &case.with_only_later(later)).map_err(|breach| match breach.place {
            Place::Cell(cell) => Breach { place: Place::LaterCell(later + 1, cell), ..breach },
            _ => Breach { message: format!("in grid {}, {}", later + 2, breach.message), ..breach },
        })?;
    }
    let Some(grid) = &spec.grid else { return Ok(()) };
    let sides = [&grid.rows, &grid.cols].map(|side| side.value(&variables));
    let has_even_side = sides.iter().any(|side| side % 2 == 0);
    if sides != [case.size.rows as i128, case.size.cols as i128]
        || spec.lattice.is_some() && has_even_side
    {
        return breach(grid.line, Place::Case, format!("a grid cannot be {}", case.size));
    }
    for group in &spec.groups {
        check_group(spec, case, group)?;
    }
    check_edges(spec, case)?;
    check_fixed(spec, case, &mut variables)?;
    check_joined(spec, case, &mut variables)
}

fn check_limits(spec: &Spec, case: &Instance, variables: &mut [Interval]) -> Result<(), Breach> {
    for (index, list) in spec.lists.iter().enumerate() {
        if case.value(list.count) != case.list_length(spec, index) as i64 {
            let field = spec.field(list.count);
            return breach(field.line, Place::Case, format!("expected {} lines", field.name));
        }
    }
    for constraint in spec.constraints.iter().filter(|constraint| !constraint.is_hint) {
        let broken = case.for_each_line(spec, constraint.list, variables, |line, variables| {
            (!constraint.can_hold(variables))
                .then(|| limit_breach(spec, constraint, line, variables))
        });
        broken.map_or(Ok(()), Err)?;
    }
    Ok(())
}

fn limit_breach(
    spec: &Spec,
    constraint: &Constraint,
    line: usize,
    variables: &[Interval],
) -> Breach {
    let name = |variable: Variable| match spec.fields.get(variable.0) {
        Some(field) if field.is_string() => format!("len({})", field.name),
        Some(field) => field.name.clone(),
        None => {
            let Counted { set, is_of_edge } = &spec.counted[variable.0 - spec.fields.len()];
            format!(
                "{}({})",
                if *is_of_edge { "edge" } else { "count" },
                spec.spelling.set_name(set)
            )
        }
    };
    let value =
        |&variable: &Variable| format!("{} = {}", name(variable), variables[variable.0].low);
    let values: Vec<String> = constraint.variables.iter().map(value).collect();
    let last_field =
        constraint.variables.iter().filter(|variable| variable.0 < spec.fields.len()).max();
    Breach {
        rule: constraint.line,
        place: last_field.map_or(Place::Case, |&field| Place::Field { field, line }),
        message: format!("expected {}, found {}", constraint.text, values.join(", ")),
    }
}

/// A case whose first line is the terminator would end the file.
fn check_first_line(spec: &Spec, case: &Instance) -> Result<(), Breach> {
    let (Cases::Until(terminator), InputLine::Fields(fields)) = (&spec.cases, spec.first_line())
    else {
        return Ok(());
    };
    let mut line = Vec::new();
    write_fields(spec, case, fields, 0, &mut line);
    if line.trim_ascii_end() != terminator.as_bytes() {
        return Ok(());
    }
    breach(
        spec.field(fields[0]).line,
        Place::Case,
        format!("a case cannot start with `{terminator}`"),
    )
}

fn check_texts(spec: &Spec, case: &Instance) -> Result<(), Breach> {
    for (&string, texts) in &case.texts {
        if !texts.iter().map(|text| text.len() as i64).eq(case.values[string.0].iter().copied()) {
            let field = spec.field(string);
            return breach(field.line, Place::Case, format!("{} is too long to make", field.name));
        }
    }
    Ok(())
}

fn check_positions(spec: &Spec, case: &Instance) -> Result<(), Breach> {
    let mut taken = HashSet::new();
    for spot in case.spots(spec) {
        let position = spot.position;
        let place = Place::Field { field: position.row, line: spot.line };
        let name =
            || format!("`{} {}`", spec.field(position.row).name, spec.field(position.col).name);
        let cell = case.cell_of(spot);
        if let Some(on) = &position.on
            && !on.contains(case.at(cell))
        {
            let (wanted, found) = (spec.spelling.set_name(on), spec.spelling.name(case.at(cell)));
            return breach(
                position.line,
                place,
                format!("expected {} on `{wanted}`, found it on `{found}`", name()),
            );
        }
        let coordinates = [position.row, position.col]
            .map(|field| case.values[field.0][spot.line].wrapping_sub(position.from));
        if position.is_distinct && !taken.insert(coordinates) {
            return breach(
                position.line,
                place,
                format!("expected {} to differ from the other positions", name()),
            );
        }
    }
    Ok(())
}

fn check_group(spec: &Spec, case: &Instance, group: &Group) -> Result<(), Breach> {
    let Count::Between { least, most } = group.count else {
        let mut by_symbol: BTreeMap<_, Vec<Cell>> = BTreeMap::new();
        for cell in case.cells_of(&group.set) {
            by_symbol.entry(case.at(cell)).or_default().push(cell);
        }
        let Some((&symbol, cells)) = by_symbol.iter().find(|(_, cells)| cells.len() != 2) else {
            return Ok(());
        };
        let name = spec.spelling.name(symbol);
        let message = format!(
            "expected `{name}` twice or not at all, found {}",
            counted(cells.len(), "cell")
        );
        return breach(group.line, Place::Cell(cells[cells.len() - 1]), message);
    };
    if (least..=most).contains(&case.cells.count(&group.set)) {
        return Ok(());
    }
    let own = case.cells_of(&group.set);
    let wanted = match own.get(most) {
        _ if least == most => counted(least, "cell"),
        Some(_) => format!("at most {}", counted(most, "cell")),
        None => format!("at least {}", counted(least, "cell")),
    };
    let place = own.get(most).map_or(Place::Case, |&extra| Place::Cell(extra));
    let name = spec.spelling.set_name(&group.set);
    breach(group.line, place, format!("expected {wanted} of `{name}`, found {}", own.len()))
}

fn check_edges(spec: &Spec, case: &Instance) -> Result<(), Breach> {
    let Some(&cell) = case.misplaced_cells(spec).first() else { return Ok(()) };
    let found = spec.spelling.name(case.at(cell));
    if let Some((lattice, grid)) = spec.lattice.as_ref().zip(spec.grid.as_ref())
        && !lattice.at(cell).contains(case.at(cell))
    {
        let wanted = spec.spelling.set_name(lattice.at(cell));
        let message = format!("expected `{wanted}` in this place of the lattice, found `{found}`");
        return breach(grid.line, Place::Cell(cell), message);
    }
    match (&spec.border, &spec.on_edge) {
        (Some((border, line)), _) if case.size.is_on_edge(cell) => {
            let wanted = spec.spelling.set_name(border);
            breach(
                *line,
                Place::Cell(cell),
                format!("expected `{wanted}` on the edge, found `{found}`"),
            )
        }
        (_, Some((_, line))) => {
            breach(*line, Place::Cell(cell), format!("expected `{found}` only on the edge"))
        }
        _ => Ok(()),
    }
}

fn check_fixed(spec: &Spec, case: &Instance, variables: &mut [Interval]) -> Result<(), Breach> {
    for fixed in &spec.fixed {
        for cell in case.cells_named(spec, &fixed.cell, variables) {
            if !case.size.contains(cell) {
                return breach(
                    fixed.line,
                    Place::Case,
                    format!("the cell `{}` is off the grid", fixed.cell.text),
                );
            }
            if !fixed.set.contains(case.at(cell)) {
                let (wanted, found) =
                    (spec.spelling.set_name(&fixed.set), spec.spelling.name(case.at(cell)));
                return breach(
                    fixed.line,
                    Place::Cell(cell),
                    format!("expected `{wanted}` at {cell}, found `{found}`"),
                );
            }
        }
    }
    Ok(())
}

/// Gives the cells that `joined` wants linked, some of which may be walls. It gives None if one is
/// off the grid.
pub(super) fn cells_to_join(
    spec: &Spec,
    joined: &Joined,
    case: &Instance,
    variables: &mut [Interval],
) -> Option<BitGrid> {
    let Joined::These { cells, symbols } = joined else { return Some(case.floor(spec)) };
    let mut all = case.plane(symbols);
    for cell in cells.iter().flat_map(|cell| case.cells_named(spec, cell, variables)) {
        all.set(case.size.contains(cell).then_some(cell)?, true);
    }
    Some(all)
}

fn check_joined(spec: &Spec, case: &Instance, variables: &mut [Interval]) -> Result<(), Breach> {
    let Some((joined, line)) = &spec.joined else { return Ok(()) };
    let Some(cells) = cells_to_join(spec, joined, case, variables) else {
        return breach(*line, Place::Case, "a cell to be joined is off the grid".to_owned());
    };
    let Some(first) = cells.open_cells().next() else { return Ok(()) };
    let reached = case.stack(spec).reachable(&case.floor(spec), first);
    let Some(cell) = (!&reached & &cells).open_cells().next() else { return Ok(()) };
    let message = match spec.wall.contains(case.at(cell)) {
        true => format!("expected {cell} to be joined, found a wall there"),
        false => format!("expected a way from {first} to {cell}, found none"),
    };
    breach(*line, Place::Cell(cell), message)
}
