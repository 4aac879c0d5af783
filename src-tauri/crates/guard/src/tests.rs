//! All values here are made up.

use crate::{Query, Secrets, holds_key, marker, markers};
use proptest::prelude::*;
use vestibule_protocol::WithheldKind::{self, Code, Key, Link, Password};

const TOKEN: &str = "q8Zr41LmXw7TbKe09sVd2HyN";

fn masked(subject: &str, text: &str) -> String {
    let secrets = Secrets::find(subject, [text]);
    secrets.mask(&format!("{subject}\n{text}"), |index| {
        marker(secrets.all()[index].kind, "0a1b2c3d")
    })
}

fn assert_withheld(kind: WithheldKind, subject: &str, text: &str, secret: &str) {
    let shown = masked(subject, &text.replace("{}", secret));
    assert!(!shown.contains(secret), "{shown}");
    assert_eq!(
        markers(&shown).next().map(|(kind, _)| kind),
        Some(kind),
        "{shown}"
    );
}

#[test]
fn codes_are_withheld_in_every_layout() {
    for (text, code) in [
        ("Your verification code is {}.", "482913"),
        ("{} is your Finch code", "4829"),
        ("Type this code to sign in:\n\n{}\n\nThanks", "KQWM-ZRTD"),
        ("Security code: {}", "482 913"),
        ("Your login code:\n\n{}\n", "4 | 8 | 2 | 9 | 1 | 3"),
        ("Your login code:\n\n{}\n", "4\n8\n2\n9\n1\n3"),
        ("Your sign-in code is {}", "QHZKTW"),
        ("> Enter the code {} within 5 minutes.", "7H2K9Q"),
        ("Recovery codes:\n\n1. 91ac2-77fe0\n2. {}\n", "4be09-1cc72"),
        ("Ihr Bestätigungscode lautet {}.", "482913"),
        ("Voici votre code de connexion : {}", "482913"),
        ("Ваш код для входа: {}", "48291"),
        ("本次验证码为{}，请勿告诉他人。", "482913"),
        ("ワンタイムパスワードは {} です。", "４８２９１３"),
        ("رمز الدخول هو {}", "٤٨٢٩١٣"),
    ] {
        assert_withheld(Code, "Finch", text, code);
    }
}

#[test]
fn a_code_is_withheld_wherever_the_message_repeats_it() {
    let shown = masked(
        "482913",
        "Your code is 482-913, or open https://example.com/v/482913 to verify. Order 14829130.",
    );
    assert_eq!(shown.matches("482").count(), 1, "{shown}");
    assert!(shown.contains("Order 14829130."), "{shown}");
}

#[test]
fn links_that_let_someone_in_keep_only_their_host() {
    for (subject, text) in [
        ("Hello", "https://example.com/password/reset/{}"),
        ("Your sign-in link", "Open Finch <https://example.com/c/{}>"),
        (
            "Fwd: hello",
            "https://example.com/?url=https%3A%2F%2Fexample.org%2Flogin%3Ftoken%3D{}",
        ),
        (
            "Passwort zurücksetzen",
            "Hier entlang:\n\nhttps://example.com/r/{}",
        ),
        (
            "Ada invited you",
            "[Join the team](https://example.com/j/{})",
        ),
    ] {
        assert_withheld(Link, subject, text, TOKEN);
        assert!(
            masked(subject, &text.replace("{}", TOKEN))
                .contains("https://example.com/[withheld:link:")
        );
    }
}

#[test]
fn passwords_and_keys_are_withheld() {
    assert_withheld(
        Password,
        "Welcome",
        "User: ada\nTemporary password: {}\n",
        "t7#Qm!x2Lp",
    );
    assert_withheld(
        Password,
        "Bienvenue",
        "Votre mot de passe est {}.",
        "vK29sLq0",
    );
    let block = format!(
        "-----BEGIN RSA {0}-----\n{TOKEN}{TOKEN}\n-----END RSA {0}-----",
        "PRIVATE KEY"
    );
    for key in [
        format!("ghp_{TOKEN}{TOKEN}"),
        format!("sk-{TOKEN}"),
        format!("AKIA{}", "Q7XW2M4KZP9RT5LB"),
        block,
    ] {
        assert_withheld(Key, "Deploy", "Use {} for now.", &key);
        assert!(holds_key(&key));
    }
    assert_withheld(Key, "Deploy", "API_KEY=\"{}\"", TOKEN);
    assert_withheld(
        Key,
        "Deploy",
        "postgres://app:{}@db.example.com/main",
        TOKEN,
    );
}

#[test]
fn what_a_reader_needs_stays() {
    for text in [
        "Order 482913 has shipped. Tracking code: 1Z999AA10123456784. Call +1 202 555 0143."
            .to_owned(),
        "Join the meeting. Meeting ID: 482 913 004\nPasscode: 771204".to_owned(),
        "Your booking is confirmed. Confirmation code: K4TQ9Z".to_owned(),
        "Take 10% off with the code SPRING10 at checkout.".to_owned(),
        "The login page fails with error code 50012 since 2026-03-01.".to_owned(),
        "Your password was changed on 2026-03-01 from 203.0.113.9.".to_owned(),
        format!("Unsubscribe <https://example.com/unsubscribe?token={TOKEN}>"),
        format!("Read on <https://example.com/c/{TOKEN}>"),
        format!("Your order <https://example.com/order/confirmation?key={TOKEN}>"),
    ] {
        assert_eq!(masked("News", &text), format!("News\n{text}"));
    }
}

#[test]
fn a_masked_text_has_nothing_more_to_mask() {
    let once = masked(
        "Sign in",
        &format!("Your code is 482913. It lasts until 2030.\nhttps://example.com/login/{TOKEN}"),
    );
    assert!(Secrets::find("", [&*once]).is_empty(), "{once}");
}

#[test]
fn a_right_guess_and_a_wrong_one_are_treated_alike() {
    let hides = |query: &str, code: &str| {
        let text = format!("Your login code is {code}. Card 4242.");
        Query::read(query).could_guess(&Secrets::find("Bank", [&*text]), || masked("Bank", &text))
    };
    for query in [
        "482913",
        "-482913",
        "bank OR 48",
        "subject:482913",
        "\"is 4242\"",
        "is AROUND 1 4242",
        "is-4242",
    ] {
        assert!(hides(query, "482913") && hides(query, "111111"), "{query}");
    }
    for query in [
        "",
        "bank",
        "invoice OR login",
        "newer_than:2d after:2026/01/01",
        "4242",
    ] {
        assert!(!hides(query, "482913"), "{query}");
    }
    assert!(crate::could_guess(
        "is:482913",
        "Sign in",
        "Your code is 482913"
    ));
    assert!(
        hides("kqwm", "KQWM-ZRTD") && hides("kqwm", "BBBB-CCCC") && !hides("login", "KQWM-ZRTD")
    );
}

proptest! {
    #![
        proptest_config(
            ProptestConfig { cases: 2000, failure_persistence: None, ..Default::default() }
        )
    ]

    #[test]
    fn no_text_breaks_the_finder_and_no_found_value_is_left(
        subject in "\\PC{0,12}",
        text in "(code|Password:|token |https://|İ|验证码|１２３|verify|\\[withheld:|code:|\\]|\
            -----BEGIN PRIVATE KEY|-----END |@|%|\n| |[0-9]{1,6}|[A-Za-z0-9]{18}|[-./:?=]|\
            \\PC){0,40}",
    ) {
        let secrets = Secrets::find(&subject, [&*text]);
        let shown = secrets.mask(&text, |_| "█".to_owned());
        for secret in secrets.all().iter().filter(|secret| secret.value.len() >= 8) {
            prop_assert!(!shown.contains(&secret.value));
        }
    }
}

#[test]
fn a_token_in_the_place_of_a_links_host_is_withheld() {
    for link in [
        "https://k7Qw2Zr9Xp4Lm8Tn3B/",
        "app://k7Qw2Zr9Xp4Lm8Tn3B/verify",
    ] {
        let text = format!("Verify your address: {link}");
        let shown = Secrets::find("", [&*text]).mask(&text, |_| "█".to_owned());
        assert!(!shown.contains("k7Qw"), "{shown}");
    }
}

#[test]
fn a_links_marker_does_not_begin_with_a_password_that_is_in_its_address() {
    let text = "-----BEGIN PRIVATE KEY-----END -----BEGIN PRIVATE KEY验证码\
        https://[withheld:aa00aaAA0aA0a0Aa0A?@";
    let secrets = Secrets::find("", [text]);
    let shown = secrets.mask(text, |_| "█".to_owned());
    for secret in secrets.all() {
        assert!(
            !shown.contains(&secret.value),
            "{:?} in {shown}",
            secret.value
        );
    }
}
