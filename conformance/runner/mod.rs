//! Plays the shared scenarios through a shim, standing in for the agent and for its host.

mod description;
mod payload;
mod play;
mod replies;
mod report;
mod scenario;
mod stage;

use std::collections::BTreeSet;
use std::io;
use std::path::PathBuf;
use std::time::Duration;

use forewarn_core::Environment;

pub use self::description::Host;
use self::play::Play;
pub use self::report::{Case, Report, Verdict};
use self::scenario::Scenario;

/// A shim that hangs this often is not waited for again.
const MAX_TIMEOUTS: usize = 3;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{}: {reason}", file.display())]
    Description { file: PathBuf, reason: String },
    #[error("no scenario is named {0}")]
    UnknownScenario(String),
    #[error("cannot start {}: {source}", program.display())]
    Start { program: PathBuf, source: io::Error },
    #[error(transparent)]
    Scratch(#[from] io::Error),
}

pub struct Suite<'a> {
    pub host: &'a Host,
    /// The shim, then any other hook that the host would run for the same events.
    pub programs: Vec<PathBuf>,
    pub environment: &'a Environment,
    pub timeout: Duration,
    /// Wait between answers, for a shim that does not read `FOREWARN_NOW`.
    pub real_time: bool,
}

pub fn scenario_names() -> impl Iterator<Item = &'static str> {
    Scenario::all().iter().map(|scenario| scenario.name.as_str())
}

impl Suite<'_> {
    /// Runs the named scenarios, or all of them if none is named.
    pub fn run(&self, names: &[String]) -> Result<Report, Error> {
        if let Some(name) = names.iter().find(|name| scenario_names().all(|known| known != *name)) {
            return Err(Error::UnknownScenario(name.clone()));
        }
        let is_chosen = |scenario: &&Scenario| names.is_empty() || names.contains(&scenario.name);
        let mut cases: Vec<Case> = Vec::new();
        for scenario in Scenario::all().iter().filter(is_chosen) {
            if let Some(lack) = scenario.lacking_in(self.host) {
                cases.push(Case::skipped(scenario, lack));
                continue;
            }
            for variant in scenario.variants(self.host) {
                if cases.iter().filter(|case| case.timed_out()).count() >= MAX_TIMEOUTS {
                    cases.push(Case::skipped(scenario, "the shim hung too often".into()));
                    break;
                }
                cases.push(Play::run(self, scenario, variant)?);
            }
        }
        let sent: BTreeSet<&String> =
            cases.iter().flat_map(|case| &case.calls).map(|call| &call.payload).collect();
        let payloads = self.host.payloads.keys().map(|name| report::Payload {
            file: name.clone(),
            origin: self.host.origin_of(name).map(ToString::to_string).unwrap_or_default(),
            replayed: sent.contains(name),
        });
        Ok(Report { host: self.host.name.clone(), payloads: payloads.collect(), cases })
    }
}
