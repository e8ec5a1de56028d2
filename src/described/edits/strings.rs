//! Shorter and plainer strings.

use super::{Editor, MAX_CUTS, MAX_SINGLES};
use crate::described::symbols::Symbol;
use crate::grid::edits::stretches;

impl Editor<'_> {
    pub(super) fn shorten_strings(&mut self) {
        let Self { spec, case, .. } = *self;
        for (&string, texts) in &case.texts {
            for (line, text) in texts.iter().enumerate().take(MAX_SINGLES) {
                for cut in stretches(text.len()).skip(1).take(MAX_CUTS) {
                    let rest = move || [&text[..cut.start], &text[cut.end..]].concat();
                    self.add(move |case| case.set_text(spec, string, line, rest()));
                }
            }
        }
    }

    pub(super) fn lower_letters(&mut self) {
        let Self { spec, case, .. } = *self;
        for (&string, texts) in &case.texts {
            let first = spec.field(string).letters.nth(0);
            for (line, text) in texts.iter().enumerate().take(MAX_SINGLES) {
                for part in stretches(text.len()).take(MAX_CUTS / 4) {
                    let lowered = move || -> Vec<Symbol> {
                        let mut text = text.clone();
                        text[part.clone()].fill(first);
                        text
                    };
                    self.add(move |case| case.set_text(spec, string, line, lowered()));
                }
            }
        }
    }
}
