//! The hosts' pinned versions, from `package.json`.

use std::fs;
use std::path::{Path, PathBuf};

use forewarn_core::Environment;
use serde_json::Value;

const MANIFEST: &str = include_str!("package.json");
const READY_INSTALL: &str = "FOREWARN_HOSTS";

fn folder() -> PathBuf {
    match Environment::of_process().var(READY_INSTALL) {
        Some(folder) => std::path::absolute(folder).unwrap(),
        None => Path::new(env!("CARGO_TARGET_TMPDIR")).join("hosts"),
    }
}

pub fn program(name: &str) -> PathBuf {
    folder().join("node_modules/.bin").join(name)
}

pub fn install_if_missing() {
    let (folder, environment) = (folder(), Environment::of_process());
    // The manifest's copy is written last, so an install that was cut short is done again.
    let receipt = folder.join("installed.json");
    let is_done = fs::read_to_string(&receipt).is_ok_and(|manifest| manifest == MANIFEST);
    if environment.var(READY_INSTALL).is_none() && !is_done {
        println!("installing the hosts in {}", folder.display());
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join("package.json"), MANIFEST).unwrap();
        let mut npm = environment.command("npm");
        npm.args(["install", "--no-audit", "--no-fund", "--no-package-lock"]).current_dir(&folder);
        assert!(npm.status().expect("these tests need npm").success(), "npm install failed");
        fs::write(receipt, MANIFEST).unwrap();
    }
    assert_pinned(&folder);
}

fn assert_pinned(folder: &Path) {
    let manifest: Value = serde_json::from_str(MANIFEST).unwrap();
    for (package, pinned) in manifest["dependencies"].as_object().unwrap() {
        let file = folder.join("node_modules").join(package).join("package.json");
        let installed: Value =
            serde_json::from_slice(&fs::read(file).unwrap_or_default()).unwrap_or_default();
        assert_eq!(&installed["version"], pinned, "{package} in {}", folder.display());
    }
}
