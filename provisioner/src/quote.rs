//! Text from Ironic or a BMC, made fit for messages and logs.

use std::sync::LazyLock;

use regex::Regex;

/// Ironic quotes the URLs of images, whose logins and signed queries are secrets.
#[expect(clippy::expect_used, reason = "the pattern is fixed, and a test compiles it")]
static URL: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"://(?<login>[^/ "]*@)?(?<place>[^? "']*)(?<query>\?[^ "']+)?"#;
    Regex::new(pattern).expect("the pattern is valid")
});

/// One line of at most `longest` bytes, with no secret of a URL in it.
pub fn quote(text: &str, longest: usize) -> String {
    let steers =
        |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let line = text.replace(steers, " ");
    if !line.contains("://") {
        return cut(line, longest);
    }
    let hidden = URL.replace_all(&line, |url: &regex::Captures| {
        let mask = |part, mask| url.name(part).map_or("", |_| mask);
        format!("://{}{}{}", mask("login", "***@"), &url["place"], mask("query", "?***"))
    });
    cut(hidden.into_owned(), longest)
}

fn cut(mut text: String, longest: usize) -> String {
    text.truncate(text.floor_char_boundary(longest));
    text
}

#[cfg(test)]
mod tests {
    use super::quote;

    #[test]
    fn a_quote_is_one_short_line_without_secrets() {
        let text =
            "no\n\u{1b}[2Jimage at 'https://me:p@ss@images.test/os?sig=hunter2' or http://b.test/é";
        let fit = "no  [2Jimage at 'https://***@images.test/os?***' or http://b.test/é";
        assert_eq!(quote(text, 100), fit);
        assert_eq!(quote(text, fit.len() - 1), fit.trim_end_matches('é'));
    }
}
