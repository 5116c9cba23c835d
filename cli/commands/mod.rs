//! One file per subcommand: its arguments, its help and one `run`.

use crate::Outcome;
use crate::context::Context;
use crate::failure::Failure;
use crate::records::Warned;

pub mod amend;
pub mod completions;
pub mod conformance;
pub mod decide;
pub mod demo;
pub mod doctor;
pub mod drift;
pub mod fields;
pub mod fold;
mod formats;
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

/// A command names the type of its `--json` output, or none. One with subcommands lists them itself.
macro_rules! schemas {
    ($module:ident []) => {
        Vec::new()
    };
    ($module:ident [$output:ty]) => {
        vec![(stringify!($module), schemars::schema_for!($output))]
    };
    ($module:ident) => {
        $module::schemas()
    };
}

macro_rules! commands {
    ($($title:literal { $($name:ident in $module:ident $([$($output:ty)?])?,)* })*) => {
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
            [$($(schemas!($module $([$($output)?])?),)*)*].into_iter().flatten().collect()
        }
    };
}

// As `--help` lists them: the ten that most people need, and then the others by task.
commands! {
    "Commands" {
        Init in init [Warned<init::Initialised>],
        Install in install [crate::setup::summary::Summary],
        Decide in decide [Warned<decide::Recorded>],
        Reverse in reverse [Warned<decide::Recorded>],
        List in list [Warned<list::Listed>],
        Governing in governing [Warned<governing::Governing>],
        Stale in stale [Warned<crate::review::Stale>],
        Why in why [Warned<why::Why>],
        Validate in validate [Warned<validate::Validated>],
        Doctor in doctor [crate::setup::doctor::Diagnosis],
    }
    "Answer proposals" {
        Proposed in proposed [Warned<proposed::Proposals>],
        Ratify in ratify [Warned<ratify::Settled>],
        Reject in reject [Warned<ratify::Settled>],
        Review in review [],
    }
    "Look things up" {
        Search in search [Warned<search::Found>],
        Show in show [Warned<show::Shown>],
        History in history [Warned<forewarn_core::analysis::History>],
        Page in page,
        Report in report [report::Summary],
        Stats in stats [forewarn_core::analysis::Stats],
        Sources in sources [sources::Sources],
    }
    "Look after the records" {
        Goal in goal [Warned<goal::Goals>],
        Scope in scope,
        Amend in amend [Warned<retire::Revised>],
        Retire in retire [Warned<retire::Revised>],
        Suggest in suggest [forewarn_core::analysis::Suggestion],
        Lint in lint [lint::Linted],
        Repair in repair [Warned<repair::Repaired>],
        Fold in fold [Warned<fold::Folded>],
    }
    "Set up and integrate" {
        Demo in demo [demo::Demo],
        Guard in guard [],
        MergeDriver in merge_driver [],
        Mcp in mcp [],
        Hook in hook,
        Fields in fields [],
        Uninstall in uninstall [crate::setup::summary::Summary],
        Conformance in conformance [conformance::Report],
        Schema in schema [schema::Names],
        Completions in completions [],
        Man in man [],
        Version in version [version::Version],
    }
    "Optional formats" {
        Trail in trail,
        Memory in memory,
        Drift in drift,
        Journal in journal,
    }
}
