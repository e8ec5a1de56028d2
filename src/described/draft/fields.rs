//! Guesses what each field of a layout is, and names it.

use std::collections::BTreeSet;

use anyhow::Result;

use super::layout::{GridPart, Layout, Observed, Part, Side, fields_by_part, is_number};
use super::positions::{self, Position};
use super::stated::Stated;
use super::symbols::Symbols;
use super::{Draft, quote};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Side,
    Count,
    Position,
    /// Of the string at this place.
    Length(usize),
    Number,
    Word,
    Text,
}

pub(super) struct Fields<'a> {
    pub layout: &'a Layout<'a>,
    pub names: Vec<String>,
    pub roles: Vec<Role>,
    pub positions: Vec<Position>,
    /// The fields that are the rows and the columns of a grid that is not printed.
    pub board: Option<[usize; 2]>,
}

/// Such as `2103312`: long, and of a few low digits, as moves are and round numbers are not.
fn is_digit_string(word: &str) -> bool {
    word.len() >= 5
        && word.bytes().all(|digit| (b'0'..=b'4').contains(&digit))
        && !word.ends_with("00")
        && !word.contains("0000")
}

impl<'a> Fields<'a> {
    pub fn new(layout: &'a Layout<'a>, symbols: Option<&Symbols>, stated: &Stated) -> Result<Self> {
        let total = layout.samples[0][0].fields.len();
        let mut fields = Self {
            layout,
            names: Vec::new(),
            roles: vec![Role::Number; total],
            positions: Vec::new(),
            board: None,
        };
        for part in &layout.parts {
            if let Part::List { count, .. } = *part {
                fields.roles[count] = Role::Count;
            }
        }
        layout
            .grid_parts()
            .flat_map(GridPart::fields)
            .for_each(|side| fields.roles[side] = Role::Side);
        (0..total).for_each(|field| fields.find_text(field));
        (fields.board, fields.positions) = positions::find(&fields, symbols, stated)?;
        for position in &fields.positions {
            fields.roles[position.row] = Role::Position;
            fields.roles[position.col] = Role::Position;
        }
        fields.name_all(stated);
        Ok(fields)
    }

    /// The list that a field is in, by its place among the parts.
    pub fn list_of(&self, field: usize) -> Option<usize> {
        let place =
            fields_by_part(&self.layout.parts).iter().position(|own| own.contains(&field))?;
        matches!(self.layout.parts[place], Part::List { .. }).then_some(place)
    }

    /// A number, or the length of a string. A field outside lists has its value on every `line`.
    pub fn value(&self, case: &Observed, field: usize, line: usize) -> Option<i128> {
        let word = case.fields[field].get(if self.list_of(field).is_some() { line } else { 0 })?;
        if self.roles[field] == Role::Text {
            Some(word.chars().count() as i128)
        } else {
            word.parse().ok()
        }
    }

    /// Whether `holds` on each line of every case on which these fields have values.
    pub fn always(&self, involved: &[usize], holds: impl Fn(&Observed, usize) -> bool) -> bool {
        let lists: BTreeSet<usize> =
            involved.iter().filter_map(|&field| self.list_of(field)).collect();
        let lines = |case: &Observed| lists.first().map_or(1, |&list| case.lines[list].len());
        lists.len() <= 1
            && self.layout.cases().all(|case| (0..lines(case)).all(|line| holds(case, line)))
    }

    fn find_text(&mut self, field: usize) {
        const MOVES: &str = "UDLRNSEWFB^v<>";
        let words = || self.layout.words(field);
        let is_alone = fields_by_part(&self.layout.parts).contains(&(field..field + 1));
        let is_long = words().any(|word| word.chars().count() > 1);
        let gives_length = |&other: &usize| {
            let is_length = |case: &Observed, line: usize| {
                self.value(case, other, line)
                    == Some(case.fields[field][line].chars().count() as i128)
            };
            self.roles[other] == Role::Number
                && self.list_of(other) == self.list_of(field)
                && self.always(&[field], is_length)
        };
        let is_numbers = words().all(is_number);
        let may_have_length =
            is_long && (!is_numbers || is_alone && words().all(|word| word.len() > 3));
        let length = (0..field).rev().find(gives_length).filter(|_| may_have_length);
        let is_moves = is_long
            && words().all(|word| {
                word.chars()
                    .all(|letter| MOVES.contains(letter.to_ascii_uppercase()) || letter == 'v')
            });
        let is_digits = words().all(|word| word.bytes().all(|digit| digit.is_ascii_digit()));
        let is_digit_text = is_alone && is_digits && (!is_numbers || words().all(is_digit_string));
        if self.roles[field] == Role::Number && (length.is_some() || is_moves || is_digit_text) {
            self.roles[field] = Role::Text;
            length.into_iter().for_each(|length| self.roles[length] = Role::Length(field));
        } else if !is_numbers {
            self.roles[field] = Role::Word;
        }
    }

    fn name_all(&mut self, stated: &Stated) {
        let mut usual = vec![String::new(); self.roles.len()];
        let numbered = |name: &str, rank: usize| {
            if rank == 0 { name.to_owned() } else { format!("{name}{}", rank + 1) }
        };
        for (rank, grid) in
            self.layout.grid_parts().enumerate().collect::<Vec<_>>().into_iter().rev()
        {
            let names = if grid.rows == grid.cols { ["L", "N", "N"] } else { ["L", "H", "W"] };
            for (side, name) in
                [grid.layers, Some(grid.rows), Some(grid.cols)].into_iter().zip(names)
            {
                if let Some(Side::Field(field)) = side {
                    usual[field] = numbered(name, rank);
                }
            }
        }
        for (field, name) in self.board.into_iter().flatten().zip(["H", "W"]) {
            usual[field] = name.to_owned();
        }
        for (number, position) in (1..).zip(&self.positions) {
            usual[position.row] = format!("r{number}");
            usual[position.col] = format!("c{number}");
        }
        for (role, name) in [(Role::Count, "K"), (Role::Text, "S")] {
            let own = usual.iter_mut().zip(&self.roles).filter(|(_, own)| **own == role);
            own.enumerate().for_each(|(rank, (usual, _))| *usual = numbered(name, rank));
        }
        for (number, name) in (1..).zip(usual.iter_mut().filter(|name| name.is_empty())) {
            *name = format!("p{number}");
        }
        let name = |(field, mut usual): (usize, String)| {
            while stated.field_named(&usual).is_some() {
                usual.push('_');
            }
            stated.name_of(field).map_or(usual, str::to_owned)
        };
        self.names = usual.into_iter().enumerate().map(name).collect();
    }

    /// A later grid that is like the first shares its unprinted sides.
    pub fn unprinted_name(&self, usual: &str, rank: usize, grid: GridPart) -> String {
        let is_like_first = self.layout.grid_parts().next() == Some(grid);
        let mut name =
            if is_like_first { usual.to_owned() } else { format!("{usual}{}", rank + 1) };
        while self.names.contains(&name) {
            name.push('_');
        }
        name
    }

    /// As it stands in a limit.
    pub fn term(&self, field: usize) -> String {
        let name = &self.names[field];
        if self.roles[field] == Role::Text { format!("len({name})") } else { name.clone() }
    }

    pub fn with_role(&self, role: Role) -> impl Iterator<Item = usize> {
        (0..self.roles.len()).filter(move |&field| self.roles[field] == role)
    }

    pub fn write_texts(&self, draft: &mut Draft) {
        let entry = |field: usize, seen: BTreeSet<String>| {
            format!(
                "{} = {}",
                self.names[field],
                quote(&seen.into_iter().collect::<Vec<_>>().join(" "))
            )
        };
        let words =
            |field: usize| entry(field, self.layout.words(field).map(str::to_owned).collect());
        let letters = |field: usize| {
            entry(field, self.layout.words(field).flat_map(str::chars).map(String::from).collect())
        };
        let keys = [
            ("words", "words", self.with_role(Role::Word).map(words).collect::<Vec<_>>()),
            ("strings", "letters", self.with_role(Role::Text).map(letters).collect()),
        ];
        for (key, what, entries) in keys.into_iter().filter(|(_, _, entries)| !entries.is_empty()) {
            draft.guess(
                &format!("the {what} in the samples are all that there are."),
                &format!("{key} = {{ {} }}", entries.join(", ")),
            );
        }
    }
}
