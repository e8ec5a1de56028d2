//! Reads the keys that give the layout of a file: `cases`, `input` and `words`.

use super::expression::number;
use super::value::{Kind, Mistake, Value};
use crate::described::expr::{Expr, Variable};
use crate::described::spec::{Cases, Field, Grid, InputLine, List, MAX_CELLS, SourceLine, Spec};

const RESERVED: [&str; 5] = ["grid", "times", "spaced", "count", "sum"];

pub(super) fn read_cases(value: &Value) -> Result<Cases, Mistake> {
    let words: Vec<&str> = value.text("counted")?.split_whitespace().collect();
    match words[..] {
        ["single"] => Ok(Cases::Single),
        ["counted"] => Ok(Cases::Counted),
        ["until", end] if end.eq_ignore_ascii_case("eof") => Ok(Cases::UntilEof),
        ["until", ref terminator @ ..] if !terminator.is_empty() => Ok(Cases::Until(terminator.join(" "))),
        _ => Err(value.expected("\"single\", \"counted\", \"until eof\", or \"until\" and the last line, as in \"until 0 0\"")),
    }
}

pub(super) fn read_input(spec: &mut Spec, value: &Value) -> Result<(), Mistake> {
    let text = value.text("H W")?;
    let first = value.line.0 + usize::from(matches!(value.kind, Kind::Text(_, true)));
    for (offset, text) in text.lines().enumerate() {
        let line = SourceLine(first + offset);
        let spaced_colon = text.replace("times:", "times : ");
        let words: Vec<&str> = spaced_colon.split_whitespace().collect();
        let input_line = match words[..] {
            [] => continue,
            ["grid", rows, cols] => read_grid(spec, rows, cols, line)?,
            ["grid", rows, cols, "spaced"] => {
                spec.spelling.is_spaced = true;
                read_grid(spec, rows, cols, line)?
            }
            ["grid", ..] => {
                return Err(
                    line.mistake("expected `grid ROWS COLUMNS`, perhaps with `spaced` after it")
                );
            }
            [count, "times", ":", ref names @ ..] if !names.is_empty() => {
                read_list(spec, count, names, line)?
            }
            _ if words.contains(&"times") => {
                return Err(line.mistake("expected a list such as `K times: r c`"));
            }
            _ => InputLine::Fields(declare_all(spec, &words, None, line)?),
        };
        spec.lines.push(input_line);
    }
    if spec.lines.is_empty() {
        return Err(value.expected("the lines of one case, such as \"H W\" and \"grid H W\""));
    }
    check_height(spec)
}

fn field_named(spec: &Spec, name: &str) -> Option<Variable> {
    spec.field_variables().find(|&field| spec.field(field).name == name)
}

/// The field called `name`, or an error that lists the fields.
pub(super) fn known_field(spec: &Spec, name: &str) -> Result<Variable, String> {
    field_named(spec, name).ok_or_else(|| {
        let names: Vec<&str> = spec.fields.iter().map(|field| &*field.name).collect();
        format!(
            "`{name}` is no field of `input`, which has {}; letter case matters",
            names.join(", ")
        )
    })
}

fn declare(spec: &mut Spec, field: Field) -> Result<Variable, Mistake> {
    let Field { name, line, .. } = &field;
    let is_name = name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.chars().all(|character| character.is_ascii_alphanumeric() || character == '_');
    if !is_name {
        return Err(line.mistake(format!("`{name}` is no name: a name is a letter, then letters, digits or `_`, and names are a space apart")));
    }
    if RESERVED.contains(&name.as_str()) {
        return Err(
            line.mistake(format!("`{name}` has a meaning of its own; give the field another name"))
        );
    }
    match field_named(spec, name).map(|earlier| spec.field(earlier)) {
        Some(earlier) if earlier.is_printed => {
            Err(line
                .mistake(format!("the field `{name}` is there twice; give each a name of its own")))
        }
        Some(_) => Err(line
            .mistake(format!("`{name}` is a side of the grid, so it must come before the grid"))),
        None => {
            spec.fields.push(field);
            Ok(Variable(spec.fields.len() - 1))
        }
    }
}

fn declare_all(
    spec: &mut Spec,
    names: &[&str],
    list: Option<usize>,
    line: SourceLine,
) -> Result<Vec<Variable>, Mistake> {
    let field = |name: &str| Field {
        name: name.to_owned(),
        list,
        words: Vec::new(),
        is_printed: true,
        line,
    };
    names.iter().map(|name| declare(spec, field(name))).collect()
}

fn read_grid(
    spec: &mut Spec,
    rows: &str,
    cols: &str,
    line: SourceLine,
) -> Result<InputLine, Mistake> {
    if spec.grid.is_some() {
        return Err(line.mistake("a case may have one grid only; for more, use a `generator`"));
    }
    let mut side = |word: &str| match (number(word), field_named(spec, word)) {
        (Some(length), _) if (1..=MAX_CELLS as i128).contains(&length) => Ok(Expr::Number(length)),
        (Some(_), _) => Err(line.mistake(format!("a side is from 1 to {MAX_CELLS}"))),
        (_, Some(field)) if spec.field(field).list.is_some() => {
            Err(line.mistake(format!("`{word}` is in a list, so it cannot be a side")))
        }
        (_, Some(field)) => Ok(Expr::Variable(field)),
        (None, None) => declare(spec, Field { name: word.to_owned(), line, ..Field::default() })
            .map(Expr::Variable),
    };
    spec.grid = Some(Grid { rows: side(rows)?, cols: side(cols)?, line });
    Ok(InputLine::Grid)
}

fn read_list(
    spec: &mut Spec,
    count: &str,
    names: &[&str],
    line: SourceLine,
) -> Result<InputLine, Mistake> {
    let earlier = field_named(spec, count).filter(|&field| spec.field(field).list.is_none());
    let count = earlier.ok_or_else(|| {
        line.mistake(format!(
            "the count `{count}` must be a field on an earlier line, outside any list"
        ))
    })?;
    let list = spec.lists.len();
    let fields = declare_all(spec, names, Some(list), line)?;
    spec.lists.push(List { count, fields });
    Ok(InputLine::List(list))
}

/// Only the end of the file can show where a grid of unstated height ends.
fn check_height(spec: &Spec) -> Result<(), Mistake> {
    let Some(Grid { rows: rows @ Expr::Variable(height), cols, line }) = &spec.grid else {
        return Ok(());
    };
    let ends_file =
        spec.cases == Cases::Single && matches!(spec.lines.last(), Some(InputLine::Grid));
    if spec.field(*height).is_printed || rows == cols || ends_file {
        return Ok(());
    }
    let name = &spec.field(*height).name;
    Err(line.mistake(format!("the height `{name}` is on no earlier line, which works only if the grid ends a file of one case")))
}

pub(super) fn read_words(spec: &mut Spec, value: &Value) -> Result<(), Mistake> {
    for entry in value.table("{ d = \"north east south west\" }")?.0 {
        let field = known_field(spec, &entry.key).map_err(|why| entry.line.mistake(why))?;
        if spec.is_side(field) || spec.is_list_count(field) {
            return Err(entry.wrong("a side or a count must be a number"));
        }
        let words: Vec<String> =
            entry.text("north east")?.split_whitespace().map(str::to_owned).collect();
        if words.is_empty() {
            return Err(entry.expected("words a space apart"));
        }
        spec.fields[field.0].words = words;
    }
    Ok(())
}
