//! SARIF 2.1.0.

use std::ops::RangeInclusive;

use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_64;

use super::{Annotation, FORBIDDEN, PRIVATE, REVERSED, Rule, uri_encoded};

const MAX_RELATED_LOCATIONS: usize = 20;

pub fn document(annotations: &[Annotation]) -> Value {
    let driver = json!({
        "name": "forewarn",
        "version": env!("CARGO_PKG_VERSION"),
        "rules": ([REVERSED, PRIVATE, FORBIDDEN].map(rule)),
    });
    let results: Value = annotations.iter().map(result).collect();
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{ "tool": { "driver": driver }, "results": results }],
    })
}

fn rule(rule: Rule) -> Value {
    json!({
        "id": rule.id,
        "shortDescription": { "text": rule.title },
        "fullDescription": { "text": rule.description },
        "help": { "text": rule.description },
    })
}

fn result(annotation: &Annotation) -> Value {
    let location = |lines: RangeInclusive<usize>| {
        json!({ "physicalLocation": {
            "artifactLocation": { "uri": uri_encoded(&annotation.path), "uriBaseId": "%SRCROOT%" },
            "region": { "startLine": lines.start(), "endLine": lines.end() },
        } })
    };
    let others = annotation.written.lines.iter().skip(1).take(MAX_RELATED_LOCATIONS);
    json!({
        "ruleId": annotation.rule.id,
        "level": "error",
        "message": { "text": plain(&annotation.message.join("\n")) },
        "locations": [location(annotation.written.first_lines())],
        "relatedLocations": others.cloned().map(location).collect::<Value>(),
        "partialFingerprints": {
            "forewarn/v1": annotation.fingerprint,
            // GitHub reads only this one. Left to itself, it would hash the flagged line.
            "primaryLocationLineHash": format!("{:016x}:1", xxh3_64(annotation.fingerprint.as_bytes())),
        },
    })
}

/// Even plain text has placeholders, `{0}`, and links, `[text](target)`.
fn plain(text: &str) -> String {
    text.replace('{', "{{").replace('}', "}}").replace("](", "] (")
}
