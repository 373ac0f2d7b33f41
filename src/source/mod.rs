//! The files to audit: a working tree, the index or a commit, behind one interface.

mod disk;
mod git;
pub(crate) mod paths;
mod snapshot;

pub(crate) use disk::{Tree, working_tree};
pub(crate) use git::{Fetch, Repository, commit, range, staged};
pub(crate) use snapshot::{Entry, EntryKind, Snapshot, Store, Unreadable};

/// The two sides of a change.
pub(crate) struct Diff {
    pub(crate) base: Snapshot,
    pub(crate) head: Snapshot,
    /// Every path that was added, edited or deleted, sorted. A rename is a deletion and an addition.
    pub(crate) changed: Vec<String>,
}
