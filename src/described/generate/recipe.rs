//! The choices that shape one case, apart from its size.

use super::motif::Motif;
use super::plan::FloorPlan;
use super::sizes::Shape;
use crate::grid::rng::Rng;

#[derive(Clone, Copy, Debug)]
pub(super) struct CaseParameters {
    pub plan: FloorPlan,
    /// The plan is drawn as it is, with nothing turned, swapped or disturbed.
    pub is_pure: bool,
    /// The plan has a wall around it, with one door where the rules allow that.
    pub is_walled: bool,
    pub spread: Spread,
    /// Of symbols that may occur more or less often.
    pub symbols: Amount,
    /// That amount is only for those that a grid may lack, and they take no wall's place. So the
    /// plan's longest route stays as long.
    pub keeps_route: bool,
    /// Of the lines of lists.
    pub lines: Amount,
    /// Of parameters.
    pub numbers: Amount,
    /// What the plan's routes spell.
    pub motif: Option<Motif>,
}

/// Where symbols and positions go, each with regard to those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Spread {
    Anywhere,
    /// The longest walk away.
    Far,
    Adjacent,
    /// On the same cell where the rules allow it, and otherwise beside it.
    Equal,
    InLine,
    Corners,
    Edges,
    DeadEnds,
    /// So far apart in reading order that an index of 8 or 16 bits takes them for the same.
    Aliased,
    /// At the two ends of the longest walk, by turns.
    Alternating,
    /// The first in the middle, and the others far from it.
    Central,
    /// Each in one of these ways.
    Varied,
}

impl Spread {
    pub fn pick(rng: &mut Rng) -> Self {
        match rng.below(100) {
            0..35 => Self::Anywhere,
            35..55 => Self::Far,
            55..75 => Self::Varied,
            _ => Self::pick_one(rng),
        }
    }

    pub fn pick_one(rng: &mut Rng) -> Self {
        use Spread::*;
        rng.pick(&[
            Anywhere,
            Far,
            Adjacent,
            Equal,
            InLine,
            Corners,
            Edges,
            DeadEnds,
            Aliased,
            Alternating,
            Central,
        ])
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Amount {
    Least,
    /// Mostly few or small, and now and then at either bound.
    Varied,
    /// For symbols, a crowd that leaves most of the grid as it was.
    Many,
    /// The same in one block, so that a search from each of its cells has far to go.
    Block,
    Most,
}

impl CaseParameters {
    /// The least of everything, which is the likeliest to fit.
    pub const FRUGAL: Self = Self {
        plan: FloorPlan::Open,
        is_pure: true,
        is_walled: false,
        spread: Spread::Anywhere,
        symbols: Amount::Least,
        keeps_route: false,
        lines: Amount::Least,
        numbers: Amount::Least,
        motif: None,
    };

    pub fn for_small(rng: &mut Rng, plan: FloorPlan) -> Self {
        Self {
            plan,
            is_pure: false,
            is_walled: rng.percent(8),
            spread: Spread::pick(rng),
            symbols: Amount::Varied,
            keeps_route: false,
            lines: Amount::Varied,
            numbers: Amount::Varied,
            motif: None,
        }
    }

    /// A large case costs too much to be left to chance, so it leans to extremes.
    pub fn for_large(rng: &mut Rng, plan: FloorPlan) -> Self {
        use Amount::{Least, Many, Most, Varied};
        Self {
            plan,
            is_pure: rng.percent(50),
            is_walled: rng.percent(15),
            spread: if rng.percent(45) { Spread::Far } else { Spread::pick_one(rng) },
            symbols: rng.pick(&[Least, Least, Varied, Varied, Many, Many, Most]),
            keeps_route: rng.percent(30),
            lines: rng.pick(&[Most, Most, Varied]),
            numbers: rng.pick(&[Most, Most, Varied, Varied, Least]),
            motif: None,
        }
    }

    /// The large cases that come first. Between them they reach the longest and the dearest route, the largest
    /// region, the most regions, the most symbols, the longest lists and each side's bound.
    pub fn strongest() -> Vec<(Self, Shape)> {
        let far = |plan: FloorPlan| Self {
            plan,
            spread: Spread::Far,
            lines: Amount::Most,
            numbers: Amount::Most,
            ..Self::FRUGAL
        };
        let anywhere = |plan: FloorPlan| Self { spread: Spread::Anywhere, ..far(plan) };
        vec![
            (far(FloorPlan::Snake), Shape::Full),
            (far(FloorPlan::Open), Shape::Full),
            (Self { is_walled: true, ..far(FloorPlan::Snake) }, Shape::Full),
            (Self { symbols: Amount::Block, ..far(FloorPlan::Open) }, Shape::Full),
            (far(FloorPlan::Open), Shape::Row),
            (far(FloorPlan::Open), Shape::Column),
            (Self { spread: Spread::Central, ..far(FloorPlan::Tree) }, Shape::Full),
            (
                Self {
                    spread: Spread::Alternating,
                    symbols: Amount::Most,
                    ..far(FloorPlan::Snake)
                },
                Shape::Full,
            ),
            (
                Self { symbols: Amount::Most, keeps_route: true, ..far(FloorPlan::Snake) },
                Shape::Full,
            ),
            (Self { spread: Spread::Corners, ..far(FloorPlan::Stripes) }, Shape::Full),
            (far(FloorPlan::Sealed), Shape::Full),
            (Self { spread: Spread::Aliased, ..far(FloorPlan::Chessboard) }, Shape::Full),
            (
                Self { is_pure: false, symbols: Amount::Varied, ..far(FloorPlan::Random) },
                Shape::Full,
            ),
            (far(FloorPlan::Staircase), Shape::Full),
            (Self { spread: Spread::Adjacent, ..far(FloorPlan::Open) }, Shape::Full),
            (far(FloorPlan::Comb), Shape::Full),
            (Self { symbols: Amount::Most, ..anywhere(FloorPlan::Open) }, Shape::Full),
            (far(FloorPlan::Solid), Shape::Full),
            (far(FloorPlan::Diagonal), Shape::Full),
            (far(FloorPlan::Spiral), Shape::Full),
            (far(FloorPlan::Maze), Shape::Full),
            (far(FloorPlan::Specks), Shape::Full),
            (far(FloorPlan::Pinholes), Shape::Full),
            (Self { symbols: Amount::Many, ..anywhere(FloorPlan::Snake) }, Shape::Full),
        ]
    }
}
