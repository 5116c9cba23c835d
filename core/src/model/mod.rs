//! Plain data that every source yields and every layer shares.

mod decision;
mod fix;
mod glob;
mod glob_load;
mod path;
mod pattern;
mod problem;
mod scope;
mod source;

pub use decision::{Decision, DecisionId, Goal, Location, Records, Revision, Status, Validation};
pub use fix::Fix;
pub(crate) use glob_load::GlobLoad;
pub use path::RepoPath;
pub use pattern::{Pattern, PatternKind};
pub use problem::{Problem, ProblemKind};
pub use scope::Scope;
pub use source::Source;
