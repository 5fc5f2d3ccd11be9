//! Workers that answer requests for the simulator side by side, in the order in which they were made.

use std::num::NonZero;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, RwLock};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use gpu_common::{Error, Result};

use crate::worker::{Reply, Request, Supervisor, free_memory};

/// What is set aside for each worker. A small case or an estimate seldom takes half of it.
const WORKER_BYTES: u64 = 768 << 20;
/// How often a wait is broken off, to see whether its answer is still wanted.
const GLANCE: Duration = Duration::from_millis(20);

/// Its workers start when they are first needed, and end when it is dropped.
pub(crate) struct Crew {
    orders: Sender<Order>,
    /// Fields are dropped in order, so these are waited for once no more orders can come.
    threads: Threads,
}

/// One for each worker.
struct Threads(Vec<JoinHandle<()>>);

impl Drop for Threads {
    fn drop(&mut self) {
        self.0.drain(..).for_each(|thread| _ = thread.join());
    }
}

struct Order {
    request: Request,
    limit: Duration,
    is_unwanted: Arc<AtomicBool>,
    reply: Sender<Result<Reply>>,
}

/// A reply that is on its way. If this is dropped, work on it stops.
pub(crate) struct Awaited {
    reply: Receiver<Result<Reply>>,
    is_unwanted: Arc<AtomicBool>,
}

/// What the workers have in common.
struct Shared {
    orders: Mutex<Receiver<Order>>,
    /// A run at full size holds this alone, unless there is room for it beside the others.
    memory: RwLock<()>,
    has_room: bool,
}

impl Crew {
    /// A worker for each core, as far as `memory_limit` and the machine's free memory go. There is
    /// no crew if that makes only one.
    pub(crate) fn within(memory_limit: u64) -> Option<Self> {
        let (cores, free) = (thread::available_parallelism(), free_memory());
        let fitting = (memory_limit.min(free) / WORKER_BYTES) as usize;
        let size = Some(cores.map_or(1, NonZero::get).min(fitting)).filter(|&it| it > 1)?;
        let (orders, taken) = mpsc::channel();
        let shared = Arc::new(Shared {
            orders: Mutex::new(taken),
            memory: RwLock::default(),
            has_room: free.saturating_sub(memory_limit) >= size as u64 * WORKER_BYTES,
        });
        let start = |shared: Arc<Shared>| thread::spawn(move || shared.serve(memory_limit));
        let threads = Threads(vec![shared; size].into_iter().map(start).collect());
        Some(Self { orders, threads })
    }

    pub(crate) fn size(&self) -> usize {
        self.threads.0.len()
    }

    pub(crate) fn ask(&self, request: Request, limit: Duration) -> Awaited {
        let ((sender, reply), is_unwanted) = (mpsc::channel(), Arc::default());
        // If every thread has gone, so has `sender`, and the wait for the reply says so.
        _ = self.orders.send(Order {
            request,
            limit,
            is_unwanted: Arc::clone(&is_unwanted),
            reply: sender,
        });
        Awaited { reply, is_unwanted }
    }
}

impl Shared {
    fn serve(&self, memory_limit: u64) {
        let mut worker = Supervisor::new(Arc::default(), memory_limit);
        while let Some(order) = self.next_order() {
            if order.is_unwanted.load(Ordering::Relaxed) {
                continue;
            }
            let is_alone = !self.has_room && matches!(order.request, Request::CheckFullSize { .. });
            let _alone = is_alone.then(|| self.memory.write());
            let _among_others = (!is_alone).then(|| self.memory.read());
            worker.heed(order.is_unwanted);
            _ = order.reply.send(worker.ask(&order.request, order.limit));
        }
    }

    fn next_order(&self) -> Option<Order> {
        self.orders.lock().ok()?.recv().ok()
    }
}

impl Awaited {
    /// Gives up with an error once `abandon` is set.
    pub(crate) fn wait(self, abandon: &AtomicBool) -> Result<Reply> {
        loop {
            match self.reply.recv_timeout(GLANCE) {
                Ok(reply) => return reply,
                Err(RecvTimeoutError::Timeout) if !abandon.load(Ordering::Relaxed) => {}
                Err(_) => return Err(Error::Setup("the case was given up".to_owned())),
            }
        }
    }
}

impl Drop for Awaited {
    fn drop(&mut self) {
        self.is_unwanted.store(true, Ordering::Relaxed);
    }
}
