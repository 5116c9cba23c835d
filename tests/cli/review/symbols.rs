//! Symbols on the command line.

use serde_json::json;

use crate::support::{TestRepo, assert_says};

const CART: &str = "\
import math

class Cart:
    def total(self):
        prices = [item.price for item in self.items]
        return float(sum(prices))

    def clear(self):
        self.items = []
";

fn governed() -> TestRepo {
    let repo = TestRepo::new();
    repo.write("src/cart.py", CART);
    repo.write("src/View.swift", "func body() {}\n");
    repo.forewarn(["init"]).exits(0);
    repo.commit_all("Start");
    repo.in_folder("src").decide("Totals are floats", "cart.py#Cart.total");
    repo.commit_all("Decide");
    repo
}

#[test]
fn governing_answers_for_a_name_or_a_line() {
    let repo = governed();
    for (place, count) in
        [("", 1), ("#Cart.total", 1), ("#Cart", 1), ("#Cart.clear", 0), (":6", 1), (":9", 0)]
    {
        let answer =
            repo.forewarn(["governing", &format!("src/cart.py{place}"), "--json"]).exits(0).json();
        assert_eq!(answer["decisions"].as_array().unwrap().len(), count, "{place}");
    }
}

#[test]
fn a_wrong_name_gets_the_nearest_and_another_language_is_refused() {
    let repo = governed();
    for typed in ["src/cart.py#Cart.totl", "src/cart.py#total"] {
        assert_says(
            &repo.forewarn(["decide", "Rule", "--scope", typed]).exits(0).stderr,
            &["src/cart.py#Cart.total"],
        );
    }
    let ledger = repo.read(".trailstone/decisions.yml");
    for (args, cause) in [
        (&["src/View.swift#body"][..], "TypeScript, TSX, JavaScript, Python"),
        (&["src/**/*.{py,swift}#body"], "TypeScript, TSX, JavaScript, Python"),
        (&["src/#total"], "extension"),
        (&["src/", "!src/cart.py#Cart"], "excluded"),
        (&["src/View.swift", "--forbid-code", "f($$$)"], "TypeScript, TSX, JavaScript, Python"),
        (&["src/", "--forbid-code", "float("], "Python"),
        (&["src/", "--forbid-code", "$A"], "any code"),
    ] {
        assert_says(
            &repo.forewarn(["decide", "Other", "--scope"].iter().chain(args)).exits(2).stderr,
            &[cause],
        );
    }
    assert_eq!(repo.read(".trailstone/decisions.yml"), ledger);
}

#[test]
fn an_annotation_points_at_the_symbol_and_the_gate_ignores_a_change_elsewhere() {
    let repo = governed();
    repo.forewarn(["reverse", "floats", "Totals are cents"]).exits(0);
    repo.commit_all("Reverse");
    repo.commit("src/cart.py", &CART.replace("= []", "= list()"));
    assert_says(
        &repo.forewarn(["stale", "--format", "github"]).exits(1).stdout,
        &["line=4,endLine=6"],
    );
    repo.forewarn(["stale", "--changed", "HEAD~"]).exits(0);
}

#[test]
fn suggest_offers_the_symbols_that_a_diff_stays_within() {
    let repo = governed();
    let offered = |text: String| {
        repo.write("src/cart.py", text);
        repo.forewarn(["suggest", "--json"]).exits(0).json()["symbols"].clone()
    };
    assert_eq!(offered(CART.replace("float", "int")), json!(["src/cart.py#Cart.total"]));
    assert_says(&repo.forewarn(["suggest"]).stdout, &["--scope 'src/cart.py#Cart.total'"]);
    assert_eq!(
        offered(CART.replace("float", "int").replace("Cart:", "Cart(Base):")),
        json!(["src/cart.py#Cart"])
    );
    assert_eq!(offered(CART.replace("float", "int").replace("math", "os")), json!([]));
}

#[test]
fn completions_offer_the_names_of_a_file() {
    let repo = governed().with_var("FOREWARN_COMPLETE", "fish");
    let run = repo.forewarn(["--", "forewarn", "governing", "src/cart.py#Cart.t"]).exits(0);
    assert_eq!(run.stdout.trim(), "src/cart.py#Cart.total");
}

#[test]
fn lint_follows_a_symbol_that_was_renamed_or_moved() {
    let repo = governed();
    let renamed = CART.replace("def total", "def amount");
    repo.commit("src/cart.py", &renamed);
    assert_says(&repo.forewarn(["lint"]).exits(1).stdout, &["moved to src/cart.py#Cart.amount"]);
    repo.forewarn(["lint", "--fix"]).exits(0);
    repo.commit_all("Follow");

    repo.write("src/cart.py", "class Cart:\n    pass\n");
    repo.write("src/basket.py", renamed.replace("Cart", "Basket"));
    repo.commit_all("Move");
    repo.forewarn(["lint", "--fix"]).exits(0);
    assert_eq!(
        repo.forewarn(["list", "--json"]).json()["decisions"][0]["scope"],
        json!(["src/basket.py#Basket.amount"])
    );
    repo.forewarn(["lint"]).exits(0);
    assert_eq!(repo.flagged(), [""; 0]);
}
