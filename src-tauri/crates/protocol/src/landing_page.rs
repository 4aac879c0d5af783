//! The small page that a browser lands on at the end of a sign-in.

use html_escape::{encode_double_quoted_attribute, encode_text};

const STYLE: &str = ":root{color-scheme:light dark}body{font:16px/1.5 \
    system-ui,sans-serif;max-width:28em;margin:22vh auto;padding:0 1.5em}h1{font-size:1.4em}";

/// The headers and the HTML. With `hand_on`, the page opens that deep link, which raises the app.
pub fn landing_page(
    title: &str,
    text: &str,
    hand_on: Option<&str>,
) -> ([(&'static str, &'static str); 4], String) {
    let (refresh, link) =
        hand_on
            .map(encode_double_quoted_attribute)
            .map_or_else(Default::default, |link| {
                (
                    format!("<meta http-equiv=\"refresh\" content=\"0;url={link}\">"),
                    format!("<p><a href=\"{link}\">Open Vestibule</a></p>"),
                )
            });
    let (title, text) = (encode_text(title), encode_text(text));
    let html = format!(
        "<!doctype html><html lang=\"en\"><meta charset=\"utf-8\">{refresh}<title>Vestibule</title>\
         <style>{STYLE}</style><main><h1>{title}</h1><p>{text}</p>{link}</main></html>"
    );
    let headers = [
        ("content-type", "text/html; charset=utf-8"),
        (
            "content-security-policy",
            "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'",
        ),
        ("cache-control", "no-store"),
        ("referrer-policy", "no-referrer"),
    ];
    (headers, html)
}
