//! Writes a case as a judge does.

use super::expr::Variable;
use super::instance::Instance;
use super::spec::{BlankLines, InputLine, Spec};

type Drain<'a> = &'a mut dyn FnMut(&mut Vec<u8>);

pub(super) fn write_case(spec: &Spec, case: &Instance, out: &mut Vec<u8>) {
    out.reserve(case.cells.len() + case.size.rows);
    write_in_pieces(spec, case, out, &mut |_| {});
}

/// Calls `drain` after each row of a grid. That may take what has been written so far.
pub(super) fn write_in_pieces(spec: &Spec, case: &Instance, out: &mut Vec<u8>, drain: Drain) {
    for input_line in &spec.lines {
        match input_line {
            InputLine::Fields(fields) => write_fields(spec, case, fields, 0, out),
            InputLine::Blank => out.push(b'\n'),
            InputLine::Grid(0) => write_grid(spec, case, out, drain),
            InputLine::Grid(grid) => {
                write_grid(spec.of_grid(*grid), &case.with_only_later(grid - 1), out, drain)
            }
            InputLine::List(list) => {
                for line in 0..case.list_length(spec, *list) {
                    write_fields(spec, case, &spec.lists[*list].fields, line, out);
                }
            }
        }
    }
}

pub(super) fn write_fields(
    spec: &Spec,
    case: &Instance,
    fields: &[Variable],
    line: usize,
    out: &mut Vec<u8>,
) {
    for (place, &field) in fields.iter().enumerate() {
        if place > 0 {
            out.push(b' ');
        }
        let value = case.values[field.0][line];
        match &spec.field(field).words[..] {
            [] if spec.field(field).is_string() => {
                case.texts[&field][line]
                    .iter()
                    .for_each(|&letter| spec.spelling.write(letter, out));
            }
            [] => out.extend_from_slice(itoa::Buffer::new().format(value).as_bytes()),
            words => out.extend_from_slice(words[value as usize].as_bytes()),
        }
    }
    out.push(b'\n');
}

fn write_grid(spec: &Spec, case: &Instance, out: &mut Vec<u8>, drain: Drain) {
    let height = case.layer_height(spec);
    let blank = spec.layers().map_or(BlankLines::Nowhere, |layers| layers.blank);
    let mut ascii = case.cells.as_ascii().filter(|_| !spec.spelling.is_spaced);
    let mut symbols = case.cells.iter();
    // These characters have been unpacked, and those from `used` on are still to be written.
    let (mut unpacked, mut used) = ([0; 64], 64);
    for written in 1..=case.size.rows {
        if let Some(ascii) = &mut ascii {
            let end = out.len() + case.size.cols;
            while out.len() < end {
                if used == unpacked.len() {
                    (unpacked, used) = (ascii.next().expect("a grid has all its cells"), 0);
                }
                let count = (end - out.len()).min(unpacked.len() - used);
                out.extend_from_slice(&unpacked[used..used + count]);
                used += count;
            }
        } else {
            for (col, symbol) in symbols.by_ref().take(case.size.cols).enumerate() {
                if col > 0 && spec.spelling.is_spaced {
                    out.push(b' ');
                }
                spec.spelling.write(symbol, out);
            }
        }
        out.push(b'\n');
        let has_blank_line = match blank {
            BlankLines::Nowhere => false,
            BlankLines::Between => written < case.size.rows,
            BlankLines::After => true,
        };
        if has_blank_line && written % height == 0 {
            out.push(b'\n');
        }
        drain(out);
    }
}
