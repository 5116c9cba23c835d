//! Holds real files and real `--json` outputs to `forewarn schema`.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::project;
use crate::support::TestRepo;

/// Every command that prints JSON, in an order that leaves few of their lists empty.
const TOUR: &str = r#"
git commit -qam Start
init
goal "Ship the shop"
decide "Use JWT" --why "it is simple" --scope src/
decide "Use tabs" --scope gone/ --private
git commit -qam Decide
reverse JWT "Use cookies"
stale
governing src/a.ts
why src/a.ts
validate cookies src/a.ts --note checked
proposed
ratify d_1
reject d_2
list --all
show cookies
history cookies
suggest
scope cookies src/a.ts
sources
lint
repair --dry-run
stats
report
install claude-code --mcp
doctor
uninstall
trail commit -m Cents --commitment cents --type constraint --scope src/ --alternative floats --why "sums are exact"
git commit -qam Undeclared
trail active
trail log
trail show cents
trail check
trail swarm
trail gate status
trail
trail open
memory init
memory propose Queue --category pattern --context a --decision b --rationale c --consequences d --scope src/
memory propose Batch --category pattern --context a --decision b --rationale c --consequences d --scope src/
memory approve DEC-001
memory supersede DEC-001 DEC-002
memory deprecate DEC-002 --reason gone
memory check
memory confidence 85 tested
memory triggers src/a.ts
memory start
memory log Queued --confidence 85 --decision DEC-001
memory handoff --done Queued
memory recap 2026-01-01
memory rollup 2026-01
memory prune
drift init --session s1 "Add an export"
drift add --session s1 src/ "Reports are CSV"
drift propose --session s1 retries "Three tries"
drift propose --session s1 colours "All blue"
drift accept --session s1 D-2
drift reject --session s1 D-3
drift refine --session s1 D-2 "Three tries at most"
drift classify --session s1 D-2 conflict "No retries" --impact tests
drift keep --session s1 D-2
drift branch --session s1 D-2 uploads "Five tries"
drift classify --session s1 D-1 supersession "Reports are Parquet" --impact tests
drift replace --session s1 D-1 --touches data-shape --confirmed
drift promote --session s1 D-5
drift import --session s2 s1
drift list --session s1 --all
drift check --all-sessions
journal init
journal new --slug cache --target src/ --decision "Key by hash. Turned down: by path."
journal attach src/b.ts --fidelity verbatim
journal summary
journal history
journal learning
journal markers
journal transcripts
journal verify
journal hook install
demo
schema
version
"#;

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
    let repo = project().with_var("BROWSER", "true");
    repo.commit("src/a.ts", "a\n");
    repo.commit("src/b.ts", "b\n");
    let proposal =
        |id| format!("- id: {id}\n  decision: Try {id}\n  at: 2025-01-01\n  status: proposed\n");
    repo.write(".trailstone/decisions.yml", proposal("d_1") + &proposal("d_2"));

    let payloads = concat!(env!("CARGO_MANIFEST_DIR"), "/conformance/payloads/codex");
    let conformance =
        format!("conformance forewarn-codex {} --scenario retry", shell_words::quote(payloads));
    let names = schema_names(&repo);
    let mut untried: BTreeSet<_> = names.iter().map(String::as_str).collect();
    // It ends only when it is interrupted.
    untried.remove("trail-watch");
    let mut found = Vec::new();
    for line in TOUR.trim().lines().chain([conformance.as_str()]) {
        let words = shell_words::split(line).unwrap();
        if words[0] == "git" || line.starts_with("trail commit") {
            repo.write("src/c.ts", line);
            repo.git(["add", "--all"]);
        }
        if words[0] == "git" {
            repo.git(&words[1..]);
            continue;
        }
        let mut prefixes = (1..=words.len()).rev().map(|length| words[..length].join("-"));
        let name = prefixes.find(|prefix| names.contains(prefix)).expect(line);
        let run = repo.forewarn(["--json".to_owned()].iter().chain(&words));
        if run.status == 2 {
            found.push(format!("{line}: {run}"));
        } else {
            found.extend(faults(&repo, &name, &run.json()));
        }
        untried.remove(name.as_str());
    }
    for (name, file) in
        [("ledger", "decisions.yml"), ("ledger", "private.yml"), ("settings", "forewarn.yml")]
    {
        let content = serde_yaml::from_str(&repo.read(&format!(".trailstone/{file}"))).unwrap();
        found.extend(faults(&repo, name, &content));
        untried.remove(name);
    }
    assert!(found.is_empty(), "{}", found.join("\n"));
    assert_eq!(untried, BTreeSet::new(), "add these commands to the tour");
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
