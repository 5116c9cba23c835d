//! The report as JUnit XML.

use forewarn_core::text::printable;
use maud::{PreEscaped, html};

use super::runner::{Report, Verdict};

pub fn document(report: &Report) -> String {
    let host = xml_text(&report.host);
    let document = html! {
        (PreEscaped("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"))
        testsuites {
            testsuite name=(host) tests=(report.cases.len()) errors="0"
                failures=(report.count(Verdict::Failed)) skipped=(report.count(Verdict::Skipped)) {
                @for case in &report.cases {
                    @let reason = xml_text(case.reason.as_deref().unwrap_or_default());
                    "\n"
                    testcase classname=(host) name=(xml_text(&case.name())) {
                        @match case.verdict {
                            Verdict::Passed => {}
                            Verdict::Skipped => skipped message=(reason) {},
                            Verdict::Failed => failure message=(reason) {
                                @for call in case.transcript() { (xml_text(&call)) "\n" }
                            },
                        }
                    }
                }
                "\n"
            }
        }
        "\n"
    };
    document.into_string()
}

/// Without the characters that XML cannot hold, even escaped.
fn xml_text(text: &str) -> String {
    printable(text).replace(['\u{fffe}', '\u{ffff}'], "")
}
