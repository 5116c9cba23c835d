//! Our own shims pass every scenario that their host can have.

use std::collections::HashSet;

use forewarn_shims::HOSTS;
use serde_json::Value;

use super::{conformance, items, payloads, text, with_verdict};
use crate::support::TestRepo;

#[track_caller]
fn passing_report(shim: &str, host: &str, options: &[&str]) -> Value {
    let run =
        conformance(&TestRepo::new(), shim, &payloads(host), &[options, &["--json"]].concat());
    let report = run.json();
    let failures = with_verdict(&report, "failed");
    assert!(failures.is_empty(), "{shim} on {host}:\n{}", failures.join("\n"));
    run.exits(0);
    report
}

/// What was skipped, then each distinct reply where it first came.
fn exact_replies(report: &Value) -> String {
    let mut seen = HashSet::new();
    let mut lines: Vec<String> =
        with_verdict(report, "skipped").iter().map(|case| format!("skipped {case}")).collect();
    // These cases differ from the others only in their file, or are mostly filler.
    let adds_something = |case: &&Value| {
        let alike = [
            "every-edit",
            "multi-file-edit",
            "forbidden-every-edit",
            "every-read",
            "thousand-decisions",
        ];
        !alike.contains(&text(&case["scenario"]))
    };
    for case in items(&report["cases"]).filter(adds_something) {
        for call in items(&case["calls"]) {
            let (stdout, stderr) = (text(&call["stdout"]), text(&call["stderr"]));
            let divider = if stderr.is_empty() { "" } else { "stderr: " };
            let reply = format!("[exit {}] {stdout}{divider}{stderr}", call["status"]);
            if seen.insert(reply.clone()) {
                let (scenario, payload) = (text(&case["scenario"]), text(&call["payload"]));
                lines.push(format!("\n{scenario}: {payload}\n{}", reply.trim_end()));
            }
        }
    }
    lines.join("\n")
}

/// The suite hands a shim every payload, but a host only sends what the installed config asks for.
fn assert_config_asks_for_what_was_answered(report: &Value, host: &str) {
    let mut dialects = HOSTS.iter().flat_map(|host| host.spec().dialects);
    let dialect = dialects.find(|dialect| dialect.name == host).unwrap();
    // A plugin chooses its own events, and VS Code renames Copilot CLI's and ignores matchers.
    if dialect.project.is_plugin() || host == "vscode" {
        return;
    }
    let config: Value = serde_json::from_str(dialect.config).unwrap();
    let events = dialect.project.key.map_or(&config, |key| &config[key]);

    let calls = items(&report["cases"]).flat_map(|case| items(&case["calls"]));
    let has_content = |call: &&Value| text(&call["stdout"]).trim().len() > 2 || call["status"] != 0;
    for payload in calls.filter(has_content).map(|call| text(&call["payload"])) {
        let mut name = payload.split('.');
        let (event, tool) = (name.next().unwrap(), name.next().unwrap());
        let matches = |entry: &Value| {
            let names = entry["matcher"].as_str().unwrap_or(tool);
            names.split(['^', '(', '|', ')', '$']).any(|name| {
                name.split_once(".*").map_or(name == tool, |(start, rest)| {
                    tool.starts_with(&start.replace(':', "_"))
                        && tool.contains(rest.trim_end_matches(".*"))
                })
            })
        };
        let entries = events[event].as_array();
        assert!(entries.is_some_and(|all| all.iter().any(matches)), "no hook for {payload}");
    }
}

fn conforms(shim: &str, host: &str) {
    let report = passing_report(shim, host, &[]);
    assert_config_asks_for_what_was_answered(&report, host);
    let unused = items(&report["payloads"]).filter(|payload| payload["replayed"] == false);
    assert_eq!(unused.map(|payload| text(&payload["file"])).collect::<Vec<_>>(), [""; 0]);
    insta::with_settings!({
        snapshot_path => payloads(host),
        prepend_module_to_snapshot => false,
        omit_expression => true,
    }, {
        insta::assert_snapshot!("replies", exact_replies(&report));
    });
}

#[test]
fn claude_code() {
    conforms("forewarn-claude-code", "claude-code");
}

#[test]
fn codex() {
    conforms("forewarn-codex", "codex");
}

#[test]
fn cursor() {
    conforms("forewarn-cursor", "cursor");
}

#[test]
fn windsurf_as_devin() {
    conforms("forewarn-windsurf", "devin");
}

#[test]
fn windsurf_as_cascade() {
    conforms("forewarn-windsurf", "cascade");
}

#[test]
fn gemini() {
    conforms("forewarn-gemini", "gemini");
}

#[test]
fn copilot() {
    conforms("forewarn-copilot", "copilot");
}

#[test]
fn vscode() {
    conforms("forewarn-copilot", "vscode");
}

#[test]
fn qwen() {
    conforms("forewarn-qwen", "qwen");
}

#[test]
fn opencode() {
    conforms("forewarn", "opencode");
}

#[test]
fn pi() {
    conforms("forewarn", "pi");
}

#[test]
#[ignore = "needs Python"]
fn the_example_shim_is_short_and_conforms() {
    let shim = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/shim/shim.py");
    assert!(std::fs::read_to_string(shim).unwrap().lines().count() < 40);
    let passed = |shim| with_verdict(&passing_report(shim, "claude-code", &[]), "passed");
    assert_eq!(passed(shim), passed("forewarn-claude-code"));
}

#[test]
fn a_host_that_also_runs_claude_codes_hooks_hears_one_voice() {
    let scenarios = ["governed", "retry", "parallel-calls", "read-then-held", "late-reversal"];
    let chosen = scenarios.map(|name| ["--scenario", name]).concat();
    for (host, own) in [
        ("cursor", "forewarn-cursor"),
        ("devin", "forewarn-windsurf"),
        ("vscode", "forewarn-copilot"),
    ] {
        for [first, second] in [[own, "forewarn-claude-code"], ["forewarn-claude-code", own]] {
            let report =
                passing_report(first, host, &[&chosen[..], &["--beside", second]].concat());
            assert_eq!(with_verdict(&report, "passed").len(), scenarios.len());
        }
    }
}

#[test]
fn claude_codes_shim_leaves_copilots_edits_to_copilots_own() {
    let report = passing_report("forewarn-claude-code", "copilot", &["--scenario=other-events"]);
    let calls = items(&report["cases"]).flat_map(|case| items(&case["calls"]));
    let edits = calls.filter(|call| text(&call["payload"]).contains("claude-config"));
    assert_eq!(edits.map(|call| text(&call["stdout"])).collect::<Vec<_>>(), ["", ""]);
}

#[test]
fn a_shim_conforms_on_the_real_clock_too() {
    let options = ["--real-time", "--scenario", "retry"];
    let report = passing_report("forewarn-codex", "codex", &options);
    assert_eq!(with_verdict(&report, "passed").len(), 1);
}
