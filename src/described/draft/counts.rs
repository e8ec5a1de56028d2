//! Takes the alphabet and the counts of the symbols from a statement, in place of the samples' accidents.

use super::stated::Stated;
use super::symbols::{Group, Symbols, set};
use crate::statement::Fact;

const ANY: [usize; 2] = [0, usize::MAX];

impl<'a> Symbols<'a> {
    pub fn take_statement(&mut self, stated: &Stated<'a>) {
        let mut gives_counts = false;
        // A story may give a count in words that the constraints give for a symbol.
        let mut facts = Vec::from_iter(stated.facts());
        facts.sort_by_key(
            |(fact, _)| matches!(fact, Fact::Count { symbols, .. } if symbols.is_empty()),
        );
        for (fact, is_binding) in facts {
            let Fact::Count { symbols, least, most } = fact else { continue };
            let own: Vec<&str> = self
                .counts
                .keys()
                .copied()
                .filter(|own| symbols.iter().any(|named| named == own))
                .collect();
            let count = [*least, most.unwrap_or(usize::MAX)];
            let is_used = match own[..] {
                [] => self.count_unnamed(count, is_binding),
                _ => self.count_named(&own, count),
            };
            gives_counts |= is_used && !own.is_empty();
            is_used.then(|| stated.note_used(fact.clone()));
        }
        if stated.is_thorough() {
            self.free_the_rest(gives_counts, stated);
            self.add_unseen(stated);
        }
    }

    /// Gives the digits from 1 up, if every grid has the first few of them once each, and no others.
    pub fn numbered_marks(&self) -> Vec<&'a str> {
        let is_mark = |digit: &&str| !self.floor.contains(digit) && !self.walls.contains(digit);
        let digits = (1..10).map_while(|digit: u8| self.counts.get_key_value(&*digit.to_string()));
        let digits: Vec<(&str, &Vec<usize>)> =
            digits.map(|(digit, counts)| (*digit, counts)).collect();
        let is_numbered = |grid: usize| {
            digits.is_sorted_by(|(_, one), (_, next)| one[grid] >= next[grid])
                && digits[0].1[grid] == 1
        };
        let fits = digits.len() > 1
            && digits.iter().all(|(digit, _)| is_mark(digit))
            && (0..self.grids.len()).all(is_numbered);
        digits.iter().filter(|_| fits).map(|(digit, _)| *digit).collect()
    }

    /// Says whether the samples bear the count out for some of the symbols.
    fn count_named(&mut self, named: &[&'a str], count: [usize; 2]) -> bool {
        let is_it = |group: &&mut Group| {
            group.symbols.len() > 1
                && group.count == Some(count)
                && group.symbols.iter().all(|own| named.contains(own))
        };
        if let Some(group) = self.groups.iter_mut().find(is_it) {
            group.is_stated = true;
            return true;
        }
        let mut is_used = false;
        for &symbol in named {
            let [least, most] = self.range(&[symbol]);
            if least < count[0] || most > count[1] {
                continue;
            }
            is_used = true;
            match self.groups.iter_mut().find(|group| group.symbols == [symbol]) {
                Some(group) => {
                    let [low, high] = group.count.filter(|_| group.is_stated).unwrap_or(ANY);
                    (group.count, group.is_stated) =
                        (Some([low.max(count[0]), high.min(count[1])]), true);
                }
                None if count == ANY => {}
                None => {
                    let high = if count[1] == usize::MAX {
                        String::new()
                    } else {
                        format!(" <= {}", count[1])
                    };
                    self.stated_limits.push(format!(
                        "{} <= count({}){high}",
                        count[0],
                        set(&[symbol])
                    ));
                }
            }
        }
        is_used
    }

    /// Takes a count of something that the statement calls by a word. It says whether a symbol fits.
    fn count_unnamed(&mut self, count: [usize; 2], is_binding: bool) -> bool {
        if count == [1, usize::MAX] {
            self.needs_some = true;
            return self.counts.keys().any(|symbol| self.range(&[symbol])[0] > 0);
        }
        // One grid may have one of a symbol by chance.
        let is_sure = is_binding && self.grids.len() > 1;
        let fitting = self.groups.iter_mut().filter(|group| {
            (count[0] == count[1] || group.is_stated) && group.count == Some(count)
        });
        fitting.map(|group| group.is_stated |= is_sure).count() > 0 || count == ANY
    }

    /// A symbol of which the statement gives no count keeps one only if the samples suggest a piece.
    fn free_the_rest(&mut self, gives_counts: bool, stated: &Stated) {
        let (marks, has_one_grid) = (self.numbered_marks(), self.grids.len() == 1);
        for group in self
            .groups
            .iter_mut()
            .filter(|group| !group.is_stated && !marks.contains(&group.symbols[0]))
        {
            let Some([least, most]) = group.count else { continue };
            let is_end =
                group.symbols.iter().any(|own| stated.statement.ends.iter().any(|end| end == own));
            (group.count, group.is_stated) = match [least, most] {
                [1, 1] if is_end => (group.count, true),
                [1, 1] if !has_one_grid || !gives_counts => continue,
                [2, 2] if !has_one_grid => continue,
                _ if least > 0 && (self.needs_some || !gives_counts) => {
                    (Some([1, usize::MAX]), false)
                }
                _ => (Some(ANY), true),
            };
        }
    }

    /// Adds the symbols that the statement names beside those of the samples.
    fn add_unseen(&mut self, stated: &Stated<'a>) {
        if self.amounts.is_some() || self.is_lattice || !self.numbered_marks().is_empty() {
            return;
        }
        let is_seen = |symbol: &String| self.counts.contains_key(symbol.as_str());
        let is_of_a_field = |symbol: &str| self.field_letters().any(|word| word.contains(symbol));
        let mut unseen: Vec<&str> = Vec::new();
        for (fact, is_binding) in stated.facts() {
            let (Fact::Symbols(named) | Fact::Class(named)) = fact else { continue };
            // "A lowercase w" names one letter, and no class.
            let least_seen = if matches!(fact, Fact::Class(_)) { 2 } else { 1 };
            if is_binding && named.iter().filter(|symbol| is_seen(symbol)).count() >= least_seen {
                let new = named.iter().filter(|symbol| !is_seen(symbol)).map(String::as_str);
                unseen.extend(
                    new.filter(|symbol| matches!(fact, Fact::Class(_)) || !is_of_a_field(symbol)),
                );
            }
        }
        unseen.sort_unstable();
        unseen.dedup();
        for &symbol in &unseen {
            self.counts.insert(symbol, vec![0; self.grids.len()]);
        }
        match self.floor.len() {
            _ if unseen.is_empty() => {}
            1 => self.groups.push(Group { symbols: unseen, count: Some(ANY), is_stated: true }),
            _ => {
                self.floor.extend(unseen);
                self.floor.sort_unstable();
            }
        }
    }
}
