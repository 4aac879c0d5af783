use base64::prelude::*;
use serde_json::json;
use vestibule_sandbox::google::OWNER;

use super::*;

pub struct Gmail {
    pub sandbox: Sandbox,
    token: String,
}

impl Gmail {
    pub async fn start() -> Self {
        let sandbox = Sandbox::start().await;
        let token = sandbox
            .google(|google| google.access_token(OWNER, &["gmail.readonly", "gmail.compose"]));
        Self { sandbox, token }
    }

    fn call(&self, method: Method, path: &str) -> RequestBuilder {
        let address = format!("https://gmail.googleapis.com/gmail/v1/users/me/{path}");
        request(&self.sandbox, method, &address).bearer_auth(&self.token)
    }

    pub async fn get(&self, path: &str) -> Value {
        send(self.call(Method::GET, path)).await.1
    }

    pub fn draft(&self, headers: &str, thread: Option<&str>) -> RequestBuilder {
        let raw = BASE64_URL_SAFE_NO_PAD.encode(format!(
            "To: bookings@example.net\r\n{headers}\r\n\r\nTwelve.\r\n"
        ));
        self.call(Method::POST, "drafts")
            .json(&json!({"message": {"raw": raw, "threadId": thread}}))
    }
}

#[tokio::test]
async fn a_draft_loses_its_message_id_and_keeps_its_x_headers() {
    let gmail = Gmail::start().await;
    assert_eq!(gmail.get("drafts").await, json!({"resultSizeEstimate": 0}));
    gmail
        .sandbox
        .google(|google| (google.switches.late_listing, google.switches.reencode_body) = (1, true));
    let (_, created) =
        send(gmail.draft("Message-ID:\r\n <ours@example.com>\r\nX-Marker: kept", None)).await;
    let draft = gmail.sandbox.google(|google| google.drafts().remove(0));
    assert!(
        draft
            .header("Message-ID")
            .unwrap()
            .ends_with("@mail.gmail.com>")
    );
    assert_eq!(
        (draft.header("X-Marker"), &*draft.text, &*draft.from),
        (Some("kept"), "Twelve.\n", OWNER)
    );
    assert_eq!(gmail.get("drafts").await.get("drafts"), None);
    assert_eq!(gmail.get("drafts").await["drafts"][0]["id"], created["id"]);
}

#[tokio::test]
async fn a_draft_joins_the_thread_whose_id_it_names() {
    let gmail = Gmail::start().await;
    let source = gmail
        .sandbox
        .google(|google| google.mailbox(OWNER).find("Workshop venue"));
    let binding = format!(
        "Subject: Re: Workshop venue\r\nIn-Reply-To: {0}\r\nReferences: {0}",
        source.message_id
    );
    for (headers, thread) in [
        ("Subject: Numbers", Some(&*source.thread)),
        (&binding, None),
    ] {
        let (_, created) = send(gmail.draft(headers, thread)).await;
        assert_eq!(
            created["message"]["threadId"] == source.thread,
            thread.is_some(),
            "{headers}"
        );
    }
    let thread = gmail
        .get(&format!("threads/{}?format=minimal", source.thread))
        .await;
    assert_eq!(thread["messages"][3]["labelIds"], json!(["DRAFT"]));
}

#[tokio::test]
async fn full_format_is_utf8_under_the_original_label_with_attachments_apart() {
    let gmail = Gmail::start().await;
    let find = |subject| {
        gmail
            .sandbox
            .google(|google| google.mailbox(OWNER).find(subject).id)
    };
    let decode = |body: &Value| BASE64_URL_SAFE.decode(text(body, "data")).unwrap();
    let payload = &gmail
        .get(&format!("messages/{}", find("会議のご案内")))
        .await["payload"];
    assert!(
        payload["headers"]
            .to_string()
            .contains("charset=ISO-2022-JP")
    );
    assert!(decode(&payload["body"]).starts_with("来週の会議".as_bytes()));

    let invoice = format!("messages/{}", find("Invoice"));
    let file = &gmail.get(&invoice).await["payload"]["parts"][1]["body"];
    let file = gmail
        .get(&format!(
            "{invoice}/attachments/{}",
            text(file, "attachmentId")
        ))
        .await;
    assert!(decode(&file).starts_with(b"%PDF"));

    for bytes in [
        &b""[..],
        b"\xff\x00",
        b"Content-Type: multipart/mixed; boundary=a\n\n--a\n--a",
    ] {
        let id = gmail
            .sandbox
            .google(|google| google.mailbox(OWNER).deliver_raw(bytes).id);
        assert_eq!(gmail.get(&format!("messages/{id}")).await["id"], id);
    }
}

#[tokio::test]
async fn searches_page_and_mask() {
    let gmail = Gmail::start().await;
    for (query, hits) in [
        ("subject:\"workshop venue\" -from:me", 2),
        ("has:attachment newer_than:1d", 1),
        ("label:receipts OR label:travel", 3),
        ("from:(billing OR gallery) is:unread after:2020/01/01", 2),
        ("cruise", 0),
        ("cruise in:anywhere", 0),
    ] {
        let (_, found) = send(gmail.call(Method::GET, "messages").query(&[("q", query)])).await;
        assert_eq!(
            found["messages"].as_array().map_or(0, Vec::len),
            hits,
            "{query}"
        );
    }
    let everywhere = [("q", "cruise in:anywhere"), ("includeSpamTrash", "true")];
    let (_, in_spam) = send(gmail.call(Method::GET, "messages").query(&everywhere)).await;
    assert_eq!(in_spam["messages"].as_array().unwrap().len(), 1);
    let first = gmail.get("messages?maxResults=1").await;
    let second = gmail
        .get(&format!(
            "messages?maxResults=1&fields=messages/id&pageToken={}",
            text(&first, "nextPageToken")
        ))
        .await;
    assert_ne!(first["messages"][0]["id"], second["messages"][0]["id"]);
    assert_eq!(
        second,
        json!({"messages": [{"id": second["messages"][0]["id"]}]})
    );
    assert_eq!(
        gmail.get("messages?fields=subject").await["error"]["code"],
        400
    );
}

#[tokio::test]
async fn spent_quota_and_a_missing_scope_are_both_403() {
    let mut gmail = Gmail::start().await;
    gmail
        .sandbox
        .google(|google| google.user(OWNER).usage.units_this_minute = 5996);
    let error = &gmail.get("messages").await["error"];
    assert_eq!(
        [text(error, "status"), text(&error["errors"][0], "reason")],
        ["PERMISSION_DENIED", "rateLimitExceeded"]
    );
    gmail.token = gmail
        .sandbox
        .google(|google| google.access_token(OWNER, &["gmail.drafts.create"]));
    let error = &gmail.get("drafts").await["error"];
    assert_eq!(error["errors"][0]["reason"], "insufficientPermissions");
    assert!(text(error, "message").contains(&gmail.token));
}

#[tokio::test]
async fn the_history_records_each_change_until_it_expires() {
    let gmail = Gmail::start().await;
    let start = gmail.get("profile").await["historyId"]
        .as_str()
        .unwrap()
        .to_owned();
    let since = format!("history?startHistoryId={start}");
    assert_eq!(gmail.get(&since).await, json!({"historyId": start}));
    gmail.sandbox.google(|google| {
        let mailbox = google.mailbox(OWNER);
        let draft = mailbox.add_draft("Subject: Notes\r\n\r\nFirst.");
        mailbox.edit_draft(&draft, "Second.");
        mailbox.set_labels(
            &mailbox.find("Lunch").id,
            &["INBOX", "IMPORTANT", "STARRED"],
        );
    });
    let records = &gmail.get(&since).await["history"];
    for (at, kind) in [
        "messagesAdded",
        "messagesDeleted",
        "messagesAdded",
        "labelsAdded",
    ]
    .into_iter()
    .enumerate()
    {
        assert_eq!(
            records[at][kind][0]["message"]["id"].as_str().unwrap(),
            records[at]["messages"][0]["id"]
        );
    }
    assert_eq!(
        records[4]["labelsRemoved"][0]["labelIds"],
        json!(["UNREAD"])
    );
    assert!(gmail.get(&format!("{since}&maxResults=4")).await["nextPageToken"].is_string());
    gmail
        .sandbox
        .google(|google| google.mailbox(OWNER).expire_history());
    assert_eq!(gmail.get(&since).await["error"]["code"], 404);
}
