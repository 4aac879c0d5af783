//! White space in plain text.

pub(crate) fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

pub(crate) fn unix_lines(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// No space at the ends of lines, no blank lines at either end, and never two together, in quotes
/// either.
pub(crate) fn tidy(text: &str) -> String {
    let mut tidied = String::with_capacity(text.len());
    let mut gap: Option<&str> = None;
    for line in text.lines().map(str::trim_end) {
        if unquoted(line).is_empty() {
            gap = gap.filter(|gap| gap.len() <= line.len()).or(Some(line));
            continue;
        }
        let gap = gap.take();
        if !tidied.is_empty() {
            tidied.push('\n');
            tidied.extend(gap.into_iter().flat_map(|gap| [gap, "\n"]));
        }
        tidied.push_str(line);
    }
    tidied
}

pub(crate) fn unquoted(line: &str) -> &str {
    line.trim_start_matches(|c: char| c == '>' || c.is_whitespace())
}

/// Joins the soft line breaks of `format=flowed` (RFC 3676).
pub(crate) fn unflow(text: &str, delete_space: bool) -> String {
    let mut joined = String::with_capacity(text.len());
    let mut open_depth = None;
    for line in text.lines() {
        let content = line.trim_start_matches('>');
        let depth = line.len() - content.len();
        let content = content.strip_prefix(' ').unwrap_or(content);
        let is_signature_mark = content == "-- ";
        if open_depth != Some(depth) || is_signature_mark {
            joined.push('\n');
            joined.extend(std::iter::repeat_n('>', depth).chain((depth > 0).then_some(' ')));
        }
        let soft = content.strip_suffix(' ').filter(|_| !is_signature_mark);
        joined.push_str(soft.filter(|_| delete_space).unwrap_or(content));
        open_depth = soft.map(|_| depth);
    }
    joined
}
