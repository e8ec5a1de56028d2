//! A scene in characters. Colour only repeats what the characters say.

use super::terminal::{Ink, SCREEN_WIDTH, wrapped};
use crate::grid::geometry::{Axis, Cell, Heading};
use crate::problem::scene::{Ground, Piece, Role, Scene};

fn arrow(heading: Heading) -> char {
    ['↑', '→', '↓', '←'][heading as usize]
}

struct Canvas(Vec<Vec<(char, Ink)>>);

impl Canvas {
    fn write(&mut self, row: usize, col: usize, text: &str, ink: Ink) {
        self.0.resize(self.0.len().max(row + 1), Vec::new());
        let line = &mut self.0[row];
        line.resize(line.len().max(col + text.chars().count()), (' ', Ink::PLAIN));
        line[col..]
            .iter_mut()
            .zip(text.chars())
            .for_each(|(slot, character)| *slot = (character, ink));
    }

    fn finish(self) -> String {
        let paint = |run: &[(char, Ink)]| {
            run[0].1.paint(&run.iter().map(|&(character, _)| character).collect::<String>())
        };
        let line = |line: &Vec<(char, Ink)>| {
            line.chunk_by(|a, b| a.1 == b.1).map(paint).collect::<String>().trim_end().to_owned()
                + "\n"
        };
        self.0.iter().map(line).collect()
    }
}

pub(crate) fn render(scene: &Scene) -> String {
    render_within(scene, SCREEN_WIDTH)
}

/// The words under the drawing are wrapped to `width`.
pub(super) fn render_within(scene: &Scene, width: usize) -> String {
    let mut canvas = Canvas(Vec::new());
    let mut legend = if !scene.glyphs.is_empty() {
        draw_symbols(scene, &mut canvas)
    } else if scene.ground.is_some() {
        draw_grid(scene, &mut canvas)
    } else {
        draw_streets(scene, &mut canvas)
    };
    legend.extend(scene.misstep.map(|_| "! the first wrong step"));
    let captions: String = guards(scene)
        .iter()
        .chain(&scene.captions)
        .map(|caption| wrapped(caption, Ink::PLAIN, width))
        .collect();
    let legend = wrapped(&legend.join("   "), Ink::FAINT, width);
    format!("{}\n{}{legend}{captions}", Ink::BOLD.paint(&scene.title), canvas.finish())
}

/// Their headings are given in words, so that every arrow in the picture belongs to the route.
fn guards(scene: &Scene) -> Option<String> {
    let facing = |piece: &Piece| {
        let heading = piece.heading.filter(|_| piece.role == Role::Watcher)?;
        Some(format!(
            "{} faces {}",
            piece.label,
            ["north", "east", "south", "west"][heading as usize]
        ))
    };
    let all: Vec<String> = scene.pieces.iter().filter_map(facing).collect();
    (!all.is_empty()).then(|| format!("Guard {}.", all.join(", ")))
}

/// Where to mark the misstep: on its cell, or on the last good one if it is off the grid.
fn misstep(scene: &Scene) -> Option<Cell> {
    scene.misstep.and_then(|cell| {
        if scene.size.contains(cell) { Some(cell) } else { scene.route.last().copied() }
    })
}

fn draw_grid(scene: &Scene, canvas: &mut Canvas) -> Vec<&'static str> {
    const MARGIN: usize = 4;
    let width = if scene.size.cols > 30 { 2 } else { 3 };
    for row in 0..scene.size.rows {
        canvas.write(row + 1, 0, &format!("{:3}", row + 1), Ink::FAINT);
    }
    for col in (0..scene.size.cols).filter(|col| width == 3 || col % 5 == 4) {
        canvas.write(0, MARGIN + col * width - 1, &format!("{:3}", col + 1), Ink::FAINT);
    }
    let mut put = |cell: Cell, offset: usize, text: &str, ink: Ink| {
        canvas.write(cell.row + 1, MARGIN + cell.col * width + offset, text, ink)
    };
    let mut legend = Vec::new();
    for cell in scene.size.cells() {
        let (text, ink, meaning) = match scene.ground_at(cell) {
            Ground::Floor => (" .", Ink::FAINT, None),
            Ground::Wall => (&"###"[..width], Ink::PLAIN, Some("## a wall or crater")),
            Ground::Watched(heading) => (
                if heading.axis() == Axis::Row { " -" } else { " |" },
                Ink::YELLOW,
                Some("- | a cell that a guard sees"),
            ),
            Ground::Useful => (" +", Ink::CYAN, Some("+ on some shortest route")),
        };
        put(cell, 0, text, ink);
        let is_covered = || scene.pieces.iter().any(|piece| piece.cell == cell);
        legend.extend(meaning.filter(|meaning| !legend.contains(meaning) && !is_covered()));
    }
    for (cell, heading) in scene.steps() {
        put(cell, 1, &arrow(heading).to_string(), Ink::GREEN);
    }
    for piece in &scene.pieces {
        let ink = if piece.role == Role::Watcher { Ink::YELLOW } else { Ink::BOLD };
        put(piece.cell, 1, &piece.label.to_string(), ink);
    }
    if let Some(cell) = misstep(scene) {
        put(cell, 0, "!", Ink::ALARM);
    }
    legend.extend((scene.route.len() > 2).then_some("→ the route"));
    legend
}

/// Each cell shows its own symbol, with the mark of a position after it and the way on before it.
fn draw_symbols(scene: &Scene, canvas: &mut Canvas) -> Vec<&'static str> {
    const MARGIN: usize = 4;
    let longest = scene.glyphs.iter().map(|glyph| glyph.text.chars().count()).max().unwrap_or(1);
    let marks_at = |cell: Cell| -> String {
        scene
            .markers
            .iter()
            .filter(|marker| marker.cell == cell)
            .map(|marker| marker.label)
            .collect()
    };
    let most_marks =
        scene.markers.iter().map(|marker| marks_at(marker.cell).len()).max().unwrap_or(0);
    let width = (1 + longest + most_marks).max(if scene.size.cols > 30 { 2 } else { 3 });
    let place = |cell: Cell| (cell.row + 1, MARGIN + cell.col * width);
    for row in 0..scene.size.rows {
        canvas.write(row + 1, 0, &format!("{:3}", row + 1), Ink::FAINT);
    }
    for col in (0..scene.size.cols).filter(|col| width > 2 && *col < 99 || col % 5 == 4) {
        canvas.write(0, MARGIN + col * width + longest - 2, &format!("{:3}", col + 1), Ink::FAINT);
    }
    for (cell, glyph) in scene.size.cells().zip(&scene.glyphs) {
        let ink = match scene.ground_at(cell) {
            _ if glyph.is_marked => Ink::BOLD,
            Ground::Floor if glyph.is_background => Ink::FAINT,
            _ => Ink::PLAIN,
        };
        let (y, x) = place(cell);
        canvas.write(y, x + 1, &format!("{:>longest$}", glyph.text), ink);
    }
    for marker in &scene.markers {
        let (y, x) = place(marker.cell);
        canvas.write(y, x + 1 + longest, &marks_at(marker.cell), Ink::CYAN);
    }
    for (cell, heading) in scene.steps() {
        let (y, x) = place(cell);
        let offset = if scene.glyphs[scene.size.index(cell)].is_background { longest } else { 0 };
        canvas.write(y, x + offset, &arrow(heading).to_string(), Ink::GREEN);
    }
    if let Some((y, x)) = misstep(scene).map(place) {
        canvas.write(y, x, "!", Ink::ALARM);
    }
    (scene.route.len() > 1).then_some("→ the route").into_iter().collect()
}

/// Each intersection has its sign's arrows on the side that they are read from, and each street
/// has the numbers of the steps along it, so a route stays clear however often it crosses itself.
///
/// ```text
///     ←↓→   3>
///  ↑→  o ←·····
///      ↑    <8
///   2^ · v10
/// ```
fn draw_streets(scene: &Scene, canvas: &mut Canvas) -> Vec<&'static str> {
    const WIDTH: usize = 13;
    const HEIGHT: usize = 4;
    let centre = |cell: Cell| (2 + cell.row * HEIGHT, 7 + cell.col * WIDTH);
    for cell in scene.size.cells() {
        let (y, x) = centre(cell);
        canvas.write(0, x, &(cell.col + 1).to_string(), Ink::FAINT);
        canvas.write(y, 0, &(cell.row + 1).to_string(), Ink::FAINT);
        canvas.write(y, x, "o", Ink::PLAIN);
        if cell.col + 1 < scene.size.cols {
            canvas.write(y, x + 5, "····", Ink::FAINT);
        }
        if cell.row + 1 < scene.size.rows {
            canvas.write(y + 2, x, ":", Ink::FAINT);
        }
        for arriving in Heading::ALL {
            let is_signed = |leaving: &Heading| {
                scene.arrows.iter().any(|each| {
                    (each.cell, each.arriving, each.leaving) == (cell, arriving, *leaving)
                })
            };
            let arrows: String = [Heading::West, Heading::North, Heading::South, Heading::East]
                .into_iter()
                .filter(is_signed)
                .map(arrow)
                .collect();
            let count = arrows.chars().count();
            let (row, col) =
                [(y + 1, x - count / 2), (y, x - 1 - count), (y - 1, x - count / 2), (y, x + 2)]
                    [arriving as usize];
            canvas.write(row, col, &arrows, Ink::CYAN);
        }
    }
    for (number, (cell, heading)) in (1..).zip(scene.steps()) {
        let (y, x) = centre(cell);
        match heading {
            Heading::North => canvas.write(y - 2, x - 5, &format!("{number:3}^"), Ink::GREEN),
            Heading::South => canvas.write(y + 2, x + 2, &format!("v{number}"), Ink::GREEN),
            Heading::East => canvas.write(y - 1, x + 5, &format!("{number:3}>"), Ink::GREEN),
            Heading::West => canvas.write(y + 1, x - 8, &format!("<{number}"), Ink::GREEN),
        }
    }
    for piece in &scene.pieces {
        let (y, x) = centre(piece.cell);
        let shares_start = piece.role == Role::Goal
            && scene
                .pieces
                .iter()
                .any(|other| other.role == Role::Start && other.cell == piece.cell);
        canvas.write(y, x + usize::from(shares_start), &piece.label.to_string(), Ink::BOLD);
    }
    if let Some((y, x)) = misstep(scene).map(centre) {
        canvas.write(y, x - 1, "!", Ink::ALARM);
    }
    vec![
        "S start",
        "G goal",
        "3> step 3",
        "→ a direction that you may take if you arrive on that side",
    ]
}
