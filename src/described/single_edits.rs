//! The cases that are one edit from a small one, each with the aspects that its edit touches.

use super::instance::Instance;
use super::rules;
use super::spec::Spec;
use super::symbols::Symbol;
use crate::grid::geometry::{Cell, Heading};
use crate::problem::coverage::{Aspect, SingleEdit};

/// Of a set with more symbols, only the first and the last are told from the rest.
const FEW_SYMBOLS: usize = 4;
/// Only so many positions are moved, since a list may have hundreds.
const MAX_SPOTS: usize = 6;

pub(super) fn of(spec: &Spec, case: &Instance) -> Vec<SingleEdit> {
    let editor = Editor { spec, case };
    let edits = editor.repainted().chain(editor.moved()).chain(editor.renumbered());
    let meetings = editor.meetings();
    edits
        .filter(|(edited, _)| edited != case && rules::check(spec, edited).is_ok())
        .map(|(edited, mut aspects)| {
            // A program treats a meeting apart, so each thing must decide once more there.
            let of_edit = aspects[0];
            aspects.extend(meetings.iter().map(|meeting| of_edit.when(meeting)));
            SingleEdit { case: edited.into_case(spec), aspects }
        })
        .collect()
}

/// The first of its aspects says only what was edited.
type Edit = (Instance, Vec<Aspect>);

#[derive(Clone, Copy)]
struct Editor<'a> {
    spec: &'a Spec,
    case: &'a Instance,
}

impl Editor<'_> {
    fn edited(self, change: impl FnOnce(&mut Instance)) -> Instance {
        let mut edited = self.case.clone();
        change(&mut edited);
        edited
    }

    /// Blocks each plain floor cell, and clears each other cell.
    fn repainted(self) -> impl Iterator<Item = Edit> {
        let Self { spec, case } = self;
        case.size.cells().map(move |cell| {
            let symbol = case.at(cell);
            let edited = self.edited(|edited| {
                if Some(symbol) != spec.floor.first() {
                    return edited.remove_symbol(spec, cell);
                }
                let last_floor = spec.floor.nth(spec.floor.len() - 1);
                let has_spot = self.positions_on(cell).next().is_some();
                edited.put(cell, spec.wall.first().filter(|_| !has_spot).unwrap_or(last_floor));
            });
            (edited, self.aspects_of(cell))
        })
    }

    /// Moves each position, and each symbol that occurs once, by a step.
    fn moved(self) -> impl Iterator<Item = Edit> {
        let Self { spec, case } = self;
        let steps = move |from: Cell| {
            let steps = Heading::ALL.map(|heading| from.step(heading));
            steps.into_iter().filter(move |&to| case.size.contains(to))
        };
        let is_alone = move |&cell: &Cell| {
            case.cells.iter().filter(|&other| other == case.at(cell)).count() == 1
        };
        let symbols = case.marked_cells(spec).into_iter().filter(is_alone).flat_map(move |from| {
            steps(from).map(move |to| {
                (self.edited(|edited| edited.move_symbol(spec, from, to)), self.aspects_of(from))
            })
        });
        let positions = case.spots(spec).into_iter().take(MAX_SPOTS).flat_map(move |spot| {
            let from = case.cell_of(spot);
            steps(from).filter(move |_| case.size.contains(from)).map(move |to| {
                let (place, field) = (self.place_of(from), spot.position.row.0);
                let aspects = vec![Aspect::of(("position", field)), Aspect::of((field, place))];
                (self.edited(|edited| edited.move_spot(spot, to)), aspects)
            })
        });
        symbols.chain(positions)
    }

    /// Makes each number outside the lists one less and one more.
    fn renumbered(self) -> impl Iterator<Item = Edit> {
        let Self { spec, case } = self;
        let fields =
            spec.parameters().into_iter().filter(|&field| spec.field(field).list.is_none());
        fields.flat_map(move |field| {
            [-1, 1].map(|step: i64| {
                let value = case.value(field);
                let edited = self.edited(|it| it.values[field.0][0] = value.saturating_add(step));
                let aspect = Aspect::major(("number", field.0, step));
                (edited, vec![aspect, Aspect::of((field.0, step, value.clamp(-1, 3)))])
            })
        })
    }

    /// Lists the pairs of positions that are on one cell or touch, each by how far apart they are
    /// and what they stand on.
    fn meetings(self) -> Vec<([usize; 2], [u32; 2])> {
        let Self { spec, case } = self;
        let spots = case.spots(spec).into_iter().filter(|spot| spot.line == 0);
        let cells = spots.map(|spot| case.cell_of(spot)).filter(|&cell| case.size.contains(cell));
        let cells = Vec::from_iter(cells);
        let pairs = (0..cells.len()).flat_map(|one| (0..one).map(move |other| [one, other]));
        let meeting = |pair: [usize; 2]| {
            let [one, other] = pair.map(|place| cells[place]);
            let mut gaps = [one.row.abs_diff(other.row), one.col.abs_diff(other.col)];
            gaps.sort();
            (gaps[1] <= 1).then(|| (gaps, [one, other].map(|cell| self.class_of(case.at(cell)))))
        };
        pairs.filter_map(meeting).collect()
    }

    fn aspects_of(self, cell: Cell) -> Vec<Aspect> {
        let Self { spec, case } = self;
        let class = self.class_of(case.at(cell));
        let shape = case.size.rows.cmp(&case.size.cols);
        let mut aspects = vec![
            Aspect::major(class),
            Aspect::of((class, self.place_of(cell))),
            Aspect::of(("shape", class, shape)),
        ];
        aspects.extend(self.positions_on(cell).map(|field| Aspect::major(("under", class, field))));
        for next in Heading::ALL.map(|heading| cell.step(heading)) {
            if case.size.contains(next) {
                let beside = Some(case.at(next)).filter(|&other| !spec.is_plain(other));
                aspects.extend(beside.map(|it| Aspect::of(("beside", class, self.class_of(it)))));
                aspects.extend(self.positions_on(next).map(|at| Aspect::of(("near", class, at))));
            }
        }
        aspects
    }

    /// Gives the row field of each position that is on `cell`.
    fn positions_on(self, cell: Cell) -> impl Iterator<Item = usize> {
        let spots = self.case.spots(self.spec).into_iter();
        spots.filter(move |&spot| self.case.cell_of(spot) == cell).map(|spot| spot.position.row.0)
    }

    /// Gives one code for all the symbols that a program is likely to treat alike.
    fn class_of(self, symbol: Symbol) -> u32 {
        let groups = self.spec.groups.iter().map(|group| &group.set);
        let set =
            groups.chain([&self.spec.floor, &self.spec.wall]).find(|set| set.contains(symbol));
        let is_end = |rank: usize, length: usize| rank == 0 || rank + 1 == length;
        match set.and_then(|set| Some((set, set.rank(symbol)?))) {
            Some((set, rank)) if set.len() > FEW_SYMBOLS && !is_end(rank, set.len()) => set.nth(1),
            _ => symbol,
        }
        .code()
    }

    /// Says which of the four edges the cell is on, or is just inside if the grid has a border.
    fn place_of(self, cell: Cell) -> [bool; 4] {
        let (size, depth) = (self.case.size, usize::from(self.spec.border.is_some()));
        [cell.row, cell.col, size.rows - 1 - cell.row, size.cols - 1 - cell.col]
            .map(|distance| distance <= depth)
    }
}
