use serde_json::{Value, json};

use super::*;

const FORMATS: [&str; 5] = ["github", "sarif", "gitlab", "markdown", "comment"];

/// The last change of `LOGIN` wrote lines 2 and 4-5, which a formatter has since moved down by one.
fn with_lines_written() -> (TestRepo, String) {
    let (repo, old) = governed();
    repo.commit(LOGIN, "one\njwt\nthree\nsign\nsend\nfive\n");
    let new = reverse_and_commit(&repo, &old);
    repo.commit(LOGIN, "\n  one\n  jwt\n  three\n  sign\n  send\n  five\n");
    (repo, new)
}

fn formatted(repo: &TestRepo, format: &str) -> crate::support::Run {
    repo.forewarn(["stale", "--format", format]).exits(1)
}

/// The standard's schema, which the serde-sarif crate ships.
fn sarif_schema() -> Value {
    let mut cargo = forewarn_core::Environment::of_process().command(env!("CARGO"));
    cargo.args(["metadata", "--format-version=1", "--offline", "--filter-platform=host-tuple"]);
    let output = cargo.current_dir(env!("CARGO_MANIFEST_DIR")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let metadata: Value = serde_json::from_slice(&output.stdout).unwrap();
    let mut packages = metadata["packages"].as_array().unwrap().iter();
    let package = packages.find(|package| package["name"] == "serde-sarif").unwrap();
    let manifest = std::path::Path::new(package["manifest_path"].as_str().unwrap());
    let schema = std::fs::read_to_string(manifest.with_file_name("src/schema.json")).unwrap();
    // Its pattern for a language tag has a stray bracket, which a strict validator refuses.
    serde_json::from_str(&schema.replace("{2}]?$", "{2}$")).unwrap()
}

#[test]
fn github_points_at_the_written_lines_or_the_top_of_a_new_file() {
    let (repo, _) = with_lines_written();
    let output = formatted(&repo, "github").stdout;
    let lines: Vec<&str> = output.lines().collect();
    assert!(
        lines[0].starts_with("::error file=src/auth/login.ts,line=3,endLine=3,title="),
        "{output}"
    );
    assert!(
        lines[1].starts_with("::error file=src/auth/session.ts,line=1,endLine=1,title="),
        "{output}"
    );
    assert_says(lines[0], &[OLD_RULE, NEW_RULE, "forewarn reverse"]);

    run_suggested(&repo, &lines[0].replace("%0A", "\n"), "Still holds");
    assert_eq!(repo.flagged(), [SESSION]);
}

#[test]
fn sarif_fits_its_schema_and_holds_every_range() {
    let (repo, _) = with_lines_written();
    repo.git(["mv", SESSION, "src/auth/a b#é.ts"]);
    repo.commit_all("Move");
    let sarif = formatted(&repo, "sarif").json();
    let validator =
        jsonschema::options().should_validate_formats(true).build(&sarif_schema()).unwrap();
    validator.validate(&sarif).unwrap();
    assert!(!validator.is_valid(&json!({ "version": "2.1.0", "runs": [{}] })));

    let results = &sarif["runs"][0]["results"];
    let place = |result: usize, list: &str| &results[result][list][0]["physicalLocation"];
    assert_eq!(place(0, "locations")["artifactLocation"]["uri"], "src/auth/a%20b%23%C3%A9.ts");
    assert_eq!(place(1, "locations")["region"], json!({ "startLine": 3, "endLine": 3 }));
    assert_eq!(place(1, "relatedLocations")["region"], json!({ "startLine": 5, "endLine": 6 }));
    let hashes = |sarif: &Value| {
        [0, 1].map(|at| {
            sarif["runs"][0]["results"][at]["partialFingerprints"]["primaryLocationLineHash"]
                .clone()
        })
    };
    repo.commit(LOGIN, &format!("\n\n{}", repo.read(LOGIN)));
    assert_eq!(
        hashes(&formatted(&repo, "sarif").json()),
        hashes(&sarif),
        "an alert follows its flag"
    );
    assert_ne!(hashes(&sarif)[0], hashes(&sarif)[1]);
    validator
        .validate(&repo.forewarn(["stale", "README.md", "--format=sarif"]).exits(0).json())
        .unwrap();
}

#[test]
fn gitlab_fingerprints_differ_by_file_and_outlast_other_commits() {
    let (repo, _) = with_lines_written();
    let report = formatted(&repo, "gitlab").json();
    assert_eq!(report[0]["location"], json!({ "path": LOGIN, "lines": { "begin": 3, "end": 3 } }));
    assert_ne!(report[0]["fingerprint"], report[1]["fingerprint"]);
    repo.commit("README.md", "later\n");
    assert_eq!(formatted(&repo, "gitlab").json(), report);
}

#[test]
fn markdown_has_a_row_and_a_command_for_each_file() {
    let (repo, _) = with_lines_written();
    let page = formatted(&repo, "markdown").stdout;
    assert_says(
        &page,
        &["| src/auth/login.ts | 3, 5-6 | ", "| src/auth/session.ts | all | ", OLD_RULE, NEW_RULE],
    );
    run_suggested(&repo, &page, "forewarn validate");
    assert_eq!(repo.flagged(), [SESSION]);
}

#[test]
fn a_repositorys_text_stays_text() {
    let (repo, old) = governed();
    let name = "src/auth/a|b,c:d%0A`$(x).ts";
    repo.commit_saying(name, "x\n", "Cell | <b>bold</b>");
    repo.reverse(
        &old,
        "Use x\n::add-mask::y ##[error]z | <img src=x> [a](https://b.example) @team {0}\n# Heading",
    );
    let dangling = "- id: d_1\n  at: 2026-01-01\n  decision: x\n  supersedes: \"##[error]y\"\n";
    repo.write(LEDGER, repo.read(LEDGER) + dangling);
    repo.commit_all("Reverse");

    for format in FORMATS {
        let output = formatted(&repo, format).to_string();
        assert_never_says(&output, &["##["]);
        let commands = output.lines().filter(|line| line.trim_start().starts_with("::"));
        assert_eq!(commands.count(), if format == "github" { 3 } else { 0 }, "{output}");
    }
    assert_says(&formatted(&repo, "github").stdout, &["file=src/auth/a|b%2Cc%3Ad%250A`$(x).ts,"]);
    assert_says(&formatted(&repo, "sarif").stdout, &["{{0}}", "[a] (https"]);
    let page = formatted(&repo, "markdown").stdout;
    assert_never_says(&page, &["<img", "<b>", "[a](", "https://", "@team", "\n# Heading"]);
    let rows: Vec<&str> = page.lines().filter(|line| line.starts_with('|')).collect();
    assert!(rows.len() == 5 && rows.iter().all(|row| row.matches('|').count() == 4), "{page}");
    run_suggested(&repo, &page, "forewarn validate");
    assert_eq!(repo.flagged(), [LOGIN, SESSION]);
}

#[test]
fn no_format_holds_a_private_decision() {
    let (repo, old) = governed();
    let private = repo.record(&["reverse", &old, "SECRET", "--private"]);
    repo.forewarn(["stale"]).exits(1);
    for format in FORMATS {
        let run = repo.forewarn(["stale", "--format", format]).exits(0);
        assert_never_says(&run.to_string(), &["SECRET", &private]);
    }
}

/// Each file's last change lies beyond the window, where finding it costs a walk through history.
#[test]
fn a_second_run_searches_no_old_history_for_any_of_hundreds_of_files() {
    let (repo, old) = governed();
    for number in 0..300 {
        repo.write(&format!("src/auth/{number}.ts"), "a\n");
    }
    repo.commit_all("Add");
    let in_month = |month: u8| {
        let names = ["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE", "FOREWARN_NOW"];
        let time = format!("2026-{month:02}-01T00:00:00Z");
        names.iter().fold(repo.clone(), |repo, name| repo.with_var(name, &time))
    };
    let commits: Vec<_> =
        (2..10).map(|month| in_month(month).commit("README.md", &month.to_string())).collect();
    let repo = in_month(12);
    reverse_and_commit(&repo, &old);
    let first = formatted(&repo, "gitlab").stdout;

    let tree = repo.git(["rev-parse", &format!("{}^{{tree}}", commits[0])]);
    std::fs::remove_file(repo.root.join(".git/objects").join(&tree[..2]).join(&tree[2..])).unwrap();
    assert_eq!(formatted(&repo, "gitlab").stdout, first);
    std::fs::remove_dir_all(repo.root.join(".git/forewarn")).unwrap();
    repo.forewarn(["stale", "--format=gitlab"]).exits(2);
}
