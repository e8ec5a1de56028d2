//! Reads a case as people save it. Only its shape is checked here, and none of its rules.

use super::cells::Cells;
use super::expr::{Expr, Variable};
use super::instance::{Instance, Sheet};
use super::spec::{Grid, InputLine, MAX_CELLS, Spec};
use super::symbols::Symbol;
use crate::grid::geometry::Size;
use crate::problem::reader::{Format, Found, Reader};
use crate::problem::{Framing, Warnings};
use crate::text::shapes::starts_with_number;
use crate::text::{Input, Line, ParseError, Word, counted, quoted};

/// Hands each case to `each`, with the number in the file of each of its lines.
pub(super) fn read_cases(
    spec: &Spec,
    mut input: Input,
    each: &mut dyn FnMut(Instance, &[usize]),
) -> Result<Warnings, ParseError> {
    if spec.is_declared(Symbol::SPACE) {
        input = input.keeping_lines_of_spaces();
    }
    let mut reader = Reader::new(spec, input);
    let mut read_case = |input: &mut Input| {
        if !matches!(spec.first_line(), InputLine::Grid(_)) {
            skip_lines_of_spaces(input)?;
        }
        if spec.framing().take_end(input)? {
            return Ok(Found::End);
        }
        let mut parser = Parser { spec, case: Instance::blank(spec), line_numbers: Vec::new() };
        parser.read_case(input)?;
        each(parser.case, &parser.line_numbers);
        Ok(Found::Case)
    };
    while reader.next(&mut read_case)? {}
    Ok(reader.warnings)
}

/// They are there only where `space` is a symbol.
fn skip_lines_of_spaces(input: &mut Input) -> Result<(), ParseError> {
    while input.keeps_lines_of_spaces() && input.peek(1).first().is_some_and(|line| line.is_blank())
    {
        input.next_line()?;
    }
    Ok(())
}

struct Parser<'a> {
    spec: &'a Spec,
    case: Instance,
    line_numbers: Vec<usize>,
}

impl Parser<'_> {
    fn read_case(&mut self, input: &mut Input) -> Result<(), ParseError> {
        let spec = self.spec;
        for input_line in &spec.lines {
            match input_line {
                InputLine::Fields(fields) => self.read_fields(input, fields)?,
                InputLine::Blank => {}
                InputLine::Grid(0) => {
                    let Sheet { size, cells } = self.read_grid(input, spec)?;
                    self.case.set_grid(spec, size, cells);
                }
                InputLine::Grid(place) => {
                    let own = spec.of_grid(*place);
                    let Sheet { size, cells } = self.read_grid(input, own)?;
                    let mut alone = self.case.without_grids();
                    alone.set_grid(own, size, cells);
                    self.case.set_later(spec, place - 1, alone);
                }
                InputLine::List(list) => {
                    let list = &spec.lists[*list];
                    for _ in 0..self.case.value(list.count) {
                        self.read_fields(input, &list.fields)?;
                    }
                }
            }
        }
        Ok(())
    }

    fn read_fields(&mut self, input: &mut Input, fields: &[Variable]) -> Result<(), ParseError> {
        let spec = self.spec;
        let what = || {
            let names: Vec<&str> = fields.iter().map(|&field| &*spec.field(field).name).collect();
            format!("the line `{}`", names.join(" "))
        };
        skip_lines_of_spaces(input)?;
        let line = input.expect_line(what)?;
        self.line_numbers.push(line.number);
        if line.words().count() != fields.len() {
            return Err(line.expected(line.trimmed(), &what()));
        }
        for (&field, word) in fields.iter().zip(line.words()) {
            let value = read_value(spec, field, line, word)?;
            if let Some(texts) = self.case.texts.get_mut(&field) {
                texts.push(letters(word).collect());
            }
            match spec.field(field).list {
                Some(_) => self.case.values[field.0].push(value),
                None => self.case.values[field.0][0] = value,
            }
        }
        Ok(())
    }

    /// The length of a side, unless it is a field that no line has given yet.
    fn known_side(&self, input: &Input, side: &Expr) -> Result<Option<usize>, ParseError> {
        let is_in_first_grid = |field: &Variable| {
            let first = self.spec.grid.as_ref().filter(|_| !self.case.cells.is_empty());
            first.is_some_and(|grid| [&grid.rows, &grid.cols].contains(&&Expr::Variable(*field)))
        };
        if matches!(side, Expr::Variable(field) if !self.spec.field(*field).is_printed && !is_in_first_grid(field))
        {
            return Ok(None);
        }
        match self.case.side(side) {
            length @ ..1 => {
                Err(input.error_here(format!("expected a side of at least 1, found {length}")))
            }
            length => Ok(Some(length.min(MAX_CELLS as i128 + 1) as usize)),
        }
    }

    /// `spec` is that of this grid.
    fn read_grid(&mut self, input: &mut Input, spec: &Spec) -> Result<Sheet, ParseError> {
        let grid = spec.grid.as_ref().expect("a grid line has a grid");
        if let Some(layers) = &grid.layers {
            self.known_side(input, &layers.height)?;
        }
        let mut rows = self.known_side(input, &grid.rows)?;
        let mut cols = self.known_side(input, &grid.cols)?;
        // Editors drop the spaces at the end of a line, which in a lattice are cells.
        let open_lattice =
            spec.lattice.as_ref().filter(|_| spec.floor.first() == Some(Symbol::SPACE));
        let plain_bytes = plain_bytes(spec);
        let (mut cells, mut symbols) = (Cells::default(), Vec::new());
        let mut row = 0;
        while rows.is_none_or(|rows| row < rows) {
            if rows.unwrap_or(row + 1).saturating_mul(cols.unwrap_or(1)) > MAX_CELLS {
                return Err(
                    input.error_here(format!("expected a grid of at most {MAX_CELLS} cells"))
                );
            }
            let is_at_end = |input: &mut Input| {
                input.peek(1).first().is_none_or(|&line| spec.may_be_title(line))
            };
            if rows.is_none() && row > 0 && is_at_end(input) {
                break;
            }
            if let Some((lattice, cols)) = open_lattice.zip(cols)
                && row % 2 == 1
                && lattice.post != lattice.down
                && input.peek(1).first().is_some_and(|line| {
                    letters(Word { offset: 0, text: line.text }).next() == Some(lattice.post)
                })
            {
                self.line_numbers.push(input.next_line_number());
                cells.extend(std::iter::repeat_n(Symbol::SPACE, cols));
                row += 1;
                continue;
            }
            let of_rows = || rows.map_or(String::new(), |rows| format!(" of {rows}"));
            let line = input.expect_line(|| format!("row {}{}", row + 1, of_rows()))?;
            if line.is_blank() && cols.is_some_and(|cols| line.text.len() < cols) {
                continue;
            }
            self.line_numbers.push(line.number);
            let before = cells.len();
            let text = line.text.trim_ascii_end();
            if text.iter().fold(!text.is_empty(), |all, &byte| all & plain_bytes[usize::from(byte)])
                && !spec.is_declared(Symbol::SPACE)
            {
                cells.extend_from_ascii(text);
            } else {
                read_row(spec, line, cols, &mut symbols)?;
                if let Some((_, cols)) = open_lattice.zip(cols) {
                    symbols.resize(symbols.len().max(cols), Symbol::SPACE);
                }
                cells.extend(symbols.drain(..));
            }
            let found = cells.len() - before;
            let wanted = *cols.get_or_insert(found);
            if found != wanted {
                let what = format!("row {}{} with {}", row + 1, of_rows(), counted(wanted, "cell"));
                return Err(line.error(line.text.len(), format!("expected {what}, found {found}")));
            }
            if grid.rows == grid.cols {
                rows = cols;
            }
            row += 1;
        }
        Ok(Sheet { size: Size::new(row, cols.unwrap_or(0)), cells })
    }
}

/// Says of each byte whether it is a cell just as it stands.
fn plain_bytes(spec: &Spec) -> [bool; 256] {
    let mut is_plain = [false; 256];
    for codes in spec.alphabet().codes().filter(|_| !spec.spelling.is_spaced) {
        for code in codes.take_while(|&code| code < 0x80) {
            is_plain[code as usize] = (code as u8).is_ascii_graphic();
        }
    }
    is_plain
}

fn letters(word: Word<'_>) -> impl Iterator<Item = Symbol> {
    let characters = word.text.utf8_chunks().flat_map(|chunk| {
        let damage = (!chunk.invalid().is_empty()).then_some(char::REPLACEMENT_CHARACTER);
        chunk.valid().chars().chain(damage)
    });
    characters.map(Symbol::character)
}

fn read_value(spec: &Spec, variable: Variable, line: Line, word: Word) -> Result<i64, ParseError> {
    let field = spec.field(variable);
    if field.is_string() {
        if letters(word).all(|letter| field.letters.contains(letter)) {
            return Ok(letters(word).count() as i64);
        }
        let allowed = spec.spelling.set_name(&field.letters);
        return Err(line.expected(word, &format!("a string of `{allowed}` for {}", field.name)));
    }
    if !field.words.is_empty() {
        let exact = field.words.iter().position(|known| known.as_bytes() == word.text);
        let loose = || {
            field.words.iter().position(|known| known.as_bytes().eq_ignore_ascii_case(word.text))
        };
        let what = || format!("one of `{}` for {}", field.words.join(" "), field.name);
        return exact
            .or_else(loose)
            .map(|place| place as i64)
            .ok_or_else(|| line.expected(word, &what()));
    }
    let is_whole_side = |grid: &Grid| [&grid.rows, &grid.cols].contains(&&Expr::Variable(variable));
    let (least, what) = if spec.grid.as_ref().is_some_and(is_whole_side) {
        (1, "a number of at least 1")
    } else if spec.is_list_count(variable) {
        (0, "a number of lines")
    } else {
        (i64::MIN, "an integer that fits 64 bits")
    };
    let value = word.integer().filter(|&value| value >= least);
    value.ok_or_else(|| line.expected(word, &format!("{what} for {}", field.name)))
}

/// Appends every cell of the row, however many it has.
fn read_row(
    spec: &Spec,
    line: Line,
    cols: Option<usize>,
    cells: &mut Vec<Symbol>,
) -> Result<(), ParseError> {
    let what = || format!("one of {}", quoted(spec.spelling.set_name(&spec.alphabet()).as_bytes()));
    if spec.spelling.is_spaced {
        for word in line.words() {
            let symbol = str::from_utf8(word.text).ok().and_then(|text| spec.spelling.read(text));
            let symbol = symbol.filter(|&symbol| spec.is_declared(symbol));
            cells.push(symbol.ok_or_else(|| line.expected(word, &what()))?);
        }
        return Ok(());
    }
    let mut read_word = |word: Word| {
        let text = str::from_utf8(word.text)
            .map_err(|error| line.unknown_character(word.offset + error.valid_up_to(), &what()))?;
        for (offset, character) in text.char_indices() {
            // A paste from a web page turns spaces into no-break ones.
            let symbol =
                if character == '\u{A0}' { Symbol::SPACE } else { Symbol::character(character) };
            if !spec.is_declared(symbol) {
                return Err(line.unknown_character(word.offset + offset, &what()));
            }
            cells.push(symbol);
        }
        Ok(())
    };
    if !spec.is_declared(Symbol::SPACE) {
        return line.words().try_for_each(read_word);
    }
    // Spaces past the last column are not cells.
    let trimmed = line.text.trim_ascii_end().len();
    let length = cols.map_or(line.text.len(), |cols| cols.clamp(trimmed, line.text.len()));
    read_word(Word { offset: 0, text: &line.text[..length] })
}

impl Spec {
    fn is_row(&self, line: Line) -> bool {
        self.grid.is_some() && read_row(self, line, None, &mut Vec::new()).is_ok()
    }

    fn has_string_like(&self, own: &InputLine, line: Line) -> bool {
        let fields = match own {
            InputLine::Fields(fields) => fields,
            InputLine::List(list) => &self.lists[*list].fields,
            InputLine::Grid(_) | InputLine::Blank => return false,
        };
        fields.iter().any(|&field| self.field(field).is_string()) && self.is_line_of(line, fields)
    }

    fn is_line_of(&self, line: Line, fields: &[Variable]) -> bool {
        line.words().count() == fields.len()
            && fields
                .iter()
                .zip(line.words())
                .all(|(&field, word)| read_value(self, field, line, word).is_ok())
    }
}

impl Format for Spec {
    fn framing(&self) -> Framing<'_> {
        Spec::framing(self)
    }

    /// A row with one wrong character is no title, so a title is a line of mostly other ones.
    fn may_be_title(&self, line: Line) -> bool {
        let text = String::from_utf8_lossy(line.text);
        let characters = || text.chars().filter(|character| !character.is_whitespace());
        let symbols =
            characters().filter(|&character| self.is_declared(Symbol::character(character)));
        let is_word = |word: Word| {
            self.fields
                .iter()
                .flat_map(|field| &field.words)
                .any(|known| known.as_bytes().eq_ignore_ascii_case(word.text))
        };
        let is_data = starts_with_number(line)
            || self.is_row(line)
            || symbols.count() * 4 >= characters().count() * 3
            || line.words().next().is_some_and(is_word)
            || self.lines.iter().any(|own| self.has_string_like(own, line))
            || self.framing().is_terminator(line);
        !is_data
    }

    fn opens_data(&self, lines: &[Line]) -> bool {
        lines.first().is_some_and(|&line| !self.may_be_title(line))
    }

    fn continues_data(&self, line: Line) -> bool {
        !line.is_blank() && !self.may_be_title(line)
    }

    fn is_stray_case(&self, lines: &[Line]) -> bool {
        match (&self.lines[..], lines) {
            ([InputLine::Fields(fields), InputLine::Grid(_), ..], &[header, row]) => {
                self.is_line_of(header, fields) && self.is_row(row) && !starts_with_number(row)
            }
            _ => false,
        }
    }
}
