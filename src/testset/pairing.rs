//! Tells inputs from answer files, and pairs them, by their names alone.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use super::kattis;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    Input,
    /// `.ans` and Polygon's `.a`, which are never a program's own output.
    Answer,
    OtherAnswer,
}

pub(super) fn role_named(word: &str) -> Option<Role> {
    match &*word.to_ascii_lowercase() {
        "in" | "input" | "inputs" => Some(Role::Input),
        "ans" | "answer" | "answers" => Some(Role::Answer),
        "out" | "output" | "outputs" | "ok" => Some(Role::OtherAnswer),
        _ => None,
    }
}

/// Whether a file or folder is no part of the tests, and not worth a mention either.
pub(super) fn is_passed_over(name: &str) -> bool {
    name.starts_with('.') && name != kattis::TIME_LIMIT || name.eq_ignore_ascii_case("__macosx")
}

/// The folder on `path`, if there is one, that Kattis keeps for testing validators. A group of
/// tests may have any name.
pub(super) fn folder_of_invalid_data(path: &str) -> Option<String> {
    const NAMES: [&str; 4] = ["invalid_input", "invalid_answer", "invalid_output", "valid_output"];
    let parts: Vec<&str> = path.split('/').collect();
    let folders = parts[..parts.len() - 1].iter().map(|part| part.to_ascii_lowercase());
    let place = folders
        .take_while(|folder| folder != "secret" && folder != "sample")
        .position(|folder| NAMES.contains(&folder.trim_end_matches('s')))?;
    Some(parts[..=place].join("/"))
}

/// Whether a test is a sample, going by the name of the file or of its folder.
pub(super) fn is_sample(path: &str) -> bool {
    let path = path.to_ascii_lowercase();
    let words = |part: &'_ str| -> Vec<String> {
        let words =
            part.split(|letter: char| !letter.is_alphabetic()).filter(|word| word.len() > 1);
        words.map(|word| word.trim_end_matches('s').to_owned()).collect()
    };
    let says_so = |part: &str| {
        let mut words = words(part);
        words
            .retain(|word| role_named(word).is_none() && !["txt", "test"].contains(&word.as_str()));
        words == ["sample"] || words == ["example"]
    };
    let is_secret = ["secret", "hidden", "private"].iter().any(|word| path.contains(word));
    path.rsplit('/').take(2).any(says_so) && !is_secret
}

/// A file's role, and a key that it shares with its partner. `path` has `/` between its parts.
pub(super) fn classify(path: &str) -> Option<(Role, String)> {
    let mut parts: Vec<&str> = path.split('/').collect();
    let name = parts.pop()?;
    // In `in/1` and `out/1` the folder gives the role, so it is no part of the key.
    let role_folder = parts.iter().rposition(|part| role_named(part).is_some());
    let by_folder = role_folder.and_then(|place| role_named(parts[place]));
    if let Some(place) = role_folder {
        parts[place] = "*";
    }
    // Notepad adds `.txt` to whatever it saves.
    let name = name
        .rsplit_once('.')
        .filter(|(_, extension)| extension.eq_ignore_ascii_case("txt"))
        .map_or(name, |(stem, _)| stem);
    // COCI numbers its tests after the role: `robot.in.1`, `robot.dummy.out.2a`.
    if let [number, role, stem] = name.rsplitn(3, '.').collect::<Vec<_>>()[..]
        && number.starts_with(|first: char| first.is_ascii_digit())
        && let Some(role) = role_named(role)
    {
        return Some((role, format!("{}/{stem}.*.{number}", parts.join("/"))));
    }
    // CompetiTest puts the role between the program's name and the number: `sol_input0.txt`.
    if let Some((stem, end)) = name.rsplit_once('_').filter(|_| path.ends_with(".txt"))
        && let word = end.trim_end_matches(|last: char| last.is_ascii_digit())
        && let Some(role) = role_named(word).filter(|_| by_folder.is_none())
    {
        return Some((role, format!("{}/{stem}_*{}", parts.join("/"), &end[word.len()..])));
    }
    let (word, number) =
        name.split_at(name.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(name.len()));
    let (role, stem) = match name.rsplit_once('.') {
        Some((stem, "a" | "A")) => (Role::Answer, stem),
        Some((stem, extension)) if role_named(extension).is_some() => {
            (role_named(extension)?, stem)
        }
        Some(_) if !number.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.') => {
            return None;
        }
        _ if role_named(word).is_some() => {
            return Some((role_named(word)?, format!("{}/*{number}", parts.join("/"))));
        }
        _ if name.bytes().all(|byte| byte.is_ascii_digit()) => {
            (by_folder.unwrap_or(Role::Input), name)
        }
        _ => (by_folder?, name),
    };
    // `input1.in` goes with `output1.out` as well.
    let letters = stem.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(stem.len());
    let stem =
        role_named(&stem[..letters]).map_or(stem.to_owned(), |_| format!("*{}", &stem[letters..]));
    Some((role, format!("{}/{stem}", parts.join("/"))))
}

/// Indices into the list of paths.
#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Pairs {
    pub tests: Vec<(usize, Option<usize>)>,
    pub notes: Vec<(usize, String)>,
}

pub(super) fn pair(paths: &[&str]) -> Pairs {
    let mut pairs = Pairs::default();
    let mut groups: BTreeMap<String, Vec<(Role, String, usize)>> = BTreeMap::new();
    for (index, path) in paths.iter().enumerate() {
        match classify(path) {
            Some((role, key)) => {
                groups.entry(key.to_lowercase()).or_default().push((role, key, index))
            }
            None => pairs
                .notes
                .push((index, "its name is not that of an input or an answer file".to_owned())),
        }
    }
    for group in groups.into_values() {
        let (inputs, answers): (Vec<_>, Vec<_>) =
            group.iter().partition(|(role, ..)| *role == Role::Input);
        let mut unused = answers.clone();
        for (_, key, input) in &inputs {
            // Letter case counts only where it tells two inputs apart.
            let mut fitting: Vec<_> =
                answers.iter().filter(|(_, other, _)| inputs.len() == 1 || other == key).collect();
            let best = fitting.iter().map(|(role, ..)| *role).min();
            unused.retain(|answer| !fitting.contains(&answer));
            fitting.retain(|(role, ..)| Some(*role) == best);
            let rivals = inputs.iter().filter(|(_, other, _)| other == key).count() > 1;
            if fitting.len() > 1 || rivals && !fitting.is_empty() {
                let names: Vec<&str> = fitting.iter().map(|(.., index)| paths[*index]).collect();
                pairs.notes.push((
                    *input,
                    format!(
                        "ambiguous: cannot tell whether its answer file is {}",
                        names.join(" or ")
                    ),
                ));
                fitting.clear();
            }
            pairs.tests.push((*input, fitting.first().map(|(.., index)| *index)));
        }
        pairs.notes.extend(
            unused
                .iter()
                .map(|(.., index)| (*index, "unpaired: an answer file with no input".to_owned())),
        );
    }
    pairs.tests.sort_by(|a, b| natural_order(paths[a.0], paths[b.0]));
    pairs.notes.sort_by(|a, b| natural_order(paths[a.0], paths[b.0]));
    pairs
}

/// Runs of digits compare as numbers, so that `2` comes before `10`; letter case only breaks ties.
pub(crate) fn natural_order(a: &str, b: &str) -> Ordering {
    fn pieces(text: &str) -> impl Iterator<Item = (u8, usize, &[u8])> {
        text.as_bytes().chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit()).map(|piece| {
            match piece[0] {
                b'0'..=b'9' => {
                    let digits = &piece[piece.iter().take_while(|&&digit| digit == b'0').count()..];
                    (b'0', digits.len(), digits)
                }
                // A folder's files stay together, ahead of any name that its own name starts.
                b'/' => (0, 0, &[][..]),
                b'.' => (1, 0, &[][..]),
                other => (other.to_ascii_lowercase(), 0, &[][..]),
            }
        })
    }
    pieces(a).cmp(pieces(b)).then_with(|| a.cmp(b))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn paired<'a>(paths: &[&'a str]) -> Vec<(&'a str, Option<&'a str>)> {
        pair(paths)
            .tests
            .iter()
            .map(|&(input, answer)| (paths[input], answer.map(|answer| paths[answer])))
            .collect()
    }

    #[test]
    fn every_layout_pairs() {
        let layouts = [
            ["1.in", "1.ans"],
            ["a.b.in", "a.b.out"],
            ["GUARD1.IN", "guard1.Ok"],
            ["input3.txt", "OUTPUT3.TXT"],
            ["input.txt", "output.txt"],
            ["input.3", "output.3"],
            ["in1.txt", "ans1.txt"],
            ["in_1.txt", "out_1.txt"],
            ["my_sol_input0.txt", "my_sol_output0.txt"],
            ["robot.dummy.in.2a", "robot.dummy.out.2a"],
            ["1.in.txt", "1.out.txt"],
            ["tests/01", "tests/01.a"],
            ["in/x.txt", "out/x.txt"],
            ["In/7", "Out/7"],
            ["in/big/1.in", "out/big/1.out"],
            ["input/input00.txt", "output/output00.txt"],
            ["data/secret/g1/4.in", "data/secret/g1/4.ans"],
        ];
        for [input, answer] in layouts {
            assert_eq!(paired(&[answer, input]), [(input, Some(answer))]);
        }
    }

    #[test]
    fn ans_wins_and_other_ties_are_ambiguous() {
        assert_eq!(paired(&["1.out", "1.in", "1.ans", "1.ok"]), [("1.in", Some("1.ans"))]);
        let pairs = pair(&["1.in", "1.out", "1.ok"]);
        assert_eq!(pairs.tests, [(0, None)]);
        assert!(pairs.notes[0].1.contains("1.out or 1.ok"));
        assert_eq!(
            paired(&["a.in", "A.in", "A.ans", "a.ans"]),
            [("A.in", Some("A.ans")), ("a.in", Some("a.ans"))]
        );
    }

    #[test]
    fn leftovers_are_listed() {
        let pairs = pair(&["1.in", "2.ans", "sol.cpp", "in/notes.md", "readme.txt"]);
        assert_eq!(pairs.tests, [(0, None)]);
        assert_eq!(pairs.notes.iter().map(|note| note.0).collect::<Vec<_>>(), [1, 3, 4, 2]);
    }

    #[test]
    fn order_is_natural() {
        let order = [
            "1.in",
            "1-b.in",
            "02.in",
            "10.in",
            "99999999999999999999999.in",
            "a/2.in",
            "a/10.in",
            "a1.in",
            "B.in",
        ];
        let mut shuffled = order;
        shuffled.reverse();
        assert_eq!(paired(&shuffled).iter().map(|test| test.0).collect::<Vec<_>>(), order);
    }
}
