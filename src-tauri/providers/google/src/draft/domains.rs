//! Whether two addresses belong to one organisation.

/// Anyone can get an address at these, in whichever country's form.
const OPEN_TO_ALL: [&str; 30] = [
    "126",
    "163",
    "aol",
    "daum",
    "fastmail",
    "gmail",
    "gmx",
    "googlemail",
    "hey",
    "hotmail",
    "icloud",
    "live",
    "mac",
    "mail",
    "me",
    "msn",
    "naver",
    "onmicrosoft",
    "outlook",
    "pm",
    "proton",
    "protonmail",
    "qq",
    "tuta",
    "tutanota",
    "web",
    "yahoo",
    "yandex",
    "ymail",
    "zoho",
];

/// The registered domain, such as `example.co.uk` for `desk@help.example.co.uk`. `None` where
/// sharing it says nothing of who someone is.
pub fn organisation(address: &str) -> Option<String> {
    let host = address.rsplit_once('@')?.1.to_lowercase();
    let domain = psl::domain_str(&host)?;
    (!OPEN_TO_ALL.contains(&domain.split('.').next()?)).then(|| domain.to_owned())
}

pub fn are_colleagues(one: &str, other: &str) -> bool {
    organisation(one).is_some_and(|domain| Some(domain) == organisation(other))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_domain_that_someone_registered_makes_colleagues() {
        assert!(are_colleagues(
            "no-reply@mail.example.org",
            "desk@Help.Example.org"
        ));
        for (one, other) in [
            ("a@example.org", "a@example.org.example.net"),
            ("a@example.co.uk", "a@another-example.co.uk"),
            ("a@gmail.com", "b@gmail.com"),
            ("a@yahoo.co.jp", "b@yahoo.co.jp"),
            ("nobody", "nobody"),
        ] {
            assert!(!are_colleagues(one, other), "{one} {other}");
        }
    }
}
