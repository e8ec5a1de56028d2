//! Finds the layouts that account for every line of some samples.
//!
//! Every way to read the first case of a sample is tried on the smallest samples in full. The others
//! are read only by the layouts that are left.

use super::layout::{
    GridPart, Layout, Lines, Observed, Part, Scale, Side, Spacing, lone_fields, one_spaced,
    read_sample,
};
use super::likelihood::{CONVINCING, likelihood};
use crate::described::spec::Cases;

/// Short layouts are tried first, since the long ones may use up all the work.
const MAX_PARTS: [usize; 3] = [4, 6, 8];
const MAX_GRIDS: usize = 3;
const MAX_FIELDS_PER_LINE: usize = 12;
/// More lines of one width in a row are a list whose count has not been found.
const MAX_LINES_ALIKE: usize = 3;
/// The sides of a grid are among so many of the last numbers before it.
const MAX_SIDE_FIELDS: usize = 10;
/// The search ends when it has tried parts on this many bytes.
const MAX_WORK: usize = 40_000_000;
const WORK_OF_A_TRY: usize = 1000;
/// A layout that reads the samples costs this for each line. One that fails mostly does so early.
const WORK_OF_A_LINE: usize = 200;
const WORK_OF_A_FAILED_LINE: usize = 10;
/// Layouts are proposed by so many samples, since a list may be empty in one.
const PROPOSERS: usize = 4;
const KEPT: usize = 3;
/// The search begins with the smallest samples that have up to so many bytes together.
const FIRST_BYTES: usize = 16 << 10;
const SCALES: [Scale; 6] = [
    Scale::LATTICE,
    Scale { times: 2, plus: -1 },
    Scale { times: 2, plus: 0 },
    Scale { times: 1, plus: 1 },
    Scale { times: 1, plus: 2 },
    Scale { times: 3, plus: 0 },
];

struct Search<'a, 'b> {
    samples: &'b [Lines<'a>],
    is_allowed: &'b dyn Fn(&Layout) -> bool,
    framing: Cases,
    parts: Vec<Part>,
    max_parts: usize,
    work: usize,
    best: Vec<Rated<'a>>,
    /// The fewest lines that a layout with a grid or a list has left unread.
    least_left: Option<Lines<'a>>,
}

fn is_terminator(line: &str, first_line: &str) -> bool {
    let words = || line.split_whitespace();
    words().all(|word| ["0", "-1", "END", "end", "End", "#", "*"].contains(&word))
        && (words().count() == 1 || words().count() == first_line.split_whitespace().count())
}

/// A layout with its likelihood.
type Rated<'a> = (i32, Layout<'a>);

/// Says whether the sample at a place, read with this framing and these parts, can have so many cases.
type MayHave<'a> = &'a dyn Fn(usize, &Cases, &[Part], usize) -> bool;

fn bytes(lines: Lines) -> usize {
    lines.iter().map(|line| line.text.len()).sum()
}

/// A few that are quite different, the likeliest first. The error has the lines from where on
/// nothing fits. No sample is empty.
pub(super) fn find<'a>(
    samples: &[Lines<'a>],
    may_have: MayHave,
) -> Result<Vec<Rated<'a>>, Lines<'a>> {
    let mut by_size = Vec::from_iter(0..samples.len());
    by_size.sort_by_cached_key(|&place| bytes(samples[place]));
    let mut total = 0;
    let is_affordable = |place: &&usize| {
        total += bytes(samples[**place]);
        total <= FIRST_BYTES
    };
    let mut chosen = by_size[..by_size.iter().take_while(is_affordable).count().max(1)].to_vec();
    loop {
        chosen.sort_unstable();
        let is_allowed = |layout: &Layout| {
            let mut cases = chosen.iter().zip(&layout.samples);
            cases
                .all(|(&place, cases)| may_have(place, &layout.framing, &layout.parts, cases.len()))
        };
        let few = search(&Vec::from_iter(chosen.iter().map(|&place| samples[place])), &is_allowed)?;
        if chosen.len() == samples.len() {
            return Ok(few);
        }
        // A layout of the few must read each of the others. The error is the smallest that it cannot.
        let on_all = |(_, Layout { framing, parts, .. }): Rated<'a>| {
            let mut read = vec![Vec::new(); samples.len()];
            for &place in &by_size {
                let cases = read_sample(&framing, &parts, samples[place]);
                read[place] =
                    cases.filter(|it| may_have(place, &framing, &parts, it.len())).ok_or(place)?;
            }
            let layout = Layout { framing, parts, samples: read };
            Ok(likelihood(&layout).map(|score| (score, layout)))
        };
        let mut tried: Vec<Result<Option<Rated>, usize>> = few.into_iter().map(on_all).collect();
        match tried[0] {
            Err(place) => chosen.push(place),
            Ok(None) => chosen = by_size.clone(),
            Ok(Some(_)) => {
                let mut all = Vec::from_iter(tried.drain(..).flatten().flatten());
                all.sort_by_key(|(score, _)| -score);
                return Ok(all);
            }
        }
    }
}

fn search<'a>(
    samples: &[Lines<'a>],
    is_allowed: &dyn Fn(&Layout) -> bool,
) -> Result<Vec<Rated<'a>>, Lines<'a>> {
    let mut search = Search {
        samples,
        is_allowed,
        framing: Cases::Single,
        parts: Vec::new(),
        max_parts: 0,
        work: 0,
        best: Vec::new(),
        least_left: None,
    };
    for &sample in samples.iter().take(PROPOSERS) {
        let is_simple =
            |layout: &Layout| layout.parts.iter().all(|part| !matches!(part, Part::List { .. }));
        if search
            .best
            .first()
            .is_some_and(|(likelihood, layout)| *likelihood >= CONVINCING && is_simple(layout))
        {
            break;
        }
        let (last, before_last) = sample.split_last().expect("no sample is empty");
        let mut framings = vec![
            (Cases::Single, sample),
            (Cases::Counted, &sample[1..]),
            (Cases::UntilEof, sample),
        ];
        if is_terminator(last.text, sample[0].text) {
            framings.push((Cases::Until(one_spaced(last.text)), before_last));
        }
        for (framing, lines) in framings {
            search.framing = framing;
            for max_parts in MAX_PARTS {
                (search.max_parts, search.work) = (max_parts, 0);
                search.extend(&Observed::default(), lines);
                if search.best.first().is_some_and(|(likelihood, _)| *likelihood >= CONVINCING) {
                    break;
                }
            }
        }
    }
    match search.best.is_empty() {
        true => Err(search.least_left.unwrap_or(samples[0])),
        false => Ok(search.best),
    }
}

impl<'a> Search<'a, '_> {
    /// `case` is what the parts so far make of the proposing sample, and `rest` what follows.
    fn extend(&mut self, case: &Observed<'a>, rest: Lines<'a>) {
        if !self.parts.is_empty() && (rest.is_empty() || self.framing != Cases::Single) {
            self.consider();
        }
        if !case.grids.is_empty()
            && !rest.is_empty()
            && self.least_left.is_none_or(|least| rest.len() < least.len())
        {
            self.least_left = Some(rest);
        }
        if self.parts.len() == self.max_parts {
            return;
        }
        let mut longer = case.clone();
        for part in self.next_parts(case, rest) {
            self.work += WORK_OF_A_TRY + rest[0].text.len();
            if self.work > MAX_WORK {
                return;
            }
            if let Some(left) = longer.read(part, rest) {
                self.parts.push(part);
                self.extend(&longer, left);
                self.parts.pop();
                self.work += longer.lines.iter().copied().map(bytes).sum::<usize>();
                longer = case.clone();
            }
            longer.fields.truncate(case.fields.len());
        }
    }

    fn consider(&mut self) {
        let samples =
            self.samples.iter().map(|lines| read_sample(&self.framing, &self.parts, lines));
        let samples: Option<_> = samples.collect();
        let per_line = if samples.is_some() { WORK_OF_A_LINE } else { WORK_OF_A_FAILED_LINE };
        self.work += per_line * self.samples.iter().map(|lines| lines.len()).sum::<usize>();
        let Some(samples) = samples else { return };
        let layout = Layout { framing: self.framing.clone(), parts: self.parts.clone(), samples };
        let Some(score) = likelihood(&layout).filter(|_| (self.is_allowed)(&layout)) else {
            return;
        };
        self.work += self.samples.iter().copied().map(bytes).sum::<usize>();
        match self.best.iter_mut().find(|(_, other)| other.is_like(&layout)) {
            Some(alike) if alike.0 >= score => {}
            Some(alike) => *alike = (score, layout),
            None => self.best.push((score, layout)),
        }
        self.best.sort_by_key(|(score, _)| -score);
        self.best.truncate(KEPT);
    }

    fn next_parts(&self, case: &Observed, rest: Lines) -> Vec<Part> {
        let Some(line) = rest.first() else { return Vec::new() };
        let width = line.words;
        let mut counts = lone_fields(&self.parts);
        counts.retain(|&field| case.number(field) > Some(0));
        let sides = &counts[counts.len().saturating_sub(MAX_SIDE_FIELDS)..];
        let mut parts: Vec<Part> =
            self.next_grids(case, sides, rest).into_iter().map(Part::Grid).collect();
        if width <= MAX_FIELDS_PER_LINE {
            parts.extend(counts.iter().map(|&count| Part::List { count, width }));
            let alike = self.parts.iter().rev().take_while(|&&part| part == Part::Fields { width });
            parts.extend((alike.count() < MAX_LINES_ALIKE).then_some(Part::Fields { width }));
        }
        parts
    }

    fn next_grids(&self, case: &Observed, fields: &[usize], rest: Lines) -> Vec<GridPart> {
        let earlier: Vec<GridPart> = self
            .parts
            .iter()
            .filter_map(|part| if let Part::Grid(grid) = part { Some(*grid) } else { None })
            .collect();
        let spacings = match rest[0].words {
            1 => &[Spacing::Packed, Spacing::Spaced, Spacing::WithSpaces][..],
            _ if rest[0].is_of_fields => &[Spacing::Spaced],
            _ => &[Spacing::Spaced, Spacing::WithSpaces],
        };
        let sides = || fields.iter().map(|&field| Side::Field(field));
        let mut grids = Vec::new();
        for &spacing in spacings {
            let grid = |rows: Side, cols: Side| GridPart {
                layers: None,
                rows,
                cols,
                spacing,
                scale: Scale::PLAIN,
            };
            let width = rest[0].width(spacing);
            for scale in SCALES.into_iter().chain([Scale::PLAIN]) {
                let fitting = fields
                    .iter()
                    .filter(|&&cols| case.number(cols).and_then(|cols| scale.of(cols)) == width);
                for (rows, cols) in
                    fitting.flat_map(|&cols| sides().map(move |rows| (rows, Side::Field(cols))))
                {
                    let grid = GridPart { scale, ..grid(rows, cols) };
                    let counts =
                        sides().filter(|&count| count != rows && count != cols || rows == cols);
                    let layered = counts
                        .chain([Side::Fixed(2)])
                        .map(|count| GridPart { layers: Some(count), ..grid });
                    grids.push(grid);
                    grids.extend(layered.filter(|_| scale == Scale::PLAIN));
                }
            }
            grids.extend(
                sides().flat_map(|side| [grid(side, Side::Unprinted), grid(Side::Fixed(1), side)]),
            );
            grids.push(grid(Side::AsWide, Side::Unprinted));
            if self.framing == Cases::Single {
                grids.extend(
                    sides().chain([Side::Unprinted]).map(|cols| grid(Side::Unprinted, cols)),
                );
            }
        }
        if let Some(first) = earlier.first() {
            let has_own_sides = |grid: &GridPart| {
                grid.fields().count() == 2
                    && grid.scale == first.scale
                    && grid.fields().all(|field| first.fields().all(|other| other != field))
            };
            let may_follow = |grid: &GridPart| {
                grid.spacing == first.spacing && grid.layers.is_none() && has_own_sides(grid)
            };
            grids.retain(|grid| grid == first && grid.rows != Side::Unprinted || may_follow(grid));
            grids.retain(|_| first.layers.is_none() && earlier.len() < MAX_GRIDS);
        }
        grids
    }
}
