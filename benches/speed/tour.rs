//! The commands that need an earlier one, timed in turn. The last puts the repository back.

use std::cell::RefCell;
use std::rc::Rc;

use serde_json::{Value, json};

use crate::calls::{Call, State, Subjects, Target};
use crate::commands::command;
use crate::mcp::Server;
use crate::measure::Bench;

const COMMANDS: [&str; 44] = [
    "init",
    "decide Tentative --scope FILE --proposed",
    "ratify Tentative",
    "decide Doubtful --scope FILE --proposed",
    "reject Doubtful",
    "install claude-code codex --mcp",
    "uninstall",
    "trail gate install",
    "trail gate uninstall",
    "memory init",
    "memory propose Queue --category pattern --context a --decision b --rationale c --consequences d",
    "memory propose Batch --category pattern --context a --decision b --rationale c --consequences d",
    "memory approve DEC-001",
    "scope DEC-001 FILE",
    "memory supersede DEC-001 DEC-002",
    "memory deprecate DEC-002 --reason gone",
    "memory check",
    "memory triggers FILE",
    "memory start",
    "memory log Queued --confidence 85",
    "memory handoff --done Queued",
    "memory prune",
    "drift init --session s1 Exports",
    "drift add --session s1 FILE CSV",
    "drift propose --session s1 retries Three",
    "drift propose --session s1 colours Blue",
    "drift accept --session s1 D-2",
    "drift reject --session s1 D-3",
    "drift refine --session s1 D-2 'Three at most'",
    "drift classify --session s1 D-2 conflict None --impact tests",
    "drift keep --session s1 D-2",
    "drift branch --session s1 D-2 uploads Five",
    "drift classify --session s1 D-1 supersession Parquet --impact tests",
    "drift replace --session s1 D-1 --touches data-shape --confirmed",
    "drift promote --session s1 D-5",
    "drift import --session s2 s1",
    "drift check --all-sessions",
    "journal init",
    "journal new --slug cache --target FILE --decision 'Key by hash. Turned down: by path.'",
    "journal attach FILE --fidelity verbatim",
    "journal history --write",
    "journal learning --write",
    "journal markers",
    "conformance forewarn-codex PAYLOADS --scenario no-ledger",
];

pub fn calls<'a>(bench: &'a Bench, subjects: &'a Subjects) -> Vec<Call<'a>> {
    let payloads = concat!(env!("CARGO_MANIFEST_DIR"), "/conformance/payloads/codex");
    let commands = COMMANDS.map(|line| {
        let name = line.split(" --").next().unwrap();
        let line = line
            .replace("FILE", &subjects.governed)
            .replace("PAYLOADS", &shell_words::quote(payloads));
        Call::new(format!("tour: {name}"), State::InTurn, Target::None, move || {
            command(bench, &line)
        })
    });

    let server = Rc::new(RefCell::new(Server::start(bench)));
    let tool = |(name, arguments): (&'static str, Value)| {
        let server = Rc::clone(&server);
        let ask = move || server.borrow_mut().call(name, &arguments);
        Call::new(format!("tour: MCP {name}"), State::InTurn, Target::None, ask)
    };
    let tools = [
        ("memory_start", json!({})),
        ("drift_list", json!({"session": "s1"})),
        ("drift_import", json!({"session": "s3", "from": "s1"})),
        ("journal_new", json!({"slug": "queue", "target": subjects.governed})),
        ("journal_history", json!({})),
    ];
    let last = Call::new("tour: version", State::InTurn, Target::None, move || {
        bench.workload.git(&["reset", "--quiet", "--hard"]);
        bench.workload.git(&["clean", "--quiet", "-dfx"]);
        command(bench, "version")
    });
    commands.into_iter().chain(tools.map(tool)).chain([last]).collect()
}
