//! From an account to the route that its owner chose. Custody refuses the other route's requests.

use crate::api::{Listed, Reads};
use crate::mcp::Mcp;
use crate::rest::Rest;
use vestibule_custody::Reader;
use vestibule_protocol::{ApiRoute, Result};

/// Each has 250 calendars.
const MAX_LIST_PAGES: usize = 4;

pub fn reads(reader: &Reader) -> Box<dyn Reads + '_> {
    match reader.account().route {
        ApiRoute::Rest => Box::new(Rest(reader)),
        ApiRoute::Mcp => Box::new(Mcp(reader)),
    }
}

/// Fails for an account on the other route. `what` ends the sentence "The MCP servers cannot".
pub fn require_rest(reader: &Reader, what: &str) -> Result<()> {
    match reader.account().route {
        ApiRoute::Rest => Ok(()),
        ApiRoute::Mcp => Err(ApiRoute::only_by_rest(what)),
    }
}

pub async fn all_calendars(reader: &Reader) -> Result<Vec<Listed>> {
    let (mut calendars, mut next) = (Vec::new(), None);
    for _ in 0..MAX_LIST_PAGES {
        let page = reads(reader).calendars(next).await?;
        calendars.extend(page.items);
        next = page.next;
        if next.is_none() {
            break;
        }
    }
    Ok(calendars)
}
