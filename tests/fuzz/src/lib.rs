//! Seeded fuzzing for the small parsers: texts spliced from each one's own fragments and awkward
//! characters. `VESTIBULE_FUZZ_RUNS` makes it run longer.

const AWKWARD: &[&str] = &[
    "",
    " ",
    "\n",
    "\r\n",
    "\0",
    "é",
    "日",
    "🙂",
    "İ",
    "\u{202E}",
    "\u{feff}",
    "\"",
    "%",
    "0",
    "99999999999999999999",
];

pub fn each_text(fragments: &[&str], mut check: impl FnMut(&str)) {
    let runs = std::env::var("VESTIBULE_FUZZ_RUNS").map_or(5000, |runs| runs.parse().unwrap());
    let mut dice = fastrand::Rng::with_seed(1);
    for _ in 0..runs {
        let mut text = String::new();
        for _ in 0..dice.usize(..14) {
            let from = if dice.u8(..4) == 0 {
                AWKWARD
            } else {
                fragments
            };
            text += from[dice.usize(..from.len())];
        }
        if dice.u8(..4) == 0 {
            text.truncate(text.floor_char_boundary(dice.usize(..=text.len())));
        }
        check(&text);
    }
}

#[test]
fn a_redirect_has_a_state_and_an_outcome_or_is_refused() {
    each_text(
        &[
            "http://127.0.0.1:1/",
            "?",
            "&",
            "#",
            "state=",
            "code=",
            "error=",
            "iss=",
            "a",
            "%2",
            "+",
            "<",
            ">",
        ],
        |text| {
            if let Ok(redirect) = vestibule_protocol::Redirect::parse(text) {
                assert!(
                    !redirect.state.expose().is_empty()
                        && (redirect.code.is_some() || redirect.error.is_some()),
                    "{text:?}"
                );
            }
        },
    );
}

#[test]
fn what_is_revealed_has_nothing_left_to_reveal() {
    each_text(
        &[
            "a",
            "1",
            "\u{200D}",
            "\u{FE0F}",
            "\u{FE01}",
            "\u{E0041}",
            "\u{1b}",
            "\t",
            "⟦",
        ],
        |text| {
            let shown = vestibule_protocol::reveal_line(text);
            assert!(
                !shown.contains([
                    '\n',
                    '\r',
                    '\0',
                    '\u{1b}',
                    '\u{202E}',
                    '\u{E0041}',
                    '\u{FE01}'
                ]),
                "{text:?}"
            );
            assert_eq!(vestibule_protocol::reveal_line(&shown), shown);
        },
    );
}
