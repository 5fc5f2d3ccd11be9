//! Examines several problems at once, and gives their outcomes in order.

use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex, mpsc};
use std::thread;

use gpu_common::Result;

use crate::crew::Crew;
use crate::{Assignment, Examiner, Outcome};

impl Examiner {
    /// Has `examine` check or grade each assignment, with an examiner that uses every core. `report`
    /// gets the outcomes in order, and may print. The first error ends it all.
    pub fn side_by_side(
        &self,
        assignments: &[Assignment],
        examine: impl Fn(&Self, &Assignment) -> Result<Outcome> + Sync,
        mut report: impl FnMut(Outcome),
    ) -> Result<()> {
        let mut examiner = self.clone();
        examiner.crew = Crew::within(self.policy.memory_limit).map(Arc::new);
        examiner.abandon = Arc::default();
        // A busy processor would disturb a card's timing. With none, a spare problem or two keep
        // the crew at work while others wait for a compiler.
        let crew = examiner.crew.as_ref().filter(|_| !self.has_card());
        let at_once = crew.map_or(1, |crew| crew.size() + 2);

        let (senders, outcomes): (Vec<_>, Vec<_>) =
            assignments.iter().map(|_| mpsc::channel()).unzip();
        let waiting = Arc::new(Mutex::new(assignments.iter().zip(senders)));
        let (examiner, examine) = (&examiner, &examine);
        thread::scope(|scope| {
            // If every thread panics, the senders go with them, and nothing waits for ever.
            for waiting in vec![waiting; at_once] {
                let is_wanted = |_: &_| !examiner.abandon.load(Ordering::Relaxed);
                let next = move || waiting.lock().ok()?.next().filter(is_wanted);
                scope.spawn(move || {
                    while let Some((assignment, sender)) = next() {
                        _ = sender.send(examine(examiner, assignment));
                    }
                });
            }
            let mut in_order = outcomes.iter().map_while(|it| it.recv().ok());
            let reported =
                in_order.try_for_each(|it| it.map(|it| self.bars.suspend(|| report(it))));
            examiner.abandon.store(true, Ordering::Relaxed);
            reported
        })
    }
}
