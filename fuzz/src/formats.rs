//! The readers of the formats that are kept in files.

use forewarn_core::format::{Format, SourceFile};
use forewarn_core::{Records, RepoPath, Source, ledger};
use forewarn_formats::{adr, drift, journal, memory};

pub const DRIFT_FILE: &str = ".agents/decision-ledger/sessions/s.md";
pub const LOG_FILE: &str = "trail/log.md";

pub fn read(format: &dyn Format, path: &str, bytes: &[u8]) -> Records {
    format.parse(&[SourceFile { path: RepoPath::new(path), bytes: bytes.to_vec() }])
}

pub fn ledger(data: &[u8]) {
    check_lines(&ledger::parse(data, Source::Ledger, ledger::PATH), data);
}

pub fn adr(data: &[u8]) {
    markdown(&adr::Adr, "docs/adr/0001-a.md", data);
    let text = String::from_utf8_lossy(data);
    let file = |(text, name): (&str, &str)| SourceFile {
        path: RepoPath::new(format!("docs/adr/{name}.md")),
        bytes: text.into(),
    };
    let names = ["0001-a", "0002-b", "20260101-c"];
    adr::Adr.parse(&crate::parts(&text).zip(names).map(file).collect::<Vec<_>>());
}

pub fn decision_memory(data: &[u8]) {
    markdown(&memory::Memory, memory::PATH, data);
}

pub fn drift(data: &[u8]) {
    markdown(&drift::Drift, DRIFT_FILE, data);
}

pub fn trail_log(data: &[u8]) {
    markdown(&journal::TrailLog, LOG_FILE, data);
}

/// A file must hold the same records once Windows has saved it.
fn markdown(format: &dyn Format, path: &str, data: &[u8]) {
    let records = read(format, path, data);
    check_lines(&records, data);
    let Ok(text) = str::from_utf8(data) else { return };
    if !text.contains(['\r', '\u{feff}']) {
        let saved = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        assert_eq!(records.decisions, read(format, path, saved.as_bytes()).decisions);
    }
}

/// Whatever names a line must name one that the file can have.
fn check_lines(records: &Records, data: &[u8]) {
    let decisions = records.decisions.iter().map(|decision| &decision.location);
    let locations = decisions.chain(records.problems.iter().map(|problem| &problem.location));
    for line in locations.filter_map(|location| location.as_ref()?.line) {
        assert!((1..=data.len() + 1).contains(&line), "line {line}");
    }
}
