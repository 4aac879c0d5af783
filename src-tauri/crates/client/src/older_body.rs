//! A body of the first release ignores fields that it does not know. Where such a field narrows
//! something, the request must not be sent.

use crate::BodyConnection;
use vestibule_protocol::{Allowance, Code, Guards, ListAccounts, Request, Result};

pub async fn check_understood(body: &impl BodyConnection, request: &Request) -> Result<()> {
    let Some(lacking) = newer_part(request) else {
        return Ok(());
    };
    if body.call(ListAccounts {}).await?.body.revision > 0 {
        return Ok(());
    }
    Err(Code::BadRequest.saying(format!(
        "That server's Vestibule is too old to {lacking}. Upgrade it, or go without."
    )))
}

fn newer_part(request: &Request) -> Option<&'static str> {
    match request {
        Request::AddAgent(it) => newer_limit(&it.allowance),
        Request::UpdateAgent(it) => newer_limit(&it.allowance),
        Request::RestrictAgent(it) => newer_limit(&it.0.allowance),
        Request::Pair(it) => newer_limit(&it.agent.as_ref()?.allowance),
        Request::ListActivity(it) => {
            let by_name = it.agent.is_some() || it.account.is_some();
            let by_time = it.since.is_some() || it.until.is_some();
            (by_name || by_time || it.kind.is_some()).then_some("filter activity")
        }
        _ => None,
    }
}

fn newer_limit(allowance: &Allowance) -> Option<&'static str> {
    if allowance.except.iter().flatten().next().is_some() {
        return Some("give an agent different access in each account");
    }
    let guards = allowance.guards.as_ref()?;
    (!Guards::default().are_within(guards)).then_some("withhold secrets or apply rules")
}

#[cfg(test)]
mod tests {
    use super::*;
    use vestibule_protocol::Grant;

    #[test]
    fn only_a_limit_that_would_be_ignored_needs_a_newer_body() {
        let withholding = |withhold| Allowance {
            except: Some(Default::default()),
            guards: Some(Guards {
                withhold_secrets: Some(withhold),
                ..Guards::default()
            }),
            ..Allowance::default()
        };
        let excepting = Allowance {
            except: Some([("owner@example.com".into(), [Grant::MailDraft].into())].into()),
            ..Allowance::default()
        };
        let limits = [withholding(false), withholding(true), excepting];
        assert_eq!(
            limits.map(|it| newer_limit(&it).is_some()),
            [false, true, true]
        );
    }
}
