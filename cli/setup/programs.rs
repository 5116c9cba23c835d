//! Where programs are on this machine.

use std::env::consts::EXE_SUFFIX;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::{fs, io};

use forewarn_core::{Environment, Error, files};
use forewarn_shims::HOSTS;

use crate::failure::Failure;

pub fn is_executable(file: &Path) -> bool {
    #[cfg(unix)]
    let may_run =
        |metadata: &fs::Metadata| std::os::unix::fs::MetadataExt::mode(metadata) & 0o111 != 0;
    #[cfg(not(unix))]
    let may_run = |_: &fs::Metadata| true;
    file.metadata().is_ok_and(|metadata| metadata.is_file() && may_run(&metadata))
}

/// The file that a shell would run for `name`.
pub fn on_path(name: &str, environment: &Environment) -> Option<PathBuf> {
    all_on_path(name, environment).next()
}

fn all_on_path(name: &str, environment: &Environment) -> impl Iterator<Item = PathBuf> {
    let suffixes: &[&str] = if cfg!(windows) { &[".exe", ".cmd"] } else { &[""] };
    std::env::split_paths(environment.var("PATH").unwrap_or_default())
        .filter(|folder| folder.is_absolute())
        .flat_map(move |folder| suffixes.iter().map(move |end| folder.join(format!("{name}{end}"))))
        .filter(|file| is_executable(file))
}

/// The absolute path of one of our own binaries.
///
/// A link on the PATH is preferred to its target, which a package manager moves at each upgrade.
pub fn own(name: &str, environment: &Environment) -> Option<PathBuf> {
    let real = files::real_path;
    let beside = own_folder().map(|folder| folder.join(format!("{name}{EXE_SUFFIX}")));
    match (beside.filter(|file| is_executable(file)), on_path(name, environment)) {
        (Some(beside), Some(found)) if real(&beside) == real(&found) => Some(found),
        (beside, found) => beside.or(found),
    }
}

/// As [`own`], for a path that is written down. It is there once [`keep`] has run.
pub fn lasting(name: &str, environment: &Environment) -> Option<PathBuf> {
    match kept_in(environment) {
        Some(folder) => Some(folder.join(format!("{name}{EXE_SUFFIX}"))),
        None => own(name, environment),
    }
}

/// Where [`keep`] puts the programs, if they are being run from a package manager's cache.
pub fn kept_in(environment: &Environment) -> Option<PathBuf> {
    if !is_in_a_cache(&own_folder()?) {
        return None;
    }
    let moved = environment.var(if cfg!(windows) { "LOCALAPPDATA" } else { "XDG_DATA_HOME" });
    let moved = moved.map(PathBuf::from).filter(|folder| folder.is_absolute());
    Some(moved.or_else(|| Some(environment.home()?.join(".local/share")))?.join("forewarn/bin"))
}

/// Copies the programs out of the cache from which `npx` or `uvx` runs them, which may be emptied.
pub fn keep(environment: &Environment) -> Result<(), Failure> {
    let Some(from) = own_folder().filter(|folder| is_in_a_cache(folder)) else { return Ok(()) };
    let to = kept_in(environment).ok_or_else(|| {
        Failure::new("forewarn is running from a cache, and has no home folder to stay in")
            .with_hint("set HOME")
    })?;
    for name in ["forewarn"].into_iter().chain(HOSTS.iter().map(|host| host.spec().binary)) {
        let name = format!("{name}{EXE_SUFFIX}");
        copy(&from.join(&name), &to, &name).map_err(Error::io("write", &to.join(&name)))?;
    }
    Ok(())
}

/// In one step, since a hook may be running the old copy.
fn copy(program: &Path, folder: &Path, name: &str) -> io::Result<()> {
    if fs::read(folder.join(name)).ok() == Some(fs::read(program)?) {
        return Ok(());
    }
    fs::create_dir_all(folder)?;
    let unfinished = tempfile::NamedTempFile::new_in(folder)?.into_temp_path();
    fs::copy(program, &unfinished)?;
    Ok(unfinished.persist(folder.join(name))?)
}

/// Whether a later shell will find `name`. `npx` and `uvx` add to the PATH for one run only.
pub fn stays_on_path(name: &str, environment: &Environment) -> bool {
    let is_npms = |file: &Path| {
        environment.var("npm_command").is_some()
            && file.parent().is_some_and(|folder| folder.ends_with("node_modules/.bin"))
    };
    all_on_path(name, environment)
        .any(|file| !is_npms(&file) && !file.parent().is_some_and(is_in_a_cache))
}

fn own_folder() -> Option<PathBuf> {
    Some(files::real_path(&std::env::current_exe().ok()?).parent()?.to_owned())
}

/// Whether `folder` is where npx, `pnpm dlx`, `yarn dlx`, bunx, uvx or `pipx run` unpacks.
fn is_in_a_cache(folder: &Path) -> bool {
    let has = |inner: &str| folder.iter().any(|name| name == inner);
    let is_nodes = |name: &str| {
        ["_npx", "dlx"].contains(&name) || name.starts_with("dlx-") || name.starts_with("bunx-")
    };
    // uv tags each environment as a cache too, even that of `uv tool install`.
    let around_environment = folder.parent().filter(|above| above.join("pyvenv.cfg").is_file());
    let mut above = around_environment.into_iter().flat_map(|one| one.ancestors().skip(1));
    has("node_modules") && folder.iter().filter_map(OsStr::to_str).any(is_nodes)
        || above.any(|one| one.join("CACHEDIR.TAG").is_file())
}
