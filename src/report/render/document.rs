//! What a report says, in blocks that the terminal and HTML each lay out in their own way.

use crate::problem::scene::Scene;
use crate::report::{Evidence, GrowthPoint, Verdict};

/// Draws the failing case of some evidence, given its puzzle's name.
pub(crate) type Illustrate<'a> = &'a dyn Fn(&str, &Evidence) -> Option<Scene>;

/// How much of a report a terminal gets. A page always has the whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Detail {
    Result,
    Brief,
    Whole,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Tone {
    #[default]
    Plain,
    Good,
    Bad,
}

impl Tone {
    pub fn of(verdict: Verdict) -> Self {
        Self::good_if(verdict == Verdict::Accepted)
    }

    pub fn good_if(good: bool) -> Self {
        if good { Self::Good } else { Self::Bad }
    }
}

pub(crate) struct Text(pub String, pub Tone);

impl<T: ToString> From<T> for Text {
    fn from(value: T) -> Self {
        Self(value.to_string(), Tone::Plain)
    }
}

pub(crate) struct Table {
    /// A title that starts with `>` heads a column of numbers, which is aligned right.
    pub titles: Vec<String>,
    /// A brief report drops the columns of these titles, one by one, until the table fits the screen.
    pub minor: &'static [&'static str],
    pub rows: Vec<Vec<Text>>,
    /// Where each row leads on a page. It may be shorter than `rows`.
    pub links: Vec<Option<Anchor>>,
    /// More columns, one for each test.
    pub verdicts: Option<VerdictGrid>,
}

/// A place on a page, by numbers that no other place in its report has.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Anchor {
    Program(usize),
    Failure { program: usize, test: usize },
}

pub(crate) struct VerdictGrid {
    pub tests: Vec<String>,
    pub rows: Vec<Vec<(Verdict, Option<Anchor>)>>,
}

/// One report on a page.
pub(crate) struct Section {
    pub title: String,
    /// The result in a sentence.
    pub outcome: Text,
    pub blocks: Vec<Block>,
}

impl Table {
    pub fn new(titles: &[&str], rows: Vec<Vec<Text>>) -> Self {
        let titles = titles.iter().map(|&title| title.to_owned()).collect();
        Self { titles, minor: &[], rows, links: Vec::new(), verdicts: None }
    }

    pub fn title(&self, column: usize) -> &str {
        self.titles[column].trim_start_matches('>')
    }

    pub fn is_numeric(&self, column: usize) -> bool {
        self.titles[column].starts_with('>')
    }
}

/// How many times faster than the slowest each contender is, workload by workload.
pub(crate) struct Chart {
    pub title: String,
    pub groups: Vec<(String, Vec<Bar>)>,
}

pub(crate) struct Bar {
    pub name: String,
    pub nanoseconds: f64,
}

/// Time against cells, on logarithmic axes.
pub(crate) struct Plot {
    pub title: String,
    pub curves: Vec<Curve>,
}

pub(crate) struct Curve {
    pub name: String,
    pub points: Vec<GrowthPoint>,
}

pub(crate) enum Block {
    Heading(String),
    Line(Text),
    /// A line that says what the run came to, and is all that `--quiet` prints.
    Result(Text),
    /// These are left out of a brief report.
    Aside(Vec<Block>),
    Table(Table),
    /// Titled texts that belong side by side.
    Listings(Vec<(&'static str, String)>),
    /// A label, and something to copy.
    Command(&'static str, String),
    /// One line of a program, as it is and as it could be.
    Diff {
        before: String,
        after: String,
    },
    Picture(Scene),
    /// For pages only: on a terminal the table is enough.
    Chart(Chart),
    /// For pages only.
    Plot(Plot),
    /// Like an aside, but a page has it closed under this title.
    Folded(String, Vec<Block>),
    /// For pages only: the same, open from the start.
    Unfolded(String, Vec<Block>),
    /// For pages only: blocks in a frame, which a link can lead to.
    Card(Anchor, Vec<Block>),
    /// For pages only.
    Link(&'static str, Anchor),
    /// What the verdicts mean. A terminal explains only the letters of a grid of these.
    Key(Vec<Verdict>),
}

/// Three significant digits and a unit.
pub(crate) fn duration(nanoseconds: f64) -> String {
    let (unit, scale) = [("s", 1e9), ("ms", 1e6), ("µs", 1e3)]
        .into_iter()
        .find(|&(_, scale)| nanoseconds >= scale)
        .unwrap_or(("ns", 1.0));
    format!("{} {unit}", three_digits(nanoseconds / scale))
}

/// Three significant digits, in mebibytes.
pub(crate) fn memory(kibibytes: u64) -> String {
    format!("{} MiB", three_digits(kibibytes as f64 / 1024.0))
}

/// A percentage, with a decimal if it is under 1.
pub(crate) fn share(part: f64, whole: f64) -> String {
    let percent = 100.0 * part / whole;
    format!("{percent:.*}%", usize::from(percent < 1.0))
}

pub(crate) fn three_digits(value: f64) -> String {
    format!("{value:.*}", usize::from(value < 99.95) + usize::from(value < 9.995))
}

/// With commas between the thousands.
pub(crate) fn grouped(number: u64) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}
