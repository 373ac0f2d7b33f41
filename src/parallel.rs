//! Spreads work over the cores. Results keep their order, so a report never depends on how many there are.

use std::sync::Mutex;
use std::{panic, thread};

use rayon::prelude::*;

use crate::STACK_BYTES;
use crate::source::budget;

/// Starting a thread costs about as much as auditing one small file.
pub(crate) const AUDITS_FOR_A_THREAD: usize = 3;

/// Maps `items` in order, on as many cores as can have `for_a_thread` of them each.
pub(crate) fn map<I: Send, T: Send>(items: Vec<I>, for_a_thread: usize, work: impl Fn(I) -> T + Sync + Send) -> Vec<T> {
    let useful = items.len() / for_a_thread;
    if useful < 2 || budget::room_for_threads() == Some(1) {
        return items.into_iter().map(work).collect();
    }
    if rayon::current_thread_index().is_some() {
        return items.into_par_iter().map(work).collect();
    }
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let threads = match budget::room_for_threads() {
        Some(room) => room.min(useful).min(cores),
        None if useful < cores => useful,
        // Leaves the choice to rayon: every core, or `RAYON_NUM_THREADS`.
        None => 0,
    };
    match rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES).build() {
        Ok(pool) => pool.install(|| items.into_par_iter().with_max_len(1).map(work).collect()),
        Err(_) => items.into_iter().map(work).collect(),
    }
}

/// Does the same to two things at once.
pub(crate) fn both<I: Send, T: Send>(one: I, other: I, work: impl Fn(I) -> T + Sync) -> (T, T) {
    // Whichever thread is free first takes it, and so it is done even if no thread can be started.
    let other = Mutex::new(Some(other));
    let take_other = || other.lock().ok().and_then(|mut other| other.take()).map(&work);
    thread::scope(|scope| {
        let started = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, take_other);
        let first = work(one);
        let second = take_other().or_else(|| started.ok()?.join().unwrap_or_else(|it| panic::resume_unwind(it)));
        (first, second.unwrap_or_else(|| unreachable!("one of the two threads took it")))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn order_is_kept_at_any_length_and_when_nested() {
        for length in [0, 1, 7, 200] {
            let sums = map((0..length).collect(), 3, |end: usize| {
                map((0..end).collect(), 3, |item| item).iter().sum::<usize>()
            });
            assert_eq!(sums, (0..length).map(|end| (0..end).sum()).collect::<Vec<usize>>());
        }
    }
}
