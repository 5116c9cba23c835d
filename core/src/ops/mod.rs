//! Writing to the ledgers and the settings. A checkout must be reopened to see what was written.

mod error;
mod opt_in;
mod proposals;
mod repair;
mod rows;
mod scopes;
mod setting;
mod store;
pub mod trailers;

pub use error::RecordError;
pub use opt_in::init;
pub use proposals::{Approval, ratify, reject};
pub use repair::{Mode, Repair, damaged_rows, repair};
pub use rows::{Check, Draft, Plan, decide, now_after_head, plan, set_goal, validate};
pub use scopes::{Coverage, Unmatched, coverage, scope_from};
pub use setting::{give_scope, set_setting, turn_on};
