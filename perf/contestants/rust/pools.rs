//! Rayon and Tokio behind one trait, which compiles away.
use std::thread::JoinHandle;
use tokio::sync::oneshot;

pub trait Pool: Sync + Sized + 'static {
    type Future;

    fn new(workers: usize) -> Self;
    /// Ends the threads. The tasks must have finished.
    fn join(self);
    fn execute(&self, task: impl FnOnce() + Send + 'static);
    /// execute, from one of the pool's tasks.
    fn spawn(task: impl FnOnce() + Send + 'static);
    fn submit(&self, task: impl FnOnce() -> usize + Send + 'static) -> Self::Future;
    /// Gives each future's result to take, in order.
    fn get_each(&self, futures: impl Iterator<Item = Self::Future>, take: impl FnMut(usize));
}

pub struct Rayon {
    pub pool: rayon::ThreadPool,
    threads: Vec<JoinHandle<()>>,
}

impl Pool for Rayon {
    type Future = oneshot::Receiver<usize>; // Rayon has none of its own

    fn new(workers: usize) -> Rayon {
        let mut threads = Vec::new();
        let builder =
            rayon::ThreadPoolBuilder::new().num_threads(workers).spawn_handler(|worker| {
                threads.push(std::thread::Builder::new().spawn(|| worker.run())?);
                Ok(())
            });
        Rayon { pool: builder.build().expect("a pool"), threads }
    }

    fn join(self) {
        drop(self.pool);
        self.threads.into_iter().for_each(|thread| thread.join().expect("a worker"));
    }

    fn execute(&self, task: impl FnOnce() + Send + 'static) {
        self.pool.spawn(task);
    }

    fn spawn(task: impl FnOnce() + Send + 'static) {
        rayon::spawn(task);
    }

    fn submit(&self, task: impl FnOnce() -> usize + Send + 'static) -> Self::Future {
        let (sender, receiver) = oneshot::channel();
        self.pool.spawn(move || sender.send(task()).expect("a receiver"));
        receiver
    }

    fn get_each(&self, futures: impl Iterator<Item = Self::Future>, take: impl FnMut(usize)) {
        futures.map(|future| future.blocking_recv().expect("a result")).for_each(take);
    }
}

pub struct Tokio(pub tokio::runtime::Runtime);

impl Tokio {
    pub fn builder(workers: usize) -> tokio::runtime::Builder {
        let mut builder = tokio::runtime::Builder::new_multi_thread();
        builder.worker_threads(workers);
        builder
    }
}

impl Pool for Tokio {
    type Future = tokio::task::JoinHandle<usize>;

    fn new(workers: usize) -> Tokio {
        Tokio(Tokio::builder(workers).build().expect("a runtime"))
    }

    fn join(self) {
        drop(self.0);
    }

    fn execute(&self, task: impl FnOnce() + Send + 'static) {
        self.0.spawn(async { task() });
    }

    fn spawn(task: impl FnOnce() + Send + 'static) {
        tokio::spawn(async { task() });
    }

    fn submit(&self, task: impl FnOnce() -> usize + Send + 'static) -> Self::Future {
        self.0.spawn(async { task() })
    }

    fn get_each(&self, futures: impl Iterator<Item = Self::Future>, mut take: impl FnMut(usize)) {
        self.0.block_on(async {
            for future in futures {
                take(future.await.expect("a result"));
            }
        });
    }
}
