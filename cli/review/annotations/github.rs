//! Workflow commands, one to a line.

use forewarn_core::staleness::Waiver;
use forewarn_core::text::{counted, printable};

use super::{Annotation, quoted};
use crate::review::Stale;

pub fn document(annotations: &[Annotation], stale: &Stale) -> String {
    let waivers = &stale.report.waivers;
    let notices = waivers.iter().map(|Waiver { path, line, decision }| {
        format!(
            "::notice file={},line={line},title=A new waiver::{}\n",
            property(path.as_str()),
            data(&format!("Waived: {}", quoted(decision)))
        )
    });
    let waived = if waivers.is_empty() {
        String::new()
    } else {
        format!(" {}.", counted(waivers.len(), "new waiver"))
    };
    let backlog = stale.remarks.backlog_lines().into_iter().map(|line| format!("backlog: {line}"));
    let notes = backlog.chain(stale.remarks.departure_lines()).chain([stale.summary() + &waived]);
    let notes = notes.map(|line| format!("forewarn: {}\n", printable(&line)));
    annotations.iter().map(command).chain(notices).chain(notes).collect()
}

fn command(annotation: &Annotation) -> String {
    let (line, end_line) = annotation.written.first_lines().into_inner();
    format!(
        "::error file={},line={line},endLine={end_line},title={}::{}\n",
        property(&annotation.path),
        property(annotation.rule.title),
        data(&annotation.message.join("\n")),
    )
}

fn data(text: &str) -> String {
    let escaped = text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    printable(&escaped).into_owned()
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
