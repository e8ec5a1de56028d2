//! Chains of bounds, such as `1 <= H, W <= 10^3`, in a sentence of normalised prose.
//!
//! ```text
//! chain   = terms (relation terms)+        terms   = term ("," term)*
//! term    = product (("+" | "-") product)* product = power ("*" power)*
//! power   = atom ("^" number)?
//! atom    = number name? | name | "|" name "|" | "-" power | "(" term ")" | "sum" product
//!         | ("min" | "max") "(" terms ")"
//! ```

use std::ops::Range;
use std::sync::LazyLock;

use regex_lite::Regex;

use super::phrases::regex;

/// This bounds the size of a term, and so the recursion over it.
const MAX_ATOMS: usize = 40;
const MAX_NUMBER: i128 = 1 << 100;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Term {
    Number(i128),
    Name(String),
    Length(String),
    /// Over the cases of a file.
    Sum(Box<Term>),
    /// By `+`, `-`, `*`, `min` or `max`.
    Operation(Box<Term>, &'static str, Box<Term>),
}

/// `left <= right`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Bound {
    pub left: Term,
    pub is_strict: bool,
    pub right: Term,
}

impl Term {
    fn combined(self, operator: &'static str, other: Self) -> Self {
        let both = Self::Operation(Box::new(self), operator, Box::new(other));
        both.value(&|_| None).map_or(both, Self::Number)
    }

    /// `of` gives the value of a name, or the length of a string. A sum is taken over one case.
    pub fn value(&self, of: &dyn Fn(&str) -> Option<i128>) -> Option<i128> {
        let value = match self {
            Self::Number(number) => *number,
            Self::Name(name) | Self::Length(name) => of(name)?,
            Self::Sum(term) => term.value(of)?,
            Self::Operation(left, operator, right) => {
                let (left, right) = (left.value(of)?, right.value(of)?);
                match *operator {
                    "+" => left + right,
                    "-" => left - right,
                    "*" => left.checked_mul(right)?,
                    "min" => left.min(right),
                    _ => left.max(right),
                }
            }
        };
        (value.abs() <= MAX_NUMBER).then_some(value)
    }

    pub fn names(&self) -> Vec<&str> {
        match self {
            Self::Number(_) => Vec::new(),
            Self::Name(name) | Self::Length(name) => vec![name],
            Self::Sum(term) => term.names(),
            Self::Operation(left, _, right) => [left.names(), right.names()].concat(),
        }
    }

    fn with_names(&self, new: &dyn Fn(&str) -> Self) -> Self {
        match self {
            Self::Name(name) => new(name),
            Self::Sum(term) => Self::Sum(Box::new(term.with_names(new))),
            Self::Operation(left, operator, right) => {
                left.with_names(new).combined(operator, right.with_names(new))
            }
            Self::Number(_) | Self::Length(_) => self.clone(),
        }
    }

    /// As a description writes it, with each name as `spell` gives it.
    pub fn spelled(&self, spell: &dyn Fn(&str) -> String) -> String {
        let part = |term: &Self| match term {
            Self::Operation(_, "+" | "-", _) => format!("({})", term.spelled(spell)),
            _ => term.spelled(spell),
        };
        match self {
            Self::Number(number) => number.to_string(),
            Self::Name(name) | Self::Length(name) => spell(name),
            Self::Sum(term) => format!("sum({})", term.spelled(spell)),
            Self::Operation(left, call @ ("min" | "max"), right) => {
                format!("{call}({},{})", left.spelled(spell), right.spelled(spell))
            }
            Self::Operation(left, operator, right) => {
                format!("{}{operator}{}", part(left), part(right))
            }
        }
    }
}

impl Bound {
    /// A strict bound by a number becomes one that is not.
    fn new(left: Term, is_strict: bool, right: Term) -> Self {
        let gap = i128::from(is_strict);
        match (left, right) {
            (Term::Number(low), right) => {
                Self { left: Term::Number(low + gap), is_strict: false, right }
            }
            (left, Term::Number(high)) => {
                Self { left, is_strict: false, right: Term::Number(high - gap) }
            }
            (left, right) => Self { left, is_strict, right },
        }
    }

    pub fn names(&self) -> Vec<&str> {
        [self.left.names(), self.right.names()].concat()
    }

    pub fn spelled(&self, spell: &dyn Fn(&str) -> String) -> String {
        let sign = if self.is_strict { "<" } else { "<=" };
        format!("{} {sign} {}", self.left.spelled(spell), self.right.spelled(spell))
    }

    /// Gives the term that it bounds by a number, whether that is from above, and the number.
    pub fn by_number(&self) -> Option<(&Term, bool, i128)> {
        match (&self.left, &self.right) {
            (term, Term::Number(high)) => Some((term, true, *high)),
            (Term::Number(low), term) => Some((term, false, *low)),
            _ => None,
        }
    }

    pub fn renamed(&self, new: &dyn Fn(&str) -> String) -> Self {
        self.with_names(&|name| Term::Name(new(name)))
    }

    fn with_names(&self, new: &dyn Fn(&str) -> Term) -> Self {
        Self { left: self.left.with_names(new), right: self.right.with_names(new), ..*self }
    }

    /// Reads `HW` as `H*W` where `is_name` holds for both letters and not for the pair.
    pub fn with_products(&self, is_name: &dyn Fn(&str) -> bool) -> Self {
        self.with_names(&|name| match name.split_at(1) {
            (one, other)
                if other.len() == 1 && !is_name(name) && is_name(one) && is_name(other) =>
            {
                Term::Name(one.to_owned()).combined("*", Term::Name(other.to_owned()))
            }
            _ => Term::Name(name.to_owned()),
        })
    }
}

#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    pub text: &'a str,
    pub start: usize,
    /// No space parts it from the token before.
    is_attached: bool,
}

impl Token<'_> {
    pub fn end(self) -> usize {
        self.start + self.text.len()
    }
}

pub(super) fn tokens(prose: &str) -> Vec<Token<'_>> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        regex(
            r"['’][a-z]\b|\d{1,3}(?:, 000|[, ]\d{3})+\b|\d+(?:\.\d+)?(?:[eE]\d+)?|[A-Za-z]+(?:_\w+|\d+)?|<=|>=|\S",
        )
    });
    let mut end = usize::MAX;
    let token = |found: regex_lite::Match| {
        let is_attached = found.start() == std::mem::replace(&mut end, found.end());
        Token { text: &prose[found.range()], start: found.start(), is_attached }
    };
    TOKEN.find_iter(prose).map(token).collect()
}

/// `r_1` becomes `r1`, and any letter that counts as an index becomes `i`. A word of prose gives None.
pub(super) fn name_of(word: &str) -> Option<String> {
    const WORDS: &str = "an as at be by do if in is it no of on or so th to we";
    let (base, index) =
        word.split_at(word.find(|each: char| !each.is_ascii_alphabetic()).unwrap_or(word.len()));
    let is_prose = base.len() > 2 || WORDS.split(' ').any(|known| known.eq_ignore_ascii_case(word));
    let index = match index.trim_start_matches('_') {
        _ if base.is_empty() || is_prose && index.is_empty() => return None,
        index if ["ij", "first", "cell", "line"].iter().any(|kind| index.starts_with(kind)) => {
            "_ij"
        }
        "i" | "j" | "k" | "N" | "n" | "M" | "m" | "Q" | "q" | "K" | "H" => "_i",
        other => other,
    };
    Some(format!("{base}{index}"))
}

fn number_of(word: &str) -> Option<i128> {
    let plain = word.replace([' ', ','], "");
    let real = plain.parse::<f64>().ok().filter(|real| real.fract() == 0.0 && *real < 1e30);
    plain.parse().ok().or(real.map(|real| real as i128)).filter(|&number| number <= MAX_NUMBER)
}

struct Parser<'a> {
    rest: &'a [Token<'a>],
    atoms: usize,
}

impl Parser<'_> {
    fn peek(&self) -> &str {
        self.rest.first().map_or("", |token| token.text)
    }

    fn take(&mut self, text: &str) -> Option<()> {
        (self.peek() == text).then(|| self.rest = &self.rest[1..])
    }

    /// Leaves the place as it was if `read` fails.
    fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let before = self.rest;
        read(self).or_else(|| {
            self.rest = before;
            None
        })
    }

    fn chain(&mut self) -> Option<Vec<Bound>> {
        let mut bounds = Vec::new();
        let mut lefts = self.terms()?;
        let mut least: Option<Term> = None;
        while let before = self.rest
            && let Some(sign) =
                ["<=", "<", ">=", ">"].into_iter().find(|sign| self.take(sign).is_some())
        {
            let Some(rights) = self.attempt(Self::terms) else {
                self.rest = before;
                break;
            };
            for (left, right) in
                lefts.iter().flat_map(|left| rights.iter().map(move |right| (left, right)))
            {
                let (low, high) = if sign.starts_with('<') { (left, right) } else { (right, left) };
                bounds.push(Bound::new(low.clone(), sign.len() == 1, high.clone()));
            }
            // In `1 <= k <= n`, nothing else may say that `n` is at least 1.
            if let Some(least) = least.as_ref().filter(|_| sign.starts_with('<')) {
                let names = rights.iter().filter(|right| matches!(right, Term::Name(_)));
                bounds
                    .splice(..0, names.map(|name| Bound::new(least.clone(), false, name.clone())));
            }
            least = least.or(lefts
                .pop()
                .filter(|first| matches!(first, Term::Number(1..)) && sign.starts_with('<')));
            lefts = rights;
        }
        bounds.retain(|bound| !bound.names().is_empty());
        (!bounds.is_empty()).then_some(bounds)
    }

    /// A comma before or after a number or a sum parts two chains.
    fn terms(&mut self) -> Option<Vec<Term>> {
        let is_named = |term: &Term| !term.names().is_empty() && !matches!(term, Term::Sum(_));
        let mut terms = vec![self.term()?];
        while is_named(&terms[0])
            && let Some(term) = self
                .attempt(|parser| parser.take(",").and_then(|()| parser.term()).filter(is_named))
        {
            terms.push(term);
        }
        Some(terms)
    }

    fn term(&mut self) -> Option<Term> {
        let mut sum = self.product()?;
        loop {
            let next = |parser: &mut Self| {
                let operator = ["+", "-"].into_iter().find(|sign| parser.take(sign).is_some())?;
                // At the start of a line, a dash opens an item of a list.
                Some((operator, parser.product()?)).filter(|_| {
                    !matches!(sum, Term::Number(_)) || !["<=", "<"].contains(&parser.peek())
                })
            };
            match self.attempt(next) {
                Some((operator, other)) => sum = sum.combined(operator, other),
                None => return Some(sum),
            }
        }
    }

    fn product(&mut self) -> Option<Term> {
        if let Some(number) = self.attempt(Self::fraction_times_power) {
            return Some(number);
        }
        let mut product = self.power()?;
        while let Some(other) =
            self.attempt(|parser| parser.take("*").and_then(|()| parser.power()))
        {
            product = product.combined("*", other);
        }
        Some(product)
    }

    /// Such as `1.5 * 10^5`.
    fn fraction_times_power(&mut self) -> Option<Term> {
        let fraction: f64 = Some(self.peek()).filter(|word| word.contains('.'))?.parse().ok()?;
        self.rest = &self.rest[1..];
        self.take("*")?;
        Some(Term::Number(
            (fraction * self.power()?.value(&|_| None)? as f64).round().min(1e30) as i128
        ))
    }

    fn power(&mut self) -> Option<Term> {
        let base = self.atom()?;
        if self.take("^").is_none() {
            return Some(base);
        }
        let exponent =
            self.atom()?.value(&|_| None).filter(|exponent| (1..=100).contains(exponent))?;
        let is_too_long = !base.names().is_empty() && exponent > 3;
        let power = (1..exponent)
            .filter(|_| !is_too_long)
            .fold(base.clone(), |power, _| power.combined("*", base.clone()));
        Some(power).filter(|power| {
            !is_too_long && (matches!(power, Term::Number(_)) || !power.names().is_empty())
        })
    }

    fn atom(&mut self) -> Option<Term> {
        self.atoms += 1;
        let (token, rest) = self.rest.split_first().filter(|_| self.atoms <= MAX_ATOMS)?;
        self.rest = rest;
        match token.text {
            "-" if rest.first()?.is_attached => Some(Term::Number(0).combined("-", self.power()?)),
            "(" => self.term().filter(|_| self.take(")").is_some()),
            "|" => {
                let name = name_of(self.peek())?;
                self.rest = &rest[1..];
                self.take("|").map(|()| Term::Length(name))
            }
            "sum" => Some(Term::Sum(Box::new(self.product()?))),
            call @ ("min" | "max") => {
                self.take("(")?;
                let mut all = self.term()?;
                while self.take(",").is_some() {
                    all = all.combined(if call == "min" { "min" } else { "max" }, self.term()?);
                }
                self.take(")").map(|()| all)
            }
            word if word.starts_with(|first: char| first.is_ascii_digit()) => {
                let number = Term::Number(number_of(word)?);
                let has_factor = rest
                    .first()
                    .is_some_and(|next| next.is_attached && name_of(next.text).is_some());
                Some(if has_factor { number.combined("*", self.atom()?) } else { number })
            }
            word => name_of(word).map(Term::Name),
        }
    }
}

/// Gives each chain of a sentence, with where it stands.
pub(super) fn chains(sentence: &str) -> Vec<(Range<usize>, Vec<Bound>)> {
    let tokens = tokens(sentence);
    let mut rest = &tokens[..];
    let mut chains = Vec::new();
    while let Some(first) = rest.first() {
        let mut parser = Parser { rest, atoms: 0 };
        // What follows a power's or a fraction's sign is only a part of a term.
        let is_inside_term =
            ["^", "/"].contains(&tokens[(tokens.len() - rest.len()).saturating_sub(1)].text);
        let Some(mut bounds) = parser.chain().filter(|_| !is_inside_term) else {
            rest = &rest[1..];
            continue;
        };
        let mut read = &rest[..rest.len() - parser.rest.len()];
        // `n <= m / 2` is not `n <= m`, so that sign is left for the reader to stumble on.
        if ["/", "^", "("].contains(&parser.peek())
            && (parser.peek() == "/" || parser.rest[0].is_attached)
        {
            bounds.pop();
            read = &read
                [..read.iter().rposition(|token| token.text.starts_with(['<', '>'])).unwrap_or(0)];
        }
        chains.extend(read.last().map(|last| (first.start..last.end(), bounds)));
        rest = parser.rest;
    }
    chains
}
