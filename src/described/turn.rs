//! A whole case turned or mirrored: its grids, its sides, its positions and its directions.

use super::instance::Instance;
use super::spec::{Grid, Spec, Walk};
use super::symbols::Symbol;
use super::{Described, rules};
use crate::grid::geometry::{Cell, Size, Symmetry};
use crate::problem::Case;
use crate::problem::editing::Symmetries;

impl Symmetries for Described {
    fn stated(&self) -> &[Symmetry] {
        &self.spec.symmetries
    }

    fn turned(&self, case: &Case, symmetry: Symmetry) -> Option<Case> {
        let spec = &self.spec;
        let case: &Instance = case.content();
        let turned = case.turned(spec, symmetry);
        let is_valid = |case: &Instance| rules::check(spec, case).is_ok();
        // Sides that share a field cannot follow every turn, and then the way back differs.
        let comes_back = || {
            Symmetry::all()
                .any(|back| symmetry.is_undone_by(back) && turned.turned(spec, back) == *case)
        };
        (is_valid(&turned) && comes_back()).then(|| turned.into_case(spec))
    }

    fn invariant(&self, output: &[u8]) -> Vec<u8> {
        let output = output.trim_ascii_end();
        let start = output.iter().rposition(u8::is_ascii_whitespace).map_or(0, |space| space + 1);
        let (before, last) = (&output[..start], String::from_utf8_lossy(&output[start..]));
        let is_walk = |walk: &Walk| {
            last.chars()
                .all(|letter| walk.moves.iter().any(|known| known.eq_ignore_ascii_case(&letter)))
        };
        match self.spec.walk.as_ref().is_some_and(is_walk) {
            true => [before, last.chars().count().to_string().as_bytes()].concat(),
            false => output.to_vec(),
        }
    }
}

impl Instance {
    /// It may break a rule.
    pub fn turned(&self, spec: &Spec, symmetry: Symmetry) -> Self {
        let mut turned = match (&spec.grid, &spec.board) {
            (Some(_), _) => self.with_grid_turned(spec, symmetry),
            (None, Some(board)) => self.with_board_turned(spec, board, symmetry),
            (None, None) => self.clone(),
        };
        for (place, own) in spec.later.iter().enumerate() {
            let alone = self.with_only_later(place).with_grid_turned(own, symmetry);
            turned.set_later(spec, place, alone);
        }
        let as_letter = |word: &str| word.parse().ok().map(Symbol::character);
        let letters = replacements(spec, symmetry, as_letter);
        turned.texts.values_mut().flatten().for_each(|text| replace(text, &letters));
        for field in spec.field_variables() {
            let words = &spec.field(field).words;
            let as_value = |word: &str| Some(words.iter().position(|own| own == word)? as i64);
            replace(&mut turned.values[field.0], &replacements(spec, symmetry, as_value));
        }
        turned
    }

    /// The first grid alone, each layer where it is.
    pub fn with_grid_turned(&self, spec: &Spec, symmetry: Symmetry) -> Self {
        let layer = self.layer_size(spec);
        let new_layer = symmetry.size(layer);
        let size = Size::new(self.size.rows / layer.rows * new_layer.rows, new_layer.cols);
        let target = |cell: Cell| {
            let within = symmetry
                .cell(layer, Cell::new(cell.row % layer.rows, cell.col.min(layer.cols - 1)));
            Cell::new(cell.row / layer.rows * new_layer.rows + within.row, within.col)
        };
        let mut source = vec![Cell::default(); size.area()];
        self.size.cells().for_each(|cell| source[size.index(target(cell))] = cell);
        let mut turned = self.remapped(spec, size, |cell| source[size.index(cell)], target);
        turned.set_layer_height(spec, new_layer.rows);
        let mut symbols = replacements(spec, symmetry, |word| spec.spelling.read(word));
        symbols.retain(|&(old, new)| spec.is_declared(old) && spec.is_declared(new));
        if let Some(lattice) = spec.lattice.as_ref().filter(|_| symmetry.transpose) {
            symbols.extend([(lattice.across, lattice.down), (lattice.down, lattice.across)]);
        }
        if !symbols.is_empty() {
            turned.cells = turned.cells.mapped(|symbol| replaced(symbol, &symbols));
        }
        turned
    }

    fn with_board_turned(&self, spec: &Spec, board: &Grid, symmetry: Symmetry) -> Self {
        let length = |side| usize::try_from(self.side(side)).unwrap_or(0);
        let size = Size::new(length(&board.rows), length(&board.cols));
        let mut turned = self.clone();
        for spot in self.spots(spec).into_iter().filter(|&spot| size.contains(self.cell_of(spot))) {
            turned.move_spot(spot, symmetry.cell(size, self.cell_of(spot)));
        }
        let Size { rows, cols } = symmetry.size(size);
        turned.set_sides(spec, &[(&board.rows, rows), (&board.cols, cols)]);
        turned
    }
}

/// Each direction that `read` knows, with what it becomes.
fn replacements<T>(
    spec: &Spec,
    symmetry: Symmetry,
    read: impl Fn(&str) -> Option<T>,
) -> Vec<(T, T)> {
    let mut pairs = Vec::new();
    for words in &spec.directions {
        for (word, heading) in words.iter().zip(Walk::HEADINGS) {
            let new = Walk::HEADINGS.iter().position(|&other| other == symmetry.heading(heading));
            pairs.extend(read(word).zip(new.and_then(|new| read(&words[new]))));
        }
    }
    pairs
}

fn replaced<T: Copy + PartialEq>(item: T, pairs: &[(T, T)]) -> T {
    pairs.iter().find(|(old, _)| *old == item).map_or(item, |&(_, new)| new)
}

fn replace<T: Copy + PartialEq>(items: &mut [T], pairs: &[(T, T)]) {
    items.iter_mut().for_each(|item| *item = replaced(*item, pairs));
}
