//! Reads the keys about a grid's symbols and cells.

use super::expression::{Scanner, number};
use super::input::known_field;
use super::limits::list_of;
use super::value::{Kind, Mistake, Table, Value};
use crate::described::expr::Expr;
use crate::described::lattice::Lattice;
use crate::described::spec::{
    CellExpr, Count, Fixed, Group, Joined, MAX_CELLS, Position, Spec, Walk,
};
use crate::described::symbols::SymbolSet;

/// A set whose symbols have all been declared.
pub(super) fn declared_set(spec: &mut Spec, text: &str) -> Result<SymbolSet, String> {
    let set = spec.spelling.parse_set(text)?;
    match set.without(&spec.alphabet()).first() {
        None => Ok(set),
        Some(stray) => {
            Err(format!("`{}` is not in `floor`, `wall` or `symbols`", spec.spelling.name(stray)))
        }
    }
}

fn read_set(spec: &mut Spec, value: &Value) -> Result<SymbolSet, Mistake> {
    declared_set(spec, value.text_or_number("# S")?).map_err(|why| value.wrong(why))
}

fn declare(spec: &mut Spec, text: &str, value: &Value) -> Result<SymbolSet, Mistake> {
    let set = spec.spelling.parse_set(text).map_err(|why| value.wrong(why))?;
    match set.intersection(&spec.alphabet()).first() {
        None => Ok(set),
        Some(twice) => Err(value.wrong(format!(
            "`{}` is declared twice; a symbol is in just one of `floor`, `wall` and `symbols`",
            spec.spelling.name(twice)
        ))),
    }
}

pub(super) fn read_alphabet(spec: &mut Spec, table: &mut Table) -> Result<(), Mistake> {
    let Some(grid) = &spec.grid else { return Ok(()) };
    let missing = grid.line.mistake("a grid needs `floor`, the symbols that may occur any number of times, such as floor = \".\"");
    let floor = table.take("floor").ok_or(missing)?;
    spec.floor = declare(spec, floor.text_or_number(".")?, &floor)?;
    if let Some(wall) = table.take("wall") {
        spec.wall = declare(spec, wall.text_or_number("#")?, &wall)?;
    }
    if let Some(symbols) = table.take("symbols") {
        for entry in symbols.table("{ S = 1, F = \"0..\" }")?.0 {
            let set = declare(spec, &entry.key, &entry)?;
            spec.groups.push(Group { set, count: read_count(&entry)?, line: entry.line });
        }
    }
    table.take("lattice").map_or(Ok(()), |lattice| read_lattice(spec, &lattice))
}

fn read_lattice(spec: &mut Spec, value: &Value) -> Result<(), Mistake> {
    const EXAMPLE: &str = "{ post = \"+\", across = \"-\", down = \"|\" }";
    const PARTS: [&str; 3] = ["post", "across", "down"];
    let mut table = value.table(EXAMPLE)?;
    table.allow_only(&PARTS)?;
    let rooms = spec.alphabet().without(&spec.wall);
    let [post, across, down] = PARTS.map(|key| {
        let part =
            table.take(key).ok_or_else(|| value.expected(&format!("`{key}`, as in {EXAMPLE}")))?;
        let set =
            spec.spelling.parse_set(part.text_or_number("+")?).map_err(|why| part.wrong(why))?;
        if set.len() > 1 || rooms.contains(set.nth(0)) {
            return Err(part.expected("one symbol, which is not in `floor` or `symbols`"));
        }
        spec.wall = spec.wall.union(&set);
        Ok(set.nth(0))
    });
    spec.lattice = Some(Lattice::new([post?, across?, down?], spec.floor.nth(0), rooms));
    Ok(())
}

fn read_count(entry: &Value) -> Result<Count, Mistake> {
    let expected = || entry.expected("a count such as 1, \"0..\", \"1..9\" or \"pairs\"");
    let text = entry.text_or_number("").map_err(|_| expected())?.trim();
    if text == "pairs" {
        return Ok(Count::Pairs);
    }
    let (least, most) = text.split_once("..").unwrap_or((text, text));
    let end = |text: &str, open: usize| match text.trim() {
        "" => Some(open),
        text => usize::try_from(number(text)?).ok(),
    };
    match (end(least, 0), end(most, usize::MAX)) {
        (Some(least), Some(most)) if least <= most.min(MAX_CELLS) && !text.is_empty() => {
            Ok(Count::Between { least, most })
        }
        _ => Err(expected()),
    }
}

pub(super) fn read_positions(spec: &mut Spec, value: &Value) -> Result<(), Mistake> {
    const EXAMPLE: &str = "[{ fields = \"r c\", from = 1 }]";
    for item in value.items() {
        let mut table = item.table(EXAMPLE)?;
        table.allow_only(&["fields", "from", "on", "distinct"])?;
        let fields = table
            .take("fields")
            .ok_or_else(|| item.expected(&format!("`fields`, as in {EXAMPLE}")))?;
        let names: Vec<&str> = fields.text("r c")?.split_whitespace().collect();
        let [row, col] = names[..] else {
            return Err(fields.expected("a row and a column, such as \"r c\""));
        };
        let known = |name: &str| known_field(spec, name).map_err(|why| fields.wrong(why));
        let (row, col) = (known(row)?, known(col)?);
        for field in [row, col] {
            let is_taken =
                spec.positions.iter().any(|other| other.row == field || other.col == field);
            if row == col
                || is_taken
                || !spec.is_parameter(field)
                || !spec.field(field).words.is_empty()
                || spec.field(field).is_string()
            {
                return Err(fields.wrong(format!(
                    "`{}` is a side, a count, a word or part of another position",
                    spec.field(field).name
                )));
            }
        }
        if spec.field(row).list != spec.field(col).list {
            return Err(fields.wrong("both must be in the same list, or in none"));
        }
        let from = match table.take("from") {
            Some(from) => from
                .text_or_number("0")?
                .parse::<i32>()
                .map_err(|_| from.expected("0 or 1"))?
                .into(),
            None => 1,
        };
        let on = table.take("on").map(|on| read_set(spec, &on)).transpose()?;
        let is_distinct = table.take("distinct").map_or(Ok(false), |value| value.boolean())?;
        spec.positions.push(Position { row, col, from, on, is_distinct, line: item.line });
    }
    Ok(())
}

fn read_cell(spec: &mut Spec, text: &str) -> Result<CellExpr, String> {
    let [row, col] = text.split_whitespace().collect::<Vec<_>>()[..] else {
        return Err(format!(
            "`{text}` is no cell: write a row and a column with no other spaces, such as \"2 W-1\""
        ));
    };
    let mut read = |text: &str| Scanner::new(spec, text).whole_expression();
    let (row, col) = (read(row)?, read(col)?);
    let is_own = |position: &&Position| {
        row == Expr::Variable(position.row) && col == Expr::Variable(position.col)
    };
    let from = spec.positions.iter().find(is_own).map_or(1, |position| position.from);
    let list = list_of(spec, &[row.variables(), col.variables()].concat())?;
    Ok(CellExpr { row, col, from, list, text: text.to_owned() })
}

pub(super) fn read_cell_rules(spec: &mut Spec, table: &mut Table) -> Result<(), Mistake> {
    if let Some(fixed) = table.take("fixed") {
        for entry in fixed.table("{ \"1 1\" = \".\" }")?.0 {
            let cell = read_cell(spec, &entry.key)
                .map_err(|why| entry.line.mistake(format!("in `fixed`: {why}")))?;
            let set = read_set(spec, &entry)?;
            spec.fixed.push(Fixed { cell, set, line: entry.line });
        }
    }
    if let Some(border) = table.take("border") {
        spec.border = Some((read_set(spec, &border)?, border.line));
    }
    if let Some(on_edge) = table.take("on_edge") {
        spec.on_edge = Some((read_set(spec, &on_edge)?, on_edge.line));
    }
    if let Some(joined) = table.take("joined") {
        spec.joined = Some((read_joined(spec, &joined)?, joined.line));
    }
    Ok(())
}

fn read_joined(spec: &mut Spec, value: &Value) -> Result<Joined, Mistake> {
    let entries = match &value.kind {
        Kind::Text(text, _) if text == "all" => return Ok(Joined::All),
        Kind::List(entries) => entries,
        _ => {
            return Err(
                value.expected("\"all\", or a list such as [\"S\", \"G\"] or [\"1 1\", \"H W\"]")
            );
        }
    };
    let mut cells = Vec::new();
    let mut symbols = SymbolSet::default();
    for entry in entries {
        let text = entry.text_or_number("S")?.trim();
        if text.contains(' ') && spec.layers().is_some() {
            return Err(entry.wrong("a cell of a grid in layers cannot be named"));
        } else if text.contains(' ') {
            let advice = "an entry with a space is a cell, so list symbols one by one";
            cells.push(
                read_cell(spec, text).map_err(|why| entry.wrong(format!("{why}; {advice}")))?,
            );
        } else {
            symbols = symbols.union(&read_set(spec, entry)?);
        }
    }
    if let Some(wall) = symbols.intersection(&spec.wall).first() {
        return Err(value
            .wrong(format!("`{}` is a wall, so nothing leads to it", spec.spelling.name(wall))));
    }
    Ok(Joined::These { cells, symbols })
}

pub(super) fn read_walk(spec: &mut Spec, value: &Value) -> Result<Walk, Mistake> {
    const EXAMPLE: &str = "{ from = \"A\", to = \"B\", moves = \"U D L R\" }";
    let mut table = value.table(EXAMPLE)?;
    table.allow_only(&["from", "to", "moves"])?;
    if spec.framing().holds_many() {
        return Err(value.wrong("it is for files of one case; for others, use a `checker`"));
    }
    let mut part = |key: &str| {
        table.take(key).ok_or_else(|| value.expected(&format!("`{key}`, as in {EXAMPLE}")))
    };
    let mut end = |value: Value| {
        let set = read_set(spec, &value)?;
        let is_once = |group: &&Group| {
            group.set.len() == 1 && group.count == Count::Between { least: 1, most: 1 }
        };
        let symbol = set
            .first()
            .filter(|&symbol| set.len() == 1 && spec.group_of(symbol).filter(is_once).is_some());
        symbol.ok_or_else(|| value.expected("a symbol whose count in `symbols` is 1"))
    };
    let (from, to) = (end(part("from")?)?, end(part("to")?)?);
    let moves = part("moves")?;
    let words = moves.text("U D L R")?.split_whitespace();
    let letters: Option<Vec<char>> = words.map(|word| word.parse().ok()).collect();
    let is_unique =
        |letters: &[char; 4]| (1..4).all(|place| !letters[..place].contains(&letters[place]));
    let letters = letters.and_then(|letters| letters.try_into().ok()).filter(is_unique);
    let moves = letters.ok_or_else(|| {
        moves.expected("four different letters a space apart: up, down, left and right")
    })?;
    Ok(Walk { from, to, moves })
}
