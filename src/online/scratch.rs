//! A temporary folder for a program to fill, removed even if the user interrupts.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{fs, io};

use anyhow::{Context, Result, anyhow};
use tempfile::TempDir;

use crate::source::interrupt;

/// A signal runs no destructor, so its handler finds here what there is to undo.
static LIVE: Mutex<Live> = Mutex::new(Live { folder: None, writer: None });

struct Live {
    folder: Option<TempDir>,
    writer: Option<Child>,
}

/// A process has one at most.
pub(super) struct Scratch(PathBuf);

impl Scratch {
    pub(super) fn new() -> Result<Self> {
        interrupt::before_exit(|| {
            // The lock is held to the end, so that nothing new is started.
            let mut live = live();
            live.clear();
            std::mem::forget(live);
        })?;
        let mut live = live();
        let folder = TempDir::with_prefix("tackcheck-").context("cannot make a temporary folder")?;
        Ok(Self(live.folder.insert(folder).path().to_owned()))
    }

    pub(super) fn path(&self) -> &Path {
        &self.0
    }

    /// What `command` prints when run in the folder. If it fails, the error is what it said.
    pub(super) fn run(&self, command: &mut Command) -> Result<String> {
        let complaints = self.0.join("stderr");
        let output = {
            let mut live = live();
            command.current_dir(&self.0).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(File::create(&complaints)?);
            let child = command.spawn().with_context(|| format!("cannot start {}", command.get_program().display()))?;
            live.writer.insert(child).stdout.take()
        };
        let mut printed = Vec::new();
        output.map(|mut output| io::copy(&mut output, &mut printed)).transpose()?;
        let writer = live().writer.take();
        if writer.context("interrupted")?.wait()?.success() {
            Ok(String::from_utf8_lossy(&printed).into_owned())
        } else {
            Err(anyhow!("{}", String::from_utf8_lossy(&fs::read(complaints)?)))
        }
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        live().clear();
    }
}

impl Live {
    fn clear(&mut self) {
        if let Some(mut writer) = self.writer.take() {
            // Either fails only if the program has ended already.
            let _ = writer.kill();
            let _ = writer.wait();
        }
        self.folder = None;
    }
}

fn live() -> MutexGuard<'static, Live> {
    LIVE.lock().unwrap_or_else(PoisonError::into_inner)
}
