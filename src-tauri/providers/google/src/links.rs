//! Google's pages. The API defines no links; these are forms that others have checked.

use url::form_urlencoded::byte_serialize;
use vestibule_custody::ConnectedAccount;

pub const CONNECTIONS: &str = "https://myaccount.google.com/connections";
pub const CLIENTS: &str = "https://console.cloud.google.com/auth/clients";
pub const AUDIENCE: &str = "https://console.cloud.google.com/auth/audience";

/// `/u/0/` would open whichever account signed in first.
fn mail(account: &ConnectedAccount, place: &str) -> String {
    format!(
        "https://mail.google.com/mail/?authuser={}#{place}",
        encoded(&account.name)
    )
}

pub fn thread(account: &ConnectedAccount, thread: &str) -> String {
    mail(account, &format!("all/{}", encoded(thread)))
}

/// No link to a single new draft works.
pub fn drafts(account: &ConnectedAccount) -> String {
    mail(account, "drafts")
}

/// A link that Calendar or Drive gave, made to open in the right account.
pub fn in_account(account: &ConnectedAccount, link: &str) -> Option<String> {
    let mut url = url::Url::parse(link)
        .ok()
        .filter(|url| url.scheme() == "https")?;
    url.query_pairs_mut().append_pair("authuser", &account.name);
    Some(url.into())
}

/// The id in a link to a Drive file or a document, and the key that such a link may have. Any
/// other text is taken to be an id.
pub fn file_id(text: &str) -> (String, Option<String>) {
    let link = url::Url::parse(text).or_else(|_| url::Url::parse(&format!("https://{text}")));
    let Some(url) = link
        .ok()
        .filter(|url| matches!(url.domain(), Some("drive.google.com" | "docs.google.com")))
    else {
        return (text.to_owned(), None);
    };
    let parameter = |wanted| {
        Some(
            url.query_pairs()
                .find(|(name, _)| name == wanted)?
                .1
                .into_owned(),
        )
    };
    let in_path = url.path_segments().and_then(|path| {
        path.skip_while(|segment| !matches!(*segment, "d" | "folders"))
            .nth(1)
    });
    (
        in_path
            .map(str::to_owned)
            .or_else(|| parameter("id"))
            .unwrap_or_default(),
        parameter("resourcekey"),
    )
}

/// The id in a link that [`thread`] made. Any other text is taken to be an id.
pub fn thread_id(text: &str) -> &str {
    text.strip_prefix("https://mail.google.com/")
        .and_then(|link| link.rsplit('/').next())
        .unwrap_or(text)
}

/// Where an API is switched on. A client id begins with its project's number.
pub fn enable_api(account: &ConnectedAccount, service: &str) -> String {
    let client = account.issuer().map_or("", |issuer| &issuer.client_id);
    let project: String = client.chars().take_while(char::is_ascii_digit).collect();
    format!("https://console.developers.google.com/apis/api/{service}/overview?project={project}")
}

fn encoded(text: &str) -> String {
    byte_serialize(text.as_bytes()).collect()
}
