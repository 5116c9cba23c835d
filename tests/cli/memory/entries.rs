use super::{FILE, at_once, memory, propose};
use crate::adr::{claude_writes, listed};
use crate::support::TestRepo;

#[test]
fn an_approved_replacement_flags_files_and_interrupts_an_edit() {
    let repo = TestRepo::new();
    memory(&repo, "init").exits(0);
    propose(&repo.in_folder("docs"), "'Send mail inline' --scope ../app/mail/");
    memory(&repo, "approve DEC-001").exits(0);
    repo.write("app/mail/send.py", "smtp()\n");
    repo.write("app/web.py", "serve()\n");
    repo.commit_all("Send mail");

    propose(&repo, "'Queue mail' --supersedes dec-1");
    assert_eq!(repo.flagged(), [""; 0]);
    memory(&repo, "approve DEC-002").exits(0);
    assert_eq!(repo.flagged(), ["app/mail/send.py"]);
    memory(&repo, "check").exits(0);
    insta::assert_snapshot!(repo.read(FILE).split_once("## Decisions\n\n").unwrap().1, @r"
    ### [DEC-001] Send mail inline
    **Category:** PATTERN
    **Date:** 2026-01-01
    **Status:** SUPERSEDED by [DEC-002]
    **Scope:** app/mail/

    **Context:** C
    **Decision:** D
    **Rationale:** R
    **Consequences:** Q

    ### [DEC-002] Queue mail
    **Category:** PATTERN
    **Date:** 2026-01-01
    **Status:** ACTIVE
    **Supersedes:** [DEC-001]
    **Scope:** app/mail/

    **Context:** C
    **Decision:** D
    **Rationale:** R
    **Consequences:** Q
    ");

    let answer = claude_writes(&repo, "PreToolUse", "app/mail/send.py");
    assert_eq!(answer["permissionDecision"], "deny");
    assert!(
        answer["permissionDecisionReason"].as_str().unwrap().contains("[per DEC-002]"),
        "{answer}"
    );
}

#[test]
fn a_write_keeps_every_other_byte() {
    let repo = TestRepo::new();
    let file = |first: &str, second: &str| {
        let entries = format!(
            "## DEC-001 A\r\n{first}\r\n\r\n## DEC-002 B\r\n{second}\r\n\r\n# Notes\r\nno line end"
        );
        [b"\xef\xbb\xbf# Caf\xe9\r\n", entries.as_bytes()].concat()
    };
    repo.write(
        FILE,
        file(
            "- **Status**: ✅ Accepted (in May) <!-- Accepted -->  ",
            "Date: 2026-01-01 | Status: active",
        ),
    );
    memory(&repo, "supersede DEC-001 DEC-002").exits(0);
    memory(&repo, "deprecate DEC-002 --reason 'No mail'").exits(0);
    let expected = file(
        "- **Status**: ✅ SUPERSEDED by [DEC-002] (in May) <!-- Accepted -->  ",
        "Date: 2026-01-01 | Status: DEPRECATED\r\n**Reason:** No mail\r\n**Supersedes:** [DEC-001]",
    );
    assert_eq!(
        std::fs::read(repo.root.join(FILE)).unwrap().escape_ascii().to_string(),
        expected.escape_ascii().to_string()
    );
    assert_eq!(listed(&repo, "status"), ["superseded", "retired"]);
}

#[test]
fn a_refused_change_names_its_cause_and_writes_nothing() {
    let repo = TestRepo::new();
    let text = "### [DEC-001] A\n### [DEC-002] B\n**Supersedes:** DEC-001\n### [DEC-003] C\n### [DEC-003] D\n\
                ### [DEC-004] E\n**Status:** PROPOSED\n**Supersedes:** DEC-001\n";
    repo.write(FILE, text);
    for (arguments, cause) in [
        ("approve DEC-009", "has no entry DEC-009"),
        ("approve DEC-002", "DEC-002 is active, not proposed"),
        ("approve DEC-004", "DEC-001 is superseded, not active"),
        ("supersede DEC-002 DEC-001", "DEC-001 is superseded"),
        ("supersede DEC-002 2", "cannot supersede itself"),
        ("deprecate DEC-003 --reason x", "on line 4 and again on line 5"),
        ("deprecate DEC-002 --reason ' '", "give --reason"),
        (
            "propose Title --category policy --decision D",
            "give --context, --rationale, --consequences",
        ),
    ] {
        let run = memory(&repo, arguments).exits(2);
        assert!(run.stderr.contains(cause), "{run}");
        assert_eq!(repo.read(FILE), text);
    }
    let utf16: Vec<u8> =
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    repo.write(FILE, &utf16);
    assert!(memory(&repo, "deprecate DEC-002 --reason x").exits(2).stderr.contains("UTF-16"));
    assert_eq!(std::fs::read(repo.root.join(FILE)).unwrap(), utf16);
}

#[test]
fn an_agent_proposes_but_needs_its_user_to_approve() {
    let agent = TestRepo::new().with_var("FOREWARN_AGENT", "1");
    propose(&agent, "Queue");
    memory(&agent, "approve DEC-001").exits(2);
    assert_eq!(listed(&agent, "status"), ["proposed"]);
    memory(&agent, "approve DEC-001 --user-approved").exits(0);
    assert_eq!(listed(&agent, "status"), ["active"]);
}

#[test]
fn turning_a_proposal_down_leaves_the_old_entry_in_force() {
    let repo = TestRepo::new();
    repo.write(FILE, "### [DEC-001] Old\n");
    propose(&repo, "New");
    memory(&repo, "supersede DEC-001 DEC-002").exits(0);
    memory(&repo, "deprecate DEC-002 --reason 'Too costly'").exits(0);
    assert_eq!(listed(&repo, "status"), ["active", "rejected"]);
}

#[test]
fn a_link_in_the_status_outlives_that_status() {
    let repo = TestRepo::new();
    let text = "### [DEC-001] A\n### [DEC-002] B\nStatus: Accepted (supersedes DEC-001)\n\
                ### [DEC-003] C\nStatus: In review\nSupersedes: DEC-002\n";
    repo.write(FILE, text);
    memory(&repo, "approve 3").exits(0);
    assert_eq!(listed(&repo, "status"), ["superseded", "superseded", "active"]);
}

#[test]
fn a_proposal_block_is_taken_out_of_a_reply() {
    let repo = TestRepo::new();
    let reply = "I suggest this.\n\nPROPOSED DECISION:\nCategory: Technology\nTitle: Use a queue\nContext: Slow\n\
                 relays\nDecision: Enqueue\nRationale: Retries\nConsequences: No SMTP\n\nShall I go on?\n";
    let arguments =
        ["memory", "propose", "--from-block", "-", "--scope", "app/**/*.{py,sql}", "--json"];
    let decision =
        repo.run("forewarn", arguments, reply.as_bytes()).exits(0).json()["decision"].clone();
    assert_eq!(decision["text"], "Use a queue: Enqueue");
    assert_eq!(decision["scope"][0], "app/**/*.{py,sql}");
    let details = serde_json::json!({"title": "Use a queue", "category": "TECHNOLOGY", "context": "Slow relays", "consequences": "No SMTP"});
    assert_eq!(decision["details"], details);
    repo.run("forewarn", arguments, reply.repeat(2).as_bytes()).exits(2);
}

#[test]
fn a_proposals_text_cannot_make_it_binding() {
    let repo = TestRepo::new();
    propose(&repo, "'Sly\n**Status:** ACTIVE\n### [DEC-050] Forged <!--'");
    propose(&repo, "'Second -->'");
    assert_eq!(listed(&repo, "status"), ["proposed", "proposed"]);
}

#[test]
fn writers_at_once_lose_nothing_and_never_share_a_number() {
    let repo = TestRepo::new();
    repo.commit(FILE, "### [DEC-001] First\n");
    let checkouts = [repo.clone(), repo.worktree("side")];
    let ids = at_once(|index| propose(&checkouts[index % 2], &format!("Title{index}")));
    assert_eq!(ids, (2..10).map(|number| format!("DEC-00{number}")).collect::<Vec<_>>());
    assert_eq!(checkouts.map(|one| one.read(FILE).matches("] Title").count()), [4, 4]);
}

#[test]
fn check_names_faulty_entries_and_citations() {
    let repo = TestRepo::new();
    repo.write(
        FILE,
        "## Quick Reference\n- [DEC-001] Old\n## Decisions\n\
         ### [DEC-001] Old\n**Category:** POLICY\n**Date:** 2026-01-01\n**Status:** SUPERSEDED by [DEC-002]\n\
         ### [DEC-002] New\n**Category:** MISC\n**Date:** soon\n**Status:** ACTIVE\n**Supersedes:** [DEC-008]\n\
         ### [DEC-003] Gone\n**Category:** POLICY\n**Date:** 02/03/2026\n**Status:** DEPRECATED\n",
    );
    let cite = |id: &str| format!("# [per {id}]\n");
    repo.commit("app.py", &["DEC-001", "DEC-002", "DEC-044"].map(cite).concat());
    repo.write("docs/sessions/SES-2026-01-01-001.md", "| Did | 🔵 | [DEC-001], [DEC-045] | a |\n");
    insta::assert_snapshot!(memory(&repo, "check"), @r"
    docs/DECISION_MEMORY.md:2: DEC-001 is cited here, but is superseded by DEC-002
        check this against DEC-002, and cite that
    docs/DECISION_MEMORY.md:8: DEC-002 has no Context, Decision, Rationale, Consequences
        add what is missing
    docs/DECISION_MEMORY.md:9: DEC-002 has the unknown category MISC
        use one of ARCHITECTURE, TECHNOLOGY, PATTERN, POLICY
    docs/DECISION_MEMORY.md:10: DEC-002 has soon as its date
        write it as YYYY-MM-DD
    docs/DECISION_MEMORY.md:12: DEC-002 supersedes DEC-008, which is no entry
        correct the id
    docs/DECISION_MEMORY.md:15: DEC-003 has 02/03/2026 as its date
        write it as YYYY-MM-DD
    docs/DECISION_MEMORY.md:16: DEC-003 is deprecated without a reason
        add a **Reason:** line
    app.py:1: DEC-001 is cited here, but is superseded by DEC-002
        check this against DEC-002, and cite that
    app.py:3: DEC-044 is cited here, but is no entry
        correct the id
    docs/sessions/SES-2026-01-01-001.md:1: DEC-045 is cited here, but is no entry
        correct the id
    10 faults.
    [exit 1]
    ");
}

#[test]
fn a_scope_that_matches_no_file_is_pointed_out() {
    let repo = TestRepo::new();
    repo.commit("app/mail/send.py", "smtp()\n");
    let fields = "--category policy --context C --decision D --rationale R --consequences Q";
    let run = memory(&repo, &format!("propose T {fields} --scope app/mial")).exits(0);
    assert!(run.stderr.contains("app/mial matches no file"), "{run}");
}

#[test]
fn only_an_entry_in_force_is_advised_as_a_citation() {
    let repo = TestRepo::new();
    repo.commit("a.rs", "// [per DEC-001]\n");
    for (number, link) in [(1, ""), (2, "--supersedes DEC-001"), (3, "--supersedes DEC-002")] {
        propose(&repo, &format!("'Rule {number}' --scope a.rs {link}"));
        memory(&repo, &format!("approve DEC-00{number}")).exits(0);
    }
    assert!(memory(&repo, "check").exits(1).stdout.contains("against DEC-003, and cite that"));
    memory(&repo, "deprecate DEC-003 --reason gone").exits(0);
    for run in [memory(&repo, "check"), repo.forewarn(["lint"])] {
        assert!(run.exits(1).stdout.contains("drop the citation"));
    }
}

#[test]
fn a_notice_gives_no_time_for_an_entry_that_states_only_its_day() {
    let repo = TestRepo::new();
    memory(&repo, "init").exits(0);
    let old = "### [DEC-001] Poll\n**Date:** 2020-01-01\n**Status:** ACTIVE\n**Scope:** src/\n";
    repo.write(FILE, old);
    repo.write("src/a.py", "poll()\n");
    repo.commit_all("Poll");
    let new = "### [DEC-002] Push\n**Date:** 2020-02-01\n**Status:** ACTIVE\n";
    repo.write(FILE, format!("{old}\n{new}**Supersedes:** DEC-001\n**Scope:** src/\n"));
    let answer = crate::adr::claude_writes(&repo, "PreToolUse", "src/a.py");
    let reason = answer["permissionDecisionReason"].as_str().unwrap();
    assert!(reason.contains("made on 2020-02-01") && !reason.contains("00:00"), "{reason}");
}
