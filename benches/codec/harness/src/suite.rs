//! Named cases, timed on request so that the runner can interleave the cases of several programs.

use std::collections::BTreeMap;
use std::hint::black_box;
use std::time::Duration;

use rustix::time::{ClockId, clock_gettime};

const SAMPLE_SECONDS: f64 = 0.02;

/// One encoded datum for each value of a pool.
pub type Wire = &'static [Vec<u8>];

struct Case {
    items: usize,
    pass: Box<dyn FnMut()>,
}

/// The cases of one program, each named `work/shape/contender`.
#[derive(Default)]
pub struct Suite {
    shape: String,
    weight: usize,
    cases: BTreeMap<String, Case>,
}

impl Suite {
    /// Registers the cases of one shape, unless the command line names other shapes only.
    pub fn shape(&mut self, name: &str, register: impl FnOnce(&mut Self)) {
        let wanted: Vec<_> = std::env::args().skip(1).collect();
        if wanted.is_empty() || wanted.iter().any(|shape| shape == name) {
            (self.shape, self.weight) = (name.into(), 1);
            register(self);
        }
    }

    /// Counts each input of the shape's later cases as `weight` items, to compare inputs of different sizes.
    pub fn weigh(&mut self, weight: usize) {
        self.weight = weight;
    }

    /// Registers a case whose every pass handles `items` items.
    pub fn add(&mut self, work: &str, contender: &str, items: usize, pass: impl FnMut() + 'static) {
        let items = items * self.weight;
        self.cases.insert(format!("{work}/{}/{contender}", self.shape), Case { items, pass: Box::new(pass) });
    }

    /// Registers a case that writes each input to a reused buffer, and returns the outputs for checking.
    #[must_use]
    pub fn writes<T>(
        &mut self,
        work: &str,
        contender: &str,
        inputs: &'static [T],
        mut write: impl FnMut(&'static T, &mut Vec<u8>) + 'static,
    ) -> Wire {
        self.writes_to(work, contender, inputs, move |input, buffer: &mut Vec<u8>| {
            buffer.clear();
            write(input, buffer);
            buffer
        })
    }

    /// As [`writes`](Self::writes), with any kind of buffer.
    #[must_use]
    pub fn writes_to<T, B: Default + 'static>(
        &mut self,
        work: &str,
        contender: &str,
        inputs: &'static [T],
        mut write: impl for<'b> FnMut(&'static T, &'b mut B) -> &'b [u8] + 'static,
    ) -> Wire {
        let mut buffer = B::default();
        let outputs: Vec<_> = inputs.iter().map(|input| write(input, &mut buffer).to_vec()).collect();
        self.add(work, contender, inputs.len(), move || {
            for input in inputs {
                black_box(write(input, &mut buffer));
            }
        });
        keep(outputs)
    }

    /// Registers a case that makes and drops a value from each input, and returns the values for checking.
    #[must_use]
    pub fn reads<I, T>(
        &mut self,
        work: &str,
        contender: &str,
        inputs: &'static [I],
        mut read: impl FnMut(&'static I) -> T + 'static,
    ) -> Vec<T> {
        let values = inputs.iter().map(&mut read).collect();
        self.add(work, contender, inputs.len(), move || {
            for input in inputs {
                black_box(&read(input));
            }
        });
        values
    }

    /// Prints the names of the cases and a blank line, then answers each name read with nanoseconds an item.
    pub fn serve(mut self) {
        self.cases.keys().for_each(|name| println!("{name}"));
        println!();
        for name in std::io::stdin().lines() {
            let case = self.cases.get_mut(&name.unwrap()).expect("a listed case");
            println!("{}", case.sample());
        }
    }
}

impl Case {
    fn sample(&mut self) -> f64 {
        // The first pass refills the caches. One that outlasts a whole sample stands as the sample.
        let mut each = self.time(1);
        if each < SAMPLE_SECONDS {
            each = self.time((SAMPLE_SECONDS / each) as u32);
        }
        each * 1e9 / self.items as f64
    }

    /// Seconds a pass. The thread's own clock does not count the time that other programs take.
    fn time(&mut self, passes: u32) -> f64 {
        let now = || Duration::try_from(clock_gettime(ClockId::ThreadCPUTime)).unwrap();
        let start = now();
        (0..passes).for_each(|_| (self.pass)());
        (now() - start).as_secs_f64() / f64::from(passes)
    }
}

/// Makes a fixture live as long as the process.
pub fn keep<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}
