//! Scripts with what they make of one text. Those for sed give the same with GNU sed.

use forewarn_syntax::{Dialect, Sed};

const TEXT: &str = "a = f(1);\nb = 2 + 2;\nc\n";

fn run(dialect: Dialect, script: &str) -> Option<String> {
    Sed::new(script, dialect)?.run(TEXT, false)
}

#[test]
fn addresses_and_expressions_are_followed() {
    use Dialect::{Basic, Extended, Perl};
    for (dialect, script, expected) in [
        (Basic, "2s/2/x/", "a = f(1);\nb = x + 2;\nc\n"),
        (Basic, "s|2 + 2|a/b|g; s/f(1)/$&/", "a = $f(1);\nb = a/b;\nc\n"),
        (Basic, r"s/^\([ab]\) = .*/\1\&/;$d", "a&\nb&\n"),
        (Basic, r"1s/^/x\n/; /=/!s/$/;/", "x\na = f(1);\nb = 2 + 2;\nc;\n"),
        (Basic, r"s/[[:digit:](]\+/_/g; s/\<C\>/d/I", "a = f_);\nb = _ + _;\nd\n"),
        (Basic, "/^b/a x; y\n1i\\\n  z\\\nz", "  z\nz\na = f(1);\nb = 2 + 2;\nx; y\nc\n"),
        (Basic, "/a/,/b/c x", "x\nc\n"),
        (Basic, "0,/=/s/=/:=/", "a := f(1);\nb = 2 + 2;\nc\n"),
        (Basic, "2,${/c/d;s/;//}", "a = f(1);\nb = 2 + 2\n"),
        (Basic, "/absent/a x", TEXT),
        (Extended, r"s/(f)\(1\)|2{1} \+/<\1>/", "a = <f>;\nb = <> 2;\nc\n"),
        (Perl, r"s/(\w+?) = (\d)/${1}x & $2/; s/\bc/\$$&/", "a = f(1);\nbx & 2 + 2;\n$c\n"),
    ] {
        assert_eq!(run(dialect, script).as_deref(), Some(expected), "{script}");
    }
    let across_lines = Sed::new(r"s/;\nb.*//s", Perl).and_then(|sed| sed.run(TEXT, true));
    assert_eq!(across_lines.as_deref(), Some("a = f(1)"));
}

#[test]
fn what_is_not_understood_is_not_guessed() {
    let growing = format!("s/.*/{}/;", "&".repeat(1_000)).repeat(3);
    for script in [
        "N;s/a/b/",
        "1r f",
        "s/a/b/2",
        r"s/\(a\)\1/b/",
        r"s/a/\Ub/",
        "s/a/b",
        "s//b/",
        "1{",
        &growing,
    ] {
        assert_eq!(run(Dialect::Basic, script), None, "{script}");
    }
    for script in ["s/a/$b/", "s/a/b/e", "s/a/b/ if $. == 1", "s{a}{b}", "chomp", r"s/a\n//"] {
        assert_eq!(run(Dialect::Perl, script), None, "{script}");
    }
}
