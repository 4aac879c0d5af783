//! What the web view itself provides: the clipboard, a timer, the owner's time zone and a little
//! memory.

use js_sys::{Array, Date, Intl, JSON, Object};
use vestibule_protocol::Timestamp;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(catch, js_namespace = ["navigator", "clipboard"], js_name = writeText)]
    pub async fn copy(text: &str) -> Result<JsValue, JsValue>;

    #[wasm_bindgen(js_name = setTimeout)]
    fn set_timeout(run: &JsValue, milliseconds: u32) -> f64;

    #[wasm_bindgen(js_name = clearTimeout)]
    fn clear_timeout(timer: f64);
}

/// Runs once after a delay, unless it is dropped first.
pub struct Timer {
    id: f64,
    _run: Closure<dyn FnMut()>,
}

impl Timer {
    pub fn after(milliseconds: u32, run: impl FnOnce() + 'static) -> Self {
        let run = Closure::once(run);
        Self {
            id: set_timeout(run.as_ref(), milliseconds),
            _run: run,
        }
    }
}

impl Drop for Timer {
    fn drop(&mut self) {
        clear_timeout(self.id);
    }
}

pub fn now() -> Timestamp {
    timestamp(&Date::new_0())
}

/// When a day begins here: 0 for today, -1 for yesterday. Not every day has 24 hours.
pub fn day_start(from_today: i32) -> Timestamp {
    let now = Date::new_0();
    let (month, day) = (now.get_month() as i32, now.get_date() as i32);
    timestamp(&Date::new_with_year_month_day(
        now.get_full_year(),
        month,
        day + from_today,
    ))
}

/// As the owner's locale writes that full hour.
pub fn hour(hour: i8) -> String {
    let on_a_plain_day = Date::new_with_year_month_day_hr(2001, 0, 15, hour.into());
    time_of_day(timestamp(&on_a_plain_day))
}

fn timestamp(date: &Date) -> Timestamp {
    Timestamp::from_millisecond(date.get_time() as i64).unwrap_or_default()
}

pub fn day(at: Timestamp) -> String {
    localise(at, r#"{"dateStyle": "medium"}"#)
}

/// Never "5 minutes ago", which would need a running clock to stay true.
pub fn moment(at: Timestamp) -> String {
    localise(at, r#"{"dateStyle": "medium", "timeStyle": "short"}"#)
}

pub fn time_of_day(at: Timestamp) -> String {
    localise(at, r#"{"timeStyle": "short"}"#)
}

fn localise(at: Timestamp, style: &str) -> String {
    let style: Object = JSON::parse(style).unwrap_or_default().unchecked_into();
    let date = Date::new(&JsValue::from_f64(at.as_millisecond() as f64));
    let text = Intl::DateTimeFormat::new(&Array::new(), &style)
        .format()
        .call1(&JsValue::NULL, &date);
    // A date is not broken across lines.
    text.ok()
        .and_then(|text| text.as_string())
        .unwrap_or_default()
        .replace(' ', "\u{a0}")
}

/// Notes a preference of this window. Losing it does no harm.
pub fn remember(flag: &str) {
    if let Some(storage) = storage() {
        let _ = storage.set_item(flag, "yes");
    }
}

pub fn remembers(flag: &str) -> bool {
    storage().is_some_and(|storage| matches!(storage.get_item(flag), Ok(Some(_))))
}

fn storage() -> Option<web_sys::Storage> {
    web_sys::window()?.local_storage().ok()?
}
