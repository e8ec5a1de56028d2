//! The one place where a puzzle's type is erased, and where it comes back.

use std::any::Any;

use anyhow::{Result, bail};

use crate::harness::lineup::{Entrant, built_in};
use crate::puzzle::{Parse, Puzzle, Rules};
use crate::simd::Backend;
use crate::text::{Input, ParseError};

/// Defines [`Kind`] and `with_puzzle!`. `$d` is a dollar sign, for the inner macro's use.
macro_rules! puzzles {
    ($d:tt $($module:ident::$puzzle:ident),+ $(,)?) => {
        /// A puzzle chosen at run time.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub(crate) enum Kind {
            $($puzzle),+
        }

        impl Kind {
            pub const ALL: &[Self] = &[$(Self::$puzzle),+];
        }

        /// Evaluates `$body` with the type `$p` standing for the puzzle `$kind`.
        macro_rules! with_puzzle {
            ($d kind:expr, $d p:ident => $d body:expr) => {
                match $d kind {
                    $($crate::problems::registry::Kind::$puzzle => {
                        type $d p = $crate::problems::$module::$puzzle;
                        $d body
                    })+
                }
            };
        }
        pub(crate) use with_puzzle;
    };
}

puzzles! { $
    abbott::Abbott,
    guard::Guard,
    robot::Robot,
}

/// Enough for three titles, a header, and a grid small enough to leave its puzzle in doubt.
const GLIMPSE_LINES: usize = 16;

impl Kind {
    pub fn name(self) -> &'static str {
        with_puzzle!(self, P => P::NAME)
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|kind| kind.name().eq_ignore_ascii_case(name))
    }
}

/// Which puzzle a file is read as, and which other one it looks more like.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Recognised {
    pub kind: Kind,
    looks_like: Option<Kind>,
}

impl Recognised {
    /// Looks at the top of `input`, which stays to be read. What the user `chose` wins.
    pub fn new(input: &mut Input, chosen: Option<Kind>) -> Result<Self, ParseError> {
        let lines = input.peek(GLIMPSE_LINES);
        let score = |kind: Kind| with_puzzle!(kind, P => P::resemblance(&lines));
        let likeliest =
            Kind::ALL.iter().map(|&kind| (score(kind), kind)).max().filter(|&(score, _)| score > 0);
        match (chosen, likeliest) {
            (Some(kind), _) => Ok(Self {
                kind,
                looks_like: likeliest
                    .filter(|&(best, _)| best > score(kind))
                    .map(|(_, other)| other),
            }),
            (None, Some((_, kind))) => Ok(Self { kind, looks_like: None }),
            (None, None) => {
                let Some(line) = input.next_line()? else {
                    return Err(crate::puzzle::reader::empty_file());
                };
                let names: Vec<&str> = Kind::ALL.iter().map(|kind| kind.name()).collect();
                let what = format!("the start of a puzzle ({})", names.join(", "));
                Err(line
                    .expected(line.trimmed(), &what)
                    .with_hint("--puzzle says which to read it as"))
            }
        }
    }

    pub fn explain(self, error: ParseError) -> ParseError {
        match self.looks_like {
            Some(other) => error.with_hint(&format!(
                "this looks like a file of {}, not of {}",
                other.name(),
                self.kind.name()
            )),
            None => error,
        }
    }
}

/// The solvers that a user registered, of any puzzle.
#[derive(Default)]
pub(crate) struct Registry {
    added: Vec<Box<dyn Any + Send + Sync>>,
}

impl Registry {
    pub fn add<P: Puzzle>(&mut self, entrant: Entrant<P>) {
        self.added.push(Box::new(entrant));
    }

    /// The built-in solvers, the reference first, and then the user's.
    pub fn lineup<P: Rules>(&self) -> Vec<Entrant<P>> {
        let added = self.added.iter().filter_map(|entrant| entrant.downcast_ref::<Entrant<P>>());
        built_in(Backend::default()).into_iter().chain(added.cloned()).collect()
    }

    pub fn solver<P: Rules>(&self, name: &str) -> Result<Entrant<P>> {
        let lineup = self.lineup::<P>();
        match lineup.iter().rfind(|entrant| entrant.name == name) {
            Some(entrant) => Ok(entrant.clone()),
            None => {
                let names: Vec<&str> = lineup.iter().map(|entrant| &*entrant.name).collect();
                bail!("{} has no solver `{name}`; it has {}", P::NAME, names.join(", "))
            }
        }
    }
}
