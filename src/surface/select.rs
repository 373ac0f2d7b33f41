//! Chooses what to load: everything under some paths, or only what a change can affect.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

use rayon::prelude::*;

use super::discover::{Discovery, Key};
use super::{Surface, Unit, merges};
use crate::model::{Kind, Problem};
use crate::policy::Policy;
use crate::source::{Diff, Snapshot, paths};

/// Below this many files, starting threads costs more than they save.
const PARALLEL_FROM: usize = 24;

impl Surface {
    /// All that an agent loads from `snapshot`.
    #[cfg(test)]
    pub(crate) fn of(snapshot: &Snapshot) -> Self {
        Self::within(snapshot, &[String::new()], false, &Arc::default())
    }

    /// What an agent loads from `targets`, or what loads them. If the user `named` them, each is
    /// also judged by its shape.
    pub(crate) fn within(snapshot: &Snapshot, targets: &[String], named: bool, policy: &Arc<Policy>) -> Self {
        Self::around(snapshot, targets, if named { targets } else { &[] }, policy)
    }

    /// The same, where what the user `named` need not be the `targets`.
    pub(crate) fn around(snapshot: &Snapshot, targets: &[String], named: &[String], policy: &Arc<Policy>) -> Self {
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
        let referrers = referrers(snapshot, &discovery, &wanted, targets, &is_target);
        wanted.extend(referrers.keys().cloned());
        let mut surface = load(snapshot, &discovery, &wanted, referrers, policy);
        surface.skipped.extend(discovery.skipped.into_iter().filter(|(path, _)| is_target(path)));
        surface.forget_skipped_but_reached();
        surface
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
        let mut surface = load_exactly(snapshot, &discovery, &entrances.map(|(key, _)| key.clone()).collect(), policy);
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

    /// The base and head sides of what `diff` touches, in context.
    pub(crate) fn sides(diff: &Diff, policy: &Arc<Policy>) -> (Self, Self) {
        let is_changed = |path: &str| diff.changed.binary_search_by(|changed| changed.as_str().cmp(path)).is_ok();
        let [base, head] = [&diff.base, &diff.head].map(|side| {
            let mut discovery = Discovery::of(side);
            discovery.follow_policy(policy);
            discovery
        });
        let is_touched =
            |key: &&Key| is_changed(&key.0) || base.entrances.contains_key(key) != head.entrances.contains_key(key);
        let mut wanted: BTreeSet<Key> =
            base.entrances.keys().chain(head.entrances.keys()).filter(is_touched).cloned().collect();
        // A file that consulted no changed path on one side reads the same on the other.
        let referrers = referrers(&diff.head, &head, &wanted, &diff.changed, &is_changed);
        wanted.extend(referrers.keys().cloned());
        let mut after = load(&diff.head, &head, &wanted, referrers, policy);
        after.skipped.extend(head.skipped.into_iter().filter(|(path, _)| is_changed(path)));
        after.forget_skipped_but_reached();
        (load(&diff.base, &base, &wanted, BTreeMap::new(), policy), after)
    }

    /// An excluded file is audited after all if an audited one runs or imports it.
    fn forget_skipped_but_reached(&mut self) {
        if !self.policy.exclude.is_empty() {
            let reached: HashSet<_> =
                self.units.iter().flat_map(|unit| &unit.reached).map(|(file, _)| file.path()).collect();
            self.skipped.retain(|(path, _)| !reached.contains(path.as_str()));
        }
    }
}

/// The entrances outside `wanted` that lead to a touched file, loaded.
fn referrers(
    snapshot: &Snapshot,
    discovery: &Discovery<'_>,
    wanted: &BTreeSet<Key>,
    touched: &[String],
    is_touched: &(dyn Fn(&str) -> bool + Sync),
) -> BTreeMap<Key, Unit> {
    let others = discovery.entrances.iter().filter(|(key, _)| !touched.is_empty() && !wanted.contains(key)).collect();
    let units = each(others, |(key, entrance): (&Key, _)| {
        let unit = Unit::load_if_it_refers(snapshot, key, entrance, touched)
            .filter(|unit| unit.consulted.iter().any(|path| is_touched(path)))?;
        Some((key.clone(), unit))
    });
    units.into_iter().flatten().collect()
}

/// Loads `wanted`, and as context the settings that merge with them.
fn load(
    snapshot: &Snapshot,
    discovery: &Discovery<'_>,
    wanted: &BTreeSet<Key>,
    mut units: BTreeMap<Key, Unit>,
    policy: &Arc<Policy>,
) -> Surface {
    // A package is judged as a whole too: what one file does is set against what another says.
    let group = |(path, role): &Key| match role.kind {
        Kind::Skill => Some(("", paths::parent(path).to_owned())),
        Kind::Bundled => Some(("", role.root.clone())),
        kind => (merges(kind) || kind == Kind::Manifest).then(|| (role.harness, role.root.clone())),
    };
    let groups: HashSet<_> = wanted.iter().filter_map(group).collect();
    let is_needed = |key: &Key| wanted.contains(key) || group(key).is_some_and(|group| groups.contains(&group));
    let missing = discovery.entrances.iter().filter(|(key, _)| is_needed(key) && !units.contains_key(key)).collect();
    let mut skipped = Vec::new();
    for (key, loaded) in each(missing, |(key, entrance): (&Key, _)| (key.clone(), Unit::load(snapshot, key, entrance)))
    {
        match loaded {
            Ok(unit) => drop(units.insert(key.clone(), Unit { is_context: !wanted.contains(&key), ..unit })),
            Err(reason) => skipped.push((key.0, reason)),
        }
    }
    Surface { units: units.into_values().collect(), skipped, policy: policy.clone() }
}

/// Loads the entrances of `keys` and no others.
pub(super) fn load_exactly(
    snapshot: &Snapshot,
    discovery: &Discovery<'_>,
    keys: &BTreeSet<Key>,
    policy: &Arc<Policy>,
) -> Surface {
    let mut surface = Surface { policy: policy.clone(), ..Surface::default() };
    for (key, entrance) in keys.iter().filter_map(|key| discovery.entrances.get_key_value(key)) {
        match Unit::load(snapshot, key, entrance) {
            Ok(unit) => surface.units.push(unit),
            Err(reason) => surface.skipped.push((key.0.clone(), reason)),
        }
    }
    surface
}

/// Maps `items` in order, on every core if there are enough of them.
pub(super) fn each<I: Send, T: Send>(items: Vec<I>, work: impl Fn(I) -> T + Sync + Send) -> Vec<T> {
    // Syntax trees are walked recursively, to a bounded depth that still wants a large stack.
    match (items.len() >= PARALLEL_FROM).then(|| rayon::ThreadPoolBuilder::new().stack_size(crate::STACK_BYTES).build())
    {
        Some(Ok(pool)) => pool.install(|| items.into_par_iter().map(work).collect()),
        _ => items.into_iter().map(work).collect(),
    }
}
