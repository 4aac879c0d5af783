//! One cheap read of an API. Listing tools needs no token, so only a real read proves anything.

use crate::api::{Api, PRIMARY, Wanted};
use crate::rest::{Quota, calendar};
use crate::route::reads;
use vestibule_custody::Reader;
use vestibule_protocol::{ApiRoute, Grant, Result};
use vestibule_support::clock;

pub async fn probe(reader: &Reader, api: Api) -> Result<String> {
    let (reads, account) = (reads(reader), reader.account());
    match api {
        Api::Gmail if account.route == ApiRoute::Mcp => drop(reads.drafts(None).await?),
        Api::Gmail => {
            reads.history_id().await?;
            let spent = reader.memory::<Quota>().spent();
            return Ok(format!(
                "Answers. Vestibule used about {spent} quota units in the last minute."
            ));
        }
        Api::Calendar if !account.capabilities.contains(&Grant::CalendarRead) => {
            calendar::free_busy(reader, &[PRIMARY], (clock::now(), clock::from_now(3600))).await?;
        }
        Api::Calendar => drop(reads.describe_calendar(PRIMARY).await?),
        Api::Drive => drop(reads.files(Wanted::default(), 1, None).await?),
    }
    Ok("Answers.".to_owned())
}
