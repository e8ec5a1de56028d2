//! Guesses what each field of a layout is, and its limits.

use std::collections::BTreeSet;

use super::Draft;
use super::layout::{Layout, Observed, Part, Rows, Side, fields_by_part, lone_fields};
use crate::grid::geometry::Cell;

/// Hardly any problem allows less, so sides are taken to go up to this at least.
const SAFE_SIDE: i64 = 8;

pub(super) struct Fields<'a> {
    layout: &'a Layout<'a>,
    pub names: Vec<String>,
    pub positions: Vec<Position>,
    sides: Vec<usize>,
    counts: Vec<usize>,
}

#[derive(Clone, Copy)]
pub(super) struct Position {
    pub row: usize,
    pub col: usize,
    pub from: i64,
    pub is_in_list: bool,
}

impl Position {
    /// None if one of them is off the grid.
    pub fn cells(self, case: &Observed) -> Option<Vec<Cell>> {
        let coordinate = |word: &str, length: usize| {
            usize::try_from(word.parse::<i64>().ok()?.checked_sub(self.from)?)
                .ok()
                .filter(|&at| at < length)
        };
        let cell = |(row, col): (&&str, &&str)| {
            Some(Cell::new(
                coordinate(row, case.grid.len())?,
                coordinate(col, case.grid.first()?.len())?,
            ))
        };
        case.fields[self.row].iter().zip(&case.fields[self.col]).map(cell).collect()
    }
}

impl<'a> Fields<'a> {
    pub fn new(layout: &'a Layout<'a>) -> Self {
        let total = layout.samples[0][0].fields.len();
        let mut fields = Self {
            layout,
            names: vec![String::new(); total],
            positions: Vec::new(),
            sides: Vec::new(),
            counts: Vec::new(),
        };
        for part in &layout.parts {
            match *part {
                Part::Grid { rows, cols, .. } => {
                    let names = if rows == cols { ["N", "N"] } else { ["H", "W"] };
                    for (side, name) in [rows, cols].into_iter().zip(names) {
                        if let Side::Field(field) = side {
                            fields.names[field] = name.to_owned();
                            fields.sides.push(field);
                        }
                    }
                }
                Part::List { count, .. } => fields.counts.push(count),
                Part::Fields { .. } => {}
            }
        }
        for (number, count) in (1..).zip(fields.counts.clone()) {
            if fields.names[count].is_empty() {
                fields.names[count] =
                    if fields.counts.len() == 1 { "K".to_owned() } else { format!("K{number}") };
            }
        }
        fields.find_positions();
        for (number, name) in (1..).zip(fields.names.iter_mut().filter(|name| name.is_empty())) {
            *name = format!("p{number}");
        }
        fields
    }

    /// Two spare numbers side by side that always lie in the grid. On the line of the grid's size
    /// they are as likely to be parameters, so there it takes four.
    fn find_positions(&mut self) {
        let layout = self.layout;
        for (part, own) in layout.parts.iter().zip(fields_by_part(&layout.parts)) {
            let spare: Vec<usize> =
                own.clone().filter(|&field| self.names[field].is_empty()).collect();
            if spare.len() < 4 && own.clone().any(|field| self.sides.contains(&field)) {
                continue;
            }
            let is_in_list = matches!(part, Part::List { .. });
            let pairs: Vec<[usize; 2]> = spare.as_chunks().0.to_vec();
            let has_zero =
                |field: &usize| layout.cases().any(|case| case.fields[*field].contains(&"0"));
            let from = i64::from(!pairs.iter().flatten().any(has_zero));
            for [first, second] in pairs {
                let readings = [(first, second), (second, first)].map(|(row, col)| Position {
                    row,
                    col,
                    from,
                    is_in_list,
                });
                let fits =
                    |position: &Position| layout.cases().all(|case| position.cells(case).is_some());
                if let Some(position) = readings
                    .into_iter()
                    .find(fits)
                    .filter(|_| !layout.samples[0][0].grid.is_empty())
                {
                    self.positions.push(position);
                    self.names[position.row] = format!("r{}", self.positions.len());
                    self.names[position.col] = format!("c{}", self.positions.len());
                }
            }
        }
    }

    fn side_name(&self, side: Side, unprinted: &str) -> String {
        match side {
            Side::Field(field) => self.names[field].clone(),
            Side::One => "1".to_owned(),
            Side::Unprinted => unprinted.to_owned(),
        }
    }

    /// The names of the numbers of rows and of columns.
    pub fn grid_sides(&self) -> Option<[String; 2]> {
        self.layout.parts.iter().find_map(|part| match *part {
            Part::Grid { rows, cols, .. } => {
                Some([self.side_name(rows, "H"), self.side_name(cols, "W")])
            }
            _ => None,
        })
    }

    pub fn write_input(&self, draft: &mut Draft) {
        let mut text = String::new();
        for (part, own) in self.layout.parts.iter().zip(fields_by_part(&self.layout.parts)) {
            let names = self.names[own].join(" ");
            text += &match *part {
                Part::Fields { .. } => names,
                Part::List { count, .. } => format!("{} times: {names}", self.names[count]),
                Part::Grid { kind, .. } => {
                    let spaced = if kind == Rows::Spaced { " spaced" } else { "" };
                    format!("grid {}{spaced}", self.grid_sides().unwrap_or_default().join(" "))
                }
            };
            text += "\n";
        }
        draft.line(&format!("input = \"\"\"\n{text}\"\"\""));
    }

    fn words(&self, field: usize) -> impl Iterator<Item = &str> {
        self.layout.cases().flat_map(move |case| case.fields[field].iter().copied())
    }

    /// The least and the greatest value seen, unless the field is a word.
    fn range_seen(&self, field: usize) -> Option<(i64, i64)> {
        let values: Vec<i64> =
            self.words(field).map(|word| word.parse().ok()).collect::<Option<_>>()?;
        Some((values.iter().copied().min().unwrap_or(1), values.iter().copied().max().unwrap_or(1)))
    }

    /// `least_side` is what the rules about the grid's edge need.
    pub fn write_limits(&self, draft: &mut Draft, least_side: i64) {
        let mut limits = self.side_limits(draft, least_side);
        let mut words = Vec::new();
        let is_position = |field: usize| {
            self.positions.iter().any(|position| position.row == field || position.col == field)
        };
        for (field, name) in self
            .names
            .iter()
            .enumerate()
            .filter(|(field, _)| !self.sides.contains(field) && !is_position(*field))
        {
            match self.range_seen(field) {
                Some((least, most)) => limits.push(format!("{} <= {name} <= {most}", least.min(1))),
                None => {
                    let seen: BTreeSet<&str> = self.words(field).collect();
                    words.push(format!(
                        "{name} = {}",
                        super::quote(&seen.into_iter().collect::<Vec<_>>().join(" "))
                    ));
                }
            }
        }
        let has_others = !words.is_empty()
            || lone_fields(&self.layout.parts)
                .iter()
                .any(|field| !self.sides.contains(field) && !is_position(*field));
        if has_others {
            draft.guess("a number that is no side or position is at least 1, and no larger than in the samples.");
        }
        if !limits.is_empty() {
            let quoted: Vec<String> = limits.iter().map(|limit| super::quote(limit)).collect();
            draft.line(&format!("limits = [{}]", quoted.join(", ")));
        }
        if !words.is_empty() {
            draft.guess("the words in the samples are all that there are.");
            draft.line(&format!("words = {{ {} }}", words.join(", ")));
        }
    }

    fn side_limits(&self, draft: &mut Draft, least_side: i64) -> Vec<String> {
        let Some([rows, cols]) = self.grid_sides() else { return Vec::new() };
        let sizes: Vec<[i64; 2]> = self
            .layout
            .cases()
            .map(|case| [case.grid.len() as i64, case.grid[0].len() as i64])
            .collect();
        let mut limits = Vec::new();
        for (axis, name) in [&rows, &cols].into_iter().enumerate().filter(|(_, name)| *name != "1")
        {
            let seen = || sizes.iter().map(|size| size[axis]);
            let is_printed = self.names.contains(name);
            let (least, most) = (seen().min().unwrap_or(1), seen().max().unwrap_or(1));
            // A program that is told no size may rely on the one that it has been promised.
            let (least, most) = if is_printed {
                (least.min(least_side), most.max(SAFE_SIDE))
            } else {
                (least, most)
            };
            limits.push(format!("{least} <= {name} <= {most}"));
        }
        limits.dedup();
        draft.guess("the sides stay near those of the samples. A sample cannot show the real limits, so put the statement's here.");
        let are_both_printed =
            rows != cols && [&rows, &cols].iter().all(|name| self.names.contains(name));
        if are_both_printed && sizes.iter().all(|[rows, cols]| rows == cols) {
            draft.guess("grids are square, since square samples do not show whether rows or columns come first.");
            limits.push(format!("{rows} == {cols}"));
        }
        limits
    }
}
