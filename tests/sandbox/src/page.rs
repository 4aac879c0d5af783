//! The pages that a person sees.

use std::borrow::Cow;

use crate::wire::{Reply, Request};

pub(crate) fn escape(text: &str) -> Cow<'_, str> {
    html_escape::encode_double_quoted_attribute(text)
}

pub(crate) fn page(status: u16, title: &str, content: &str) -> Reply {
    let (title, style) = (escape(title), include_str!("page.css"));
    let html = format!(
        "<!doctype html><html lang=\"en\"><meta charset=\"utf-8\"><title>{title} \
         (sandbox)</title><meta name=\"viewport\" \
         content=\"width=device-width\"><style>{style}</style><header><b>Vestibule sandbox.</b> \
         This is an imitation. No real account is \
         involved.</header><main><h1>{title}</h1>{content}</main></html>"
    );
    Reply::new(status, "text/html; charset=utf-8", html)
}

/// A page on which a sign-in ends without calling the app back.
pub(crate) fn dead_end(status: u16, code: &str) -> Reply {
    page(
        status,
        "Access blocked",
        &format!("<p>Error {status}: <code>{}</code></p>", escape(code)),
    )
}

pub(crate) fn not_served(request: &Request) -> Reply {
    page(
        404,
        "Not found",
        &format!(
            "<p>{}</p>",
            escape(&request.echo("The sandbox serves nothing at this address."))
        ),
    )
}

/// A heading, a line of small print and a text, all shown as text.
pub(crate) fn article(heading: &str, note: &str, text: &str) -> String {
    let [heading, note, text] = [heading, note, text].map(escape);
    format!("<article><h2>{heading}</h2><small>{note}</small><pre>{text}</pre></article>")
}

/// A group of inputs, each a value, its label and whether it is chosen.
pub(crate) fn choices<'a>(
    legend: &str,
    kind: &str,
    name: &str,
    options: impl IntoIterator<Item = (&'a str, String, bool)>,
) -> String {
    let inputs = options.into_iter().map(|(value, label, chosen)| {
        let (value, label, checked) = (
            escape(value),
            escape(&label),
            if chosen { " checked" } else { "" },
        );
        format!(
            "<label><input type=\"{kind}\" name=\"{name}\" value=\"{value}\"{checked}> \
            {label}</label>"
        )
    });
    match inputs.collect::<String>() {
        inputs if inputs.is_empty() => inputs,
        inputs => format!("<fieldset><legend>{legend}</legend>{inputs}</fieldset>"),
    }
}

/// A form that posts its fields and a `decision` back to its own address.
pub(crate) fn consent(title: &str, fields: &str) -> Reply {
    let buttons = "<button name=\"decision\" value=\"allow\">Allow</button> \
                   <button name=\"decision\" value=\"deny\">Cancel</button>";
    page(
        200,
        title,
        &format!("<form method=\"post\">{fields}<p>{buttons}</p></form>"),
    )
}
