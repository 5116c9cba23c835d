//! Records that reach the code without a scope, and finding one by its words.

use serde_json::json;

use super::claude_hook;
use crate::support::{TestRepo, assert_says, each};

fn record(title: &str, status: &str, decision: &str) -> String {
    format!("# {title}\n\n## Status\n\n{status}\n\n## Decision\n\n{decision}\n")
}

fn shop() -> TestRepo {
    let repo = TestRepo::new();
    repo.write(".trailstone/forewarn.yml", "sources: [adr]\n");
    repo.write("docs/adr/0001-poll.md", record("Poll for jobs", "Superseded by ADR-2", "Poll."));
    repo.write("docs/adr/0002-push.md", record("Push jobs", "Accepted", "Push, with **Kafka**."));
    repo.write("docs/adr/0003-tls.md", record("No HTTPS", "Accepted", "See `src/net.ts`."));
    repo.write("docs/adr/0004-xml.md", record("Use XML", "Rejected", "In `src/net.ts`."));
    repo.write("docs/adr/README.md", "- ADR-001\n- ADR-002\n");
    repo.write("src/net.ts", "// @adr 0002, not ADR-4 or ADR-77\n");
    repo.write("src/jobs.ts", "run()\n// Polls, as ADR-001 says\n");
    repo.write("src/moved.ts", "// ADR-1 gave way to ADR-2\n");
    repo.write("lib/src/net.ts", "other()\n");
    repo.commit_all("Shop");
    repo
}

fn related(repo: &TestRepo, path: &str) -> Vec<String> {
    each(&repo.forewarn(["governing", path, "--json"]).exits(0).json()["related"], "id")
}

fn told(repo: &TestRepo, event: &str, path: &str) -> String {
    let answer = claude_hook(repo, event, "Read", &json!({"file_path": repo.root.join(path)}));
    assert!(answer["permissionDecision"].is_null());
    answer["additionalContext"].as_str().unwrap_or_default().to_owned()
}

fn on_reading(repo: &TestRepo, path: &str) -> String {
    told(repo, "PreToolUse", path) + &told(repo, "PostToolUse", path)
}

#[test]
fn a_file_is_related_to_what_it_cites_and_then_to_what_names_it() {
    let repo = shop();
    assert_eq!(related(&repo, "src/net.ts"), ["0002", "0003"]);
    assert_eq!(related(&repo, "src/jobs.ts"), ["0001", "0002"]);
    assert_eq!(related(&repo, "lib/src/net.ts"), [""; 0]);
    assert_eq!(related(&repo, "docs/adr/0001-poll.md"), [""; 0]);
    assert_eq!(repo.flagged(), [""; 0]);

    let id = repo.decide("Sessions use JWT", "web/");
    repo.write("lib/src/net.ts", format!("// {id}\n"));
    assert_eq!(related(&repo, "lib/src/net.ts"), [id]);
}

#[test]
fn a_number_means_the_record_of_the_nearest_package() {
    let repo = shop();
    repo.write("lib/docs/adr/0002-own.md", record("Own", "Accepted", "In `src/own.ts`."));
    repo.write("lib/src/own.ts", "own()\n");
    repo.write("lib/src/net.ts", "// ADR-2\n");
    repo.commit_all("Library");
    assert_eq!(related(&repo, "lib/src/net.ts"), ["lib/0002"]);
    assert_eq!(related(&repo, "lib/src/own.ts"), ["lib/0002"]);
    assert_eq!(related(&repo, "src/net.ts"), ["0002", "0003"]);
}

#[test]
fn lint_warns_of_a_citation_of_a_superseded_record() {
    let repo = shop();
    let said = repo.forewarn(["lint"]).exits(0).stdout;
    assert_says(&said, &["warning: src/jobs.ts:2", "Poll for jobs", "Push jobs", "1 warning"]);
}

#[test]
fn scopes_are_suggested_from_evidence_and_accepted_singly_or_together() {
    let repo = shop();
    repo.write("docs/adr/0005-cents.md", record("Cents", "Accepted", "No floats."));
    repo.write("billing/sum.ts", "cents()\n");
    repo.write("Cargo.lock", "locked\n");
    repo.commit_all("Cents");
    repo.commit("docs/adr/0006-kind.md", &record("Be kind", "Accepted", "Always."));
    for command in ["init", "doctor"] {
        assert_says(
            &repo.forewarn([command]).stdout,
            &["4 records govern no file", "scope --suggest"],
        );
    }
    let suggested = || repo.forewarn(["scope", "--suggest", "--json"]).exits(0).json();
    let all = suggested();
    let scopes: Vec<_> =
        all["suggestions"].as_array().unwrap().iter().map(|one| &one["scope"]).collect();
    assert_eq!(json!(scopes), json!([["src/"], ["src/net.ts"], ["billing/sum.ts"]]));
    assert_eq!(each(&all["without_evidence"], "id"), ["0006"]);

    repo.forewarn(["scope", "0005", "--suggest", "--accept"]).exits(0);
    assert_eq!(suggested()["suggestions"].as_array().unwrap().len(), 2);
    repo.forewarn(["scope", "--suggest", "--accept"]).exits(0);
    let answer = repo.forewarn(["governing", "src/net.ts", "--json"]).json();
    assert_eq!(each(&answer["decisions"], "id"), ["0003", "0002"]);
    assert_eq!(answer["related"], json!([]));
}

#[test]
fn search_reads_the_whole_text_of_every_source() {
    let repo = shop();
    let notes = format!(
        "{}\n## Notes\n\n{}Not Kafka.\n",
        record("Mail", "Accepted", "Send."),
        "Word. ".repeat(99)
    );
    repo.write("docs/adr/0005-mail.md", notes);
    repo.write("docs/DECISION_MEMORY.md", "### [DEC-001] Logs\n\n#### Notes\n\nKept in Loki.\n");
    let id = repo.decide("Kafka topics are versioned", "src/");
    let found = |words| {
        each(&repo.forewarn(["search", words, "--json"]).exits(0).json()["decisions"], "id")
    };
    assert_eq!(found("kafka"), [&id, "0002", "0005"]);
    assert_eq!(found("loki"), ["DEC-001"]);
    repo.write("web/AGENTS.md", "Style with Tailwind.\n");
    assert_eq!(found("tailwind"), ["web/AGENTS.md"]);
    assert_eq!(found("zebra"), [""; 0]);
    assert_says(&repo.forewarn(["search", "kafka"]).stdout, &["Word. Not Kafka.", "0005-mail.md"]);
    assert_says(&repo.forewarn(["search", "?!"]).exits(2).stderr, &["no word"]);
}

#[test]
fn an_agent_hears_once_of_related_records_and_of_a_cited_ones_successor() {
    let repo = shop();
    assert_says(
        &on_reading(&repo, "src/jobs.ts"),
        &["Related to src/jobs.ts", "superseded: \"Poll for jobs\"", "now: \"Push jobs\""],
    );
    assert_says(&on_reading(&repo, "src/net.ts"), &["No HTTPS", "docs/adr/0003-tls.md"]);
    assert_eq!(on_reading(&repo, "src/net.ts"), "");
}

#[test]
fn five_related_records_are_told_and_all_are_listed() {
    let repo = shop();
    for number in 10..18 {
        repo.write(
            &format!("docs/adr/00{number}-x.md"),
            record("Named", "Accepted", "`src/net.ts`"),
        );
    }
    let told = on_reading(&repo, "src/net.ts");
    assert_eq!(told.matches("(adr:").count(), 5, "{told}");
    assert_says(told.lines().nth(2).unwrap(), &["Push jobs"]);
    assert_eq!(related(&repo, "src/net.ts").len(), 10);
}

#[test]
fn many_long_records_make_a_short_plain_notice() {
    let repo = shop();
    let decision = format!("Use **[it](a.md)** {}at once. Later.", "and then some ".repeat(8));
    for number in 10..30 {
        let text = record("A rule with a name", "Accepted", &decision);
        repo.write(
            &format!("docs/adr/00{number}-x.md"),
            format!("---\nfiles: [lib/]\n---\n{text}"),
        );
    }
    repo.write(
        ".cursor/rules/all.mdc",
        format!("---\nalwaysApply: true\n---\n{}", "Be kind. ".repeat(55)),
    );
    let told = told(&repo, "PreToolUse", "lib/src/net.ts");
    assert!(told.split_whitespace().count() < 250, "{told}");
    assert_says(
        &told,
        &["says: \"Use it and", "at once.\"", "docs/adr/0029-x.md", "Not shown", "Be kind"],
    );
}

#[test]
fn one_rare_word_of_a_prompt_brings_up_a_record_in_force() {
    let repo = shop();
    let asked = |prompt: &str| {
        let payload = json!({"session_id": prompt, "cwd": repo.root, "hook_event_name": "UserPromptSubmit", "prompt": prompt});
        repo.run("forewarn-claude-code", [""; 0], payload.to_string().as_bytes()).exits(0).stdout
    };
    assert_says(&asked("Add HTTPS support"), &["No HTTPS"]);
    for prompt in
        ["Read https://example.com/a", "Speak HTTP", "Use XML", "Fix the status of this decision"]
    {
        assert_eq!(asked(prompt), "", "{prompt}");
    }
}

#[test]
fn ratifying_a_record_changes_one_word_of_it() {
    let repo = shop();
    let text = record("Cents", "Proposed (in May)", "No floats.").replace('\n', "\r\n");
    repo.commit("docs/adr/0005-cents.md", &text);
    repo.forewarn(["ratify", "0005"]).exits(0);
    assert_eq!(repo.read("docs/adr/0005-cents.md"), text.replace("Proposed", "Accepted"));
}

#[test]
fn a_citation_is_known_however_it_is_spelt_and_other_words_are_none() {
    let repo = shop();
    repo.write(
        "docs/adr/0012-x.md",
        record("Twelve", "Accepted", "[A](../../b/c.ts#L3), `app/[id]/d.tsx:7`."),
    );
    let cites = |text: &str| {
        repo.write("a.ts", text);
        related(&repo, "a.ts") == ["0012"]
    };
    for text in [
        "(adr-12).",
        "test_adr_012_x",
        "ADR‑12の",
        "@adr 12",
        "ADR #12",
        "ADR012",
        "docs/adr/0012-x.md",
    ] {
        assert!(cites(text), "{text}");
    }
    for text in ["ADR-120", "ADR-12a", "QUADR-12", "adr12", "adr: 12", "user.adr_12", "\0ADR-12"] {
        assert!(!cites(text), "{text}");
    }
    for (path, count) in [("b/c.ts", 1), ("app/[id]/d.tsx", 1), ("c.ts", 0), ("b/c.tsx", 0)] {
        assert_eq!(related(&repo, path).len(), count, "{path}");
    }
    assert_eq!(related(&repo, "docs/adr/README.md"), [""; 0]);
}

#[test]
fn a_short_name_relates_the_one_file_that_has_it() {
    let repo = shop();
    let decision = "Use `RetryPolicy.next()`, `GiasSchool`, `UserService` and `RateLimiter` with \
        routes.rb, `jobs/push.ts`, `sum.py`, settings.json, Node.js and OpenSearch.";
    repo.write("docs/adr/0005-x.md", record("Five", "Accepted", decision));
    let named = [
        "a/RetryPolicy.h",
        "a/RetryPolicy.cpp",
        "app/gias_school.rb",
        "web/user.service.ts",
        "config/routes.rb",
        "web/jobs/push.ts",
    ];
    let others = [
        "a/sum.py",
        "b/sum.py",
        "web/mail/push.ts",
        "a/settings.json",
        "a/Node.js",
        "a/OpenSearch.java",
        "vendor/RateLimiter.php",
    ];
    for path in named.iter().chain(&others) {
        repo.write(path, "code\n");
    }
    repo.commit_all("Code");
    for path in named {
        assert_eq!(related(&repo, path), ["0005"], "{path}");
    }
    for path in others {
        assert_eq!(related(&repo, path), [""; 0], "{path}");
    }
    assert_says(&on_reading(&repo, "config/routes.rb"), &["Five"]);
    repo.commit("admin/routes.rb", "code\n");
    assert_eq!(related(&repo, "config/routes.rb"), [""; 0]);
}

#[test]
fn a_type_with_a_long_name_relates_the_file_that_defines_it_in_the_records_package() {
    let repo = shop();
    let decision = "Lock each SubsidyAccessPolicy, and return an `ErrorResponse`.";
    repo.commit("api/docs/adr/0005-x.md", &record("Five", "Accepted", decision));
    for (path, text, count) in [
        ("api/models.py", "import os\nclass SubsidyAccessPolicy(Model):\n", 1),
        ("api/a.go", "type SubsidyAccessPolicy struct {\n", 1),
        ("api/a.ts", "export default class SubsidyAccessPolicy<T> {\r\n", 1),
        ("api/a.h", "class SubsidyAccessPolicy;\n", 0),
        ("api/views.py", "x = SubsidyAccessPolicy()\nclass ErrorResponse:\n", 0),
        ("api/tests/fakes.py", "class SubsidyAccessPolicy:\n", 0),
        ("web/models.py", "class SubsidyAccessPolicy:\n", 0),
    ] {
        repo.write(path, text);
        assert_eq!(related(&repo, path).len(), count, "{path}");
    }
}
