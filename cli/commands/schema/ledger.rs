//! The JSON Schema with which an editor can check a ledger as it is typed.

use forewarn_core::ledger::MAX_TEXT_BYTES;
use forewarn_core::{Scope, Source};
use schemars::{Schema, json_schema};
use serde_json::json;

/// The schema of the public and the private ledger.
pub fn schema() -> Schema {
    let text = |description: &str| json!({"type": "string", "maxLength": MAX_TEXT_BYTES, "description": description});
    let texts = |description: &str| {
        json!({
            "type": ["array", "string"],
            "items": {"type": "string"},
            "maxItems": Scope::MAX_ENTRIES,
            "description": description,
        })
    };
    let flag = |description: &str| json!({"type": "boolean", "description": description});
    let properties = json!({
        "kind": {
            "type": "string",
            "examples": ["decision", "validation", "goal", "amendment"],
            "description": "What the row is. Without it, a decision. Other kinds are ignored.",
        },
        "id": text("A name that no other row has, such as d_6d0bf686."),
        "decision": text("The rule, best as \"X, not Y\"; or the goal; or an amendment's new wording."),
        "why": text("The reason."),
        "scope": texts("Files, folders and globs, from the repository root. `!` excludes, and `FILE#NAME` is a symbol."),
        "forbid": texts("Texts that those files may not hold, each as a whole word."),
        "forbidRegex": texts("The same as regular expressions, tried on each line."),
        "forbidCode": texts("The same as code, in which `$A` and `$$$` stand for any."),
        "ownPatterns": flag("Whether a re-scope drops the patterns of the row before it."),
        "matches": {"type": "array", "items": {"type": "string"}, "description": "The matching lines that a validation accepts, as fingerprints by file."},
        "at": text("When it was written, such as 2026-09-01T11:04:12Z."),
        "by": text("Who wrote it."),
        "supersedes": texts("The id of the decision that this one replaces."),
        "alsoSupersedes": texts("Further decisions that it replaces."),
        "status": {"enum": ["proposed", "rejected"], "description": "Without it, the row binds."},
        "decisionId": text("The replaced or the replacing decision that files were checked against; or the one that is amended."),
        "decisionSource": {
            "enum": forewarn_formats::FORMATS.sources().map(Source::name).collect::<Vec<_>>(),
            "description": "Where that decision is kept, if not in a ledger.",
        },
        "note": text("A remark on a validation."),
        "wrong": flag("Whether the flag was a false one."),
        "agent": flag("Whether an agent wrote the row."),
        "retires": flag("Whether what it supersedes ends with no successor."),
        "mendsScope": flag("Whether it only corrects a scope that matched no file."),
        "echoes": text("The row that this one restates for trailstone. forewarn ignores it."),
        "head": text("The commit that a private row was written on."),
    });
    json_schema!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "Decision ledger",
        "type": ["array", "null"],
        "items": {
            "type": "object",
            "properties": properties,
            "allOf": [
                {
                    "if": {"properties": {"kind": {"enum": ["decision", "goal"]}}},
                    "then": {"required": ["id", "decision"]},
                },
                {
                    "if": {"properties": {"kind": {"const": "validation"}}, "required": ["kind"]},
                    "then": {"required": ["id", "decisionId", "at"]},
                },
            ],
        },
    })
}
