//! A slip on the command line must not record something else than was meant.

use serde_json::json;

use super::*;

#[test]
fn a_mistyped_option_records_nothing() {
    let repo = project();
    for slip in [&["--privat"][..], &["--why", "--private"], &["--private=maybe"], &["--scope"]] {
        repo.forewarn(["decide", "Secret"].iter().chain(slip)).exits(2);
    }
    repo.forewarn(["decide", "Secret", "--help"]).exits(0);
    repo.forewarn(["stlae"]).exits(2);

    assert!(decisions(&repo).is_empty());
}

#[test]
fn options_mean_the_same_in_any_order_and_spelling() {
    let spellings: [&[&str]; 6] = [
        &["Use cookies", "--scope", LOGIN, "--scope", "README.md", "--private"],
        &["Use cookies", "--scope=src/auth/login.ts,README.md", "--private=true"],
        &["Use cookies", "--private", "--scope", LOGIN, "README.md"],
        &["--private", "--scope", LOGIN, "README.md", "Use cookies"],
        &["--scope", LOGIN, "README.md", "--private", "Use", "cookies"],
        &["--private", "--scope", "src/auth/login.ts, README.md", "Use", "cookies"],
    ];
    for spelling in spellings {
        let repo = project();
        let recorded = decision(&repo, &repo.record(&[&["decide"], spelling].concat()));
        let fields = ["text", "scope", "source"].map(|field| &recorded[field]);
        assert_eq!(
            json!(fields),
            json!(["Use cookies", [LOGIN, "README.md"], "private"]),
            "{spelling:?}"
        );
    }
}

#[test]
fn text_may_start_with_a_dash() {
    let repo = project();

    repo.forewarn(["decide", "--why", "--force is banned", "--", "-O2, not -O3"]).exits(0);

    let recorded = &decisions(&repo)[0];
    assert_eq!(
        json!([&recorded["text"], &recorded["why"]]),
        json!(["-O2, not -O3", "--force is banned"])
    );
}

#[test]
fn the_scope_may_come_before_a_reference() {
    let (repo, _, new) = reversed_project();

    repo.forewarn(["validate", "--scope", LOGIN, &new]).exits(0);
    assert_eq!(repo.flagged(), [SESSION]);

    let third = decision(&repo, &repo.record(&["reverse", "--scope", "src/api/", &new, "Use ids"]));
    assert_eq!(json!([&third["text"], &third["scope"]]), json!(["Use ids", ["src/api/"]]));
}
