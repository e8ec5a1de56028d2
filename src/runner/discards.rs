//! The count of cases that were made and not used.

use crate::problem::Case;

#[derive(Clone, Debug, Default)]
pub(crate) struct Discards {
    /// So many break a guarantee of the statement.
    pub invalid: u64,
    pub why_invalid: Option<String>,
    /// The generator or the reference failed on so many.
    pub broken: u64,
    pub why_broken: Option<String>,
    /// This is the first on which the reference failed.
    pub broken_case: Option<Case>,
}

impl Discards {
    pub fn add_invalid(&mut self, why: String) {
        self.invalid += 1;
        self.why_invalid.get_or_insert(why);
    }

    pub fn add_broken(&mut self, why: String, case: Option<&Case>) {
        self.absorb(Self {
            broken: 1,
            why_broken: Some(why),
            broken_case: case.cloned(),
            ..Self::default()
        });
    }

    pub fn absorb(&mut self, later: Self) {
        self.invalid += later.invalid;
        self.broken += later.broken;
        self.why_invalid = self.why_invalid.take().or(later.why_invalid);
        if self.why_broken.is_none() {
            self.why_broken = later.why_broken;
            self.broken_case = later.broken_case;
        }
    }

    pub fn total(&self) -> u64 {
        self.invalid + self.broken
    }

    pub fn why(&self) -> Option<&str> {
        self.why_broken.as_deref().or(self.why_invalid.as_deref())
    }
}
