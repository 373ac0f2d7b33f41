//! What a whole run may read and hold. The limits on one file bound that file's cost; these bound the sum.

use std::collections::BTreeSet;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

/// Ten thousand skills are some 50,000 files and 200 MiB.
const MAX_FILES_READ: usize = 500_000;
const MAX_BYTES_READ: u64 = 1 << 30;
const MAX_MEMORY: u64 = 4 << 30;

/// What a thread may need of a capped memory: its stack, the C allocator's arena, and the largest file's trees.
const MEMORY_FOR_A_THREAD: u64 = 512 << 20;

static TALLY: Mutex<Tally> = Mutex::new(Tally::new());

/// The files read so far. One that is read twice counts once.
struct Tally {
    seen: BTreeSet<u64>,
    bytes: u64,
    /// The size and the path.
    largest: (usize, String),
}

impl Tally {
    const fn new() -> Self {
        Self { seen: BTreeSet::new(), bytes: 0, largest: (0, String::new()) }
    }

    fn add(&mut self, path: &str, size: usize) {
        let mut hasher = DefaultHasher::new();
        path.hash(&mut hasher);
        if self.seen.insert(hasher.finish()) {
            self.bytes += size as u64;
        }
        if size > self.largest.0 {
            self.largest = (size, path.to_owned());
        }
    }

    fn excess(&self) -> Option<String> {
        if self.seen.len() > MAX_FILES_READ {
            return Some(format!("there are more than the limit of {MAX_FILES_READ} files to audit"));
        }
        (self.bytes > MAX_BYTES_READ)
            .then(|| format!("the files to audit hold more than the limit of {} MiB", MAX_BYTES_READ >> 20))
    }
}

fn tally() -> MutexGuard<'static, Tally> {
    TALLY.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) fn count(path: &str, size: usize) {
    tally().add(path, size);
}

/// The limit that the run has passed, if any, as an error message.
pub(crate) fn excess() -> Option<String> {
    let memory = resident()
        .filter(|&used| used > *USABLE)
        .map(|_| format!("the audit needs more than the limit of {} MiB of memory", *USABLE >> 20));
    let tally = tally();
    let cause = memory.or_else(|| tally.excess())?;
    Some(match &tally.largest {
        (0, _) => cause,
        (size, path) => format!(
            "{cause}; the largest file read so far is {path} ({} KiB): audit a part at a time, or exclude some",
            size.div_ceil(1024)
        ),
    })
}

/// How many threads fit, if what they reserve counts against a cap.
pub(crate) fn room_for_threads() -> Option<usize> {
    usize::try_from((*RESERVABLE)? / MEMORY_FOR_A_THREAD).ok().map(|threads| threads.max(1))
}

/// `ulimit -v` or `-d`, which count memory that is never touched. Only Linux has the files that tell of caps.
static RESERVABLE: LazyLock<Option<u64>> = LazyLock::new(|| {
    let limits = text("/proc/self/limits");
    ["Max address space", "Max data size"].iter().filter_map(|name| figure(&limits, name)).min()
});

/// Stops short of each cap, at which the process would be killed without a word.
static USABLE: LazyLock<u64> = LazyLock::new(|| {
    let of_group = text("/proc/self/cgroup").lines().filter_map(group_limit).min();
    [RESERVABLE.map(|cap| cap / 2), of_group.map(|cap| cap / 8 * 7)].into_iter().flatten().fold(MAX_MEMORY, u64::min)
});

/// The tightest limit on the group that this line of `/proc/self/cgroup` names, or on one that holds it.
fn group_limit(line: &str) -> Option<u64> {
    let (mount, file, group) = match line.split_once(':')?.1.split_once(":/")? {
        ("", group) => ("/sys/fs/cgroup", "memory.max", group),
        ("memory", group) => ("/sys/fs/cgroup/memory", "memory.limit_in_bytes", group),
        _ => return None,
    };
    Path::new(group).ancestors().filter_map(|group| figure(&text(Path::new(mount).join(group).join(file)), "")).min()
}

fn resident() -> Option<u64> {
    figure(&text("/proc/self/status"), "RssAnon:").map(|kibibytes| kibibytes << 10)
}

fn text(file: impl AsRef<Path>) -> String {
    fs::read_to_string(file).unwrap_or_default()
}

/// The number after `name` at the start of a line. "unlimited" and "max" are none.
fn figure(text: &str, name: &str) -> Option<u64> {
    text.lines().find_map(|line| line.strip_prefix(name))?.split_whitespace().next()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bytes_are_limited_and_a_file_read_twice_counts_once() {
        let mut tally = Tally::new();
        (0..512).for_each(|number| tally.add(&(number % 256).to_string(), 4 << 20));
        assert_eq!(tally.excess(), None);
        tally.add("one more", 1);
        assert!(tally.excess().unwrap().contains("1024 MiB"));
    }

    #[test]
    fn files_are_limited() {
        let mut tally = Tally { seen: (0..MAX_FILES_READ as u64).collect(), ..Tally::new() };
        assert_eq!(tally.excess(), None);
        tally.add("one more", 0);
        assert!(tally.excess().unwrap().contains("500000 files"));
    }

    #[test]
    fn the_soft_limit_counts_and_unlimited_is_none() {
        let limits = "Max data size   unlimited  unlimited  bytes\nMax address space   4096   8192   bytes\n";
        assert_eq!([figure(limits, "Max data size"), figure(limits, "Max address space")], [None, Some(4096)]);
    }
}
