//! `calendar_free`: the times at which the owner and some people are all free.

use super::event::with_offset;
use super::slots::{Hours, Stretch, without};
use super::time_range::Range;
use crate::api::{Listed, PRIMARY};
use crate::rest::calendar;
use crate::route::all_calendars;
use futures::future::try_join_all;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use vestibule_custody::Reader;
use vestibule_protocol::tools::CalendarFree;
use vestibule_protocol::{CALENDAR_LIST, Code, Provider, Result, reveal_line, shorten};
use vestibule_support::clock;
use vestibule_toolkit::{Context, given};

/// Google takes 50 calendars, and the owner may have 21 of them.
const MAX_PEOPLE: usize = 25;
/// Google refuses about three months.
const MAX_RANGE: SignedDuration = SignedDuration::from_hours(63 * 24);
const MAX_SLOTS: usize = 100;
const QUARTER_HOUR_SECONDS: i64 = 900;

pub async fn calendar_free(context: &Context<'_>, request: &CalendarFree) -> Result<Value> {
    let (people, other_zones) = (people(request)?, zones(request)?);
    let hours = Hours::parse(given(&request.hours), request.weekends)?;
    let shortest = SignedDuration::from_mins(
        request
            .minutes
            .filter(|minutes| *minutes > 0)
            .unwrap_or(30)
            .into(),
    );
    let readers = context.readers(&[Provider::Google], request.account.as_deref())?;
    let (readers, without_scope): (Vec<_>, Vec<_>) = readers
        .iter()
        .partition(|it| context.check_scope(it.account()).is_ok());

    let lists = try_join_all(
        readers
            .iter()
            .map(|reader| listed(reader))
            .collect::<Vec<_>>(),
    )
    .await?;
    let own_zone = lists
        .iter()
        .flatten()
        .filter(|it| it.primary)
        .find_map(|it| TimeZone::get(&it.time_zone).ok());
    let zone = own_zone.or(other_zones.first().cloned()).ok_or_else(|| {
        Code::BadRequest.saying(
            "The owner's time zone could not be read from their calendar. \
            Give it as the first of `time_zones`.",
        )
    })?;
    let range = range(request, &zone)?;

    let asking = readers
        .iter()
        .zip(&lists)
        .map(|(reader, list)| busy_times(reader, list, &people, range));
    let answers = try_join_all(asking.collect::<Vec<_>>()).await?;
    let mut taken: Vec<_> = [&zone]
        .into_iter()
        .chain(&other_zones)
        .flat_map(|zone| hours.closed(zone, range))
        .collect();
    taken.extend(answers.iter().flat_map(|answer| {
        answer
            .own
            .iter()
            .chain(answer.of_people.iter().flatten().flatten())
    }));
    // One of the owner's accounts may see someone whom another cannot.
    let is_unknown = |place: &usize| {
        answers
            .iter()
            .all(|answer| answer.of_people[*place].is_none())
    };
    let unseen = (0..people.len())
        .filter(is_unknown)
        .map(|place| &people[place]);
    let unknown: Vec<_> = unseen
        .chain(without_scope.iter().map(|reader| &reader.account().name))
        .collect();

    let mut free = without(range, taken);
    free.retain(|(start, end)| end.duration_since(*start) >= shortest);
    let shown = |time: &Timestamp| with_offset(&time.to_zoned_datetime(zone.clone()));
    let notes = [
        (
            !unknown.is_empty(),
            "The calendars in `unknown` could not be seen, so these times may not suit them. Say \
             so.",
        ),
        (
            free.is_empty(),
            "No slot fits. Try other days or `hours`, or fewer `minutes`.",
        ),
        (
            free.len() > MAX_SLOTS,
            "There are more slots. Call again with a later `start`.",
        ),
    ];
    let notes: Vec<_> = notes
        .into_iter()
        .filter_map(|(applies, note)| applies.then_some(note))
        .collect();
    let summary = format!(
        "Free time from {} for {}",
        shown(&range.0),
        ["you"]
            .into_iter()
            .chain(people.iter().map(String::as_str))
            .collect::<Vec<_>>()
            .join(", ")
    );
    readers
        .iter()
        .try_for_each(|reader| context.note_read(reader.account(), &summary, None))?;
    let slots = free.iter().take(MAX_SLOTS);
    let slots = slots.map(|(start, end)| json!({"start": shown(start), "end": shown(end)}));
    Ok(json!({
        "free": slots.collect::<Value>(),
        "unknown": unknown, "note": (!notes.is_empty()).then(|| notes.join(" ")),
        "time_zone": zone.iana_name(), "hours": hours.in_words(),
        "start": shown(&range.0), "end": shown(&range.1),
    }))
}

fn people(request: &CalendarFree) -> Result<Vec<String>> {
    let mut people = Vec::new();
    for person in request
        .people
        .iter()
        .flatten()
        .filter(|person| !person.trim().eq_ignore_ascii_case("me"))
    {
        let address = vestibule_mail::parse_recipient(person)
            .map(|it| it.address.to_lowercase())
            .ok_or_else(|| {
                Code::BadRequest.saying(format!(
                    "`people` takes email addresses, and this is none: {}.",
                    reveal_line(&shorten(person, 80))
                ))
            })?;
        people.extend(Some(address).filter(|address| !people.contains(address)));
        if people.len() > MAX_PEOPLE {
            return Err(Code::TooLarge.saying(format!("Keep `people` to {MAX_PEOPLE}.")));
        }
    }
    Ok(people)
}

fn zones(request: &CalendarFree) -> Result<Vec<TimeZone>> {
    let zone = |name: &String| {
        TimeZone::get(name.trim()).map_err(|_| {
            Code::BadRequest.saying(format!(
                "`time_zones` takes names such as Europe/Berlin, and this is none: {}.",
                reveal_line(&shorten(name, 80))
            ))
        })
    };
    match request.time_zones.as_deref().unwrap_or_default() {
        names if names.len() > MAX_PEOPLE => {
            Err(Code::TooLarge.saying(format!("Keep `time_zones` to {MAX_PEOPLE}.")))
        }
        names => names.iter().map(zone).collect(),
    }
}

/// A range that is under way begins at the next quarter of an hour.
fn range(request: &CalendarFree, zone: &TimeZone) -> Result<Stretch> {
    let (now, start, end) = (clock::now(), given(&request.start), given(&request.end));
    let in_a_week = clock::from_now(7 * 24 * 3600)
        .to_zoned_datetime(zone.clone())
        .date()
        .to_string();
    let (from, to) =
        Range::parse(start, end.or(start.is_none().then_some(&in_a_week)))?.in_zone(zone, now)?;
    let (from, to) = (from.timestamp(), to.timestamp());
    if to.duration_since(from) > MAX_RANGE {
        return Err(Code::TooLarge.saying("Ask for at most two months at a time."));
    }
    let soon =
        Timestamp::from_second((now.as_second() / QUARTER_HOUR_SECONDS + 1) * QUARTER_HOUR_SECONDS)
            .unwrap_or(now);
    Ok((if from <= now && soon < to { soon } else { from }, to))
}

/// Empty if the owner has not allowed the list.
async fn listed(reader: &Reader) -> Result<Vec<Listed>> {
    match reader
        .account()
        .scopes
        .iter()
        .any(|scope| scope == CALENDAR_LIST)
    {
        true => all_calendars(reader).await,
        false => Ok(Vec::new()),
    }
}

/// What one account sees.
struct Busy {
    own: Vec<Stretch>,
    /// `None` for someone who could not be seen.
    of_people: Vec<Option<Vec<Stretch>>>,
}

async fn busy_times(
    reader: &Reader,
    list: &[Listed],
    people: &[String],
    range: Stretch,
) -> Result<Busy> {
    // A calendar that the owner picked and does not own, such as a colleague's, says nothing of
    // their time.
    let is_own = |it: &&Listed| {
        it.access_role == "owner"
            && !it.primary
            && reader.account().options.calendars.contains(&it.id)
    };
    let own: Vec<_> = [PRIMARY]
        .into_iter()
        .chain(list.iter().filter(is_own).map(|it| it.id.as_str()))
        .collect();
    let asked: Vec<_> = own
        .iter()
        .copied()
        .chain(people.iter().map(String::as_str))
        .collect();
    let answer = calendar::free_busy(reader, &asked, range).await?;
    let own = own
        .iter()
        .map(|id| answer.busy(id))
        .collect::<Option<Vec<_>>>()
        .ok_or_else(|| {
            Code::ProviderUnavailable.saying(
                "Google could not tell when the owner is busy, so no \
            time is known to be free. Try again shortly.",
            )
        })?;
    Ok(Busy {
        own: own.concat(),
        of_people: people.iter().map(|person| answer.busy(person)).collect(),
    })
}
