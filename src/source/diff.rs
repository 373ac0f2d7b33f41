//! A change, as the files before it and after it.

use std::sync::Arc;

use super::{Entry, Repository, Snapshot, Store, Unreadable, paths};

/// The two sides of a change.
pub(crate) struct Diff {
    pub(crate) base: Snapshot,
    pub(crate) head: Snapshot,
    /// Every path that was added, edited or deleted, sorted. A rename is a deletion and an addition.
    pub(crate) changed: Vec<String>,
}

impl Diff {
    /// Whether either side has a file or folder at `path`.
    pub(crate) fn holds(&self, path: &str) -> bool {
        [&self.base, &self.head].iter().any(|side| side.get(path).is_some() || !side.under(path).is_empty())
    }

    /// The part of the change that lies at or under `target`. Everywhere else both sides are the head.
    pub(crate) fn within(mut self, target: &str) -> Self {
        if target.is_empty() {
            return self;
        }
        let is_inside = |path: &str| is_compared(target, path);
        self.changed.retain(|path| is_inside(path));
        let inside = self.base.entries().iter().filter(|entry| is_inside(&entry.path));
        let outside = self.head.entries().iter().filter(|entry| !is_inside(&entry.path));
        let entries = inside.chain(outside).cloned().collect();
        let store = Spliced { target: target.to_owned(), inside: self.base, outside: self.head.clone() };
        Self { base: Snapshot::new(entries, Arc::new(store)), ..self }
    }
}

/// The policy always is, or the head's would pass for the base's.
fn is_compared(target: &str, path: &str) -> bool {
    path == paths::POLICY || paths::below(target, path).is_some()
}

struct Spliced {
    target: String,
    inside: Snapshot,
    outside: Snapshot,
}

impl Store for Spliced {
    fn read(&self, entry: &Entry) -> Result<Vec<u8>, Unreadable> {
        let side = if is_compared(&self.target, &entry.path) { &self.inside } else { &self.outside };
        side.read(entry)
    }

    fn repository(&self) -> Option<&Repository> {
        self.outside.repository()
    }
}
