//! Runs jobs in parallel, and hands their results over in a fixed order as soon as that allows.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use rayon::prelude::*;

/// The number of a job, and of a result among that job's. Both count from 0, without gaps.
pub type Place = (usize, usize);

enum Entry<T> {
    /// Only handed over if the queue is closed before the final result comes.
    Draft(T),
    Final(T),
    EndOfJob,
}

struct State<T> {
    next: Place,
    waiting: BTreeMap<Place, Entry<T>>,
    consume: Option<Box<dyn FnMut(T) + Send>>,
}

/// A reorder buffer.
pub struct InOrder<T>(Mutex<State<T>>);

impl<T: Send> InOrder<T> {
    /// `consume` gets each result once all before it have come, one call at a time.
    pub fn new(consume: impl FnMut(T) + Send + 'static) -> Self {
        Self(Mutex::new(State {
            next: (0, 0),
            waiting: BTreeMap::new(),
            consume: Some(Box::new(consume)),
        }))
    }

    /// Calls `run` on each job with its number, starting them in order. After one fails no other is
    /// started, and no result of a later one is handed over. The error is that of the first.
    pub fn run<J: Send, E: Send>(
        &self,
        jobs: impl Iterator<Item = J> + Send,
        run: impl Fn(usize, J) -> Result<(), E> + Sync,
    ) -> Result<(), E> {
        let errors = Mutex::new(BTreeMap::new());
        let errors = || errors.lock().expect("no insertion panics");
        let jobs = jobs.enumerate().take_while(|_| errors().is_empty());
        jobs.par_bridge()
            .for_each(|(number, job)| match run(number, job) {
                Ok(()) => self.insert((number, usize::MAX), Entry::EndOfJob),
                Err(error) => drop(errors().insert(number, error)),
            });
        errors().pop_first().map_or(Ok(()), |(_, error)| Err(error))
    }

    pub fn put(&self, place: Place, result: T) {
        self.insert(place, Entry::Final(result));
    }

    /// Leaves what is known of a result so far, in case the queue is closed before [`Self::put`].
    pub fn put_draft(&self, place: Place, result: T) {
        self.insert(place, Entry::Draft(result));
    }

    /// Hands over whatever is waiting, gaps or not, and nothing after that.
    pub fn close(&self) {
        let mut state = self.state();
        let Some(mut consume) = state.consume.take() else {
            return;
        };
        for entry in std::mem::take(&mut state.waiting).into_values() {
            if let Entry::Draft(result) | Entry::Final(result) = entry {
                consume(result);
            }
        }
    }

    fn state(&self) -> MutexGuard<'_, State<T>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn insert(&self, place: Place, entry: Entry<T>) {
        let State {
            next,
            waiting,
            consume,
        } = &mut *self.state();
        let Some(consume) = consume else { return };
        waiting.insert(place, entry);
        while let Some(first) = waiting.first_entry()
            && match first.get() {
                Entry::Draft(_) => false,
                Entry::Final(_) => first.key() == next,
                Entry::EndOfJob => first.key().0 == next.0,
            }
        {
            match first.remove() {
                Entry::Final(result) => {
                    next.1 += 1;
                    consume(result);
                }
                _ => *next = (next.0 + 1, 0),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;

    #[test]
    fn results_wait_only_for_those_before_them() {
        let (sender, consumed) = mpsc::channel();
        let queue = InOrder::new(move |result| sender.send(result).unwrap());
        let so_far = || consumed.try_iter().collect::<String>();
        queue.put((1, 0), 'c');
        queue.put((0, 1), 'b');
        assert_eq!(so_far(), "");
        queue.put((0, 0), 'a');
        assert_eq!(so_far(), "ab");
        queue
            .run([()].into_iter(), |_, ()| Ok::<_, ()>(()))
            .unwrap();
        queue.put_draft((1, 1), 'd');
        queue.put((1, 3), 'f');
        assert_eq!(so_far(), "c");
        queue.close();
        queue.put((1, 1), 'D');
        assert_eq!(so_far(), "df");
    }

    #[test]
    fn the_first_error_ends_the_results() {
        let (sender, consumed) = mpsc::channel();
        let queue = InOrder::new(move |result| sender.send(result).unwrap());
        let ended = queue.run(0..1000, |number, job| {
            queue.put((number, 0), job);
            if job < 500 { Ok(()) } else { Err(job) }
        });
        assert_eq!(ended, Err(500));
        assert!(consumed.try_iter().eq(0..=500));
    }
}
