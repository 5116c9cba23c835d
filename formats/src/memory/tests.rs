use std::collections::BTreeSet;

use forewarn_core::Records;

use super::*;
use crate::markdown::Document;

fn read(text: &str) -> Records {
    records(&Document::parse(text))
}

fn summary(text: &str) -> Vec<String> {
    let line = |one: &Decision| {
        let replaced: Vec<&str> =
            one.supersedes.iter().map(forewarn_core::DecisionId::as_str).collect();
        format!("{} {} {replaced:?} [{}] {}", one.id, one.status, one.scope, one.text)
    };
    read(text).decisions.iter().map(line).collect()
}

#[test]
fn an_entry_reads_the_same_in_every_layout() {
    for text in [
        "### [DEC-007] Queue\n**Status:** PROPOSED\n**Scope:** a/, b/*.{c,h}\n**Decision:** One worker sends.\n---\nFooter",
        "## DEC-007: Queue\n- **Status**: 🟡 Proposed\n- **Scope**:\n  - `a/`\n  - `b/*.{c,h}` (headers too)\n- **Decision**: One worker\n  sends.",
        "#### **[dec-007] Queue**\r\nstatus: proposed  \r\nscope: a/,\r\nb/\\*.{c,h}\r\n\r\nSome prose.\r\ndecision:\r\nOne worker sends.",
        "## [DEC-007] Queue\n**Scope:** a/, b/*.{c,h}\n### Status\nProposed\n### Decision\nOne worker sends.\n## Other\nMore",
        "## [DEC-007] Queue\n### Scope\n- a/\n- b/*.{c,h}\n### Status\nProposed\n### Decision\nOne worker sends.",
    ] {
        assert_eq!(
            summary(text),
            ["DEC-007 proposed [] [a/, b/*.{c,h}] Queue: One worker sends."],
            "{text}"
        );
    }
}

#[test]
fn forms_comments_samples_and_pointers_are_no_entries() {
    let text = "## Quick Reference\n### [DEC-001] Pointer\n| [DEC-001] | Real |\n## Decisions\n\
        ### [DEC-XXX] Form\n<!--\n### [DEC-002] Old\n-->\n```\n### [DEC-003] Sample\n```\n\
        ### [DEC-001] Real\n## DEC-001 in hindsight\n";
    assert_eq!(summary(text), ["DEC-001 active [] [] Real"]);
    assert_eq!(read(text).problems, []);
    assert_eq!(read("# Decisions\n"), Records::default());
}

#[test]
fn links_are_read_from_either_side_and_never_from_prose() {
    let text = "### [DEC-001] A\n**Status:** SUPERSEDED by [DEC-005]\n\
        ### [DEC-002] B\n**Superseded by:** DEC-5\n### [DEC-003] C\n### [DEC-004] D\n\
        ### [DEC-005] E\n**Supersedes:** [DEC-003]\n**Context:** Some say that it\n\nSupersedes DEC-004";
    assert_eq!(summary(text)[4], r#"DEC-005 active ["DEC-001", "DEC-002", "DEC-003"] [] E"#);
}

#[test]
fn a_bad_entry_costs_only_itself_and_is_named_with_its_line() {
    let text = "### [DEC-001] A\n### [DEC-1] Again\n### [DEC-002] B\n**Status:** MAYBE\n\
        ### [DEC-003] C\n**Supersedes:** [DEC-009]\n```\n### [DEC-004] D\n";
    let records = read(text);
    let statuses: Vec<Status> = records.decisions.iter().map(|one| one.status).collect();
    assert_eq!(
        statuses,
        [Status::Active, Status::Active, Status::Note, Status::Active, Status::Active]
    );
    let lines = records.problems.iter().filter_map(|one| one.location.as_ref()?.line);
    assert_eq!(lines.collect::<BTreeSet<_>>(), BTreeSet::from([2, 4, 6, 7]));
}

#[test]
fn a_broken_heading_is_named_and_lends_its_scope_to_no_other_entry() {
    let text = "###[DEC-001] A\n\n\\### [DEC-002] B\n**Scope:** src/\n";
    assert_eq!(summary(text), ["DEC-001 active [] [] A"]);
    assert!(read(text).problems[0].to_string().contains(":3: this is no heading"));
}

#[test]
fn a_sentence_gives_no_scope_and_no_link() {
    let text = "### [DEC-001] A\n### [DEC-002] B\n**Reason:** Gone | Supersedes: DEC-001\n\
        **Context:** The form shows Name | Scope: src/";
    assert_eq!(summary(text)[1], "DEC-002 active [] [] B");
}

#[test]
fn entries_with_one_number_are_all_kept_and_a_link_means_the_one_that_links_back() {
    let text = "### [DEC-002] Web\n### [DEC-002] Mail\n**Status:** SUPERSEDED by [DEC-003]\n\
        ### [DEC-003] Queue\n**Supersedes:** [DEC-002]\n";
    assert_eq!(
        summary(text),
        [
            "DEC-002 active [] [] Web",
            "DEC-002+mail superseded [] [] Mail",
            r#"DEC-003 active ["DEC-002+mail"] [] Queue"#
        ]
    );
    let one_sided = read(&text.replace("SUPERSEDED by [DEC-003]", "ACTIVE"));
    assert_eq!(one_sided.decisions[2].supersedes, []);
    assert!(one_sided.problems[1].message.ends_with("which fits several entries"));
}

#[test]
fn two_reversals_under_the_same_numbers_are_paired_by_scope() {
    let side = |name: &str| {
        format!(
            "### [DEC-1] Old {name}\nStatus: superseded by DEC-2\nScope: {name}/\n\
             ### [DEC-2] New {name}\nSupersedes: DEC-1\nScope: {name}/\n"
        )
    };
    let summary = summary(&(side("a") + &side("b")));
    assert_eq!(summary[1], r#"DEC-2 active ["DEC-1"] [a/] New a"#);
    assert_eq!(summary[3], r#"DEC-2+new-b active ["DEC-1+old-b"] [b/] New b"#);
}

#[test]
fn the_marks_of_a_merge_conflict_are_no_part_of_a_rule() {
    let text = "<<<<<<< HEAD\n### [DEC-1] A\n**Decision:** One\n=======\n\
        ### [DEC-2] B\n**Decision:** Two\n>>>>>>> side\n";
    assert_eq!(summary(text), ["DEC-1 active [] [] A: One", "DEC-2 active [] [] B: Two"]);
}
