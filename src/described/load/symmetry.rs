//! Reads `symmetry` and `directions`.
//!
//! A draft never guesses a symmetry, since a false one can fail as rarely as a bug does.

use super::value::{Mistake, Value};
use crate::described::spec::Spec;
use crate::described::symbols::Symbol;
use crate::grid::geometry::Symmetry;

/// Gives each that is named, and all that they make together.
pub(super) fn read_symmetry(spec: &Spec, value: &Value) -> Result<Vec<Symmetry>, Mistake> {
    const NAMES: [&str; 3] = ["transpose", "mirror", "flip"];
    let named: Vec<&str> = value.text("transpose mirror flip")?.split_whitespace().collect();
    if named.is_empty() || named.iter().any(|name| !NAMES.contains(name)) {
        return Err(value.expected("some of `transpose`, `mirror` and `flip`, a space apart"));
    }
    if spec.grid.is_none() && spec.board.is_none() {
        return Err(value.wrong("there is no grid or board to turn"));
    }
    let [transposes, mirrors, flips] = NAMES.map(|name| named.contains(&name));
    // A mirror between two transpositions is a flip.
    let reflects_both_ways = transposes && (mirrors || flips);
    let follows = |symmetry: &Symmetry| {
        (transposes || !symmetry.transpose)
            && (mirrors || reflects_both_ways || !symmetry.flip_cols)
            && (flips || reflects_both_ways || !symmetry.flip_rows)
    };
    Ok(Symmetry::all().skip(1).filter(follows).collect())
}

pub(super) fn read_directions(spec: &Spec, value: &Value) -> Result<Vec<[String; 4]>, Mistake> {
    let read = |item: &Value| {
        let words: Vec<String> =
            item.text("^ v < >")?.split_whitespace().map(str::to_owned).collect();
        let is_unique =
            |words: &[String; 4]| (1..4).all(|place| !words[..place].contains(&words[place]));
        let words = words.try_into().ok().filter(is_unique).ok_or_else(|| {
            item.expected("four different symbols or words a space apart: up, down, left and right")
        })?;
        let in_grid =
            |word: &String| spec.spelling.read(word).is_some_and(|symbol| spec.is_declared(symbol));
        let mut is_known = words.iter().all(in_grid);
        for field in &spec.fields {
            let in_field = |word: &String| {
                field.words.contains(word)
                    || word
                        .parse()
                        .is_ok_and(|letter| field.letters.contains(Symbol::character(letter)))
            };
            is_known |= words.iter().all(in_field);
        }
        match is_known {
            true => Ok(words),
            false => {
                Err(item
                    .wrong(format!("no grid, string or `words` has all of `{}`", words.join(" "))))
            }
        }
    };
    value.items().iter().map(read).collect()
}
