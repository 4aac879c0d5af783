//! The hours in which no request raises a dialog.

use crate::app::*;
use crate::browser::hour;
use crate::hooks::*;
use crate::parts::*;
use vestibule_protocol::window::{Command, QuietHours};
use yew::prelude::*;

const NIGHT: QuietHours = QuietHours { from: 22, until: 7 };

#[component]
pub fn QuietHoursChoice() -> Html {
    let (app, action) = (use_app(), use_action());
    let save = Callback::from({
        let action = action.clone();
        move |hours| action.send(Command::SetQuietHours { hours }).emit(())
    });
    let limits = app.shell.quiet_hours.map(|QuietHours { from, until }| {
        let hours: Vec<_> = (0..24).map(|it| (it, hour(it))).collect();
        let set_from = save.reform(move |from| Some(QuietHours { from, until }));
        let set_until = save.reform(move |until| Some(QuietHours { from, until }));
        html! {
            <div class="filters">
                { select("From", hours.clone(), &from, set_from) }
                { select("Until", hours, &until, set_until) }
            </div>
        }
    });
    html! {
        <div class="stack">
            <Choice label="Quiet hours" checked={limits.is_some()}
                onchange={save.reform(|on: bool| on.then_some(NIGHT))}
                hint="Requests wait without a dialog. One notification sums them up afterwards." />
            <>{ limits }</>
            { action.view() }
        </div>
    }
}
