//! The commands, one a file.

mod bench;
mod call;
mod canonical;
mod cat;
mod compat;
mod completions;
mod decode;
mod describe;
mod encode;
mod fingerprint;
mod generate;
mod idl;
mod info;
mod mock;
mod ping;
mod write;

use tokio::runtime::Builder;

use crate::failure::{At, Result};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Describe(describe::Describe),
    Call(call::Call),
    Ping(ping::Ping),
    Mock(mock::Mock),
    Bench(bench::Bench),
    Compat(compat::Compat),
    Idl(idl::Idl),
    Generate(generate::Generate),
    Canonical(canonical::Canonical),
    Fingerprint(fingerprint::Fingerprint),
    Encode(encode::Encode),
    Decode(decode::Decode),
    Cat(cat::Cat),
    Write(write::Write),
    Info(info::Info),
    Completions(completions::Completions),
}

impl Command {
    pub(crate) fn run(self) -> Result {
        match self {
            Self::Describe(command) => block_on(Builder::new_current_thread(), command.run()),
            Self::Call(command) => block_on(Builder::new_current_thread(), command.run()),
            Self::Ping(command) => block_on(Builder::new_current_thread(), command.run()),
            Self::Mock(command) => block_on(Builder::new_multi_thread(), command.run()),
            Self::Bench(command) => block_on(command.runtime(), command.run()),
            Self::Compat(command) => block_on(Builder::new_current_thread(), command.run()),
            Self::Idl(command) => command.run(),
            Self::Generate(command) => command.run(),
            Self::Canonical(command) => command.run(),
            Self::Fingerprint(command) => command.run(),
            Self::Encode(command) => command.run(),
            Self::Decode(command) => command.run(),
            Self::Cat(command) => command.run(),
            Self::Write(command) => command.run(),
            Self::Info(command) => command.run(),
            Self::Completions(command) => command.run(),
        }
    }
}

/// Does not wait for what `command` leaves behind, such as a name lookup that has timed out.
fn block_on(mut runtime: Builder, command: impl Future<Output = Result>) -> Result {
    let runtime = runtime.enable_all().build().at("cannot start")?;
    let outcome = runtime.block_on(command);
    runtime.shutdown_background();
    outcome
}
