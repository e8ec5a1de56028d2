//! Reads the keys that give the layout of a file: `cases`, `input`, `words` and `strings`.

use super::expression::Scanner;
use super::value::{Kind, Mistake, Value};
use crate::described::expr::{Expr, Operator, Variable};
use crate::described::spec::{
    BlankLines, Cases, Field, Grid, InputLine, Layers, List, MAX_CELLS, SourceLine, Spec,
};
use crate::described::symbols::{Spelling, Symbol};

const RESERVED: [&str; 5] = ["grid", "times", "spaced", "count", "sum"];
const MAX_GRIDS: usize = 16;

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

/// Gives the grids after the first.
pub(super) fn read_input(spec: &mut Spec, value: &Value) -> Result<Vec<Grid>, Mistake> {
    let mut grids = Vec::new();
    let text = value.text("H W")?;
    let first = value.line.0 + usize::from(matches!(value.kind, Kind::Text(_, true)));
    for (offset, text) in text.lines().enumerate() {
        let line = SourceLine(first + offset);
        let spaced_colon = text.replace("times:", "times : ");
        let words: Vec<&str> = spaced_colon.split_whitespace().collect();
        let input_line = match words[..] {
            [] => continue,
            ["blank", "line"] => InputLine::Blank,
            ["grid", rows, cols, ref options @ ..] if matches!(options, [] | ["spaced"]) => {
                let grid = read_grid(spec, [rows, cols], line)?;
                add_grid(spec, &mut grids, grid, !options.is_empty())?
            }
            ["layers", count, rows, cols, ref options @ ..] if is_side(spec, count) => {
                let (is_spaced, blank) = read_layer_options(options, line)?;
                let grid = read_layers(spec, [count, rows, cols], blank, line)?;
                add_grid(spec, &mut grids, grid, is_spaced)?
            }
            ["board", rows, cols] if is_side(spec, rows) && is_side(spec, cols) => {
                let [rows, cols] = [rows, cols].map(|side| read_printed_side(spec, side, line));
                let board = Grid { rows: rows?, cols: cols?, layers: None, line };
                if spec.board.replace(board).is_some() {
                    return Err(line.mistake("a case may have one board only"));
                }
                continue;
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
    if spec.lines.iter().all(|line| matches!(line, InputLine::Blank)) {
        return Err(value.expected("the lines of one case, such as \"H W\" and \"grid H W\""));
    }
    if let Some(board) = spec.board.as_ref().filter(|_| !grids.is_empty()) {
        return Err(board.line.mistake("a case may have a board or grids, and not both"));
    }
    for (place, grid) in grids.iter().enumerate() {
        check_height(spec, place, grid, &grids[0])?;
    }
    let mut grids = grids.into_iter();
    spec.grid = grids.next();
    Ok(grids.collect())
}

/// Whether `word` cannot be a new field's name. A line may open with a field called `board`.
fn is_side(spec: &Spec, word: &str) -> bool {
    !is_name(word) || field_named(spec, word).is_some()
}

fn is_name(word: &str) -> bool {
    word.starts_with(|first: char| first.is_ascii_alphabetic())
        && word.chars().all(|character| character.is_ascii_alphanumeric() || character == '_')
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
    if !is_name(name) {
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
        is_printed: true,
        line,
        ..Field::default()
    };
    names.iter().map(|name| declare(spec, field(name))).collect()
}

/// A number, or an expression of the fields on earlier lines.
fn read_printed_side(spec: &mut Spec, word: &str, line: SourceLine) -> Result<Expr, Mistake> {
    let wrong = |why: String| line.mistake(format!("in the side `{word}`: {why}"));
    let side = Scanner::new(spec, word).whole_expression().map_err(wrong)?;
    for variable in side.variables() {
        if spec.fields.get(variable.0).is_none_or(|field| field.list.is_some()) {
            return Err(wrong("a side can have only fields that are in no list".to_owned()));
        }
    }
    if side.variables().is_empty() && side.value(&[]) < 1 {
        return Err(wrong("a side is at least 1".to_owned()));
    }
    Ok(side)
}

fn read_grid(spec: &mut Spec, sides: [&str; 2], line: SourceLine) -> Result<Grid, Mistake> {
    let [rows, cols] = sides.map(|word| match is_side(spec, word) {
        true => read_printed_side(spec, word, line),
        false => declare(spec, Field { name: word.to_owned(), line, ..Field::default() })
            .map(Expr::Variable),
    });
    Ok(Grid { rows: rows?, cols: cols?, layers: None, line })
}

fn read_layer_options(options: &[&str], line: SourceLine) -> Result<(bool, BlankLines), Mistake> {
    let rest = options.strip_prefix(&["spaced"]);
    let blank = match rest.unwrap_or(options) {
        [] => BlankLines::Nowhere,
        ["blank-between"] => BlankLines::Between,
        ["blank-after"] => BlankLines::After,
        _ => return Err(line.mistake("expected `layers LAYERS ROWS COLUMNS`, then perhaps `spaced`, and then perhaps `blank-after` or `blank-between`")),
    };
    Ok((rest.is_some(), blank))
}

fn read_layers(
    spec: &mut Spec,
    sides: [&str; 3],
    blank: BlankLines,
    line: SourceLine,
) -> Result<Grid, Mistake> {
    let [count, height, cols] = sides.map(|word| read_printed_side(spec, word, line));
    let (count, height) = (count?, height?);
    let rows = count.clone().combined(Operator::Multiply, height.clone());
    Ok(Grid { rows, cols: cols?, layers: Some(Layers { count, height, blank }), line })
}

fn add_grid(
    spec: &mut Spec,
    grids: &mut Vec<Grid>,
    grid: Grid,
    is_spaced: bool,
) -> Result<InputLine, Mistake> {
    let line = grid.line;
    if grids.len() == MAX_GRIDS {
        return Err(line.mistake(format!("a case may have at most {MAX_GRIDS} grids")));
    }
    if let Some(first) = grids.first() {
        if is_spaced != spec.spelling.is_spaced {
            return Err(line.mistake("the grids share their symbols, so all or none are `spaced`"));
        }
        if first.layers.is_some() || grid.layers.is_some() {
            return Err(line.mistake("a case with `layers` can have no other grid"));
        }
    }
    for side in [&grid.rows, &grid.cols] {
        if side.variables().is_empty() && side.value(&[]) > MAX_CELLS as i128 {
            return Err(line.mistake(format!("a side is from 1 to {MAX_CELLS}")));
        }
        spec.sides.extend(side.variables());
    }
    spec.spelling.is_spaced = is_spaced;
    grids.push(grid);
    Ok(InputLine::Grid(grids.len() - 1))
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
fn check_height(spec: &Spec, place: usize, grid: &Grid, first: &Grid) -> Result<(), Mistake> {
    let Grid { rows: rows @ Expr::Variable(height), cols, line, .. } = grid else { return Ok(()) };
    let is_known = place > 0 && [&first.rows, &first.cols].contains(&rows);
    let ends_file = spec.cases == Cases::Single
        && matches!(spec.lines.last(), Some(InputLine::Grid(last)) if *last == place);
    if spec.field(*height).is_printed || is_known || rows == cols || ends_file {
        return Ok(());
    }
    let name = &spec.field(*height).name;
    Err(line.mistake(format!("the height `{name}` is on no earlier line, which works only if the grid ends a file of one case")))
}

pub(super) fn read_words(spec: &mut Spec, value: &Value) -> Result<(), Mistake> {
    for entry in value.table("{ d = \"north east south west\" }")?.0 {
        let field = field_for_text(spec, &entry)?;
        let words: Vec<String> =
            entry.text("north east")?.split_whitespace().map(str::to_owned).collect();
        if words.is_empty() {
            return Err(entry.expected("words a space apart"));
        }
        spec.fields[field.0].words = words;
    }
    Ok(())
}

pub(super) fn read_strings(spec: &mut Spec, value: &Value) -> Result<(), Mistake> {
    for entry in value.table("{ S = \"L R U D\" }")?.0 {
        let field = field_for_text(spec, &entry)?;
        let letters = Spelling::default().parse_set(entry.text_or_number("a-z")?);
        let letters = letters.map_err(|why| entry.wrong(why))?;
        if letters.contains(Symbol::SPACE) {
            return Err(entry.wrong("a string is one word, so it has no space"));
        }
        spec.fields[field.0].letters = letters;
    }
    Ok(())
}

fn field_for_text(spec: &Spec, entry: &Value) -> Result<Variable, Mistake> {
    let field = known_field(spec, &entry.key).map_err(|why| entry.line.mistake(why))?;
    let is_of_board = |board: &Grid| {
        [&board.rows, &board.cols].iter().any(|side| side.variables().contains(&field))
    };
    if spec.is_side(field)
        || spec.is_list_count(field)
        || spec.board.as_ref().is_some_and(is_of_board)
    {
        return Err(entry.wrong("a side or a count must be a number"));
    }
    if !spec.field(field).words.is_empty() {
        return Err(entry.wrong("it is in `words` too"));
    }
    Ok(field)
}
