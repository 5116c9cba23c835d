//! How decisions and flags are looked up and shown, for every command.

mod arguments;
mod as_of;
mod completion;
mod decisions;
mod errors;
mod flags;
mod folders;
mod lookup;
mod page;
mod patterns;
pub mod swarm;
mod warnings;
mod words;

pub use arguments::{DecisionArgs, ScopeArgs, free_text};
pub use as_of::AsOf;
pub use completion::{decision_ids, paths_and_symbols};
pub use decisions::{
    byline, checked_files, column_width, render_decision, render_decisions, render_goal, summary,
};
pub use flags::{
    all_flags, chosen_guard, fetch_requests, flags_against, render_baseline, render_cited,
    render_each_flag, render_flags, render_next_steps,
};
pub use folders::{MAX_LISTED, by_folder};
pub use lookup::{reference, repository_name, resolve, resolve_in_force, resolve_preferring};
pub use page::{Page, Paging};
pub use patterns::{ForbidArgs, Matches, flag_cause, render_waivers};
pub use warnings::{Warned, problems_beyond_the_decision_set, untracked_rows, warn_of_problems};
pub use words::{Word, render_words, suggest_words};
