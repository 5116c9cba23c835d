use forewarn_core::{Decision, ProblemKind, Status};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn read_paths(files: &[(&str, &str)]) -> Records {
    let file = |(path, text): &(&str, &str)| SourceFile {
        path: RepoPath::new(*path),
        bytes: text.as_bytes().to_vec(),
    };
    Adr.parse(&files.iter().map(file).collect::<Vec<_>>())
}

fn one(text: &str) -> Decision {
    let mut records = read_paths(&[("adr/0007-some-slug.md", text)]);
    assert_eq!(records.problems, [], "{text}");
    records.decisions.remove(0)
}

fn pair(old: &str, new: &str) -> Records {
    read_paths(&[
        ("adr/0004-old.md", &format!("# Old\n\n{old}")),
        ("adr/0009-new.md", &format!("# New\n\n{new}")),
    ])
}

fn ids(records: &Records) -> Vec<&str> {
    records.decisions.iter().map(|decision| decision.id.as_str()).collect()
}

fn replaced(decision: &Decision) -> Vec<&str> {
    decision.supersedes.iter().map(forewarn_core::DecisionId::as_str).collect()
}

#[test]
fn records_are_told_from_other_files_by_name() {
    let names = [
        "0000-use-madr.md",
        "0012-pick-a-template-engine.md",
        "ADR-013-Use_v1.2.md",
        "ARCH-007-x.md",
        "ADR-0a1b2c3d4e5f.md",
        "20260131-queue.md",
        "2026-02-01-cache.md",
        "adr014-x.MD",
        "ODH-ADR-Operator-0009-x.md",
        "notes-on-adr-0009.md",
        "adr-template-2.md",
        "README.md",
        "index.md",
        "template.md",
        "adr-template.md",
        "ADR-INDEX.md",
        "0000-template.md",
        "0000-adr-template.md",
        "ADR_VERIFICATION_REPORT.md",
        "ARCH-007-x.rules.ts",
        "0001-x.png",
        "2fa.md",
    ];
    assert_eq!(
        ids(&read_paths(&names.map(|name| (name, "# Title")))),
        [
            "0000",
            "0012",
            "ADR-013",
            "ARCH-007",
            "ADR-0a1b2c3d4e5f",
            "20260131-queue",
            "2026-02-01-cache",
            "adr014",
            "ODH-ADR-Operator-0009"
        ]
    );
}

#[test]
fn the_id_is_text_and_never_the_number_in_the_heading() {
    assert_eq!(one("# 30. Title").id.as_str(), "0007");
    assert_eq!(one("---\nid: 0010\n---\n# Title").id.as_str(), "0010");
}

#[test]
fn a_title_loses_its_number_only() {
    for heading in [
        "7. Go",
        "0007. Go",
        "ADR-007: Go",
        "ADR-007 — Go",
        "ADR-007 Go",
        "[ADR 7] Go",
        "**7. Go**",
    ] {
        assert_eq!(one(&format!("# {heading}")).text, "Go", "{heading}");
    }
    for title in
        ["2 queues suffice", "3.5 is the floor", "ADRs are public", "12-factor config", "Use C#"]
    {
        assert_eq!(one(&format!("# {title}")).text, title);
    }
    assert_eq!(one("---\n# optional\ndate: 2026-01-01\n---\nGo\n==\n").text, "Go");
    assert_eq!(one("## Context\n\nNo title.").text, "some slug");
}

#[test]
fn the_status_is_found_in_every_place() {
    for text in [
        "---\nStatus: \"Proposed\"\n---\n# T\n\nStatus: accepted",
        "# T\n\n* Status: proposed <!-- optional -->\n\n## Status\n\nAccepted",
        "# T\n**Status:** 🤔 Proposed",
        "# T\n**STATUS**: _draft_\n---",
        "# T\n**Status: On hold**",
        "# T\n**Status** codes are cached.\n\n**Status** Proposed",
        "# T\n**Date:** 2026-01-31 | **Status:** Pending",
        "# T\n\n| Field | Value |\n|---|---|\n| **Status** | Deferred |",
        "# T\n## Status History\n- status: accepted\n## Status\n  \n⌛️ Proposed, 2026-01-31",
        "# T\n## Status: Proposed",
        "# T\r```\rStatus: accepted\r```\r##Status\r\rProposed\r",
        "T\n=\n\nStatus\n------\n\nProposed",
        "# T\n```yaml\nstatus: accepted\n```\n<!--\nStatus: accepted\n-->\n## 1. Status\nProposed",
    ] {
        assert_eq!(one(text).status, Status::Proposed, "{text}");
    }
    assert_eq!(
        one("# T\n## Options\n### Status\nRejected\n## Decision\nStatus: rejected").status,
        Status::Active
    );
}

#[test]
fn the_first_word_decides_the_status() {
    for (value, status) in [
        ("Accepted. The nightly job is superseded by ADR-031", Status::Active),
        ("Partly superseded", Status::Active),
        ("✅ APPROVED", Status::Active),
        ("Implemented in #12", Status::Active),
        ("In review", Status::Proposed),
        ("Replaced", Status::Superseded),
        ("❌ Rejected", Status::Rejected),
        ("Reverted (2026-01-31)", Status::Retired),
        ("**Superceded** (was: Accepted)", Status::Superseded),
        ("~~Accepted~~ Deprecated", Status::Retired),
    ] {
        assert_eq!(one(&format!("# T\n## Status\n{value}")).status, status, "{value}");
    }
}

#[test]
fn an_unknown_status_or_a_placeholder_binds_nothing_and_is_named() {
    for value in ["Mooted", "{proposed | rejected | accepted}", "{{ STATUS }}"] {
        let records = pair(&format!("Status: {value}"), "");
        assert_eq!(records.decisions[0].status, Status::Note);
        assert!(records.problems[0].to_string().starts_with("adr/0004-old.md:3: the status"));
    }
}

#[test]
fn dates_are_read_as_people_write_them() {
    for date in [
        "2025-02-04",
        "04/02/2025",
        "'2025-02-04' (Estimated)",
        "4 Feb 2025, updated 2026-01-01",
        "February 4th, 2025",
        "2025-02-04T01:00:00+01:00",
    ] {
        assert_eq!(
            one(&format!("# T\nDate: {date}")).at.unwrap().to_string(),
            "2025-02-04T00:00:00Z",
            "{date}"
        );
    }
}

#[test]
fn either_side_states_a_supersession() {
    let old_sides = [
        "## Status\n⌛ Superceded by [9. New](./0009-new.md)",
        "## Status\nSuperseded [0009](0009-new.md)",
        "## Status\nAccepted\n\nSuperseded by ADR-009, 2026-01-31",
        "**Status:** **Superseded (by ADR 9)**",
        "- Status: superseded by #9 (the layout only)",
        "Status: Superseded by [Renamed](0009-earlier-name.md)",
        "Status: accepted\n## Links\n- Superseded by [New](0009-new.md)",
        "Superseded by:\n\n- `0009-new.md`",
        "Superseded by\n[New](0009-new.md).",
        "| Superseded by | ADR-9 |",
        "## Status\nImplemented. Superseded by [ADR-9](0009-new.md).",
        "Status: ~~Accepted~~ Superseded by ADR-9",
        "Status: Replaced by ADR-9",
        "Status: Superseded by [New](0009-new.html)",
    ];
    let new_sides = [
        "## Status\nAccepted\n\nSupersedes [4. Old](0004-old.md)",
        "**Supersedes:** ADR-004 (Use read-only replicas)",
        "Status: Accepted 2026-01-31 (supersedes ADR-4)",
        "Supersedes: ADR-004. See also ADR-009.",
        "## Supersedes\n\n- [Old](0004-old.md)",
    ];
    for (old, new) in
        old_sides.map(|old| (old, "")).into_iter().chain(new_sides.map(|new| ("", new)))
    {
        let records = pair(old, new);
        assert_eq!(replaced(&records.decisions[1]), ["0004"], "{old}{new}");
        assert_eq!(records.problems, []);
    }
}

#[test]
fn a_narrow_claim_names_the_successor_of_a_record_that_has_ended() {
    let records = pair("Status: superseded", "Supersedes: ADR-4 for test naming");
    assert_eq!(replaced(&records.decisions[1]), ["0004"]);
}

#[test]
fn front_matter_states_many_to_one() {
    let records = read_paths(&[
        ("adr/ADR-001-a.md", "---\nstatus: superseded\nsuperseded_by: [ADR-005]\n---"),
        ("adr/ADR-002-b.md", "---\nstatus: superseded\nsupersededBy: \"0005\"\n---"),
        ("adr/ADR-003-c.md", "# C"),
        ("adr/ADR-abcdefabcdef.md", "# D"),
        ("adr/ADR-005-e.md", "---\nsupersedes:\n  - 3\n  - ADR-abcdefabcdef\n---"),
    ]);
    assert_eq!(
        replaced(&records.decisions[4]),
        ["ADR-001", "ADR-002", "ADR-003", "ADR-abcdefabcdef"]
    );
}

#[test]
fn amendments_partial_notes_and_prose_supersede_nothing() {
    for (old, new) in [
        (
            "## Status\nAmended by [New](0009-new.md)",
            "## Status\nAccepted\n\nAmends [Old](0004-old.md)",
        ),
        ("## Status\nPartially superseded by ADR-9", "Supersedes: ADR-4"),
        ("Superseded for test naming by\n[New](0009-new.md)", ""),
        ("Status: Accepted. Parts of it were superseded by ADR-9", ""),
        ("Status: Accepted (partly superseded by ADR-9)", ""),
        ("Status: ~~Superseded by ADR-9~~ Accepted", ""),
        ("", "Supersedes: ADR-004 (partially, the cache)"),
        ("", "Supersedes: ADR-004 (the cache only)"),
        ("", "Supersedes ADR-004's layout choice"),
        ("", "## Status\nAccepted. Supersedes ADR-4\nfor test naming."),
        ("", "In part supersedes ADR-004"),
        ("", "This record in part\nsupersedes ADR-004"),
        ("", "## Supersedes\n- [Old](0004-old.md)\n  for test naming."),
        ("", "Supersedes: None (extends ADR-004)"),
        ("", "- Supersedes:\n- [Old](0004-old.md)"),
        ("", "Supersedes: Strengthens ADR-004"),
        ("", "Supersedes: 4 older scripts"),
        ("", "## Context\nSupersedes ADR-004"),
        ("", "```\nSupersedes: ADR-004\n```"),
    ] {
        let records = pair(old, new);
        assert_eq!(records.decisions[0].status, Status::Active, "{old}{new}");
        assert_eq!(records.decisions[1].supersedes, [], "{old}{new}");
        assert_eq!(records.problems, [], "{old}{new}");
    }
    assert_eq!(one("# Supersedes ADR-004").supersedes, []);
    assert_eq!(one("# T\nAmends ADR-004").details["remarks"], "Amends ADR-004");
}

#[test]
fn a_link_elsewhere_is_not_matched_by_its_number() {
    for target in ["../rfcs/0004-other.md", "https://example.com/adr/0004-other.md"] {
        let records = pair("", &format!("Supersedes [ADR-4]({target})"));
        assert_eq!(records.decisions[1].supersedes, []);
        assert_eq!(records.problems[0].kind, ProblemKind::Dangling);
    }
}

#[test]
fn a_link_follows_a_record_that_was_renumbered() {
    let records = read_paths(&[
        ("adr/0001-poll.md", "Status: Superseded by [2. Push](0002-push.md)"),
        ("adr/0002-logging.md", "# Logging"),
        ("adr/0003-push.md", "# Push"),
    ]);
    let links: Vec<_> = records.decisions.iter().map(replaced).collect();
    assert_eq!(links, [vec![], vec![], vec!["0001"]]);
}

#[test]
fn a_decision_outranks_other_names_for_it() {
    let decision = one("# T\n## Why\nSlow\n## Proposal\nPoll\n## Decision\nPush");
    assert_eq!((decision.why.unwrap().as_str(), &*decision.details["decision"]), ("Slow", "Push"));
}

#[test]
fn an_unknown_successor_still_ends_a_record() {
    let records = pair("Status: Accepted\nSuperseded by: ADR-77", "");
    assert_eq!(records.decisions[0].status, Status::Superseded);
    let problems: Vec<String> = records.problems.iter().map(ToString::to_string).collect();
    assert_eq!(
        problems,
        ["adr/0004-old.md:4: 0004 is superseded by ADR-77, which is no record here"]
    );
}

#[test]
fn ids_that_collide_are_told_apart_and_resolve_nearby() {
    let records = read_paths(&[
        ("adr/0001-a.md", "# A"),
        ("adr/0003-x.md", "# X"),
        ("adr/0003-y.md", "# Y"),
        ("adr/0004-z.md", "# Z\nSupersedes: ADR-3"),
        ("adr/ui/0001-b.md", "# B"),
        ("adr/ui/0002-c.md", "# C\nSupersedes: ADR-1"),
    ]);
    assert_eq!(ids(&records), ["0001", "0003-x", "0003-y", "0004", "ui/0001", "0002"]);
    assert_eq!(replaced(&records.decisions[5]), ["ui/0001"]);
    assert_eq!(records.decisions[3].supersedes, []);
    let kinds: Vec<_> = records.problems.iter().map(|problem| problem.kind).collect();
    assert_eq!(kinds, [ProblemKind::Duplicate, ProblemKind::Dangling]);
}

#[test]
fn only_path_scopes_govern() {
    let scope =
        |front: &str| one(&format!("---\n{front}\n---\n# T\nTouches src/")).scope.to_string();
    let affects = "scope: component\naffects:\n- {type: path, pattern: 'a/**'}\n\
        - {type: path, pattern: a/gen/**, negate: true}\n- {type: package, pattern: b}\n\
        - {type: path, pattern: c, repo: other}\n- {type: path, pattern: /}";
    assert_eq!(scope(affects), "a/**, !a/gen/**");
    assert_eq!(scope("files: ['src/**/*.{ts,js}']"), "src/**/*.{ts,js}");
    assert_eq!(scope("scope: storage.embeddings"), "");
}

#[test]
fn ank_states_a_constraint_and_its_star_crosses_folders() {
    let text = "---\ntitle: Errors\nconstraint: Never panic\nscope: [src/*.rs]\n---\n";
    let decision = read_paths(&[(".ank/adr/ADR-0123456789ab.md", text)]).decisions.remove(0);
    assert_eq!(decision.text, "Never panic");
    let covered = ["src/a.rs", "src/deep/a.rs", "src/a.md"]
        .map(|path| decision.scope.covers(&RepoPath::new(path)));
    assert_eq!(covered, [true, true, false]);
}

#[test]
fn broken_front_matter_is_named_and_costs_no_other_key() {
    let records = read_paths(&[(
        "adr/0001-a.md",
        "---\nstatus: proposed\ntitle: Queue: yes\nfiles:\n- src/\n---\n",
    )]);
    let decision = &records.decisions[0];
    assert_eq!((decision.status, decision.text.as_str()), (Status::Proposed, "Queue: yes"));
    assert_eq!(decision.scope.to_string(), "src/");
    assert!(records.problems[0].to_string().starts_with("adr/0001-a.md:3: the front matter"));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::with_cases(1000) })]

    #[test]
    fn no_text_breaks_a_reader_or_costs_another_record(pieces in prop::collection::vec(prop::sample::select(vec![
        "\n", "\n", "\r", "\r\n", " ", "---\n", "```", "<!--", "-->", "# ", "## ", "===", "**", "- ", "> ", "|", "·", ":", "[", "]",
        "(", ")", "é", "İ", "–", "ADR", "DEC-", "4", "Status", "Scope", "Supersedes", "Superseded by", "id: ", "`", "\\", "<div>", "\t",
    ]), 0..40)) {
        let text = pieces.concat();
        let records = read_paths(&[("adr/0001-a.md", &text), ("other/x-77-b.md", "# Sound")]);
        prop_assert_eq!(records.decisions.last().unwrap().text.as_str(), "Sound");
        let bytes = format!("### [DEC-77] Sound\n### [DEC-1] Odd\n{text}").into_bytes();
        let records = crate::memory::Memory.parse(&[SourceFile { path: RepoPath::default(), bytes }]);
        prop_assert_eq!(records.decisions[0].text.as_str(), "Sound");
    }
}

#[test]
fn a_merge_conflict_is_named() {
    let records = pair("## Status\n<<<<<<< HEAD\nProposed\n=======\nRejected\n>>>>>>> side\n", "");
    assert_eq!(records.decisions[0].status, Status::Proposed);
    let named = "adr/0004-old.md:4: a merge conflict starts here";
    assert!(records.problems.iter().any(|problem| problem.to_string() == named));
}

#[test]
fn options_not_taken_are_kept_only_if_the_chosen_one_is_plain() {
    let choosing = |chosen: &str| {
        let options = "## Considered Options\n* Poll\n* Push\n  * over HTTP\n* Cron";
        one(&format!("# T\n{options}\n## Decision Outcome\nChosen option: \"{chosen}\", because"))
    };
    assert_eq!(choosing("Push").details["alternatives"], "Poll | Cron");
    assert!(!choosing("Option 2").details.contains_key("alternatives"));
}
