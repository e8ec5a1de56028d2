//! Reads a `problem.toml`.

mod expression;
mod input;
mod limits;
mod open;
mod symbols;
mod symmetry;
mod value;

use std::path::{Path, PathBuf};

pub(super) use self::limits::narrow_bounds;
pub(crate) use self::value::Mistake;
use self::value::{Table, Value};
use super::generate::smallest_case;
use super::guesses::Open;
use super::instance::Instance;
use super::spec::{SourceLine, Spec};
use crate::exec::Exec;
use crate::settings::Settings;
use crate::text::{is_among, units};

#[rustfmt::skip]
const KEYS: &[&str] = &[
    "name", "cases", "max_cases", "input", "limits", "floor", "wall", "symbols", "words", "positions",
    "fixed", "border", "on_edge", "joined", "validator", "discard", "reference", "reference_time_limit",
    "tolerance", "ignore_case", "walk", "checker", "kattis_checker", "samples", "generator",
    "time_limit", "memory_limit", "stack_limit", "strings", "lattice", "symmetry", "directions",
    "statement", "answers", "unread",
];

pub(crate) struct Description {
    pub name: Option<String>,
    pub settings: Settings,
    pub(super) open: Open,
    /// The keys on these lines say how outputs are compared where no checker does that.
    comparing: Vec<SourceLine>,
    /// With one of its smallest cases. None if it has only a generator.
    pub(super) input: Option<(Spec, Instance)>,
}

impl Description {
    /// Gives the text of each guess that is still marked as one, and that a run relies on.
    pub fn marked_guesses(&self, has_checker: bool) -> Vec<String> {
        let in_force = self
            .open
            .markers
            .iter()
            .filter(|guess| !has_checker || !self.comparing.contains(&guess.line));
        in_force.map(|guess| guess.text.clone()).collect()
    }

    /// A description that parses, without the keys that name other files.
    pub fn without_files(text: &str) -> String {
        const FILE_KEYS: [&str; 7] = [
            "reference",
            "generator",
            "validator",
            "checker",
            "kattis_checker",
            "samples",
            "statement",
        ];
        value::without_keys(text, &FILE_KEYS)
    }

    /// Its paths are relative to `folder`. Nothing is opened or run.
    pub fn parse(text: &str, folder: &Path) -> Result<Self, Mistake> {
        let mut table = Table::parse(text)?;
        table.allow_only(KEYS)?;
        check_one_way_to_judge(&table)?;
        let is_comparing = |key: &str| is_among("answers walk tolerance ignore_case", key);
        let comparing = table.0.iter().filter(|value| is_comparing(&value.key));
        let comparing = comparing.map(|value| value.line).collect();
        let name =
            table.take("name").map(|name| name.text("labyrinth").map(str::to_owned)).transpose()?;
        let settings = read_settings(&mut table, folder)?;
        let open = open::read_open(&mut table, text)?;
        let input = match table.take("input") {
            Some(input) => {
                let spec = read_spec(&mut table, &input)?;
                let smallest = smallest_case(&spec).map_err(|breach| {
                    let line = breach.rule.max(SourceLine(1));
                    line.mistake(format!(
                        "found no input that meets this rule together with the others ({})",
                        breach.message
                    ))
                })?;
                Some((spec, smallest))
            }
            None if settings.generator.is_none() => {
                return Err(SourceLine(1).mistake("a description needs `input`, which gives the lines of a case, or a `generator`"));
            }
            None => None,
        };
        if let Some(unused) = table.0.first() {
            let needed = if input.is_some() { "a `grid` line in `input`" } else { "`input`" };
            return Err(unused.line.mistake(format!("`{}` needs {needed}", unused.key)));
        }
        Ok(Self {
            name: name.filter(|name| !name.trim().is_empty()),
            settings,
            open,
            comparing,
            input,
        })
    }
}

fn check_one_way_to_judge(table: &Table) -> Result<(), Mistake> {
    // Only a checker knows which part of an answer a symmetry keeps.
    for rivals in [["walk", "checker", "kattis_checker"], ["symmetry", "checker", "kattis_checker"]]
    {
        let mut given = table.0.iter().filter(|value| rivals.contains(&&*value.key));
        if let (Some(first), Some(second)) = (given.next(), given.next()) {
            let advice = format!("give `{}` or `{}`, and not both", first.key, second.key);
            return Err(second.line.mistake(advice));
        }
    }
    Ok(())
}

fn read_spec(table: &mut Table, input: &Value) -> Result<Spec, Mistake> {
    let mut spec = Spec::default();
    if let Some(cases) = table.take("cases") {
        spec.cases = input::read_cases(&cases)?;
    }
    if let Some(most) = table.take("max_cases") {
        let count = expression::number(most.text_or_number("100")?)
            .and_then(|count| usize::try_from(count).ok());
        spec.max_cases = Some(
            count
                .filter(|&count| count > 0)
                .ok_or_else(|| most.expected("a number of at least 1"))?,
        );
    }
    let later = input::read_input(&mut spec, input)?;
    spec.later =
        later.into_iter().map(|grid| Spec { grid: Some(grid), ..Spec::default() }).collect();
    if spec.layers().is_some() {
        refuse_cells_in_layers(table)?;
    }
    if let Some(words) = table.take("words") {
        input::read_words(&mut spec, &words)?;
    }
    if let Some(strings) = table.take("strings") {
        input::read_strings(&mut spec, &strings)?;
    }
    symbols::read_alphabet(&mut spec, table)?;
    if let Some(positions) = table.take("positions") {
        symbols::read_positions(&mut spec, &positions)?;
    }
    if let Some(limits) = table.take("limits") {
        limits::read_limits(&mut spec, &limits)?;
    }
    if spec.grid.is_some() {
        symbols::read_cell_rules(&mut spec, table)?;
        spec.walk =
            table.take("walk").map(|walk| symbols::read_walk(&mut spec, &walk)).transpose()?;
    }
    if let Some(value) = table.take("symmetry") {
        spec.symmetries = symmetry::read_symmetry(&spec, &value)?;
    }
    if let Some(value) = table.take("directions") {
        spec.directions = symmetry::read_directions(&spec, &value)?;
    }
    limits::work_out_bounds(&mut spec)?;
    spec.share_with_later_grids();
    Ok(spec)
}

fn refuse_cells_in_layers(table: &Table) -> Result<(), Mistake> {
    const KEYS: [&str; 6] = ["positions", "fixed", "border", "on_edge", "walk", "lattice"];
    match table.0.iter().find(|value| KEYS.contains(&&*value.key)) {
        Some(value) => {
            Err(value.wrong("it names cells or an edge, so it is not for a grid in layers"))
        }
        None => Ok(()),
    }
}

fn read_settings(table: &mut Table, folder: &Path) -> Result<Settings, Mistake> {
    let mut exec = |key: &str| -> Result<Option<Exec>, Mistake> {
        let Some(value) = table.take(key) else { return Ok(None) };
        Ok(Some(Exec { folder: Some(folder.to_owned()), ..Exec::new(value.text("brute.cpp")?) }))
    };
    let mut settings = Settings {
        reference: exec("reference")?,
        generator: exec("generator")?,
        validator: exec("validator")?,
        checker: exec("checker")?,
        kattis_checker: exec("kattis_checker")?,
        reference_time_limit: parsed(
            table,
            "reference_time_limit",
            "10s",
            units::positive_duration,
        )?,
        time_limit: parsed(table, "time_limit", "2s", units::positive_duration)?,
        memory_limit: parsed(table, "memory_limit", "256M", units::memory)?,
        stack_limit: parsed(table, "stack_limit", "8M", units::memory)?,
        tolerance: parsed(table, "tolerance", "1e-6", units::tolerance)?,
        discard: parsed(table, "discard", "-1", |words| match words.trim() {
            "" => Err("expected the words that an answer to be discarded ends with".to_owned()),
            words => Ok(words.to_owned()),
        })?,
        ignore_case: table.take("ignore_case").map_or(Ok(false), |value| value.boolean())?,
        ..Settings::default()
    };
    if let Some(statement) = table.take("statement") {
        settings.statement = Some(folder.join(statement.text("page.html")?));
    }
    if let Some(samples) = table.take("samples") {
        let path = |item: &Value| Ok(folder.join(item.text("sample.in")?));
        settings.samples =
            samples.items().iter().map(path).collect::<Result<Vec<PathBuf>, Mistake>>()?;
    }
    Ok(settings)
}

/// A key whose value is read as the flag of the same name is.
fn parsed<T>(
    table: &mut Table,
    key: &str,
    example: &str,
    parse: fn(&str) -> Result<T, String>,
) -> Result<Option<T>, Mistake> {
    let Some(value) = table.take(key) else { return Ok(None) };
    parse(value.text_or_number(example)?).map(Some).map_err(|why| value.wrong(why))
}
