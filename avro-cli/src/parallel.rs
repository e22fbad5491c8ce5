//! Jobs that run on all cores and deliver in order.
//!
//! Each thread takes the next job, works into buffers of its own, and then waits for its turn at the sink. There are
//! no queues, so memory is bounded by the number of threads, and results are written while they are still in the cache.

use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, mpsc};
use std::thread;

use parking_lot::{Condvar, MappedMutexGuard, Mutex, MutexGuard};

use crate::failure::{At, Result};

/// Runs all `jobs`, each thread with a worker that `hire` makes, and stops at the first failure in the jobs' order.
pub(crate) fn run<Job, Sink, Worker>(
    jobs: impl Iterator<Item = Result<Job>> + Send + 'static,
    sink: Sink,
    mut hire: impl FnMut(&Sink) -> Worker,
) -> Result<Sink>
where
    Sink: Send + 'static,
    Worker: FnMut(Job, &Turn<'_, Sink>) -> Result + Send + 'static,
{
    let threads = thread::available_parallelism().map_or(1, usize::from);
    let workers: Vec<_> = (0..threads).map(|_| hire(&sink)).collect();
    let jobs = Arc::new(Mutex::new(jobs.fuse().enumerate()));
    let line = Arc::new(Line { front: Mutex::new(Front { ticket: 0, sink }), moved: Condvar::new() });
    let (report, reports) = mpsc::channel();
    for worker in workers {
        let (jobs, line, report) = (jobs.clone(), line.clone(), report.clone());
        // The threads are not joined: after a failure, one may be blocked on a pipe that stays silent.
        let work = move || report.send(panic::catch_unwind(AssertUnwindSafe(move || work(&jobs, &line, worker))));
        thread::Builder::new().spawn(work).at("cannot start a thread")?;
    }
    for outcome in reports.iter().take(threads) {
        outcome.unwrap_or_else(|panic| panic::resume_unwind(panic))?;
    }
    Ok(Arc::into_inner(line).expect("each thread lets go before it reports").front.into_inner().sink)
}

/// A job's place in the line for the sink.
pub(crate) struct Turn<'a, Sink> {
    line: &'a Line<Sink>,
    ticket: usize,
}

impl<Sink> Turn<'_, Sink> {
    /// Waits until every earlier job has ended. A job may ask again, to deliver in parts.
    pub(crate) fn wait(&self) -> MappedMutexGuard<'_, Sink> {
        let mut front = self.line.front.lock();
        self.line.moved.wait_while(&mut front, |front| front.ticket != self.ticket);
        MutexGuard::map(front, |front| &mut front.sink)
    }
}

struct Line<Sink> {
    front: Mutex<Front<Sink>>,
    moved: Condvar,
}

struct Front<Sink> {
    ticket: usize,
    sink: Sink,
}

fn work<Job, Sink>(
    jobs: &Mutex<impl Iterator<Item = (usize, Result<Job>)>>,
    line: &Line<Sink>,
    mut worker: impl FnMut(Job, &Turn<'_, Sink>) -> Result,
) -> Result {
    let next_job = || jobs.lock().next();
    while let Some((ticket, job)) = next_job() {
        let turn = Turn { line, ticket };
        let outcome = job.and_then(|job| worker(job, &turn));
        drop(turn.wait());
        // A failed job keeps its turn, so nothing after it is delivered.
        outcome?;
        line.front.lock().ticket += 1;
        line.moved.notify_all();
    }
    Ok(())
}
