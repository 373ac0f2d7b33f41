//! Divides a snapshot into packages, each loaded whole and on its own.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::Surface;
use super::discover::{Discovery, Key};
use super::plan::Plan;
use crate::parallel;
use crate::policy::Policy;
use crate::source::{Snapshot, paths};

/// A skill, a plugin, or configuration that belongs to neither.
pub(crate) struct Parcel {
    pub(crate) root: String,
    /// Whether it is only what a collection holds besides its packages.
    pub(crate) is_remainder: bool,
    keys: BTreeSet<Key>,
}

impl Surface {
    /// Calls `work` with each package in `roots`, and how many there are. A root with no package in
    /// it counts as one. Only as many surfaces exist at a time as there are threads.
    pub(crate) fn each_package<T: Send>(
        snapshot: &Snapshot,
        roots: &[String],
        policy: &Arc<Policy>,
        work: impl Fn(&Parcel, Self, usize) -> T + Sync,
    ) -> (Vec<T>, Vec<(String, String)>) {
        let mut discovery = Discovery::of(snapshot);
        let folders: BTreeSet<String> =
            discovery.entrances.keys().filter_map(|(path, role)| role.package(path)).map(str::to_owned).collect();
        let mut parcels = BTreeMap::new();
        for root in roots {
            let inside = folders
                .range(root.clone()..)
                .take_while(|folder| folder.starts_with(root.as_str()))
                .filter(|folder| paths::below(root, folder).is_some());
            let is_outermost = |folder: &&String| {
                folder.as_str() == root
                    || !paths::ancestors(folder)
                        .any(|outer| paths::below(root, outer).is_some() && folders.contains(outer))
            };
            let found: Vec<_> = inside.filter(is_outermost).collect();
            if found.is_empty() {
                discovery.add_named(root);
            }
            found.iter().for_each(|folder| discovery.add_whole(folder));
            // Files that no harness would load are still somebody's download.
            if found.is_empty() && discovery.entrances.keys().all(|(path, _)| paths::below(root, path).is_none()) {
                discovery.add_whole(root);
            }
            parcels.insert(
                root.clone(),
                Parcel { root: root.clone(), is_remainder: !found.is_empty(), keys: BTreeSet::new() },
            );
            parcels.extend(found.into_iter().map(|folder| {
                (folder.clone(), Parcel { root: folder.clone(), is_remainder: false, keys: BTreeSet::new() })
            }));
        }
        for (key, entrance) in &discovery.entrances {
            // What a link brings in from elsewhere goes with the package that holds the link.
            let places = [&key.0, &entrance.loaded_as].map(|path| {
                std::iter::once(path.as_str())
                    .chain(paths::ancestors(path))
                    .find(|folder| parcels.contains_key(*folder))
            });
            for place in places.into_iter().flatten() {
                parcels.get_mut(place).into_iter().for_each(|parcel| _ = parcel.keys.insert(key.clone()));
            }
        }
        let parcels: Vec<_> = parcels.into_values().filter(|parcel| !parcel.keys.is_empty()).collect();
        let count = parcels.len();
        let results = parallel::map(parcels, parallel::AUDITS_FOR_A_THREAD, |parcel| {
            let entrances = parcel.keys.iter().filter_map(|key| discovery.entrances.get_key_value(key));
            work(&parcel, Plan::exactly(snapshot, entrances, policy).load(), count)
        });
        (results, discovery.skipped)
    }
}
