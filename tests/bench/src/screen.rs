//! Watching the X server's pixels, so that no program needs a hook to say when it has drawn.

use crate::figures::milliseconds_since;
use std::collections::HashSet;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixStream};
use std::time::{Duration, Instant};
use vestibule_desktop_tests::Desktop;
use vestibule_harness::DEADLINE;
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{ConnectionExt, ImageFormat, MapState, Window};
use x11rb::rust_connection::{DefaultStream, RustConnection};

const LOOK_EVERY: Duration = Duration::from_millis(5);
const STILL_FOR: Duration = Duration::from_millis(1500);
/// Smoothed text has many shades, and an empty window has one or two.
const SHADES_OF_TEXT: usize = 12;

pub struct Screen(RustConnection);

impl Screen {
    pub async fn of(desktop: &Desktop) -> Self {
        let display = desktop.tool("printenv", &["DISPLAY"]).await.unwrap();
        let address =
            SocketAddr::from_abstract_name(format!("/tmp/.X11-unix/X{}", &display[1..])).unwrap();
        let (stream, _) =
            DefaultStream::from_unix_stream(UnixStream::connect_addr(&address).unwrap()).unwrap();
        Self(RustConnection::connect_to_stream(stream, 0).unwrap())
    }

    pub fn windows(&self) -> HashSet<Window> {
        let all = self
            .0
            .query_tree(self.0.setup().roots[0].root)
            .unwrap()
            .reply()
            .unwrap()
            .children;
        let is_shown = |window: &Window| {
            self.0
                .get_window_attributes(*window)
                .unwrap()
                .reply()
                .is_ok_and(|it| it.map_state == MapState::VIEWABLE)
        };
        all.into_iter().filter(is_shown).collect()
    }

    /// A few columns of a window that is not among `known`, without its title bar, once they cross
    /// some text.
    fn text_in_new_window(&self, known: &HashSet<Window>) -> Option<Vec<u8>> {
        self.windows().difference(known).find_map(|&window| {
            let size = self.0.get_geometry(window).unwrap().reply().ok()?;
            let mut pixels = Vec::new();
            for column in 2..12 {
                let (x, height) = (
                    (size.width / 16 * column) as i16,
                    size.height.checked_sub(40)?,
                );
                pixels.extend(
                    self.0
                        .get_image(ImageFormat::Z_PIXMAP, window, x, 30, 2, height, !0)
                        .unwrap()
                        .reply()
                        .ok()?
                        .data,
                );
            }
            (pixels.chunks(4).collect::<HashSet<_>>().len() >= SHADES_OF_TEXT).then_some(pixels)
        })
    }

    /// Milliseconds from `start` until a new window first shows text, and until it changes for the
    /// last time.
    pub fn time_drawing(&self, known: &HashSet<Window>, start: Instant) -> (f64, f64) {
        let (mut seen, mut times, mut changed) = (None, Vec::new(), Instant::now());
        while seen.is_none() || changed.elapsed() < STILL_FOR {
            assert!(start.elapsed() < DEADLINE, "no window came to rest");
            let pixels = self.text_in_new_window(known);
            if pixels != seen {
                (seen, changed) = (pixels, Instant::now());
                times.push(milliseconds_since(start));
            }
            std::thread::sleep(LOOK_EVERY);
        }
        (times[0], times[times.len() - 1])
    }
}
