//! A file's text in pages. It is downloaded and converted once, and kept in memory only.

pub use vestibule_protocol::files::{Declared, MAX_FILE_BYTES, Unreadable};

use crate::{Context, Origin, RESULT_CHARS, paging};
use lru::LruCache;
use parking_lot::Mutex;
use serde_json::{Value, json};
use std::sync::{Arc, LazyLock, OnceLock};
use vestibule_custody::Reader;
use vestibule_guard::Secrets;
use vestibule_protocol::files::Document;
use vestibule_protocol::{Code, Problem, Result};
use vestibule_support::{Shared, Turns, blocking};

/// For each account.
const MAX_KEPT_BYTES: usize = 16 * 1024 * 1024;
/// Each can take a file's size here and a gigabyte in its child. One agent gets two of the three.
static CONVERSIONS: LazyLock<Turns> = LazyLock::new(|| Turns::new(3, 1));

pub struct Download {
    pub bytes: Vec<u8>,
    pub declared: Declared,
    /// What the way in which it was got means for its text.
    pub caveat: Option<&'static str>,
}

/// A file that is to be read.
pub struct File<'a> {
    /// Names one content for good, so a file that can change has its version in it.
    pub key: String,
    pub origin: Origin,
    /// Text that came with it, and may say that something in it is a secret.
    pub cover: &'a str,
}

struct Converted {
    document: Document,
    /// Looked for once, when the first agent from whom they are withheld reads it.
    secrets: OnceLock<Secrets>,
}

struct Memory {
    kept: Mutex<LruCache<String, Arc<Converted>>>,
    under_way: Shared<String, Result<Arc<Converted>>>,
}

impl Default for Memory {
    fn default() -> Self {
        Self {
            kept: Mutex::new(LruCache::unbounded()),
            under_way: Shared::default(),
        }
    }
}

impl Context<'_> {
    /// Adds to `result` the page of the file's text at which `cursor` stands.
    pub async fn add_page(
        &self,
        result: &mut Value,
        reader: &Reader,
        file: File<'_>,
        cursor: Option<&str>,
        download: impl Future<Output = Result<Download>>,
    ) -> Result<()> {
        let offset = match self.open_cursor::<(String, usize)>(cursor)? {
            Some((key, _)) if key != file.key => {
                return Err(Code::BadCursor.saying(
                    "The file has changed since the last page. Read it again without `cursor`.",
                ));
            }
            place => place.map_or(0, |(_, offset)| offset),
        };
        let converted = reader
            .requester
            .in_time(converted(reader, &file.key, download))
            .await?;
        let Document {
            text,
            hidden,
            problems,
        } = &converted.document;
        // Before it is cut, so that a secret on two pages is still one.
        let masked = self.withholder().map(|withholder| {
            blocking(|| {
                let secrets = converted.secrets.get_or_init(|| {
                    Secrets::find(&file.origin.subject, [text.as_str(), file.cover])
                });
                withholder
                    .mask_for(file.origin, secrets)
                    .map(|mask| mask(text))
            })
        });
        let masked = masked.transpose()?;

        if !hidden.is_empty() {
            result["hidden_text_dropped"] = true.into();
            result["dropped"] = json!(hidden);
        }
        result["problems"] = Some(problems.clone())
            .filter(|problems| !problems.is_empty())
            .into();
        let room = RESULT_CHARS
            .saturating_sub(paging::size_of(result))
            .max(1000);
        let (page, rest) = paging::piece(masked.as_ref().unwrap_or(text), offset, room)?;
        result["text"] = page.into();
        result["more"] = rest.is_some().into();
        result["cursor"] = rest
            .map(|offset| self.seal_cursor(&(&file.key, offset)))
            .transpose()?
            .into();
        Ok(())
    }
}

async fn converted(
    reader: &Reader,
    key: &String,
    download: impl Future<Output = Result<Download>>,
) -> Result<Arc<Converted>> {
    let memory = reader.memory::<Memory>();
    let kept = || memory.kept.lock().get(key).cloned();
    if let Some(converted) = kept() {
        return Ok(converted);
    }
    let turn = || async { Ok::<_, Problem>(reader.requester.turn(&CONVERSIONS).await) };
    let work = |turn| async {
        let _turn = turn;
        if let Some(converted) = kept() {
            return Ok(converted);
        }
        let Download {
            bytes,
            declared,
            caveat,
        } = download.await?;
        let mut document = vestibule_converter::convert(&bytes, &declared).await?;
        document.problems.extend(caveat.map(str::to_owned));
        let converted = Arc::new(Converted {
            document,
            secrets: OnceLock::new(),
        });
        memory.keep(key, &converted);
        Ok(converted)
    };
    memory.under_way.run(key, None, turn, work).await?
}

impl Memory {
    fn keep(&self, key: &str, converted: &Arc<Converted>) {
        let size = |converted: &Converted| 1024 + converted.document.text.len();
        let mut kept = self.kept.lock();
        kept.put(key.to_owned(), converted.clone());
        let mut total: usize = kept.iter().map(|(_, it)| size(it)).sum();
        while total > MAX_KEPT_BYTES
            && let Some((_, oldest)) = kept.pop_lru()
        {
            total -= size(&oldest);
        }
    }
}
