//! `.tackcheck.toml`: what a team demands, and which findings it has accepted.

mod accept;
mod apply;
mod glob;
mod inline;
mod parse;
mod written;

use std::sync::Arc;

use anyhow::{Result, anyhow, ensure};
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::Offset;
use regex::Regex;

use crate::finding::Severity;
use crate::grade::{Gate, Grade};
use crate::model::Permission;
use crate::source::{EntryKind, Snapshot, paths};
use crate::syntax::{File, Span};
pub(crate) use accept::{Ledger, Record};
pub(crate) use apply::Lapse;
pub(crate) use glob::{Glob, WILD};
pub(crate) use inline::Comments;

/// Where a repository keeps its policy.
pub(crate) const PATH: &str = paths::POLICY;

/// The default is that of a repository without the file.
#[derive(Clone, Debug, Default)]
pub(crate) struct Policy {
    pub(crate) file: Option<Arc<File>>,
    pub(crate) min_grade: Option<Grade>,
    pub(crate) gate: Option<Gate>,
    pub(crate) fail_on_widen: bool,
    pub(crate) include: Vec<Stated<Glob>>,
    pub(crate) exclude: Vec<Stated<Glob>>,
    /// `[rules]`, then each `[[overrides]]`. The last that fits a finding wins.
    pub(crate) levels: Vec<Stated<Level>>,
    /// In lower case. Each stands for its subdomains too.
    pub(crate) trusted_hosts: Vec<Stated<String>>,
    /// Names of MCP servers. `None` allows any.
    pub(crate) allowed_servers: Option<Vec<Stated<Glob>>>,
    pub(crate) required_deny: Vec<Stated<Permission>>,
    pub(crate) forbidden_grants: Vec<Stated<Permission>>,
    pub(crate) custom_rules: Vec<Stated<CustomRule>>,
    pub(crate) accepted: Vec<Stated<Acceptance>>,
}

/// The side of a diff whose policy and inline comments count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Trust {
    /// The one before the change, which may not loosen it
    #[default]
    Base,
    /// The change's own
    Head,
}

/// A value, and where the policy states it.
#[derive(Clone, Debug)]
pub(crate) struct Stated<T> {
    pub(crate) value: T,
    pub(crate) at: Span,
}

/// The severity that a team gives to a rule's findings.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Level {
    pub(crate) rule: String,
    /// `None` is everywhere.
    pub(crate) path: Option<Glob>,
    /// `None` is off.
    pub(crate) severity: Option<Severity>,
}

/// A team's own rule: a pattern that audited files must not hold.
#[derive(Clone, Debug)]
pub(crate) struct CustomRule {
    pub(crate) id: String,
    pub(crate) pattern: Regex,
    /// `None` is every audited file.
    pub(crate) glob: Option<Glob>,
    pub(crate) message: String,
    pub(crate) severity: Severity,
}

/// One `[[accept]]` entry.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Acceptance {
    pub(crate) target: Target,
    pub(crate) reason: String,
    /// The last day, in UTC, on which it holds.
    pub(crate) until: Option<Date>,
    /// The worst that it accepts.
    pub(crate) severity: Option<Severity>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Target {
    Fingerprint(String),
    Rule { rule: String, path: Glob },
}

impl Policy {
    /// The policy at `path` in `snapshot`, which may name the built-in `rules`.
    pub(crate) fn at(snapshot: &Snapshot, path: &str, rules: &[&str]) -> Result<Self> {
        let Some(entry) = snapshot.get(path) else { return Ok(Self::default()) };
        // What a link leads to could be changed without touching the path that reviewers guard.
        ensure!(
            entry.kind == EntryKind::File,
            "{path} must be a file, not a link; for one kept elsewhere use --config"
        );
        let bytes = snapshot.read(entry).map_err(|cause| anyhow!("cannot read {path}: {cause}"))?;
        Self::parse(&File::decode(path, &bytes), rules)
    }
}

/// In UTC, so that an entry expires for everyone at once.
pub(crate) fn today() -> Date {
    Offset::UTC.to_datetime(Timestamp::now()).date()
}
