//! A described grid with its symbols and positions, and with a walk if the answer is one.

use super::instance::Instance;
use super::spec::{Grid, MAX_CELLS, Spec};
use super::symbols::Symbol;
use super::walk::WalkChecker;
use crate::grid::geometry::{Cell, Size};
use crate::problem::answering::Picture;
use crate::problem::scene::{Glyph, Ground, MAX_DRAWN_SIDE, Marker, Scene};
use crate::text::{Tokens, counted, printable};

/// More positions than this would hide the grid.
const MAX_MARKERS: usize = 12;

/// `answer` is the output to draw, or the right one. None if there is no grid, or a huge board.
pub(super) fn draw(
    spec: &Spec,
    case: &Instance,
    walk: Option<WalkChecker>,
    answer: &[u8],
) -> Option<Picture> {
    let mut scene = match &spec.board {
        Some(board) => empty_board(case, board)?,
        None => side_by_side(spec, case)?,
    };
    add_markers(spec, case, &mut scene);
    let mut flaw = None;
    if let Some(walk) = walk
        && let Some(mut route) = walk.route_in(Tokens::exact(answer))
    {
        if let Err(found) = walk.replay(&route) {
            route = found.walked;
            scene.misstep = found.misstep;
            flaw = Some(found.reason);
        }
        scene.route = route.cells(walk.start()).collect();
    }
    Some(Picture { scene, flaw })
}

fn background(text: &str) -> Glyph {
    Glyph { text: text.to_owned(), is_background: true, is_marked: false }
}

fn empty_board(case: &Instance, board: &Grid) -> Option<Scene> {
    let [rows, cols] = [&board.rows, &board.cols].map(|side| {
        usize::try_from(case.side(side)).ok().filter(|side| (1..=MAX_DRAWN_SIDE).contains(side))
    });
    let size = Size::new(rows?, cols?);
    Some(Scene {
        title: format!("{size} board"),
        size,
        ground: Some(vec![Ground::Floor; size.area()]),
        glyphs: vec![background("."); size.area()],
        ..Scene::default()
    })
}

/// The layers or the grids from left to right, with an empty column between each two.
fn side_by_side(spec: &Spec, case: &Instance) -> Option<Scene> {
    spec.grid.as_ref()?;
    let layer = case.layer_size(spec);
    let mut parts: Vec<(Size, Vec<Symbol>)> =
        case.cells.to_vec().chunks(layer.area()).map(|cells| (layer, cells.to_vec())).collect();
    parts.extend(case.later.iter().map(|sheet| (sheet.size, sheet.cells.to_vec())));
    let rows = parts.iter().map(|(size, _)| size.rows).max()?;
    let size = Size::new(rows, parts.iter().map(|(size, _)| size.cols + 1).sum::<usize>() - 1);
    if size.area() > 2 * MAX_CELLS {
        return None;
    }
    let mut symbols = vec![None; size.area()];
    let mut left = 0;
    for (own, cells) in &parts {
        for (cell, &symbol) in own.cells().zip(cells) {
            symbols[size.index(Cell::new(cell.row, left + cell.col))] = Some(symbol);
        }
        left += own.cols + 1;
    }
    let ground = |symbol: &Option<Symbol>| match symbol {
        Some(symbol) if spec.wall.contains(*symbol) => Ground::Wall,
        _ => Ground::Floor,
    };
    let glyph = |symbol: Symbol| Glyph {
        text: printable(spec.spelling.text(symbol).as_bytes()),
        is_background: [&spec.floor, &spec.wall]
            .iter()
            .any(|set| set.len() == 1 && set.contains(symbol)),
        is_marked: !spec.is_plain(symbol),
    };
    let title = match parts.len() {
        1 => format!("{layer} grid"),
        count if case.later.is_empty() => format!("{count} layers of {layer}, from left to right"),
        count => format!("{count} grids, from left to right"),
    };
    Some(Scene {
        title,
        size,
        ground: Some(symbols.iter().map(ground).collect()),
        glyphs: symbols
            .iter()
            .map(|symbol| symbol.map_or_else(|| background(" "), glyph))
            .collect(),
        ..Scene::default()
    })
}

fn add_markers(spec: &Spec, case: &Instance, scene: &mut Scene) {
    let mut spots = case.spots(spec);
    spots.retain(|&spot| scene.size.contains(case.cell_of(spot)));
    spots.sort_by_key(|spot| spot.line);
    for (label, &spot) in ('a'..).zip(spots.iter().take(MAX_MARKERS)) {
        let cell = case.cell_of(spot);
        let [row, col] = [spot.position.row, spot.position.col].map(|field| spec.field(field));
        let line =
            if row.list.is_some() { format!(" of line {}", spot.line + 1) } else { String::new() };
        scene.markers.push(Marker { cell, label });
        scene.captions.push(format!(
            "The letter {label} marks {cell}, which the input gives as the position {} {}{line}.",
            row.name, col.name
        ));
    }
    if spots.len() > MAX_MARKERS {
        scene.captions.push(format!(
            "It has {} that are not marked.",
            counted(spots.len() - MAX_MARKERS, "more position")
        ));
    }
}
