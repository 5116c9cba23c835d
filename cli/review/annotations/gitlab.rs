//! A Code Quality report.

use serde_json::{Value, json};

use super::Annotation;

pub fn document(annotations: &[Annotation]) -> Value {
    annotations.iter().map(issue).collect()
}

fn issue(annotation: &Annotation) -> Value {
    let (begin, end) = annotation.written.first_lines().into_inner();
    json!({
        "description": annotation.message.join("\n"),
        "check_name": annotation.rule.id,
        "fingerprint": annotation.fingerprint,
        "severity": "major",
        "location": { "path": annotation.path, "lines": { "begin": begin, "end": end } },
    })
}
