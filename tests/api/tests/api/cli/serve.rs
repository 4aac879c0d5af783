//! `vestibule serve`.

use vestibule_harness::{
    Machine, Process, Transcript, World, command_that_dies_with_us, free_port, program,
};
use vestibule_protocol::Code;
use vestibule_sandbox::google::OWNER;

#[tokio::test]
#[cfg_attr(windows, ignore = "needs SIGTERM")]
async fn it_prints_its_addresses_and_nothing_about_accounts_and_stops_cleanly() {
    let world = World::start().await;
    let url = world.home().read_bearer_file().unwrap().url;
    world
        .connect_google(OWNER, &[vestibule_protocol::Grant::MailRead])
        .await;
    world
        .cli(&["accounts", "disconnect", "google"])
        .await
        .success();

    let run = world.stop().await;
    assert_eq!(run.json().unwrap()["url"], url);
    let notes: Vec<_> = run.stderr.lines().collect();
    assert!(
        matches!(
            notes[..], [key, sandbox] if key.contains("weaker") && sandbox.contains("sandbox")
        ),
        "{notes:?}"
    );
    assert!(!world.home().bearer_file().exists());
}

#[tokio::test]
async fn it_refuses_a_home_in_use_a_sandbox_home_without_the_flag_and_a_silent_key_file() {
    let world = World::start().await;
    let serve = [
        "serve",
        "--key-file",
        "device.key",
        "--sandbox",
        world.sandbox.url(),
    ];
    assert_eq!(
        world.cli_json(&serve).await.unwrap_err().error,
        Code::HomeInUse
    );
    world.cli(&["accounts"]).await.success();

    world.stop().await;
    assert_eq!(
        world.cli_json(&serve[..3]).await.unwrap_err().error,
        Code::SandboxMismatch
    );
    assert_eq!(
        world
            .another_machine()
            .cli_json(&["serve"])
            .await
            .unwrap_err()
            .error,
        Code::NoKeyring
    );
}

#[tokio::test]
#[cfg_attr(windows, ignore = "needs a shell")]
async fn the_systemd_units_command_line_starts_a_body() {
    let machine = Machine::new(Transcript::default());
    let unit = include_str!("../../../../../docs/remote/vestibule.service");
    let line = unit
        .lines()
        .find_map(|line| line.strip_prefix("ExecStart=/usr/bin/vestibule "))
        .unwrap();
    let line = line
        .replace("/var/lib/", "")
        .replace("47800", &free_port().to_string());
    let mut command = machine.prepare(command_that_dies_with_us(program("vestibule")));
    let body = Process::spawn(
        "the body",
        command.args(line.split(' ')),
        &machine.transcript,
    );
    body.stdout_line(|line| line.starts_with("Fingerprint"))
        .await;

    let accounts = machine
        .cli_json(&["accounts", "--home", "vestibule"])
        .await
        .unwrap();
    assert_eq!(accounts["body"]["sandbox"], false);
    assert!(machine.folder().join("vestibule-key/device.key").is_file());
    body.signal("INT").await;
    body.finish().await.success();
}

#[tokio::test]
async fn whoever_takes_a_dead_bodys_port_gets_no_secret() {
    use tokio::io::{AsyncReadExt, AsyncWriteExt};
    let world = World::start().await;
    world.write(
        "client.json",
        world.client_file(vestibule_sandbox::google::DESKTOP_CLIENT),
    );
    let address = world.home().read_bearer_file().unwrap().url;
    world.kill().await;
    let listener =
        tokio::net::TcpListener::bind(address.trim_start_matches("http://").trim_end_matches('/'))
            .await
            .unwrap();
    let stranger = async {
        let (mut stream, mut heard) = (listener.accept().await.unwrap().0, Vec::new());
        stream.read_buf(&mut heard).await.unwrap();
        stream
            .write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 4\r\n\r\n\"00\"")
            .await
            .unwrap();
        stream.read_to_end(&mut heard).await.unwrap();
        String::from_utf8(heard).unwrap().to_lowercase()
    };
    let (import, heard) = tokio::join!(
        world.cli_json(&["accounts", "import", "client.json"]),
        stranger
    );
    assert_eq!(
        import.unwrap_err().error,
        vestibule_protocol::Code::NotRunning
    );
    assert!(
        heard.starts_with("get /v1/proof?") && heard.ends_with("\r\n\r\n"),
        "{heard}"
    );
    assert!(
        !heard.contains("bearer") && heard.matches("http/1.1").count() == 1,
        "{heard}"
    );
}
