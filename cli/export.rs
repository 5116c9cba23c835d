//! Writing a whole document, such as a page or a report, to a file.

use std::path::{Path, PathBuf};

use forewarn_core::Error;
use forewarn_core::files::{self, Lock};

use crate::context::Context;
use crate::failure::Failure;

/// Replaces the file that the user has named in one step, and returns its full path.
pub fn write(context: &Context, typed: &Path, bytes: &[u8]) -> Result<PathBuf, Failure> {
    let file = context.named_file(typed)?;
    // These lead to whatever a stream is redirected to, which is not ours to replace.
    let is_stream =
        ["/dev/stdout", "/dev/stderr", "/dev/fd"].iter().any(|one| file.starts_with(one));
    if is_stream || (file.exists() && !file.is_file()) {
        let cause = format!("{} is not a regular file", file.display());
        return Err(Failure::new(cause).with_hint("give the name of a file to write"));
    }
    replace(&file, bytes)?;
    Ok(file)
}

/// Takes the folder's lock, which also clears away what a killed export left there.
pub fn replace(file: &Path, bytes: &[u8]) -> Result<(), Error> {
    let real = files::real_path(file);
    let _lock = Lock::folder(real.parent().unwrap_or(&real))?;
    files::replace(&real, bytes)
}
