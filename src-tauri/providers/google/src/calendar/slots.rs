//! Working hours, and what is left of them beside busy times.

use jiff::civil::{Time, Weekday};
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};
use vestibule_protocol::{Code, Result};

/// Its end is not part of it.
pub type Stretch = (Timestamp, Timestamp);

/// They are on the wall clock, so they move with daylight saving.
#[derive(Clone, Copy)]
pub struct Hours {
    opens: Time,
    /// At or before `opens`, it is on the next day.
    closes: Time,
    on_weekends: bool,
}

impl Hours {
    pub fn parse(text: Option<&str>, weekends: Option<bool>) -> Result<Self> {
        let text = text.unwrap_or("09:00-17:00").to_lowercase();
        if matches!(text.as_str(), "any" | "all") {
            return Ok(Self {
                opens: Time::midnight(),
                closes: Time::midnight(),
                on_weekends: true,
            });
        }
        let time = |text: &str| {
            let (hour, minute) = text.trim().split_once(':').unwrap_or((text.trim(), "0"));
            Time::new(
                hour.parse::<i8>().ok().filter(|hour| *hour <= 24)? % 24,
                minute.parse().ok()?,
                0,
                0,
            )
            .ok()
        };
        // Without minutes, 9-5 is more likely a day than a night.
        let bounds = text
            .split_once(['-', '–'])
            .and_then(|(opens, closes)| time(opens).zip(time(closes)));
        let (opens, closes) = bounds
            .filter(|(opens, closes)| {
                opens < closes || text.contains(':') || *closes == Time::midnight()
            })
            .ok_or_else(|| {
                Code::BadRequest
                    .saying("Give `hours` on the 24-hour clock, like 09:00-17:00, or as `any`.")
            })?;
        Ok(Self {
            opens,
            closes,
            on_weekends: weekends == Some(true),
        })
    }

    pub fn in_words(self) -> String {
        let days = if self.on_weekends {
            "every day"
        } else {
            "Monday to Friday"
        };
        match self.opens == self.closes {
            true => format!("any time, {days}"),
            false => format!(
                "{}-{}, {days}",
                self.opens.strftime("%H:%M"),
                self.closes.strftime("%H:%M")
            ),
        }
    }

    /// The parts of `range` that are outside these hours in `zone`.
    pub fn closed(self, zone: &TimeZone, range: Stretch) -> Vec<Stretch> {
        let [first, last] =
            [range.0, range.1].map(|time| time.to_zoned_datetime(zone.clone()).date());
        let days = first
            .saturating_sub(1.day())
            .series(1.day())
            .take_while(|day| *day <= last);
        let working = days.filter(|day| {
            self.on_weekends || !matches!(day.weekday(), Weekday::Saturday | Weekday::Sunday)
        });
        let open = working.filter_map(|day| {
            let last_day = if self.closes <= self.opens {
                day.tomorrow().ok()?
            } else {
                day
            };
            let at = |time: jiff::civil::DateTime| {
                Some(time.to_zoned_datetime(zone.clone()).ok()?.timestamp())
            };
            at(day.to_datetime(self.opens)).zip(at(last_day.to_datetime(self.closes)))
        });
        without(range, open.collect())
    }
}

/// The parts of `range` that none of `taken` touches, in order.
pub fn without((mut from, to): Stretch, mut taken: Vec<Stretch>) -> Vec<Stretch> {
    taken.sort_unstable();
    let mut left = Vec::new();
    for (start, end) in taken
        .into_iter()
        .filter(|(start, end)| start < end)
        .chain([(to, to)])
    {
        left.extend(Some((from, start.min(to))).filter(|(start, end)| start < end));
        from = from.max(end);
    }
    left
}
