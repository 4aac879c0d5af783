//! The OAuth clients that the owner imports. A file's own endpoints are ignored: ours are pinned.

use serde::Deserialize;
use serde_json::Value;
use vestibule_custody::Clients;
use vestibule_protocol::{
    ClientKind, Code, Entered, GOOGLE_IOS_BUNDLE_ID, GoogleClient, MAX_CLIENT_FILE_BYTES, Problem,
    Result, reveal_line, shorten,
};

const MAX_CLIENTS: usize = 20;
const NEXT_STEP: &str =
    "In Google's console, open Clients, create a Desktop client and download its JSON.";

struct ClientFile {
    public: GoogleClient,
    secret: Option<Entered>,
}

pub fn import_client(clients: &Clients, file: &[u8]) -> Result<GoogleClient> {
    let ClientFile {
        public: new,
        secret,
    } = read(file)?;
    clients.import(&new.id, secret.as_ref(), |all: Vec<GoogleClient>| match all
        .iter()
        .find(|it| it.id == new.id)
    {
        Some(known) if known.kind != new.kind => Err(Code::BadClientFile.saying(format!(
            "That client id is already imported as a {} client. Check the file, or remove that \
             client first.",
            known.kind
        ))),
        // The owner imports a Web client again after registering another redirect.
        Some(known) => Ok(GoogleClient {
            redirect_uris: new.redirect_uris.clone(),
            ..known.clone()
        }),
        None if all.len() >= MAX_CLIENTS => Err(Code::TooLarge.saying(format!(
            "A home holds at most {MAX_CLIENTS} Google clients. Remove one first."
        ))),
        None => Ok(new.clone()),
    })
}

fn this_is(what: &str) -> Problem {
    Code::BadClientFile.saying(format!(
        "This is {what}, not an OAuth client file. Nothing was changed. {NEXT_STEP}"
    ))
}

fn read(file: &[u8]) -> Result<ClientFile> {
    if file.len() > MAX_CLIENT_FILE_BYTES {
        return Err(Code::TooLarge.saying(format!(
            "This file is far too large to be an OAuth client file, which has under 2 KB. \
             {NEXT_STEP}"
        )));
    }
    let (text, ..) = encoding_rs::UTF_8.decode(file);
    match text.trim() {
        "" => Err(this_is("an empty file")),
        text if text.starts_with('<') => read_plist(text),
        text if text.starts_with("-----BEGIN") => Err(this_is("a key or certificate")),
        text => match serde_json::from_str(text) {
            Ok(json) => read_json(&json),
            Err(error) if text.starts_with('{') => Err(this_is(&format!(
                "broken JSON (line {}, column {})",
                error.line(),
                error.column()
            ))),
            Err(_) => Err(this_is("a file that is not JSON")),
        },
    }
}

fn read_json(json: &Value) -> Result<ClientFile> {
    let has = |key| json.get(key).is_some();
    let (kind, fields) = match (
        json.get("installed"),
        json.get("web"),
        json.get("type").and_then(Value::as_str),
    ) {
        (_, _, Some("service_account")) => return Err(this_is("a service-account key")),
        (_, _, Some(kind))
            if kind.starts_with("external_account") || kind.ends_with("service_account") =>
        {
            return Err(this_is("a credential for a service or external account"));
        }
        _ if has("refresh_token") || has("access_token") || has("token") => {
            return Err(this_is("a token file (a live sign-in: keep it private)"));
        }
        (Some(fields), None, _) => (ClientKind::Desktop, fields),
        (None, Some(fields), _) => (ClientKind::Web, fields),
        _ => return Err(this_is("some other JSON")),
    };
    let text = |key| {
        fields
            .get(key)
            .and_then(Value::as_str)
            .map(str::trim)
            .filter(|text| !text.is_empty())
    };
    let id = client_id(text("client_id"))?;
    let secret = text("client_secret").ok_or_else(|| {
        Code::BadClientFile.saying(
            "This client file has no secret: Google includes it only when the secret is created. \
             Open the client in Google's console, choose Add secret, and download the file then.",
        )
    })?;
    let registered = fields
        .get("redirect_uris")
        .and_then(Value::as_array)
        .filter(|_| kind == ClientKind::Web);
    let redirect_uris = registered
        .into_iter()
        .flatten()
        .filter_map(Value::as_str)
        .map(str::to_owned)
        .collect();
    let project = text("project_id").map(|project| shorten(&reveal_line(project), 60));
    Ok(ClientFile {
        public: GoogleClient {
            id,
            kind,
            project,
            redirect_uris,
        },
        secret: Some(Entered::new(secret.to_owned())),
    })
}

fn read_plist(text: &str) -> Result<ClientFile> {
    #[derive(Deserialize)]
    #[serde(rename_all = "SCREAMING_SNAKE_CASE")]
    struct Plist {
        client_id: String,
        bundle_id: String,
    }
    // The real file is flat. A deep one would overflow the parser's stack.
    let is_flat = text.matches("<dict").count() + text.matches("<array").count() <= 16;
    let plist = is_flat
        .then(|| plist::from_reader_xml::<_, Plist>(text.as_bytes()).ok())
        .flatten();
    let plist = plist.ok_or_else(|| this_is("a web page or some other XML"))?;
    if plist.bundle_id != GOOGLE_IOS_BUNDLE_ID {
        return Err(Code::BadClientFile.saying(format!(
            "This iOS-type client is for another app. Create one with the bundle id \
             {GOOGLE_IOS_BUNDLE_ID}, or use a Desktop client."
        )));
    }
    let public = GoogleClient {
        id: client_id(Some(&plist.client_id))?,
        kind: ClientKind::Ios,
        project: None,
        redirect_uris: Vec::new(),
    };
    Ok(ClientFile {
        public,
        secret: None,
    })
}

fn client_id(id: Option<&str>) -> Result<String> {
    let is_plain = |id: &&str| {
        (1..=200).contains(&id.len())
            && id
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "-._".contains(c))
    };
    id.filter(is_plain)
        .map(str::to_owned)
        .ok_or_else(|| this_is("a file without a usable client id"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    const DESKTOP: &str =
        r#"{"installed":{"client_id":"1-a.apps.googleusercontent.com","client_secret":"hush"}}"#;

    #[test]
    fn a_client_file_reads_however_an_editor_saved_it() {
        let pretty = format!("{:#}\n", serde_json::from_str::<Value>(DESKTOP).unwrap())
            .replace('\n', "\r\n");
        let utf16: Vec<u8> = format!("\u{feff}{pretty}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect();
        for file in [
            DESKTOP.as_bytes(),
            pretty.as_bytes(),
            format!("\u{feff}{DESKTOP}").as_bytes(),
            &utf16,
        ] {
            assert_eq!(
                read(file).ok().unwrap().public.id,
                "1-a.apps.googleusercontent.com"
            );
        }
    }

    #[test]
    fn a_deep_plist_is_refused() {
        let deep = format!("<plist><dict><key>a</key>{}", "<array>".repeat(9000));
        assert_eq!(
            read(deep.as_bytes()).err().unwrap().error,
            Code::BadClientFile
        );
    }

    proptest! {
        #![
            proptest_config(
                ProptestConfig {
                    cases: 2000,
                    rng_seed: proptest::test_runner::RngSeed::Fixed(5),
                    failure_persistence: None,
                    ..Default::default()
                }
            )
        ]

        #[test]
        fn a_damaged_file_is_read_or_named_but_never_echoed(
            at: prop::sample::Index, cut in 0..20usize, put: Vec<u8>
        ) {
            let mut file = DESKTOP.as_bytes().to_vec();
            let at = at.index(file.len());
            file.splice(at..(at + cut).min(file.len()), put);
            if let Err(problem) = read(&file) {
                prop_assert!(
                    problem.error == Code::BadClientFile && !problem.message.contains("hush")
                );
            }
        }
    }
}
