//! All that a provider and a kind of write must give to custody and the ledger.

use super::fake_notes::Note;
use crate::{Attempt, Finding, Needs, Proposal, WriteKind};
use async_trait::async_trait;
use http::StatusCode;
use serde::Deserialize;
use serde_json::{Value, json};
use vestibule_custody::{
    ApiRequest, Candidate, ConnectedAccount, Granted, Identified, Purpose, Reader, Response,
    Revoker, Rule, Service, WriteError,
};
use vestibule_protocol::{Changes, Check, Code, Grant, Problem, Provider, Result, Sheet, Write};

const API: &str = "https://notes.example.com";
/// Any provider and grant will do, since the ledger tells none apart.
pub const PROVIDER: Provider = Provider::ALL[0];
pub const GRANT: Grant = Grant::ALL[0];

pub struct Notes;

#[async_trait]
impl Service for Notes {
    fn rules(&self) -> &'static [Rule] {
        const RULES: &[Rule] = &[
            Rule::new(Purpose::Read, "GET", "notes.example.com/target"),
            Rule::new(Purpose::Read, "GET", "notes.example.com/notes"),
            Rule::new(Purpose::Write, "POST", "notes.example.com/notes"),
        ];
        RULES
    }

    fn refusal(&self, _: &Reader, response: &Response) -> Problem {
        match response.status {
            StatusCode::NOT_FOUND => Code::NotFound.into(),
            StatusCode::LOCKED => Code::SsoRequired.into(),
            _ => Code::BadRequest.into(),
        }
    }

    fn refuses_in_passing(&self, response: &Response) -> bool {
        response.status == StatusCode::PRECONDITION_FAILED
    }

    async fn identify(&self, _: &Candidate, _: &Granted) -> Result<Identified> {
        Ok(owner())
    }

    async fn revoke(&self, _: &Revoker) -> Result<bool> {
        Ok(false)
    }

    async fn probe(&self, _: &Reader) -> Vec<Check> {
        Vec::new()
    }
}

pub fn owner() -> Identified {
    Identified {
        subject: "1".into(),
        name: "owner@example.com".into(),
        person_name: None,
        scopes: Vec::new(),
        capabilities: [GRANT].into(),
        ends: None,
    }
}

pub fn proposal(text: &str) -> Proposal {
    Proposal::new(
        Write::Other(json!({"kind": "note", "text": text})),
        "notebook".into(),
    )
}

pub fn kind(_: Provider, proposal: &Proposal) -> Option<Box<dyn WriteKind + '_>> {
    let Write::Other(write) = &proposal.write else {
        return None;
    };
    Some(Box::new(NewNote {
        text: write["text"].as_str()?,
    }))
}

struct NewNote<'a> {
    text: &'a str,
}

#[derive(Deserialize)]
struct Listing {
    notes: Vec<Note>,
}

async fn get(reader: &Reader, path: &str) -> Result<Response> {
    let response = reader.read(&ApiRequest::get(API, &[path])?).await?;
    if response.status.is_success() {
        Ok(response)
    } else {
        Err(reader.refusal(&response))
    }
}

#[async_trait]
impl WriteKind for NewNote<'_> {
    fn sheet(&self) -> Sheet {
        Sheet {
            verb: "Add note".into(),
            text: Some(self.text.into()),
            ..Sheet::default()
        }
    }

    fn needs(&self) -> Needs<'_> {
        Needs {
            to_write: GRANT,
            to_read: None,
            project: None,
            channel: None,
        }
    }

    fn essence(&self) -> Value {
        self.text.into()
    }

    fn can_be_revised(&self) -> bool {
        true
    }

    fn quotes_others(&self) -> bool {
        false
    }

    async fn resolve_again(&self, _: &Reader, _: &Changes) -> Result<Proposal> {
        Ok(proposal(&self.sheet().text.unwrap()))
    }

    async fn check_target(&self, reader: &Reader) -> Result<Vec<String>> {
        get(reader, "target").await.map(|_| Vec::new())
    }

    async fn request(&self, _: &Reader, marker: &str) -> Result<ApiRequest> {
        Ok(ApiRequest::post(API, &["notes"])?.json(&json!({"marker": marker, "text": self.text})))
    }

    async fn written_id(&self, _: &Reader, _: &Response) -> Result<String, WriteError> {
        Ok("note".into())
    }

    async fn find(&self, reader: &Reader, attempt: &Attempt) -> Result<Finding> {
        let Listing { notes } = get(reader, "notes").await?.json()?;
        Ok(
            match notes.into_iter().find(|note| note.marker == attempt.marker) {
                Some(note) => {
                    let differences = (note.text != self.text).then(|| "text".to_owned());
                    Finding::Found {
                        allowed_for: Vec::new(),
                        id: "note".into(),
                        link: None,
                        differences: differences.into_iter().collect(),
                    }
                }
                None => Finding::NotFound {
                    candidates: Vec::new(),
                    ruled_out: Vec::new(),
                },
            },
        )
    }

    fn where_to_look(&self, _: &ConnectedAccount) -> String {
        API.into()
    }
}
