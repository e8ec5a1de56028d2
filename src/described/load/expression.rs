//! Reads expressions such as `2*(H*W-1)` and `count(. S)`.

use super::input::known_field;
use super::symbols::declared_set;
use crate::described::expr::{Expr, Operator};
use crate::described::spec::{Counted, Spec};

/// This bounds the depth of an expression, and so the recursion over it.
const MAX_OPERANDS: usize = 100;
/// Larger than any product of two fields, and far from overflowing.
const MAX_NUMBER: i128 = 1 << 100;

/// A whole number, which may be written as `2e5` or `1.5e3`.
pub(super) fn number(word: &str) -> Option<i128> {
    let (mantissa, exponent) = word.split_once(['e', 'E']).unwrap_or((word, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let fraction = fraction.trim_end_matches('0');
    let zeros = exponent.parse::<u32>().ok()?.checked_sub(fraction.len() as u32)?;
    let digits: u128 = format!("{whole}{fraction}").parse().ok()?;
    let value = i128::try_from(digits).ok()?.checked_mul(10_i128.checked_pow(zeros)?)?;
    (value <= MAX_NUMBER).then_some(value)
}

pub(super) struct Scanner<'a> {
    pub spec: &'a mut Spec,
    pub rest: &'a str,
    operands: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(spec: &'a mut Spec, text: &'a str) -> Self {
        Self { spec, rest: text, operands: 0 }
    }

    pub fn take(&mut self, token: &str) -> bool {
        let rest = self.rest.trim_start().strip_prefix(token);
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    /// Takes a name and its opening bracket, as in `sum(`.
    pub fn take_call(&mut self, name: &str) -> bool {
        let before = self.rest;
        let is_call = self.take(name) && self.take("(");
        if !is_call {
            self.rest = before;
        }
        is_call
    }

    pub fn is_at_end(&self) -> bool {
        self.rest.trim().is_empty()
    }

    pub fn unexpected(&self, what: &str) -> String {
        let rest = self.rest.trim();
        let advice = match rest.chars().next() {
            None => return format!("expected {what}, found the end"),
            Some('>' | '≥') => "; write the smaller side first, with `<=` or `<`",
            Some('≤') => "; write `<=`",
            Some('=') => "; write `==`",
            Some('^') => "; write 10^9 as 1e9",
            Some('×' | '·' | '⋅') => "; multiply with `*`",
            Some('/' | '%' | '!') => {
                "; for a rule that `+`, `-` and `*` cannot state, use a `validator`"
            }
            Some(_) => "",
        };
        format!("expected {what}, found `{rest}`{advice}")
    }

    pub fn close_bracket(&mut self) -> Result<(), String> {
        if self.take(")") { Ok(()) } else { Err(self.unexpected("`)`")) }
    }

    pub fn whole_expression(&mut self) -> Result<Expr, String> {
        let expr = self.expression()?;
        if self.is_at_end() { Ok(expr) } else { Err(self.unexpected("the end")) }
    }

    pub fn expression(&mut self) -> Result<Expr, String> {
        let mut sum = self.product()?;
        loop {
            if self.take("+") {
                sum = sum.combined(Operator::Add, self.product()?);
            } else if self.take("-") {
                sum = sum.combined(Operator::Subtract, self.product()?);
            } else {
                return Ok(sum);
            }
        }
    }

    fn product(&mut self) -> Result<Expr, String> {
        let mut product = self.operand()?;
        while self.take("*") {
            product = product.combined(Operator::Multiply, self.operand()?);
        }
        Ok(product)
    }

    fn operand(&mut self) -> Result<Expr, String> {
        self.operands += 1;
        if self.operands > MAX_OPERANDS {
            return Err(format!("it has more than {MAX_OPERANDS} parts"));
        }
        if self.take("-") {
            return Ok(Expr::Number(0).combined(Operator::Subtract, self.operand()?));
        }
        if self.take("(") {
            let inner = self.expression()?;
            self.close_bracket()?;
            return Ok(inner);
        }
        for (name, is_of_edge) in [("count", false), ("edge", true)] {
            if self.take_call(name) {
                return self.count(is_of_edge);
            }
        }
        for (name, operator) in [("min", Operator::Least), ("max", Operator::Greatest)] {
            if self.take_call(name) {
                let mut all = self.expression()?;
                while self.take(",") {
                    all = all.combined(operator, self.expression()?);
                }
                return self.close_bracket().map(|()| all);
            }
        }
        if self.take_call("len") {
            return self.length();
        }
        if self.take_call("sum") {
            return Err("a sum must stand alone on its side, as in `sum(H*W) <= 2e5`".to_owned());
        }
        let text = self.rest.trim_start();
        let is_part =
            |character: char| character.is_ascii_alphanumeric() || "_.".contains(character);
        let (word, rest) =
            text.split_at(text.find(|character| !is_part(character)).unwrap_or(text.len()));
        if word.is_empty() {
            return Err(self.unexpected("a number or a field"));
        }
        self.rest = rest;
        if word.starts_with(|first: char| first.is_ascii_digit()) {
            if word.len() > 1 && word.bytes().all(|digit| digit == b'0') {
                return Err("write a number without commas, as in 100000 or 1e5".to_owned());
            }
            let advice =
                || format!("`{word}` is no whole number that fits; multiply with `*`, as in 2*n");
            return number(&word.replace('_', "")).map(Expr::Number).ok_or_else(advice);
        }
        let field = known_field(self.spec, word)?;
        if !self.spec.field(field).words.is_empty() {
            return Err(format!("`{word}` is a word, so it has no value to compare"));
        }
        if self.spec.field(field).is_string() {
            return Err(format!("`{word}` is a string; its length is `len({word})`"));
        }
        Ok(Expr::Variable(field))
    }

    fn length(&mut self) -> Result<Expr, String> {
        let (name, rest) = self.rest.split_once(')').ok_or("expected `)` after `len(`")?;
        self.rest = rest;
        let field = known_field(self.spec, name.trim())?;
        if !self.spec.field(field).is_string() {
            return Err(format!("`{name}` is not in `strings`, so it has no length"));
        }
        Ok(Expr::Variable(field))
    }

    /// A `)` at the start of a word is a symbol, and any other ends the set.
    fn count(&mut self, is_of_edge: bool) -> Result<Expr, String> {
        if is_of_edge && self.spec.layers().is_some() {
            return Err("`edge` is not for a grid in layers".to_owned());
        }
        let text = self.rest.trim_start();
        let mut closers = text.match_indices(')').map(|(at, _)| at);
        let ends_set = |&at: &usize| at > 0 && !text[..at].ends_with(' ');
        let end = closers
            .clone()
            .find(ends_set)
            .or(closers.next_back())
            .ok_or("expected `)` after `count(`")?;
        self.rest = &text[end + 1..];
        let set = declared_set(self.spec, &text[..end])
            .map_err(|why| format!("{why}; a set in `count` has no quotes"))?;
        let counted = Counted { set, is_of_edge };
        let known = self.spec.counted.iter().position(|other| *other == counted);
        let place = known.unwrap_or(self.spec.counted.len());
        if known.is_none() {
            self.spec.counted.push(counted);
        }
        Ok(Expr::Variable(self.spec.count_variable(place)))
    }
}
