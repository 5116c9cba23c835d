//! What hooks and the guard leave behind under git's folder, for each other, `stats` and `doctor`.

mod log;
pub(crate) mod store;

pub use log::{HookFailure, HostActivity, NoticeRecord, Surface};
