//! Sorting for code that is not hot. The standard library's sort is compiled anew for each closure,
//! which came to a tenth of the build. Keys of one type share a single copy.

/// Stable, from the lowest rank up.
pub(crate) fn sort_by_rank<T>(items: &mut [T], rank: impl Fn(&T) -> usize) {
    sort_by_ranks(items, |item| (rank(item), 0));
}

/// The second rank breaks ties in the first.
pub(crate) fn sort_by_ranks<T>(items: &mut [T], ranks: impl Fn(&T) -> (usize, usize)) {
    items.sort_by_cached_key(ranks);
}
