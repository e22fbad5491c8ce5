//! A progress bar on standard error, which shows only on a terminal and only once the work has proved long.

use std::io::{self, IsTerminal};
use std::thread;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::input::Input;
use crate::output;

const DELAY: Duration = Duration::from_millis(500);
const TICK: Duration = Duration::from_millis(100);

/// Dropping it clears the bar.
pub(crate) struct Progress(ProgressBar);

impl Progress {
    /// Counts the bytes that are read from `inputs`.
    pub(crate) fn of_reading(inputs: &[Input]) -> Self {
        let size: Option<u64> = inputs.iter().map(Input::size).sum();
        // A bar would be drawn over what the user types.
        if inputs.iter().any(|input| input.path().is_none()) && io::stdin().is_terminal() {
            return Self::hidden();
        }
        match size {
            Some(_) => Self::new(size, "{wide_bar:.green} {bytes}/{total_bytes}, {bytes_per_sec}, {eta} left"),
            None => Self::new(size, "{spinner:.green} {bytes}, {bytes_per_sec}"),
        }
    }

    /// The same, unless the output goes to the terminal, where it shows the progress itself.
    pub(crate) fn of_converting(inputs: &[Input]) -> Self {
        if output::is_terminal() { Self::hidden() } else { Self::of_reading(inputs) }
    }

    /// Counts milliseconds.
    pub(crate) fn of_time(duration: Duration) -> Self {
        Self::new(duration.as_millis().try_into().ok(), "{wide_bar:.green} {elapsed}")
    }

    fn hidden() -> Self {
        Self(ProgressBar::hidden())
    }

    pub(crate) fn bar(&self) -> ProgressBar {
        self.0.clone()
    }

    fn new(length: Option<u64>, template: &str) -> Self {
        let style = ProgressStyle::with_template(template).expect("the templates are valid");
        let bar = ProgressBar::with_draw_target(length, ProgressDrawTarget::hidden()).with_style(style);
        if io::stderr().is_terminal() {
            let bar = bar.clone();
            thread::spawn(move || {
                thread::sleep(DELAY);
                bar.set_draw_target(ProgressDrawTarget::stderr());
                bar.enable_steady_tick(TICK);
            });
        }
        Self(bar)
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}
