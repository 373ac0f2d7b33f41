//! Git's object names and tree format, the same whichever way a repository is read.

use std::fmt;

use anyhow::{Context, Result};

use crate::source::EntryKind;

const TYPE_BITS: u32 = 0o170_000;
const TREE: u32 = 0o040_000;
const LINK: u32 = 0o120_000;
const SUBMODULE: u32 = 0o160_000;

/// The name of an object: a SHA-1 or SHA-256 hash.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Id {
    Sha1([u8; 20]),
    Sha256([u8; 32]),
}

impl Id {
    pub(super) fn from_bytes(bytes: &[u8]) -> Option<Self> {
        bytes.try_into().map(Self::Sha1).or_else(|_| bytes.try_into().map(Self::Sha256)).ok()
    }

    pub(super) fn from_hex(hex: &str) -> Option<Self> {
        let byte = |at| u8::from_str_radix(hex.get(at..at + 2)?, 16).ok();
        Self::from_bytes(&(0..hex.len()).step_by(2).map(byte).collect::<Option<Vec<_>>>()?)
    }

    pub(super) fn bytes(&self) -> &[u8] {
        match self {
            Self::Sha1(bytes) => bytes,
            Self::Sha256(bytes) => bytes,
        }
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.bytes().iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}

/// What a mode stands for; `None` is a folder.
pub(super) fn kind_of(mode: u32) -> Option<EntryKind> {
    match mode & TYPE_BITS {
        TREE => None,
        LINK => Some(EntryKind::Link),
        SUBMODULE => Some(EntryKind::Submodule),
        _ => Some(EntryKind::File),
    }
}

/// One name in a tree.
pub(super) struct Child<'a> {
    pub(super) name: &'a [u8],
    /// `None` for a folder.
    pub(super) kind: Option<EntryKind>,
    pub(super) id: Id,
}

/// The children of the tree `id`, whose content is `data`.
pub(super) fn children(id: Id, mut data: &[u8]) -> Result<Vec<Child<'_>>> {
    let mut children = Vec::new();
    while !data.is_empty() {
        children.push(child(&mut data, id.bytes().len()).with_context(|| format!("tree {id} is damaged"))?);
    }
    Ok(children)
}

fn child<'a>(data: &mut &'a [u8], id_length: usize) -> Option<Child<'a>> {
    let mode = u32::from_str_radix(str::from_utf8(take_until(data, b' ')?).ok()?, 8).ok()?;
    let name = take_until(data, 0)?;
    Some(Child { name, kind: kind_of(mode), id: Id::from_bytes(data.split_off(..id_length)?)? })
}

/// The tree that the content of a commit names.
pub(super) fn tree_of(commit: &[u8]) -> Option<Id> {
    Id::from_hex(str::from_utf8(take_until(&mut commit.strip_prefix(b"tree ")?, b'\n')?).ok()?)
}

/// Consumes `data` through the next `end`, and returns what stood before it.
pub(super) fn take_until<'a>(data: &mut &'a [u8], end: u8) -> Option<&'a [u8]> {
    let (taken, rest) = data.split_at(memchr::memchr(end, data)?);
    *data = &rest[1..];
    Some(taken)
}
