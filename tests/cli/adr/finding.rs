//! Records wherever they are kept, and statuses in a team's own words.

use super::{POLL, claude_writes, listed};
use crate::support::{TestRepo, assert_says, each};

const ACCEPTED: &str = "# Title\n\n## Status\n\nAccepted\n";

#[test]
fn committed_records_are_found_anywhere_and_bring_in_their_neighbours() {
    let repo = TestRepo::new();
    for path in [
        "0001-root.md",
        "api/docs/adr/0002-package.md",
        "api/docs/adr/0002-package.ja.md",
        "api/docs/adr/examples/0090-sample.md",
        "docs/dev/decision-records/2026-01-02-each/README.md",
        "docs/dev/decision-records/2026-01-02-each/details.md",
        "docs/adr/unnumbered.md",
        "rfcs/0003-proposal.md",
        "vendor/lib/docs/adr/0091-theirs.md",
    ] {
        repo.write(path, ACCEPTED);
    }
    repo.write("0092-notes.md", "# Notes\n");
    repo.write("docs/adr/onboarding.md", "# Onboarding\n");
    repo.commit_all("Records");
    assert_eq!(listed(&repo, "id"), ["0001", "0002", "0003", "2026-01-02-each", "unnumbered"]);

    repo.write("0004-new.md", ACCEPTED);
    repo.write("api/docs/adr/0005-new.md", ACCEPTED);
    repo.git(["rm", "-rq", "rfcs", "docs"]);
    assert_eq!(listed(&repo.worktree("side"), "id").len(), 7);
    repo.write("web/decisions/0006-later.md", ACCEPTED);
    repo.commit_all("Later");
    assert_eq!(listed(&repo, "id"), ["0001", "0002", "0004", "0005", "0006"]);
}

#[test]
fn a_warm_hook_hears_of_records_that_a_commit_brings_in_a_new_place() {
    let repo = TestRepo::new();
    repo.write(".trailstone/forewarn.yml", "sources: [adr]\n");
    repo.commit("docs/adr/0001-a.md", ACCEPTED);
    assert!(claude_writes(&repo, "PreToolUse", "web/a.ts").is_null());
    repo.commit("web/adr/0002-b.md", "---\nfiles: [web/]\n---\n# Serve pages\n");
    assert_says(&claude_writes(&repo, "PreToolUse", "web/a.ts").to_string(), &["Serve pages"]);
}

#[test]
fn a_setting_gives_meaning_to_a_teams_own_words_in_the_past_too() {
    let repo = TestRepo::new();
    let settings = "sources: [adr]\nscopes: {adr: {'0003': [worker/]}}\n";
    repo.write(".trailstone/forewarn.yml", settings);
    repo.write("docs/adr/0003-poll.md", POLL);
    repo.write("worker/a.py", "poll()\n");
    repo.write("worker/b.py", "poll(2)\n");
    repo.commit_all("Poll");
    repo.commit("docs/adr/0009-push.md", "# Push\n\nStatus: Blessed\nSupersedes: ADR-3\n");
    repo.commit("worker/a.py", "push()\n");
    assert_eq!(listed(&repo, "status"), ["active", "note"]);
    assert_says(&repo.forewarn(["lint"]).exits(1).stdout, &["0009-push.md:3", "adr_statuses"]);

    let settings = format!("{settings}adr_statuses: {{blessed: accepted}}\n");
    repo.commit(".trailstone/forewarn.yml", &settings);
    assert_eq!(listed(&repo, "status"), ["superseded", "active"]);
    assert_eq!(repo.flagged(), ["worker/b.py"]);
}

#[test]
fn a_proposal_whose_fields_lie_beside_its_page_is_one_record() {
    let repo = TestRepo::new();
    let kep = |folder: &str, fields: &str, summary: &str| {
        repo.write(&format!("keps/sig-node/{folder}/kep.yaml"), fields);
        let page = format!("# KEP\n\n## Summary\n\n{summary}\n");
        repo.write(&format!("keps/sig-node/{folder}/README.md"), page);
        repo.commit_all(folder);
    };
    repo.commit("worker/a.py", "poll()\n");
    repo.commit("worker/b.py", "poll(2)\n");
    kep("12-poll", "title: Poll\nstatus: implemented\n", "Workers poll.");
    repo.forewarn(["scope", "12", "worker/"]).exits(0);
    let replacing = "replaces:\n  - /keps/sig-node/12-poll\n";
    kep("34-push", &format!("title: Push\nstatus: implementable\n{replacing}"), "Push. Use Kafka.");
    kep("56-mail", "---\ntitle: Mail\nstatus: mooted\n", "Send mail.");
    repo.commit("worker/a.py", "push()\n");
    assert_eq!(listed(&repo, "text"), ["Poll", "Push", "Mail"]);
    assert_eq!(listed(&repo, "status"), ["superseded", "active", "note"]);
    assert_eq!(repo.flagged(), ["worker/b.py"]);
    assert_says(&repo.forewarn(["lint"]).stdout, &["56-mail/kep.yaml:3", "mooted"]);
    let found = repo.forewarn(["search", "kafka", "--json"]).exits(0).json();
    assert_eq!(found["decisions"][0]["details"]["decision"], "Push.");
}

#[test]
fn lint_names_a_date_that_may_be_either_of_two_days() {
    let repo = TestRepo::new();
    repo.commit("docs/adr/0003-poll.md", POLL);
    let said = repo.forewarn(["lint"]).exits(0).stdout;
    assert_says(&said, &["warning: docs/adr/0003-poll.md", "04/02/2025", "YYYY-MM-DD"]);
}

#[test]
fn a_scope_stays_with_its_record_when_others_take_its_number_or_it_is_renamed() {
    let repo = TestRepo::new();
    repo.write("worker/a.py", "poll()\n");
    repo.commit("api/docs/adr/0003-poll.md", POLL);
    repo.forewarn(["scope", "0003", "worker/"]).exits(0);
    let governing = || {
        let answer = repo.forewarn(["governing", "worker/a.py", "--json"]).exits(0).json();
        each(&answer["decisions"], "text")
    };
    for path in ["web/adr/0003-a.md", "docs/adr/0003-b.md", "api/docs/adr/0003-c.md"] {
        repo.commit(path, ACCEPTED);
        assert_eq!(governing(), ["Poll for jobs"], "{path}");
    }
    repo.git(["rm", "-q", "api/docs/adr/0003-c.md"]);
    let mut file = "api/docs/adr/0003-poll.md";
    for new in ["api/docs/adr/0003-jobs.md", "api/docs/adr/0004-poll.md", "docs/adr/0003-poll.md"] {
        repo.git(["mv", file, new]);
        repo.commit_all("Rename");
        assert_eq!(governing(), ["Poll for jobs"], "{new}");
        file = new;
    }
}
