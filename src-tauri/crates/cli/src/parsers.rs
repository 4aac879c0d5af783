//! Parsers for the arguments that several commands take.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use vestibule_protocol::{Grant, Provider};

/// Takes those of `grants`, and lets help and completions list them.
pub fn grant_among(grants: impl Fn(&Grant) -> bool) -> impl TypedValueParser<Value = Grant> {
    let values = Grant::ALL.iter().copied().filter(grants);
    PossibleValuesParser::new(
        values.map(|grant| PossibleValue::new(grant.as_str()).help(grant.title())),
    )
    .try_map(|name| name.parse::<Grant>())
}

pub fn provider() -> impl TypedValueParser<Value = Provider> {
    PossibleValuesParser::new(Provider::ALL.iter().map(|provider| provider.as_str()))
        .try_map(|name| name.parse::<Provider>())
}

/// `GRANT:ACCOUNT`.
pub fn exception(text: &str) -> Result<(Grant, String), String> {
    let (grant, account) = text.split_once(':').ok_or("give it as GRANT:ACCOUNT")?;
    Ok((grant.parse()?, account.to_owned()))
}
