//! A folder of files in which to run `avroctl`.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command, Output, Stdio};
use std::thread;

use serde_json::Value;
use tempfile::TempDir;

pub(crate) const AVROCTL: &str = env!("CARGO_BIN_EXE_avroctl");

const ROW: &str = r#"{"type": "record", "name": "Row", "fields": [
    {"name": "id", "type": "long"}, {"name": "note", "type": ["null", "string"], "default": null}]}"#;

const NEXT_ROW: &str = r#"{"type": "record", "name": "Row", "fields": [
    {"name": "id", "type": "double"}, {"name": "tag", "type": "string", "default": "new"}]}"#;

const SHOP: &str = r#"@namespace("acme") protocol Shop {
    record Item { string name; date? due = null; map<bytes> parts = {}; }
    error Missing { string key; }
    int add(int a, int b = 1);
    Item find(string key) throws Missing;
    Item echo(Item item);
    void tell(string line) oneway;
}"#;

pub(crate) struct Sandbox(TempDir);

impl Sandbox {
    /// Starts with `row.avsc`, `next.avsc` and `shop.avdl`.
    pub(crate) fn new() -> Self {
        Self(TempDir::new().unwrap()).with("row.avsc", ROW).with("next.avsc", NEXT_ROW).with("shop.avdl", SHOP)
    }

    pub(crate) fn with(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
        self
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// `line` is cut into arguments at spaces.
    pub(crate) fn command(&self, line: &str) -> Command {
        let mut command = self.program(AVROCTL);
        command.args(line.split_whitespace());
        command
    }

    pub(crate) fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.0).env_remove("AVROCTL_PASSWORD").env_remove("CLICOLOR_FORCE");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub(crate) fn run(&self, line: &str) -> Run {
        self.pipe("", line)
    }

    pub(crate) fn pipe(&self, input: impl AsRef<[u8]>, line: &str) -> Run {
        Run::of(&mut self.command(line), input.as_ref())
    }

    /// Runs `mock` with these arguments on a free port.
    pub(crate) fn mock(&self, arguments: &str) -> Mock {
        Mock::start(&mut self.command(&format!("mock {arguments} --listen 127.0.0.1:0")))
    }
}

pub(crate) struct Run(pub(crate) Output);

impl Run {
    pub(crate) fn of(command: &mut Command, input: &[u8]) -> Self {
        let mut child = command.spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        thread::scope(|scope| {
            // A command that fails stops reading.
            scope.spawn(move || _ = stdin.write_all(input));
            Self(child.wait_with_output().unwrap())
        })
    }

    /// The output of a run that must have succeeded in silence.
    #[track_caller]
    pub(crate) fn bytes(self) -> Vec<u8> {
        assert_eq!((self.0.status.code(), &*String::from_utf8_lossy(&self.0.stderr)), (Some(0), ""));
        self.0.stdout
    }

    #[track_caller]
    pub(crate) fn text(self) -> String {
        String::from_utf8(self.bytes()).unwrap()
    }

    #[track_caller]
    pub(crate) fn json(self) -> Value {
        serde_json::from_str(&self.text()).unwrap()
    }

    /// The output of a run that must have ended with `status`, and have said `words` on standard error.
    #[track_caller]
    pub(crate) fn fails(self, status: i32, words: &str) -> String {
        let stderr = String::from_utf8(self.0.stderr).unwrap();
        assert!(stderr.contains(words), "{words:?} is not in {stderr:?}");
        assert_eq!(self.0.status.code(), Some(status), "{stderr}");
        assert_printable(&stderr);
        String::from_utf8_lossy(&self.0.stdout).into_owned()
    }
}

/// A child that ends with its test.
pub(crate) struct Running(pub(crate) Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

pub(crate) struct Mock {
    pub(crate) address: String,
    pub(crate) log: Option<BufReader<ChildStdout>>,
    pub(crate) process: Running,
}

impl Mock {
    pub(crate) fn start(command: &mut Command) -> Self {
        let mut process = Running(command.stderr(Stdio::inherit()).spawn().unwrap());
        let (mut log, mut line) = (BufReader::new(process.0.stdout.take().unwrap()), String::new());
        log.read_line(&mut line).unwrap();
        let address = line.strip_prefix("listening on ").expect("the mock starts").trim_end().to_owned();
        Self { address, log: Some(log), process }
    }

    /// For more calls than a pipe can hold the log of.
    pub(crate) fn discarding_its_log(mut self) -> Self {
        let mut log = self.log.take().unwrap();
        thread::spawn(move || std::io::copy(&mut log, &mut std::io::sink()));
        self
    }

    pub(crate) fn next_call(&mut self) -> Value {
        let line = self.log.as_mut().unwrap().lines().next().unwrap().unwrap();
        assert_printable(&line);
        serde_json::from_str(&line).unwrap()
    }
}

#[track_caller]
pub(crate) fn assert_printable(text: &str) {
    assert!(!text.contains(|c: char| c != '\n' && (c.is_control() || c == '\u{202e}')), "{text:?}");
}

/// Records of `row.avsc`, as `cat` prints them.
pub(crate) fn rows(count: usize) -> String {
    (0..count).map(|id| format!("{{\"id\":{id},\"note\":{{\"string\":\"größe {}\"}}}}\n", id * 7919)).collect()
}
