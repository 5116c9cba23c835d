//! Holds real files and real `--json` outputs to `forewarn schema`.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{project, tour, without_hosts};
use crate::support::TestRepo;

fn schema_names(repo: &TestRepo) -> Vec<String> {
    repo.forewarn(["schema"]).exits(0).stdout.lines().map(str::to_owned).collect()
}

fn faults(repo: &TestRepo, name: &str, value: &Value) -> Vec<String> {
    let schema = repo.forewarn(["schema", name]).exits(0).json();
    let validator = jsonschema::validator_for(&schema).unwrap();
    validator
        .iter_errors(value)
        .map(|error| format!("{name}{}: {error}", error.instance_path()))
        .collect()
}

#[test]
fn every_output_and_file_holds_to_its_schema() {
    let repo = without_hosts();
    let names = schema_names(&repo);
    let mut untried: BTreeSet<_> = names.iter().map(String::as_str).collect();
    // These end only when they are interrupted.
    untried.retain(|name| !name.ends_with("-watch"));
    // These have tests of their own, as no stop of the tour has standard input.
    untried.retain(|name| !name.starts_with("hook-"));
    let mut found = Vec::new();
    tour::follow(&repo, |repo, stop| {
        let words = stop.words();
        let run = repo.forewarn(["--json".to_owned()].iter().chain(&words));
        assert!(run.status < 2, "{}: {run}", stop.line);
        let mut prefixes =
            (1..=words.len()).rev().map(|length| words[..length].join("-").replace("---", "-"));
        if let Some(name) = prefixes.find(|prefix| names.contains(prefix)) {
            found.extend(faults(repo, &name, &run.json()));
            untried.remove(name.as_str());
        } else {
            assert_eq!(run.stdout, "", "{} has no schema", stop.line);
        }
    });
    let files = [
        ("ledger", ".trailstone/decisions.yml"),
        ("ledger", ".git/forewarn-private/private.yml"),
        ("settings", ".trailstone/forewarn.yml"),
    ];
    for (name, file) in files {
        let content = serde_yaml::from_str(&repo.read(file)).unwrap();
        found.extend(faults(&repo, name, &content));
        untried.remove(name);
    }
    assert!(found.is_empty(), "{}", found.join("\n"));
    assert_eq!(untried, BTreeSet::new(), "add these commands to tour.txt");
}

#[test]
fn the_schemas_catch_typing_mistakes() {
    let repo = project();
    let mistakes = [
        ("ledger", json!([{"id": "d_1", "at": "2026-01-01", "decison": "Use a"}])),
        (
            "ledger",
            json!([{"id": "d_1", "at": "2026-01-01", "decision": "Use a", "status": "propsed"}]),
        ),
        ("settings", json!({"gaurd": "warn"})),
        ("settings", json!({"sources": ["adrs"]})),
        ("stale", json!({"flags": [{}], "behind": []})),
    ];
    for (name, value) in mistakes {
        assert!(!faults(&repo, name, &value).is_empty(), "{name} accepts {value}");
    }
    assert!(
        repo.forewarn(["schema", "ledgr"]).exits(2).stderr.contains("no schema is named ledgr")
    );
}
