//! A listing of files and a way to read them.

use std::collections::HashMap;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use super::name::Name;
use super::{Repository, budget, is_configuration, paths};

/// A larger file is not read. The largest among 120 public repositories' agent files is 169 KB.
pub(crate) const MAX_FILE_BYTES: u64 = 4 << 20;

/// Links followed on the way to one file before it counts as a loop.
const MAX_LINK_HOPS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum EntryKind {
    File,
    /// A symbolic link. Reading it gives its target.
    Link,
    /// A git submodule, whose files are not in the snapshot.
    Submodule,
}

#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub(crate) path: Name,
    pub(crate) kind: EntryKind,
    pub(crate) tracked: bool,
}

impl Entry {
    /// Where the entries inside `folder` stand among `sorted`.
    pub(super) fn span(sorted: &[Self], folder: &str) -> Range<usize> {
        let prefix = paths::child(folder, "");
        let start = sorted.partition_point(|entry| *entry.path < *prefix);
        start..start + sorted[start..].partition_point(|entry| entry.path.starts_with(&prefix))
    }
}

/// Why a listed file, or a path that leads to one, gave no bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Unreadable {
    Missing,
    /// Past [`MAX_FILE_BYTES`]. `identity` changes whenever the content does.
    TooLarge {
        identity: String,
    },
    /// A link leads to this target outside the snapshot.
    Outside(String),
    LinkLoop,
    Failed(String),
}

impl fmt::Display for Unreadable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Missing => f.write_str("it does not exist"),
            Self::TooLarge { .. } => write!(f, "it is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20),
            Self::Outside(target) => write!(f, "it links to {target}, outside what is audited"),
            Self::LinkLoop => write!(f, "its links form a loop, or a chain past the limit of {MAX_LINK_HOPS}"),
            Self::Failed(cause) => f.write_str(cause),
        }
    }
}

/// Where the bytes of a snapshot's entries come from.
pub(crate) trait Store: Send + Sync {
    fn read(&self, entry: &Entry) -> Result<Vec<u8>, Unreadable>;

    /// The repository whose objects it reads, if any.
    fn repository(&self) -> Option<&Repository> {
        None
    }
}

impl Store for HashMap<String, Vec<u8>> {
    fn read(&self, entry: &Entry) -> Result<Vec<u8>, Unreadable> {
        self.get(entry.path.as_str()).cloned().ok_or(Unreadable::Missing)
    }
}

/// The files of a working tree, an index or a commit.
#[derive(Clone)]
pub(crate) struct Snapshot {
    /// Shared between the two sides of a change that adds and deletes nothing.
    entries: Arc<Vec<Entry>>,
    store: Arc<dyn Store>,
    own_folder: Option<Arc<str>>,
}

impl Snapshot {
    pub(crate) fn new(mut entries: Vec<Entry>, store: Arc<dyn Store>) -> Self {
        entries.sort_by(|a, b| a.path.as_str().cmp(&b.path));
        Self::sorted(Arc::new(entries), store)
    }

    pub(super) fn sorted(entries: Arc<Vec<Entry>>, store: Arc<dyn Store>) -> Self {
        let root = store.repository().and_then(|repository| repository.work_tree()?.file_name()?.to_str());
        // An organisation's `.github` repository is not anybody's `.github` folder.
        let own_folder = root.filter(|name| is_configuration(name) && *name != ".github").map(Arc::from);
        Self { entries, store, own_folder }
    }

    /// The name of the root, if it is itself a configuration folder, such as a `~/.claude` kept in git.
    pub(crate) fn own_folder(&self) -> Option<&str> {
        self.own_folder.as_deref()
    }

    /// The same listing, with `edits` in place of some files' bytes.
    pub(crate) fn overlaid(&self, edits: HashMap<String, Vec<u8>>) -> Self {
        struct Overlay(HashMap<String, Vec<u8>>, Arc<dyn Store>);
        impl Store for Overlay {
            fn read(&self, entry: &Entry) -> Result<Vec<u8>, Unreadable> {
                self.0.read(entry).or_else(|_| self.1.read(entry))
            }
        }
        Self::sorted(Arc::clone(&self.entries), Arc::new(Overlay(edits, Arc::clone(&self.store))))
    }

    /// Tracked files that exist only in memory.
    #[cfg(test)]
    pub(crate) fn in_memory<P: Into<String>, T: Into<Vec<u8>>>(files: impl IntoIterator<Item = (P, T)>) -> Self {
        let files: HashMap<String, Vec<u8>> =
            files.into_iter().map(|(path, text)| (path.into(), text.into())).collect();
        let entries =
            files.keys().map(|path| Entry { path: path.clone().into(), kind: EntryKind::File, tracked: true });
        Self::new(entries.collect(), Arc::new(files))
    }

    /// Every entry, sorted by path.
    pub(crate) fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub(crate) fn get(&self, path: &str) -> Option<&Entry> {
        let index = self.entries.binary_search_by(|entry| entry.path.as_str().cmp(path)).ok()?;
        self.entries.get(index)
    }

    /// The entries inside `folder`, at any depth.
    pub(crate) fn under(&self, folder: &str) -> &[Entry] {
        &self.entries[Entry::span(&self.entries, folder)]
    }

    pub(crate) fn read(&self, entry: &Entry) -> Result<Vec<u8>, Unreadable> {
        self.store.read(entry).inspect(|content| budget::count(&entry.path, content.len()))
    }

    /// Runs `load`, which reads files. A partial clone fetches those that it lacks in batches, and runs it again.
    pub(crate) fn gather<T>(&self, load: impl Fn() -> anyhow::Result<T>) -> anyhow::Result<T> {
        self.repository().map_or_else(&load, |repository| repository.gather(&load))
    }

    pub(super) fn repository(&self) -> Option<&Repository> {
        self.store.repository()
    }

    /// Where `path` leads once every link on the way is followed; nothing need exist there.
    /// `visit` is told of each path that could have changed the answer.
    pub(crate) fn resolve(&self, path: &str, mut visit: impl FnMut(&str)) -> Result<String, Unreadable> {
        // Commands name a script from the folder above: `~/.claude/hooks/check.sh`.
        let from_above = self.own_folder().and_then(|own| paths::below(own, path)).filter(|_| self.get(path).is_none());
        let mut path = from_above.unwrap_or(path).to_owned();
        for _ in 0..=MAX_LINK_HOPS {
            let ends = path.match_indices('/').map(|(at, _)| at).chain([path.len()]);
            let mut on_the_way = ends.map(|end| &path[..end]).inspect(|step| visit(step));
            let Some(link) = on_the_way.find_map(|step| self.get(step).filter(|entry| entry.kind == EntryKind::Link))
            else {
                return Ok(path);
            };
            let target = String::from_utf8_lossy(&self.read(link)?).replace('\\', "/");
            let through = format!("{target}{}", &path[link.path.len()..]);
            path = paths::join(paths::parent(&link.path), &through).ok_or(Unreadable::Outside(target))?;
        }
        Err(Unreadable::LinkLoop)
    }
}
