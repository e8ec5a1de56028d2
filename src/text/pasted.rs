//! What comes along when a sample is copied from a statement.

/// `text` without a first line such as "Sample Output 1" or "Example input:".
pub(crate) fn without_sample_heading(text: &[u8]) -> &[u8] {
    let start = text.trim_ascii_start();
    let Some(end) = memchr::memchr(b'\n', start) else { return text };
    let line = String::from_utf8_lossy(&start[..end]).to_lowercase();
    let mut words =
        line.split(|letter: char| !letter.is_alphabetic()).filter(|word| !word.is_empty());
    let is_heading = matches!(words.next(), Some("sample" | "example"))
        && matches!(words.next(), Some("input" | "output" | "inputcopy" | "outputcopy"))
        && matches!(words.next(), None | Some("copy"));
    if is_heading { &start[end + 1..] } else { text }
}

/// Makes no-break spaces plain, unless other characters beyond ASCII show that they may be data.
pub(crate) fn with_plain_spaces(text: &[u8]) -> Vec<u8> {
    let plain = str::from_utf8(text).ok().map(|text| text.replace('\u{A0}', " "));
    plain.filter(|plain| plain.is_ascii()).map_or_else(|| text.to_vec(), String::into_bytes)
}
