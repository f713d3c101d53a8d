use std::sync::mpsc;

use clap::Parser;
use futures_util::FutureExt;

use super::*;
use crate::service::PROGRESS_KEY;

fn workers(flags: &str) -> Workers {
    #[derive(Parser)]
    struct Flags {
        #[command(flatten)]
        limits: Limits,
    }
    Workers::new(Flags::parse_from(["serve"].into_iter().chain(flags.split_whitespace())).limits)
}

fn until_interrupted(interrupt: &Interrupt) -> Result<()> {
    while !interrupt.is_raised() {
        std::thread::sleep(Duration::from_millis(1));
    }
    Ok(())
}

#[tokio::test]
async fn a_panic_costs_one_job() {
    let workers = workers("--work-mib 1");
    let failed = workers.run::<()>(Job::reading(1 << 30), |_| panic!("planted")).await;
    assert!(matches!(failed, Err(Error::Internal(_))));
    assert_eq!(workers.run(Job::reading(1 << 30), |_| Ok(7)).await.unwrap(), 7);
}

#[tokio::test]
async fn work_stops_when_nobody_waits_for_it() {
    let (workers, (stopped, stop)) = (workers(""), mpsc::channel());
    let work = move |interrupt: &_| until_interrupted(interrupt).map(|()| stopped.send(()));
    assert!(workers.run(Job::passes("regalloc", 0), work).now_or_never().is_none());
    stop.recv().unwrap();
    assert_eq!(workers.queue.counts(), [0, 0]);
}

#[tokio::test]
async fn passes_stop_at_their_time_limit() {
    let outcome = workers("--max-pass-seconds 0").run(Job::passes("", 0), until_interrupted).await;
    assert!(outcome.unwrap_err().to_string().contains("after 0 s (--max-pass-seconds)"));
}

#[tokio::test]
async fn jobs_wait_for_memory_in_a_queue_of_bounded_length() {
    let workers = workers("--work-mib 1 --max-queue 2");
    let key = |digit: usize| digit.to_string().repeat(32).parse().unwrap();
    let start = |digit| {
        let job = workers.run(Job::reading(1 << 20), until_interrupted);
        Box::pin(PROGRESS_KEY.scope(key(digit), job))
    };
    let mut jobs = [0, 1, 2].map(start);
    assert!(jobs.iter_mut().all(|job| job.now_or_never().is_none()));
    let ahead = [0, 1, 2].map(|digit| workers.queue.progress(key(digit)).unwrap().ahead);
    assert_eq!(ahead, [None, Some(1), Some(2)]);
    assert!(matches!(start(3).await, Err(Error::Busy(it)) if it.contains("--max-queue")));
}
