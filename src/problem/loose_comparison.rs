//! Which outputs may be right too, where nobody has said that an input has only one right answer.

use super::answering::TestText;

/// The usual letters for up, down, left and right.
pub(crate) const MOVES: [[char; 4]; 5] = [
    ['U', 'D', 'L', 'R'],
    ['N', 'S', 'W', 'E'],
    ['u', 'd', 'l', 'r'],
    ['n', 's', 'w', 'e'],
    ['^', 'v', '<', '>'],
];
/// The fewest steps that show an answer to be a route.
const LEAST_ROUTE: usize = 3;

/// Says which other outputs than the expected one may be right too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LooseComparison {
    /// They may differ in the last digits of a real number, or in where a drawing has its marks.
    Details,
    /// They need only agree on whether there is a solution.
    AnyConstruction,
}

fn is_moves(word: &str) -> bool {
    const WORDS: [&str; 6] = ["new", "news", "see", "seen", "wee", "dull"];
    let spells_it = |moves: &[char; 4]| word.chars().all(|letter| moves.contains(&letter));
    (MOVES.iter().any(spells_it) || word.chars().all(|letter| "FBLR".contains(letter)))
        && !WORDS.contains(&word)
}

/// Whether an answer has a string of moves, or a list of cells that are each beside the last.
pub(crate) fn has_route(answer: &str) -> bool {
    let cell = |line: &str| -> Option<[i64; 2]> {
        let numbers =
            line.split(|each: char| !each.is_ascii_digit()).filter_map(|word| word.parse().ok());
        numbers.collect::<Vec<i64>>().try_into().ok()
    };
    let cells: Vec<[i64; 2]> = answer.lines().filter_map(cell).collect();
    let is_step = |pair: &[[i64; 2]]| {
        pair[0][0].abs_diff(pair[1][0]).saturating_add(pair[0][1].abs_diff(pair[1][1])) == 1
    };
    let words: Vec<&str> = answer.split_whitespace().collect();
    let has_lone_moves =
        words.windows(LEAST_ROUTE + 1).any(|words| words.iter().all(|word| is_moves(word)));
    cells.len() > LEAST_ROUTE && cells.windows(2).all(is_step)
        || has_lone_moves
        || words.iter().any(|word| word.len() >= LEAST_ROUTE && is_moves(word))
}

/// Whether two real numbers are as near as rounding, or an unstated tolerance, may leave them.
fn differ_in_last_digits(expected: &str, found: &str) -> bool {
    const LOOSEST: f64 = 1e-4;
    let decimals = |word: &str| word.split_once('.').map_or(0, |(_, fraction)| fraction.len());
    let (Ok(wanted), Ok(got)) = (expected.parse::<f64>(), found.parse::<f64>()) else {
        return false;
    };
    let places = [expected, found].map(decimals).into_iter().filter(|&places| places > 0).min();
    let last_digit = places.map(|places| 0.1_f64.powi(places.clamp(2, 30) as i32));
    last_digit.is_some_and(|unit| {
        (wanted - got).abs() <= (1.001 * unit).max(LOOSEST * wanted.abs().max(1.0))
    })
}

/// Whether two drawings of the input's grid have the same new marks in other places.
fn differ_in_marks(input: &str, expected: &[&str], found: &[&str]) -> bool {
    let is_mark = |symbol: char| !input.contains(symbol) && !symbol.is_ascii_digit();
    let is_row = |word: &str| {
        word.contains(|symbol: char| !symbol.is_alphanumeric() && input.contains(symbol))
    };
    let sorted = |words: &[&str]| {
        let mut symbols: Vec<char> = words.concat().chars().collect();
        symbols.sort_unstable();
        symbols
    };
    let only_marks_differ = |(wanted, got): (&&str, &&str)| {
        let mut pairs = wanted.chars().zip(got.chars());
        wanted.len() == got.len()
            && pairs.all(|(wanted, got)| wanted == got || is_mark(wanted) || is_mark(got))
    };
    expected.iter().filter(|word| is_row(word)).count() >= 2
        && expected.iter().zip(found).all(only_marks_differ)
        && sorted(expected) == sorted(found)
}

impl LooseComparison {
    /// Whether `output`, which is not the expected one, may be right all the same.
    pub fn excuses(self, test: TestText, output: &[u8]) -> bool {
        let [input, expected, found] =
            [test.input, test.expected, output].map(String::from_utf8_lossy);
        let [expected, found] =
            [&expected, &found].map(|text| text.split_whitespace().collect::<Vec<_>>());
        let is_near =
            |(wanted, got): (&&str, &&str)| wanted == got || differ_in_last_digits(wanted, got);
        let has_same_words = expected == found;
        let differs_in_details = expected.len() == found.len()
            && (expected.iter().zip(&found).all(is_near)
                || differ_in_marks(&input, &expected, &found));
        let verdicts = |words: &[&str]| -> Vec<String> {
            let is_verdict = |word: &&&str| {
                **word == "-1"
                    || word.chars().all(char::is_alphabetic) && word.len() > 1 && !is_moves(word)
            };
            words.iter().filter(is_verdict).map(|word| word.to_lowercase()).collect()
        };
        let is_construction = |words: &[&str]| {
            words.len() > 1
                || words.first().is_some_and(|word| word.parse::<i128>().is_err() || *word == "0")
        };
        let is_another = self == Self::AnyConstruction
            && is_construction(&expected)
            && is_construction(&found)
            && verdicts(&expected) == verdicts(&found);
        !has_same_words && (differs_in_details || is_another)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_may_be_right_is_excused() {
        let cases = [
            (LooseComparison::Details, "0.33", "0.34", true),
            (LooseComparison::Details, "125.00", "126.00", false),
            (LooseComparison::Details, "takes 12.", "takes 13.", false),
            (LooseComparison::Details, "Ax#\n.xB", "A.#\nxxB", true),
            (LooseComparison::Details, "A.#\n..B", "A.#\n.B.", false),
            (LooseComparison::Details, "YES 2 DR", "YES 2 RD", false),
            (LooseComparison::AnyConstruction, "YES 2 DD", "YES 4 LLUU", true),
            (LooseComparison::AnyConstruction, "YES 2 DD", "NO", false),
            (LooseComparison::AnyConstruction, "-1", "2 1 1", false),
            (LooseComparison::AnyConstruction, "5", "6", false),
        ];
        for (comparison, expected, output, is_excused) in cases {
            let test = TestText { input: b"2 3\nA.#\n..B\n", expected: expected.as_bytes() };
            assert_eq!(comparison.excuses(test, output.as_bytes()), is_excused, "{output}");
        }
    }
}
