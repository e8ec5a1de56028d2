//! The slips that people make, as one table for all the languages.

use crate::text::is_among;

/// How unlikely a slip is. The likeliest are tried first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rarity {
    Classic,
    Common,
    Occasional,
    Rare,
    Remote,
}

use Rarity::{Classic, Common, Occasional, Rare, Remote};

impl Rarity {
    pub fn next(self) -> Self {
        match self {
            Classic => Common,
            Common => Occasional,
            Occasional => Rare,
            Rare | Remote => Remote,
        }
    }
}

/// In each group any token may have been typed for any other.
const CONFUSIONS: [(Rarity, &str); 5] = [
    (Classic, "< <=, > >=, && ||, and or, break continue, .. ..=, pop popleft"),
    (
        Common,
        "+ -, min max, min_element max_element, any all, append appendleft, \
         push_back push_front, pop_back pop_front, front back, first second, \
         pollFirst pollLast, removeFirst removeLast, addFirst addLast, offerFirst offerLast, \
         poll pollLast, greater less, lower_bound upper_bound, bisect_left bisect_right",
    ),
    (Occasional, "== !=, < >, <= >=, true false, True False, += -=, += =, stack queue"),
    (Rare, "== <=, == >=, ++ --, & |, / % //, if while, < >=, > <=, floor ceil, |= ="),
    (Remote, "+ *, != <, != >, == >, == <, elif if, return continue break, ^ |, << >>"),
];

/// The second has more room, so it can only cure a program, and the first can only spoil one.
const WIDENINGS: [(&str, &str); 9] = [
    ("int", "long long"),
    ("int", "long"),
    ("int", "ll"),
    ("short", "int"),
    ("char", "int"),
    ("float", "double"),
    ("i32", "i64"),
    ("u32", "u64"),
    ("u8", "u32"),
];

/// The tokens that may have been meant in place of `token`.
pub(super) fn confusions(token: &str) -> impl Iterator<Item = (Rarity, &'static str)> {
    CONFUSIONS.iter().flat_map(move |&(rarity, groups)| {
        let own = groups.split(", ").filter(move |group| is_among(group, token));
        let others = own.flat_map(|group| group.split(' ')).filter(move |&each| each != token);
        others.map(move |other| (rarity, other))
    })
}

pub(super) fn wider_types(token: &str) -> impl Iterator<Item = &'static str> {
    WIDENINGS.iter().filter(move |(narrow, _)| *narrow == token).map(|(_, wide)| *wide)
}

pub(super) fn narrower_types(token: &str) -> impl Iterator<Item = &'static str> {
    WIDENINGS.iter().filter(move |(_, wide)| *wide == token).map(|(narrow, _)| *narrow)
}

/// Parts of names that stand for the two axes of a grid, or for two of a kind.
pub(super) const COUNTERPARTS: [(&str, &str); 17] = [
    ("x", "y"),
    ("r", "c"),
    ("i", "j"),
    ("n", "m"),
    ("h", "w"),
    ("a", "b"),
    ("u", "v"),
    ("y", "z"),
    ("x", "z"),
    ("j", "k"),
    ("s", "t"),
    ("1", "2"),
    ("row", "col"),
    ("row", "column"),
    ("height", "width"),
    ("start", "end"),
    ("start", "goal"),
];

/// Words that are no variable in any of the languages, and that a variable's use may follow.
pub(super) const KEYWORDS: &str = "and break case continue del do elif else false False for if in is \
    None not null nullptr or return self sizeof this throw true True while yield match as assert";

/// Words that come before a name where it is declared.
pub(super) const DECLARING: &str = "auto bool boolean char class const def double enum final float fn \
    from global import int lambda let ll long mut namespace new nonlocal pub public short signed static \
    std struct typedef unsigned use using var void";

/// A statement with one of these may have been left in from debugging.
pub(super) const PRINTING: &str = "print println printf puts putchar cout write writeln pprint";

/// A statement with one of these sets up the runtime, and no edit of it changes an answer.
pub(super) const SET_UP: &str =
    "sync_with_stdio setrecursionlimit stack_size reserve with_capacity";
