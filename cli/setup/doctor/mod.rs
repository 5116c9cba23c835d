//! Checks that what was set up really works.

mod hosts;
mod replay;
mod repository;
mod row_files;
mod settings;

use forewarn_core::text::counted;
use forewarn_core::{Checkout, Environment};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::site::Site;
use super::trailstone;
use crate::ui::{BAD, BOLD, GOOD, Lines, NOTABLE, PLAIN, Render};

#[derive(Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Health {
    Ok,
    /// It works in part, or may not work.
    Warning,
    /// It does not work.
    Dead,
}

#[derive(Serialize, JsonSchema)]
pub struct Finding {
    /// A host's name, or `hosts`, `ledger`, `sources`, `guard`, `fetch` or `trailstone`.
    pub subject: &'static str,
    pub health: Health,
    pub message: String,
    /// Given for every finding that is not `ok`. Further lines are text to copy.
    pub fix: Option<String>,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct Diagnosis {
    pub findings: Vec<Finding>,
}

/// Adds findings on one subject.
struct Notes<'a> {
    subject: &'static str,
    findings: &'a mut Vec<Finding>,
}

impl Notes<'_> {
    fn note(&mut self, health: Health, message: String, fix: Option<String>) {
        self.findings.push(Finding { subject: self.subject, health, message, fix });
    }

    fn ok(&mut self, message: impl Into<String>) {
        self.note(Health::Ok, message.into(), None);
    }

    fn warn(&mut self, message: impl Into<String>, fix: impl Into<String>) {
        self.note(Health::Warning, message.into(), Some(fix.into()));
    }

    fn dead(&mut self, message: impl Into<String>, fix: impl Into<String>) {
        self.note(Health::Dead, message.into(), Some(fix.into()));
    }

    fn failed(&mut self, failure: impl Into<crate::failure::Failure>) {
        let failure = failure.into();
        self.dead(failure.cause, failure.hint.unwrap_or_else(|| "run `git status`".to_owned()));
    }
}

impl Diagnosis {
    pub fn of(checkout: Option<&Checkout>, environment: &Environment) -> Self {
        let mut diagnosis = Self::default();
        match checkout {
            Some(checkout) => repository::check(checkout, &mut diagnosis),
            None => repository::report_absence(environment, &mut diagnosis.on("ledger")),
        }
        let sites = [checkout.map(Site::Project), Site::user(environment).ok()];
        let sites: Vec<_> = sites.into_iter().flatten().collect();
        hosts::check(&sites, &mut diagnosis);
        for (finding, fix) in
            sites.iter().filter_map(|site| trailstone::offer(*site, &mut site.plan()))
        {
            diagnosis.on("trailstone").warn(finding, format!("run {fix}"));
        }
        diagnosis
    }

    fn on(&mut self, subject: &'static str) -> Notes<'_> {
        Notes { subject, findings: &mut self.findings }
    }

    pub fn count(&self, health: Health) -> usize {
        self.findings.iter().filter(|finding| finding.health == health).count()
    }
}

impl Render for Diagnosis {
    fn render(&self, out: &mut Lines) {
        for group in self.findings.chunk_by(|one, next| one.subject == next.subject) {
            out.styled(BOLD, group[0].subject);
            for finding in group {
                let label = match finding.health {
                    Health::Ok => (GOOD, "  ok    "),
                    Health::Warning => (NOTABLE, "  warn  "),
                    Health::Dead => (BAD, "  dead  "),
                };
                out.spans(&[label, (PLAIN, &finding.message)]);
                for (position, line) in finding.fix.iter().flat_map(|fix| fix.lines()).enumerate() {
                    out.line(if position == 0 {
                        format!("        fix: {line}")
                    } else {
                        line.to_owned()
                    });
                }
            }
        }
        out.blank();
        let (dead, warnings) = (self.count(Health::Dead), self.count(Health::Warning));
        out.line(format!("{dead} dead, {}.", counted(warnings, "warning")));
    }
}

/// Such as `3 hours ago`.
fn ago(then: Timestamp, environment: &Environment) -> String {
    let seconds = usize::try_from(environment.now().duration_since(then).as_secs()).unwrap_or(0);
    let units = [(86_400, "day"), (3_600, "hour"), (60, "minute")];
    let largest = units.into_iter().find(|(length, _)| seconds >= *length);
    largest.map_or_else(
        || "just now".to_owned(),
        |(length, unit)| counted(seconds / length, unit) + " ago",
    )
}
