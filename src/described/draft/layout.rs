//! A way to read some samples: their framing, and the parts of a case.

use super::grid::SampleGrid;
use crate::described::spec::Cases;

/// A line that is not blank.
#[derive(Clone, Copy, Debug)]
pub(super) struct DataLine<'a> {
    pub text: &'a str,
    pub follows_blank: bool,
    pub words: usize,
    characters: usize,
    /// This leaves out white space at either end.
    trimmed_characters: usize,
    /// Each of its words could be a field's value.
    pub is_of_fields: bool,
}

impl<'a> DataLine<'a> {
    pub fn new(text: &'a str, follows_blank: bool) -> Self {
        let is_one_word = text.bytes().fold(true, |all, byte| all & byte.is_ascii_graphic());
        let (words, is_of_fields) = match is_one_word {
            true => (1, is_field(text)),
            false => (text.split_whitespace().count(), text.split_whitespace().all(is_field)),
        };
        let [characters, trimmed_characters] = [text, text.trim()].map(|it| it.chars().count());
        Self { text, follows_blank, words, characters, trimmed_characters, is_of_fields }
    }

    /// Gives its cells as a row, if it can be one.
    pub fn width(&self, spacing: Spacing) -> Option<usize> {
        match spacing {
            Spacing::Spaced => Some(self.words),
            Spacing::Packed => (self.words <= 1).then_some(self.trimmed_characters),
            Spacing::WithSpaces => Some(self.characters),
        }
    }
}

pub(super) type Lines<'a> = &'a [DataLine<'a>];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Side {
    /// The field at this place among all the fields of a case.
    Field(usize),
    Fixed(usize),
    Unprinted,
    /// As many rows as the first has cells.
    AsWide,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Spacing {
    Packed,
    Spaced,
    /// The space is a symbol.
    WithSpaces,
}

/// A side of the grid is `times` its field, `plus` this.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Scale {
    pub times: usize,
    pub plus: isize,
}

impl Scale {
    pub const PLAIN: Self = Self { times: 1, plus: 0 };
    pub const LATTICE: Self = Self { times: 2, plus: 1 };

    pub fn of(self, value: usize) -> Option<usize> {
        value.checked_mul(self.times)?.checked_add_signed(self.plus)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct GridPart {
    pub layers: Option<Side>,
    pub rows: Side,
    pub cols: Side,
    pub spacing: Spacing,
    pub scale: Scale,
}

impl GridPart {
    pub fn fields(self) -> impl Iterator<Item = usize> {
        let sides = [self.layers, Some(self.rows), Some(self.cols)].into_iter();
        sides
            .filter_map(|side| if let Some(Side::Field(field)) = side { Some(field) } else { None })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Part {
    Fields { width: usize },
    Grid(GridPart),
    List { count: usize, width: usize },
}

/// One case of a sample.
#[derive(Clone, Debug, Default)]
pub(super) struct Observed<'a> {
    /// For each field, its one word, or its word on each line of its list.
    pub fields: Vec<Vec<&'a str>>,
    pub grids: Vec<SampleGrid<'a>>,
    /// The lines of each part.
    pub lines: Vec<Lines<'a>>,
}

#[derive(Clone)]
pub(super) struct Layout<'a> {
    pub framing: Cases,
    pub parts: Vec<Part>,
    /// The cases of each sample.
    pub samples: Vec<Vec<Observed<'a>>>,
}

pub(super) fn is_number(word: &str) -> bool {
    // With a leading zero, it is a row of digits.
    word.parse::<i64>().is_ok_and(|number| itoa::Buffer::new().format(number) == word)
}

pub(super) fn is_field(word: &str) -> bool {
    is_number(word) || word.chars().all(char::is_alphabetic)
}

/// What may stand alone on a line besides: a string of digits or of arrows.
fn is_string(word: &str) -> bool {
    word.chars().all(|letter| letter.is_ascii_digit())
        || word.chars().all(|letter| "^v<>".contains(letter))
}

impl<'a> Observed<'a> {
    pub fn number(&self, field: usize) -> Option<usize> {
        self.fields[field].first()?.parse().ok()
    }

    /// Reads the lines of one part from the start of `lines`, and gives those that are left.
    pub fn read(&mut self, part: Part, lines: Lines<'a>) -> Option<Lines<'a>> {
        let rest = match part {
            Part::Fields { width } => self.read_fields(1, width, lines)?,
            Part::List { count, width } => self.read_fields(self.number(count)?, width, lines)?,
            Part::Grid(grid) => self.read_grid(grid, lines)?,
        };
        self.lines.push(&lines[..lines.len() - rest.len()]);
        Some(rest)
    }

    fn read_grid(&mut self, part: GridPart, rest: Lines<'a>) -> Option<Lines<'a>> {
        let GridPart { layers, rows, cols, spacing, scale } = part;
        let first_width = rest.first()?.width(spacing)?;
        let length = |side: Side, unprinted: usize| match side {
            Side::Field(field) => scale.of(self.number(field)?),
            Side::Fixed(length) => Some(length),
            Side::Unprinted => Some(unprinted),
            Side::AsWide => Some(first_width),
        };
        let (height, width) = (length(rows, rest.len())?, length(cols, first_width)?);
        let rows = height.checked_mul(layers.map_or(Some(1), |layers| length(layers, 1))?)?;
        let (lines, rest) =
            rest.split_at_checked(rows).filter(|_| rows > 0 && width == first_width)?;
        // Editors drop the spaces at the end of a lattice's row.
        let may_be_short = spacing == Spacing::WithSpaces && scale == Scale::LATTICE;
        let fits = |own: usize| own == width || may_be_short && own < width;
        lines.iter().all(|line| line.width(spacing).is_some_and(fits)).then_some(())?;
        self.grids.push(SampleGrid::new(lines, spacing, width, height));
        Some(rest)
    }

    fn read_fields(&mut self, count: usize, width: usize, rest: Lines<'a>) -> Option<Lines<'a>> {
        let (lines, rest) = rest.split_at_checked(count)?;
        let fits = |line: &DataLine| {
            line.words == width && (line.is_of_fields || width == 1 && is_string(line.text.trim()))
        };
        lines.iter().all(fits).then_some(())?;
        let first = self.fields.len();
        self.fields.resize(first + width, Vec::new());
        for line in lines {
            let words = line.text.split_whitespace();
            self.fields[first..].iter_mut().zip(words).for_each(|(field, word)| field.push(word));
        }
        Some(rest)
    }
}

pub(super) fn one_spaced(line: &str) -> String {
    line.split_whitespace().collect::<Vec<_>>().join(" ")
}

pub(super) fn read_sample<'a>(
    framing: &Cases,
    parts: &[Part],
    mut rest: Lines<'a>,
) -> Option<Vec<Observed<'a>>> {
    let mut count = None;
    match framing {
        Cases::Single => count = Some(1),
        Cases::Counted => {
            count = Some(rest.first()?.text.trim().parse().ok()?);
            rest = &rest[1..];
        }
        Cases::Until(terminator) => {
            rest = rest.split_last().filter(|(last, _)| one_spaced(last.text) == *terminator)?.1
        }
        Cases::UntilEof => {}
    }
    let mut cases = Vec::new();
    while !rest.is_empty() && count.is_none_or(|count| cases.len() < count) {
        let mut case = Observed::default();
        for &part in parts {
            rest = case.read(part, rest)?;
        }
        cases.push(case);
    }
    (rest.is_empty() && !cases.is_empty() && count.is_none_or(|count| cases.len() == count))
        .then_some(cases)
}

impl<'a> Layout<'a> {
    pub fn cases(&self) -> impl Iterator<Item = &Observed<'a>> + Clone {
        self.samples.iter().flatten()
    }

    pub fn grid_parts(&self) -> impl Iterator<Item = GridPart> {
        self.parts
            .iter()
            .filter_map(|part| if let Part::Grid(grid) = part { Some(*grid) } else { None })
    }

    pub fn words(&self, field: usize) -> impl Iterator<Item = &'a str> + Clone {
        self.cases().flat_map(move |case| case.fields[field].iter().copied())
    }

    /// Whether the two give each line to the same kind of part, whatever its sides and counts are.
    pub fn is_like(&self, other: &Self) -> bool {
        let outline = |layout: &Self| -> Vec<_> {
            let of_case = |case: &Observed| -> Vec<_> {
                let kinds = layout.parts.iter().map(|part| matches!(part, Part::Grid(_)));
                kinds.zip(case.lines.iter().map(|lines| lines.len())).collect()
            };
            layout.cases().map(of_case).collect()
        };
        self.framing == other.framing && outline(self) == outline(other)
    }
}

/// The places among all fields of each part's own.
pub(super) fn fields_by_part(parts: &[Part]) -> Vec<std::ops::Range<usize>> {
    let mut first = 0;
    let own = |part: &Part| {
        let width = match *part {
            Part::Fields { width } | Part::List { width, .. } => width,
            Part::Grid(_) => 0,
        };
        first += width;
        first - width..first
    };
    parts.iter().map(own).collect()
}

/// The fields that are in no list.
pub(super) fn lone_fields(parts: &[Part]) -> Vec<usize> {
    let pairs = parts.iter().zip(fields_by_part(parts));
    pairs
        .filter(|(part, _)| matches!(part, Part::Fields { .. }))
        .flat_map(|(_, fields)| fields)
        .collect()
}
