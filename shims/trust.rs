//! What a host is asked by `doctor`: would it really run the hooks that are installed?

use std::path::{Path, PathBuf};

use forewarn_core::{Checkout, Environment};
use serde_json::Value;

/// How a plugin of ours is named, ahead of its marketplace.
pub(crate) const PLUGIN_PREFIX: &str = "forewarn@";

/// The machine and the repository in which the hooks are to run.
pub trait HostConfigReader {
    fn environment(&self) -> &Environment;

    fn checkout(&self) -> Option<&Checkout>;

    /// A JSON or TOML config of the project. Null if it is absent or cannot be read.
    fn project_config(&self, path: &str) -> Value;

    /// A config of the user's, by its usual place in the home folder. Null if it is absent.
    fn user_config(&self, path: &str) -> Result<Value, String>;

    fn root(&self) -> Option<&Path> {
        self.checkout().map(Checkout::root)
    }

    /// The value at a JSON pointer, from the first of the project's configs that has one, or else
    /// from the user's.
    fn setting(&self, project: &[&str], user: &str, pointer: &str) -> Value {
        let in_project = project.iter().map(|path| self.project_config(path));
        let mut configs = in_project.chain(self.user_config(user).ok());
        configs.find_map(|config| config.pointer(pointer).cloned()).unwrap_or_default()
    }
}

/// Our entries in one config.
pub struct Installation {
    pub holder: Holder,
    pub entries: Vec<HookEntry>,
}

/// What holds our entries.
pub enum Holder {
    /// The project's config.
    Project,
    /// The user's config, which is this file.
    User(PathBuf),
    /// A plugin, such as `forewarn@MARKETPLACE`.
    Plugin(String),
}

/// An entry of ours, as a config holds it.
pub struct HookEntry {
    pub event: String,
    /// Its place in the event's list, and then in its group.
    pub position: (usize, usize),
    pub command: String,
}

/// One finding on whether the host may run the hooks.
pub enum TrustStatus {
    Given(&'static str),
    /// It may be given in a way that leaves no record.
    Unknown {
        finding: &'static str,
        fix: &'static str,
    },
    Withheld {
        finding: String,
        fix: &'static str,
    },
}

impl TrustStatus {
    pub(crate) fn withheld(finding: impl Into<String>, fix: &'static str) -> Self {
        Self::Withheld { finding: finding.into(), fix }
    }
}
