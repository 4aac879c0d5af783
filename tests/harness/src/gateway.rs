//! Real nginx on loopback, running the documented recipe, with a recorder between it and the body.

use crate::{
    Evidence, Machine, Process, Recorder, Transcript, command_that_dies_with_us, eventually,
    free_port,
};
use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use tokio::net::TcpStream;
use tokio::process::Command;

const RECIPE: &str = include_str!("../../../docs/remote/nginx.conf");

pub struct Gateway {
    pub recorder: Recorder,
    port: u16,
    tls_port: u16,
    _nginx: Process,
    machine: Machine,
}

impl Gateway {
    /// `body` is the address that the body was given with `--listen`.
    pub async fn start(body: SocketAddr) -> Self {
        let (machine, recorder) = (
            Machine::new(Transcript::default()),
            Recorder::start(body).await,
        );
        let (port, tls_port) = (free_port(), free_port());
        make_certificate(&machine).await;
        let config = machine.write(
            "nginx.conf",
            configuration(port, tls_port, recorder.address),
        );
        // Debian keeps it off an ordinary user's PATH.
        let program = Some(PathBuf::from("/usr/sbin/nginx"))
            .filter(|path| path.exists())
            .unwrap_or("nginx".into());
        let mut command = command_that_dies_with_us(program);
        command
            .args(["-e", "stderr", "-p"])
            .arg(machine.folder())
            .arg("-c")
            .arg(config);
        let nginx = Process::spawn("nginx", &mut command, &machine.transcript);
        eventually("nginx to listen", || async {
            assert_eq!(
                nginx.stderr(),
                "",
                "nginx must be installed, and accept the recipe"
            );
            TcpStream::connect((Ipv4Addr::LOCALHOST, port)).await.ok()
        })
        .await;
        Self {
            recorder,
            port,
            tls_port,
            _nginx: nginx,
            machine,
        }
    }

    /// Plain HTTP, for clients that cannot be told to trust [`Self::certificate`].
    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}", self.port)
    }

    pub fn tls_url(&self) -> String {
        format!("https://127.0.0.1:{}", self.tls_port)
    }

    /// The value for `SSL_CERT_FILE`.
    pub fn certificate(&self) -> PathBuf {
        self.machine.folder().join("fullchain.pem")
    }

    /// All that the gateway saw: the recording, and its logs.
    pub fn evidence(&self) -> Evidence {
        self.recorder
            .evidence()
            .with_files(&self.machine.folder().join("logs"))
    }
}

async fn make_certificate(machine: &Machine) {
    std::fs::create_dir(machine.folder().join("logs")).expect("a writable folder");
    let arguments = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj \
        /CN=gateway -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE \
        -keyout privkey.pem -out fullchain.pem";
    let mut openssl = Command::new("openssl");
    openssl
        .args(arguments.split_whitespace())
        .current_dir(machine.folder());
    Process::spawn("openssl", &mut openssl, &machine.transcript)
        .finish()
        .await
        .success();
}

fn configuration(port: u16, tls_port: u16, upstream: SocketAddr) -> String {
    let changes = [
        (
            "listen 443 ssl;",
            format!("listen 127.0.0.1:{tls_port} ssl; listen 127.0.0.1:{port};"),
        ),
        (
            "/etc/letsencrypt/live/vestibule.example.com/",
            String::new(),
        ),
        ("127.0.0.1:47800", upstream.to_string()),
    ];
    let server = changes
        .iter()
        .fold(RECIPE.to_owned(), |recipe, (from, to)| {
            assert!(recipe.contains(from), "the recipe no longer has {from}");
            recipe.replace(from, to)
        });
    let temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
        .map(|kind| format!("{kind}_temp_path temp;"));
    format!(
        "daemon off; master_process off; pid nginx.pid; error_log logs/error.log;\n\
         events {{}}\nhttp {{ access_log logs/access.log; {}\n{server}}}\n",
        temporary.join(" ")
    )
}
