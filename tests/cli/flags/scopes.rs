//! Which files a scope takes in.

use forewarn_core::{RepoPath, Scope};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn covers(entry: &str, path: &str) -> bool {
    Scope::new([entry]).covers(&RepoPath::new(path))
}

#[test]
fn entries_match_as_trailstones_do() {
    let cases: [(&str, &[&str], &[&str]); 16] = [
        ("src/auth", &["src/auth", "src/auth/a/.env"], &["src/author", "Src/auth/a", "x/src/auth"]),
        ("./src/auth/", &["src/auth/a.ts"], &["src/a.ts"]),
        (".", &["a", ".github/ci.yml"], &[]),
        ("*.ts", &["a.ts"], &["src/a.ts", ".a.ts", "a.tsx"]),
        ("src/*", &["src/a.ts"], &["src/a/b.ts", "src", "src/.env"]),
        ("src/**", &["src/a", "src/a/b"], &["src", "src/.a/b", "srcs/a"]),
        ("**/*.sql", &["a.sql", "db/x/a.sql"], &[".db/a.sql"]),
        ("src/**/*.{ts,tsx}", &["src/a.ts", "src/a/b.tsx"], &["src/a.js"]),
        ("{src/api,lib}/?.rs", &["src/api/a.rs", "lib/b.rs"], &["lib/ab.rs", "src/a.rs"]),
        ("src/?.rs", &["src/é.rs", "src/日.rs"], &["src/éé.rs"]),
        ("[äö]*é", &["öl-é"], &["ü-é", "ö-è"]),
        ("**/.env", &[".env", "a/.env"], &["a/env"]),
        ("v[12]/a", &["v1/a"], &["v3/a"]),
        ("+(a|b).js", &["a.js", "abba.js"], &[".js", "c.js"]),
        ("src/!(test).js", &["src/app.js"], &["src/test.js"]),
        ("!src", &["!src/a"], &["lib/a", "src/a"]),
    ];
    for (entry, inside, outside) in cases {
        for path in inside {
            assert!(covers(entry, path), "{entry} should cover {path}");
        }
        for path in outside {
            assert!(!covers(entry, path), "{entry} should not cover {path}");
        }
    }
}

#[test]
fn brackets_that_name_a_real_path_are_literal() {
    for scope in ["app/[id]/page.tsx", "app/[id]/**"] {
        let repo = TestRepo::new();
        repo.commit("app/[id]/page.tsx", "by id\n");
        repo.commit("app/i/page.tsx", "another page\n");
        repo.forewarn(["init"]).exits(0);
        let old = repo.decide("Pages render on the server", scope);
        repo.reverse(&old, "Pages render in the browser");
        assert_eq!(repo.flagged(), ["app/[id]/page.tsx"], "{scope}");
    }
}

#[test]
fn an_entry_that_would_explode_is_refused_and_matches_nothing() {
    let entry = "{a,b}".repeat(40);
    assert!(Scope::fault_in(&entry).unwrap().contains("more than 256"));
    assert!(!covers(&entry, &"a".repeat(40)));
    assert!(!covers(&format!("{}x", "**/".repeat(200)), &"a/".repeat(200)));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_scope_covers_nothing_outside_its_roots(
        entry in r"([ab]|\*|\*\*|\{a,b/a\}|\[ab\]|a\?)(/([ab]|\*|\*\*|\{a,b\})){0,3}",
        path in "[ab]{1,2}(/[ab]){0,3}",
    ) {
        let (scope, path) = (Scope::new([&entry]), RepoPath::new(path));
        prop_assert!(!scope.covers(&path) || scope.roots().any(|root| path.is_within(root)));
    }

    #[test]
    fn any_path_is_covered_by_itself_and_its_folders_until_excluded(path in r"[a-c\[\]{}*é ]{0,3}x(/[a-c\[\]{}*é ]{0,3}x){0,3}") {
        let path = RepoPath::new(path);
        for folder in path.and_parents() {
            let scope = Scope::new([folder.to_string()]);
            prop_assert!(scope.covers(&path));
            prop_assert!(!scope.excluding([path.as_str()]).covers(&path));
        }
    }
}

#[test]
fn a_flagged_submodule_can_be_explained() {
    let (repo, jwt) = governed();
    let library = TestRepo::new();
    library.commit("lib.rs", "fn one() {}\n");
    repo.git(["submodule", "--quiet", "add", library.root.to_str().unwrap(), "src/auth/lib"]);
    repo.commit_all("Add a library");
    reverse_and_commit(&repo, &jwt);
    assert_eq!(repo.forewarn(["why", "src/auth/lib", "--json"]).json()["verdict"], "flagged");
}

#[cfg(unix)]
#[test]
fn validating_a_file_whose_name_is_a_glob_settles_no_other() {
    let (repo, jwt) = governed();
    repo.commit("src/auth/*", "odd\n");
    let cookies = reverse_and_commit(&repo, &jwt);
    repo.forewarn(["validate", &cookies, "src/auth/*"]).exits(0);
    assert_eq!(repo.flagged(), BOTH);
}
