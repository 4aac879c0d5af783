//! Starting and ending a Google grant.

use crate::links;
use jiff::SignedDuration;
use url::Url;
use vestibule_custody::{ApiRequest, CodeFlow, ConnectedAccount, Expected, Issuer, Revoker};
use vestibule_protocol::{
    ApiRoute, CALENDAR_LIST, ClientKind, Code, GMAIL_DRAFTS_CREATE, GOOGLE_IOS_REDIRECT,
    GOOGLE_WEB_REDIRECT, GoogleClient, Grant, Problem, Provider, Result, StartSignIn, Timestamp,
    choose_google_client, google_scopes, loopback_socket,
};
use vestibule_support::ids;

pub const ISSUER: &str = "https://accounts.google.com";
const CONSENT_PAGE: &str = "https://accounts.google.com/o/oauth2/v2/auth";
const TOKEN_URL: &str = "https://oauth2.googleapis.com/token";
const REVOKE_URL: &str = "https://oauth2.googleapis.com/revoke";
/// Seven days, with room for the time that the exchange took.
const TESTING_LIFETIME: SignedDuration = SignedDuration::from_hours(7 * 24 + 1);

pub fn plan(
    clients: &[GoogleClient],
    request: &StartSignIn,
    known: Option<&ConnectedAccount>,
) -> Result<CodeFlow> {
    let own_client = known
        .and_then(|account| account.issuer())
        .map(|issuer| &issuer.client_id);
    let client = choose_google_client(clients, request.client.as_ref().or(own_client))?.clone();

    // Installed apps get no incremental consent, so a reconnect asks again for all that the account
    // had.
    let route = request
        .route
        .or(known.map(|account| account.route))
        .unwrap_or_default();
    let is_kept = |job: &Grant| {
        // The MCP route has the wide Drive scope by need, so a change of route can give it up.
        let is_by_need =
            *job == Grant::DriveContent && known.is_some_and(|it| it.route == ApiRoute::Mcp);
        route.serves(*job) && !is_by_need
    };
    let kept = known
        .iter()
        .flat_map(|account| account.capabilities.iter().copied())
        .filter(is_kept);
    let jobs = request.capabilities.iter().copied().chain(kept).collect();
    request
        .capabilities
        .iter()
        .try_for_each(|job| route.check(*job))?;
    if known.is_none() && request.capabilities.is_empty()
        || !request
            .capabilities
            .iter()
            .all(|job| job.applies_to(Provider::Google))
    {
        return Err(Code::BadRequest.saying(
            "Choose what Google is for: one or more of mail-read, mail-draft, calendar-read, \
             calendar-free, drive-read and drive-content.",
        ));
    }
    // The narrow draft scope is swapped for the one that could send only when the owner asks for
    // drafts anew.
    let had =
        |wanted| known.is_some_and(|account| account.scopes.iter().any(|scope| scope == wanted));
    let keeps_draft_only =
        !request.capabilities.contains(&Grant::MailDraft) && had(GMAIL_DRAFTS_CREATE);
    let whole = StartSignIn {
        capabilities: jobs,
        route: Some(route),
        draft_only: request.draft_only || keeps_draft_only,
        list_calendars: request.list_calendars || had(CALENDAR_LIST),
        ..request.clone()
    };
    let scopes = google_scopes(&whole).into_iter().map(|scope| scope.id);
    let nonce = ids::unguessable()?;
    let mut parameters = vec![
        (
            "scope",
            scopes
                .chain(["email", "profile"])
                .collect::<Vec<_>>()
                .join(" "),
        ),
        ("nonce", nonce.clone()),
        ("access_type", "offline".to_owned()),
        (
            "prompt",
            if known.is_some() {
                "consent"
            } else {
                "select_account consent"
            }
            .to_owned(),
        ),
    ];
    parameters.extend(known.map(|account| ("login_hint", account.name.clone())));
    let url = |text| Url::parse(text).map_err(|_| Code::Internal);
    Ok(CodeFlow {
        redirect_uri: redirect_uri(&client, request.redirect_uri.as_deref())?,
        on_own_page: client.kind == ClientKind::Web,
        issuer: Issuer {
            client_id: client.id,
            token_url: url(TOKEN_URL)?,
            revoke_url: Some(url(REVOKE_URL)?),
            resource: None,
        },
        consent_page: url(CONSENT_PAGE)?,
        parameters,
        nonce,
        iss: Expected {
            issuer: ISSUER.to_owned(),
            required: false,
        },
    })
}

/// Google shows a wrong redirect on its own page and never calls back, so it is refused here, with
/// advice.
fn redirect_uri(client: &GoogleClient, asked: Option<&str>) -> Result<String> {
    let is_loopback = |uri: &&str| loopback_socket(uri).is_some();
    let registered = &client.redirect_uris;
    let (chosen, advice) = match client.kind {
        ClientKind::Desktop => (
            asked.filter(is_loopback),
            "A Desktop client needs a loopback redirect_uri, such as http://127.0.0.1:PORT."
                .to_owned(),
        ),
        ClientKind::Ios => (
            Some(GOOGLE_IOS_REDIRECT).filter(|own| asked.is_none_or(|asked| asked == *own)),
            format!(
                "An iOS-type client redirects to {GOOGLE_IOS_REDIRECT}. Leave redirect_uri out."
            ),
        ),
        ClientKind::Web => {
            let wanted = asked.or(registered
                .iter()
                .any(|uri| uri == GOOGLE_WEB_REDIRECT)
                .then_some(GOOGLE_WEB_REDIRECT));
            (
                registered
                    .iter()
                    .map(String::as_str)
                    .find(|uri| wanted.is_none_or(|wanted| wanted == *uri)),
                format!(
                    "A Web client needs a redirect that its file lists. In Google's console \
                     register {GOOGLE_WEB_REDIRECT} (for a remote body, \
                     https://ITS-HOST/oauth/google/callback), then import the file again."
                ),
            )
        }
    };
    chosen
        .map(str::to_owned)
        .ok_or_else(|| Code::RedirectRefused.saying(advice))
}

/// The problem of a grant that has reached, by `time`, the end that Google gave it. One that dies
/// earlier was revoked.
pub fn lapse(account: &ConnectedAccount, time: Timestamp) -> Option<Problem> {
    let ends = account.ends.filter(|ends| time >= *ends)?;
    Some(
        match ends.duration_since(account.since) <= TESTING_LIFETIME {
            true => Problem::from(Code::TestingExpired).with_link(links::AUDIENCE),
            false => Code::Reconnect.into(),
        },
    )
}

pub async fn revoke(revoker: &Revoker) -> Result<()> {
    let response = revoker
        .post_token(ApiRequest::post(REVOKE_URL, &[])?, &[])
        .await?;
    let already_dead = || {
        response.status == 400
            && response
                .json::<serde_json::Value>()
                .is_ok_and(|body| body["error"] == "invalid_token")
    };
    if response.status.is_success() || already_dead() {
        Ok(())
    } else {
        Err(Code::RevokeFailed.into())
    }
}
