use super::*;

fn suggested(repo: &TestRepo, args: &[&str]) -> Vec<String> {
    let answer = repo.forewarn(["suggest", "--json"].iter().chain(args)).exits(0).json();
    let shown =
        |one: &serde_json::Value| format!("{} +{}", one["entry"].as_str().unwrap(), one["others"]);
    answer["entries"].as_array().unwrap().iter().map(shown).collect()
}

#[test]
fn each_entry_says_what_else_it_takes_in() {
    let (repo, _) = governed();
    repo.write(LOGIN, "changed\n");
    repo.write("src/auth/new.ts", "new\n");
    repo.write("docs/café menu.md", "new\n");
    repo.decide("Changes the ledger", "README.md");
    std::fs::remove_file(repo.root.join("README.md")).unwrap();
    insta::assert_snapshot!(repo.in_folder("src").forewarn(["suggest"]), @r#"
    A scope for 3 changed files:
      docs/café menu.md  1 changed, 0 other files
      src/auth/          2 changed, 1 other file
    Left out: 1 deleted file.

    Record it: forewarn decide "X, not Y" --from-diff
    [exit 0]
    "#);
}

#[test]
fn staged_and_unstaged_are_told_apart() {
    let (repo, _) = governed();
    repo.git(["mv", LOGIN, "src/login.ts"]);
    repo.write("README.md", "changed\n");
    repo.write("new.txt", "new\n");
    assert_eq!(suggested(&repo, &["--staged"]), ["src/login.ts +0"]);
    assert_eq!(suggested(&repo, &["--unstaged"]), ["README.md +0", "new.txt +0"]);
    repo.forewarn(["suggest", "--staged", "--unstaged"]).exits(2);
}

#[test]
fn a_range_leaves_out_what_the_base_did_meanwhile() {
    let (repo, _) = governed();
    let work = repo.worktree("work");
    work.commit(LOGIN, "changed\n");
    repo.commit("README.md", "changed\n");
    for (checkout, range) in [(&work, "main"), (&repo, "main..work"), (&repo, "...work")] {
        assert_eq!(suggested(checkout, &[range]), ["src/auth/login.ts +0"]);
    }
    repo.forewarn(["suggest", "nowhere.."]).exits(2);
}

#[test]
fn the_suggested_command_records_that_scope_from_any_folder() {
    let (repo, _) = governed();
    let odd = "app/[id]/a,b c.tsx";
    repo.commit(odd, "new\n");
    let below = repo.in_folder("src");
    run_suggested(&below, &below.forewarn(["suggest", "HEAD~1"]).exits(0).stdout, "Record it");
    let governing = repo.forewarn(["governing", odd, "--json"]).exits(0).json();
    assert_eq!(governing["decisions"][0]["scope"], serde_json::json!([odd]));
}

#[test]
fn it_works_before_the_first_commit_and_on_no_change() {
    let repo = TestRepo::new();
    assert_says(&repo.forewarn(["suggest"]).exits(0).stdout, &["No changed file"]);
    repo.write("a.txt", "a");
    repo.git(["add", "a.txt"]);
    assert_eq!(suggested(&repo, &["--staged"]), ["a.txt +0"]);
}
