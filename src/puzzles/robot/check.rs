//! Compares a claimed length and count. There is no route to replay, and one right answer.

use super::{Case, MODULUS, Programs};
use crate::problem::Flaw;
use crate::text::{Tokens, counted};

/// A number as `printf` writes it: `06` and `+6` are other tokens to a judge.
fn read_number(tokens: &mut Tokens, what: &str) -> Result<u32, Box<Flaw>> {
    let plain = tokens.peek().filter(|token| matches!(token, [b'0'] | [b'1'..=b'9', ..]));
    let number = plain.and_then(|token| str::from_utf8(token).ok()?.parse().ok());
    let number = number.ok_or_else(|| Flaw::new(tokens.expected(what)))?;
    tokens.next();
    Ok(number)
}

pub(super) fn read_answer(
    _: &Case,
    _: Option<&Case>,
    tokens: &mut Tokens,
) -> Result<Option<Programs>, Box<Flaw>> {
    let length = read_number(tokens, "the number of commands")?;
    let count = read_number(tokens, "the number of sequences, modulo 1,000,000")?;
    Ok(((length, count) != (0, 0)).then_some(Programs { length, count }))
}

pub(super) fn check(
    _: &Case,
    claimed: &Option<Programs>,
    best: &Option<Programs>,
) -> Result<(), Box<Flaw>> {
    let commands = |programs: Programs| counted(programs.length, "command");
    let reason = match (*claimed, *best) {
        (None, None) => return Ok(()),
        (None, Some(best)) => {
            format!("it says X cannot be reached, but {} will do it", commands(best))
        }
        (Some(Programs { length, count }), None) => {
            format!("it prints {length} {count}, but X cannot be reached, which is 0 0")
        }
        (Some(claimed), Some(best)) if claimed == best => return Ok(()),
        (Some(claimed), Some(best)) if claimed.length != best.length => {
            format!("it says {}, but a shortest sequence has {}", commands(claimed), best.length)
        }
        (Some(claimed), Some(best)) if claimed.count >= MODULUS => {
            format!(
                "it counts {} sequences, but the count modulo 1,000,000 is {}",
                claimed.count, best.count
            )
        }
        (Some(claimed), Some(best)) => {
            format!(
                "it counts {} of {}, but the count is {}",
                counted(claimed.count, "sequence"),
                commands(best),
                best.count
            )
        }
    };
    Err(Flaw::new(reason))
}
