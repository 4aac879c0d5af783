//! The marks before list items, counted and spelled as a browser does.

use scraper::ElementRef;
use scraper::node::Element;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Numbering {
    /// Any mark that does not count, or none.
    Bullet,
    Decimal,
    Letters {
        upper: bool,
    },
    Roman {
        upper: bool,
    },
}

impl Numbering {
    /// What the tag and its `type` attribute say.
    pub fn of(element: &Element) -> Option<Self> {
        match (element.name(), element.attr("type").unwrap_or_default()) {
            ("ol" | "li", kind @ ("a" | "A")) => Some(Self::Letters { upper: kind == "A" }),
            ("ol" | "li", kind @ ("i" | "I")) => Some(Self::Roman { upper: kind == "I" }),
            ("ol", _) | ("li", "1") => Some(Self::Decimal),
            ("ul" | "menu", _) => Some(Self::Bullet),
            _ => None,
        }
    }

    pub fn from_css(keyword: &str) -> Option<Self> {
        let upper = keyword.starts_with("upper");
        match keyword {
            "none" | "disc" | "circle" | "square" => Some(Self::Bullet),
            "decimal" | "decimal-leading-zero" => Some(Self::Decimal),
            "lower-alpha" | "lower-latin" | "upper-alpha" | "upper-latin" => {
                Some(Self::Letters { upper })
            }
            "lower-roman" | "upper-roman" => Some(Self::Roman { upper }),
            _ => None,
        }
    }

    pub fn mark(self, number: i64) -> String {
        let (spelled, upper) = match self {
            Self::Bullet => return "* ".to_owned(),
            Self::Letters { upper } if number > 0 => (letters(number), upper),
            Self::Roman { upper } if (1..4000).contains(&number) => (roman(number), upper),
            _ => (number.to_string(), false),
        };
        format!(
            "{}. ",
            if upper {
                spelled.to_uppercase()
            } else {
                spelled
            }
        )
    }
}

fn letters(number: i64) -> String {
    let (before, last) = (
        (number - 1) / 26,
        char::from(b'a' + ((number - 1) % 26) as u8),
    );
    format!(
        "{}{last}",
        if before > 0 {
            letters(before)
        } else {
            String::new()
        }
    )
}

fn roman(mut number: i64) -> String {
    let values = [1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1];
    let mut spelled = String::new();
    for (value, numeral) in values
        .into_iter()
        .zip("m cm d cd c xc l xl x ix v iv i".split(' '))
    {
        spelled += &numeral.repeat((number / value) as usize);
        number %= value;
    }
    spelled
}

/// Counts the items of one list. An item without text counts too.
pub(super) struct Counter {
    next: i64,
    step: i64,
}

impl Counter {
    pub fn of(list: ElementRef) -> Self {
        let is_reversed = list.attr("reversed").is_some();
        let items = || {
            list.child_elements()
                .filter(|child| child.value().name() == "li")
                .count() as i64
        };
        let next =
            integer(list.attr("start")).unwrap_or_else(|| if is_reversed { items() } else { 1 });
        Self {
            next,
            step: if is_reversed { -1 } else { 1 },
        }
    }

    pub fn number_of(&mut self, item: &Element) -> i64 {
        let number = integer(item.attr("value")).unwrap_or(self.next);
        self.next = number + self.step;
        number
    }
}

/// Browsers read the digits that an attribute begins with.
fn integer(attribute: Option<&str>) -> Option<i64> {
    let text = attribute?.trim_start();
    let end = text
        .char_indices()
        .find(|(at, c)| !(c.is_ascii_digit() || *at == 0 && matches!(c, '-' | '+')));
    text[..end.map_or(text.len(), |(at, _)| at)]
        .parse::<i32>()
        .ok()
        .map(i64::from)
}
