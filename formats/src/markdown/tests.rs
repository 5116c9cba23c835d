use super::*;

#[test]
fn code_and_comments_are_hidden_but_indented_lines_are_not() {
    let text = "a <!-- b --> c\n- x\n  ~~~\n  # code\n  ~~~\n<!--\n\n# no\n--> d\n\n    e `<!--` f\n## G ##\n";
    let document = Document::parse(text);
    let shown: Vec<&str> =
        document.lines.iter().map(Line::text).filter(|text| !text.is_empty()).collect();
    assert_eq!(shown, ["a  c", "- x", "d", "e `<!--` f", "G"]);
    assert_eq!(document.unclosed, None);
}

#[test]
fn a_fence_that_never_ends_hides_text_up_to_the_next_heading() {
    let document = Document::parse("## A\n```\nlost\n## B\nkept\n");
    assert_eq!(document.unclosed, Some(2));
    assert_eq!(prose(&document.lines), "kept");
}

#[test]
fn a_cell_reads_back_as_it_was_written() {
    let row = format!("| {} | {} | |", cell("a | b\nc"), cell("C:\\"));
    assert_eq!(cells(&row), ["a | b c", "C:\\", ""]);
}

#[test]
fn a_list_of_paths_reads_back_as_it_was_written() {
    for paths in
        [&["a/", "Makefile"][..], &["**/*.{c,h}", "a, b.txt", "__init__.py"], &["."], &["none"]]
    {
        let paths: Vec<String> = paths.iter().map(ToString::to_string).collect();
        assert_eq!(paths_in(&written_paths(&paths)), paths);
    }
    assert_eq!(paths_in("N/A"), [""; 0]);
}

#[test]
fn a_day_comes_before_its_month_unless_it_cannot() {
    let dates = ["02/03/2026", "03/22/2026", "2026-13-01", "soon"].map(first_date);
    assert_eq!(
        dates,
        [Some(jiff::civil::date(2026, 3, 2)), Some(jiff::civil::date(2026, 3, 22)), None, None]
    );
}

#[test]
fn a_heading_pasted_from_a_terminal_is_a_heading() {
    let document = Document::parse("\x1b[1;32m## A\x1b[0m\0\n\u{200b}## B\u{a0}C\n");
    let lines: Vec<_> = document.lines.iter().map(|line| (line.level(), line.text())).collect();
    assert_eq!(lines, [(Some(2), "A"), (Some(2), "B C")]);
}

#[test]
fn only_a_fence_of_its_own_line_and_length_closes_code() {
    for open in ["```\ncode```\n", "````\ncode\n```\n", "```\n"] {
        assert_eq!(Document::parse(open).unclosed, Some(1), "{open}");
    }
    for closed in ["```\ncode\n````\n", "> ~~~\n> code\n> ~~~\n", "- ```\r\n  code\r\n  ```\r\n"] {
        assert_eq!(Document::parse(closed).unclosed, None, "{closed}");
    }
}

#[test]
fn a_record_is_not_dated_by_a_guess() {
    assert_eq!(first_moment("02/03/2026"), None);
    assert_eq!(first_moment("22/03/2026"), first_moment("2026-03-22"));
}
