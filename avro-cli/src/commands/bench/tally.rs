//! The outcomes of many calls, and the report on them.

use std::collections::BTreeMap;
use std::time::Duration;

use hdrhistogram::Histogram;

use crate::failure::{Failure, Result, Status};
use crate::output::{ACCENT, ALARM};

const PERCENTILES: [f64; 4] = [50.0, 90.0, 99.0, 99.9];
const LONGEST_BAR: u64 = 40;

pub(super) struct Tally {
    /// Of the calls that succeeded, in nanoseconds.
    latencies: Histogram<u64>,
    /// How many calls failed in each way, and the first of them.
    errors: BTreeMap<Status, (u64, Failure)>,
}

impl Tally {
    pub(super) fn new() -> Self {
        Self { latencies: Histogram::new(3).expect("three digits are within its range"), errors: BTreeMap::new() }
    }

    pub(super) fn succeed(&mut self, latency: Duration) {
        self.latencies.record(latency.as_nanos() as u64).expect("the histogram grows as needed");
    }

    pub(super) fn fail(&mut self, failure: Failure) {
        self.count_errors(1, failure);
    }

    pub(super) fn plus(mut self, other: Self) -> Self {
        self.latencies += other.latencies;
        other.errors.into_values().for_each(|(count, first)| self.count_errors(count, first));
        self
    }

    /// Some errors under load are a finding. Nothing but errors is a failure.
    pub(super) fn verdict(self) -> Result {
        match self.errors.into_values().max_by_key(|(count, _)| *count) {
            Some((_, commonest)) if self.latencies.is_empty() => Err(commonest),
            _ => Ok(()),
        }
    }

    pub(super) fn report(&self, elapsed: Duration) -> String {
        let errors: u64 = self.errors.values().map(|(count, _)| count).sum();
        let (calls, seconds) = (self.latencies.len() + errors, elapsed.as_secs_f64());
        let mut lines = vec![
            format!("calls    {calls} in {seconds:.2} s"),
            format!("rate     {:.0} calls/s", calls as f64 / seconds),
            format!("errors   {errors}"),
        ];
        let error = |(count, first): &(u64, Failure)| format!("  {ALARM}{count}{ALARM:#} like: {}", first.printable());
        lines.extend(self.errors.values().map(error));
        if !self.latencies.is_empty() {
            lines.push(format!("min      {}", time(self.latencies.min())));
            lines.extend(PERCENTILES.map(|it| format!("p{it:<7} {}", time(self.latencies.value_at_percentile(it)))));
            lines.push(format!("max      {}\n", time(self.latencies.max())));
            lines.extend(self.histogram());
        }
        lines.join("\n")
    }

    fn count_errors(&mut self, count: u64, first: Failure) {
        self.errors.entry(first.status()).or_insert((0, first)).0 += count;
    }

    /// A row for each step of 1, 2, 5, 10 and so on, from the fastest call to the slowest.
    fn histogram(&self) -> impl Iterator<Item = String> {
        let bounds: Vec<u64> = (0..19).flat_map(|power| [1, 2, 5].map(|step| step * 10_u64.pow(power))).collect();
        let mut counts = vec![0; bounds.len()];
        for step in self.latencies.iter_recorded() {
            counts[bounds.partition_point(|&bound| bound < step.value_iterated_to())] += step.count_at_value();
        }
        let most = counts.iter().copied().max().unwrap_or(1);
        let end = counts.iter().rposition(|&count| count > 0).map_or(0, |last| last + 1);
        bounds.into_iter().zip(counts).take(end).skip_while(|&(_, count)| count == 0).map(move |(bound, count)| {
            let bar = "█".repeat((count * LONGEST_BAR).div_ceil(most) as usize);
            format!("≤ {:>6} {count:>10} {ACCENT}{bar}{ACCENT:#}", format!("{:?}", Duration::from_nanos(bound)))
        })
    }
}

fn time(nanoseconds: u64) -> String {
    format!("{:.3} ms", nanoseconds as f64 / 1e6)
}
