//! Writing a whole document, such as a page or a report, to a file.

use std::path::{Path, PathBuf};

use forewarn_core::files::{self, Lock};
use forewarn_core::{Checkout, Error, RepoPath};

use crate::context::Context;
use crate::failure::Failure;

/// Replaces the file that the user has named in one step, and returns its full path.
pub fn write(context: &Context, typed: &Path, bytes: &[u8]) -> Result<PathBuf, Failure> {
    let file = context.environment.cwd.join(typed);
    // These lead to whatever a stream is redirected to, which is not ours to replace.
    let is_stream =
        ["/dev/stdout", "/dev/stderr", "/dev/fd"].iter().any(|one| file.starts_with(one));
    if is_stream || (file.exists() && !file.is_file()) {
        let cause = format!("{} is not a regular file", file.display());
        return Err(Failure::new(cause).with_hint("give the name of a file to write"));
    }
    if let Ok(checkout) = context.checkout() {
        refuse_a_cloned_link(&checkout, &file)?;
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

/// A link that came with the clone must not lead a write out of it.
fn refuse_a_cloned_link(checkout: &Checkout, file: &Path) -> Result<(), Error> {
    for link in file.ancestors().filter(|step| step.is_symlink()) {
        let (Some(folder), Some(name)) = (link.parent(), link.file_name()) else { continue };
        if let Ok(below) = files::real_path(folder).join(name).strip_prefix(checkout.root()) {
            checkout.file(&RepoPath::new(below.to_string_lossy()))?;
        }
    }
    Ok(())
}
