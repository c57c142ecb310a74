//! Work on a thread of its own, which Python waits for without the interpreter lock.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;
use std::time::Duration;

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use serde_json::json;
use tazo_analysis::{Options, Result, Session};
use tazo_support::stack;

use crate::item::Item;

/// How long Python's signal handlers may have to wait.
const SIGNAL_INTERVAL: Duration = Duration::from_millis(20);

/// An iterator over the items of some work. The work keeps at most one item ahead.
#[pyclass(frozen, module = "tazo._native")]
pub struct Task {
    items: Mutex<Receiver<Item>>,
    thread: Mutex<Option<JoinHandle<()>>>,
    interrupt: Arc<AtomicBool>,
}

/// The work's end of a [`Task`].
pub struct Sink {
    items: SyncSender<Item>,
    pub interrupt: Arc<AtomicBool>,
}

impl Task {
    /// Starts the work. If it fails, the error is its last item.
    pub fn start(work: impl FnOnce(&Sink) -> Result<()> + Send + 'static) -> PyResult<Self> {
        let ((sender, items), interrupt) = (mpsc::sync_channel(0), Arc::default());
        let sink = Sink {
            items: sender,
            interrupt: Arc::clone(&interrupt),
        };
        let thread = stack::spawn(move || {
            if let Err(error) = work(&sink) {
                sink.send(Item::error(&error));
            }
        })?;
        Ok(Self {
            items: Mutex::new(items),
            thread: Mutex::new(Some(thread)),
            interrupt,
        })
    }

    fn receive(&self) -> Result<Item, RecvTimeoutError> {
        let items = self.items.lock().unwrap_or_else(PoisonError::into_inner);
        items.recv_timeout(SIGNAL_INTERVAL)
    }

    /// Waits for the end of the thread, which has sent all that it will.
    fn join(&self) -> PyResult<()> {
        let mut thread = self.thread.lock().unwrap_or_else(PoisonError::into_inner);
        let joined = thread.take().map_or(Ok(()), JoinHandle::join);
        joined.map_err(|_| PyRuntimeError::new_err("tazo has panicked; stderr says where"))
    }
}

#[pymethods]
impl Task {
    fn __iter__(task: Bound<'_, Self>) -> Bound<'_, Self> {
        task
    }

    fn __next__(&self, py: Python<'_>) -> PyResult<Option<Item>> {
        loop {
            py.check_signals()?;
            match py.detach(|| self.receive()) {
                Ok(item) => return Ok(Some(item)),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => {
                    return py.detach(|| self.join()).map(|()| None);
                }
            }
        }
    }

    /// Makes the work end soon. It has ended when there are no more items.
    fn cancel(&self) {
        self.interrupt.store(true, Ordering::Relaxed);
    }
}

impl Drop for Task {
    fn drop(&mut self) {
        self.cancel();
    }
}

impl Sink {
    /// Waits until Python takes the item, or has dropped the task.
    pub fn send(&self, item: Item) {
        let _ = self.items.send(item);
    }

    /// A session that the task cancels, and whose progress Python gets whenever it is waiting.
    pub fn session(&self, mut options: Options) -> Session {
        options.interrupt = Arc::clone(&self.interrupt);
        let (items, warnings) = (self.items.clone(), self.items.clone());
        options.warn = Some(Arc::new(move |it| {
            _ = warnings.send(Item::new("warning", &(), it))
        }));
        Session::new(options).with_progress(move |progress| {
            let fields = json!({
                "explored": progress.explored,
                "stored": progress.stored,
                "waiting": progress.waiting,
                "states_per_second": progress.states_per_second,
                "resident_bytes": progress.resident_bytes,
            });
            let _ = items.try_send(Item::new("progress", &fields, ""));
        })
    }
}
