//! What mail programs write around quotes, in their common languages. The lists are lower case,
//! parted by `|`.

const REPLY_PREFIXES: &str =
    "re|aw|sv|antw|odp|res|r|rif|ynt|vá|ответ|отв|回复|回覆|答复|答覆|返信|회신|답장|απ|השב|رد";
const FORWARD_PREFIXES: &str =
    "fw|fwd|wg|tr|rv|enc|i|vs|vb|vl|doorst|pd|ilt|пересл|转发|轉寄|轉發|転送|전달";
const FORWARD_MARKS: &str = "forwarded message|weitergeleitete nachricht|weitergeleiteten \
    nachricht|message transféré|message réexpédié|mensaje reenviado|messaggio inoltrato|mensagem \
    encaminhada|doorgestuurd bericht|vidarebefordrat|przekazana|пересылаемое сообщение|пересланное \
    сообщение|переадресованного|转发|轉寄|転送|전달된";
const WROTE: &str = "wrote|writes|schrieb|a écrit|escribió|ha scritto|escreveu|schreef|skrev|\
    kirjoitti|napisał|pisze|napsal|írta|a scris|yazdı|έγραψε|написал|пишет|пише|đã viết|menulis|写道|\
    寫道|書きました|のメール|작성|כתב|كتب";
const OPENERS: &str = "on|am|le|el|il|em|op|den|på|dne|w|pada";
const FROM: &str = "from|von|de|da|van|från|fra|od|lähettäjä|kimden|от|від|发件人|寄件者|差出人|보낸 사람|보낸사람";
const DATE: &str = "sent|date|gesendet|datum|envoyé|enviado|enviado el|enviada em|enviada|fecha|\
    inviato|data|verzonden|skickat|sendt|dato|wysłano|odesláno|lähetetty|gönderildi|отправлено|\
    дата|发送时间|日期|时间|寄件日期|送信日時|日時|보낸 날짜|날짜";
const SUBJECT: &str = "subject|betreff|objet|asunto|assunto|oggetto|onderwerp|ämne|emne|temat|\
    předmět|aihe|konu|тема|主题|主旨|件名|제목";
const INLINE_HINTS: &str = "inline|in-line|in line|below|in red|in blue|in green|in bold|unten|in \
    rot|ci-dessous|en rouge|abajo|en rojo|abaixo|qui sotto|hieronder|nedan|ниже|インライン|见下";

/// No mail program writes a longer attribution or mark.
const LONGEST_PHRASE: usize = 400;
const MAX_SUBJECT_TAGS: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Label {
    From,
    Date,
    Subject,
}

fn is_one_of(word: &str, list: &str) -> bool {
    word.len() < LONGEST_PHRASE && {
        let word = word
            .trim_matches(|c: char| c == '*' || c.is_whitespace())
            .to_lowercase();
        list.split('|').any(|entry| entry == word)
    }
}

fn mentions(line: &str, list: &str) -> bool {
    let line = line.to_lowercase();
    list.split('|').any(|entry| line.contains(entry))
}

fn before_colon(line: &str) -> Option<&str> {
    line.split_once([':', '：']).map(|(before, _)| before)
}

#[derive(PartialEq)]
enum Prefix {
    Reply,
    Forward,
}

/// The first prefix that a mail program wrote: `Re` in `[list] Re[2]: subject`. Gateways put tags
/// such as `EXT:` and `*EXTERNAL*` before it.
fn subject_prefix(subject: &str) -> Option<Prefix> {
    let mut segments = subject
        .split_inclusive([':', '：'])
        .take(MAX_SUBJECT_TAGS + 1)
        .filter_map(before_colon);
    segments.find_map(|segment| {
        let untagged =
            segment.trim_end_matches(|c: char| c.is_ascii_digit() || "[]() ".contains(c));
        let word = untagged.rsplit(|c: char| !c.is_alphabetic()).next()?;
        // After other words, `I` or `R` is more likely part of the subject.
        let follows_words = untagged
            .strip_suffix(word)?
            .trim_end()
            .ends_with(char::is_alphabetic);
        if follows_words && word.len() == 1 {
            return None;
        }
        let lists = [
            (REPLY_PREFIXES, Prefix::Reply),
            (FORWARD_PREFIXES, Prefix::Forward),
        ];
        lists
            .into_iter()
            .find(|(list, _)| is_one_of(word, list))
            .map(|(_, prefix)| prefix)
    })
}

pub(super) fn is_reply_subject(subject: &str) -> bool {
    subject_prefix(subject) == Some(Prefix::Reply)
}

pub(super) fn is_forward_subject(subject: &str) -> bool {
    subject_prefix(subject).map_or_else(
        || subject.to_lowercase().ends_with("(fwd)"),
        |prefix| prefix == Prefix::Forward,
    )
}

pub(super) fn is_forward_mark(line: &str) -> bool {
    line.len() < LONGEST_PHRASE
        && (line.starts_with("--") || line.ends_with([':', '：']))
        && mentions(line, FORWARD_MARKS)
}

/// "On DATE, NAME wrote:", or only a date and an address, as Gmail writes in some languages.
pub(super) fn is_attribution(line: &str) -> bool {
    let line = line.trim_end_matches(['-', ' ']);
    let (has_date, has_address) = (
        line.contains(|c: char| c.is_ascii_digit()),
        line.contains('@'),
    );
    line.len() < LONGEST_PHRASE
        && line.ends_with([':', '：'])
        && (has_date && has_address && line.contains('>')
            || (has_date || has_address) && mentions(line, WROTE))
}

pub(super) fn opens_attribution(line: &str) -> bool {
    line.split_once(' ').is_some_and(|(word, rest)| {
        is_one_of(word, OPENERS) && rest.contains(|c: char| c.is_ascii_digit())
    })
}

pub(super) fn announces_inline_answers(line: &str) -> bool {
    mentions(line, INLINE_HINTS)
}

pub(super) fn label(line: &str) -> Option<Label> {
    let name = before_colon(line)?;
    let lists = [
        (FROM, Label::From),
        (DATE, Label::Date),
        (SUBJECT, Label::Subject),
    ];
    lists
        .into_iter()
        .find(|(list, _)| is_one_of(name, list))
        .map(|(_, label)| label)
}
