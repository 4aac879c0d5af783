//! Text. What comes from outside is shown with its hidden characters revealed, and cannot reorder
//! its surroundings.

pub use vestibule_protocol::to_owner;
use vestibule_protocol::{reveal, reveal_line};
use yew::prelude::*;

/// Outside text within a line.
pub fn line(text: &str) -> Html {
    html! { <bdi dir="auto">{ reveal_line(text) }</bdi> }
}

/// Outside text with its line breaks.
pub fn prose(text: &str) -> Html {
    html! { <div class="prose" dir="auto">{ reveal(text) }</div> }
}

/// Our own words, in which `*this*` names something on a page and backticks mark what is typed.
pub fn words(text: &'static str) -> Html {
    let emphasise = |text: &'static str| {
        alternate(
            text,
            '*',
            Html::from,
            |name| html! { <strong>{ name }</strong> },
        )
    };
    alternate(
        text,
        '`',
        emphasise,
        |typed| html! { <code>{ typed }</code> },
    )
}

fn alternate(
    text: &'static str,
    mark: char,
    outside: impl Fn(&'static str) -> Html,
    inside: impl Fn(&'static str) -> Html,
) -> Html {
    text.split(mark)
        .enumerate()
        .map(|(index, part)| {
            if index % 2 == 0 {
                outside(part)
            } else {
                inside(part)
            }
        })
        .collect()
}

pub fn paragraph(text: &'static str) -> Html {
    html! { <p>{ words(text) }</p> }
}

pub fn hint(text: &'static str) -> Html {
    html! { <p class="muted small">{ words(text) }</p> }
}

pub fn bullets(items: &[&'static str]) -> Html {
    html! {
        <ul class="bullets">{ for items.iter().map(|item| html! { <li>{ words(item) }</li> }) }</ul>
    }
}

/// Labels beside their values.
pub fn facts<'a>(rows: impl IntoIterator<Item = (&'a str, Html)>) -> Html {
    let row = |(label, value): (&str, Html)| html! { <><dt>{ label }</dt><dd>{ value }</dd></> };
    html! { <dl class="facts">{ for rows.into_iter().map(row) }</dl> }
}

/// Several values of outside text on one line, with `between` between them.
pub fn joined<T: AsRef<str>>(values: impl IntoIterator<Item = T>, between: &'static str) -> Html {
    let value = |(index, value): (usize, T)| {
        html! {
            <>{ (index > 0).then_some(between) }{ line(value.as_ref()) }</>
        }
    };
    values.into_iter().enumerate().map(value).collect()
}

/// The items of a list that the owner typed, parted by commas or line breaks. A Linear team's name
/// can hold spaces.
pub fn typed_list(text: &str) -> impl Iterator<Item = String> {
    text.split([',', '\n'])
        .map(str::trim)
        .filter(|item| !item.is_empty())
        .map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_typed_list_keeps_the_spaces_inside_an_item() {
        let items: Vec<_> =
            typed_list(" linear:Design Team\r\n\ngithub:a/b, github:c/* ").collect();
        assert_eq!(items, ["linear:Design Team", "github:a/b", "github:c/*"]);
    }
}
