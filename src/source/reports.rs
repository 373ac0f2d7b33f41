//! Finds and reads saved reports, and names each after its file.

use std::collections::{BTreeMap, HashMap};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, anyhow};

/// Some 30,000 findings.
const MAX_REPORT_BYTES: u64 = 64 << 20;

/// Where a report should be.
pub(crate) struct Saved {
    pub(crate) path: PathBuf,
    /// As much of the path's end as it takes to tell it from the others, without `.json`.
    pub(crate) name: String,
}

impl Saved {
    pub(crate) fn read(&self) -> Result<Vec<u8>> {
        if self.path.is_dir() {
            std::fs::read_dir(&self.path).context("the folder cannot be listed")?;
            return Err(anyhow!("the folder holds no .json file"));
        }
        super::read::read_at_most(&self.path, MAX_REPORT_BYTES).context("it cannot be read")
    }
}

/// The files among `paths` and the `.json` files in its folders, once each. A path that leads to no report is kept,
/// so that reading it tells why.
pub(crate) fn saved_reports(paths: &[PathBuf]) -> Vec<Saved> {
    // By real path: the file, and how many parts of its path name it.
    let mut found = BTreeMap::new();
    for path in paths {
        let inside = if path.is_dir() { reports_in(path) } else { Vec::new() };
        let itself = inside.is_empty().then(|| path.clone());
        for file in inside.into_iter().chain(itself) {
            let length = file.strip_prefix(path).map_or(1, |inside| inside.iter().count().max(1));
            found.entry(dunce::canonicalize(&file).unwrap_or_else(|_| file.clone())).or_insert((file, length));
        }
    }
    told_apart(found.into_values().collect())
}

fn reports_in(folder: &Path) -> Vec<PathBuf> {
    let report = |entry: Result<ignore::DirEntry, ignore::Error>| match entry {
        Ok(entry) => {
            let path = entry.into_path();
            // A link to nothing is a lost report.
            let is_json = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("json"));
            (is_json && !path.is_dir()).then_some(path)
        }
        Err(ignore::Error::WithPath { path, .. }) => Some(path),
        Err(_) => Some(folder.to_owned()),
    };
    ignore::WalkBuilder::new(folder).standard_filters(false).build().filter_map(report).collect()
}

/// Lengthens the names that clash by one folder at a time.
fn told_apart(mut files: Vec<(PathBuf, usize)>) -> Vec<Saved> {
    loop {
        let names: Vec<_> = files.iter().map(|(path, length)| name(path, *length)).collect();
        let mut uses = HashMap::<&str, usize>::new();
        names.iter().for_each(|name| *uses.entry(name).or_default() += 1);
        let clashing = files.iter_mut().zip(&names).filter(|(_, name)| uses[name.as_str()] > 1);
        let can_grow = clashing.map(|(file, _)| file).filter(|(path, length)| *length < path.iter().count());
        if can_grow.map(|(_, length)| *length += 1).count() == 0 {
            return files.into_iter().zip(names).map(|((path, _), name)| Saved { path, name }).collect();
        }
    }
}

fn name(path: &Path, length: usize) -> String {
    let is_json = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("json"));
    let path = if is_json { path.with_extension("") } else { path.to_owned() };
    let parts = path.components().filter(|part| *part != Component::RootDir);
    let parts: Vec<_> = parts.map(|part| part.as_os_str().to_string_lossy()).collect();
    parts[parts.len().saturating_sub(length)..].join("/")
}
