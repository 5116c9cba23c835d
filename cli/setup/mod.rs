//! Putting our entries into other programs' files, checking them, and taking them out again.

pub mod doctor;
pub mod git_hook;
mod hook_entries;
pub mod installer;
pub mod instructions;
mod json;
mod marked;
mod mcp_entry;
mod merge_driver;
pub mod plan;
mod preview;
pub mod programs;
mod receipts;
mod rules;
pub mod site;
pub mod summary;
pub mod targets;
mod toml;
mod trailstone;
