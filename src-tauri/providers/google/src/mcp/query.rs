//! Which of a thread's messages a query matches. The server finds threads, and does not say.

use super::gmail::Mail;
use vestibule_support::clock;

/// Terms that must all hold.
pub struct Query(Vec<Term>);

struct Term {
    is_negated: bool,
    /// Empty for plain words.
    operator: String,
    value: String,
}

impl Query {
    /// `None` for one with alternatives or brackets, which only Gmail can judge.
    pub fn parse(text: &str) -> Option<Self> {
        let mut is_quoted = false;
        let terms = text.split(|c: char| {
            is_quoted ^= c == '"';
            c.is_whitespace() && !is_quoted
        });
        let term = |term: &str| {
            if matches!(term, "OR" | "AROUND") || term.contains(['(', ')', '{', '}', '|']) {
                return None;
            }
            let positive = term.strip_prefix('-').unwrap_or(term).to_lowercase();
            let (operator, value) = positive
                .split_once(':')
                .filter(|_| !positive.starts_with('"'))
                .unwrap_or(("", &positive));
            Some(Term {
                is_negated: term.starts_with('-'),
                operator: operator.to_owned(),
                value: value.replace('"', ""),
            })
        };
        terms
            .filter(|term| !matches!(*term, "" | "AND"))
            .map(term)
            .collect::<Option<_>>()
            .map(Self)
    }

    pub fn needs_content(&self) -> bool {
        self.0
            .iter()
            .any(|term| matches!(&*term.operator, "" | "has"))
    }

    /// `None` where that cannot be told here.
    pub fn matches(&self, mail: &Mail) -> Option<bool> {
        let verdicts: Vec<_> = self
            .0
            .iter()
            .map(|term| Some(term.holds(mail)? != term.is_negated))
            .collect();
        match verdicts.contains(&Some(false)) {
            true => Some(false),
            false => verdicts.iter().all(Option::is_some).then_some(true),
        }
    }
}

impl Term {
    fn holds(&self, mail: &Mail) -> Option<bool> {
        let has_label = |name: &str| {
            mail.label_ids
                .iter()
                .any(|id| id.eq_ignore_ascii_case(name))
        };
        let recipients = || {
            [
                &mail.to_recipients,
                &mail.cc_recipients,
                &mail.bcc_recipients,
            ]
            .map(|it| mail.people(it))
            .join(" ")
        };
        Some(match (&*self.operator, &*self.value) {
            ("from" | "to" | "cc", "me") => return None,
            // Gmail also looks inside attachments.
            ("", _) if self.is_negated && !mail.attachments.is_empty() => return None,
            ("", _) => self.is_in(
                &[
                    &*mail.author(),
                    &recipients(),
                    &mail.subject,
                    &mail.plaintext_body,
                ]
                .join(" "),
            )?,
            ("from", _) => self.is_in(&mail.author())?,
            ("to", _) => self.is_in(&recipients())?,
            ("cc", _) => self.is_in(&mail.people(&mail.cc_recipients))?,
            ("subject", _) => self.is_in(&mail.subject)?,
            ("has", "attachment") => !mail.attachments.is_empty(),
            ("in", "anywhere") => true,
            ("is", "read") => !has_label("unread"),
            (
                "is" | "in" | "label",
                label @ ("inbox" | "sent" | "unread" | "starred" | "important" | "spam" | "trash"),
            ) => has_label(label),
            ("after", time) => mail.received()?.as_second() >= moment(time)?,
            ("before", time) => mail.received()?.as_second() < moment(time)?,
            ("newer_than", span) => mail.received()?.as_second() > ago(span)?,
            ("older_than", span) => mail.received()?.as_second() < ago(span)?,
            _ => return None,
        })
    }

    /// Gmail matches whole words. Whether it finds a part of one, as in Japanese, cannot be told.
    fn is_in(&self, text: &str) -> Option<bool> {
        let words = |text: &str| {
            let words = text
                .split(|c: char| !c.is_alphanumeric())
                .filter(|word| !word.is_empty());
            format!(" {} ", words.collect::<Vec<_>>().join(" ").to_lowercase())
        };
        let (text, wanted) = (words(text), words(&self.value));
        match text.contains(&wanted) {
            false if text.contains(wanted.trim()) => None,
            is_in => Some(is_in),
        }
    }
}

/// Seconds since the epoch, or a date, by which Gmail means midnight in Pacific time.
fn moment(text: &str) -> Option<i64> {
    text.parse().ok().or_else(|| {
        let day = jiff::civil::Date::strptime("%Y/%m/%d", text.replace('-', "/")).ok()?;
        Some(
            day.in_tz("America/Los_Angeles")
                .ok()?
                .timestamp()
                .as_second(),
        )
    })
}

fn ago(span: &str) -> Option<i64> {
    let (count, hours) = [('h', 1), ('d', 24)]
        .into_iter()
        .find_map(|(unit, hours)| Some((span.strip_suffix(unit)?, hours)))?;
    Some(clock::now().as_second() - i64::from(count.parse::<u32>().ok()?) * hours * 3600)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_is_judged_only_where_that_is_certain() {
        let mail = Mail {
            sender: "billing@example.org".into(),
            subject: "Your invoices".into(),
            plaintext_body: "Due on Friday at noon.".into(),
            label_ids: vec!["INBOX".into()],
            ..Mail::default()
        };
        for (query, verdict) in [
            ("", Some(true)),
            (
                "from:example.org \"friday at noon\" -is:unread in:inbox",
                Some(true),
            ),
            ("friday in:sent", Some(false)),
            ("monday label:work", Some(false)),
            ("friday label:work", None),
            ("subject:invoice", None),
            ("monday OR friday", None),
            ("after:1", None),
        ] {
            assert_eq!(
                Query::parse(query).and_then(|it| it.matches(&mail)),
                verdict,
                "{query}"
            );
        }
    }
}
