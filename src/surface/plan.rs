//! Entrances that are chosen and not yet loaded.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

use super::discover::{Discovery, Entrance, Key};
use super::{Surface, Unit, merges};
use crate::model::Kind;
use crate::parallel;
use crate::policy::Policy;
use crate::source::{Snapshot, paths};

pub(crate) struct Plan<'a> {
    snapshot: &'a Snapshot,
    policy: Arc<Policy>,
    /// Sorted by path.
    items: Vec<Item>,
    skipped: Vec<(String, String)>,
}

struct Item {
    key: Key,
    entrance: Entrance,
    is_context: bool,
    /// Set if choosing it took loading it.
    loaded: Option<Box<Unit>>,
}

impl<'a> Plan<'a> {
    /// These entrances and no others.
    pub(super) fn exactly<'e>(
        snapshot: &'a Snapshot,
        entrances: impl Iterator<Item = (&'e Key, &'e Entrance)>,
        policy: &Arc<Policy>,
    ) -> Self {
        let item = |(key, entrance): (&Key, &Entrance)| Item {
            key: key.clone(),
            entrance: entrance.clone(),
            is_context: false,
            loaded: None,
        };
        Self { snapshot, policy: policy.clone(), items: entrances.map(item).collect(), skipped: Vec::new() }
    }

    /// `wanted`, and as context the settings that merge with them.
    pub(super) fn in_context(
        snapshot: &'a Snapshot,
        discovery: Discovery<'_>,
        wanted: &BTreeSet<Key>,
        mut loaded: BTreeMap<Key, Box<Unit>>,
        policy: &Arc<Policy>,
    ) -> Self {
        // A package is judged as a whole too: what one file does is set against what another says.
        let group = |(path, role): &Key| match role.kind {
            Kind::Skill => Some(("", paths::parent(path).to_owned())),
            Kind::Bundled => Some(("", role.root.clone())),
            kind => (merges(kind) || kind == Kind::Manifest).then(|| (role.harness, role.root.clone())),
        };
        let groups: HashSet<_> = wanted.iter().filter_map(group).collect();
        let is_needed = |key: &Key| wanted.contains(key) || group(key).is_some_and(|group| groups.contains(&group));
        let items = discovery.entrances.into_iter().filter(|(key, _)| is_needed(key)).map(|(key, entrance)| Item {
            is_context: !wanted.contains(&key),
            loaded: loaded.remove(&key),
            key,
            entrance,
        });
        Self { snapshot, policy: policy.clone(), items: items.collect(), skipped: discovery.skipped }
    }

    pub(crate) fn len(&self) -> usize {
        self.items.len()
    }

    /// Divides the plan into parts that no rule needs to see together: each skill, each page outside
    /// any package, and the rest, where settings and plugins are. There is always the last.
    pub(crate) fn parts(self) -> Vec<Self> {
        let Self { snapshot, policy, items, skipped } = self;
        let packages = items.iter().filter_map(|Item { key: (path, role), .. }| Some((role.package(path)?, role.kind)));
        let mut is_skill = BTreeMap::new();
        packages.for_each(|(folder, kind)| *is_skill.entry(folder.to_owned()).or_default() |= kind == Kind::Skill);
        let part = |items| Self { snapshot, policy: policy.clone(), items, skipped: Vec::new() };
        let mut parts = BTreeMap::from([(String::new(), Self { skipped, ..part(Vec::new()) })]);
        for item in items {
            let (path, role) = &item.key;
            let name = match paths::ancestors(path).find_map(|folder| is_skill.get_key_value(folder)) {
                Some((folder, true)) => folder,
                None if matches!(role.kind, Kind::Instructions | Kind::Agent | Kind::Command) => path,
                _ => "",
            };
            parts.entry(name.to_owned()).or_insert_with(|| part(Vec::with_capacity(1))).items.push(item);
        }
        parts.into_values().collect()
    }

    pub(crate) fn load(self) -> Surface {
        let Self { snapshot, policy, items, skipped } = self;
        let mut surface = Surface { units: Vec::with_capacity(items.len()), skipped: Vec::new(), policy };
        let load = |Item { key, entrance, is_context, loaded }| {
            let unit = loaded.map_or_else(|| Unit::load(snapshot, &key, &entrance), |unit| Ok(*unit));
            unit.map(|unit| Unit { is_context, ..unit }).map_err(|reason| (key.0, reason))
        };
        for loaded in parallel::map(items, parallel::AUDITS_FOR_A_THREAD, load) {
            match loaded {
                Ok(unit) => surface.units.push(unit),
                Err(passed_over) => surface.skipped.push(passed_over),
            }
        }
        surface.skipped.extend(skipped);
        surface
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn skills_and_loose_pages_stand_alone_and_what_merges_stays_together() {
        let files = [
            ".claude/agents/a.md",
            ".claude/settings.json",
            ".claude/skills/s/SKILL.md",
            ".claude/skills/s/scripts/run.sh",
            ".mcp.json",
            "p/.claude-plugin/plugin.json",
            "p/commands/c.md",
        ];
        let snapshot = Snapshot::in_memory(files.map(|path| (path, "{}")));
        let parts = Plan::around(&snapshot, &[String::new()], &[], &Arc::default()).parts();
        let position = |item: &Item| files.iter().position(|path| *path == item.key.0).unwrap();
        let parts: Vec<Vec<_>> = parts.iter().map(|part| part.items.iter().map(position).collect()).collect();
        assert_eq!(parts, [vec![1, 4, 5, 6], vec![0], vec![2, 3]]);
    }
}
