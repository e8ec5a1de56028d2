//! The checks of `fuzz --exec` that a user may turn off.

use crate::exec::CrashKind;
use crate::jury::{Finding, Form, Symptom};
use crate::text::WhitespaceVariant;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Skip {
    Variant(WhitespaceVariant),
    /// Such a crash is allowed on a damaged file.
    Crash(CrashKind),
    /// No damaged file is tried at all.
    Damage,
}

impl Skip {
    pub fn all() -> impl Iterator<Item = Self> {
        let variants = WhitespaceVariant::ALL.into_iter().map(Self::Variant);
        variants.chain([Self::Damage]).chain(CrashKind::ALL.map(Self::Crash))
    }

    /// Gives what `--skip` takes for it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Variant(variant) => variant.name(),
            Self::Crash(kind) => kind.name(),
            Self::Damage => "damage",
        }
    }
}

/// Whether no file of this form is to be tried.
pub(super) fn is_left_out(form: Form, skipped: &[Skip]) -> bool {
    let is_allowed = |kind: &CrashKind| skipped.contains(&Skip::Crash(*kind));
    match form {
        Form::Clean | Form::AsSaved => false,
        Form::Variant(variant) => skipped.contains(&Skip::Variant(variant)),
        Form::Damaged => skipped.contains(&Skip::Damage) || CrashKind::ALL.iter().all(is_allowed),
    }
}

pub(super) fn is_allowed(finding: &Finding, skipped: &[Skip]) -> bool {
    match finding.bucket.as_ref().map(|bucket| bucket.symptom) {
        Some(Symptom::Crash(kind)) => {
            finding.form == Form::Damaged && skipped.contains(&Skip::Crash(kind))
        }
        _ => false,
    }
}
