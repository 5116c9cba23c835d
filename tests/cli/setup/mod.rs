//! `install`, `uninstall`, `doctor`, and what is generated from the command line's definition.

#![cfg(unix)]

mod doctor;
mod generated;
mod git_hooks;
mod hosts;
mod manners;
mod other_tools;
mod output_schemas;
mod plugin_files;
mod plugins;
mod round_trip;
mod rules;
mod shells;
pub mod tour;
mod trailstone;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use forewarn_core::Environment;

use crate::support::{TestRepo, binaries};

/// A repository with a ledger, on a machine [`without_hosts`].
pub fn project() -> TestRepo {
    let repo = without_hosts();
    repo.commit(".trailstone/decisions.yml", "# Decisions\n");
    repo
}

/// An empty repository, on a machine whose PATH has forewarn and no agent host.
pub fn without_hosts() -> TestRepo {
    let repo = TestRepo::new();
    let tools = repo.sibling("tools");
    fs::create_dir(&tools).unwrap();
    let outer = Environment::of_process();
    for name in ["git", "sh", "cat", "dirname", "basename", "perl", "env", "mkdir", "chmod"] {
        let mut folders = std::env::split_paths(outer.var("PATH").unwrap());
        let program =
            folders.find_map(|folder| Some(folder.join(name)).filter(|file| file.is_file()));
        link(&program.unwrap(), &tools.join(name));
    }
    repo.with_var("PATH", std::env::join_paths([binaries(), &tools]).unwrap())
}

/// The same checkout, for someone who has not installed forewarn.
fn without_forewarn(repo: &TestRepo) -> TestRepo {
    repo.with_var("PATH", repo.sibling("tools"))
}

/// The home folder, with the helpers of a checkout.
fn home(repo: &TestRepo) -> TestRepo {
    repo.at(&repo.home)
}

fn link(target: &Path, link: &Path) {
    fs::create_dir_all(link.parent().unwrap()).unwrap();
    std::os::unix::fs::symlink(target, link).unwrap();
}

fn set_mode(file: &Path, mode: u32) {
    fs::set_permissions(file, std::os::unix::fs::PermissionsExt::from_mode(mode)).unwrap();
}

fn write_script(repo: &TestRepo, path: &str, text: &str) {
    repo.write(path, text);
    set_mode(&repo.root.join(path), 0o755);
}

/// Each file, link and folder of the work tree, the hooks and the home, with mode and content.
fn everything(repo: &TestRepo) -> BTreeMap<PathBuf, String> {
    fn walk(path: &Path, found: &mut BTreeMap<PathBuf, String>) {
        let Ok(metadata) = path.symlink_metadata() else { return };
        let content = fs::read(path).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        let state = (metadata.permissions(), path.read_link().ok(), content.ok());
        found.insert(path.to_owned(), format!("{state:?}"));
        for entry in fs::read_dir(path).into_iter().flatten().flatten() {
            if metadata.is_dir() && entry.file_name() != ".git" {
                walk(&entry.path(), found);
            }
        }
    }
    let mut found = BTreeMap::new();
    for place in ["", ".git/hooks", ".git/hooks.before-forewarn", "../home"] {
        walk(&repo.root.join(place), &mut found);
    }
    found
}

/// Installs, checks that a second run changes nothing, runs `inspect`, and uninstalls.
#[track_caller]
fn installs_and_comes_back(repo: &TestRepo, args: &[&str], inspect: impl FnOnce()) {
    let before = everything(repo);
    repo.forewarn(["install"].iter().chain(args)).exits(0);
    let installed = everything(repo);
    assert_ne!(installed, before);
    repo.forewarn(["install"].iter().chain(args)).exits(0);
    assert_eq!(everything(repo), installed, "a second install changed something");
    inspect();
    let mut same = args.to_vec();
    same.retain(|arg| !["--mcp", "--no-guard"].contains(arg));
    repo.forewarn(["uninstall"].iter().chain(&same)).exits(0);
    assert_eq!(everything(repo), before, "uninstall did not give everything back");
}
