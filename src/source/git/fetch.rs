//! The only git commands that reach a remote, and the conditions on which they may.

use std::collections::BTreeSet;
use std::env;
use std::io::{Seek, Write};

use anyhow::{Context, Result, bail, ensure};

use super::command::{Git, NO_GIT, succeeded};
use super::object::Id;

const FETCH: [&str; 4] = ["fetch", "--quiet", "--no-tags", "--no-recurse-submodules"];

/// Sections of git's configuration, and the settings in each that name no program for a fetch. None means all.
const INERT: &[(&str, &[&str])] = &[
    ("branch", &[]),
    ("core", &["bare", "filemode", "ignorecase", "logallrefupdates", "precomposeunicode", "repositoryformatversion"]),
    ("core", &["fsmonitor", "hookspath", "sharedrepository", "symlinks"]),
    ("extensions", &[]),
    ("gc", &[]),
    ("http", &["extraheader"]),
    ("maintenance", &[]),
    ("remote", &["fetch", "mirror", "partialclonefilter", "promisor", "prune", "pushurl", "tagopt", "url"]),
    ("user", &[]),
];

impl Git {
    pub(super) fn fetch(&self, revisions: &[&str], depth: Option<&str>) -> Result<()> {
        self.check_trust()?;
        // In a refspec these would name what to overwrite, or select many refs.
        let plain = |revision: &&str| !revision.is_empty() && !revision.contains([':', '*']);
        ensure!(revisions.iter().all(plain), "it is not the name of a branch, a tag or a commit");
        let mut git = self.connected();
        git.args(FETCH).args(depth).args(["--end-of-options", "origin"]).args(revisions);
        succeeded(git.output().context(NO_GIT)?).map(drop)
    }

    /// Asks as git itself does for what a partial clone lacks: no ref moves, and a tree comes with all below it.
    pub(super) fn fetch_objects(&self, remote: &str, objects: &BTreeSet<Id>) -> Result<()> {
        let is_on = |value: String| !["", "0", "false", "no", "off"].contains(&value.to_lowercase().as_str());
        ensure!(
            !env::var("GIT_NO_LAZY_FETCH").is_ok_and(is_on),
            "GIT_NO_LAZY_FETCH is set: unset it, or clone without --filter"
        );
        self.check_trust()?;
        // A file, because a pipe could fill while git waits for its own output to be read.
        let mut list = tempfile::tempfile()?;
        list.write_all(objects.iter().map(|id| format!("{id}\n")).collect::<String>().as_bytes())?;
        list.rewind()?;
        let mut git = self.connected();
        git.args(["-c", "fetch.negotiationAlgorithm=noop"]).args(FETCH);
        git.args(["--no-write-fetch-head", "--filter=blob:none", "--stdin", "--end-of-options", remote]);
        succeeded(git.stdin(list).output().context(NO_GIT)?).map(drop)
    }

    /// The remotes from which a partial clone may fetch what it lacks.
    pub(super) fn promisors(&self) -> Vec<String> {
        let marked = self.answer(&["config", "--type=bool", "--get-regexp", r"^remote\..*\.promisor$"]);
        let marked = marked.ok().flatten().unwrap_or_default();
        let marked = marked.lines().filter_map(|line| line.strip_prefix("remote.")?.strip_suffix(".promisor true"));
        let by_older_git = self.answer(&["config", "extensions.partialClone"]).ok().flatten();
        marked.map(str::to_owned).chain(by_older_git).collect()
    }

    /// A fetch starts the programs that the repository's configuration names, so that must be the user's own.
    fn check_trust(&self) -> Result<()> {
        ensure!(!self.foreign, "another user owns the repository: run as that user, or add it to git's safe.directory");
        // Git never checks out a `.git`, but a bare repository can be committed inside another, configuration and all.
        if self.answer(&["rev-parse", "--git-dir"])?.is_some_and(|folder| !self.is_inside(&folder)) {
            return Ok(());
        }
        let settings = self.run(&["config", "--list", "--show-scope", "--name-only"])?;
        let settings = String::from_utf8_lossy(&settings);
        let mut own = settings.lines().filter_map(|it| it.strip_prefix("local\t").or(it.strip_prefix("worktree\t")));
        match own.find(|key| !is_inert(key)) {
            Some(key) => bail!(
                "the bare repository's own configuration sets `{}`, which could start a program: \
                 if the setting is yours, move it to your global configuration",
                key.escape_debug()
            ),
            None => Ok(()),
        }
    }

    /// Whether git runs in `git_folder`, and so did not come to it through a `.git`.
    fn is_inside(&self, git_folder: &str) -> bool {
        dunce::canonicalize(self.folder.join(git_folder)).ok().is_none_or(|it| self.folder.starts_with(it))
    }
}

fn is_inert(key: &str) -> bool {
    let (section, name) = (key.split('.').next(), key.rsplit('.').next().unwrap_or_default());
    INERT.iter().any(|&(known, names)| section == Some(known) && (names.is_empty() || names.contains(&name)))
}
