//! `forewarn mcp`, spoken to line by line. `client/` tests it with the official client.

#![cfg(unix)]

mod cancellation;

use serde_json::{Value, json};

use crate::setup::project;
use crate::support::{TestRepo, assert_says, each, paths_in};

const FILE: &str = "src/auth.ts";

/// The reply to one request, made in a session of its own.
fn ask(repo: &TestRepo, options: &[&str], method: &str, params: &Value) -> Value {
    converse(repo, options, method, params)[1]["result"].clone()
}

/// The replies to `initialize` and to `method`.
fn converse(repo: &TestRepo, options: &[&str], method: &str, params: &Value) -> Vec<Value> {
    let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "0"}});
    let messages = [
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}),
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
        json!({"jsonrpc": "2.0", "id": 2, "method": method, "params": params}),
    ];
    let input = messages.map(|message| format!("{message}\n")).concat();
    let run = repo.run("forewarn", ["mcp"].iter().chain(options), input.as_bytes()).exits(0);
    let replies: Vec<Value> =
        run.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!((replies.len(), &*run.stderr), (2, ""), "{run}");
    replies
}

fn tools(repo: &TestRepo) -> Vec<Value> {
    ask(repo, &[], "tools/list", &json!({}))["tools"].as_array().unwrap().clone()
}

fn call(repo: &TestRepo, name: &str, arguments: &Value) -> Value {
    ask(repo, &[], "tools/call", &json!({"name": name, "arguments": arguments}))
}

#[track_caller]
fn answer(repo: &TestRepo, name: &str, arguments: &Value) -> Value {
    let result = call(repo, name, arguments);
    assert_eq!(result["isError"], false, "{result}");
    assert_ne!(result["content"][0]["text"], "");
    result["structuredContent"].clone()
}

#[track_caller]
fn refusal(repo: &TestRepo, name: &str, arguments: &Value) -> String {
    let result = call(repo, name, arguments);
    assert_eq!(result["isError"], true, "{result}");
    result["content"][0]["text"].as_str().unwrap().to_owned()
}

fn governed() -> TestRepo {
    let repo = project();
    repo.commit(FILE, "jwt\n");
    repo.decide("Use JWT", "src/");
    repo
}

#[test]
fn the_tools_and_their_arguments() {
    let repo = project();
    let signature = |tool: &Value| {
        assert_eq!(tool["outputSchema"]["type"], "object", "{}", tool["name"]);
        let input = &tool["inputSchema"];
        let arguments = input["properties"].as_object().unwrap().iter().map(|(name, schema)| {
            assert_ne!(schema["description"], "", "{name} of {}", tool["name"]);
            let is_required = input["required"].as_array().unwrap().contains(&json!(name));
            format!("{name}{}", if is_required { "" } else { "?" })
        });
        let reads = if tool["annotations"]["readOnlyHint"] == true { ", read-only" } else { "" };
        format!(
            "{}({}){reads}\n",
            tool["name"].as_str().unwrap(),
            arguments.collect::<Vec<_>>().join(" ")
        )
    };
    insta::assert_snapshot!(tools(&repo.at(&repo.home)).iter().map(signature).collect::<String>(), @"
    list_decisions(limit? repo? skip?), read-only
    governing(file repo?), read-only
    search(limit? repo? skip? words), read-only
    stale(limit? repo? skip?), read-only
    decide(decision forbid? forbid_code? forbid_regex? private? proposed? repo? scope? why?)
    reverse(decision? decision_ref forbid? forbid_code? forbid_regex? limit? private? proposed? repo? scope? skip? user_approved? why?)
    amend(decision decision_ref proposed? repo? user_approved? why?)
    retire(decision_ref proposed? repo? user_approved? why?)
    validate(decision_ref file note? repo? user_approved? wrong?)
    memory_propose(category? consequences? context? decision? rationale? repo? scope? supersedes? title?)
    memory_start(agent? repo?)
    memory_log(action agent? confidence? decision? file? repo? session?)
    memory_handoff(done next? open? repo? session?)
    drift_list(all? all_sessions? repo? session), read-only
    drift_add(approach criterion? repo? scope session)
    drift_propose(approach criterion? repo? scope session)
    drift_accept(id repo? session)
    drift_reject(id repo? session)
    drift_classify(class id impact? repo? scope? session statement)
    drift_refine(approach? id repo? session)
    drift_branch(approach? id repo? scope session)
    drift_replace(approach? assumption? changes? confirmed? id repo? session stays? touches?)
    drift_keep(id repo? session)
    drift_import(from repo? session)
    drift_promote(id repo? scope? session why?)
    journal_new(action? agent? decision? delta? examination? interpretation? operator? outcome? realization? reflection? repo? reversal? skill? slug target?)
    journal_history(repo? target? write?)
    ");
}

#[test]
fn long_lists_come_a_page_at_a_time_with_the_true_count() {
    let repo = project();
    let files: Vec<_> = (0..120).map(|number| format!("src/{number:03}.ts")).collect();
    for file in &files {
        repo.write(file, file);
    }
    repo.commit_all("Start");
    let old = repo.decide("Use JWT", "src/");
    let reversal = json!({"decision_ref": old, "decision": "Use cookies", "user_approved": true});
    let reversed = answer(&repo, "reverse", &reversal);
    assert_eq!(paths_in(&reversed["flags"]), files[..50]);
    assert_eq!(reversed["page"], json!({"skipped": 0, "listed": 50, "total": 120}));
    let page = |skip: usize| paths_in(&answer(&repo, "stale", &json!({"skip": skip}))["flags"]);
    assert_eq!([page(0), page(50), page(100), page(150)].concat(), files);
    let text = call(&repo, "stale", &json!({}))["content"][0]["text"].to_string();
    assert_says(&text, &["120 flags", "Listed: 50 of 120. For the next, skip 50."]);
    repo.forewarn(["stale", "--limit", "0"]).exits(1);

    repo.decide("Use tabs", "src/");
    let listed = answer(&repo, "list_decisions", &json!({"limit": 1, "skip": 1}));
    assert_eq!(each(&listed["decisions"], "text"), ["Use tabs"]);
    assert_eq!(listed["page"], json!({"skipped": 1, "listed": 1, "total": 2}));
}

#[test]
fn a_conventions_tools_are_offered_where_it_is_in_use() {
    let repo = project();
    assert_eq!(tools(&repo).len(), 9);
    repo.forewarn(["memory", "init"]).exits(0);
    let added = &tools(&repo)[9..];
    assert!(
        !added.is_empty()
            && added.iter().all(|tool| tool["name"].as_str().unwrap().starts_with("memory_"))
    );
}

#[test]
fn the_answers_are_those_of_the_commands() {
    let repo = governed();
    let reversal = json!({"decision_ref": "JWT", "decision": "Use cookies", "user_approved": true});
    let result = call(&repo, "reverse", &reversal);
    assert!(result["content"][0]["text"].as_str().unwrap().contains(FILE), "{result}");
    let pairs = [
        ("list_decisions", json!({}), "list"),
        ("stale", json!({}), "stale"),
        ("governing", json!({"file": FILE}), "governing src/auth.ts"),
        ("search", json!({"words": "cookies"}), "search cookies"),
    ];
    for (tool, arguments, command) in pairs {
        assert_eq!(
            answer(&repo, tool, &arguments),
            repo.forewarn(command.split(' ').chain(["--json"])).json()
        );
    }
    let fires = repo.checkout().logged_notices();
    assert!(fires.iter().any(|fire| fire.surface == forewarn_core::activity::Surface::Mcp));
    assert_eq!(repo.flagged(), [FILE]);
    answer(&repo, "validate", &json!({"decision_ref": "cookies", "file": FILE}));
    assert_eq!(repo.flagged(), [""; 0]);
}

#[test]
fn a_file_with_an_odd_name_is_validated_alone() {
    let repo = governed();
    repo.commit("src/a, b.ts", "jwt\n");
    repo.reverse("JWT", "Use cookies");
    answer(
        &repo,
        "validate",
        &json!({"decision_ref": "cookies", "file": repo.root.join("src/a, b.ts")}),
    );
    assert_eq!(repo.flagged(), [FILE]);
}

#[test]
fn the_conventions_are_written_through_their_tools() {
    let repo = governed();
    repo.forewarn(["memory", "init"]).exits(0);
    repo.forewarn(["journal", "init"]).exits(0);
    let entry = json!({"title": "Queue mail", "category": "pattern", "context": "a", "decision": "b", "rationale": "c", "consequences": "d", "scope": ["src/"]});
    answer(&repo, "memory_propose", &entry);
    assert_eq!(
        repo.forewarn(["show", "DEC-001", "--json"]).json()["decision"]["status"],
        "proposed"
    );
    let log = answer(
        &repo,
        "memory_log",
        &json!({"action": "Queued it", "confidence": 85, "file": [FILE]}),
    );
    assert!(repo.read(log["file"].as_str().unwrap()).contains(FILE));
    assert!(refusal(&repo, "memory_propose", &json!({"from_block": FILE})).contains("no argument"));

    answer(&repo, "journal_new", &json!({"slug": "cache", "decision": ["Key by hash"]}));
    assert!(repo.forewarn(["journal", "markers"]).stdout.contains("Key by hash"));

    answer(
        &repo,
        "drift_add",
        &json!({"session": "s1", "scope": "reports", "approach": "Use CSV"}),
    );
    let turn = json!({"session": "s1", "id": "D-1", "class": "conflict", "statement": "Use Parquet", "impact": "tests"});
    answer(&repo, "drift_classify", &turn);
    call(&repo, "drift_replace", &json!({"session": "s1", "id": "D-1"}));
    let list = || repo.forewarn(["list"]).stdout;
    assert!(list().contains("Use CSV"), "replaced without the gate's answers");
    answer(
        &repo,
        "drift_replace",
        &json!({"session": "s1", "id": "D-1", "touches": ["data-shape"], "confirmed": true}),
    );
    assert!(list().contains("Use Parquet"));
}

#[test]
fn a_row_says_that_an_agent_wrote_it_and_a_proposal_binds_nobody() {
    let repo = governed();
    let bound = answer(&repo, "decide", &json!({"decision": "Use Postgres", "why": "it is there"}));
    assert_eq!(
        (&bound["decision"]["status"], &bound["decision"]["by_agent"]),
        (&json!("active"), &json!(true))
    );
    let proposal = answer(
        &repo,
        "reverse",
        &json!({"decision_ref": "JWT", "decision": "Use cookies", "proposed": true}),
    );
    assert_eq!(proposal["decision"]["status"], "proposed");
    assert_eq!(repo.flagged(), [""; 0]);
}

#[test]
fn reversing_without_a_text_changes_the_scope() {
    let made = answer(
        &governed(),
        "reverse",
        &json!({"decision_ref": "JWT", "scope": [FILE, "lib/*.{ts,js}"]}),
    );
    assert_eq!(made["decision"]["text"], "Use JWT");
    assert_eq!(made["decision"]["scope"], json!([FILE, "lib/*.{ts,js}"]));
    assert!(made["warnings"].to_string().contains("lib/"), "{made}");
}

#[test]
fn text_is_never_taken_for_an_option() {
    let made =
        answer(&project(), "decide", &json!({"decision": "--help", "why": "--private is banned"}));
    let decision = &made["decision"];
    assert_eq!(
        [&decision["text"], &decision["why"], &decision["source"]],
        ["--help", "--private is banned", "ledger"]
    );
}

#[test]
fn a_wrong_argument_records_nothing() {
    let repo = project();
    let cases = [
        (json!({"decision": "Secret", "privat": true}), "no argument `privat`"),
        (json!({"decision": "Secret", "private": "yes"}), "`private` must be true or false"),
        (json!({"decision": "Secret", "scope": [{}]}), "`scope` must be a list of strings"),
        (json!({"decision": "Secret", "repo": "missing"}), "is not a folder"),
        (json!({"decision": "Secret", "scope": ["../out"]}), "outside the repository"),
        (json!({"why": "Secret"}), "needs `decision`"),
    ];
    for (arguments, cause) in cases {
        let said = refusal(&repo, "decide", &arguments);
        assert!(said.contains(cause), "{said}");
    }
    assert_eq!(repo.git(["status", "--porcelain"]), "");
    assert_eq!(
        answer(&repo, "decide", &json!({"decision": "Secret", "private": true}))["decision"]["source"],
        "private"
    );
}

#[test]
fn each_call_finds_its_repository() {
    let repo = governed();
    let (outside, root) = (repo.at(&repo.home), repo.root.to_str().unwrap());
    assert!(refusal(&outside, "list_decisions", &json!({})).contains("give `repo`"));
    let plain = json!({"name": "governing", "arguments": {"file": FILE}});
    let results = [
        call(&outside, "governing", &json!({"file": FILE, "repo": root})),
        call(&outside, "governing", &json!({"file": repo.root.join("src/new/file.ts")})),
        ask(&outside, &["--repo", root], "tools/call", &plain),
        ask(&outside.with_var("TRAILSTONE_REPO", root), &[], "tools/call", &plain),
        ask(&repo.in_folder(".trailstone"), &[], "tools/call", &plain),
    ];
    for result in results {
        assert_eq!(result["structuredContent"]["decisions"][0]["text"], "Use JWT", "{result}");
    }
}

#[test]
fn a_shallow_clone_is_never_called_clean() {
    let repo = governed();
    repo.commit_all("Decide");
    repo.reverse("JWT", "Use cookies");
    repo.commit_all("Reverse");
    assert_eq!(paths_in(&answer(&repo, "stale", &json!({}))["flags"]), [FILE]);
    assert!(
        refusal(&repo.cloned("shallow", &["--depth=1"]), "stale", &json!({}))
            .contains("cannot tell")
    );
}

#[test]
fn hidden_characters_in_a_record_reach_no_agent() {
    let repo = project();
    repo.write(
        ".trailstone/decisions.yml",
        "- id: d_1\n  at: 2026-01-01\n  decision: \"a\\u001b\\u202eb\"\n",
    );
    assert_eq!(answer(&repo, "list_decisions", &json!({}))["decisions"][0]["text"], "ab");
}

#[test]
fn it_ends_quietly_when_no_client_speaks() {
    assert_eq!(project().forewarn(["mcp"]).to_string(), "[exit 0]");
}

#[test]
fn a_persons_decision_and_a_whole_folder_need_the_users_approval() {
    let repo = governed();
    let reversal = json!({"decision_ref": "JWT", "decision": "Use cookies"});
    for (tool, arguments) in
        [("reverse", &reversal), ("amend", &reversal), ("retire", &json!({"decision_ref": "JWT"}))]
    {
        assert_eq!(answer(&repo, tool, arguments)["decision"]["status"], "proposed", "{tool}");
    }
    let approved =
        json!({"decision_ref": "JWT", "decision": "Use a cookie", "user_approved": true});
    assert_eq!(paths_in(&answer(&repo, "reverse", &approved)["flags"]), [FILE]);

    let mut folder = json!({"decision_ref": "a cookie", "file": "src"});
    assert_says(&refusal(&repo, "validate", &folder), &["one by one", "user-approved"]);
    folder["user_approved"] = json!(true);
    assert_eq!(paths_in(&answer(&repo, "validate", &folder)["cleared"]), [FILE]);
}

#[test]
fn an_agent_is_told_to_record_in_the_format_in_use() {
    let repo = project();
    let told = || converse(&repo, &[], "ping", &json!({}))[0]["result"]["instructions"].to_string();
    assert_says(&told(), &["`proposed: true`"]);
    for (source, way) in [("decision-memory", "`memory_` tools"), ("trailers", "`trailers`")] {
        repo.write(".trailstone/forewarn.yml", format!("sources: [{source}]\n"));
        assert!(told().contains(way) && !told().contains("proposed: true"), "{}", told());
    }
}
