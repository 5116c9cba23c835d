//! What makes the rule fast. Nothing here decides a verdict.
//!
//! [`History`] remembers what each commit changed, in files and in ledger rows. A [`Window`] lays
//! out the commits that could matter, so that "the last change at or below this commit" is a
//! look-up. The rest are memos of what would otherwise be read again.

mod answers;
mod deep;
mod history;
mod postings;
mod record_files;
mod rows;
mod steps;
mod table;
mod validations;
mod window;

pub(super) use answers::Dependencies;
pub(super) use deep::DeepSearch;
pub(super) use history::{Author, History, Node};
pub(super) use postings::Key;
pub(super) use record_files::{RecordFiles, Tracked};
pub(super) use rows::{RowCount, RowSearch, ledger_keys};
pub(super) use steps::Steps;
pub(super) use validations::ValidationIndex;
pub(super) use window::{Horizon, Window};
