//! Clocks for the body that a test can set, through libfaketime. A shift leaves steady clocks
//! alone, as sleep does.

use crate::World;
use std::path::PathBuf;

const OFFSET_FILE: &str = "clock-offset";

impl World {
    /// Like [`World::start`], with a body that obeys [`World::shift_clock`] on Linux.
    pub async fn with_clock() -> Self {
        if !cfg!(target_os = "linux") {
            return Self::start().await;
        }
        let world = Self::setup().stopped().await;
        world.shift_clock(0);
        world.set_env("LD_PRELOAD", library());
        world.set_env("FAKETIME_TIMESTAMP_FILE", world.folder().join(OFFSET_FILE));
        for switch in [
            "FAKETIME_NO_CACHE",
            "FAKETIME_DONT_FAKE_MONOTONIC",
            "NO_FAKE_STAT",
        ] {
            world.set_env(switch, "1");
        }
        world.restart().await;
        world
    }

    /// From now on the body's clock is this far from the real one, which the fakes keep.
    pub fn shift_clock(&self, seconds: i64) {
        self.set_clock(&format!("{seconds:+}"));
    }

    /// Restarts the body that far ahead, with all of its clocks so fast that ten minutes take six
    /// seconds.
    pub async fn restart_with_fast_clocks(&self, seconds: i64) {
        self.kill().await;
        self.set_clock(&format!("{seconds:+} x100"));
        self.set_env("FAKETIME_DONT_FAKE_MONOTONIC", "0");
        self.restart().await;
    }

    fn set_clock(&self, faketime: &str) {
        if !cfg!(target_os = "linux") {
            panic!("only on Linux can a test set the clock");
        }
        // Moved into place, because the body reads it at any moment.
        let written = self.write("clock-offset.new", format!("{faketime}\n"));
        std::fs::rename(written, self.folder().join(OFFSET_FILE)).expect("a writable folder");
    }
}

fn library() -> PathBuf {
    let folders = [
        format!("/usr/lib/{}-linux-gnu", std::env::consts::ARCH),
        "/usr/lib64".into(),
        "/usr/lib".into(),
    ];
    let mut paths = folders
        .iter()
        .map(|folder| PathBuf::from(folder).join("faketime/libfaketimeMT.so.1"));
    paths
        .find(|path| path.is_file())
        .expect("libfaketime to be installed")
}
