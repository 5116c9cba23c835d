//! Scopes on symbols, and structural patterns.

use forewarn_core::hooks::{Change, EventKind, Hunk, Response};
use forewarn_core::ops::Draft;
use forewarn_core::{PatternKind, Scope};

use crate::patterns::{change, flags, forbid, record, replace, sed};
use crate::support::*;

const CART: &str = "\
class Cart:
    def total(self):
        return float(self.sum)

    def clear(self):
        self.items = []
";

fn reversed_on(files: &[(&str, &str)], entry: &str) -> TestRepo {
    let repo = TestRepo::new();
    for (path, text) in files {
        repo.write(path, text);
    }
    let text = |text: &str| Some(text.to_owned());
    let old = record(
        &repo,
        &Draft { text: text("Floats"), scope: Scope::new([entry]), ..Draft::default() },
    );
    repo.git(["branch", "unaware"]);
    record(&repo, &Draft { text: text("Cents"), supersedes: vec![old], ..Draft::default() });
    repo
}

#[test]
fn only_a_change_to_the_symbols_code_clears_or_raises_a_flag() {
    let repo = reversed_on(&[("cart.py", CART)], "cart.py#Cart.total");
    let elsewhere = CART.replace("[]", "list()");
    repo.commit("cart.py", &elsewhere);
    repo.commit("cart.py", &elsewhere.replace("self.sum)", "self.sum)  # cents"));
    repo.commit("cart.py", &elsewhere.replace("return", "'Sum.'\n        return"));
    assert_eq!(repo.flagged(), ["cart.py"]);
    repo.commit("cart.py", &CART.replace("float", "int"));
    assert_eq!(repo.flagged(), [""; 0]);

    repo.git(["checkout", "-q", "unaware"]);
    repo.commit("cart.py", &format!("{CART}\n\ndef other():\n    pass\n"));
    repo.git(["checkout", "-q", "main"]);
    repo.git(["merge", "-q", "--no-edit", "unaware"]);
    assert_eq!(repo.flagged(), [""; 0]);
}

#[test]
fn a_method_keeps_its_flag_when_its_class_is_renamed() {
    let repo = reversed_on(&[("cart.py", CART)], "cart.py#Cart.total");
    repo.commit("cart.py", &CART.replace("Cart", "Basket"));
    forewarn_core::ops::follow_moves(&repo.checkout()).unwrap();
    repo.commit_all("Follow");
    assert_eq!(repo.flagged(), ["cart.py"]);
    repo.commit("cart.py", &CART.replace("Cart", "Basket").replace("float", "int"));
    assert_eq!(repo.flagged(), NONE);
}

#[test]
fn a_new_definition_answers_only_for_itself() {
    let (a, z) = ("package a\nfunc HandleA() {\n\tjwt()\n}\n", "func HandleZ() {}\n");
    let repo = reversed_on(&[("a.go", a)], "*.go#Handle*");
    repo.commit("a.go", &format!("{a}{z}"));
    assert_eq!(repo.flagged(), ["a.go"]);
    repo.commit("a.go", &format!("{a}{z}").replace("jwt", "cookie"));
    assert_eq!(repo.flagged(), NONE);

    let repo = reversed_on(&[("a.go", a)], "*.go#Handle*");
    repo.commit("a.go", &a.replace("jwt", "cookie"));
    repo.git(["checkout", "-q", "unaware"]);
    repo.commit("a.go", &format!("{a}{z}"));
    repo.git(["checkout", "-q", "main"]);
    repo.git(["merge", "-q", "--no-edit", "unaware"]);
    assert_eq!(repo.flagged(), ["a.go"]);
}

#[test]
fn a_glob_flags_the_files_that_have_the_symbol_and_those_that_cannot_be_parsed() {
    let files = [
        ("a.go", "package a\nfunc HandleA() {}\n"),
        ("b.go", "package a\nfunc other() { HandleA() }\n"),
        ("c.go", "package a\nfunc HandleC( {{{\n"),
    ];
    let repo = reversed_on(&files, "**/*.go#Handle*");
    assert_eq!(repo.flagged(), ["a.go", "c.go"]);
    Agent::new(&repo).reads("b.go").is_silent();
}

#[test]
fn a_name_with_a_hash_that_is_a_real_path_stays_one() {
    for (file, entry) in [("src/C#/a.cs", "src/C#/"), ("a.py#b", "a.py#b")] {
        assert_eq!(
            reversed_on(&[(file, "x\n"), ("a.py", "def b(): pass\n")], entry).flagged(),
            [file]
        );
    }
}

#[test]
fn a_read_tells_the_symbol_and_only_a_write_that_touches_it_is_held() {
    let repo = reversed_on(&[("cart.py", CART)], "cart.py#Cart.total");
    Agent::new(&repo).in_session("reader").reads("cart.py").informs("Cart.total");
    let mut agent = Agent::new(&repo);
    let elsewhere = change(&agent, "cart.py", replace("[]", "list()"));
    agent.uses(elsewhere, || repo.write("cart.py", CART.replace("[]", "list()"))).is_silent();
    agent.thinks();
    agent.stops().is_silent();
    let edits = [
        replace("float", "int"),
        Change::Remove,
        Change::Unknown,
        replace("def total(self):", "def total((:"),
    ];
    for (number, edit) in edits.into_iter().enumerate() {
        let agent = if number == 0 {
            agent.clone()
        } else {
            Agent::new(&repo).in_session(&number.to_string())
        };
        agent.send(EventKind::Before(change(&agent, "cart.py", edit))).interrupts("Cart.total");
    }
}

#[test]
fn a_pattern_counts_only_within_the_symbols_of_its_scope() {
    let repo = TestRepo::new();
    repo.write("cart.py", CART);
    let (scope, forbid) = (Scope::new(["cart.py#Cart.clear"]), forbid(PatternKind::Text, "self"));
    record(&repo, &Draft { text: Some("Rule".into()), scope, forbid, ..Draft::default() });
    assert_eq!(flags(&repo), ["cart.py [5, 6]"]);
}

#[test]
fn a_structural_pattern_sees_calls_in_any_layout_and_no_comment_or_string() {
    let repo = TestRepo::new();
    repo.write(
        "a.ts",
        "// jwt.verify(a)\nconst s = 'jwt.verify(b)'\njwt\n  .verify(\n    c,\n  )\n",
    );
    repo.write("notes.md", "jwt.verify(d)\n");
    let (scope, forbid) = (Scope::new(["."]), forbid(PatternKind::Code, "jwt.verify($$$)"));
    record(&repo, &Draft { text: Some("Rule".into()), scope, forbid, ..Draft::default() });
    assert_eq!(flags(&repo), ["a.ts [3]"]);

    let agent = Agent::new(&repo);
    let tries = |edit| agent.send(EventKind::Before(change(&agent, "a.ts", edit)));
    assert!(!matches!(tries(Change::Append("/* jwt.verify(e) */".into())), Response::Interrupt(_)));
    tries(replace("// jwt", "jwt")).interrupts("a.ts:1");
}

#[test]
fn a_rescope_flags_a_file_only_for_a_symbol_that_is_new_to_the_rule() {
    for (entry, flagged) in [("cart.py#Cart.total", 0), ("cart.py", 1)] {
        let repo = TestRepo::new();
        repo.write("cart.py", CART);
        let scope = Scope::new(["cart.py#Cart"]);
        let old = record(&repo, &Draft { text: Some("Rule".into()), scope, ..Draft::default() });
        record(
            &repo,
            &Draft { scope: Scope::new([entry]), supersedes: vec![old], ..Draft::default() },
        );
        assert_eq!(repo.flagged().len(), flagged, "{entry}");
    }
}

#[test]
fn a_patch_or_a_script_of_sed_is_held_by_where_it_lands() {
    let repo = reversed_on(&[("cart.py", CART)], "cart.py#Cart.total");
    let hunk = |old: &str, new: &str, has_header| {
        Change::Patch(vec![Hunk { old: old.into(), new: new.into(), has_header }])
    };
    for (number, (edit, is_held)) in [
        (hunk("", "def other():\n    pass\n", false), false),
        (hunk("", "        pass\n", true), true),
        (hunk("self.items = []  \n", "        self.items = ()\n", false), false),
        (sed("1i import os"), false),
        (sed("2a\\        pass"), true),
    ]
    .into_iter()
    .enumerate()
    {
        let agent = Agent::new(&repo).in_session(&number.to_string());
        let response = agent.send(EventKind::Before(change(&agent, "cart.py", edit)));
        assert_eq!(matches!(response, Response::Interrupt(_)), is_held, "{number}: {response:?}");
    }
}

#[test]
fn a_symbol_may_be_spelt_as_its_language_does() {
    for entry in ["cart.py#Cart::total", "cart.py#Cart.total()"] {
        let repo = reversed_on(&[("cart.py", CART)], entry);
        let typed = forewarn_core::ops::scope_from(&repo.checkout(), &[entry]).unwrap();
        assert_eq!(typed.to_string(), "cart.py#Cart.total");
        assert_eq!(repo.flagged(), ["cart.py"]);
    }
}
