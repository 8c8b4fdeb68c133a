//! Reads many blobs on every core.

use rayon::prelude::*;

/// So few are not worth starting threads for, and a search that soon has enough reads no more than it needs.
const READ_ALONE: usize = 512;
/// What is read ahead is held in memory, and is wasted if the reader stops.
const READ_AHEAD: usize = 128;

/// Each item with what `read` makes of it, in order.
pub(super) fn sweep<Item: Send, Read: Send>(
    items: impl IntoIterator<Item = Item>,
    read: impl Fn(&Item) -> Read + Sync,
) -> impl Iterator<Item = (Read, Item)> {
    let (mut items, mut taken) = (items.into_iter(), 0);
    let batches = std::iter::from_fn(move || {
        let batch: Vec<_> = items.by_ref().take(if taken < READ_ALONE { 1 } else { READ_AHEAD }).collect();
        taken += batch.len();
        let with_reading = |item| (read(&item), item);
        match batch.len() {
            0 => None,
            1 => Some(batch.into_iter().map(with_reading).collect::<Vec<_>>()),
            _ => Some(batch.into_par_iter().map(with_reading).collect()),
        }
    });
    batches.flatten()
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::*;

    #[test]
    fn everything_comes_in_order_and_little_is_read_past_a_stop() {
        assert!(sweep(0..2000, |n| n * 2).eq((0..2000).map(|n| (n * 2, n))));
        let reads = AtomicUsize::new(0);
        assert!(sweep(0..9000, |_| reads.fetch_add(1, Ordering::Relaxed)).any(|(_, n)| n == 1000));
        assert!(reads.into_inner() <= 1000 + READ_AHEAD);
    }
}
