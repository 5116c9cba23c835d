//! What a caller can ask and write. A checkout must be reopened to see what was written.

mod approval;
mod departures;
mod error;
mod fold;
mod governing;
mod guard;
mod opt_in;
mod patterns;
mod proposals;
mod repair;
mod revisions;
mod rows;
mod scopes;
mod setting;
mod store;
pub mod trailers;
mod validations;

pub use approval::Approval;
pub use departures::{Departure, follow_moves};
pub use error::RecordError;
pub use fold::{fold, unfold};
pub use governing::{changed_within, governing};
pub use guard::{
    Leak, PushVerdict, Remarks, bound_for, find_leak, judge_push, remarks, tracks_private_ledger,
};
pub use opt_in::init;
pub use patterns::{Forbid, broken_patterns};
pub use proposals::{answer, ratify};
pub use repair::{Mode, Repair, damaged_rows, repair};
pub use revisions::{plan_amendment, plan_retirement};
pub use rows::{Draft, Plan, RowFile, decide, now_after_head, plan, set_goal, twins};
pub use scopes::{Coverage, Unmatched, coverage, narrowed, scope_from};
pub use setting::{give_patterns, give_scope, set_setting, turn_on};
pub use store::untracked_rows;
pub use validations::{Baseline, Check, flagging, validate, validate_all, validation_file};
