//! What the tests share.

#[cfg(unix)]
mod broken_shims;
mod command;
mod demo;
mod shims;

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::{Run, TestRepo};

fn payloads(host: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("conformance/payloads").join(host)
}

/// The timeout leaves room for an unoptimised shim on a busy machine.
fn conformance(scratch: &TestRepo, shim: &str, folder: &Path, options: &[&str]) -> Run {
    let args = ["conformance", shim, folder.to_str().unwrap(), "--timeout", "120"];
    scratch.forewarn(args.iter().chain(options))
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().unwrap().iter()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// `scenario variant: reason` for each case with this verdict.
fn with_verdict(report: &Value, verdict: &str) -> Vec<String> {
    let line = |case: &Value| {
        let name = format!("{} {}", text(&case["scenario"]), text(&case["variant"]));
        format!("{}: {}", name.trim(), text(&case["reason"]))
    };
    items(&report["cases"]).filter(|case| case["verdict"] == verdict).map(line).collect()
}
