//! The one way in which a file outside any snapshot is read.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

/// Enough for a harness's records and logs, which grow with use.
const MAX_BYTES: u64 = 128 << 20;

/// What a shell passes for `<(command)` or a pipe. Being open already, they do not wait for a writer.
const OPEN_STREAMS: [&str; 3] = ["/dev/stdin", "/dev/fd", "/proc/self/fd"];

pub(super) const NOT_REGULAR: &str = "it is a pipe, socket or device, not a regular file";

/// Like [`fs::read`], but fails where that would wait or read for ever.
pub(crate) fn read(file: &Path) -> io::Result<Vec<u8>> {
    read_at_most(file, MAX_BYTES)
}

pub(super) fn read_at_most(file: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let metadata = fs::metadata(file)?;
    if !metadata.is_file() && !metadata.is_dir() && !OPEN_STREAMS.iter().any(|stream| file.starts_with(stream)) {
        return Err(io::Error::other(NOT_REGULAR));
    }
    let mut content = Vec::new();
    if metadata.len() > limit || File::open(file)?.take(limit + 1).read_to_end(&mut content)? as u64 > limit {
        return Err(io::Error::other(format!("it is larger than the limit of {} MiB", limit >> 20)));
    }
    Ok(content)
}

/// For a file that is to be edited, and so must be UTF-8.
pub(crate) fn read_to_string(file: &Path) -> io::Result<String> {
    io::read_to_string(read(file)?.as_slice())
}
