//! Exit statuses.

use crate::report::{Conclusion, Report};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Status(pub u8);

impl Status {
    pub const FINE: Self = Self(0);
    pub const FOUND: Self = Self(1);
    /// Bad usage, or an unreadable input.
    pub const UNUSABLE: Self = Self(2);
    /// There is a question, or nothing could be checked.
    pub const UNDECIDED: Self = Self(3);
    pub const KATTIS_YES: Self = Self(42);
    pub const KATTIS_NO: Self = Self(43);
    pub const INTERRUPTED: Self = Self(130);

    pub fn of(report: &Report) -> Self {
        Self::of_conclusion(report.conclusion())
    }

    pub fn of_conclusion(conclusion: Conclusion) -> Self {
        match conclusion {
            Conclusion::Passed => Self::FINE,
            Conclusion::Undecided => Self::UNDECIDED,
            Conclusion::Failed => Self::FOUND,
        }
    }

    pub fn unusable_if(self, is_unusable: bool) -> Self {
        if is_unusable { Self::UNUSABLE } else { self }
    }
}
