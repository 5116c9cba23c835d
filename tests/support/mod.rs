//! The engine's test repositories, with the binaries to run in them.

#![allow(dead_code, unused_imports, reason = "each test target uses its own part")]

#[path = "../../core/tests/engine/support/expect.rs"]
mod expect;
#[path = "../../core/tests/engine/support/repo.rs"]
mod repo;

use std::ffi::OsStr;
use std::path::Path;

pub use expect::Expect;
use forewarn_core::{Checkout, View};
pub use repo::*;
use serde_json::Value;

/// The folder that holds the binaries under test.
pub fn binaries() -> &'static Path {
    Path::new(env!("CARGO_BIN_EXE_forewarn")).parent().unwrap()
}

impl TestRepo {
    pub fn checkout(&self) -> Checkout {
        let environment = self.environment().with_formats(forewarn_formats::FORMATS);
        Checkout::discover(&self.root, &environment, View::COMMAND).unwrap()
    }

    pub fn forewarn<S: AsRef<OsStr>>(&self, args: impl IntoIterator<Item = S>) -> Run {
        self.run("forewarn", args, b"")
    }

    /// Records a decision, uncommitted, and returns its id.
    #[track_caller]
    pub fn decide(&self, text: &str, scope: &str) -> String {
        self.record(&["decide", text, "--scope", scope])
    }

    #[track_caller]
    pub fn reverse(&self, id: &str, text: &str) -> String {
        self.record(&["reverse", id, text])
    }

    /// Runs `decide` or `reverse` and returns the new id.
    #[track_caller]
    pub fn record(&self, args: &[&str]) -> String {
        let answer = self.forewarn(args.iter().chain(&["--json"])).exits(0).json();
        answer["decision"]["id"].as_str().unwrap().to_owned()
    }

    /// The paths that `stale` flags.
    #[track_caller]
    pub fn flagged(&self) -> Vec<String> {
        paths_in(&self.forewarn(["stale", "--json"]).json()["flags"])
    }
}

/// One field of each object in a JSON list.
#[track_caller]
pub fn each(list: &Value, field: &str) -> Vec<String> {
    list.as_array().unwrap().iter().map(|one| one[field].as_str().unwrap().to_owned()).collect()
}

pub fn paths_in(list: &Value) -> Vec<String> {
    each(list, "path")
}
