//! What a hook must answer. The tests of the shims use this file too.

use forewarn_core::hooks::Response;

/// Assertions on a response, which hand back its text.
pub trait Expect {
    fn is_silent(&self);
    fn informs(&self, words: &str) -> String;
    fn interrupts(&self, words: &str) -> String;
    fn continues(&self, words: &str) -> String;
}

#[track_caller]
fn expect(response: &Response, kind: fn(String) -> Response, words: &str) -> String {
    let text = response.text().unwrap_or_default().to_owned();
    assert!(
        *response == kind(text.clone()) && text.contains(words),
        "no {words:?} in {response:?}"
    );
    text
}

impl Expect for Response {
    #[track_caller]
    fn is_silent(&self) {
        assert_eq!(*self, Response::Silent);
    }

    #[track_caller]
    fn informs(&self, words: &str) -> String {
        expect(self, Response::Inform, words)
    }

    #[track_caller]
    fn interrupts(&self, words: &str) -> String {
        expect(self, Response::Interrupt, words)
    }

    #[track_caller]
    fn continues(&self, words: &str) -> String {
        expect(self, Response::Continue, words)
    }
}
