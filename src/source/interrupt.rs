//! Ends the process early without leaving anything half done. A signal runs no destructor, and a process has
//! one handler, so whatever must be undone is registered here.

use std::process;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use anyhow::{Result, ensure};

/// What a shell reports for a program ended by Ctrl-C.
const INTERRUPTED: i32 = 130;

/// Undoes something, and keeps more of it from being started.
type Cleanup = fn();

static CLEANUPS: Mutex<Vec<Cleanup>> = Mutex::new(Vec::new());

/// Puts off the end of the process for as long as it lives.
pub(crate) struct Hold(MutexGuard<'static, Vec<Cleanup>>);

impl Hold {
    pub(crate) fn new() -> Result<Self> {
        static IS_WATCHING: OnceLock<bool> = OnceLock::new();
        let watch = || ctrlc::set_handler(|| exit(INTERRUPTED)).is_ok();
        ensure!(*IS_WATCHING.get_or_init(watch), "cannot watch for Ctrl-C");
        Ok(Self::unwatched())
    }

    fn unwatched() -> Self {
        Self(CLEANUPS.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

/// Has `cleanup` run before an early end.
pub(crate) fn before_exit(cleanup: Cleanup) -> Result<()> {
    Hold::new().map(|mut hold| hold.0.push(cleanup))
}

/// Waits for a file that is being written, cleans up, and ends every thread.
pub(crate) fn exit(status: i32) -> ! {
    let hold = Hold::unwatched();
    hold.0.iter().for_each(|cleanup| cleanup());
    process::exit(status)
}

/// Makes a write past `ulimit -f` fail as one to a full disk does, where it would have killed the process.
/// Holds for this thread and those that it starts.
pub(crate) fn survive_size_limit() {
    #[cfg(unix)]
    let _ = nix::sys::signal::SigSet::from(nix::sys::signal::Signal::SIGXFSZ).thread_block();
}
