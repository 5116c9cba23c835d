//! A record's Markdown as HTML. Its markup is never passed on: only these elements can come out.

use forewarn_formats::pulldown_cmark::{Event, Options, Parser, Tag};
use maud::{Markup, PreEscaped, Render};

use super::parts::Block;

/// `target` turns a link that is not to the web into one that works on the page.
pub fn rendered(markdown: &str, target: impl Fn(&str) -> Option<String>) -> Markup {
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    let (mut html, mut open) = (String::new(), Vec::new());
    let mut in_comment = false;
    for event in Parser::new_ext(markdown, options) {
        match event {
            Event::Start(tag) => {
                let element = element_for(&tag);
                html.push('<');
                html.push_str(element);
                match &tag {
                    // An image is a link too: the page loads nothing.
                    Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => {
                        let is_web =
                            ["https://", "http://"].iter().any(|web| dest_url.starts_with(web));
                        if let Some(href) =
                            if is_web { Some(dest_url.to_string()) } else { target(dest_url) }
                        {
                            html.push_str(" rel=\"noreferrer\" href=\"");
                            href.render_to(&mut html);
                            html.push('"');
                        }
                    }
                    Tag::List(Some(start)) => html.extend([" start=\"", &start.to_string(), "\""]),
                    Tag::Paragraph | Tag::Heading { .. } | Tag::Item | Tag::TableCell => {
                        html.push_str(" dir=\"auto\"");
                    }
                    _ => {}
                }
                html.push('>');
                open.push(element);
            }
            Event::End(_) => html.extend(["</", open.pop().unwrap_or_default(), ">"]),
            Event::Html(text) | Event::InlineHtml(text)
                if in_comment || text.trim_start().starts_with("<!--") =>
            {
                in_comment = !text.contains("-->");
            }
            // The only way to break a line in a table.
            Event::InlineHtml(tag) if ["<br>", "<br/>", "<br />"].contains(&&*tag) => {
                html.push('\n');
            }
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                Block(&text).render_to(&mut html);
            }
            Event::Code(text) => maud::html! { code { (Block(&text)) } }.render_to(&mut html),
            Event::SoftBreak => html.push('\n'),
            Event::HardBreak => html.push_str("<br>"),
            Event::Rule => html.push_str("<hr>"),
            _ => {}
        }
    }
    PreEscaped(html)
}

fn element_for(tag: &Tag<'_>) -> &'static str {
    match tag {
        Tag::Paragraph => "p",
        Tag::Heading { .. } => "h4",
        Tag::BlockQuote(_) => "blockquote",
        Tag::CodeBlock(_) | Tag::MetadataBlock(_) => "pre",
        Tag::List(Some(_)) => "ol",
        Tag::List(None) => "ul",
        Tag::Item => "li",
        Tag::Table(_) => "table",
        Tag::TableHead | Tag::TableRow => "tr",
        Tag::TableCell => "td",
        Tag::Emphasis => "em",
        Tag::Strong => "strong",
        Tag::Strikethrough => "s",
        Tag::Link { .. } | Tag::Image { .. } => "a",
        _ => "div",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_harmless_markup_comes_out() {
        let markdown = "**a** <img src=x> [b](javascript:c) ![d](https://e/\"f) <!-- g -->";
        assert_eq!(
            rendered(markdown, |_| None).into_string(),
            "<p dir=\"auto\"><strong>a</strong> &lt;img src=x&gt; <a>b</a> \
             <a rel=\"noreferrer\" href=\"https://e/&quot;f\">d</a> </p>"
        );
    }
}
