//! The range of a calendar call. Days begin and end in the calendar's own zone, which differs
//! between calendars.

use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan, ZonedDateTime};
use vestibule_protocol::{Code, Problem, Result};

const MAX_DAYS: i64 = 3660;

#[derive(Clone, Copy)]
enum Bound {
    Day(Date),
    /// So many days after the calendar's today.
    FromToday(i8),
    Local(DateTime),
    Exact(Timestamp),
}

#[derive(Clone, Copy)]
pub struct Range {
    start: Option<Bound>,
    end: Option<Bound>,
}

impl Range {
    pub fn parse(start: Option<&str>, end: Option<&str>) -> Result<Self> {
        Ok(Self {
            start: bound("start", start)?,
            end: bound("end", end)?,
        })
    }

    /// An end that is a date includes that day.
    pub fn in_zone(
        self,
        zone: &TimeZone,
        now: Timestamp,
    ) -> Result<(ZonedDateTime, ZonedDateTime)> {
        let today = now.to_zoned_datetime(zone.clone()).date();
        let place = |bound, days_later: i8| match bound {
            Bound::Day(day) => day
                .checked_add(days_later.days())?
                .to_zoned_datetime(zone.clone()),
            Bound::FromToday(days) => today
                .checked_add((days + days_later).days())?
                .to_zoned_datetime(zone.clone()),
            Bound::Local(time) => DateTime::to_zoned_datetime(time, zone.clone()),
            Bound::Exact(time) => Ok(Timestamp::to_zoned_datetime(time, zone.clone())),
        };
        let bounds = || {
            let start = place(self.start.unwrap_or(Bound::FromToday(0)), 0)?;
            let end = place(self.end.unwrap_or(Bound::Day(start.date())), 1)?;
            Result::<_, jiff::Error>::Ok((start, end))
        };
        let (start, end) = bounds()
            .ok()
            .filter(|(start, _)| start.year() > 0)
            .ok_or_else(|| wrong("That year is out of range. Give a nearer date."))?;
        match end.timestamp().as_second() - start.timestamp().as_second() {
            ..=0 => Err(wrong(
                "`end` must come after `start`. For one day, give that date for both.",
            )),
            seconds if seconds > MAX_DAYS * 86_400 => Err(wrong(
                "The range is longer than ten years. Ask for a shorter one.",
            )),
            _ => Ok((start, end)),
        }
    }
}

fn bound(field: &str, text: Option<&str>) -> Result<Option<Bound>> {
    let Some(text) = text.map(str::trim).filter(|text| !text.is_empty()) else {
        return Ok(None);
    };
    let parsed = match text.to_lowercase().as_str() {
        "yesterday" => Ok(Bound::FromToday(-1)),
        "today" => Ok(Bound::FromToday(0)),
        "tomorrow" => Ok(Bound::FromToday(1)),
        "now" => Ok(Bound::Exact(vestibule_support::clock::now())),
        time if time.contains(['t', ' ']) => text
            .parse()
            .map(Bound::Exact)
            .or_else(|_| {
                text.parse::<ZonedDateTime>()
                    .map(|time| Bound::Exact(time.timestamp()))
            })
            .or_else(|_| text.parse().map(Bound::Local)),
        _ => text.replace('/', "-").parse().map(Bound::Day),
    };
    parsed.map(Some).map_err(|_| {
        wrong(&format!(
            "`{field}` is not a date or a time. Write it like 2026-03-01, 2026-03-01T09:00 or \
             2026-03-01T09:00:00-08:00."
        ))
    })
}

fn wrong(advice: &str) -> Problem {
    Code::BadRequest.saying(advice)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn range(start: Option<&str>, end: Option<&str>) -> Result<String> {
        // 20:20 on 7 March in Los Angeles, when it is the 8th in UTC. The clocks go forward on the
        // 8th.
        let (start, end) = Range::parse(start, end)?.in_zone(
            &TimeZone::get("America/Los_Angeles").unwrap(),
            "2026-03-08T04:20:00Z".parse().unwrap(),
        )?;
        Ok(format!("{} {}", start.timestamp(), end.timestamp()))
    }

    #[test]
    fn today_is_the_calendars_today() {
        assert_eq!(
            range(None, None).unwrap(),
            "2026-03-07T08:00:00Z 2026-03-08T08:00:00Z"
        );
        assert_eq!(
            range(Some("Yesterday"), Some("tomorrow")).unwrap(),
            "2026-03-06T08:00:00Z 2026-03-09T07:00:00Z"
        );
    }

    #[test]
    fn a_day_on_which_the_clocks_change_has_its_real_length() {
        assert_eq!(
            range(Some("2026-03-08"), Some("2026-03-08")).unwrap(),
            "2026-03-08T08:00:00Z 2026-03-09T07:00:00Z"
        );
    }

    #[test]
    fn a_time_is_local_unless_it_has_an_offset() {
        assert_eq!(
            range(Some("2026-03-01T09:00"), Some("2026-03-02T09:00:00+01:00")).unwrap(),
            "2026-03-01T17:00:00Z 2026-03-02T08:00:00Z"
        );
    }

    #[test]
    fn wrong_ranges_are_refused() {
        for (start, end) in [
            ("next week", ""),
            ("2026-02-30", ""),
            ("2026-03-02", "2026-03-01"),
            ("2000-01-01", "2026-01-01"),
            ("9999-12-31", ""),
        ] {
            assert_eq!(
                range(Some(start), Some(end)).unwrap_err().error,
                Code::BadRequest,
                "{start}"
            );
        }
    }

    #[test]
    fn a_fuzzed_range_is_read_or_refused() {
        vestibule_fuzz::each_text(
            &[
                "2026-03-08",
                "9999-12-31",
                "-009999-01-01",
                "T",
                "02:30",
                "23:59:60",
                "Z",
                "+25:59",
                "[UTC]",
                "|",
            ],
            |text| {
                let (start, end) = text.split_once('|').unwrap_or((text, ""));
                assert!(
                    range(Some(start), Some(end))
                        .err()
                        .is_none_or(|problem| problem.error == Code::BadRequest),
                    "{text:?}"
                );
            },
        );
    }
}
