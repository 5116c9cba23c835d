//! One file per subcommand: its arguments, its help and one `run`.

use crate::Outcome;
use crate::context::Context;
use crate::failure::Failure;

pub mod completions;
pub mod conformance;
mod conventions;
pub mod decide;
pub mod demo;
pub mod doctor;
pub mod drift;
pub mod goal;
pub mod governing;
pub mod guard;
pub mod history;
pub mod init;
pub mod install;
pub mod journal;
pub mod lint;
pub mod list;
pub mod man;
pub mod mcp;
pub mod memory;
pub mod proposed;
pub mod ratify;
pub mod reject;
pub mod repair;
pub mod report;
pub mod reverse;
pub mod review;
pub mod schema;
pub mod scope;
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
    ($($name:ident in $module:ident,)*) => {
        #[derive(clap::Subcommand)]
        pub enum Command {
            $($name($module::Args),)*
        }

        impl Command {
            pub fn run(&self, context: &Context) -> Result<Outcome, Failure> {
                match self {
                    $(Self::$name(args) => $module::run(args, context),)*
                }
            }
        }

        /// The schema of each `--json` output, named after the command that prints it.
        pub fn output_schemas() -> Vec<(&'static str, schemars::Schema)> {
            [$($module::schemas(),)*].into_iter().flatten().collect()
        }
    };
}

// In the order that `--help` lists them.
commands! {
    Init in init,
    Install in install,
    Uninstall in uninstall,
    Doctor in doctor,
    Demo in demo,
    Goal in goal,
    Decide in decide,
    Reverse in reverse,
    Validate in validate,
    Proposed in proposed,
    Ratify in ratify,
    Reject in reject,
    Review in review,
    List in list,
    Show in show,
    Governing in governing,
    Stale in stale,
    Why in why,
    History in history,
    Suggest in suggest,
    Scope in scope,
    Sources in sources,
    Lint in lint,
    Repair in repair,
    Stats in stats,
    Report in report,
    Trail in trail,
    Memory in memory,
    Drift in drift,
    Journal in journal,
    Mcp in mcp,
    Conformance in conformance,
    Guard in guard,
    Schema in schema,
    Completions in completions,
    Man in man,
    Version in version,
}
