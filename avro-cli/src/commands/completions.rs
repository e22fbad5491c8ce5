use clap::CommandFactory;
use clap_complete::Shell;

use crate::failure::Result;
use crate::{Cli, output};

/// Print a script that completes avroctl's commands and options in a shell
#[derive(clap::Args)]
#[command(after_help = "Example:\n  source <(avroctl completions bash)")]
pub(crate) struct Completions {
    /// The shell
    shell: Shell,
}

impl Completions {
    pub(super) fn run(self) -> Result {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "avroctl", &mut script);
        output::write(&script)
    }
}
