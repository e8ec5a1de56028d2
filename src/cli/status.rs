//! Exit statuses.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Status(pub u8);

impl Status {
    pub const FINE: Self = Self(0);
    pub const FOUND: Self = Self(1);
    /// Bad usage, or an unreadable input.
    pub const UNUSABLE: Self = Self(2);
    pub const KATTIS_YES: Self = Self(42);
    pub const KATTIS_NO: Self = Self(43);
    pub const INTERRUPTED: Self = Self(130);

    pub fn unusable_if(self, is_unusable: bool) -> Self {
        if is_unusable { Self::UNUSABLE } else { self }
    }
}
