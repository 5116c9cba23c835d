//! One file per subcommand: its arguments, its help and one `run`.

use crate::Outcome;
use crate::context::Context;
use crate::failure::Failure;

pub mod amend;
pub mod completions;
pub mod conformance;
mod conventions;
pub mod decide;
pub mod demo;
pub mod doctor;
pub mod drift;
pub mod fields;
pub mod fold;
pub mod goal;
pub mod governing;
pub mod guard;
pub mod history;
pub mod hook;
pub mod init;
pub mod install;
pub mod journal;
pub mod lint;
pub mod list;
pub mod man;
pub mod mcp;
pub mod memory;
pub mod merge_driver;
pub mod page;
pub mod proposed;
pub mod ratify;
pub mod reject;
pub mod repair;
pub mod report;
pub mod retire;
pub mod reverse;
pub mod review;
pub mod schema;
pub mod scope;
pub mod search;
pub mod show;
pub mod sources;
pub mod stale;
pub mod stats;
pub mod suggest;
pub mod trail;
pub mod uninstall;
pub mod validate;
pub mod version;
pub mod why;

macro_rules! commands {
    ($($title:literal { $($name:ident in $module:ident,)* })*) => {
        #[derive(clap::Subcommand)]
        pub enum Command {
            $($($name($module::Args),)*)*
        }

        /// Each heading of `--help`, with the names of its commands.
        pub const GROUPS: &[(&str, &[&str])] = &[$(($title, &[$(stringify!($module),)*]),)*];

        impl Command {
            pub fn run(&self, context: &Context) -> Result<Outcome, Failure> {
                match self {
                    $($(Self::$name(args) => $module::run(args, context),)*)*
                }
            }
        }

        /// The schema of each `--json` output, named after the command that prints it.
        pub fn output_schemas() -> Vec<(&'static str, schemars::Schema)> {
            [$($($module::schemas(),)*)*].into_iter().flatten().collect()
        }
    };
}

// As `--help` lists them: the ten that most people need, and then the others by task.
commands! {
    "Commands" {
        Init in init,
        Install in install,
        Decide in decide,
        Reverse in reverse,
        List in list,
        Governing in governing,
        Stale in stale,
        Why in why,
        Validate in validate,
        Doctor in doctor,
    }
    "Answer proposals" {
        Proposed in proposed,
        Ratify in ratify,
        Reject in reject,
        Review in review,
    }
    "Look things up" {
        Search in search,
        Show in show,
        History in history,
        Page in page,
        Report in report,
        Stats in stats,
        Sources in sources,
    }
    "Look after the records" {
        Goal in goal,
        Scope in scope,
        Amend in amend,
        Retire in retire,
        Suggest in suggest,
        Lint in lint,
        Repair in repair,
        Fold in fold,
    }
    "Set up and integrate" {
        Demo in demo,
        Guard in guard,
        MergeDriver in merge_driver,
        Mcp in mcp,
        Hook in hook,
        Fields in fields,
        Uninstall in uninstall,
        Conformance in conformance,
        Schema in schema,
        Completions in completions,
        Man in man,
        Version in version,
    }
    "Optional formats" {
        Trail in trail,
        Memory in memory,
        Drift in drift,
        Journal in journal,
    }
}
