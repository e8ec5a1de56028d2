//! Damages files at the level of bytes, tokens and lines.

use std::ops::Range;

use crate::grid::rng::Rng;

#[rustfmt::skip]
const TOKENS: &[&[u8]] = &[
    b"0", b"1", b"2", b"9", b"10", b"13", b"14", b"64", b"65", b"100", b"101", b"4096", b"4097", b"-1", b"00", b"01",
    b"4294967296", b"18446744073709551616", b"0 0", b"END", b"end", b"*", b".", b"X", b"C", b"N", b"E", b"S", b"W",
    b"L", b"F", b"R", b"NLFR", b"1 E", b"1 1 N 1 1", b"(1,1)", b"(0,0)", b"No Solution Possible", b"Sample Input",
    b" ", b"\t", b"\n", b"\r", b"\r\n", b"\x1A", b"\0", b"\xFF", b"\xC2\xA0", b"\xE3\x80\x80", b"\xEF\xBB\xBF", b"\xFF\xFE",
];

/// The stretch around a random byte that no `separator` interrupts, with the one that ends it.
fn piece(rng: &mut Rng, text: &[u8], separators: &[u8]) -> Range<usize> {
    let at = rng.below(text.len());
    let start = text[..at]
        .iter()
        .rposition(|byte| separators.contains(byte))
        .map_or(0, |before| before + 1);
    start
        ..text[at..]
            .iter()
            .position(|byte| separators.contains(byte))
            .map_or(text.len(), |after| at + after + 1)
}

pub(crate) fn mutate(rng: &mut Rng, text: &mut Vec<u8>) {
    let at = rng.below(text.len());
    let target = match rng.below(3) {
        0 => at..text.len().min(at + 1),
        1 => piece(rng, text, b" \n"),
        _ => piece(rng, text, b"\n"),
    };
    let ending = text[target.clone()].last().copied().filter(u8::is_ascii_whitespace);
    let donor = piece(rng, text, if ending == Some(b'\n') { b"\n" } else { b" \n" });
    let (donor, own) = (text[donor].to_vec(), text[target.clone()].to_vec());
    let replacement: Vec<u8> = match rng.below(16) {
        0 | 1 => Vec::new(),
        2 => {
            let times = if rng.percent(5) { 200 } else { 2 };
            own.repeat(times)
        }
        3 => donor,
        4 => [donor, own].concat(),
        5 | 6 => rng.pick(TOKENS).iter().copied().chain(ending).collect(),
        7 => [rng.pick(TOKENS), &own].concat(),
        8 => [rng.pick(TOKENS), b"\n", &own].concat(),
        9 => own.to_ascii_lowercase(),
        10 => own.iter().flat_map(|&byte| [b' ', byte]).collect(),
        11 => return text.truncate(target.start),
        12 => return reformat(rng, text),
        kind => {
            let mut changed = own;
            let (place, other) = (
                rng.below(changed.len()),
                text.get(rng.below(text.len())).copied().unwrap_or(b'0'),
            );
            if let Some(byte) = changed.get_mut(place) {
                *byte = if kind == 13 { *byte ^ 1 << rng.below(8) } else { other };
            }
            changed
        }
    };
    text.splice(target, replacement);
}

/// Saves the whole file again in another way.
fn reformat(rng: &mut Rng, text: &mut Vec<u8>) {
    let lines = || text.split(|&byte| byte == b'\n').collect::<Vec<_>>();
    *text = match rng.below(6) {
        0 => lines().join(&b"\r\n"[..]),
        1 => lines().join(&b"\r"[..]),
        2 => lines().join(&b" \n\n\t"[..]),
        3 => [b"\xEF\xBB\xBF", &text[..]].concat(),
        4 => [0xFF, 0xFE].into_iter().chain(text.iter().flat_map(|&byte| [byte, 0])).collect(),
        _ => text.repeat(2),
    };
}

/// Damage that a fixed buffer or a trusted count does not survive, or else that of [`mutate`].
pub(crate) fn overstretch(rng: &mut Rng, text: &mut Vec<u8>) {
    const LENGTHS: [usize; 4] = [40, 300, 5000, 70_000];
    let mut word = piece(rng, text, b" \n");
    match rng.below(10) {
        0..4 => change_number(rng, text),
        4 => {
            word.end = word.start + text[word.clone()].trim_ascii_end().len();
            let long = text[word.clone()].iter().copied().cycle().take(rng.pick(&LENGTHS));
            let long: Vec<u8> = long.collect();
            text.splice(word, long);
        }
        _ => mutate(rng, text),
    }
}

fn change_number(rng: &mut Rng, text: &mut Vec<u8>) {
    const EXTREMES: [i64; 10] =
        [0, -1, -1000, 1000, 5000, 100_000, 10_000_000, (1 << 31) - 1, -(1 << 31), i64::MAX];
    let mut numbers = Vec::new();
    let mut start = 0;
    for run in text.chunk_by(|one, next| one.is_ascii_digit() == next.is_ascii_digit()) {
        if run[0].is_ascii_digit() {
            numbers.push(start..start + run.len());
        }
        start += run.len();
    }
    if numbers.is_empty() {
        return mutate(rng, text);
    }
    // Sizes and counts come first.
    let reach = if rng.percent(50) { numbers.len().min(4) } else { numbers.len() };
    let place = numbers.swap_remove(rng.below(reach));
    let old: i64 = String::from_utf8_lossy(&text[place.clone()]).parse().unwrap_or(0);
    let near = [old.saturating_add(1), old - 1, old.saturating_mul(10), -old];
    let new = if rng.percent(40) { rng.pick(&near) } else { rng.pick(&EXTREMES) };
    text.splice(place, new.to_string().into_bytes());
}
