//! What a decision, a reversal and a validation are recorded with.

use super::*;

#[test]
fn scopes_are_stored_from_the_root_however_they_are_typed() {
    let (repo, _) = governed();
    for path in ["app/[id]/page.tsx", "app/i/page.tsx", "docs/a, b.md", "src/api/orders.ts"] {
        repo.commit(path, "text\n");
    }
    let (absolute, everything) =
        (repo.root.join("src/auth"), repo.git(["ls-files"]).lines().count());
    let cases: [(&str, &str, &[&str], usize); 10] = [
        ("", "./src/auth/", &["src/auth/"], 2),
        ("", "src\\auth", &["src/auth"], 2),
        ("", absolute.to_str().unwrap(), &["src/auth"], 2),
        ("src/auth", "login.ts,../api/", &[LOGIN, "src/api/"], 2),
        ("src/auth", ".", &["src/auth"], 2),
        ("src", "**/*.{ts,tsx}", &["src/**/*.{ts,tsx}"], 3),
        ("src", "*/", &["src/*/"], 3),
        ("", "app/[id]/**", &["app/[id]/**"], 1),
        ("", "docs/a, b.md", &["docs/a, b.md"], 1),
        ("", ".", &[".", "**"], everything),
    ];
    for (folder, typed, stored, covered) in cases {
        let checkout = repo.in_folder(folder).checkout();
        let scope = ops::scope_from(&checkout, &[typed]).unwrap();
        assert_eq!(scope.entries().collect::<Vec<_>>(), stored);
        assert_eq!(ops::coverage(&checkout, &scope).unwrap().files.len(), covered, "{typed}");
    }
}

#[cfg(unix)]
#[test]
fn a_file_with_an_odd_name_is_validated_by_that_name_alone() {
    let (repo, jwt) = governed();
    let mut names =
        ["x[1]*.ts", "{a,b}?.ts", "+(login|session).ts", "space.ts ", "a,b.ts", "[id].ts"];
    names.sort_unstable();
    let mut left: Vec<String> = names.iter().map(|name| format!("src/auth/{name}")).collect();
    for path in &left {
        repo.commit(path, path);
    }
    let cookies = reverse_and_commit(&repo, &jwt);

    while let Some(path) = left.pop() {
        let checkout = repo.as_agent().checkout();
        let check =
            Check { scope: ops::scope_from(&checkout, &[path]).unwrap(), ..Check::default() };
        ops::validate(&checkout, &[&find(&checkout, &cookies)], &check).unwrap();
        assert_eq!(repo.flagged().len(), left.len() + BOTH.len(), "{check:?}");
    }
    assert_eq!(repo.flagged(), BOTH);
}

#[test]
fn a_new_scope_replaces_every_copy_of_a_rule() {
    let (repo, jwt) = governed();
    let copy = repo.decide(OLD, "src/auth/");
    let new = repo.get(&repo.rescope(&jwt, LOGIN));
    assert_eq!(new.supersedes.iter().map(ToString::to_string).collect::<Vec<_>>(), [jwt, copy]);
}

#[test]
fn a_reversal_in_the_second_of_a_commit_still_flags_it() {
    let (repo, jwt) = governed();
    let repo = repo.on_the_real_clock();
    repo.commit(LOGIN, "jwt\n");
    repo.reverse(&jwt, NEW);
    assert_eq!(repo.flagged(), BOTH);
}

#[test]
fn the_oldest_id_of_a_line_settles_its_flag() {
    let (repo, jwt) = governed();
    repo.reverse(&repo.reverse(&jwt, NEW), "Sessions are kept on the server");
    repo.validate(&jwt, LOGIN);
    assert_eq!(repo.flagged(), [SESSION]);
}

#[test]
fn a_branch_older_than_the_ledger_can_reverse_and_validate_what_main_holds() {
    let repo = TestRepo::new();
    repo.commit(LOGIN, "login\n");
    let old_branch = repo.worktree("old");
    repo.init();
    let jwt = repo.decide(OLD, "src/auth/");
    repo.commit_all("Start a ledger");

    old_branch.reverse(&jwt, NEW);
    assert_eq!(old_branch.flagged(), [LOGIN]);
    old_branch.validate(&jwt, "");

    old_branch.commit_all("Reverse");
    assert!(!old_branch.git(["show", "HEAD"]).contains(OLD));
    old_branch.git(["merge", "--quiet", "--no-edit", "main"]);
    assert_eq!((old_branch.in_force(), old_branch.flagged()), (vec![NEW.to_owned()], vec![]));
}
