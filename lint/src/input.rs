//! Reads the user's files, and refuses those that would take all memory or never end.

use std::fs::File;
use std::io::{Error, Read, Result};
use std::path::Path;

/// The size of the largest Rust file or shader. Its tree may take a hundred times as much.
pub(crate) const MAX_BYTES: u64 = 8 << 20;

/// Opens a regular file. Opening a pipe would wait for a writer, and a device may have no end.
pub(crate) fn open(path: &Path) -> Result<File> {
    match path.metadata()?.file_type() {
        kind if kind.is_file() => File::open(path),
        kind if kind.is_dir() => Err(Error::other("it is a folder")),
        _ => Err(Error::other("it is not a regular file")),
    }
}

pub(crate) fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if open(path)?.take(MAX_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_BYTES {
        return Err(Error::other(format!("it is larger than {} MiB", MAX_BYTES >> 20)));
    }
    Ok(bytes)
}

/// The text of a file as it is saved, with any byte order mark.
pub(crate) fn read_text(path: &Path) -> Result<String> {
    String::from_utf8(read_bytes(path)?).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = valid.split(|&byte| byte == b'\n').count();
        Error::other(format!("its line {line} is not UTF-8"))
    })
}
