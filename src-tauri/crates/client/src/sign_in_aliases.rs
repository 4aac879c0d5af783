//! The three requests of a sign-in. A body from before they served every provider knows them only
//! by their aliases.

use crate::BodyConnection;
use vestibule_protocol::{
    Account, Code, CompleteGoogle, CompleteLinear, CompleteSignIn, DeviceCode, PollGithub,
    PollSignIn, Polled, Provider, Result, StartGithub, StartGoogle, StartLinear, StartSignIn,
    Started,
};

fn is_unknown<T>(outcome: &Result<T>) -> bool {
    outcome
        .as_ref()
        .is_err_and(|problem| problem.error == Code::UnknownRoute)
}

pub async fn start(body: &impl BodyConnection, request: StartSignIn) -> Result<Started> {
    let outcome = body.call(request.clone()).await;
    let StartSignIn {
        provider,
        account,
        capabilities,
        redirect_uri,
        client,
        draft_only,
        list_calendars: _,
        route,
    } = request;
    match (is_unknown(&outcome), provider) {
        (true, Provider::Google) => {
            body.call(StartGoogle {
                capabilities,
                redirect_uri,
                account,
                client,
                draft_only,
                // Such a body has only REST, and refuses a request that names a route.
                route: route.filter(|route| !route.is_default()),
            })
            .await
        }
        (true, Provider::Linear) => {
            body.call(StartLinear {
                redirect_uri,
                account,
            })
            .await
        }
        (true, Provider::Github) => {
            let DeviceCode {
                flow,
                user_code,
                verification_uri,
                interval,
            } = body.call(StartGithub { account }).await?;
            Ok(Started {
                flow,
                authorize_url: verification_uri,
                user_code: Some(user_code),
                interval: Some(interval),
            })
        }
        _ => outcome,
    }
}

pub async fn complete_sign_in(
    body: &impl BodyConnection,
    request: CompleteSignIn,
) -> Result<Account> {
    let outcome = body.call(request.clone()).await;
    match (is_unknown(&outcome), request.provider) {
        (true, Provider::Google) => body.call(CompleteGoogle(request.redirect)).await,
        (true, Provider::Linear) => body.call(CompleteLinear(request.redirect)).await,
        _ => outcome,
    }
}

pub async fn poll(body: &impl BodyConnection, flow: String) -> Result<Polled> {
    let outcome = body.call(PollSignIn { flow: flow.clone() }).await;
    if is_unknown(&outcome) {
        body.call(PollGithub { flow }).await
    } else {
        outcome
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;
    use vestibule_protocol::{Call, Request};

    struct OlderBody;

    impl BodyConnection for OlderBody {
        async fn call<C: Call + Send>(&self, call: C) -> Result<C::Reply> {
            let reply = match call.into() {
                Request::StartGoogle(_) | Request::StartLinear(_) => {
                    json!({"flow": "f", "authorize_url": "page"})
                }
                Request::StartGithub(_) => {
                    json!({
                        "flow": "f",
                        "verification_uri": "page",
                        "user_code": "A",
                        "interval": 5
                    })
                }
                Request::PollGithub(_) => json!({"status": "pending", "interval": 7}),
                Request::CompleteGoogle(_) | Request::CompleteLinear(_) => {
                    return Err(Code::ConsentDenied.into());
                }
                _ => return Err(Code::UnknownRoute.into()),
            };
            Ok(serde_json::from_value(reply).unwrap())
        }
    }

    #[tokio::test]
    async fn each_step_reaches_an_older_body_by_its_alias() {
        for provider in [Provider::Google, Provider::Github, Provider::Linear] {
            let started = start(&OlderBody, StartSignIn::new(provider, None))
                .await
                .unwrap();
            assert_eq!(
                (&*started.authorize_url, started.user_code.is_some()),
                ("page", provider == Provider::Github)
            );
        }
        assert_eq!(
            poll(&OlderBody, "f".into()).await,
            Ok(Polled::Pending { interval: 7 })
        );
        for provider in [Provider::Google, Provider::Linear] {
            let redirect =
                serde_json::from_value(json!({"state": "s", "error": "access_denied"})).unwrap();
            let ended = complete_sign_in(&OlderBody, CompleteSignIn { provider, redirect }).await;
            assert_eq!(ended.unwrap_err().error, Code::ConsentDenied);
        }
    }
}
