//! The one way in which a file is written.

use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};

/// Leaves either the old file or the new one, whatever interrupts it.
pub(crate) fn replace(file: &Path, content: &[u8]) -> Result<()> {
    let write = || -> Result<()> {
        let folder = file.parent().unwrap_or(Path::new("."));
        // Made like any new file, since a temporary one is readable by its owner alone.
        let mut draft = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
        if let Ok(metadata) = file.metadata() {
            draft.as_file().set_permissions(metadata.permissions())?;
        }
        draft.write_all(content)?;
        draft.as_file().sync_all()?;
        draft.persist(file)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", file.display()))
}
