use super::*;

fn read(text: &str) -> Records {
    records(&Document::parse(text))
}

fn summary(text: &str) -> Vec<String> {
    let line = |one: &Decision| {
        let replaced: Vec<&str> = one.supersedes.iter().map(crate::DecisionId::as_str).collect();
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
    assert_eq!(statuses, [Status::Active, Status::Note, Status::Active, Status::Active]);
    let lines = records.problems.iter().filter_map(|one| one.location.as_ref()?.line);
    assert_eq!(lines.collect::<BTreeSet<_>>(), BTreeSet::from([2, 4, 6, 7]));
}

#[test]
fn a_broken_heading_is_named_and_lends_its_scope_to_no_other_entry() {
    let text = "###[DEC-001] A\n\n\\### [DEC-002] B\n**Scope:** src/\n";
    assert_eq!(summary(text), ["DEC-001 active [] [] A"]);
    assert!(read(text).problems[0].to_string().contains(":3: this is no heading"));
}
