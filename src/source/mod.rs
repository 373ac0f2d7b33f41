//! The files to audit: a working tree, the index or a behind one interface.

mod diff;
mod disk;
mod git;
pub(crate) mod paths;
mod snapshot;

pub(crate) use diff::Diff;
pub(crate) use disk::{Tree, working_tree};
pub(crate) use git::{Fetch, Repository, range, staged};
pub(crate) use snapshot::{Entry, EntryKind, Snapshot, Store, Unreadable};
