//! Remembers the trees of the last few scripts. One script often serves twenty hooks, or is imported
//! by all its neighbours, and parsing is most of what it costs.

use std::cell::Cell;
use std::rc::Rc;

use super::grammar::{Grammar, Limit};

/// Shorter code is a command line, which is quick to parse and seldom repeated.
const SHORTEST: usize = 512;

/// Of code. Its trees are many times as large.
const MOST_BYTES: usize = 192 << 10;

type Parsed<T> = Result<Rc<T>, Limit>;

pub(super) struct Memo<T> {
    /// The latest is last.
    recent: Cell<Vec<(Grammar, String, Parsed<T>)>>,
}

impl<T> Memo<T> {
    pub(super) const fn new() -> Self {
        Self { recent: Cell::new(Vec::new()) }
    }

    pub(super) fn recall(&self, grammar: Grammar, code: &str, parse: impl FnOnce() -> Result<T, Limit>) -> Parsed<T> {
        if code.len() < SHORTEST {
            return parse().map(Rc::new);
        }
        let mut recent = self.recent.take();
        let known = recent.iter().position(|(its_grammar, its_code, _)| *its_grammar == grammar && its_code == code);
        let known = known.map(|at| recent.remove(at));
        let mut bytes = code.len();
        let kept = recent.iter().rev().take_while(|(_, code, _)| {
            bytes += code.len();
            bytes <= MOST_BYTES
        });
        let forgotten = recent.len() - kept.count();
        recent.drain(..forgotten);
        let entry = known.unwrap_or_else(|| (grammar, code.to_owned(), parse().map(Rc::new)));
        let parsed = entry.2.clone();
        recent.push(entry);
        self.recent.set(recent);
        parsed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_is_parsed_again_only_for_another_grammar_or_once_crowded_out() {
        let memo = Memo::new();
        let (small, large) = ("a".repeat(SHORTEST), "b".repeat(MOST_BYTES));
        let recall = |grammar, code: &str, fresh: u8| *memo.recall(grammar, code, || Ok(fresh)).unwrap();
        assert_eq!([recall(Grammar::Python, &small, 1), recall(Grammar::Python, &small, 2)], [1, 1]);
        assert_eq!([recall(Grammar::JavaScript, &small, 3), recall(Grammar::Python, &small, 4)], [3, 1]);
        assert_eq!([recall(Grammar::Python, &large, 5), recall(Grammar::Python, &small, 6)], [5, 6]);
    }
}
