//! Workflow commands, one to a line.

use super::Annotation;

pub fn document(annotations: &[Annotation], summary: &str) -> String {
    annotations.iter().map(command).chain([format!("forewarn: {summary}\n")]).collect()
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
    forewarn_core::text::printable(&escaped).into_owned()
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
