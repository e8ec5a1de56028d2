//! Writes the lines of a case.

use super::fields::Fields;
use super::layout::{GridPart, Layout, Observed, Part, Scale, Side, Spacing, fields_by_part};
use crate::described::spec::Cases;

/// The rows and the columns of the grid at `rank` among the grids, as a description has them.
pub(super) fn sides(fields: &Fields, rank: usize, grid: GridPart) -> [String; 2] {
    let unprinted = |name: &str| fields.unprinted_name(name, rank, grid);
    let Scale { times, plus } = grid.scale;
    [(grid.rows, "H"), (grid.cols, "W")].map(|(side, name)| match side {
        Side::Field(field) => {
            let factor = if times == 1 { String::new() } else { format!("{times}*") };
            let addend = if plus == 0 { String::new() } else { format!("{plus:+}") };
            format!("{factor}{}{addend}", fields.names[field])
        }
        Side::Fixed(length) => length.to_string(),
        _ if grid.rows == Side::AsWide => unprinted("N"),
        _ => unprinted(name),
    })
}

/// `ends_with_blank` says whether a blank line comes before each sample's last line.
pub(super) fn lines(layout: &Layout, fields: &Fields, ends_with_blank: bool) -> Vec<String> {
    let opens_with_blank =
        |case: &Observed, part: usize| case.lines[part].first().map(|line| line.follows_blank);
    let is_after_blank = |part: usize| {
        let mut shown = layout.cases().filter_map(|case| opens_with_blank(case, part)).peekable();
        shown.peek().is_some() && shown.all(|is_so| is_so)
    };
    let mut later_cases = layout.samples.iter().flat_map(|cases| &cases[1..]);
    let has_later_cases = layout.samples.iter().any(|cases| cases.len() > 1);
    let shows_an_end =
        if let Cases::Until(_) = layout.framing { ends_with_blank } else { has_later_cases };
    let mut closes_with_blank = !is_after_blank(0)
        && shows_an_end
        && later_cases.all(|case| opens_with_blank(case, 0) == Some(true));

    let mut lines = Vec::new();
    let mut rank = 0;
    for (place, own) in fields_by_part(&layout.parts).into_iter().enumerate() {
        lines.extend(is_after_blank(place).then(|| "blank line".to_owned()));
        let names = fields.names[own].join(" ");
        lines.push(match layout.parts[place] {
            Part::Fields { .. } => names,
            Part::List { count, .. } => format!("{} times: {names}", fields.names[count]),
            Part::Grid(grid) => {
                let spaced = if grid.spacing == Spacing::Spaced { " spaced" } else { "" };
                let sides = sides(fields, rank, grid).join(" ") + spaced;
                rank += 1;
                let parts_layers = |case: &Observed| {
                    case.lines[place]
                        .iter()
                        .step_by(case.grids[0].layer_height)
                        .skip(1)
                        .all(|line| line.follows_blank)
                };
                let blank = match grid.layers.is_some() && layout.cases().all(parts_layers) {
                    true if place + 1 == layout.parts.len()
                        && std::mem::take(&mut closes_with_blank) =>
                    {
                        " blank-after"
                    }
                    true => " blank-between",
                    false => "",
                };
                match grid.layers {
                    Some(Side::Field(count)) => {
                        format!("layers {} {sides}{blank}", fields.names[count])
                    }
                    Some(_) => format!("layers 2 {sides}{blank}"),
                    None => format!("grid {sides}"),
                }
            }
        });
        if let Some([rows, cols]) = fields.board.filter(|_| place == 0) {
            lines.push(format!("board {} {}", fields.names[rows], fields.names[cols]));
        }
    }
    lines.extend(closes_with_blank.then(|| "blank line".to_owned()));
    lines
}
