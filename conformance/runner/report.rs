//! What a run of the suite found.

use schemars::JsonSchema;
use serde::Serialize;

use super::scenario::Scenario;
use crate::sandbox::process::Output;

#[derive(Serialize, JsonSchema)]
pub struct Report {
    pub host: String,
    pub cases: Vec<Case>,
    pub payloads: Vec<Payload>,
}

/// One playing of a scenario.
#[derive(Serialize, JsonSchema)]
pub struct Case {
    pub scenario: &'static str,
    pub about: &'static str,
    /// The payload under test, where a scenario is played once for each.
    pub variant: Option<String>,
    pub verdict: Verdict,
    /// Why it failed or was skipped.
    pub reason: Option<String>,
    pub calls: Vec<Exchange>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Passed,
    Failed,
    Skipped,
}

/// One payload and the exact reply to it.
#[derive(Serialize, JsonSchema)]
pub struct Exchange {
    pub payload: String,
    #[serde(flatten)]
    pub output: Output,
}

#[derive(Serialize, JsonSchema)]
pub struct Payload {
    pub file: String,
    /// Whether it is a recording, and of which version.
    pub origin: String,
    pub replayed: bool,
}

impl Report {
    pub fn count(&self, verdict: Verdict) -> usize {
        self.cases.iter().filter(|case| case.verdict == verdict).count()
    }
}

impl Case {
    pub(super) fn skipped(scenario: &'static Scenario, reason: String) -> Self {
        Self {
            scenario: &scenario.name,
            about: &scenario.about,
            variant: None,
            verdict: Verdict::Skipped,
            reason: Some(reason),
            calls: Vec::new(),
        }
    }

    pub(super) fn timed_out(&self) -> bool {
        self.calls.iter().any(|call| call.output.timed_out)
    }

    pub fn name(&self) -> String {
        match &self.variant {
            Some(variant) => format!("{}: {variant}", self.scenario),
            None => self.scenario.to_owned(),
        }
    }

    /// One line for each call: the payload, then what came back.
    pub fn transcript(&self) -> impl Iterator<Item = String> {
        self.calls.iter().map(|Exchange { payload, output }| {
            let status = output.status.map_or("killed".into(), |status| format!("exit {status}"));
            let streams = [("stdout", output.stdout.trim()), ("stderr", output.stderr.trim())];
            let printed = streams.iter().filter(|(_, text)| !text.is_empty());
            let parts = printed.map(|(name, text)| format!("{name} {text}"));
            format!(
                "{payload}: {}",
                [status].into_iter().chain(parts).collect::<Vec<_>>().join(", ")
            )
        })
    }
}
