//! A server that keeps notes, and fails as it is told to.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use axum::routing::get;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::sync::Arc;
use tokio::runtime::Runtime;
use tokio::sync::Notify;
use vestibule_protocol::Sandbox;

/// What happens to the next write.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Fate {
    #[default]
    Written,
    Altered,
    TargetChanged,
    TargetLocked,
    Refused,
    RefusedOnceInPassing,
    LostBeforeWriting,
    ReplyLost,
    ReplyLostAndListingLags,
    CrashAtTargetCheck,
    CrashBeforeWriting,
    CrashAfterWriting,
    CrashAtReadBack,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Note {
    pub marker: String,
    pub text: String,
}

#[derive(Default)]
pub struct Notebook {
    pub fate: Fate,
    pub notes: Vec<Note>,
    /// The markers of notes that the listing does not show yet.
    pub unlisted: Vec<String>,
    pub crashes_at_listing: bool,
}

#[derive(Clone, Default)]
pub struct FakeNotes {
    pub book: Arc<Mutex<Notebook>>,
    /// Told when a request has reached the point at which the body is to crash. That request is
    /// never answered.
    pub time_to_crash: Arc<Notify>,
}

type Answer = (StatusCode, Json<Value>);

impl FakeNotes {
    pub fn serve(&self, runtime: &Runtime) -> Sandbox {
        let listener = runtime
            .block_on(tokio::net::TcpListener::bind("127.0.0.1:0"))
            .unwrap();
        let address = format!("http://{}", listener.local_addr().unwrap());
        let routes = axum::Router::new()
            .route("/notes.example.com/target", get(check_target))
            .route("/notes.example.com/notes", get(list).post(write));
        runtime.spawn(axum::serve(listener, routes.with_state(self.clone())).into_future());
        address.parse().unwrap()
    }

    fn fate(&self) -> Fate {
        self.book.lock().fate
    }

    async fn crash(&self) -> Answer {
        self.time_to_crash.notify_one();
        std::future::pending().await
    }
}

fn answer(status: StatusCode) -> Answer {
    (status, Json(json!({"status": status.as_u16()})))
}

async fn check_target(State(fake): State<FakeNotes>) -> Answer {
    match fake.fate() {
        Fate::TargetChanged => answer(StatusCode::NOT_FOUND),
        Fate::TargetLocked => answer(StatusCode::LOCKED),
        Fate::CrashAtTargetCheck => fake.crash().await,
        _ => answer(StatusCode::OK),
    }
}

async fn write(State(fake): State<FakeNotes>, Json(mut note): Json<Note>) -> Answer {
    let fate = fake.fate();
    match fate {
        Fate::Refused => return answer(StatusCode::BAD_REQUEST),
        Fate::RefusedOnceInPassing => {
            fake.book.lock().fate = Fate::Written;
            return answer(StatusCode::PRECONDITION_FAILED);
        }
        Fate::LostBeforeWriting => return answer(StatusCode::BAD_GATEWAY),
        Fate::CrashBeforeWriting => return fake.crash().await,
        Fate::Altered => note.text.push('!'),
        Fate::ReplyLostAndListingLags | Fate::CrashAfterWriting | Fate::CrashAtReadBack => {
            fake.book.lock().unlisted.push(note.marker.clone());
        }
        _ => {}
    }
    fake.book.lock().notes.push(note);
    fake.book.lock().crashes_at_listing = fate == Fate::CrashAtReadBack;
    match fate {
        Fate::ReplyLost | Fate::ReplyLostAndListingLags => answer(StatusCode::BAD_GATEWAY),
        Fate::CrashAfterWriting => fake.crash().await,
        _ => answer(StatusCode::OK),
    }
}

async fn list(State(fake): State<FakeNotes>) -> Answer {
    if fake.book.lock().crashes_at_listing {
        return fake.crash().await;
    }
    let book = fake.book.lock();
    let listed: Vec<_> = book
        .notes
        .iter()
        .filter(|note| !book.unlisted.contains(&note.marker))
        .collect();
    (StatusCode::OK, Json(json!({"notes": listed})))
}
