//! Putting our entries into other programs' files, checking them, and taking them out again.

pub mod doctor;
pub mod git_hook;
pub mod hook_entries;
pub mod installer;
pub mod instructions;
mod json;
mod marked;
mod mcp_entry;
pub mod plan;
pub mod programs;
mod receipts;
pub mod rules;
pub mod site;
pub mod summary;
pub mod targets;
pub mod trailstone;
