//! Between the paths that people type, those that git stores, and files on disk.

use std::path::{Path, PathBuf};

use super::Checkout;
use crate::decisions::working_file;
use crate::{Error, RepoPath, Result, files};

impl Checkout {
    /// The path that a person means by `typed`: absolute, or relative to the current directory.
    /// Links in its folders are resolved, and `\` parts names unless a file is so called.
    pub fn path(&self, typed: &Path) -> Result<RepoPath> {
        let mut full = self.environment().cwd.join(typed);
        if let Some(typed) = typed.to_str().filter(|_| full.symlink_metadata().is_err()) {
            full = self.environment().cwd.join(typed.replace('\\', "/"));
        }
        let is_link_here = |real: &PathBuf| real.starts_with(self.root()) && !real.is_dir();
        let as_named = full
            .parent()
            .zip(full.file_name())
            .map(|(folder, name)| files::real_path(folder).join(name));
        let real = as_named.filter(is_link_here).unwrap_or_else(|| files::real_path(&full));
        let below = real
            .strip_prefix(self.root())
            .map_err(|_| Error::OutsideRepository(typed.to_owned()))?;
        let names: Vec<_> = below.iter().map(|name| name.to_string_lossy()).collect();
        Ok(self.repo.as_tracked(self.tip, RepoPath::new(names.join("/"))))
    }

    /// Where `path` is on disk, refusing a link that leads outside. A bare repository has no
    /// such place.
    pub fn file(&self, path: &RepoPath) -> Result<PathBuf> {
        if !self.repo.has_work_tree() {
            return Err(Error::NoRepository(self.root().to_owned()));
        }
        working_file(self.root(), path)
    }
}
