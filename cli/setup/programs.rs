//! Where programs are on this machine.

use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};

use forewarn_core::Environment;

pub fn is_executable(file: &Path) -> bool {
    #[cfg(unix)]
    let may_run =
        |metadata: &std::fs::Metadata| std::os::unix::fs::MetadataExt::mode(metadata) & 0o111 != 0;
    #[cfg(not(unix))]
    let may_run = |_: &std::fs::Metadata| true;
    file.metadata().is_ok_and(|metadata| metadata.is_file() && may_run(&metadata))
}

/// The file that a shell would run for `name`.
pub fn on_path(name: &str, environment: &Environment) -> Option<PathBuf> {
    let suffixes: &[&str] = if cfg!(windows) { &[".exe", ".cmd"] } else { &[""] };
    std::env::split_paths(environment.var("PATH")?)
        .filter(|folder| folder.is_absolute())
        .flat_map(|folder| suffixes.iter().map(move |end| folder.join(format!("{name}{end}"))))
        .find(|file| is_executable(file))
}

/// The absolute path of one of our own binaries.
///
/// A link on the PATH is preferred to its target, which a package manager moves at each upgrade.
pub fn own(name: &str, environment: &Environment) -> Option<PathBuf> {
    let real = forewarn_core::files::real_path;
    let this = std::env::current_exe().ok().map(|this| real(&this));
    let beside = this.map(|this| this.with_file_name(format!("{name}{EXE_SUFFIX}")));
    match (beside.filter(|file| is_executable(file)), on_path(name, environment)) {
        (Some(beside), Some(found)) if real(&beside) == real(&found) => Some(found),
        (beside, found) => beside.or(found),
    }
}
