//! The page at `/admin/ui`, and the report of `pyrite run --html`.
//!
//! Each is one document with its script and style inline, and a Content-Security-Policy that admits
//! those two by their hashes. There is no bundler: the modules in `js/` are joined in order and
//! lose their `import` statements, so their top-level names must differ.

mod machine;

use std::sync::LazyLock;

use axum::Router;
use axum::response::{Html, IntoResponse, Response};
use axum::routing::get;
use base64::prelude::{BASE64_STANDARD, Engine};
use http::header;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

macro_rules! files {
    ($($path:literal),*) => { &[$(include_str!($path)),*] };
}

const STYLES: &[&str] = files!["css/base.css", "css/layout.css", "css/views.css"];
const SHARED_SCRIPTS: &[&str] = files![
    "js/dom.js",
    "js/format.js",
    "js/frame.js",
    "js/list.js",
    "js/diagram.js",
    "js/timeline.js"
];

/// What sets the two documents apart.
struct Kind {
    body: &'static str,
    scripts: &'static [&'static str],
    /// Whom its script may ask for data.
    connects_to: &'static str,
}

const LIVE: Kind = Kind {
    body: include_str!("html/live.html"),
    scripts: files![
        "js/admin.js",
        "js/clock.js",
        "js/journal.js",
        "js/nodes.js",
        "js/rules.js",
        "js/server.js",
        "js/live.js"
    ],
    connects_to: "'self'",
};

const REPORT: Kind = Kind {
    body: include_str!("html/report.html"),
    scripts: files!["js/report.js"],
    connects_to: "'none'",
};

struct Document {
    html: String,
    policy: String,
}

/// Serves `/ui`. The page holds no data, so it needs neither state nor a token.
pub(crate) fn routes<S: Clone + Send + Sync + 'static>() -> Router<S> {
    Router::new().route("/ui", get(live_page))
}

async fn live_page() -> Response {
    static PAGE: LazyLock<Document> = LazyLock::new(|| LIVE.document(&[]));
    // Only a header can forbid framing, by which another site could borrow the user's clicks.
    let policy = format!("{}; frame-ancestors 'none'", PAGE.policy);
    let headers = [
        (header::CONTENT_SECURITY_POLICY, policy.as_str()),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "same-origin"),
        (header::CACHE_CONTROL, "no-cache"),
    ];
    (headers, Html(PAGE.html.as_str())).into_response()
}

/// A list of scenarios' reports, as `pyrite run --json` prints it, as a page that needs no other.
pub fn report_page(reports: &Value) -> String {
    let mut reports = reports.as_array().cloned().unwrap_or_default();
    // JavaScript would round a large seed.
    for seed in reports.iter_mut().filter_map(|report| report.get_mut("seed")) {
        *seed = seed.to_string().into();
    }
    REPORT.document(&reports).html
}

impl Kind {
    fn document(&self, reports: &[Value]) -> Document {
        let style = joined(STYLES.iter().flat_map(|sheet| sheet.lines()));
        let modules = SHARED_SCRIPTS.iter().chain(self.scripts);
        let script = joined(modules.flat_map(|module| without_imports(module)));
        let policy = format!(
            "default-src 'none'; script-src {}; style-src {}; connect-src {}; img-src data:; \
             base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'",
            hash(&script),
            hash(&style),
            self.connects_to,
        );
        // Without `<`, no text in the data can end its element.
        let data = json!({"machine": machine::drawing(), "reports": reports});
        let data = data.to_string().replace('<', "\\u003c");
        let icon = BASE64_STANDARD.encode(include_str!("html/icon.svg"));
        let body = self.body.replace("<!-- subject -->", include_str!("html/subject.html"));
        let html = format!(
            include_str!("html/document.html"),
            policy = policy,
            icon = icon,
            style = style,
            body = body,
            data = data,
            script = script,
        );
        Document { html, policy }
    }
}

/// With the line ends that a browser hashes, however the sources were checked out.
fn joined<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    lines.flat_map(|line| [line, "\n"]).collect()
}

fn without_imports(module: &str) -> impl Iterator<Item = &str> {
    let mut continues = false;
    module.lines().filter(move |line| {
        let is_import = continues || line.starts_with("import ");
        continues = is_import && !line.ends_with(';');
        !is_import
    })
}

fn hash(text: &str) -> String {
    format!("'sha256-{}'", BASE64_STANDARD.encode(Sha256::digest(text)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_import_goes_however_many_lines_it_has() {
        let module = "import { a } from \"./a.js\";\r\nimport {\n  b,\n} from \"./b.js\";\na(b);\n";
        assert_eq!(joined(without_imports(module)), "a(b);\n");
    }

    #[test]
    fn text_in_a_report_cannot_add_markup() {
        let tags = |name| report_page(&json!([{"name": name}])).matches('<').count();
        assert_eq!(tags("</script><!--<script>"), tags("plain"));
    }
}
