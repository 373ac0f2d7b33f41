//! Chooses what to load: everything under some paths, or only what a change can affect.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

use super::discover::{Discovery, Key};
use super::plan::Plan;
use super::{Surface, Unit};
use crate::model::{Kind, Problem};
use crate::parallel;
use crate::policy::Policy;
use crate::source::{Diff, Snapshot, paths};

/// A glance at a file is quick, and one at a path far quicker, so only many are worth a thread.
const GLANCES_FOR_A_THREAD: usize = 24;
const PATHS_FOR_A_THREAD: usize = 20_000;

/// How hard to look for the files that lead to a changed one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Search {
    /// Code is analysed only if its words could make up the path. It may miss one spelt from fragments of words.
    Quick,
    /// Every hook, server and inline command is analysed.
    Thorough,
}

/// The paths whose referrers are sought.
pub(super) struct Touched<'a> {
    pub(super) paths: &'a [String],
    pub(super) covers: &'a (dyn Fn(&str) -> bool + Sync),
    pub(super) search: Search,
}

impl Surface {
    /// All that an agent loads from `snapshot`.
    #[cfg(test)]
    pub(crate) fn of(snapshot: &Snapshot) -> Self {
        Plan::around(snapshot, &[String::new()], &[], &Arc::default()).load()
    }

    /// The files in `targets` that declare MCP servers, or that might and cannot be read.
    pub(crate) fn of_servers(snapshot: &Snapshot, targets: &[String], policy: &Arc<Policy>) -> Self {
        let mut discovery = Discovery::of(snapshot);
        targets.iter().for_each(|target| discovery.add_named(target));
        discovery.follow_policy(policy);
        let is_target = |path: &str| targets.iter().any(|target| paths::below(target, path).is_some());
        let may_declare = |kind| matches!(kind, Kind::Mcp | Kind::Settings | Kind::Manifest | Kind::Agent);
        let entrances = discovery.entrances.iter().filter(|((path, role), entrance)| {
            may_declare(role.kind) && (is_target(path) || is_target(&entrance.loaded_as))
        });
        let mut surface = Plan::exactly(snapshot, entrances, policy).load();
        let is_unread = |unit: &Unit| {
            unit.config.problems.iter().any(|problem| match problem {
                Problem::Unreadable { .. } => true,
                Problem::Rejected(_) => unit.config.role.is_hermes(),
                Problem::Ignored { .. } => false,
            })
        };
        surface.units.retain(|unit| !unit.config.servers.is_empty() || is_unread(unit));
        surface
    }
}

impl<'a> Plan<'a> {
    /// What an agent loads from `targets`, or what loads them. What the user `named` is also judged by its shape.
    pub(crate) fn around(snapshot: &'a Snapshot, targets: &[String], named: &[String], policy: &Arc<Policy>) -> Self {
        let mut discovery = Discovery::of(snapshot);
        for target in named {
            discovery.add_named(target);
        }
        discovery.follow_policy(policy);
        let set: HashSet<&str> = targets.iter().map(String::as_str).collect();
        let is_target = |path: &str| set.contains(path) || paths::ancestors(path).any(|folder| set.contains(folder));
        let direct = discovery
            .entrances
            .iter()
            .filter(|((path, _), entrance)| is_target(path) || is_target(&entrance.loaded_as));
        let mut wanted: BTreeSet<Key> = direct.map(|(key, _)| key.clone()).collect();
        let touched = Touched { paths: targets, covers: &is_target, search: Search::Thorough };
        let referrers = referrers(snapshot, &discovery, &wanted, &touched);
        wanted.extend(referrers.keys().cloned());
        discovery.skipped.retain(|(path, _)| is_target(path));
        Self::in_context(snapshot, discovery, &wanted, referrers, policy)
    }

    /// The base and head sides of what `diff` touches, in context.
    pub(crate) fn sides(diff: &'a Diff, search: Search, policy: &Arc<Policy>) -> (Self, Self) {
        let is_changed = |path: &str| diff.changed.binary_search_by(|changed| changed.as_str().cmp(path)).is_ok();
        let discover = |side| {
            let mut discovery = Discovery::of(side);
            discovery.follow_policy(policy);
            discovery
        };
        let (mut base, mut head) = if diff.head.entries().len() < PATHS_FOR_A_THREAD {
            (discover(&diff.base), discover(&diff.head))
        } else {
            parallel::both(&diff.base, &diff.head, discover)
        };
        let is_touched =
            |key: &&Key| is_changed(&key.0) || base.entrances.contains_key(key) != head.entrances.contains_key(key);
        let mut wanted: BTreeSet<Key> =
            base.entrances.keys().chain(head.entrances.keys()).filter(is_touched).cloned().collect();
        // Pages and settings are audited for their own sake, whatever else leads to them.
        let is_code = |kind| matches!(kind, Kind::Bundled | Kind::HookScript | Kind::Workspace);
        let own = wanted
            .iter()
            .filter(|key| search == Search::Quick && !is_code(key.1.kind) && head.entrances.contains_key(key));
        let own: HashSet<_> = own.map(|(path, _)| path).collect();
        let paths: Vec<_> = diff.changed.iter().filter(|path| !own.contains(path)).cloned().collect();
        // A file that consulted no changed path on one side reads the same on the other.
        let referrers = referrers(&diff.head, &head, &wanted, &Touched { paths: &paths, covers: &is_changed, search });
        wanted.extend(referrers.keys().cloned());
        base.skipped.clear();
        head.skipped.retain(|(path, _)| is_changed(path));
        (
            Self::in_context(&diff.base, base, &wanted, BTreeMap::new(), policy),
            Self::in_context(&diff.head, head, &wanted, referrers, policy),
        )
    }
}

/// The entrances outside `wanted` that lead to a touched file, loaded.
fn referrers(
    snapshot: &Snapshot,
    discovery: &Discovery<'_>,
    wanted: &BTreeSet<Key>,
    touched: &Touched<'_>,
) -> BTreeMap<Key, Box<Unit>> {
    let others =
        discovery.entrances.iter().filter(|(key, _)| !touched.paths.is_empty() && !wanted.contains(key)).collect();
    let units = parallel::map(others, GLANCES_FOR_A_THREAD, |(key, entrance): (&Key, _)| {
        let unit = Unit::load_if_it_refers(snapshot, key, entrance, touched)?;
        Some((key.clone(), Box::new(unit)))
    });
    units.into_iter().flatten().collect()
}
