//! The files to audit: a working tree, the index, a commit or a package, behind one interface.

mod diff;
mod disk;
mod git;
mod package;
pub(crate) mod paths;
mod snapshot;

pub(crate) use diff::Diff;
pub(crate) use disk::{Tree, working_tree};
pub(crate) use git::{Fetch, Repository, range, staged};
pub(crate) use package::package;
pub(crate) use snapshot::{Entry, EntryKind, Snapshot, Store, Unreadable};
