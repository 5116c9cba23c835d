//! The report for a terminal: a row per scenario, then each failure with its last replies.

use std::collections::BTreeMap;

use forewarn_core::text::{clipped, counted};

use super::runner::{Case, Report, Verdict};
use crate::ui::{BAD, BOLD, DIM, GOOD, Lines, PLAIN, Render};

const CALLS_SHOWN: usize = 4;
const FAILURES_SHOWN: usize = 10;

impl Render for Report {
    fn render(&self, out: &mut Lines) {
        out.styled(BOLD, &self.host);
        let width = self.cases.iter().map(|case| case.scenario.len()).max().unwrap_or_default();
        for cases in self.cases.chunk_by(|one, next| one.scenario == next.scenario) {
            row(cases, width, out);
        }
        let failures = self.cases.iter().filter(|case| case.verdict == Verdict::Failed);
        failures.take(FAILURES_SHOWN).for_each(|case| failure(case, out));

        out.blank();
        let [passed, failed, skipped] =
            [Verdict::Passed, Verdict::Failed, Verdict::Skipped].map(|verdict| self.count(verdict));
        if failed > FAILURES_SHOWN {
            out.line(format!("{} more failed; --json shows them all.", failed - FAILURES_SHOWN));
        }
        payloads(self, out);
        let style = if failed == 0 { GOOD } else { BAD };
        out.styled(style, format!("{passed} passed, {failed} failed, {skipped} skipped"));
    }
}

fn row(cases: &[Case], width: usize, out: &mut Lines) {
    let judged = |verdict| cases.iter().filter(move |case| case.verdict == verdict);
    let (style, word, note) =
        match (judged(Verdict::Failed).next(), judged(Verdict::Skipped).next()) {
            (Some(case), _) => (BAD, "FAIL", case.about),
            (None, Some(case)) => (DIM, "skip", case.reason.as_deref().unwrap_or_default()),
            (None, None) => (GOOD, "ok  ", cases[0].about),
        };
    let score = format!("{}/{}", judged(Verdict::Passed).count(), cases.len());
    let score = if cases.len() > 1 { &score } else { "" };
    let rest = format!("  {:width$} {score:>5}  {note}", cases[0].scenario);
    out.spans(&[(PLAIN, "  "), (style, word), (PLAIN, &rest)]);
}

fn failure(case: &Case, out: &mut Lines) {
    out.blank();
    out.styled(BAD, case.name());
    out.line(format!("  {}", case.reason.as_deref().unwrap_or_default()));
    for call in case.transcript().skip(case.calls.len().saturating_sub(CALLS_SHOWN)) {
        out.styled(DIM, format!("    {}", clipped(&call, 300)));
    }
}

fn payloads(report: &Report, out: &mut Lines) {
    let mut by_origin = BTreeMap::<&str, usize>::new();
    for payload in report.payloads.iter().filter(|payload| payload.replayed) {
        *by_origin.entry(&payload.origin).or_default() += 1;
    }
    for (origin, count) in by_origin {
        out.line(format!("{}: {origin}", counted(count, "payload")));
    }
    let unused = report.payloads.iter().filter(|payload| !payload.replayed).count();
    if unused > 0 {
        out.line(format!("{}: not replayed; --json names them", counted(unused, "payload")));
    }
}
