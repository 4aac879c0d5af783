//! Counting what agents did, without opening a sealed entry. Reads are counted by the log's index,
//! and the rest in tallies.

use crate::ActivityLog;
use rusqlite::Connection;
use vestibule_protocol::{AgentToday, Code, Counts, Result, Timestamp, Today};
use vestibule_support::clock;

/// Every time zone's day begins on a quarter of an hour.
const QUARTER_SECONDS: i64 = 900;
const MAX_DAYS: usize = 31;

impl ActivityLog {
    /// Also notes that the agent was active. A count that a full disk loses stops nothing.
    pub fn tally(&self, agent: &str, withheld: u32, writes: u32) {
        let at = clock::now().as_second();
        let _ = self.store.with(|database| {
            let mut add = database.prepare_cached(
                "INSERT INTO tallies VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT DO
                 UPDATE SET at = ?3, withheld = withheld + ?4, writes = writes + ?5",
            )?;
            Ok(add.execute((agent, at / QUARTER_SECONDS, at, withheld, writes))?)
        });
    }

    /// `agents` are ids and names. Blocks.
    pub fn today<'a>(
        &self,
        agents: impl Iterator<Item = (&'a str, &'a str)>,
        days: &[Timestamp],
    ) -> Result<Today> {
        if days.len() > MAX_DAYS || !days.is_sorted() {
            return Err(
                Code::BadRequest.saying(format!("Give at most {MAX_DAYS} `days`, oldest first."))
            );
        }
        let starts = days.iter().map(|day| day.as_second());
        let spans: Vec<_> = starts
            .clone()
            .zip(starts.skip(1).chain([i64::MAX]))
            .collect();
        let mut today = Today {
            days: vec![Counts::default(); days.len()],
            agents: Vec::new(),
        };
        for (id, name) in agents {
            let (own, last_active) = self.store.with(|database| {
                let own: rusqlite::Result<Vec<_>> = spans
                    .iter()
                    .map(|span| counts(database, id, *span))
                    .collect();
                Ok((own?, last_active(database, id)?))
            })?;
            today
                .days
                .iter_mut()
                .zip(&own)
                .for_each(|(all, own)| *all += *own);
            today.agents.push(AgentToday {
                name: name.to_owned(),
                last_active: last_active.and_then(|second| Timestamp::from_second(second).ok()),
                counts: own.last().copied().unwrap_or_default(),
            });
        }
        Ok(today)
    }
}

fn counts(
    database: &Connection,
    agent: &str,
    (start, end): (i64, i64),
) -> rusqlite::Result<Counts> {
    let mut select = database.prepare_cached(
        "SELECT (SELECT count(*) FROM activity WHERE reader = ?1 AND at >= ?2 AND at < ?3),
                coalesce(sum(withheld), 0), coalesce(sum(writes), 0)
         FROM tallies WHERE agent = ?1 AND quarter >= ?2 / ?4 AND quarter < ?3 / ?4",
    )?;
    let (reads, withheld, writes) =
        select.query_row((agent, start, end, QUARTER_SECONDS), |row| row.try_into())?;
    Ok(Counts {
        reads,
        withheld,
        writes,
    })
}

fn last_active(database: &Connection, agent: &str) -> rusqlite::Result<Option<i64>> {
    let mut select = database.prepare_cached(
        "SELECT (SELECT max(at) FROM activity WHERE reader = ?1),
                (SELECT at FROM tallies WHERE agent = ?1 ORDER BY quarter DESC LIMIT 1)",
    )?;
    let (read, tallied): (Option<i64>, Option<i64>) =
        select.query_row([agent], |row| row.try_into())?;
    Ok(read.max(tallied))
}
