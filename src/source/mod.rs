//! The files to audit: a working tree, the index, a commit or a package, behind one interface.

mod age;
mod archive;
pub(crate) mod budget;
mod clone;
mod diff;
mod disk;
mod git;
mod installed;
pub(crate) mod interrupt;
mod name;
mod package;
pub(crate) mod paths;
mod read;
mod reports;
mod snapshot;
mod usage;
mod write;

pub(crate) use age::checkout_age;
#[cfg(feature = "online")]
pub(crate) use age::days_since;
pub(crate) use archive::is_archive;
pub(crate) use clone::{checked_out_tree, full_tree, is_unfilled_clone};
pub(crate) use diff::Diff;
pub(crate) use disk::{Tree, is_configuration, working_tree};
pub(crate) use git::{Fetch, Repository, range, staged};
pub(crate) use installed::Installed;
pub(crate) use installed::{installed, without_login};
pub(crate) use package::{is_skill_file, package};
pub(crate) use read::{read, read_to_string};
pub(crate) use reports::saved_reports;
pub(crate) use snapshot::{Entry, EntryKind, Snapshot, Store, Unreadable};
pub(crate) use usage::Usage;
pub(crate) use write::{replace, write};
#[cfg(any(test, fuzzing))]
pub(crate) use {archive::unzip, git::index_entries};
