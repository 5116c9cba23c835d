//! The calls of the command line and of the MCP server.

use std::cell::RefCell;
use std::fs;
use std::rc::Rc;
use std::time::Duration;

use serde_json::{Value, json};

use crate::calls::{Call, State, Subjects, Target, succeeding};
use crate::mcp::Server;
use crate::measure::Bench;

const LOOK_UP: Target = Target::Faster([10, 100]);

pub fn command(bench: &Bench, line: &str) -> Duration {
    let words = shell_words::split(line).unwrap();
    succeeding(
        bench,
        &bench.binaries.join("forewarn"),
        &words.iter().map(String::as_str).collect::<Vec<_>>(),
        "",
    )
}

pub fn reading_commands<'a>(bench: &'a Bench, subjects: &'a Subjects) -> Vec<Call<'a>> {
    let call = |name: &str, state, target| {
        let line = name
            .split(", ")
            .next()
            .unwrap()
            .replace("FILE", &subjects.flagged)
            .replace("ID", &subjects.reversal);
        Call::new(name, state, target, move || command(bench, &line))
    };
    let mut calls = vec![
        call("stale, no cache", State::Cold, Target::Faster([5, 5])),
        call("stale, warm", State::Warm, Target::Faster([6, 40])),
        call("stale, after a new commit", State::AfterCommit, Target::None),
        call("governing FILE", State::Warm, LOOK_UP),
        call("list", State::Warm, LOOK_UP),
        call("list, no cache", State::Cold, Target::None),
        call("trail active, no cache", State::Cold, Target::None),
        Call::new("git log --format=%B", State::Any, Target::None, move || {
            succeeding(bench, "git".as_ref(), &["log", "--format=%B"], "")
        }),
    ];
    let others = [
        "show ID",
        "goal",
        "proposed",
        "sources",
        "why FILE",
        "history ID",
        "history FILE",
        "lint",
        "search retries locks",
        "suggest HEAD~3..HEAD",
        "stats",
        "report",
        "stale --changed HEAD~20",
        "governing --changed HEAD~20",
        "list --as-of HEAD~20",
        "stale --branches",
        "stale --format sarif",
        "reverse ID Otherwise --dry-run",
        "repair --dry-run",
        "install claude-code --dry-run",
        "doctor",
        "trail log",
        "trail check",
        "trail swarm",
        "page --out ../page.html",
        "drift list --session s",
        "memory confidence 80",
        "schema ledger",
        "completions bash",
        "man",
        "uninstall --dry-run",
        "demo",
    ];
    calls.extend(others.map(|line| call(line, State::Warm, Target::None)));
    if bench.workload.root.join("trail").exists() {
        let journal = ["journal summary", "journal history", "journal verify"];
        calls.extend(journal.map(|line| call(line, State::Warm, Target::None)));
    }
    let guard = move || {
        let head = bench.workload.git(&["rev-parse", "HEAD"]);
        let push = format!("refs/heads/main {} refs/heads/main {}\n", head.trim(), "0".repeat(40));
        succeeding(bench, &bench.binaries.join("forewarn"), &["guard", "origin", "url"], &push)
    };
    // The remote has nothing, so all of history is searched for the private ledger.
    calls.push(Call::new("guard, a first push", State::Warm, Target::None, move || {
        for memo in fs::read_dir(bench.workload.root.join(".git/forewarn/cache")).unwrap().flatten()
        {
            if memo.file_name().to_string_lossy().starts_with("searched-") {
                fs::remove_file(memo.path()).unwrap();
            }
        }
        guard()
    }));
    calls.push(Call::new("guard, a first push tried again", State::Warm, Target::None, guard));
    calls
}

/// Puts the ledger back afterwards. The ledger is warm, as it is between two decisions.
fn writing(bench: &Bench, write: impl FnOnce() -> Duration) -> Duration {
    let ledger = bench.workload.root.join(".trailstone/decisions.yml");
    let before = fs::read(&ledger).unwrap();
    // `reverse` waits for the clock to pass HEAD's second.
    let head: i64 = bench.workload.git(&["log", "-1", "--format=%ct"]).trim().parse().unwrap();
    while jiff::Timestamp::now().as_second() <= head {
        std::thread::sleep(Duration::from_millis(20));
    }
    let elapsed = write();
    fs::write(ledger, before).unwrap();
    elapsed
}

pub fn writing_commands<'a>(bench: &'a Bench, subjects: &'a Subjects) -> Vec<Call<'a>> {
    let lines = [
        ("decide", format!("decide Something --scope {}", subjects.governed)),
        ("goal TEXT", "goal Something".to_owned()),
        ("reverse", format!("reverse {} Otherwise", subjects.in_force)),
        ("validate", format!("validate {} {}", subjects.reversal, subjects.flagged)),
    ];
    lines
        .into_iter()
        .map(|(name, line)| {
            Call::new(name, State::Any, Target::None, move || {
                writing(bench, || command(bench, &line))
            })
        })
        .collect()
}

pub fn mcp_tools<'a>(bench: &'a Bench, subjects: &'a Subjects) -> Vec<Call<'a>> {
    let server = Rc::new(RefCell::new(Server::start(bench)));
    let tools = [
        ("decide", Target::None, json!({"decision": "Something", "scope": [subjects.governed]})),
        (
            "reverse",
            Target::None,
            json!({"decision_ref": subjects.in_force, "decision": "Otherwise", "user_approved": true}),
        ),
        (
            "validate",
            Target::None,
            json!({"decision_ref": subjects.reversal, "file": subjects.flagged}),
        ),
        ("list_decisions", LOOK_UP, json!({})),
        ("governing", LOOK_UP, json!({"file": subjects.flagged})),
        ("stale", LOOK_UP, json!({})),
        ("list_decisions, every row", Target::None, json!({"limit": 1_000_000})),
        ("stale, every row", Target::None, json!({"limit": 1_000_000})),
    ];
    let call = |(tool, target, arguments): (&'static str, Target, Value)| {
        let server = Rc::clone(&server);
        let ask = move || server.borrow_mut().call(tool.split(',').next().unwrap(), &arguments);
        match tool {
            "decide" | "reverse" | "validate" => {
                Call::new(format!("MCP {tool}"), State::Any, target, move || writing(bench, &ask))
            }
            _ => Call::new(format!("MCP {tool}"), State::Warm, target, ask),
        }
    };
    tools.into_iter().map(call).collect()
}
