//! Sharing one ledger with trailstone, whose reader works line by line.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::*;

pub const WRITTEN_BY_TRAILSTONE: &str = include_str!("written-by-trailstone.yml");

pub type Row = BTreeMap<String, Value>;

/// The rows as trailstone 0.3.8 reads them. Panics on a line that it would report.
#[track_caller]
pub fn read(ledger: &str) -> Vec<Row> {
    let mut rows: Vec<Row> = Vec::new();
    let mut open_list: Option<&str> = None;
    for line in ledger.split('\n').map(str::trim_end) {
        assert!(!line.contains(['\r', '\u{2028}', '\u{2029}']), "a raw line break in {line:?}");
        let content = line.trim_start();
        if content.is_empty() || content.starts_with('#') || line == "---" {
            continue;
        }
        if let Some(item) = content.strip_prefix("- ").filter(|_| line.starts_with("  ")) {
            let list = rows.last_mut().unwrap().get_mut(open_list.unwrap()).unwrap();
            list.as_array_mut().unwrap().push(scalar(item));
            continue;
        }
        if line.starts_with("- ") {
            rows.push(Row::new());
        } else {
            assert!(line.starts_with("  "), "unreadable: {line:?}");
        }
        let (key, rest) = line[2..].split_once(':').unwrap();
        assert!(key.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'), "unreadable: {line:?}");
        open_list = rest.is_empty().then_some(key);
        let value = match (key, rest.strip_prefix(' ')) {
            (_, None) => json!([]),
            ("scope", Some(list)) if list.starts_with('[') => items(&list[1..list.len() - 1]),
            ("scope", Some(entry)) => json!([scalar(entry)]),
            ("wrong", Some("true")) => json!(true),
            (_, Some(text)) => scalar(text),
        };
        rows.last_mut().unwrap().insert(key.to_owned(), value);
    }
    rows
}

fn scalar(text: &str) -> Value {
    match text.chars().next() {
        Some('"') => serde_json::from_str(text).unwrap(),
        Some('\'') => json!(text[1..text.len() - 1].replace("''", "'")),
        _ => json!(text),
    }
}

/// An item keeps its commas only if it is quoted, with no space before the quote.
fn items(mut list: &str) -> Value {
    let mut items = Vec::new();
    while !list.is_empty() {
        let mut quoted = serde_json::Deserializer::from_str(list).into_iter::<String>();
        let is_quoted = list.starts_with('"') && quoted.next().unwrap().is_ok();
        let end =
            if is_quoted { quoted.byte_offset() } else { list.find(',').unwrap_or(list.len()) };
        items.push(scalar(list[..end].trim()));
        list = list[end..].trim_start_matches(',');
    }
    json!(items)
}

#[test]
fn its_ledger_is_read_whole() {
    let repo = TestRepo::new().with_var("FOREWARN_NOW", "2027-02-01T00:00:00Z");
    repo.write(LEDGER, WRITTEN_BY_TRAILSTONE);

    let theirs = read(WRITTEN_BY_TRAILSTONE);
    let theirs: Vec<&Row> = theirs.iter().filter(|row| !row.contains_key("kind")).collect();
    let ours = decisions(&repo);
    assert_eq!((ours.len(), theirs.len()), (16, 16));
    for (ours, theirs) in ours.iter().zip(theirs) {
        for (our_key, their_key) in
            [("id", "id"), ("text", "decision"), ("why", "why"), ("by", "by")]
        {
            assert_eq!(&ours[our_key], theirs.get(their_key).unwrap_or(&Value::Null));
        }
        assert_eq!(&ours["scope"], theirs.get("scope").unwrap_or(&json!([])));
    }
    insta::assert_snapshot!(repo.forewarn(["sources"]), @"
    ledger           11 in force, 3 superseded, 1 proposed, 1 rejected, 3 validations
      1 in force without a scope; `forewarn scope` gives one
    [exit 0]
    ");
    insta::assert_snapshot!(numbered(repo.forewarn(["goal"])), @"
    g#1  Goal: An invoicing API: command line first, no web UI
      2027-01-02, Dana Okafor
    g#2  Goal: An invoicing API with a web dashboard [proposed]
      2027-01-02, Zoë O'Neil
    [exit 0]
    ");
}

#[test]
fn it_reads_every_kind_of_row_that_we_add_to_its_ledger() {
    let repo = project();
    repo.commit(LEDGER, WRITTEN_BY_TRAILSTONE);
    let agent = repo.with_var("CLAUDECODE", "1");
    let scope = "src/**/*.{ts,tsx},README.md";
    let first = repo.record(&["decide", "Rule: one", "--why", "0x1F", "--scope", scope]);
    let second = agent.record(&["reverse", &first, "no", "--proposed"]);
    repo.forewarn(["ratify", &second]).exits(0);
    repo.forewarn(["reject", "d_d9989eff"]).exits(0);
    agent.forewarn(["validate", &second, LOGIN, "--wrong", "--note", "see #4"]).exits(0);
    repo.forewarn(["goal", "Ship it"]).exits(0);

    let rows = read(&repo.read(LEDGER));
    assert_eq!(rows.len(), 25);
    assert_eq!(rows[17]["status"], "rejected");
    assert_eq!(rows[17]["by"], "Zoë O'Neil, rejected by Dana");
    insta::assert_snapshot!(numbered(rows[21..].iter().map(|row| json!(row).to_string() + "\n").collect::<String>()), @r#"
    {"at":"2026-01-01T00:01:20.000Z","by":"Dana","decision":"Rule: one","id":"d#1","scope":["src/**/*.{ts,tsx}","README.md"],"why":"0x1F"}
    {"agent":"true","at":"2026-01-01T00:01:30.000Z","by":"Dana, ratified by Dana","decision":"no","id":"d#2","scope":["src/**/*.{ts,tsx}","README.md"],"supersedes":"d#1"}
    {"agent":"true","at":"2026-01-01T00:02:00.000Z","by":"Dana","decisionId":"d#2","id":"v#3","kind":"validation","note":"see #4","scope":["src/auth/login.ts"],"wrong":true}
    {"at":"2026-01-01T00:02:10.000Z","by":"Dana","decision":"Ship it","id":"g#4","kind":"goal"}
    "#);
    serde_yaml::from_str::<Vec<Row>>(&repo.read(LEDGER)).unwrap();
}

#[test]
fn text_that_it_leaves_unquoted_is_read_with_a_warning() {
    for text in ["The order is:", "colour \x1b[31m codes", "a\u{2028}b", "one\rtwo"] {
        let repo = TestRepo::new();
        repo.write(LEDGER, format!("- id: d_1\n  decision: {text}\n  scope:\n    - src/\n"));

        let run = repo.forewarn(["list", "--json"]).exits(0);
        assert_eq!(each(&run.json()["decisions"], "text"), [text]);
        warned(&run, &["decisions.yml:2", "forewarn repair"]);
    }
}

#[test]
fn its_variables_are_honoured() {
    let repo = project();
    let elsewhere = repo.sibling("mine.yml");
    let repo = repo.with_var("TRAILSTONE_PRIVATE", &elsewhere).with_var("TRAILSTONE_AGENT", "1");

    let id = repo.record(&["decide", "Kept outside", "--private"]);

    assert_eq!(read(&std::fs::read_to_string(elsewhere).unwrap())[0]["id"], id.as_str());
    assert_eq!(decision(&repo, &id)["by_agent"], true);
    assert_eq!(repo.git(["status", "--porcelain", "--ignored"]), "");
}

/// The texts that trailstone has in force for `path`, and whether it flags that file if no commit
/// has touched it. Like its older builds, this takes a re-scope for a reversal.
fn its_answer(repo: &TestRepo, path: &str) -> (Vec<String>, bool) {
    let rows = read(&repo.read(LEDGER));
    let of_kind = |kind: Option<&'static str>| {
        rows.iter().filter(move |row| {
            row.get("kind").and_then(Value::as_str) == kind && !row.contains_key("status")
        })
    };
    let covers = |row: &Row| {
        let mut entries = row.get("scope").and_then(Value::as_array).into_iter().flatten();
        entries.any(|entry| path.starts_with(entry.as_str().unwrap()))
    };
    let successors = |old: &Row| -> Vec<&Row> {
        of_kind(None).filter(|new| new.get("supersedes") == Some(&old["id"])).collect()
    };
    let is_open = |old: &Row, new: &Row| {
        let settles = |one: &Row| {
            [&old["id"], &new["id"]].contains(&&one["decisionId"])
                && one["at"].as_str() >= new["at"].as_str()
                && (covers(one) || !one.contains_key("scope"))
        };
        (covers(old) || covers(new)) && !of_kind(Some("validation")).any(settles)
    };
    let in_force = of_kind(None).filter(|row| covers(row) && successors(row).is_empty());
    (
        in_force.map(|row| row["decision"].as_str().unwrap().to_owned()).collect(),
        of_kind(None).any(|old| successors(old).into_iter().any(|new| is_open(old, new))),
    )
}

#[test]
fn it_gets_our_answer_where_a_row_replaces_several_and_a_rule_is_reversed_again() {
    let repo = project();
    let rules = ["One", "Two", "Three"].map(|text| repo.decide(text, "src/auth/"));
    let [first, second, third] = rules.each_ref().map(String::as_str);
    let joint = repo.record(&[
        "reverse",
        first,
        "Joint",
        "--supersedes",
        second,
        "--supersedes",
        third,
        "--proposed",
    ]);
    assert_eq!(its_answer(&repo, LOGIN), (["One", "Two", "Three"].map(String::from).into(), false));
    repo.forewarn(["ratify", &joint]).exits(0);
    assert_eq!(its_answer(&repo, LOGIN), (vec!["Joint".to_owned()], true));

    repo.reverse(&repo.reverse(&joint, "Later"), "Last");
    repo.forewarn(["validate", "Last", LOGIN]).exits(0);
    assert_eq!(its_answer(&repo, LOGIN), (vec!["Last".to_owned()], false));
    assert!(its_answer(&repo, SESSION).1);
    repo.forewarn(["validate", "--all"]).exits(0);
    assert!(!its_answer(&repo, SESSION).1);

    // Even among the rows that govern no file, it has no dead text in force.
    let rows = read(&repo.read(LEDGER));
    let is_last = |row: &&Row| {
        !row.contains_key("kind")
            && rows.iter().all(|new| new.get("supersedes") != Some(&row["id"]))
    };
    assert!(rows.iter().filter(is_last).all(|row| row["decision"] == "Last"));
    let ours = repo.forewarn(["list", "--all", "--json"]).exits(0).json();
    assert_eq!((each(&ours["decisions"], "id").len(), &ours["warnings"]), (6, &json!([])));
}

#[test]
fn it_raises_no_flag_for_a_mended_scope_an_amendment_or_a_retirement() {
    let repo = project();
    let rule = repo.record(&["scope", &repo.decide("Use JTW", "scr/"), "src/"]);
    assert_eq!(its_answer(&repo, LOGIN), (vec!["Use JTW".to_owned()], false));

    let amended = repo.forewarn(["amend", &rule, "Use", "JWT"]);
    assert_eq!(its_answer(&repo, LOGIN), (vec!["Use JTW".to_owned()], false));

    let proposed = repo.with_var("CLAUDECODE", "1").forewarn(["retire", "JWT"]);
    let retired = repo.forewarn(["retire", "Use JWT", "--why", "no more sessions"]);
    assert_eq!(its_answer(&repo, LOGIN), (vec![], false));

    let shown = repo.forewarn(["show", &rule]).stdout;
    assert_says(&shown, &["[retired]", "amends d_", "[proposed]", "Dana): no more sessions"]);
    assert_says(&repo.forewarn(["history", &rule]).stdout, &["  amended  ", "  retired  "]);
    let runs = format!("{amended}\n{proposed}\n{retired}\n{}", repo.forewarn(["proposed"]));
    insta::assert_snapshot!(numbered(runs), @"
    d#1 amended: Use JWT
    [exit 0]
    d#2 recorded (retires d#1) as a proposal
      It binds once a person runs `forewarn ratify d#2`.
    --- stderr
    warning: a person's decision stays in force until a person ends or changes it, so this is a proposal; if your user has agreed, run `forewarn ratify d#2 --user-approved`
    [exit 0]
    d#1 retired: Use JWT
    [exit 0]
    d#2  Use JTW [proposed]
      retires d#1
      2026-01-01, Dana; written by an agent

    Answer with `forewarn ratify ID` or `forewarn reject ID`.
    [exit 0]
    ");
}
