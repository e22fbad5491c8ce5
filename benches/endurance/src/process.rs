//! A server in a process of its own, and what Linux tells of a process.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::thread::{self, JoinHandle};
use std::{env, fs};

use avro_ipc::BoxError;

use crate::require;

pub struct ServerProcess {
    pub address: String,
    child: Child,
    commits: JoinHandle<Result<Vec<i64>, BoxError>>,
}

impl ServerProcess {
    pub fn start() -> Result<Self, BoxError> {
        Self::start_at("127.0.0.1:0")
    }

    pub fn start_at(address: &str) -> Result<Self, BoxError> {
        let mut command = Command::new(env::current_exe()?);
        let mut child = command.args(["serve", address]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let mut lines = BufReader::new(child.stdout.take().expect("it is piped")).lines();
        let address = lines.next().ok_or("the server did not start")??;
        Ok(Self { address, child, commits: thread::spawn(|| lines.map(|line| Ok(line?.parse()?)).collect()) })
    }

    pub fn usage(&self) -> Result<Usage, BoxError> {
        Usage::of(self.child.id())
    }

    /// Shuts it down gracefully, and returns the id of each `commit` that it ran.
    pub fn stop(mut self) -> Result<Vec<i64>, BoxError> {
        drop(self.child.stdin.take());
        require(self.child.wait()?.success(), "the server ends cleanly")?;
        self.commits.join().expect("reading lines does not panic")
    }
}

#[derive(Clone, Copy)]
pub struct Usage {
    pub resident_kib: usize,
    pub descriptors: usize,
}

impl Usage {
    pub fn of(process: u32) -> Result<Self, BoxError> {
        let status = fs::read_to_string(format!("/proc/{process}/status"))?;
        let resident = status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.strip_suffix("kB"));
        Ok(Self {
            resident_kib: resident.ok_or("the process has ended")?.trim().parse()?,
            descriptors: fs::read_dir(format!("/proc/{process}/fd"))?.count(),
        })
    }
}
