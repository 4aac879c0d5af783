//! `doctor --live` for Notion: the shapes of its answers, which have no version, tried on the real
//! workspace.

use crate::create::{self, NewPage};
use crate::ids::given_page;
use crate::{SERVER, page, search};
use vestibule_custody::Reader;
use vestibule_ledger::Proposal;
use vestibule_protocol::{Check, Code, Operation, Result};
use vestibule_support::clock;
use vestibule_toolkit::Assumptions;

const CALLS: [(&str, &[&str]); 3] = [
    ("notion-search", &["query", "page_size"]),
    ("notion-fetch", &["id"]),
    ("notion-create-pages", &["parent", "pages", "allow_async"]),
];
const NO_SUCH_PAGE: &str = "00000000000040008000000000000001";
const TEST_BODY: &str = "# A heading\nVestibule made this page to check its assumptions. You can \
    delete it.\n\n- A list, with **bold**, `code` and under_scores\n- A tag that stays text: <b>\n\
    - A dotted name: example.com\n- Other scripts: Grüße, 日本語, 🙂";

pub async fn check_reads(reader: &Reader) -> Vec<Check> {
    let mut checks = Assumptions::default();
    let offered = SERVER.connection(reader).await.and_then(|it| {
        CALLS
            .iter()
            .try_for_each(|(tool, names)| it.takes(tool, names.iter().copied()))
    });
    checks.note(
        "Notion offers each tool with the arguments that Vestibule gives",
        offered,
        |()| true,
    );
    let hits = checks.note(
        "Every search result can be read",
        search::hits(reader, "the").await,
        |(page, _)| page.unreadable == 0,
    );
    match hits.and_then(|(page, _)| page.items.into_iter().next()) {
        Some(hit) => {
            _ = checks.note(
                "A page's properties and text can be read",
                page::fetch(reader, &hit.id).await,
                |page| page.properties.is_some(),
            )
        }
        None => checks.skip(
            "A page's properties and text can be read",
            "The search found no page.",
        ),
    }
    checks.note_error(
        "A missing page is told from other refusals",
        page::fetch(reader, NO_SUCH_PAGE).await,
        Code::NotFound,
    );
    checks.into()
}

/// `place` is `notion:PAGE`.
pub async fn propose_test_page(reader: &Reader, place: &str) -> Result<Proposal> {
    let parent = given_page("--project", place.trim_start_matches("notion:"))?;
    create::propose(
        reader,
        &parent,
        &format!("Vestibule check [{}]", clock::now()),
        TEST_BODY,
    )
    .await
}

pub async fn check_test_page(
    reader: &Reader,
    written: &NewPage,
    receipt: &Operation,
    id: &str,
) -> Vec<Check> {
    let mut checks = Assumptions::default();
    checks.note(
        "A new page reads back under its parent, with the same words",
        Ok(&receipt.differences),
        |fields| fields.is_empty(),
    );
    checks.note(
        "Its parent lists it at once",
        page::fetch(reader, &written.parent).await,
        |parent| parent.children().any(|(child, _)| child == id),
    );
    checks.into()
}
