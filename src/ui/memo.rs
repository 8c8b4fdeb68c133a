use super::wrap::Row;

/// Rows that are laid out again only when what they were made from changes.
pub struct Memo<K> {
    key: Option<K>,
    rows: Vec<Row>,
}

impl<K> Default for Memo<K> {
    fn default() -> Self {
        Self { key: None, rows: Vec::new() }
    }
}

impl<K: PartialEq> Memo<K> {
    pub fn rows(&mut self, key: K, lay_out: impl FnOnce() -> Vec<Row>) -> &[Row] {
        if self.key.as_ref() != Some(&key) {
            (self.key, self.rows) = (Some(key), lay_out());
        }
        &self.rows
    }
}
