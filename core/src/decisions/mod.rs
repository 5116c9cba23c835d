//! All sources joined: what is in force, lines of supersession, and what governs a path.

mod bounds;
mod decision_set;
pub(crate) mod id_collisions;
mod inheritance;
mod join;
mod landmarks;
mod loader;
mod read_dependencies;
mod setting_keys;
mod supersession;
mod tree_source;
mod union;

pub use decision_set::DecisionSet;
pub(crate) use loader::{DecisionLoader, Loaded};
pub(crate) use setting_keys::SettingKeys;
pub(crate) use tree_source::{TreeSource, working_file};
