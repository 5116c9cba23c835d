//! Which files a scope takes in.

use forewarn_core::{RepoPath, Scope};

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
        ("./!src", &["!src/a"], &["lib/a", "src/a"]),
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
        repo.init();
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
