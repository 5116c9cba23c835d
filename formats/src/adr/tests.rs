use forewarn_core::{Decision, ProblemKind, Status};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn read_paths(files: &[(&str, &str)]) -> Records {
    read_with(files, &ParseOptions::default())
}

fn read_with(files: &[(&str, &str)], options: &ParseOptions) -> Records {
    let file = |(path, text): &(&str, &str)| SourceFile {
        path: RepoPath::new(*path),
        bytes: text.as_bytes().to_vec(),
    };
    Adr.parse_with(&files.iter().map(file).collect::<Vec<_>>(), options)
}

fn one(text: &str) -> Decision {
    let mut records = read_paths(&[("adr/0007-some-slug.md", text)]);
    assert_eq!(records.problems, [], "{text}");
    records.decisions.remove(0)
}

/// Two of many records, so that neither needs a status.
fn pair(old: &str, new: &str) -> Records {
    read_with(
        &[
            ("adr/0004-old.md", &format!("# Old\n\n{old}")),
            ("adr/0009-new.md", &format!("# New\n\n{new}")),
        ],
        &ParseOptions { is_subset: true, ..ParseOptions::default() },
    )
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
        "adr-template-2.md",
        "README.md",
        "index.md",
        "template.md",
        "adr-template.md",
        "ADR-INDEX.md",
        "0000-template.md",
        "0000-adr-template.md",
        "ARCH-007-x.rules.ts",
        "0001-x.png",
        "0000-adr-template-de.md",
        "PLANTILLA.md",
        "how-to-write-adrs.md",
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
            "ODH-ADR-Operator-0009",
            "2fa"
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
        "4.Feb.2025",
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
fn a_date_that_may_be_either_of_two_days_dates_and_orders_nothing() {
    let decision = one("# T\nDate: 02/03/2025");
    assert_eq!((decision.at, &*decision.details["date"]), (None, "02/03/2025"));
    for history in [
        "## Status\n- 01/12/2025 Proposed\n- 02/03/2025 Rejected",
        "| Status | Date |\n|---|---|\n| Rejected | 02/03/2025 |\n| Accepted | 01/12/2025 |",
    ] {
        assert_eq!(one(&format!("# T\n{history}")).status, Status::Rejected, "{history}");
    }
}

#[test]
fn a_later_end_in_the_same_line_is_the_status() {
    for (value, status) in [
        ("Accepted (2023-01-01), Deprecated (2024-02-02)", Status::Retired),
        ("ACCEPTED - DEPRECATED", Status::Retired),
        ("Accepted and then reverted in March.", Status::Retired),
        ("Implemented, now obsolete", Status::Retired),
        ("Proposed, later rejected", Status::Rejected),
        ("Current status: rejected", Status::Rejected),
        ("Final comment period", Status::Proposed),
        ("Accepted (replaced polling)", Status::Active),
        ("Accepted. Superseded by: none", Status::Active),
        ("Accepted; deprecated calls stay", Status::Active),
        ("Accepted / Implemented", Status::Active),
    ] {
        assert_eq!(one(&format!("# T\n## Status\n{value}")).status, status, "{value}");
    }
    assert_eq!(pair("Status: Accepted | Superseded", "").decisions[0].status, Status::Note);
}

#[test]
fn a_lone_record_with_a_field_that_may_be_its_status_binds_nothing_until_the_word_is_known() {
    let statuses = [("rad etilgan".to_owned(), Status::Rejected)].into();
    let own = ParseOptions { statuses, ..ParseOptions::default() };
    for (text, line) in [
        ("# Navbat\n\n**Holat:** Rad etilgan\n\n## Qaror\n\nNavbatni ishlatamiz, chunki u tez.", 3),
        ("# Navbat\n\n## Holat\n\nRad etilgan\n\n## Qaror\n\nNavbat.", 5),
        ("---\nholat: rad etilgan\n---\n# Navbat", 2),
        ("# Queues\n\n| Owner | Dana |\n| Standing | Rad etilgan |\n\n## Decision\n\nQueue.", 4),
    ] {
        let files = [("adr/0001-a.md", text)];
        let records = read_paths(&files);
        assert_eq!(records.decisions[0].status, Status::Note, "{text}");
        let problem = records.problems[0].to_string();
        assert!(problem.starts_with(&format!("adr/0001-a.md:{line}: no status")), "{problem}");
        assert_eq!(read_with(&files, &own).decisions[0].status, Status::Rejected, "{text}");
    }
    for text in ["# T\nOwner: Dana\nTags: api", "---\nnav: Top\n---\n# T\n## Decision\nQueue."] {
        assert_eq!(one(text).status, Status::Active, "{text}");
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
        ("Status: Accepted, later superseded by ADR-9 for caching", ""),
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
        ("", "Supersedes: ADR-4 decision #3"),
        ("", "Supersedes: [#4](https://example.com/a/b/pull/4)"),
        ("", "Status: Accepted, and depends on ADR-8 (which is new; supersedes ADR-4)"),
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
    assert_eq!(
        (decision.why.unwrap().as_str(), &*decision.details["decision"]),
        ("Slow.", "Push.")
    );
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

#[test]
fn a_status_is_read_in_other_languages() {
    for (text, status) in [
        ("- **Estado:** Aceptado", Status::Active),
        ("## Statut\n\nRejeté", Status::Rejected),
        ("* Statut : de\u{301}pre\u{301}cie\u{301}e", Status::Retired),
        ("## Status\nVORGESCHLAGEN", Status::Proposed),
        ("Status: Substituída", Status::Superseded),
        ("**Статус:** Отклонено", Status::Rejected),
        ("## ステータス\n承認済み", Status::Active),
        ("ステータス：承認待ち", Status::Proposed),
        ("状态：已废弃", Status::Retired),
        ("## 상태 (Status)\n채택", Status::Active),
        ("- 상태: 승인 대기", Status::Proposed),
    ] {
        assert_eq!(one(&format!("# T\n\n{text}")).status, status, "{text}");
    }
}

#[test]
fn a_status_is_read_in_other_layouts() {
    for text in [
        "| Status | Date | Author |\n|---|---|---|\n| Rejected | 2026-01-02 | Dana |",
        "| Date | Status |\n|---|---|\n| 2026-01-02 | Rejected |",
        "| Status | Date |\n|---|---|\n| Proposed | 2026-01-02 |\n| Rejected | 2026-02-01 |",
        "Date | Status\n--|--\n2026-01-02 | Rejected",
        "| Status | Rejected |\n|---|---|\n| Ticket | 7 |",
        "![Status](https://badges.example/badge/status-rejected-red)",
        "## Status\n- [ ] Accepted\n- [x] Rejected",
        "## Status\nProposed | Accepted | **Rejected**",
        "## Status\n- Proposed\n- Accepted\n- **Rejected**",
        "## Status\n- 2026-03-01 Rejected\n- 2026-01-01 Proposed",
        "## Status\nProposed → Rejected",
        "## Status\n:no_entry: <b>Rejected</b>",
        "## Status\nDate: 2026-01-02\n\nThis ADR was rejected.",
        "## Status\n### Rejected",
        "Status\n\nRejected",
        "State: rejected",
        "Status - Rejected",
        "<p>Status: Rejected</p>",
        "**Date:** 2026-01-02 **Status:** Rejected",
        "## Status\nAccepted\n\nRejected on 2026-01-02",
        "Verdict: Rejected",
        "> **Note:** this proposal has been rejected.",
        "## Context\nText.\n\n---\n**Status:** Rejected",
        "## Context\nText.\n## Status\nNot accepted",
    ] {
        assert_eq!(one(&format!("# T\n\n{text}")).status, Status::Rejected, "{text}");
    }
    assert_eq!(one("+++\nstatus = \"rejected\"\n+++\n# T").status, Status::Rejected);
    assert_eq!(one("# T\n**Superseded:** The proxy was shut down.").status, Status::Superseded);
    assert_eq!(one("# T (deprecated)\nStatus: accepted").status, Status::Retired);
    for text in [
        "## State\nWe keep it in one store.",
        "**Rejected:** polling, which is slow",
        "Deprecated: no",
        "Superseded by:",
        "Superseded: none, as this is the first record",
        "Deprecated APIs are removed after a year.",
        "Review: pending",
        "## Rejected\nPolling",
        "## Context\nText.\n## Deprecated\nThe old call.",
        "## Deprecations\nThe old call.",
    ] {
        assert_eq!(one(&format!("# T\n\n{text}")).status, Status::Active, "{text}");
    }
}

#[test]
fn a_supersession_is_read_in_other_words() {
    let old_sides = [
        "Status: Superseded. See [the newer record](0009-new.md)",
        "Status: Deprecated in favour of ADR-9",
        "Status: Accepted, later superseded by ADR-9",
        "## Status\nDeprecated (2026-01-31), replaced by ADR-9",
        "> This record is superseded by [record 9](./0009-new.md).",
        "> [!WARNING]\n> **Superseded.** See ADR-9.",
        "- Estado: reemplazado por `0009`",
        "Statut : remplacé par l'[ADR 9](0009-new.md)",
        "Status: Durch ADR-9 ersetzt",
        "> 상태: 대체됨 — ADR 0009에서 통합한다.",
        "状态：已被 ADR-9 取代",
        "ステータス: ADR-9により置き換え",
        "| Status | Superseded by |\n|---|---|\n| Accepted | ADR-9 |",
    ];
    let new_sides = [
        "## Status\nAccepted. Replaces [4. Old](0004-old.md)",
        "Status: Accepted in May; supersedes ADR-4",
        "This ADR supersedes ADR-4.",
        "- Supersedes: https://example.com/blob/main/adr/0004-old.md",
        "Status: Akzeptiert\nErsetzt: ADR-4",
        "- Substitui: [Old](0004-old.md)",
    ];
    let pairs = old_sides.map(|old| (old, "")).into_iter().chain(new_sides.map(|new| ("", new)));
    for (old, new) in pairs {
        assert_eq!(replaced(&pair(old, new).decisions[1]), ["0004"], "{old}{new}");
    }
}

#[test]
fn a_mention_names_the_successor_only_of_a_record_that_says_it_has_one() {
    let mention = "## Context\nPolling is slow, so this supersedes ADR-4.";
    assert_eq!(replaced(&pair("Status: Superseded", mention).decisions[1]), ["0004"]);
    assert_eq!(pair("Status: Accepted", mention).decisions[1].supersedes, []);
    assert_eq!(pair("Status: Deprecated. See ADR-9", "").decisions[1].supersedes, []);
    assert_eq!(pair("", "Status: Superseded (it amended ADR-4)").decisions[0].supersedes, []);
}

#[test]
fn restructured_text_and_asciidoc_are_read_with_their_own_line_numbers() {
    let records = read_paths(&[
        (
            "adr/0001-a.rst",
            ".. _a:\n\n=====\nPoll\n=====\n\n.. code-block:: yaml\n\n   status: accepted\n\n\
             Status\n------\n\nSuperseded by :doc:`Push <0002-b>`\n",
        ),
        (
            "adr/0002-b.rst",
            "Push\n####\n\n:Status: Accepted\n\nDecision\n********\n\nUse ``push()`` as `the \
             guide <https://example.com>`_ says. More.\n",
        ),
        ("adr/0003-c.rst", "Batch\n=====\n\n.. list-table::\n\n   * - Status\n     - Rejected\n"),
        ("adr/0004-d.adoc", "= 4. Cron\n:status: superseded by xref:0005-e.adoc[Queue]\n"),
        ("adr/0005-e.adoc", "= Queue\n\n----\nStatus: rejected\n----\n\n== Status\n\nAccepted\n"),
        ("adr/0006-f.adoc", "=== 6. Mail\n\nStatus::\nProposed\n\nDecision::\nSend mail.\n"),
    ]);
    assert_eq!(records.problems, []);
    let read = records.decisions.iter().map(|one| (&*one.text, one.status, replaced(one)));
    let expected = [
        ("Poll", Status::Superseded, vec![]),
        ("Push", Status::Active, vec!["0001"]),
        ("Batch", Status::Rejected, vec![]),
        ("Cron", Status::Superseded, vec![]),
        ("Queue", Status::Active, vec!["0004"]),
        ("Mail", Status::Proposed, vec![]),
    ];
    assert_eq!(read.collect::<Vec<_>>(), expected);
    assert_eq!(records.decisions[0].location.as_ref().unwrap().line, Some(4));
    assert_eq!(records.decisions[1].details["decision"], "Use push() as the guide says.");
    assert_eq!(records.decisions[5].details["decision"], "Send mail.");
}

#[test]
fn a_record_without_a_status_binds_only_where_that_is_the_habit() {
    let last = |neighbours: &[&str]| {
        let names = ["adr/0001-a.md", "adr/0002-b.md", "adr/0003-c.md"];
        let mut files: Vec<_> = names.into_iter().zip(neighbours.iter().copied()).collect();
        files.push(("adr/0009-z.md", "# Z"));
        let records = read_paths(&files);
        let is_named = records.problems.iter().any(|one| one.to_string().starts_with("adr/0009"));
        (records.decisions.last().unwrap().status, is_named)
    };
    assert_eq!(last(&["Status: Accepted"]), (Status::Note, true));
    assert_eq!(last(&["Status: Accepted", "Status: Mooted", "# C"]), (Status::Note, true));
    assert_eq!(last(&["Status: On hold", "# B", "# C"]), (Status::Active, false));
    assert_eq!(last(&["Status: Superseded by ADR-9"]), (Status::Active, false));
}

#[test]
fn a_folder_may_give_the_status() {
    let records = read_paths(&[
        ("adr/accepted/0001-a.md", "# A"),
        ("adr/drafts/0002-b.md", "# B"),
        ("adr/rejected/0003-c.md", "# C\nStatus: Accepted"),
    ]);
    let statuses: Vec<_> = records.decisions.iter().map(|one| one.status).collect();
    assert_eq!(statuses, [Status::Active, Status::Proposed, Status::Rejected]);
}

#[test]
fn shelves_that_count_from_the_start_keep_their_ids_and_links_apart() {
    let records = read_paths(&[
        ("api/docs/adr/0001-a.md", "# A"),
        ("api/docs/adr/0002-b.md", "# B\nSupersedes: ADR-1"),
        ("api/docs/adr/0003-c.md", "# C"),
        ("docs/adr/0001-d.md", "# D"),
        ("rfcs/0001-e.md", "# E"),
        ("web/adr/0001-f.md", "# F\nSupersedes: ADR-3"),
    ]);
    assert_eq!(
        ids(&records),
        ["api/0001", "api/0002", "api/0003", "0001", "rfcs/0001", "web/0001"]
    );
    assert_eq!(replaced(&records.decisions[1]), ["api/0001"]);
    assert_eq!(records.decisions[5].supersedes, []);
}

#[test]
fn records_with_a_folder_or_without_a_number_link_to_each_other() {
    let records = read_paths(&[
        ("adr/2026-01-02-poll/README.md", "# Poll\nSuperseded by [it](../2026-02-03-push/)"),
        ("adr/2026-02-03-push/README.md", "# Push"),
        ("adr/use-cookies.md", "---\nsupersedes: use-jwt\n---\n# Cookies"),
        ("adr/use-jwt.md", "# JWT"),
    ]);
    let links: Vec<_> = records.decisions.iter().map(replaced).collect();
    assert_eq!(links, [vec![], vec!["2026-01-02-poll"], vec!["use-jwt"], vec![]]);
}

#[test]
fn the_decision_is_one_plain_sentence() {
    for (section, sentence) in [
        (
            "Use **[queues](q.md)**, e.g. `a. b`\nor v1.2. Then more.",
            "Use queues, e.g. a. b or v1.2.",
        ),
        ("Use four codes:\n\n| a | b |\n|---|---|\n| 1 | 2 |", "Use four codes."),
        ("We will:\n\n1. push jobs.\n2. stop polling", "We will: push jobs; stop polling."),
        ("### Queues\n\n```\ncode\n```\n\n- Return `Result<T>`", "Return Result<T>."),
        ("Each `scan(...)` is `a.` wrapped. More.", "Each scan(...) is a. wrapped."),
        ("キューを使う。理由は後述。", "キューを使う。"),
    ] {
        assert_eq!(one(&format!("# T\n## Decision\n{section}")).details["decision"], sentence);
    }
    let endless = one(&format!("# T\n## Decision\n{}", "word ".repeat(200)));
    assert!(!endless.details.contains_key("decision"));
}

#[test]
fn an_rfc_is_not_named_after_its_first_section() {
    assert_eq!(
        one("---\nfeature: jwt-sessions\n---\n# Summary\nJWT.\n# Motivation").text,
        "jwt sessions"
    );
    assert_eq!(one("# Summary\nJWT.\n# Motivation").text, "some slug");
    assert_eq!(one("# Architecture Decision Record: Use `jwt`").text, "Use jwt");
}

#[test]
fn records_are_told_from_ordinary_pages_wherever_they_lie() {
    const RECORD: &str = "# Use JWT\n## Status\nAccepted\n";
    const PAGE: &str = "# Getting started\n## Install\nRun it.\n";
    const RFC: &str = "# Summary\nJWT.\n# Motivation\nSpeed.\n";
    let is_record = |path: &str, text: &str| {
        Adr.is_landmark(&RepoPath::new(path), &|| Some(text.as_bytes().to_vec()))
    };
    for (path, text) in [
        ("packages/api/docs/adr/0001-a.md", PAGE),
        ("docs/08-Decision_Records/api/API-001-a.md", RECORD),
        ("docs/decisões/use-jwt.md", RECORD),
        ("0001-a.md", RECORD),
        ("security/0001-a.rst", "A\n===\n\n:Status: Accepted\n"),
        ("notes/adr-001-a.md", RECORD),
        ("text/0001-a.md", RFC),
        ("architecture/use-jwt.md", &format!("{RECORD}## Context\nSlow.\n## Decision\nJWT.")),
        ("teps/0001-a/README.md", "---\nstatus: implemented\n---\n"),
    ] {
        assert!(is_record(path, text), "{path}");
    }
    for (path, text) in [
        ("tests/fixtures/docs/adr/0001-a.md", RECORD),
        ("packages/core/integration-tests/docs/adr/0001-a.md", RECORD),
        ("yc-demo/docs/adr/0001-a.md", RECORD),
        ("examples/adr-001-a.md", RECORD),
        ("third_party/lib/rfcs/0001-a.md", RECORD),
        ("node_modules/lib/docs/adr/0001-a.md", RECORD),
        ("docs/adr/notes.md", PAGE),
        ("docs/adr/verification-report.md", "# Report\nStatus: Complete\n"),
        ("game/decisions/01-intro.md", PAGE),
        ("docs/guide/001-start.md", PAGE),
        ("docs/0001-rollout.md", "# Rollout\nStatus: Done\n"),
        ("docs/plans/0001-a.md", RECORD),
        ("backlog/task-12-a.md", RECORD),
        ("blog/2026-01-02-a.md", RECORD),
        ("docs/design.md", RECORD),
        ("docs/design/login.md", RECORD),
        ("proposals/0001-a.md", RFC),
        ("content/text/0001-a.md", RFC),
        ("talks/proposals/01-a.md", RECORD),
        ("security/advisories/001-a.md", RECORD),
        ("puzzles/0001-two-sum.md", "# Two sum\nStatus: Accepted\nRuntime: 4 ms\n"),
    ] {
        assert!(!is_record(path, text), "{path}");
    }
}

#[test]
fn mnemes_literal_rules_are_read_where_they_bind() {
    let text = "# T\n## Decision\n- FORBID_LITERAL: prose\n## Constraints\n\
        - FORBID_LITERAL: pip install old\n- FORBID_PATH: src/**\n\
        - FORBID_LITERAL:\n    value: old()\n    include_paths:\n      - docs/**\n    \
        exclude_paths: [docs/past/**]\n```\n- FORBID_LITERAL: sample\n```\n";
    let patterns: Vec<_> = one(text).patterns.iter().map(ToString::to_string).collect();
    assert_eq!(patterns, ["`pip install old`", "`old()` in docs/**, !docs/past/**"]);
    let records = pair("## Constraints\n- FORBID_LITERAL:\n    valeu: x", "");
    assert!(records.problems[0].to_string().starts_with("adr/0004-old.md:4: this rule cannot"));
}

#[test]
fn a_name_repeated_below_itself_is_read_to_the_end() {
    let records = pair(&format!("{}Rejected", "Status\n".repeat(100)), "");
    assert_eq!(records.decisions[0].status, Status::Rejected);
}
