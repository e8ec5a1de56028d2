//! Tables that are written as words with spaces between them.

pub(crate) fn is_among(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|known| known == word)
}

/// Gives the place of `word` in `list`. Any other word comes after them all.
pub(crate) fn rank_among(list: &str, word: &str) -> usize {
    list.split_whitespace().take_while(|&known| known != word).count()
}
