//! Building a body's parts from the bottom up. Each gets only the parts below it that it uses.

use crate::access::Access;
use crate::accounts::Accounts;
use crate::doctor::Doctor;
use crate::gate::Gate;
use crate::inventory::Secrets;
use crate::options::Options;
use crate::pairing::Pairings;
use crate::presence::Presence;
use crate::providers;
use crate::questions::Questions;
use crate::roster::{self, Roster};
use crate::routes::Routes;
use crate::settings::Settings;
use crate::sign_in::{SignIns, WebPages};
use crate::tool_calls::ToolCalls;
use crate::upkeep::Upkeep;
use crate::waiting::Waiting;
use std::sync::Arc;
use vestibule_activity::ActivityLog;
use vestibule_custody::Custody;
use vestibule_envelope::PublicKey;
use vestibule_ledger::{FINGERPRINTS_TABLE, Ledger, LedgerParts, OPERATIONS_TABLE};
use vestibule_protocol::Result;
use vestibule_store::{Layout, Store};
use vestibule_support::{Announcer, Tasks};
use vestibule_toolkit::{Asks, Guarding, Toolkit};

/// An opened home. Nothing outside this file can reach into it.
pub struct Layers {
    store: Arc<Store>,
    custody: Arc<Custody>,
    activity: Arc<ActivityLog>,
    ledger: Arc<Ledger>,
    roster: Arc<Roster>,
    tasks: Tasks,
    announcer: Announcer,
}

/// What a running body is made of.
pub struct Assembled {
    pub routes: Routes,
    pub upkeep: Upkeep,
    pub roster: Arc<Roster>,
    pub tasks: Tasks,
    pub announcer: Announcer,
}

/// Opens the home, and puts right what the last run, a full disk or a restore left behind. Blocks.
pub fn open(options: &Options) -> Result<Layers> {
    let (home, tasks, announcer) = (options.home.clone(), Tasks::default(), Announcer::default());
    let layout = Layout {
        tables: &[
            OPERATIONS_TABLE,
            vestibule_activity::TABLES,
            FINGERPRINTS_TABLE,
        ],
        begin: &|state| roster::begin_home(options, state),
        check: &|state| roster::check_home_fits(options, state),
    };
    let store = Arc::new(Store::open(&home, options.key_file.as_deref(), &layout)?);
    let roster = Arc::new(Roster::open(&store, &home, &tasks)?);
    let (custody, writer) = Custody::open(
        &store,
        providers::service,
        options.sandbox.clone(),
        &tasks,
        &announcer,
    )?;
    let activity = Arc::new(ActivityLog::new(&store, &custody));
    let parts = LedgerParts {
        store: store.clone(),
        custody: custody.clone(),
        activity: activity.clone(),
        tasks: tasks.clone(),
        announcer: announcer.clone(),
    };
    let ledger = Arc::new(Ledger::open(
        parts,
        writer,
        providers::write_kind,
        roster.clone(),
    )?);
    ledger.recover_at_start()?;
    Ok(Layers {
        store,
        custody,
        activity,
        ledger,
        roster,
        tasks,
        announcer,
    })
}

pub fn assemble(options: &Options, host_key: PublicKey, layers: Layers) -> Assembled {
    let routes = routes(options, host_key, &layers);
    let Layers {
        store,
        custody,
        activity,
        ledger,
        roster,
        tasks,
        announcer,
    } = layers;
    let upkeep = Upkeep {
        home: options.home.clone(),
        store,
        custody,
        activity,
        ledger,
        roster: roster.clone(),
        tasks: tasks.clone(),
        announcer: announcer.clone(),
    };
    Assembled {
        routes,
        upkeep,
        roster,
        tasks,
        announcer,
    }
}

fn routes(options: &Options, host_key: PublicKey, layers: &Layers) -> Routes {
    let home = &options.home;
    let Layers {
        store,
        custody,
        activity,
        ledger,
        roster,
        tasks,
        announcer,
    } = layers;
    let presence = Arc::new(Presence::default());
    let questions = Arc::new(Questions::new(announcer.clone()));
    let settings = Arc::new(Settings::new(home, custody.clone(), announcer.clone()));
    let accounts = Arc::new(Accounts {
        options: options.clone(),
        store: store.clone(),
        custody: custody.clone(),
        activity: activity.clone(),
        ledger: ledger.clone(),
        roster: roster.clone(),
        settings: settings.clone(),
        announcer: announcer.clone(),
    });
    let pages = WebPages::new(options.clone(), tasks.clone());
    let sign_ins = Arc::new(SignIns::new(
        pages,
        custody.clone(),
        accounts.clone(),
        settings.clone(),
        announcer.clone(),
    ));
    let guarding = Arc::new(Guarding::new(Asks::new(
        activity.clone(),
        announcer.clone(),
    )));
    let waiting = Arc::new(Waiting {
        custody: custody.clone(),
        ledger: ledger.clone(),
        guarding: guarding.clone(),
    });
    Routes {
        gate: Gate {
            waiting: waiting.clone(),
            host: options.host,
            roster: roster.clone(),
            questions: questions.clone(),
            sign_ins: sign_ins.clone(),
            ledger: ledger.clone(),
        },
        access: Access {
            home: options.home.clone(),
            guarding: guarding.clone(),
            roster: roster.clone(),
            presence: presence.clone(),
            custody: custody.clone(),
            ledger: ledger.clone(),
            announcer: announcer.clone(),
        },
        pairings: Arc::new(Pairings::new(
            host_key,
            roster.clone(),
            custody.clone(),
            activity.clone(),
        )),
        secrets: Secrets {
            home: home.clone(),
            store: store.clone(),
            custody: custody.clone(),
            roster: roster.clone(),
        },
        doctor: Arc::new(Doctor {
            home: home.clone(),
            store: store.clone(),
            custody: custody.clone(),
            ledger: ledger.clone(),
            settings: settings.clone(),
        }),
        tool_calls: ToolCalls {
            roster: roster.clone(),
            toolkit: Toolkit {
                store: store.clone(),
                custody: custody.clone(),
                activity: activity.clone(),
                ledger: ledger.clone(),
                guarding,
            },
        },
        waiting,
        roster: roster.clone(),
        ledger: ledger.clone(),
        activity: activity.clone(),
        presence,
        accounts,
        sign_ins,
        settings,
        questions,
    }
}
