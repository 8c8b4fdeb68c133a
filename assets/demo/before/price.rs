use crate::cart::Line;

pub type Cents = u64;

pub fn total(lines: &[Line]) -> Cents {
    lines.iter().map(|line| line.unit_price * line.quantity).sum()
}
