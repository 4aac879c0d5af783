//! One window of the same size as Vestibule's. It outlives that window, as Vestibule does in the
//! tray.

fn main() -> tauri::Result<()> {
    tauri::Builder::default()
        .build(tauri::generate_context!())?
        .run(|_, event| {
            if let tauri::RunEvent::ExitRequested { api, .. } = event {
                api.prevent_exit();
            }
        });
    Ok(())
}
