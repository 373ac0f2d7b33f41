//! Tables of words and short phrases that mean one thing.

use std::ops::Range;
use std::sync::OnceLock;

use super::words::{self, Term, Word};

/// Entries with commas between them. They are split into words as audited text is, so letter case,
/// hyphens, apostrophes and line breaks make no difference.
pub(crate) struct Table {
    entries: &'static str,
    index: OnceLock<Index>,
}

struct Index {
    /// One bit for each first word, which turns most words away without a search.
    filter: [u64; 16],
    phrases: Vec<Vec<Term>>,
}

impl Table {
    pub(crate) const fn new(entries: &'static str) -> Self {
        Self { entries, index: OnceLock::new() }
    }

    /// The end of the longest entry that starts at `words[at]`.
    pub(crate) fn starts(&self, words: &[Word], at: usize) -> Option<usize> {
        let (index, first) = (self.index(), words.get(at)?.term);
        let (slot, bit) = filter_bit(first);
        if index.filter[slot] & bit == 0 {
            return None;
        }
        let from = index.phrases.partition_point(|phrase| phrase[0] < first);
        let candidates = index.phrases[from..].iter().take_while(|phrase| phrase[0] == first);
        candidates.filter(|phrase| spells(&words[at..], phrase)).map(|phrase| at + phrase.len()).max()
    }

    pub(crate) fn is_at(&self, words: &[Word], at: usize) -> bool {
        self.starts(words, at).is_some()
    }

    /// Whether an entry ends just before `words[at]`.
    pub(crate) fn precedes(&self, words: &[Word], at: usize) -> bool {
        (at.saturating_sub(4)..at).any(|start| self.starts(&words[..at], start) == Some(at))
    }

    /// Every entry that starts in `range`, which may reach past the words.
    pub(crate) fn all(&self, words: &[Word], range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        (range.start..range.end.min(words.len())).filter_map(|at| Some(at..self.starts(words, at)?))
    }

    pub(crate) fn first(&self, words: &[Word], range: Range<usize>) -> Option<Range<usize>> {
        self.all(words, range).next()
    }

    pub(crate) fn is_in(&self, words: &[Word]) -> bool {
        self.first(words, 0..words.len()).is_some()
    }

    fn index(&self) -> &Index {
        self.index.get_or_init(|| {
            let mut phrases: Vec<_> =
                self.entries.split(',').map(words::terms).filter(|terms| !terms.is_empty()).collect();
            phrases.sort_unstable();
            let mut filter = [0; 16];
            for (slot, bit) in phrases.iter().map(|phrase| filter_bit(phrase[0])) {
                filter[slot] |= bit;
            }
            Index { filter, phrases }
        })
    }
}

fn filter_bit(term: Term) -> (usize, u64) {
    ((term >> 6) as usize % 16, 1 << (term % 64))
}

fn spells(words: &[Word], phrase: &[Term]) -> bool {
    words.len() >= phrase.len() && words.iter().zip(phrase).all(|(word, &term)| word.term == term)
}
